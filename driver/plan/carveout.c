#include "plan/carveout.h"

uint32_t carveout_at_least(const ctas_gpu *gpu, uint32_t bytes) {
    uint32_t index = 0;
    while (index + 1 < gpu->carveout_count && gpu->carveouts[index] < bytes) index++;
    return gpu->carveouts[index];
}

uint32_t carveout_of_percent(const ctas_gpu *gpu, uint32_t smem, int32_t percent) {
    const uint32_t share = gpu->carveouts[gpu->carveout_count - 1] * (uint32_t)percent / 100;
    const uint32_t own = (smem + gpu->shared_unit - 1) / gpu->shared_unit * gpu->shared_unit;
    if (own == 0) return carveout_at_least(gpu, share);
    const uint32_t ctas = share > own ? share / own : 1;
    return carveout_at_least(gpu, ctas * (own + gpu->shared_reserved));
}

/* The middle of the percentages that serve, in case a driver rounds a little differently. */
int32_t carveout_percent_for(const ctas_gpu *gpu, uint32_t smem, uint32_t bytes) {
    const uint32_t wanted = carveout_at_least(gpu, bytes);
    int32_t last = 100;
    while (last > 0 && carveout_of_percent(gpu, smem, last) > wanted) last--;
    const uint32_t given = carveout_of_percent(gpu, smem, last);
    int32_t first = last;
    while (first > 0 && carveout_of_percent(gpu, smem, first - 1) == given) first--;
    return (first + last) / 2;
}
