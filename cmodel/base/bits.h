/* Sets of small numbers, held as masks. */
#ifndef CTAS_BASE_BITS_H
#define CTAS_BASE_BITS_H

#include <stdint.h>

/* A loop in which `bit` is each member of a 32-bit set, from the lowest. */
#define CTAS_EACH_BIT(set, bit)                                                                    \
    for (uint32_t rest_##bit = (set), bit;                                                         \
         rest_##bit != 0 && ((bit) = (uint32_t)__builtin_ctz(rest_##bit), 1);                      \
         rest_##bit &= rest_##bit - 1)

#endif
