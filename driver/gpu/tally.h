/* Sets of SMs for a launch, and what its SMs counted. */
#ifndef CTAS_GPU_TALLY_H
#define CTAS_GPU_TALLY_H

#include <ctas/launch.h>

void sm_mask_add(ctas_sm_mask *mask, uint32_t sm);
bool sm_mask_has(const ctas_sm_mask *mask, uint32_t sm);
uint32_t sm_mask_count(const ctas_sm_mask *mask);
ctas_sm_mask sm_mask_first(uint32_t count);

typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t blocks;
    double mhz;   /* 0 for a plain launch */
    double sm_ns; /* the sum over the SMs of their first start to their last end; likewise */
} launch_totals;

launch_totals launch_totals_of(const ctas_launch_state *state);

#endif
