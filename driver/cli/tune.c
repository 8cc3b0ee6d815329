/* `ctas tune` */
#include "cli/tune.h"

#include "cli/cli.h"
#include "cli/repack.h"
#include "scratch/save.h"
#include "scratch/scratch.h"
#include "tune/nvcc.h"
#include "tune/variants.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_RUNS = 21, MOST_RUNS = 10000 };

static const char help[] =
    "usage: ctas tune FILE.cu|FOLDER --kernel NAME --grid X,Y,Z --block X,Y,Z ARGUMENT... "
    "[options]\n"
    "       ctas tune FILE.cu --kernel NAME --prepare FOLDER [options]\n"
    "\n"
    "Repacks a kernel by each factor, checks each variant's results against the original's on the\n"
    "first visible GPU, times them, and keeps the best. That needs libclang, nvcc and a GPU. For "
    "a\n"
    "GPU host without libclang, --prepare a folder of variants here and tune the folder there.\n"
    "\n"
    "Give an ARGUMENT for each parameter. TYPE is i8 to i64, u8 to u64, f32 or f64.\n"
    "  TYPE=V[,V...]        a value; several make a vector or a struct\n"
    "  TYPE:COUNT=FILL      a pointer to a buffer. COUNT is like 4096 or 64x64. FILL is V[,V...],\n"
    "                       random, random:LOW:HIGH, index, index:STEP, or @FILE of raw values\n"
    "\n"
    "  -o, --output FILE    where the best variant goes, which may be the original\n"
    "  --shared BYTES       the original's dynamic shared memory\n"
    "  --symbol NAME=ARG    fills a __constant__ or __device__ variable\n"
    "  --factors F,F...     default 2,4,8\n"
    "  --runs N             timed runs of each variant; default 21\n"
    "  --tolerance T        lets floats differ by that share; default: bit for bit\n"
    "  --unchecked N        does not compare argument N, such as a list that atomics append to\n"
    "  -I DIR, -D NAME[=VALUE], --assume-uniform\n"
    "                       as for ctas repack\n"
    "  --nvcc-flag=FLAG     passes it to nvcc, which is $NVCC or the one on the PATH\n"
    "  --entry NAME         the mangled name, if the file has several instances of the kernel\n"
    "  --json               print the result as JSON\n"
    "\n"
    "example:\n"
    "  ctas tune docs/examples/axpy.cu --kernel axpy --grid 4096 --block 256 -o best.cu \\\n"
    "      i32=1048576 f32=2 f32:1048576=random f32:1048576=random\n";

typedef struct {
    ctas_repack_request repack;
    const char *folders[TUNE_MOST_FLAGS], *defines[TUNE_MOST_FLAGS];
    const char *flags[TUNE_MOST_FLAGS + 1]; /* for nvcc */
    size_t flag_count;
    unsigned factors[TUNE_MOST_FACTORS];
    size_t factor_count; /* 0 if none were given */
    tune_launch launch;
    const char *prepare, *entry;
    uint32_t runs;
    bool json;
} request;

/* The options that describe the launch come first, and their value is their row. */
enum { LAUNCH_OPTIONS = 6 };
static const struct option table[] = {{"grid", required_argument, NULL, 0},
                                      {"block", required_argument, NULL, 1},
                                      {"shared", required_argument, NULL, 2},
                                      {"tolerance", required_argument, NULL, 3},
                                      {"unchecked", required_argument, NULL, 4},
                                      {"symbol", required_argument, NULL, 5},
                                      {"kernel", required_argument, NULL, 'k'},
                                      {"entry", required_argument, NULL, 'e'},
                                      {"output", required_argument, NULL, 'o'},
                                      {"prepare", required_argument, NULL, 'p'},
                                      {"factors", required_argument, NULL, 'f'},
                                      {"runs", required_argument, NULL, 'r'},
                                      {"include", required_argument, NULL, 'I'},
                                      {"define", required_argument, NULL, 'D'},
                                      {"assume-uniform", no_argument, NULL, 'u'},
                                      {"nvcc-flag", required_argument, NULL, 'n'},
                                      {"json", no_argument, NULL, 'J'},
                                      {"help", no_argument, NULL, 'h'},
                                      {0}};

static ctas_status take_factors(request *asked, const char *value, ctas_error *error) {
    asked->factor_count = 0;
    for (const char *text = value; asked->factor_count < TUNE_MOST_FACTORS; text++) {
        char *end = NULL;
        const long factor = strtol(text, &end, 10);
        if (factor < 2 || factor > CTAS_REPACK_MOST || (*end != ',' && *end != '\0')) break;
        asked->factors[asked->factor_count++] = (unsigned)factor;
        if (*end == '\0') return CTAS_OK;
        text = end;
    }
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "--factors is \"%s\", but must list up to %d numbers from 2 to %d", value,
                     TUNE_MOST_FACTORS, CTAS_REPACK_MOST);
}

/* `flag` may be NULL. */
static ctas_status pass_to_nvcc(request *asked, const char *flag, const char *value,
                                ctas_error *error) {
    if (asked->flag_count + 2 > TUNE_MOST_FLAGS)
        return ctas_fail(error, CTAS_BAD_INPUT, "too many options for nvcc");
    if (flag != NULL) asked->flags[asked->flag_count++] = flag;
    asked->flags[asked->flag_count++] = value;
    return CTAS_OK;
}

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    request *asked = user;
    if (option < LAUNCH_OPTIONS)
        return tune_launch_set(&asked->launch, table[option].name, value, error);
    switch (option) {
    case 'k': asked->repack.kernel = value; return CTAS_OK;
    case 'e': asked->entry = value; return CTAS_OK;
    case 'o': asked->repack.output = value; return CTAS_OK;
    case 'p': asked->prepare = value; return CTAS_OK;
    case 'u': asked->repack.assume_uniform = true; return CTAS_OK;
    case 'J': asked->json = true; return CTAS_OK;
    case 'f': return take_factors(asked, value, error);
    case 'r': return cli_number("--runs", value, MOST_RUNS, &asked->runs, error);
    case 'I':
        asked->folders[asked->repack.folder_count++] = value;
        return pass_to_nvcc(asked, "-I", value, error);
    case 'D':
        asked->defines[asked->repack.define_count++] = value;
        return pass_to_nvcc(asked, "-D", value, error);
    default: return pass_to_nvcc(asked, NULL, value, error);
    }
}

static ctas_status write_variants(const request *asked, const char *folder, ctas_error *error) {
    static const unsigned usual[] = {2, 4, 8};
    const ctas_repack_library *library = NULL;
    const ctas_status status = cli_repacker(&library, error);
    if (status != CTAS_OK) return status;
    ctas_repack_request repack = asked->repack;
    repack.folders = asked->folders;
    repack.defines = asked->defines;
    repack.block_x = asked->launch.shape.block[0];
    const bool given = asked->factor_count > 0;
    return tune_variants_write(folder, library, repack, given ? asked->factors : usual,
                               given ? asked->factor_count : sizeof usual / sizeof *usual, error);
}

static ctas_status read_variants(const char *folder, tune_candidate *candidates, size_t *count,
                                 ctas_error *error) {
    const ctas_status status = tune_variants_read(folder, candidates, count, error);
    if (status != CTAS_OK) return status;
    for (size_t i = 1; i < *count; i++)
        if (candidates[i].verdict == TUNE_UNTRIED) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "there is no variant to try%s%s",
                     *count > 1 ? ": " : "", *count > 1 ? candidates[1].why.message : "");
}

static ctas_status prepare(const request *asked, ctas_error *error) {
    tune_candidate candidates[TUNE_MOST_CANDIDATES];
    size_t count = 0;
    ctas_status status = write_variants(asked, asked->prepare, error);
    if (status == CTAS_OK) status = read_variants(asked->prepare, candidates, &count, error);
    for (size_t i = 0; i < count && status == CTAS_OK; i++)
        if (candidates[i].verdict == TUNE_REFUSED)
            cli_say("%s is refused: %s", tune_variant_name(candidates[i].variant).text,
                    candidates[i].why.message);
        else
            puts(tune_variant_path(asked->prepare, candidates[i].variant).text);
    return status;
}

/* There is a binary for each untried candidate, and it gets the image. */
static ctas_status compile(const request *asked, const char *folder, uint32_t arch,
                           tune_candidate *candidates, size_t count, tune_binary *binaries,
                           ctas_error *error) {
    tune_candidate *owners[TUNE_MOST_CANDIDATES];
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].verdict != TUNE_UNTRIED) continue;
        binaries[wanted].source = tune_variant_path(folder, candidates[i].variant);
        owners[wanted++] = &candidates[i];
    }
    ctas_status status = tune_compile(binaries, wanted, arch, asked->flags, error);
    const char *name = asked->entry != NULL ? asked->entry : asked->repack.kernel;
    for (size_t i = 0; i < wanted && status == CTAS_OK; i++) {
        tune_candidate *owner = owners[i];
        owner->image = binaries[i].image;
        owner->why = binaries[i].refusal;
        if (owner->image == NULL ||
            tune_find_entry(binaries[i].ptx, name, &asked->launch, &owner->entry, &owner->why))
            owner->verdict = TUNE_UNFIT;
        if (candidates[0].verdict == TUNE_UNFIT)
            status = ctas_fail(error, CTAS_BAD_INPUT, "%s", owner->why.message);
    }
    return status;
}

static ctas_status keep_best(const request *asked, const char *folder,
                             const cli_tune_result *result, ctas_error *error) {
    if (asked->repack.output == NULL) return CTAS_OK;
    const tune_candidate *best = tune_best(result->candidates, result->count);
    char *text = NULL;
    size_t size = 0;
    ctas_status status =
        tune_read_file(tune_variant_path(folder, best->variant).text, &text, &size, error);
    if (status == CTAS_OK) status = ctas_file_save(asked->repack.output, text, size, error);
    free(text);
    return status;
}

static ctas_status conclude(const request *asked, const char *folder, const cli_tune_result *result,
                            ctas_error *error) {
    ctas_status status = asked->json ? cli_tune_print_json(result, error) : CTAS_OK;
    if (!asked->json) cli_tune_print(result);
    if (status == CTAS_OK) status = keep_best(asked, folder, result, error);
    for (size_t i = 0; i < result->count && status == CTAS_OK; i++)
        if (result->candidates[i].verdict == TUNE_DIFFERS)
            status = ctas_fail(error, CTAS_FAILED,
                               "%s gives other results, and was left out. If only by rounding, "
                               "give --tolerance or --nvcc-flag=-fmad=false; if not, look for a "
                               "race, or for code that relies on a warp's lockstep",
                               tune_variant_name(result->candidates[i].variant).text);
    return status;
}

static ctas_status tune_folder(const request *asked, const char *folder, const gpu_device *device,
                               ctas_error *error) {
    tune_candidate candidates[TUNE_MOST_CANDIDATES];
    tune_binary binaries[TUNE_MOST_CANDIDATES] = {0};
    cli_tune_result result = {device->name, asked->runs, candidates, 0};
    ctas_status status = read_variants(folder, candidates, &result.count, error);
    if (status == CTAS_OK)
        status = compile(asked, folder, device->arch, candidates, result.count, binaries, error);
    if (status == CTAS_OK)
        status = tune_measure(device, &asked->launch, candidates, result.count, asked->runs, error);
    if (status == CTAS_OK) status = conclude(asked, folder, &result, error);
    for (size_t i = 0; i < result.count; i++) tune_binary_free(&binaries[i]);
    return status;
}

static ctas_status tune_file(request *asked, const gpu_device *device, ctas_error *error) {
    scratch_folder scratch;
    tune_path beside = tune_path_of("%s", asked->repack.path);
    ctas_status status = pass_to_nvcc(asked, "-I", dirname(beside.text), error);
    if (status == CTAS_OK) status = scratch_make(&scratch, error);
    if (status != CTAS_OK) return status;
    status = write_variants(asked, scratch.path, error);
    if (status == CTAS_OK) status = tune_folder(asked, scratch.path, device, error);
    scratch_remove(&scratch);
    return status;
}

static ctas_status tune(request *asked, const cli_operands *operands, bool is_folder,
                        ctas_error *error) {
    const cli_outputs outputs = {{asked->repack.output}};
    ctas_status status = cli_spare(outputs, operands->words[0], error);
    for (int i = 1; i < operands->count && status == CTAS_OK; i++)
        status = tune_launch_set(&asked->launch, NULL, operands->words[i], error);
    for (size_t i = 0; i < asked->launch.count && status == CTAS_OK; i++)
        status = cli_spare(outputs, asked->launch.data[i].file, error);
    if (status == CTAS_OK) status = tune_launch_finish(&asked->launch, error);
    cuda_calls cuda;
    gpu_device device;
    if (status == CTAS_OK) status = cuda_calls_load(&cuda, "libcuda.so.1", error);
    if (status == CTAS_OK) status = gpu_device_open(&device, &cuda, error);
    if (status != CTAS_OK) return status;
    status = is_folder ? tune_folder(asked, asked->repack.path, &device, error)
                       : tune_file(asked, &device, error);
    gpu_device_close(&device);
    return status;
}

static ctas_status serve(request *asked, const cli_operands *operands, ctas_error *error) {
    if (operands->count == 0 || asked->repack.kernel == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "tune needs a file and --kernel; see --help");
    if (asked->runs == 0) return ctas_fail(error, CTAS_BAD_INPUT, "--runs must be at least 1");
    asked->repack.path = operands->words[0];
    struct stat about;
    if (stat(asked->repack.path, &about) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", asked->repack.path, strerror(errno));
    const bool is_folder = S_ISDIR(about.st_mode);
    if (is_folder && (asked->prepare != NULL || asked->factor_count > 0))
        return ctas_fail(error, CTAS_BAD_INPUT, "--prepare and --factors need a .cu file, not %s",
                         asked->repack.path);
    if (asked->prepare != NULL && (asked->repack.output != NULL || asked->json))
        return ctas_fail(error, CTAS_BAD_INPUT, "--prepare times nothing: leave out -o and --json");
    return asked->prepare != NULL ? prepare(asked, error) : tune(asked, operands, is_folder, error);
}

ctas_status cli_tune(int argc, char **argv, ctas_error *error) {
    request asked = {.runs = DEFAULT_RUNS};
    cli_operands operands;
    ctas_status status = cli_parse(argc, argv, table, help, take, &asked, &operands, error);
    if (status == CTAS_OK && !operands.helped) status = serve(&asked, &operands, error);
    tune_launch_free(&asked.launch);
    return status;
}
