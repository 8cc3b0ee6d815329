/* The GPU that a runtime works on, and the streams that it spreads work over. */
#ifndef CTAS_RUNTIME_CONTEXT_H
#define CTAS_RUNTIME_CONTEXT_H

#include "gpu/device.h"
#include "plan/plan.h"

#include <ctas/runtime.h>

typedef struct {
    cuda_calls cuda;
    gpu_device device;
    ctas_gpu gpu;
    cuda_stream streams[PLAN_MOST_STREAMS]; /* that do not wait for the default stream */
    cuda_event events[PLAN_MOST_STREAMS];
} runtime_context;

/* As ctas_runtime_open. After a failure there is nothing to close. */
ctas_status context_open(runtime_context *context, const ctas_gpu *gpu, ctas_error *error);
void context_close(runtime_context *context);

/* Makes the CUDA context current on a thread that has none, and refuses one that has another. */
ctas_status context_enter(const runtime_context *context, ctas_error *error);

runtime_context *runtime_context_of(ctas_runtime *runtime);

/* Work is spread over lanes. Lane 0 is `home`, so that one lane costs nothing, and the others are
   the context's streams. */
typedef struct {
    const runtime_context *context;
    cuda_stream home;
    uint32_t count; /* from 1 to PLAN_MOST_STREAMS */
} lanes;

cuda_stream lanes_stream(const lanes *all, uint32_t lane);
cuda_result lanes_fork(const lanes *all); /* the others wait for what `home` holds now */
cuda_result lanes_join(const lanes *all); /* `home` waits for what the others hold now */

static inline uint32_t job_blocks(const ctas_job *job) {
    return job->grid[0] * job->grid[1] * job->grid[2];
}

/* Launches the job. A message names it. */
ctas_status job_launch(const ctas_job *job, ctas_launch how, ctas_error *error);

#endif
