/* The rule of the throttle on silicon, for the device to follow and the host to check.

   A GPU shows its CTAs no stall counters, and a grid may be only a few waves long. So the limits
   are all tried at once, each by two SMs that *scout* that *arm* for two waves. The other SMs start
   at half their occupancy and follow the best arm so far. No stable interface. */
#ifndef CTAS_THROTTLE_H
#define CTAS_THROTTLE_H

#include <ctas/launch.h>

#ifdef __CUDACC__
#define CTAS_RULE __host__ __device__ inline
#else
#define CTAS_RULE static inline
#endif

enum {
    CTAS_THROTTLE_SCOUTS = 2,
    CTAS_THROTTLE_WAVES = 2,

    /* An arm's word is the number of its blocks above the sum of their clocks. */
    CTAS_ARM_COUNT_SHIFT = 44,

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

/* Blocks in so many clocks. Whole numbers, so that host and device cannot round differently. */
typedef struct {
    uint32_t limit; /* 0 is none yet */
    uint32_t blocks;
    uint64_t clocks;
} ctas_throttle_rate;

/* Takes the arms' words in order. Start from zeros. */
typedef struct {
    uint32_t arm, done, samples;
    ctas_throttle_rate highest, best; /* among the arms that have run a whole wave */
} ctas_throttle_jury;

/* By Little's law an SM's rate is its CTAs over their mean time. The first blocks of a wave to end
   are its quickest, so part of a wave says nothing. */
CTAS_RULE void ctas_throttle_hear(ctas_throttle_jury *jury, uint32_t limit, uint64_t word) {
    const uint32_t count = (uint32_t)(word >> CTAS_ARM_COUNT_SHIFT);
    const uint64_t clocks = word & (((uint64_t)1 << CTAS_ARM_COUNT_SHIFT) - 1);
    const uint32_t wave = limit * CTAS_THROTTLE_SCOUTS;
    jury->done |= (uint32_t)(count >= wave * CTAS_THROTTLE_WAVES) << jury->arm;
    jury->samples += count;
    jury->arm++;
    if (count < wave) return;
    const ctas_throttle_rate rate = {limit, limit * count, clocks};
    if (jury->highest.limit == 0) jury->highest = jury->best = rate;
    if (rate.blocks * jury->best.clocks > jury->best.blocks * rate.clocks) jury->best = rate;
}

/* Fewer CTAs have to be better by a sixteenth: where bandwidth is shared, SMs differ a little. */
CTAS_RULE uint32_t ctas_throttle_verdict(const ctas_throttle_jury *jury, uint32_t full) {
    const uint32_t start = ctas_throttle_following(0, full);
    const uint32_t rising = jury->highest.limit > start ? jury->highest.limit : start;
    const uint64_t par = jury->highest.blocks * jury->best.clocks;
    const bool peaks = jury->best.blocks * jury->highest.clocks > par + par / 16;
    const uint32_t limit = peaks ? jury->best.limit : rising;
    const uint32_t most = (1U << (CTAS_VERDICT_FINAL_SHIFT - CTAS_VERDICT_SAMPLES_SHIFT)) - 1;
    return limit | jury->done << CTAS_VERDICT_DONE_SHIFT |
           (jury->samples < most ? jury->samples : most) << CTAS_VERDICT_SAMPLES_SHIFT |
           (jury->done & 1) << CTAS_VERDICT_FINAL_SHIFT;
}

#undef CTAS_RULE
#endif
