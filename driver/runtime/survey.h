/* Profiles a kernel on slices of the very run that the user asked for. No block runs twice, so any
   kernel is safe; one with few blocks takes several runs to get through its probes. */
#ifndef CTAS_RUNTIME_SURVEY_H
#define CTAS_RUNTIME_SURVEY_H

#include "plan/estimate.h"
#include "runtime/context.h"

/* Start from zeros, with `context` set. It holds memory on the GPU until it is closed. */
typedef struct {
    const runtime_context *context;
    cuda_address counters;
    cuda_address ballast;
    double ballast_blocks_per_us; /* alone; 0 until measured, and negative if it cannot be */
} surveyor;

void surveyor_close(surveyor *self);

typedef struct {
    plan_probe probes[PLAN_MOST_PROBES];
    size_t count;
    uint32_t due;   /* a bit for each probe that is still wanted */
    bool estimates; /* the kernel's profile is still to be made from them */
} survey;

/* Runs the whole job, as many of its blocks as can be in probes. Waits for the GPU. */
ctas_status survey_run(surveyor *self, survey *progress, const ctas_job *job, cuda_stream stream,
                       ctas_error *error);

#endif
