#include "view/advice.h"

#include <stdlib.h>
#include <string.h>

/* What is worth saying, and what is worth saying of one kernel name. They are parts of the time in
   which kernels run, so that a long pause of the host does not hide all else. */
static const double WORTH_SAYING = 0.01, WORTH_NAMING = 0.03;
enum { MOST_NAMED_PER_CAUSE = 3 };

typedef struct {
    uint32_t name, other_name;
    view_advice advice;
} group;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_subject(const group *a, const group *b) {
    if (a->advice.worst.cause != b->advice.worst.cause)
        return COMPARE(a->advice.worst.cause, b->advice.worst.cause);
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->other_name, b->other_name);
}

static int by_subject_and_launch(const void *left, const void *right) {
    const group *a = left, *b = right;
    const view_finding *x = &a->advice.worst, *y = &b->advice.worst;
    const int order = by_subject(a, b);
    if (order != 0) return order;
    return x->kernel != y->kernel ? COMPARE(x->kernel, y->kernel) : COMPARE(x->other, y->other);
}

/* Of many different kernels that follow each other, most need the results of the one before. */
static double weight_of(const view_advice *advice) {
    const view_cause cause = advice->worst.cause;
    const bool doubtful = advice->mixed && cause >= VIEW_STREAM && cause <= VIEW_SYNC;
    return doubtful ? advice->us / 4 : advice->us;
}

static int by_cost(const void *left, const void *right) {
    const group *a = left, *b = right;
    const int order = COMPARE(weight_of(&b->advice), weight_of(&a->advice));
    return order != 0 ? order : by_subject(a, b);
}

static void absorb(group *into, const group *from) {
    if (into->advice.launches == 0) {
        *into = *from;
        return;
    }
    into->advice.mixed |= into->name != from->name || into->other_name != from->other_name;
    into->advice.launches += from->advice.launches;
    into->advice.us += from->advice.us;
    if (from->advice.worst.us > into->advice.worst.us) into->advice.worst = from->advice.worst;
}

/* Leaves one group for each cause and pair of names, and returns their count. */
static size_t merge_alike(group *groups, size_t count) {
    qsort(groups, count, sizeof *groups, by_subject_and_launch);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && by_subject(&groups[kept - 1], &groups[i]) == 0)
            absorb(&groups[kept - 1], &groups[i]);
        else
            groups[kept++] = groups[i];
    }
    return kept;
}

static group group_of(const view_steps *steps, const view_finding *finding) {
    const bool paired = finding->other != VIEW_NO_STEP;
    return (group){steps->at[finding->kernel].name,
                   paired ? steps->at[finding->other].name : VIEW_NO_STEP,
                   {*finding, 1, finding->us, false}};
}

/* Gaps say little of the kernel that happens to follow them. */
static bool is_of_one_kernel(view_cause cause) {
    return cause != VIEW_HOST && cause != VIEW_LATENCY && cause != VIEW_KERNEL_TABLE;
}

bool view_advice_pick(const view_steps *steps, const view_findings *findings, double busy_us,
                      view_advice advice[VIEW_MOST_ADVICE], size_t *count) {
    group *groups = calloc(findings->all.count + 1, sizeof *groups);
    if (groups == NULL) return false;
    for (size_t i = 0; i < findings->all.count; i++)
        groups[i] = group_of(steps, (const view_finding *)findings->all.items + i);
    const size_t merged = merge_alike(groups, findings->all.count);
    qsort(groups, merged, sizeof *groups, by_cost);

    /* The costliest groups of a cause stand alone, and the rest of it goes together. */
    group picked[VIEW_CAUSES * (MOST_NAMED_PER_CAUSE + 1)] = {0};
    size_t named[VIEW_CAUSES] = {0}, used = VIEW_CAUSES;
    for (const group *it = groups; it < groups + merged; it++) {
        const view_cause cause = it->advice.worst.cause;
        const bool alone = it->advice.us >= WORTH_NAMING * busy_us && is_of_one_kernel(cause) &&
                           named[cause]++ < MOST_NAMED_PER_CAUSE;
        absorb(&picked[alone ? used++ : cause], it);
    }
    free(groups);
    qsort(picked, used, sizeof *picked, by_cost);
    *count = 0;
    for (const group *it = picked; it < picked + used && *count < VIEW_MOST_ADVICE; it++)
        if (it->advice.launches > 0 && it->advice.us >= WORTH_SAYING * busy_us)
            advice[(*count)++] = it->advice;
    return true;
}

void view_advice_name(const view_steps *steps, const view_finding *finding, const char *sentence,
                      char named[VIEW_SENTENCE]) {
    static const char *const marks[] = {"{kernel}", "{other}"};
    const uint32_t marked[] = {finding->kernel, finding->other};
    size_t used = 0;
    while (*sentence != '\0') {
        size_t m = 0;
        while (m < CTAS_COUNT_OF(marks) && strncmp(sentence, marks[m], strlen(marks[m])) != 0) m++;
        const bool is_mark = m < CTAS_COUNT_OF(marks);
        const char *piece = is_mark ? view_name_of(steps, marked[m])->brief : sentence;
        const size_t size = is_mark ? strlen(piece) : 1;
        if (used + size >= VIEW_SENTENCE) break;
        memcpy(named + used, piece, size);
        used += size;
        sentence += is_mark ? strlen(marks[m]) : 1;
    }
    named[used] = '\0';
}
