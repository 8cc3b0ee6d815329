/* `ctas repack` */
#include "cli/repack.h"
#include "cli/cli.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas repack FILE.cu --kernel NAME (--threads F | --blocks F) -o OUT.cu [options]\n\n"
    "Rewrites a kernel so that each thread, or each block, does the work of F. The result has the\n"
    "same name and parameters. What cannot be repacked safely is refused, with its line.\n\n"
    "  --kernel NAME       the __global__ function; the rest of the file stays as it is\n"
    "  --threads F         merge threads; launch with blockDim.x / F\n"
    "  --blocks F          merge blocks; launch with gridDim.x / F and F times the dynamic\n"
    "                      shared memory\n"
    "  -o, --output FILE   where the new file goes\n"
    "  -I, --include DIR   a folder of headers\n"
    "  -D, --define NAME[=VALUE]\n"
    "                      a macro, as the compiler will get it\n"
    "  --block-x N         the original's blockDim.x; lets threads merge in a kernel that uses\n"
    "                      warps, if N / F is a multiple of 32\n"
    "  --assume-uniform    a block's threads agree on every condition around a barrier, even one\n"
    "                      that comes from threadIdx\n\n"
    "example:\n"
    "  ctas repack docs/examples/axpy.cu --kernel axpy --threads 4 -o axpy4.cu\n";

typedef struct {
    ctas_repack_request request;
    const char **folders, **defines; /* with room for every argument */
} repack_options;

static ctas_status take_factor(ctas_repack_request *request, bool blocks, const char *value,
                               ctas_error *error) {
    const char *flag = blocks ? "--blocks" : "--threads";
    if (request->factor != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "give only one of --threads and --blocks");
    request->blocks = blocks;
    if (cli_number(flag, value, CTAS_REPACK_MOST, &request->factor, error) == CTAS_OK &&
        request->factor > 0)
        return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s is \"%s\", but must be from 1 to %d", flag, value,
                     CTAS_REPACK_MOST);
}

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    repack_options *options = user;
    ctas_repack_request *request = &options->request;
    switch (option) {
    case 't':
    case 'b': return take_factor(request, option == 'b', value, error);
    case 'x': return cli_number("--block-x", value, 1024, &request->block_x, error);
    case 'k': request->kernel = value; break;
    case 'o': request->output = value; break;
    case 'I': options->folders[request->folder_count++] = value; break;
    case 'D': options->defines[request->define_count++] = value; break;
    default: request->assume_uniform = true;
    }
    return CTAS_OK;
}

static ctas_status check(const repack_options *options, const cli_operands *operands,
                         ctas_error *error) {
    const ctas_repack_request *request = &options->request;
    const char *missing = operands->count != 1      ? "one .cu file"
                          : request->kernel == NULL ? "--kernel"
                          : request->factor == 0    ? "--threads or --blocks"
                          : request->output == NULL ? "-o"
                                                    : NULL;
    if (missing != NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "repack needs %s; see --help", missing);
    if (!request->blocks && request->block_x % request->factor != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "--threads %u does not divide --block-x %u",
                         request->factor, request->block_x);
    const char *path = operands->words[0];
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode)) return ctas_fail(error, CTAS_BAD_INPUT, "%s: not a file", path);
    return cli_spare((cli_outputs){{request->output}}, path, error);
}

ctas_status cli_repacker(const ctas_repack_library **library, ctas_error *error) {
    *library = NULL;
    char path[PATH_MAX];
    const ctas_status status = cli_part_path(CTAS_REPACK_LIBRARY, path, sizeof path, error);
    if (status != CTAS_OK) return status;
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "cannot load the repacker: %s; install libclang (apt install "
                         "libclang-dev), then run make",
                         dlerror());
    *library = dlsym(handle, CTAS_REPACK_SYMBOL);
    dlclose(handle);
    if (*library != NULL && strcmp((*library)->abi, CTAS_REPACK_ABI) == 0) return CTAS_OK;
    *library = NULL;
    return ctas_fail(error, CTAS_UNAVAILABLE,
                     "%s: not the repacker of this version of ctas; run make to rebuild it", path);
}

static void write_text(const void *text, FILE *file) {
    fputs(text, file);
}

static ctas_status repack(const repack_options *options, ctas_error *error) {
    const ctas_repack_library *library = NULL;
    ctas_status status = cli_repacker(&library, error);
    if (library == NULL) return status;
    ctas_repack_result result;
    status = library->repack(&options->request, &result, error);
    if (status == CTAS_OK)
        status = cli_save(options->request.output, write_text, result.text, error);
    char *rest = NULL;
    for (char *line = status == CTAS_OK ? strtok_r(result.notes, "\n", &rest) : NULL; line != NULL;
         line = strtok_r(NULL, "\n", &rest))
        cli_say("%s", line);
    free(result.text);
    free(result.notes);
    return status;
}

ctas_status cli_repack(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {
        {"kernel", required_argument, NULL, 'k'},  {"threads", required_argument, NULL, 't'},
        {"blocks", required_argument, NULL, 'b'},  {"output", required_argument, NULL, 'o'},
        {"include", required_argument, NULL, 'I'}, {"define", required_argument, NULL, 'D'},
        {"block-x", required_argument, NULL, 'x'}, {"assume-uniform", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},          {0}};
    const char **lists = calloc(2 * (size_t)argc, sizeof *lists);
    if (lists == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    repack_options options = {{.folders = lists, .defines = lists + argc}, lists, lists + argc};
    cli_operands operands;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &operands, error);
    if (status == CTAS_OK && !operands.helped) status = check(&options, &operands, error);
    if (status == CTAS_OK && !operands.helped) {
        options.request.path = operands.words[0];
        status = repack(&options, error);
    }
    free(lists);
    return status;
}
