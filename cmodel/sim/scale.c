#include <ctas/run.h>

#include "base/scramble.h"

double ctas_cta_scale(uint64_t seed, uint32_t kernel, uint32_t cta, double spread) {
    const uint64_t stream = ctas_scramble(seed + 0x9e3779b97f4a7c15u);
    const uint64_t hash = ctas_scramble(stream + ((uint64_t)kernel << 32 | cta));
    return 1 + spread * ((double)(hash >> 11) * 0x1p-52 - 1);
}
