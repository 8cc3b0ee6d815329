#include "gpu/tally.h"

void sm_mask_add(ctas_sm_mask *mask, uint32_t sm) {
    mask->words[sm / 32] |= 1U << sm % 32;
}

bool sm_mask_has(const ctas_sm_mask *mask, uint32_t sm) {
    return mask->words[sm / 32] >> sm % 32 & 1U;
}

uint32_t sm_mask_count(const ctas_sm_mask *mask) {
    uint32_t count = 0;
    for (uint32_t sm = 0; sm < CTAS_GPU_MAX_SMS; sm++) count += sm_mask_has(mask, sm);
    return count;
}

ctas_sm_mask sm_mask_first(uint32_t count) {
    ctas_sm_mask mask = {{0}};
    for (uint32_t sm = 0; sm < count; sm++) sm_mask_add(&mask, sm);
    return mask;
}

launch_totals launch_totals_of(const ctas_launch_state *state) {
    launch_totals totals = {.start_ns = UINT64_MAX};
    double clocks = 0;
    for (const ctas_sm_tally *sm = state->sm; sm < state->sm + CTAS_GPU_MAX_SMS; sm++) {
        if (~sm->not_start_ns < totals.start_ns) totals.start_ns = ~sm->not_start_ns;
        if (sm->end_ns > totals.end_ns) totals.end_ns = sm->end_ns;
        totals.blocks += sm->blocks;
        if (sm->end_clock == 0) continue;
        clocks += (double)(sm->end_clock - ~sm->not_start_clock);
        totals.sm_ns += (double)(sm->end_ns - ~sm->not_start_ns);
    }
    totals.mhz = totals.sm_ns > 0 ? 1000 * clocks / totals.sm_ns : 0;
    return totals;
}
