/* What a view may read of a dispatcher's state, whatever its backend. It comes from the checker's
   books, which count a CTA from its offer to its retire. Kernels are ids here. */
#ifndef CTAS_CHECK_GAUGES_H
#define CTAS_CHECK_GAUGES_H

#include <ctas/checker.h>

/* A mask of the kernels that wait for no other and have CTAs left to place. */
uint32_t ctas_gauge_ready(const ctas_checker *checker);

typedef struct {
    uint32_t left, in_flight; /* CTAs */
    uint32_t ahead;           /* mask of the ready kernels that are more urgent, or older */
    uint32_t more_urgent;     /* those of them that are more urgent */
} ctas_kernel_gauge;

ctas_kernel_gauge ctas_gauge_kernel(const ctas_checker *checker, uint32_t id);

/* The credits that the ready kernels have left: on one SM, and in their global pools. */
uint64_t ctas_gauge_local_credits(const ctas_checker *checker, uint32_t sm);
uint64_t ctas_gauge_global_credits(const ctas_checker *checker);

/* The CTAs that the throttle allows on each SM. A throttle that adapts shows its limits only in
   SM_LIMIT or KERNEL_LIMIT, so this reads them, in clock edges that change no decision, but only
   `reg_result`. That needs a quiet dispatcher: if it is not, `limits` keeps its values. Without a
   dispatcher, only a static limit counts. */
ctas_status ctas_gauge_limits(const ctas_checker *checker, ctas_dispatcher *dispatcher,
                              uint8_t limits[CTAS_MAX_SMS], ctas_error *error);

typedef enum {
    CTAS_LACKS_SLOTS,
    CTAS_LACKS_WARPS,
    CTAS_LACKS_REGISTERS,
    CTAS_LACKS_SHARED,
    CTAS_LACKS_BARRIERS,
    CTAS_LACKS_CLUSTER_SLOTS,
    CTAS_LACKS_CARVEOUT, /* all else is there, but the busy SM's shared memory is set too small */
    CTAS_LACKS_NOTHING
} ctas_lack;

typedef struct {
    ctas_lack lack;
    uint32_t holder;     /* the other kernel with most of it; the kernel itself if there is none */
    uint32_t need, free; /* in the units of the ports, for one CTA and the whole SM */
    uint32_t lacks;      /* mask of every resource that is short, by ctas_lack */
} ctas_obstacle;

/* Why SM `index` has no room for a CTA of the kernel. Of several resources that it lacks, this is
   the one of which the largest part of what is held must first come back. */
ctas_obstacle ctas_gauge_obstacle(const ctas_checker *checker, uint32_t id, uint32_t index);

#endif
