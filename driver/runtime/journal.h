/* Runs a plan with every decision logged, then writes the log and audits it. */
#ifndef CTAS_RUNTIME_JOURNAL_H
#define CTAS_RUNTIME_JOURNAL_H

#include "runtime/execute.h"

/* Waits for the GPU. `path` may be NULL, and is written even if the audit fails. */
ctas_status journal_run(executor *runner, errand run, cuda_stream stream, const char *path,
                        ctas_error *error);

#endif
