#include <ctas/run.h>

/* The SplitMix64 finaliser. */
static uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

double ctas_cta_scale(uint64_t seed, uint32_t kernel, uint32_t cta, double spread) {
    const uint64_t hash = mix(mix(seed + 0x9e3779b97f4a7c15u) + ((uint64_t)kernel << 32 | cta));
    return 1 + spread * ((double)(hash >> 11) * 0x1p-52 - 1);
}
