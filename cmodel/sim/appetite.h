/* What one CTA asks of each queue, from its kernel's profile and the GPU (docs/contention.md). */
#ifndef CTAS_SIM_APPETITE_H
#define CTAS_SIM_APPETITE_H

#include "sim/queues.h"

#include <ctas/workload.h>

typedef struct {
    ctas_profile profile;
    double l1_bytes; /* what its carve-out leaves of the L1 */
    uint64_t age;    /* the lower, the longer its warps have been on their SMs */
} ctas_appetite;

/* Where a CTA finds itself. */
typedef struct {
    double l1_bytes, l1_wanted; /* on its SM */
    double l2_wanted;           /* chip-wide */
    double service;             /* its SM's weight in the memory system's queues */
    bool outranks;              /* its warps are older than all others on the SM */
} ctas_surroundings;

/* A profile for a kernel that gives only `work`. */
ctas_profile ctas_profile_of_work(const ctas_gpu *gpu, const ctas_work *work, uint32_t warps);

/* Its `time` and `rate` are left 0. */
ctas_customer ctas_customer_of(const ctas_gpu *gpu, const ctas_profile *profile,
                               const ctas_surroundings *around);

#endif
