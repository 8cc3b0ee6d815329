/* `ctas plan` */
#include "cli/plan_coalescing.h"
#include "cli/plan_report.h"
#include "cli/setup.h"
#include "plan/counters.h"

#include <stdlib.h>

static const char help[] =
    "usage: ctas plan WORKLOAD... [options]\n\n"
    "Ranks the ways to run a workload's kernels, by the model and without a GPU: in turn, on\n"
    "streams, in slices, as cCUDA or sCUDA would, and under per-SM limits. Only kernels that do\n"
    "not wait for each other share the GPU. For small kernels it also lists the methods of\n"
    "coalescing them into one launch.\n\n"
    "  --gpu NAME|FILE   a preset or a GPU file; default: the trace's GPU, else h100\n"
    "  --ncu FILE.csv    take mix intensities from a Nsight Compute export, by kernel name\n"
    "  --depends REACH   for coalescing: a kernel needs earlier ones' data from across the grid\n"
    "                    (the default), or only from its own block or thread\n"
    "  --all             list every plan, batch and kernel, and not only the best and the first\n"
    "  --json            print the results as JSON\n\n"
    "examples:\n"
    "  ctas plan docs/examples/batch.json\n"
    "  ctas plan docs/examples/thrash.json --gpu a100\n";

typedef struct {
    cli_setup setup;
    const char *ncu;
    bool json, all;
    ctas_reach depends;
} plan_options;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    plan_options *options = user;
    if (option == 'n') options->ncu = value;
    if (option == 'D') return cli_coalescing_reach(value, &options->depends, error);
    options->json |= option == 'J';
    options->all |= option == 'a';
    return cli_setup_take(&options->setup, option, value, error);
}

static ctas_status count_intensities(const char *path, const cli_job *job, double **intensities,
                                     ctas_error *error) {
    const size_t count = ctas_workload_size(job->workload);
    *intensities = calloc(count, sizeof **intensities);
    const char **names = *intensities != NULL ? (const char **)calloc(count, sizeof *names) : NULL;
    if (names == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (size_t k = 0; k < count; k++) names[k] = ctas_workload_kernel(job->workload, k)->name;
    const ctas_status status = plan_counted_intensities(
        path, names, count, ctas_settings_gpu(job->settings), *intensities, error);
    free((void *)names);
    size_t missing = 0, first = 0;
    for (size_t k = 0; status == CTAS_OK && k < count; k++)
        if ((*intensities)[k] == 0 && missing++ == 0) first = k;
    if (missing > 0)
        cli_say(
            "%s lacks %zu of the %zu kernels, such as \"%.80s\"; they keep the model's intensity",
            path, missing, count, ctas_workload_kernel(job->workload, first)->name);
    return status;
}

static ctas_status advise(const plan_options *options, const cli_job *job, ctas_error *error) {
    double *intensities = NULL;
    plan_advice advice = {0};
    ctas_status status =
        options->ncu != NULL ? count_intensities(options->ncu, job, &intensities, error) : CTAS_OK;
    if (status == CTAS_OK)
        status = plan_advise(&advice, job->workload, ctas_settings_gpu(job->settings), intensities,
                             error);
    if (status == CTAS_OK) {
        cli_plan_notes(&advice);
        if (options->json)
            status = cli_plan_json(&advice, options->depends, error);
        else
            cli_plan_table(&advice, options->all);
        if (!options->json) cli_coalescing_table(&advice, options->depends);
    }
    plan_advice_close(&advice);
    free(intensities);
    return status;
}

ctas_status cli_plan(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {{"gpu", required_argument, NULL, CLI_GPU},
                                          {"ncu", required_argument, NULL, 'n'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"json", no_argument, NULL, 'J'},
                                          {"depends", required_argument, NULL, 'D'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    plan_options options = {0};
    cli_operands files;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &files, error);
    if (status != CTAS_OK || files.helped) return status;
    if (files.count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "plan needs a workload; see --help");
    cli_job job;
    status = cli_job_open(&job, &options.setup, files.words, files.count, error);
    if (status == CTAS_OK) status = advise(&options, &job, error);
    cli_job_close(&job);
    return status;
}
