#include "core/resources.h"

static ctas_divisor divisor_of(uint32_t need) {
    if (need == 0) return (ctas_divisor){.unbounded = (uint64_t)UINT16_MAX << 32};
    return (ctas_divisor){.reciprocal = (uint64_t)(UINT32_MAX / need) + 1};
}

/* Where a CTA's warps land when the first goes to partition `first` mod P. */
static ctas_partitions deal(uint32_t warps, uint32_t regs, uint32_t first, uint32_t log2) {
    uint32_t last = (UINT32_C(1) << log2) - 1;
    ctas_partitions dealt;
    for (uint32_t p = 0; p < CTAS_MAX_PARTITIONS; p++) {
        uint32_t dealt_before = (p - first) & last;
        uint32_t count = (warps + last - dealt_before) >> log2;
        dealt.warps[p] = (uint16_t)count;
        dealt.regs[p] = (uint16_t)(count * regs);
    }
    return dealt;
}

void ctas_footprint_of(ctas_footprint *need, const ctas_inputs *in,
                       const ctas_registers *registers) {
    for (uint32_t first = 0; first < CTAS_MAX_PARTITIONS; first++) {
        need->dealt[first] =
            deal(in->launch_warps, in->launch_regs, first, registers->at[CTAS_REG_PARTITIONS_LOG2]);
    }
    need->shared = in->launch_shared;
    need->carveout = in->launch_carveout;
    need->barriers = in->launch_barriers;
    need->cluster_slots = in->launch_cluster > 1;
    need->advance = (uint8_t)(in->launch_warps + (in->launch_warps % CTAS_MAX_PARTITIONS == 0));
    need->per_warps = divisor_of(in->launch_warps);
    need->per_regs = divisor_of(in->launch_regs);
    need->per_shared = divisor_of(in->launch_shared);
    need->per_barriers = divisor_of(in->launch_barriers);
}
