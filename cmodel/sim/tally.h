/* Adds up what a run reports. It has no effect on the run. */
#ifndef CTAS_SIM_TALLY_H
#define CTAS_SIM_TALLY_H

#include "sim/clock.h"

#include <ctas/run.h>

typedef struct {
    uint64_t ctas;
    uint32_t resident;
    ctas_cycle busy_since, busy;
} ctas_sm_tally;

/* Start from zeros, but for `result`, whose arrays must be there, and `gpu`. */
typedef struct {
    ctas_result *result;
    const ctas_gpu *gpu;
    bool started;
    ctas_cycle origin;   /* the start of the first CTA */
    ctas_cycle last_end; /* of the kernels whose end is known */
    uint32_t open;       /* kernels that have started, and whose end is not known */
    ctas_cycle gaps;
    ctas_cycle why[CTAS_WHY_CREDITS + 1];
    double warp_cycles;
    ctas_sm_tally sms[CTAS_MAX_SMS];
    size_t copies; /* that have ended */
    bool extended; /* by a copy, so that the next two are set */
    ctas_cycle first_copy_start, last_copy_end;
} ctas_tally;

static inline double ctas_tally_us(const ctas_tally *tally, ctas_cycle cycle) {
    return (double)(int64_t)(cycle - tally->origin) / tally->gpu->clock_mhz;
}

static inline void ctas_tally_cta_start(ctas_tally *tally, uint32_t sm, ctas_cycle now) {
    ctas_sm_tally *it = &tally->sms[sm];
    it->busy_since = it->resident++ == 0 ? now : it->busy_since;
}

/* In the order of their retires. */
static inline void ctas_tally_cta_end(ctas_tally *tally, uint32_t sm, ctas_cycle end) {
    ctas_sm_tally *it = &tally->sms[sm];
    it->busy += --it->resident == 0 ? end - it->busy_since : 0;
}

void ctas_tally_kernel_start(ctas_tally *tally, uint32_t position, ctas_cycle ready,
                             ctas_cycle now);
void ctas_tally_kernel_end(ctas_tally *tally, uint32_t position, ctas_cycle end);
void ctas_tally_copy(ctas_tally *tally, const ctas_workload *workload, size_t position,
                     ctas_cycle ready, ctas_cycle start, ctas_cycle end);
void ctas_tally_finish(ctas_tally *tally);

#endif
