/* `ctas convert` */
#include "cli/setup.h"
#include "gpu/presets.h"
#include "io/workload_write.h"

static const char help[] =
    "usage: ctas convert INPUT... [-o OUT.json] [options]\n\n"
    "Writes whatever `ctas run` reads as a workload file, one entry a line, for editing. Running\n"
    "that file gives the same result.\n\n"
    "  -o, --output FILE gzipped if it ends in .gz; default: standard output\n"
    "  --gpu NAME|FILE   the GPU to name in the file, and to assume for a trace that names "
    "none\n" CLI_WORKLOAD_HELP "\n"
    "examples:\n"
    "  ctas convert docs/examples/resnet18.json.gz\n"
    "  ctas convert docs/results/h100/what_if/scan.json.gz --stream '*scan*=9'\n";

typedef struct {
    cli_setup setup;
    const char *output;
} convert_options;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    convert_options *options = user;
    if (option != 'o') return cli_setup_take(&options->setup, option, value, error);
    options->output = value;
    return CTAS_OK;
}

static ctas_status write_job(const convert_options *options, const cli_job *job,
                             ctas_error *error) {
    const char *given = options->setup.gpu;
    ctas_gpu preset;
    const bool is_preset = given != NULL && ctas_preset_load(&preset, given);
    if (given != NULL && !is_preset)
        cli_say("a workload cannot hold a GPU file, so give --gpu %s again to run it", given);
    return ctas_workload_write(job->workload,
                               is_preset ? &preset : ctas_workload_gpu(job->workload),
                               options->output != NULL ? options->output : "/dev/stdout", error);
}

ctas_status cli_convert(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {CLI_WORKLOAD_OPTIONS,
                                          {"gpu", required_argument, NULL, CLI_GPU},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    convert_options options = {0};
    cli_operands files;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &files, error);
    if (status != CTAS_OK || files.helped) return status;
    if (files.count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "convert needs an input; see --help");
    options.setup.outputs = (cli_outputs){{options.output}};
    cli_job job;
    status = cli_job_open(&job, &options.setup, files.words, files.count, error);
    if (status == CTAS_OK) status = write_job(&options, &job, error);
    cli_job_close(&job);
    return status;
}
