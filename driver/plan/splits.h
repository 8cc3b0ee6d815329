/* Which CTA counts of two kernels fit on one SM together. */
#ifndef CTAS_PLAN_SPLITS_H
#define CTAS_PLAN_SPLITS_H

#include <ctas/gpu.h>

typedef struct {
    uint32_t limits[2];
} sm_split;

/* Two kernels on an SM with `carveout_bytes` of shared memory. */
typedef struct {
    const ctas_gpu *gpu;
    uint32_t carveout_bytes;
    ctas_occupancy needs[2];
} sm_pairing;

/* The most CTAs of the second kernel that are sure to fit beside `first` of the first, however the
   SM deals their warps out to its partitions. */
uint32_t splits_most_beside(const sm_pairing *pairing, uint32_t first);

/* Up to `most` splits, evenly spaced among all that fit with a CTA of each. Returns how many. */
size_t splits_thinned(const sm_pairing *pairing, size_t most, sm_split *splits);

#endif
