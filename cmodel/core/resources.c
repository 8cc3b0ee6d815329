#include "core/resources.h"

static ctas_divisor divisor_of(uint32_t need) {
    if (need == 0) return (ctas_divisor){.unbounded = (uint64_t)UINT16_MAX << 32};
    return (ctas_divisor){.reciprocal = (uint64_t)(UINT32_MAX / need) + 1};
}

/* What a CTA takes when its first warp goes to partition `first` mod P. */
static ctas_usage usage_of(const ctas_inputs *in, uint32_t first, uint32_t partitions_log2) {
    ctas_usage usage = {.ctas = 1,
                        .shared = in->launch_shared,
                        .barriers = in->launch_barriers,
                        .cluster_slots = in->launch_cluster > 1};
    uint32_t last = (UINT32_C(1) << partitions_log2) - 1;
    for (uint32_t p = 0; p < CTAS_MAX_PARTITIONS; p++) {
        uint32_t dealt_before = (p - first) & last;
        uint32_t warps = (in->launch_warps + last - dealt_before) >> partitions_log2;
        usage.warps[p] = (uint16_t)warps;
        usage.regs[p] = (uint16_t)(warps * in->launch_regs);
    }
    return usage;
}

void ctas_footprint_of(ctas_footprint *need, const ctas_inputs *in,
                       const ctas_registers *registers) {
    for (uint32_t first = 0; first < CTAS_MAX_PARTITIONS; first++) {
        need->takes[first] = usage_of(in, first, registers->at[CTAS_REG_PARTITIONS_LOG2]);
    }
    need->carveout = in->launch_carveout;
    need->clustered = in->launch_cluster > 1;
    need->advance = (uint8_t)(in->launch_warps + (in->launch_warps % CTAS_MAX_PARTITIONS == 0));
    need->per_warps = divisor_of(in->launch_warps);
    need->per_regs = divisor_of(in->launch_regs);
    need->per_shared = divisor_of(in->launch_shared);
    need->per_barriers = divisor_of(in->launch_barriers);
}
