/* The rule of the throttle on silicon, for the device to follow and the host to check.

   A GPU shows its CTAs no stall counters, and a grid may be only a few waves long. So the limits
   are all tried at once, each by two SMs that *scout* that *arm* for two waves. The other SMs start
   at half their occupancy and follow the best arm so far. No stable interface. */
#ifndef CTAS_THROTTLE_H
#define CTAS_THROTTLE_H

#include <ctas/launch.h>

#ifdef __CUDACC__
#define CTAS_RULE __host__ __device__ inline
/* Inlined beside a body, the verdict costs that its uniform registers, and up to a quarter of its
   speed. */
#define CTAS_RULE_APART __noinline__ CTAS_RULE
#else
#define CTAS_RULE static inline
#define CTAS_RULE_APART CTAS_RULE
#endif

enum {
    CTAS_THROTTLE_SCOUTS = 2,
    CTAS_THROTTLE_WAVES = 2,

    /* An arm's word is the number of its blocks above the sum of their times. */
    CTAS_ARM_COUNT_SHIFT = 32,

    /* A verdict is, from its lowest bit: the limit to follow, the arms that have all their samples,
       the number of samples, and whether it is final. So a later verdict is a larger number. */
    CTAS_VERDICT_DONE_SHIFT = 6,
    CTAS_VERDICT_SAMPLES_SHIFT = CTAS_VERDICT_DONE_SHIFT + CTAS_THROTTLE_MOST_ARMS,
    CTAS_VERDICT_FINAL_SHIFT = 31
};

/* Arm 0 is full occupancy. This is the limit of the arm after one, and 0 after the last. */
CTAS_RULE uint32_t ctas_throttle_below(uint32_t limit) {
    return limit - (limit > 8 ? limit / 4 : 1);
}

/* The limit that an SM has to keep as a scout, or 0 if it follows. */
CTAS_RULE uint32_t ctas_throttle_scouting(uint32_t verdict, uint32_t full, uint32_t sm) {
    const uint32_t arm = sm / CTAS_THROTTLE_SCOUTS;
    if (arm >= CTAS_THROTTLE_MOST_ARMS || verdict >> CTAS_VERDICT_FINAL_SHIFT != 0 ||
        (verdict >> (CTAS_VERDICT_DONE_SHIFT + arm) & 1) != 0)
        return 0;
    uint32_t limit = full;
    for (uint32_t i = 0; i < arm && limit != 0; i++) limit = ctas_throttle_below(limit);
    return limit;
}

CTAS_RULE uint32_t ctas_throttle_following(uint32_t verdict, uint32_t full) {
    const uint32_t limit = verdict & ((1U << CTAS_VERDICT_DONE_SHIFT) - 1);
    return limit != 0 ? limit : (full + 1) / 2;
}

/* By Little's law an SM's rate is its CTAs over their mean time. It is 0 until the arm has run a
   wave, since the first blocks to end are the quickest. Whole numbers, so that host and device
   cannot round differently. */
CTAS_RULE uint32_t ctas_throttle_rate(uint32_t limit, uint64_t word) {
    const uint32_t count = (uint32_t)(word >> CTAS_ARM_COUNT_SHIFT);
    if (count < limit * CTAS_THROTTLE_SCOUTS) return 0;
    const uint32_t mean = (uint32_t)word / count;
    return (limit << 24) / (mean > 64 ? mean : 64); /* so that 320 of them fit in 32 bits */
}

/* What a block adds to its arm's word. Its time counts up to about 70 ms. */
CTAS_RULE uint64_t ctas_throttle_sample(uint32_t clocks) {
    const uint32_t most = 1U << 23;
    return (uint64_t)1 << CTAS_ARM_COUNT_SHIFT | (clocks / 16 < most ? clocks / 16 : most);
}

/* A scout whose data has outgrown its L1 is no slower, since it has L2 to itself. It only stops
   getting faster, and the harm comes when all SMs do likewise. So while the rate rises by 30% over
   the last doubling of the limit, the limit is the arm above the highest that has a rate. Otherwise
   that doubling is a plateau, and it is the arm above the lowest within an eighth of the plateau.
 */
CTAS_RULE uint32_t ctas_throttle_choice(const volatile uint64_t *arms, uint32_t full) {
    uint32_t top = 0, foot = 0, over_top = full, over_knee = full, width = 0;
    uint32_t top_rate = 0, foot_rate = 0, plateau = 0;
    for (uint32_t limit = full, above = full; limit != 0;
         above = limit, limit = ctas_throttle_below(limit)) {
        const uint32_t rate = ctas_throttle_rate(limit, *arms++);
        if (rate == 0) continue;
        if (top == 0) {
            top = limit;
            top_rate = rate;
            over_top = above;
        }
        if (2 * limit >= top) {
            foot = limit;
            foot_rate = rate;
            plateau += rate;
            width++;
        }
        if (8 * rate * width >= 7 * plateau) over_knee = above;
    }
    if (10 * top_rate * foot < foot_rate * (7 * foot + 3 * top)) return over_knee;
    const uint32_t start = ctas_throttle_following(0, full);
    return top != 0 && over_top > start ? over_top : start;
}

CTAS_RULE_APART uint32_t ctas_throttle_verdict(const volatile uint64_t *arms, uint32_t full) {
    uint32_t done = 0, samples = 0;
    for (uint32_t arm = 0, limit = full; limit != 0; arm++, limit = ctas_throttle_below(limit)) {
        const uint32_t count = (uint32_t)(arms[arm] >> CTAS_ARM_COUNT_SHIFT);
        done |= (uint32_t)(count >= limit * CTAS_THROTTLE_SCOUTS * CTAS_THROTTLE_WAVES) << arm;
        samples += count;
    }
    const uint32_t most = (1U << (CTAS_VERDICT_FINAL_SHIFT - CTAS_VERDICT_SAMPLES_SHIFT)) - 1;
    return ctas_throttle_choice(arms, full) | done << CTAS_VERDICT_DONE_SHIFT |
           (samples < most ? samples : most) << CTAS_VERDICT_SAMPLES_SHIFT |
           (done & 1) << CTAS_VERDICT_FINAL_SHIFT;
}

#undef CTAS_RULE
#undef CTAS_RULE_APART
#endif
