/* Simulated time: whole cycles of the GPU's clock. */
#ifndef CTAS_SIM_CLOCK_H
#define CTAS_SIM_CLOCK_H

#include <stdint.h>

typedef uint64_t ctas_cycle;

/* No run gets this far (six days at 2 GHz). Times saturate here, so that a few of them can be added
   and still leave 13 bits of a 64-bit key for a tie-break. */
#define CTAS_NEVER ((ctas_cycle)1 << 50)

static inline ctas_cycle ctas_earlier(ctas_cycle a, ctas_cycle b) {
    return a < b ? a : b;
}

static inline ctas_cycle ctas_later(ctas_cycle a, ctas_cycle b) {
    return a > b ? a : b;
}

/* The nearest whole cycle, from 0 to CTAS_NEVER. */
static inline ctas_cycle ctas_cycles(double cycles) {
    if (!(cycles < (double)CTAS_NEVER)) return CTAS_NEVER;
    return cycles > 0 ? (ctas_cycle)(int64_t)(cycles + 0.5) : 0;
}

#endif
