/* How the kernels of different traces slow each other (docs/applications.md). Each kernel has a
   clock that counts the time that its CTAs would have had alone, and that runs slower while another
   trace holds part of the GPU. Its CTAs are equal, so they end in the order in which they began. */
#ifndef CTAS_SIM_TRACED_H
#define CTAS_SIM_TRACED_H

#include "sim/retires.h"
#include "sim/settings.h"

#include <ctas/workload.h>

typedef struct {
    uint32_t source;
    uint32_t places;   /* the CTAs that the GPU holds of it when it is alone */
    double cta_cycles; /* alone */
    ctas_cycle notice; /* a CTA's end is settled this long before it comes */

    double clock;   /* in cycles alone */
    double stretch; /* cycles per cycle of `clock`; at least 1 */
    uint32_t unretired;
    uint32_t resident;    /* CTAs that have started and not retired */
    uint32_t unsettled;   /* those of them whose end is still open, */
    uint32_t first, last; /* as a queue of places */
} ctas_traced_clock;

typedef struct {
    uint32_t ids;     /* mask of the kernels whose CTAs go through here */
    uint32_t running; /* mask of those with resident CTAs */
    ctas_cycle next;  /* when ctas_traced_step has a CTA to settle, or CTAS_NEVER */
    ctas_cycle next_end;
    uint32_t next_id;
    ctas_cycle updated; /* the clocks stand at this cycle */
    bool several_traces;
    double queueing;
    const ctas_gpu *gpu;
    ctas_traced_clock kernels[CTAS_MAX_KERNELS];
    double marks[CTAS_PLACES];    /* the `clock` at which the CTA ends */
    uint16_t behind[CTAS_PLACES]; /* the next place in its queue */
} ctas_traced;

/* `traced` must be all zeros, and the workload must have a kernel. */
void ctas_traced_init(ctas_traced *traced, const ctas_settings *settings,
                      const ctas_workload *workload);

/* For every launch. The kernel joins `ids` only if it is from one of several traces. */
void ctas_traced_launch(ctas_traced *traced, uint32_t id, const ctas_kernel *kernel,
                        uint32_t ctas_per_sm, ctas_cycle notice);

/* `place` is SM x CTAS_MAX_SLOTS + slot. */
void ctas_traced_start(ctas_traced *traced, ctas_cycle now, uint32_t id, uint32_t place);
void ctas_traced_retire(ctas_traced *traced, ctas_cycle now, uint32_t id);

/* Settles the end of one CTA, which is now or later. Call it until it is false. */
bool ctas_traced_step(ctas_traced *traced, ctas_cycle now, uint32_t *place, ctas_cycle *end);

#endif
