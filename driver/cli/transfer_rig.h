/* Runs the suite's copy, kernel, copy job in several ways, and times it on the host's clock: from
   the host's last write of the input until it may read the output. */
#ifndef CTAS_CLI_TRANSFER_RIG_H
#define CTAS_CLI_TRANSFER_RIG_H

#include "capture/library.h"
#include "runtime/context.h"

#include <ctas/pipeline.h>

typedef struct {
    ctas_runtime *runtime;
    const transfer_kernels *kernels;
    const cuda_calls *cuda;
    cuda_stream stream;
    ctas_buffer *in, *out;
    transfer_spec spec;
    ctas_problem problem;
    ctas_pipeline *chosen, *given; /* the first keeps its choice while the second is swept */
    uint32_t fills;
} transfer_rig;

/* With so many MiB each way. Close it even after a failure. */
ctas_status transfer_rig_open(transfer_rig *self, ctas_runtime *runtime,
                              const transfer_kernels *kernels, uint32_t mib, ctas_error *error);
void transfer_rig_close(transfer_rig *self);

/* Sets up a kernel that takes about `balance` times as long as the model's copy one way, and that
   reads `reach` words beyond its blocks. `*kernel_us` is its time alone. */
ctas_status transfer_rig_load(transfer_rig *self, double balance, uint32_t reach, double *kernel_us,
                              ctas_error *error);

typedef struct {
    enum {
        TRANSFER_BY_HAND,
        TRANSFER_BY_BUFFERS,
        TRANSFER_CHOSEN,
        TRANSFER_GIVEN,
        TRANSFER_COPIES_ONLY /* both at once and no kernel, which no chunking can beat */
    } kind;
    uint32_t streams, chunks; /* if given */
} transfer_way;

ctas_status transfer_rig_time(transfer_rig *self, transfer_way way, double *us, ctas_error *error);

/* The same on a new input. CTAS_FAILED unless every word of the output is right. */
ctas_status transfer_rig_check(transfer_rig *self, transfer_way way, double *us, ctas_error *error);

#endif
