/* `ctas run` */
#include "cli/print.h"
#include "cli/report.h"
#include "plugin/load.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "usage: ctas run WORKLOAD... [options]\n\n"
    "Simulates workload files, PyTorch traces, Nsight CSV and Accel-Sim traces, gzipped or not.\n"
    "Several run side by side, each on streams of its own, and then alone, to give "
    "slowdowns.\n\n" CLI_SETUP_HELP
    "  --backend NAME    c (default), rtl, or lockstep: both, compared in every cycle\n"
    "  --ctas FILE.csv   write each CTA's SM, start and end\n" CLI_VIEW_HELP
    "  --all             list every launch, however many there are\n"
    "  --json            print the results as JSON\n\n"
    "examples:\n"
    "  ctas run docs/examples/resnet18.json.gz --backend lockstep\n"
    "  ctas run docs/examples/blocked.json --advice\n"
    "  ctas run docs/examples/pair.json --html page.html --versus slices=on\n"
    "  ctas run docs/examples/thrash.json --set throttle=contention\n";

typedef struct {
    cli_setup setup;
    cli_view_options views;
    const char *backend;
    const char *table_path;
    bool json, all;
} run_options;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    run_options *options = user;
    if (cli_is_view_option(option)) return cli_view_take(&options->views, option, value, error);
    switch (option) {
    case 'b':
        options->backend = value;
        if (!strcmp(value, "c") || !strcmp(value, "rtl") || !strcmp(value, "lockstep")) break;
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--backend is \"%s\", but must be c, rtl or lockstep", value);
    case 'c': options->table_path = value; break;
    case 'j': options->json = true; break;
    case 'a': options->all = true; break;
    default: return cli_setup_take(&options->setup, option, value, error);
    }
    return CTAS_OK;
}

static ctas_status open_backend(const char *name, ctas_dispatcher **dispatcher, ctas_error *error) {
    if (strcmp(name, "c") == 0) return CTAS_OK;
    char path[PATH_MAX];
    ctas_dispatcher *rtl = NULL;
    ctas_status status = cli_part_path("libctas_rtl.so", path, sizeof path, error);
    if (status == CTAS_OK) status = ctas_rtl_open(&rtl, path, error);
    if (status != CTAS_OK) return status;
    if (strcmp(name, "lockstep") == 0) return ctas_lockstep_open(dispatcher, rtl, error);
    *dispatcher = rtl;
    return CTAS_OK;
}

/* Adds the command line to the message, quoted for a shell. A run repeats bit for bit. */
static void add_command(ctas_error *error, int argc, char **argv) {
    error->message[sizeof error->message - 1] = '\0';
    FILE *message = fmemopen(error->message, sizeof error->message - 1, "a");
    if (message == NULL) return;
    fputs("; to repeat it: ctas", message);
    for (int i = 0; i < argc; i++) {
        fputc(' ', message);
        cli_print_quoted(argv[i], message);
    }
    fclose(message);
}

static ctas_status simulate(const run_options *options, const cli_job *job, cli_views *views,
                            ctas_result **result, ctas_error *error) {
    ctas_hooks hooks = {0};
    ctas_table_writer *table = NULL;
    ctas_status status = plugin_check_backend(job->settings, options->backend, error);
    if (status == CTAS_OK) status = open_backend(options->backend, &hooks.dispatcher, error);
    if (status == CTAS_OK && options->table_path != NULL) {
        status = ctas_table_create(&table, options->table_path, error);
        hooks.on_row = ctas_table_write;
        hooks.row_user = table;
    }
    if (status == CTAS_OK) status = cli_views_simulate(views, job, hooks, result, error);
    if (hooks.dispatcher != NULL) hooks.dispatcher->close(hooks.dispatcher);
    if (status == CTAS_OK && table != NULL) return ctas_table_commit(table, error);
    ctas_table_discard(table);
    return status;
}

ctas_status cli_run(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {CLI_SETUP_OPTIONS,
                                          CLI_VIEW_OPTIONS,
                                          {"backend", required_argument, NULL, 'b'},
                                          {"ctas", required_argument, NULL, 'c'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    run_options options = {.backend = "c"};
    cli_operands files;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &files, error);
    if (status != CTAS_OK || files.helped) return status;
    if (files.count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "run needs a workload; see --help");

    options.setup.outputs =
        (cli_outputs){{options.table_path, options.views.trace, options.views.html}};

    cli_job job = {0};
    cli_views *views = NULL;
    ctas_result *result = NULL;
    status = cli_views_open(&views, &options.views, &options.setup, &files, error);
    if (status == CTAS_OK)
        status = cli_job_open(&job, &options.setup, files.words, files.count, error);
    if (status == CTAS_OK) {
        status = simulate(&options, &job, views, &result, error);
        if (status == CTAS_FAILED) add_command(error, argc, argv);
    }
    if (status == CTAS_OK) status = cli_views_save(views, error);
    cli_sharing sharing = {0};
    if (status == CTAS_OK)
        status = cli_sharing_open(&sharing, &job, result, files.words, files.count, error);
    if (status == CTAS_OK) {
        if (result->late_launches > 0)
            cli_say("%" PRIu64 " kernels waited because the dispatcher's kernel table was full; a "
                    "real GPU holds up to 128",
                    result->late_launches);
        const cli_report report = {&job,
                                   result,
                                   files.words,
                                   files.count,
                                   options.backend,
                                   !strcmp(options.backend, "lockstep"),
                                   &sharing,
                                   views};
        status = options.json ? cli_report_json(&report, error)
                              : cli_report_table(&report, options.all, error);
    }
    cli_sharing_close(&sharing);
    cli_views_close(views);
    ctas_result_free(result);
    cli_job_close(&job);
    return status;
}
