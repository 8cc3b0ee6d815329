/* What the benchmarks of the co-scheduling runtime share: options, kernels and result files. */
#include "capture/library.h"
#include "cli/bench.h"
#include "scratch/save.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_RUNS = 11 };

static const char options_help[] =
    "\n"
    "  --csv FILE        the medians, in microseconds\n"
    "  --details FILE    every plan that was timed, with its prediction and spread\n"
    "  --kernels LIB.so  these kernels instead of the suite\n"
    "  --only A,B,...    just some of them\n"
    "  --gpu NAME|FILE   the model to plan with (default: the preset for the device)\n"
    "  --unknown         profile each kernel while it runs, as if the model did not know it\n"
    "  --no-search       leave out the exhaustive search\n"
    "  --size X          scale every grid (default 1)\n"
    "  --runs N          timed runs of each plan (default 11)\n";

typedef struct {
    const char *csv, *details, *library, *only, *gpu;
    double size;
    bench_field field;
    bench_fn run;
} request;

static ctas_status take_option(void *user, int option, const char *value, ctas_error *error) {
    request *asked = user;
    char *end = NULL;
    switch (option) {
    case 'c': asked->csv = value; break;
    case 'd': asked->details = value; break;
    case 'k': asked->library = value; break;
    case 'y': asked->only = value; break;
    case 'g': asked->gpu = value; break;
    case 'u': asked->field.rules.measures = true; break;
    case 'n': asked->field.searches = false; break;
    case 's':
        asked->size = strtod(value, &end);
        if (*end == '\0' && asked->size >= 0.01 && asked->size <= 100) break;
        return ctas_fail(error, CTAS_BAD_INPUT, "--size must be from 0.01 to 100, not \"%s\"",
                         value);
    default:
        if (cli_number("--runs", value, HEAT_MOST_RUNS, &asked->field.rules.runs, error) != CTAS_OK)
            return CTAS_BAD_INPUT;
        if (asked->field.rules.runs == 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "--runs must be at least 1");
    }
    return CTAS_OK;
}

static bool is_named(const char *item, const char *name) {
    return strcspn(item, ",") == strlen(name) && strncmp(item, name, strlen(name)) == 0;
}

static const char *next_item(const char *item) {
    const char *comma = strchr(item, ',');
    return comma != NULL ? comma + 1 : NULL;
}

static ctas_status open_kernels(const request *asked, const ctas_kernel_library *library,
                                bench_field *field, ctas_error *error) {
    for (const char *item = asked->only; item != NULL; item = next_item(item)) {
        uint32_t k = 0;
        while (k < library->count && !is_named(item, library->entries[k].name)) k++;
        if (k == library->count)
            return ctas_fail(error, CTAS_BAD_INPUT, "--only: there is no kernel \"%.*s\"",
                             (int)strcspn(item, ","), item);
    }
    ctas_status status = CTAS_OK;
    for (uint32_t k = 0; k < library->count && status == CTAS_OK; k++) {
        const char *item = asked->only;
        while (item != NULL && !is_named(item, library->entries[k].name)) item = next_item(item);
        if (asked->only == NULL || item != NULL)
            status = rig_kernel_open(&field->kernels[field->count++], &library->entries[k],
                                     asked->size, error);
    }
    return status;
}

static ctas_status run_and_save(const request *asked, bench_field *field, ctas_error *error) {
    const char *const paths[2] = {asked->csv, asked->details};
    char *texts[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    FILE *const files[2] = {open_memstream(&texts[0], &sizes[0]),
                            open_memstream(&texts[1], &sizes[1])};
    field->csv = files[0];
    field->details = files[1];
    ctas_status status = CTAS_FAILED;
    if (files[0] == NULL || files[1] == NULL) {
        ctas_fail(error, status, "out of memory");
    } else {
        fputs("kernels,role,plan,predicted_us,us,spread\n", field->details);
        status = asked->run(field, error);
    }
    for (int i = 0; i < 2; i++) {
        if (files[i] != NULL && fclose(files[i]) != 0 && status == CTAS_OK)
            status = ctas_fail(error, CTAS_FAILED, "out of memory");
        if (status == CTAS_OK && paths[i] != NULL)
            status = ctas_file_save(paths[i], texts[i], sizes[i], error);
        free(texts[i]);
    }
    return status;
}

static ctas_status run_on(const gpu_device *device, const char *ptx, const void *user,
                          ctas_error *error) {
    (void)ptx;
    const request *asked = user;
    bench_field field = asked->field;
    field.device = device;
    char suite[PATH_MAX];
    const ctas_kernel_library *library = NULL;
    const capture_instruments *instruments =
        NULL; /* only to tell a missing suite from a bad library */
    ctas_status status = cli_part_path("libctas_suite.so", suite, sizeof suite, error);
    if (status == CTAS_OK && asked->library == NULL)
        status = library_instruments(suite, &instruments, error);
    if (status == CTAS_OK)
        status = library_kernels(asked->library != NULL ? asked->library : suite, &library, error);
    if (status != CTAS_OK) return status;
    field.kernels = calloc(library->count, sizeof *field.kernels);
    if (field.kernels == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    status = open_kernels(asked, library, &field, error);
    if (status == CTAS_OK) status = run_and_save(asked, &field, error);
    for (size_t k = 0; k < field.count; k++) rig_kernel_close(&field.kernels[k]);
    free(field.kernels);
    return status;
}

ctas_status bench_main(int argc, char **argv, const char *about, bench_fn run, ctas_error *error) {
    static const struct option options[] = {{"csv", required_argument, NULL, 'c'},
                                            {"details", required_argument, NULL, 'd'},
                                            {"kernels", required_argument, NULL, 'k'},
                                            {"only", required_argument, NULL, 'y'},
                                            {"gpu", required_argument, NULL, 'g'},
                                            {"unknown", no_argument, NULL, 'u'},
                                            {"no-search", no_argument, NULL, 'n'},
                                            {"size", required_argument, NULL, 's'},
                                            {"runs", required_argument, NULL, 'r'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    char help[2048];
    snprintf(
        help, sizeof help,
        "usage: ctas gpu bench %s [options]\n\n%s%s\nexample:\n  ctas gpu bench %s --csv %s.csv\n",
        argv[0], about, options_help, argv[0], argv[0]);
    request asked = {.size = 1, .field = {.rules.runs = USUAL_RUNS, .searches = true}, .run = run};
    cli_operands operands;
    ctas_status status =
        cli_parse(argc, argv, options, help, take_option, &asked, &operands, error);
    if (status != CTAS_OK || operands.helped) return status;
    if (operands.count != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "gpu bench %s takes no \"%s\"; see --help", argv[0],
                         operands.words[0]);
    const cli_outputs outputs = {{asked.csv, asked.details}};
    status = cli_keep_apart(outputs, error);
    if (status == CTAS_OK) status = cli_spare(outputs, asked.library, error);
    if (status == CTAS_OK) status = cli_spare(outputs, asked.gpu, error);
    ctas_gpu gpu;
    if (status == CTAS_OK && asked.gpu != NULL) {
        status = cli_load_gpu(&gpu, asked.gpu, error);
        asked.field.rules.gpu = &gpu;
    }
    return status == CTAS_OK ? cli_on_first_gpu(run_on, &asked, error) : status;
}

ctas_status bench_enter(bench_entry *entry, const bench_field *field, const uint32_t *kernels,
                        size_t count, ctas_error *error) {
    *entry = (bench_entry){.field = field};
    const rig_kernel *members[HEAT_MOST_KERNELS];
    for (size_t k = 0; k < count; k++) {
        members[k] = &field->kernels[kernels[k]];
        const size_t used = strlen(entry->name);
        snprintf(entry->name + used, sizeof entry->name - used, "%s%s", k > 0 ? "+" : "",
                 members[k]->entry->name);
    }
    return heat_open(&entry->race, field->rules, members, count, error);
}

static void write_details(void *user, const heat_result *result) {
    const bench_entry *entry = user;
    fprintf(entry->field->details, "%s,%s,%s,%.1f,%.1f,%.4f\n", entry->name, entry->role,
            result->plan, result->predicted_us, result->us.median, result->us.spread);
}

ctas_status bench_time(bench_entry *entry, const char *role, const char *plan, heat_result *result,
                       ctas_error *error) {
    entry->role = role;
    ctas_error cause;
    const ctas_status status = heat_time(&entry->race, plan, result, &cause);
    if (status != CTAS_OK)
        return ctas_fail(error, status, "%s, %s: %s", entry->name, role, cause.message);
    write_details(entry, result);
    entry->worst_spread = fmax(entry->worst_spread, result->us.spread);
    return CTAS_OK;
}

ctas_status bench_search(bench_entry *entry, bool only_limits, heat_result *best,
                         ctas_error *error) {
    entry->role = "search";
    ctas_error cause;
    const ctas_status status =
        heat_search(&entry->race, only_limits, write_details, entry, best, &cause);
    return status == CTAS_OK
               ? CTAS_OK
               : ctas_fail(error, status, "%s, search: %s", entry->name, cause.message);
}

void bench_add(bench_ratios *ratios, double ratio) {
    ratios->least = ratios->count == 0 ? ratio : fmin(ratios->least, ratio);
    ratios->most = fmax(ratios->most, ratio);
    ratios->logs += log(ratio);
    ratios->count++;
}

void bench_print(const char *label, const bench_ratios *ratios) {
    if (ratios->count == 0) return;
    printf("  %-50s %6.3f  (%.3f to %.3f)\n", label, exp(ratios->logs / (double)ratios->count),
           ratios->least, ratios->most);
}
