/* One thing that held one launch back, or that made it leave the GPU idle. */
#ifndef CTAS_VIEW_FINDING_H
#define CTAS_VIEW_FINDING_H

#include "base/vector.h"

#include <stdint.h>

/* docs/views.md says when each applies. Those up to VIEW_CARVEOUT are in the order of ctas_lack. */
typedef enum {
    VIEW_SLOTS,
    VIEW_WARPS,
    VIEW_REGISTERS,
    VIEW_SHARED,
    VIEW_BARRIERS,
    VIEW_CLUSTER_SLOTS,
    VIEW_CARVEOUT,
    VIEW_CLUSTER,
    VIEW_THROTTLE,
    VIEW_CREDITS,
    VIEW_QUEUE,
    VIEW_PRIORITY,
    VIEW_KERNEL_TABLE, /* the first that the dispatcher does not see */
    VIEW_STREAM,
    VIEW_EVENT,
    VIEW_SYNC,
    VIEW_COPY,
    VIEW_HOST,
    VIEW_LATENCY,
    VIEW_PARTIAL_WAVE, /* the first that is no wait */
    VIEW_SMALL_GRID,
    VIEW_UNEVEN_CTAS,
    VIEW_TAIL,
    VIEW_SHORT_CTAS,
    VIEW_CAUSES
} view_cause;

typedef struct {
    view_cause cause;
    uint32_t kernel;
    uint32_t other; /* the step that it waited for, or VIEW_NO_STEP */
    double us;
    uint32_t need, free; /* of the resource, as in ctas_obstacle */
    double fits_us;      /* of a wait in the queue: the part in which an SM had room for it */
    uint32_t lacks;      /* mask of the resources that all those SMs lacked, by cause */
} view_finding;

/* Start from zeros. */
typedef struct {
    ctas_vector all; /* of view_finding */
    bool failed;     /* memory ran out */
} view_findings;

static inline void view_findings_add(view_findings *findings, view_finding finding) {
    if (!(finding.us > 0)) return;
    view_finding *added = ctas_vector_grow(&findings->all, 1, sizeof *added);
    if (added != NULL) *added = finding;
    findings->failed |= added == NULL;
}

#endif
