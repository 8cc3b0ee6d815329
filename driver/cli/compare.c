/* `ctas compare` */
#include "cli/compare.h"
#include "cli/views.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas compare WORKLOAD RECORDING [options]\n"
    "       ctas compare FOLDER [options]\n\n"
    "Checks a recording against the rules, simulates its workload, and reports the finish error\n"
    "and the placement. In a folder, NAME.csv or NAME.csv.gz is the recording of "
    "NAME.json.\n"
    "A folder from `ctas gpu capture --held-out` tests the contention model "
    "instead.\n\n" CLI_SETUP_HELP
    "  --with PATH       a second recording, or a folder of them, in place of the model\n"
    "  --plot FILE.svg   draw predicted against measured finish times\n"
    "  --html FILE       write a page with the model above the recording\n"
    "  --json            print the results as JSON\n\n"
    "example:\n"
    "  ctas compare docs/examples/h100_streams.json docs/examples/h100_streams.csv.gz\n";

typedef struct {
    cli_setup setup;
    const char *plot;
    const char *with;
    const char *html;
    bool json;
} compare_options;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    compare_options *options = user;
    if (option == 'j') options->json = true;
    if (option == 'w') options->with = value;
    if (option == 'H') options->html = value;
    if (option == 'p') options->plot = value;
    return cli_setup_take(&options->setup, option, value, error);
}

static ctas_status no_memory(ctas_error *error) {
    return ctas_fail(error, CTAS_FAILED, "out of memory");
}

static ctas_status fill(cli_comparison *into, const ctas_workload *workload,
                        const ctas_recording *model, const ctas_recording *recorded,
                        ctas_error *error) {
    into->agreement = ctas_recording_compare(model, recorded);
    into->kernels = calloc(ctas_workload_size(workload), sizeof *into->kernels);
    if (into->kernels == NULL) return no_memory(error);
    for (size_t k = 0; k < ctas_workload_size(workload); k++) {
        char *name = strdup(ctas_workload_kernel(workload, k)->name);
        if (name == NULL) return no_memory(error);
        into->kernels[into->kernel_count++] =
            (cli_finish){name, ctas_recording_end_us(model, k), ctas_recording_end_us(recorded, k)};
    }
    return CTAS_OK;
}

static ctas_status read_checked(ctas_recording *into, const char *table, ctas_error *error) {
    ctas_status status = ctas_table_read(table, ctas_recording_add, into, error);
    if (status == CTAS_OK && (status = ctas_recording_check(into, error)) != CTAS_OK)
        ctas_fail(error, status, "%s: %s", table, error->message);
    return status;
}

/* `with`, unless it is NULL, is a table that stands in for the model. */
static ctas_status compare_job(cli_comparison *into, const cli_job *job, const char *table,
                               const char *with, cli_views *views, ctas_error *error) {
    const ctas_gpu *gpu = ctas_settings_gpu(job->settings);
    ctas_recording *model = ctas_recording_new(job->workload, gpu);
    ctas_recording *recorded = ctas_recording_new(job->workload, gpu);
    ctas_result *result = NULL;
    const ctas_hooks hooks = {.on_row = ctas_recording_add, .row_user = model};
    ctas_status status = model != NULL && recorded != NULL ? CTAS_OK : no_memory(error);
    if (status == CTAS_OK) status = read_checked(recorded, table, error);
    if (status == CTAS_OK)
        status = with != NULL ? read_checked(model, with, error)
                              : cli_views_simulate(views, job, hooks, &result, error);
    if (status == CTAS_OK && with != NULL)
        status = cli_views_add_recording(views, job, model, with, error);
    if (status == CTAS_OK) status = cli_views_add_recording(views, job, recorded, table, error);
    if (status == CTAS_OK) status = cli_views_save(views, error);
    if (status == CTAS_OK) status = fill(into, job->workload, model, recorded, error);
    ctas_result_free(result);
    ctas_recording_free(model);
    ctas_recording_free(recorded);
    return status;
}

static ctas_status compare_files(cli_comparison *into, const cli_setup *setup, char *workload,
                                 const char *table, const char *with, cli_views *views,
                                 ctas_error *error) {
    const char *slash = strrchr(workload, '/'), *file = slash != NULL ? slash + 1 : workload;
    const char *ending = strstr(file, ".json");
    const size_t length = ending != NULL ? (size_t)(ending - file) : strlen(file);
    size_t stem = length;
    while (stem > 0 && isdigit((unsigned char)file[stem - 1])) stem--;
    into->name = strndup(file, length);
    into->family =
        strndup(file, stem > 1 && stem < length && file[stem - 1] == '_' ? stem - 1 : length);
    if (into->name == NULL || into->family == NULL) return no_memory(error);

    cli_job job;
    ctas_status status = cli_job_open(&job, setup, &workload, 1, error);
    if (status == CTAS_OK) status = cli_spare(setup->outputs, table, error);
    if (status == CTAS_OK) status = cli_spare(setup->outputs, with, error);
    if (status == CTAS_OK) status = compare_job(into, &job, table, with, views, error);
    cli_job_close(&job);
    return status;
}

static ctas_status compare_pair(cli_comparison *into, const compare_options *options,
                                const cli_operands *files, ctas_error *error) {
    const cli_view_options wanted = {.html = options->html};
    const cli_operands workload = {files->words, 1, false};
    cli_views *views = NULL;
    ctas_status status = cli_views_open(&views, &wanted, &options->setup, &workload, error);
    if (status == CTAS_OK)
        status = compare_files(into, &options->setup, files->words[0], files->words[1],
                               options->with, views, error);
    cli_views_close(views);
    return status;
}

/* The length of the name without ".csv" or ".csv.gz"; 0 if it has neither. */
static size_t table_stem(const char *name) {
    const char *ending = strstr(name, ".csv");
    return ending && (!ending[4] || !strcmp(ending + 4, ".gz")) ? (size_t)(ending - name) : 0;
}

static int is_table(const struct dirent *entry) {
    return entry->d_name[0] != '.' && table_stem(entry->d_name) > 0;
}

static int by_family(const void *left, const void *right) {
    const cli_comparison *a = left, *b = right;
    const int order = strcmp(a->family, b->family);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static ctas_status compare_entry(cli_comparison *into, const compare_options *options,
                                 const char *folder, const char *name, ctas_error *error) {
    char workload[PATH_MAX], table[PATH_MAX], with[PATH_MAX];
    snprintf(workload, sizeof workload, "%s/%.*s.json", folder, (int)table_stem(name), name);
    snprintf(table, sizeof table, "%s/%s", folder, name);
    if (options->with != NULL) snprintf(with, sizeof with, "%s/%s", options->with, name);
    if (access(workload, F_OK) == 0)
        return compare_files(into, &options->setup, workload, table,
                             options->with != NULL ? with : NULL, NULL, error);
    cli_say("%s is left out: there is no %s", table, workload);
    return CTAS_OK;
}

typedef struct {
    cli_comparison *items;
    size_t count;
} comparisons;

static ctas_status compare_folder(comparisons *all, const compare_options *options,
                                  const char *folder, ctas_error *error) {
    struct dirent **entries = NULL;
    const int found = scandir(folder, &entries, is_table, alphasort);
    if (found < 0 && errno == ENOTDIR)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s is no folder, so it needs a recording after it",
                         folder);
    if (found < 0) return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", folder, strerror(errno));
    all->items = calloc((size_t)found + 1, sizeof *all->items);
    ctas_status status = all->items != NULL ? CTAS_OK : no_memory(error);
    for (int i = 0; i < found; i++) {
        if (all->items != NULL && status == CTAS_OK) {
            cli_comparison *next = &all->items[all->count];
            status = compare_entry(next, options, folder, entries[i]->d_name, error);
            all->count += next->name != NULL;
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (status != CTAS_OK) return status;
    if (all->count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s holds no NAME.json with a NAME.csv or NAME.csv.gz", folder);
    qsort(all->items, all->count, sizeof *all->items, by_family);
    return CTAS_OK;
}

static bool has_manifest(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/manifest.json", folder);
    return access(path, F_OK) == 0;
}

static void free_comparisons(comparisons *all) {
    for (size_t i = 0; i < all->count; i++) {
        cli_comparison *it = &all->items[i];
        for (size_t k = 0; k < it->kernel_count; k++) free(it->kernels[k].name);
        free(it->kernels);
        free(it->name);
        free(it->family);
    }
    free(all->items);
}

ctas_status cli_compare(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {CLI_SETUP_OPTIONS,
                                          {"with", required_argument, NULL, 'w'},
                                          {"plot", required_argument, NULL, 'p'},
                                          {"html", required_argument, NULL, 'H'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    compare_options options = {0};
    cli_operands files;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &files, error);
    if (status != CTAS_OK || files.helped) return status;
    if (files.count < 1 || files.count > 2)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "compare needs a workload and its recording, or a folder of them");

    const bool folder = files.count == 1;
    options.setup.outputs = (cli_outputs){{options.plot, options.html}};
    if (folder && options.html != NULL)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--html shows one workload and its recording, not a folder");
    const bool held_out = folder && has_manifest(files.words[0]);
    if (held_out && options.with != NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "--with compares recordings, not held-out runs");
    if (held_out)
        return cli_compare_heldout(files.words[0], &options.setup, options.plot, options.json,
                                   error);
    comparisons all = {0};
    if (folder) {
        status = compare_folder(&all, &options, files.words[0], error);
    } else {
        all = (comparisons){calloc(1, sizeof *all.items), 1};
        if (all.items == NULL) return no_memory(error);
        status = compare_pair(all.items, &options, &files, error);
    }
    if (status == CTAS_OK && options.plot != NULL)
        status = cli_compare_plot(all.items, all.count, options.plot, error);
    if (status == CTAS_OK && options.json)
        status = cli_compare_json(all.items, all.count, folder, error);
    if (status == CTAS_OK && !options.json) cli_compare_table(all.items, all.count, folder);
    free_comparisons(&all);
    return status;
}
