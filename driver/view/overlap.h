/* How much of a run has kernels side by side, and why the others take turns. Unlike the advice, it
   gives the reason even where overlapping would gain nothing. */
#ifndef CTAS_VIEW_OVERLAP_H
#define CTAS_VIEW_OVERLAP_H

#include "view/advice.h"

/* In `text`, "{kernel}" and "{other}" stand for those of `example`. */
typedef struct {
    char text[VIEW_SENTENCE];
    view_finding example;
} view_remark;

/* The figure, and then each reason, commonest first. A run of one kernel has neither. */
typedef struct {
    view_remark remarks[1 + VIEW_CAUSES];
    size_t count;
} view_overlap;

/* False without memory. */
bool view_overlap_explain(const view_ledger *ledger, const view_release *releases,
                          const ctas_result *result, view_overlap *overlap);

#endif
