/* The inside of a ctas_recording, shared by the code that fills it and the code that judges it. */
#ifndef CTAS_CHECK_RECORDING_STATE_H
#define CTAS_CHECK_RECORDING_STATE_H

#include "base/vector.h"

#include <ctas/recording.h>

/* One CTA's stay on an SM. */
typedef struct {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t kernel;
    uint32_t cta;
} recorded_stay;

typedef struct {
    uint8_t *seen; /* a bit per CTA; NULL until the first row */
    uint64_t rows;
    uint64_t start_ns; /* of its first CTA */
    uint64_t end_ns;   /* of its last */
    bool repeats;
    uint32_t repeated_cta; /* the first that came twice */
} recorded_kernel;

struct ctas_recording {
    const ctas_workload *workload;
    const ctas_gpu *gpu;
    size_t kernel_count;
    recorded_kernel *kernels;
    uint32_t *ctas_on_sm;                /* [kernel * gpu->sms + sm] */
    uint64_t start_ns;                   /* of the first CTA of all */
    ctas_vector stays[CTAS_GPU_MAX_SMS]; /* of recorded_stay, by SM, in any order */
};

static inline bool recorded_has_cta(const recorded_kernel *kernel, uint32_t cta) {
    return kernel->seen != NULL && (kernel->seen[cta / 8] >> cta % 8 & 1) != 0;
}

#endif
