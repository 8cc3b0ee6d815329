/* What the host and the probe kernels (probe.cu) pass to each other. */
#ifndef CTAS_KERNELS_PROBE_H
#define CTAS_KERNELS_PROBE_H

#include <stdint.h>

enum {
    PROBE_WORD_BYTES = 16,     /* of one thread's load */
    PROBE_LOADS_IN_FLIGHT = 4, /* per thread */
    PROBE_BURST_SLOTS = 64,    /* instructions in a burst of arithmetic: FMAs, and the loop's own */
    PROBE_SM_BITS = 16
};

/* One CTA's times, on the clock that all SMs share. All zero if the CTA never ran. */
typedef struct {
    uint64_t start_ns;
    uint64_t end_and_sm; /* the end << PROBE_SM_BITS | the SM; the start supplies the lost bits */
} probe_record;

/* The only parameter of both kernels. Addresses are on the device. */
typedef struct {
    uint64_t records;      /* a probe_record for each CTA */
    uint64_t factors;      /* floats, cycled by CTA index, that scale `ns`, `words` and `bursts` */
    uint64_t data;         /* `regions` regions of `region_words` words, cycled by CTA index */
    uint64_t ballast;      /* always 0, which the compiler cannot know */
    uint32_t factor_count; /* 0 if nothing is scaled */
    uint32_t regions;
    uint32_t region_words;
    uint32_t footprint_words; /* the part of its region that a CTA reads */
    float ns;                 /* probe_spin: a CTA's duration */
    float words;              /* probe_work: a CTA's reads */
    float bursts;             /* probe_work: each thread's arithmetic */
} probe_args;

#endif
