/* `ctas study` */
#include "cli/study.h"

#include "cli/setup.h"
#include "workers/workers.h"

#include <unistd.h>

static const char help[] =
    "usage: ctas study NAME [options]\n\n"
    "Repeats a paper's experiment on fixed workloads, and prints the published gain beside the\n"
    "simulated one. `ctas list studies` has the names.\n\n"
    "  --gpu NAME|FILE   only this GPU (default: h100, and then gtx480)\n"
    "  --set KEY=VALUE   a key of `ctas list keys` or `ctas list studies`; may be repeated\n"
    "  --only A,B,...    just some of the workloads\n"
    "  -j, --jobs N      runs at once (default: one for each core)\n"
    "  --svg FILE        draw the figure\n"
    "  --json            print the results as JSON\n\n"
    "examples:\n"
    "  ctas study throttle --svg throttle.svg\n"
    "  ctas study combined --only triad,nbody,kmeans --set slices.size=264\n";

typedef struct {
    cli_setup setup;
    study_request request;
    const char *svg;
    bool json;
} study_options;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    study_options *options = user;
    switch (option) {
    case 'j': return cli_jobs(value, &options->request.jobs, error);
    case 'y': options->request.only = value; break;
    case 's': options->svg = value; break;
    case 'J': options->json = true; break;
    default: return cli_setup_take(&options->setup, option, value, error);
    }
    return CTAS_OK;
}

/* All are opened before any runs, so that a mistake costs no time. */
static ctas_status open_sheets(const study_options *options, cli_study_results *results,
                               ctas_error *error) {
    const study *self = options->request.study;
    const char *chosen = options->setup.gpu;
    if (chosen != NULL && self->gpus[0] == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "--gpu: the %s study uses no GPU", self->name);
    ctas_status status = CTAS_OK;
    do {
        const size_t i = results->count++;
        status = study_open(&results->sheets[i], &options->request,
                            chosen != NULL ? chosen : self->gpus[i], error);
    } while (status == CTAS_OK && chosen == NULL && self->gpus[results->count] != NULL);
    if (status == CTAS_OK && chosen != NULL) cli_say_gpu_notes(results->sheets[0].gpu, chosen);
    return status;
}

static ctas_status conduct(const study_options *options, ctas_error *error) {
    cli_study_results results = {0};
    ctas_status status = open_sheets(options, &results, error);
    for (size_t i = 0; i < results.count && status == CTAS_OK; i++)
        status = options->request.study->run(&results.sheets[i], error);
    if (status == CTAS_OK && options->json) status = cli_study_json(&results, error);
    if (status == CTAS_OK && !options->json) cli_study_text(&results);
    if (status == CTAS_OK && options->svg != NULL)
        status = cli_study_plot(&results, options->svg, error);
    for (size_t i = 0; i < results.count; i++) study_close(&results.sheets[i]);
    return status;
}

ctas_status cli_study(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {
        {"gpu", required_argument, NULL, CLI_GPU}, {"set", required_argument, NULL, CLI_SET},
        {"only", required_argument, NULL, 'y'},    {"jobs", required_argument, NULL, 'j'},
        {"svg", required_argument, NULL, 's'},     {"json", no_argument, NULL, 'J'},
        {"help", no_argument, NULL, 'h'},          {0}};
    study_options options = {
        .request = {.jobs = workers_cores(), .progress = isatty(STDERR_FILENO) ? stderr : NULL}};
    cli_operands names;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &names, error);
    if (status != CTAS_OK || names.helped) return status;
    if (names.count != 1)
        return ctas_fail(error, CTAS_BAD_INPUT, "study needs one name; see ctas list studies");
    options.request.sets = options.setup.sets;
    options.request.set_count = options.setup.set_count;
    status = study_find(names.words[0], &options.request.study, error);
    if (status == CTAS_OK)
        status = cli_spare((cli_outputs){{options.svg}}, options.setup.gpu, error);
    return status == CTAS_OK ? conduct(&options, error) : status;
}
