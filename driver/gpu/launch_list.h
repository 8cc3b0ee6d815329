/* A workload turned into CUDA launches: their order, parameters and device memory. No CUDA call is
   made here. */
#ifndef CTAS_GPU_LAUNCH_LIST_H
#define CTAS_GPU_LAUNCH_LIST_H

#include "../../kernels/probe.h"
#include "gpu/probes.h"
#include "gpu/record.h"

typedef struct gpu_launch {
    const ctas_kernel *kernel;
    uint32_t position;
    const struct gpu_launch *previous; /* in its stream, or NULL */
    bool awaited;                      /* by a later kernel's `after` */

    double due_us;  /* when the host submits it: never before a kernel that it waits for */
    uint32_t depth; /* the longest chain that it waits for among kernels due at that same time */
    bool spaced;    /* a one-thread kernel of `spacer_us` goes before it, to widen its gap */
    double spacer_us;

    int priority; /* within the device's range */
    unsigned cluster[3];
    probe_variant variant;
    probe_args args; /* with offsets into the run's memory in place of addresses */
} gpu_launch;

/* The run's memory holds, in this order: a record for each CTA, by kernel and index; one for
   spacers; factors; data; and, if there is data, enough to push it out of L2. */
typedef struct {
    size_t count;
    gpu_launch *launches;     /* by position */
    const gpu_launch **order; /* as the host submits them */
    uint64_t ctas;
    uint64_t bytes;
    double
        head_start_us; /* how long the GPU is held back while the host queues the first kernels */
} gpu_launch_list;

/* The job must have passed gpu_admit. Free the list even after a failure. */
ctas_status gpu_launch_list_make(gpu_launch_list *list, const gpu_job *job, ctas_error *error);
void gpu_launch_list_free(gpu_launch_list *list);

/* Element `index` of the kernel's table of factors. */
float gpu_launch_factor(const gpu_launch *launch, uint32_t index);

#endif
