#include "plan/splits.h"

static bool fits(const sm_pairing *pairing, sm_split split) {
    const ctas_gpu *gpu = pairing->gpu;
    uint32_t warps = 0; /* this and `regs` are of the fullest partition */
    uint32_t regs = 0;
    uint32_t shared_bytes = 0;
    uint32_t barriers = 0;
    for (int side = 0; side < 2; side++) {
        const ctas_occupancy *need = &pairing->needs[side];
        const uint32_t ctas = split.limits[side];
        const uint32_t share = (ctas * need->warps + gpu->partitions - 1) / gpu->partitions;
        warps += share;
        regs += share * need->regs_per_warp;
        shared_bytes += ctas * need->shared_bytes;
        barriers += ctas * need->barriers;
    }
    return split.limits[0] + split.limits[1] <= gpu->ctas_per_sm &&
           warps <= gpu->warps_per_sm / gpu->partitions &&
           regs <= gpu->regs_per_sm / gpu->partitions && shared_bytes <= pairing->carveout_bytes &&
           barriers <= gpu->barriers_per_sm;
}

uint32_t splits_most_beside(const sm_pairing *pairing, uint32_t first) {
    uint32_t second = 0;
    while (fits(pairing, (sm_split){{first, second + 1}})) second++;
    return second;
}

/* In order of the first limit, then the second. */
static sm_split split_number(const sm_pairing *pairing, size_t index) {
    for (uint32_t first = 1;; first++) {
        const uint32_t beside = splits_most_beside(pairing, first);
        if (index < beside) return (sm_split){{first, (uint32_t)index + 1}};
        index -= beside;
    }
}

size_t splits_thinned(const sm_pairing *pairing, size_t most, sm_split *splits) {
    size_t all = 0;
    for (uint32_t first = 1; first < pairing->gpu->ctas_per_sm; first++)
        all += splits_most_beside(pairing, first);
    const size_t count = all < most ? all : most;
    for (size_t i = 0; i < count; i++)
        splits[i] = split_number(pairing, (2 * i + 1) * all / (2 * count));
    return count;
}
