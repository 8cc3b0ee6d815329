#include "view/overlap.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Of the SMs' room: above this, another kernel would hardly get in. */
static const double FULL = 0.9;

/* VIEW_QUEUE stands for every wait in the dispatcher, which the advice tells apart. */
static const char *const BECAUSE[VIEW_CAUSES] = {
    [VIEW_QUEUE] = "it was ready, but had to wait for room or for its turn",
    [VIEW_STREAM] = "they are in the same stream",
    [VIEW_EVENT] = "it waits for an event after that kernel",
    [VIEW_SYNC] = "the host synchronizes before it launches it",
    [VIEW_COPY] = "it waits for a copy",
    [VIEW_HOST] = "the host launches it too late"};

/* The launches that took turns for one reason. The example is the one that could overlap longest.
 */
typedef struct {
    uint32_t launches;
    view_finding example;
} reason;

typedef struct {
    view_times times;
    uint32_t kernel;
} launch;

static int by_first_cta(const void *left, const void *right) {
    const launch *a = left, *b = right;
    if (a->times.start_us == b->times.start_us) return a->kernel < b->kernel ? -1 : 1;
    return a->times.start_us < b->times.start_us ? -1 : 1;
}

/* A late launch is no reason if the kernel would have had to follow the other anyway. */
static view_finding why_it_follows(const view_steps *steps, const view_release *release,
                                   uint32_t kernel, uint32_t before, bool was_ready) {
    view_finding why = {.cause = release->cause, .kernel = kernel, .other = before};
    if (steps->at[kernel].stream == steps->at[before].stream)
        why.cause = VIEW_STREAM;
    else if (was_ready)
        why.cause = VIEW_QUEUE;
    else if (release->cause == VIEW_HOST && release->other == before)
        why.cause = VIEW_EVENT;
    else if (release->cause == VIEW_STREAM || release->cause == VIEW_EVENT)
        why.other = release->other;
    return why;
}

/* A launch takes its turn if it shares less than half of the shorter one's time with `before`, the
   last to end of those that started earlier. */
static void count_turns(const view_steps *steps, const view_release *releases,
                        const launch *launches, reason reasons[VIEW_CAUSES]) {
    const launch *before = launches;
    for (const launch *it = launches + 1; it < launches + steps->kernel_count; it++) {
        const double us = fmin(it->times.end_us - it->times.start_us,
                               before->times.end_us - before->times.start_us);
        const double in_time_us = before->times.end_us - us / 2;
        if (it->times.start_us >= in_time_us) {
            view_finding why = why_it_follows(steps, &releases[it->kernel], it->kernel,
                                              before->kernel, it->times.ready_us < in_time_us);
            why.us = us;
            reason *found = &reasons[why.cause];
            if (found->launches++ == 0 || us > found->example.us) found->example = why;
        }
        if (it->times.end_us >= before->times.end_us) before = it;
    }
}

static bool is_one_stream(const view_steps *steps) {
    for (uint32_t k = 1; k < steps->kernel_count; k++)
        if (steps->at[k].stream != steps->at[0].stream) return false;
    return true;
}

static void tell_figure(const view_ledger *ledger, bool serial, char text[VIEW_SENTENCE]) {
    const double full = ledger->parts[VIEW_USED] / ledger->busy_us;
    const int used = serial ? snprintf(text, VIEW_SENTENCE,
                                       "No kernels overlap: all %" PRIu32
                                       " are in one stream, where each waits for the one before.",
                                       ledger->steps->kernel_count)
                            : snprintf(text, VIEW_SENTENCE,
                                       "Kernels overlap for %.1f%% of the time in which any runs.",
                                       100 * ledger->overlap_us / ledger->busy_us);
    if (full > FULL)
        snprintf(text + used, VIEW_SENTENCE - (size_t)used,
                 " The SMs are %.0f%% full while kernels run, which leaves little room for more.",
                 100 * full);
}

typedef struct {
    char text[64];
} aside;

static aside position_of(const view_steps *steps, uint32_t kernel) {
    aside it = {""};
    if (view_needs_position(steps, kernel))
        snprintf(it.text, sizeof it.text, " (@%" PRIu32 ")", kernel);
    return it;
}

static void tell_reason(const view_steps *steps, const reason *it, view_remark *remark) {
    aside others = {""};
    if (it->launches > 1)
        snprintf(others.text, sizeof others.text, " That holds for %" PRIu32 " launches.",
                 it->launches);
    remark->example = it->example;
    snprintf(remark->text, VIEW_SENTENCE, "{kernel}%s follows {other}%s, because %s.%s",
             position_of(steps, it->example.kernel).text,
             position_of(steps, it->example.other).text, BECAUSE[it->example.cause], others.text);
}

static int commonest_first(const void *left, const void *right) {
    const reason *a = left, *b = right;
    if (a->launches != b->launches) return a->launches > b->launches ? -1 : 1;
    return (int)a->example.cause - (int)b->example.cause;
}

bool view_overlap_explain(const view_ledger *ledger, const view_release *releases,
                          const ctas_result *result, view_overlap *overlap) {
    const view_steps *steps = ledger->steps;
    if (steps->kernel_count < 2 || ledger->busy_us == 0) return true;
    const bool serial = ledger->overlap_us == 0 && is_one_stream(steps);
    tell_figure(ledger, serial, overlap->remarks[overlap->count++].text);
    if (serial) return true;

    launch *launches = calloc(steps->kernel_count, sizeof *launches);
    if (launches == NULL) return false;
    for (uint32_t k = 0; k < steps->kernel_count; k++)
        launches[k] = (launch){view_times_of(result, k), k};
    qsort(launches, steps->kernel_count, sizeof *launches, by_first_cta);
    reason reasons[VIEW_CAUSES] = {0};
    count_turns(steps, releases, launches, reasons);
    free(launches);
    qsort(reasons, VIEW_CAUSES, sizeof *reasons, commonest_first);
    for (const reason *it = reasons; it < reasons + VIEW_CAUSES && it->launches > 0; it++)
        tell_reason(steps, it, &overlap->remarks[overlap->count++]);
    return true;
}
