/* The options that say what to simulate, and on what. */
#ifndef CTAS_CLI_SETUP_H
#define CTAS_CLI_SETUP_H

#include "cli/cli.h"
#include "cli/what_if.h"

#include <ctas/settings.h>

enum { CLI_GPU = 'G', CLI_POLICY = 'P', CLI_SET = 'S', CLI_MOST_SETS = 128 };
enum { CLI_DEVICE = 0x1000, CLI_STREAM, CLI_PRIORITY };

/* clang-format off */
#define CLI_WORKLOAD_OPTIONS                           \
    {"device", required_argument, NULL, CLI_DEVICE},   \
    {"stream", required_argument, NULL, CLI_STREAM},   \
    {"priority", required_argument, NULL, CLI_PRIORITY}
#define CLI_SETUP_OPTIONS                              \
    CLI_WORKLOAD_OPTIONS,                              \
    {"gpu", required_argument, NULL, CLI_GPU},         \
    {"policy", required_argument, NULL, CLI_POLICY},   \
    {"set", required_argument, NULL, CLI_SET}
/* clang-format on */

#define CLI_WORKLOAD_HELP                                                                          \
    "  --device N        of a trace with several; default: the busiest\n"                          \
    "  --stream WHAT=ID  what if these ran in that stream. WHAT is a name, with * and ?;\n"        \
    "                    @N or @FIRST-LAST, by position; or stream:ID. May be repeated\n"          \
    "  --priority WHAT=N likewise, at that priority; lower is more urgent\n"

#define CLI_SETUP_HELP                                                                             \
    "  --gpu NAME|FILE   a preset or a GPU file; default: the trace's GPU, else h100\n"            \
    "  --policy NAME     hardware (default), round-robin, or your own FILE.c or FILE.so\n"         \
    "  --set KEY=VALUE   any key of `ctas list keys`; may be repeated\n" CLI_WORKLOAD_HELP

typedef struct {
    const char *gpu;
    const char *policy;
    const char *sets[CLI_MOST_SETS];
    int set_count;
    bool has_device;
    uint32_t device;
    cli_change changes[CLI_MOST_SETS];
    int change_count;

    /* A sweep's KEY=A,B,C. They set nothing here, but count in the warnings of idle keys. */
    const char *axes[CLI_MOST_SETS];
    int axis_count;

    cli_outputs outputs; /* of the command: no file that is read for this setup may be one */

    const struct cli_job *earlier; /* of the same command, whose notes are not said again */
} cli_setup;

/* A cli_option_fn for those options, whose `user` is a cli_setup. */
ctas_status cli_setup_take(void *user, int option, const char *value, ctas_error *error);

/* The policy and the keys, on that GPU. Free the settings even on failure. */
ctas_status cli_settings_open(ctas_settings **settings, const cli_setup *setup, const ctas_gpu *gpu,
                              ctas_error *error);

typedef struct cli_job {
    ctas_workload *workload;
    ctas_settings *settings;
    ctas_gpu gpu; /* before any key changed it */
    bool moves;   /* --stream was given */
} cli_job;

/* Reads the workloads, if any, and settles the GPU and the keys. Close the job even on failure. */
ctas_status cli_job_open(cli_job *job, const cli_setup *setup, char **paths, int count,
                         ctas_error *error);
void cli_job_close(cli_job *job);

#endif
