/* Picks the findings that matter, and puts them into words. */
#ifndef CTAS_VIEW_ADVICE_H
#define CTAS_VIEW_ADVICE_H

#include "view/order.h"

enum { VIEW_MOST_ADVICE = 12, VIEW_SENTENCE = 1024 };

/* Findings of one cause, told by the worst of them. */
typedef struct {
    view_finding worst;
    uint32_t launches;
    double us;  /* of them all */
    bool mixed; /* they are of kernels of several names */
} view_advice;

/* Fills in the advice, costliest first, and its count. `busy_us` is the ledger's. False without
 * memory. */
bool view_advice_pick(const view_steps *steps, const view_findings *findings, double busy_us,
                      view_advice advice[VIEW_MOST_ADVICE], size_t *count);

/* In these, "{kernel}" and "{other}" stand for the names, so that a page can mark them. */
typedef struct {
    char what[VIEW_SENTENCE], remedy[VIEW_SENTENCE];
} view_words;

void view_advice_words(const view_ledger *ledger, const view_release *releases,
                       const ctas_result *result, const view_advice *advice, view_words *words);

/* One of those sentences, with the names put in. */
void view_advice_name(const view_steps *steps, const view_finding *finding, const char *sentence,
                      char named[VIEW_SENTENCE]);

typedef struct {
    const char *key;    /* in JSON */
    const char *phrase; /* what follows the kernel's name */
} view_cause_name;

view_cause_name view_cause_name_of(view_cause cause);

#endif
