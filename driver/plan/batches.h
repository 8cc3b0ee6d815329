/* Cuts a workload into batches of independent kernels, and times a way through them. */
#ifndef CTAS_PLAN_BATCHES_H
#define CTAS_PLAN_BATCHES_H

#include "plan/plan.h"

#include <ctas/workload.h>

typedef struct {
    const ctas_workload *workload;
    const ctas_gpu *gpu;
    const plan_kernel *kernels; /* by position, each with its `plain_us` */
    size_t count;               /* of batches */
    uint32_t *order;            /* positions, batch after batch, and ascending within each */
    uint32_t *starts;           /* of each batch in `order`, and one more */
    struct plan_turn *turns;    /* by position */
} plan_batches;

/* A kernel joins a batch if all that it waits for is in earlier ones, and it is submitted soon
   enough. A kernel with clusters stays alone. Close them even after a failure. */
ctas_status plan_batches_open(plan_batches *batches, const ctas_workload *workload,
                              const ctas_gpu *gpu, const plan_kernel *kernels, ctas_error *error);
void plan_batches_close(plan_batches *batches);

/* The whole workload's time, given each batch's predicted_us, or 0 for its kernels in turn. */
double plan_batches_us(const plan_batches *batches, const double *batch_us);

#endif
