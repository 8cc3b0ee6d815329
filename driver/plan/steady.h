/* The simulator's own contention model, asked for the rates of a run that has settled. */
#ifndef CTAS_PLAN_STEADY_H
#define CTAS_PLAN_STEADY_H

#include "sim/memory.h"

/* Every SM of a run is taken to be alike, so one of them, with its share of the chip, stands for
   all. That makes a fit quick. */
typedef struct {
    ctas_gpu one_sm;
    ctas_memory memory;
} steady_model;

typedef struct {
    const ctas_profile *profiles[2]; /* the older first; the second may be NULL */
    uint32_t counts[2];              /* CTAs on each SM */
    uint32_t sms, gpcs;              /* that take part */
    uint32_t carveout_bytes;
} steady_run;

/* Each kernel's blocks per microsecond, over all the SMs. */
void steady_rates(steady_model *model, const ctas_gpu *gpu, const steady_run *run, double rates[2]);

/* The GPCs that so many SMs, spread as widely as can be, reach. */
uint32_t steady_gpcs(const ctas_gpu *gpu, uint32_t sms);

#endif
