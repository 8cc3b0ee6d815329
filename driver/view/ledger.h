/* Where the GPU's time went. A CTA of which n fit on an SM takes 1/n of it, and an SM is at most
   full. Every time here is of the whole GPU: half of it for 2 us counts as 1 us. */
#ifndef CTAS_VIEW_LEDGER_H
#define CTAS_VIEW_LEDGER_H

#include "sim/watch.h"
#include "view/steps.h"

/* They add up to the makespan. The last three are gaps, which view/order.h adds. */
typedef enum {
    VIEW_USED,
    VIEW_LOST_TAILS,
    VIEW_LOST_SMALL_GRIDS,
    VIEW_LOST_NO_FIT,
    VIEW_LOST_DISPATCH,
    VIEW_LOST_THROTTLE,
    VIEW_LOST_CREDITS,
    VIEW_LOST_LATENCY,
    VIEW_LOST_HOST,
    VIEW_LOST_COPIES,
    VIEW_PARTS
} view_part;

typedef struct {
    const char *key; /* in JSON */
    const char *label, *meaning;
} view_part_name;

view_part_name view_part_name_of(view_part part);

/* One kernel's. */
typedef struct {
    double cta_us; /* the sum of its CTAs' times, on the clock */
    double shortest_us, longest_us;
    double tail_us;       /* room that no CTA waited for, while it was the kernel to end last */
    double tail_clock_us; /* how long that went on, on the clock */
    double dispatch_us;   /* room that stood empty while its CTAs were on their way */
    uint32_t resident, peak, ended;
} view_account;

typedef struct {
    const view_steps *steps;
    double parts[VIEW_PARTS];
    view_account *accounts;
    double busy_us;    /* on the clock: while some kernel had started and not ended */
    double overlap_us; /* likewise: while CTAs of several kernels ran */

    /* In units of which one SM has a number that every count of CTAs divides. */
    int64_t shares[CTAS_MAX_KERNELS], taken[CTAS_MAX_SMS];
    int64_t full;      /* the sum of `taken`, with each SM at most full */
    int64_t refilling; /* of the CTAs that have ended and not retired */

    uint32_t open[CTAS_MAX_KERNELS], open_count; /* kernels that have started and not ended */
    uint32_t running;                            /* the same, as a mask of ids */
    uint32_t present;                            /* how many of them have a CTA on an SM */
} view_ledger;

bool view_ledger_open(view_ledger *ledger, const view_steps *steps); /* false without memory */
void view_ledger_close(view_ledger *ledger);

void view_ledger_starts(view_ledger *ledger, const ctas_stay *stay);
void view_ledger_ends(view_ledger *ledger, const ctas_stay *stay);
void view_ledger_retires(view_ledger *ledger, const ctas_stay *stay);
void view_ledger_passes(view_ledger *ledger, const ctas_stretch *stretch);

#endif
