/* A kernel's profile from a few timed slices of its grid: what `ctas calibrate` finds from a whole
   capture, but roughly, in milliseconds and with no solver to install. */
#ifndef CTAS_PLAN_ESTIMATE_H
#define CTAS_PLAN_ESTIMATE_H

#include "plan/plan.h"

enum { PLAN_MOST_PROBES = 12 };

typedef enum {
    PROBE_SLICE,  /* one of cCUDA's slices, launched plain */
    PROBE_WHOLE,  /* every SM, under a limit */
    PROBE_THIN,   /* a few SMs, which saturate nothing that they share */
    PROBE_BALLAST /* half the SMs, while the others keep DRAM busy */
} probe_kind;

typedef struct {
    probe_kind kind;
    uint32_t limit, sms, blocks;

    double us;        /* measured: from an SM's first start to its last end, on average */
    double dram_part; /* of the ballast's bandwidth that the kernel took; negative if unknown */
} plan_probe;

/* The probes for a kernel, each of at most its grid; a PROBE_SLICE comes first. Returns how many.
 */
size_t plan_probes_for(const ctas_gpu *gpu, const plan_kernel *kernel, plan_probe *probes);

/* Fills in the kernel's profile. Needs its `plain_us`. False without memory. */
bool plan_estimate(const ctas_gpu *gpu, const plan_probe *probes, size_t count,
                   plan_kernel *kernel);

#endif
