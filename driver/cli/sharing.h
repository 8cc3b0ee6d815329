/* What several workloads gain and lose by sharing the GPU (docs/applications.md). */
#ifndef CTAS_CLI_SHARING_H
#define CTAS_CLI_SHARING_H

#include "cli/setup.h"

#include <ctas/run.h>
#include <yajl/yajl_gen.h>

/* A workload's time runs from when its first kernel is ready to its last kernel's end. */
typedef struct {
    const char *path;
    double alone_us, together_us;
} cli_sharer;

typedef struct {
    cli_sharer *workloads;
    int count; /* 0 if there is only one, and so nothing to report */
    double together_us;
} cli_sharing;

/* Runs each of the job's workloads alone on the C model, and says what had to be assumed. Call
   cli_sharing_close even after a failure. */
ctas_status cli_sharing_open(cli_sharing *sharing, const cli_job *job, const ctas_result *together,
                             char **paths, int count, ctas_error *error);
void cli_sharing_close(cli_sharing *sharing);

void cli_sharing_print(const cli_sharing *sharing);

/* Members of one item of "workloads", and then of the whole report. */
void cli_sharing_put_workload(yajl_gen json, const cli_sharing *sharing, int index);
void cli_sharing_put(yajl_gen json, const cli_sharing *sharing);

#endif
