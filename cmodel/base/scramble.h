#ifndef CTAS_BASE_SCRAMBLE_H
#define CTAS_BASE_SCRAMBLE_H

#include <stdint.h>

/* The SplitMix64 finaliser. It maps 0 to 0. */
static inline uint64_t ctas_scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

/* Numbers in a row give values with no simple relation, not even between their multiples. */
static inline uint64_t ctas_hash(uint64_t x) {
    return ctas_scramble(ctas_scramble(x + 0x9e3779b97f4a7c15u) + 0x9e3779b97f4a7c15u);
}

#endif
