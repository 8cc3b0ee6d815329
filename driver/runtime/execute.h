/* Carries out a plan's launches, one by one or as a graph. */
#ifndef CTAS_RUNTIME_EXECUTE_H
#define CTAS_RUNTIME_EXECUTE_H

#include "runtime/context.h"

/* A ctas_launch_state for each job. It is zeroed after a run, off that run's stream. */
typedef struct {
    cuda_address states;
    cuda_event ended, clean;
} counter_bank;

/* What the runs of one batch keep on the GPU. Start from zeros, with `context` set. */
typedef struct {
    const runtime_context *context;
    counter_bank banks[2]; /* in turns, so that a run need not wait for the zeroing */
    uint32_t bank;         /* of the latest run; a graph has the first */
    bool spoilt;           /* a bank may not have been zeroed */
    cuda_graph_exec graph;
    char *graph_source; /* the plan's text and the jobs' arguments, as the graph holds them */
    size_t graph_source_bytes;
} executor;

typedef struct {
    const plan *way;
    const ctas_job *jobs;
    size_t count;
    const cuda_address *logs; /* a zeroed ctas_launch_log for each job, or NULL */
} errand;

/* Makes whatever the run needs, so that a timed run measures none of that. */
ctas_status executor_prepare(executor *self, const errand *run, cuda_stream stream,
                             ctas_error *error);

/* After executor_prepare. Returns without waiting. Even after a failure, `stream` waits for all
   that was launched. */
ctas_status executor_launch(executor *self, const errand *run, cuda_stream stream,
                            ctas_error *error);

/* Waits for the runs that use its memory. */
void executor_close(executor *self);

/* The launch of a step, without its stream and addresses. */
ctas_launch step_launch(const plan *way, const plan_step *step, uint32_t sms);

#endif
