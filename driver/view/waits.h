/* Finds what kept each launched kernel's CTAs off the SMs. A wait counts in full while none of them
   runs, and otherwise by the part that is missing of those that would run if it were alone. */
#ifndef CTAS_VIEW_WAITS_H
#define CTAS_VIEW_WAITS_H

#include "sim/watch.h"
#include "view/finding.h"
#include "view/steps.h"

/* What a look at every SM found. It stands for the stretches that follow, until much has changed.
 */
typedef struct {
    view_cause cause; /* VIEW_CAUSES if nothing but the kernel itself is in its way */
    uint32_t other;   /* id */
    uint32_t need, free, lacks;
    bool fits;
    uint32_t running, ready; /* the masks of the time */
    uint8_t why;
    bool refused;     /* the dispatcher stood still, with no SM for a CTA */
    uint64_t stretch; /* the count of them at the time */
    double since_us;  /* the length of those for which it has stood */
} view_look;

typedef struct {
    view_finding finding;
    double longest_us; /* the stretch that gave it `need`, `free` and `lacks` */
} view_debt;

/* The kernel that holds an id. */
typedef struct {
    uint32_t kernel;
    view_look look;
    uint32_t creditors; /* mask of the ids under which there are debts */
    view_debt debts[CTAS_MAX_KERNELS][VIEW_KERNEL_TABLE];
} view_waiter;

typedef struct {
    const view_steps *steps;
    view_findings *findings;
    uint64_t stretches;
    double *launched_us; /* by kernel: when the dispatcher first had it, or 0 */
    double *crowded_us;  /* by kernel: its waits after its first CTA had started */
    view_waiter waiters[CTAS_MAX_KERNELS];
} view_waits;

/* `waits` must be all zeros. False without memory. */
bool view_waits_open(view_waits *waits, const view_steps *steps, view_findings *findings);
void view_waits_close(view_waits *waits);

/* `running` is a mask of the kernels that have started and not ended. */
void view_waits_pass(view_waits *waits, const ctas_stretch *stretch, uint32_t running);

/* Adds the findings that are still to come. */
void view_waits_finish(view_waits *waits, const ctas_result *result);

#endif
