#include "view/order.h"

#include "io/entries.h"

#include <math.h>
#include <stdlib.h>

/* A GPU's own gaps between queued kernels vary up to about this, so in a trace only a longer one is
   put down to the host. */
static const double LONGEST_RECORDED_LATENCY_US = 3;

typedef struct {
    view_ledger *ledger;
    const view_steps *steps;
    const ctas_result *result;
    view_release *releases;
    view_findings *findings;
} explainer;

static double end_of(const explainer *e, uint32_t step) {
    return step == VIEW_NO_STEP ? -INFINITY : view_times_of(e->result, step).end_us;
}

static double latency_after(const explainer *e, uint32_t step) {
    const ctas_gpu *gpu = e->steps->gpu;
    return (step < e->steps->kernel_count ? gpu->stream_ns : gpu->copy_handoff_ns) / 1000;
}

/* Of two steps, the one that ends later; in a tie, the second. */
static uint32_t last_of(const explainer *e, uint32_t a, uint32_t b) {
    return end_of(e, b) >= end_of(e, a) ? b : a;
}

/* All kernels that wait for one repeated name share an array, and each waits for more of it than
   the one before. Going on from there keeps the work linear. */
typedef struct {
    const uint32_t *positions;
    size_t count;
    uint32_t last;
} list_memo;

/* `memos` are by a list's first step, and `base` is the step that position 0 stands for. */
static uint32_t last_in_list(const explainer *e, list_memo *memos, const uint32_t *positions,
                             size_t count, uint32_t base) {
    if (count == 0) return VIEW_NO_STEP;
    list_memo *memo = &memos[base + positions[0]];
    if (memo->positions != positions || memo->count > count)
        *memo = (list_memo){positions, 0, VIEW_NO_STEP};
    while (memo->count < count)
        memo->last = last_of(e, memo->last, base + positions[memo->count++]);
    return memo->last;
}

/* An event wins a tie with the stream, and a sync with both, since it would hold without them. */
static void find_release(const explainer *e, uint32_t k, list_memo *memos, uint32_t last_in_stream,
                         uint32_t last_of_host) {
    const ctas_kernel *kernel = ctas_workload_kernel(e->steps->workload, k);
    const uint32_t kernels = e->steps->kernel_count;
    const uint32_t event =
        last_of(e, last_in_list(e, memos, kernel->after_copies, kernel->after_copy_count, kernels),
                last_in_list(e, memos, kernel->after, kernel->after_count, 0));
    view_release *release = &e->releases[k];
    release->other = kernel->sync ? last_of_host : last_of(e, last_in_stream, event);

    const double awaited_us = end_of(e, release->other), ready_us = e->result->kernels[k].ready_us;
    double latency_us = latency_after(e, release->other) + 1 / e->steps->gpu->clock_mhz;
    if (kernel->recorded_us >= 0) latency_us = fmax(latency_us, LONGEST_RECORDED_LATENCY_US);
    release->late = ready_us > awaited_us + latency_us || release->launch_us >= ready_us;
    release->cause = kernel->sync && release->other != VIEW_NO_STEP ? VIEW_SYNC
                     : release->late                                ? VIEW_HOST
                     : release->other >= kernels                    ? VIEW_COPY
                     : release->other == event                      ? VIEW_EVENT
                                                                    : VIEW_STREAM;
}

/* Visits the steps in file order, keeping the last to end of each stream and of the application. */
static bool find_releases(const explainer *e) {
    const view_steps *steps = e->steps;
    const size_t streams = ctas_workload_streams(steps->workload);
    uint32_t *last_in_stream = malloc(streams * sizeof *last_in_stream),
             last_of_host = VIEW_NO_STEP;
    list_memo *memos = calloc(steps->count, sizeof *memos);
    const bool ok = last_in_stream != NULL && memos != NULL;
    for (size_t s = 0; ok && s < streams; s++) last_in_stream[s] = VIEW_NO_STEP;
    ctas_kernel before = {0};
    ctas_walk walk = {0};
    for (size_t step = 0; ok && ctas_walk_next(steps->workload, &walk, &step);) {
        const ctas_kernel entry = ctas_entry_get(steps->workload, step);
        uint32_t *last = &last_in_stream[entry.stream];
        if (!ctas_same_application(&before, &entry)) last_of_host = VIEW_NO_STEP;
        if (step < steps->kernel_count) find_release(e, (uint32_t)step, memos, *last, last_of_host);
        *last = last_of(e, *last, (uint32_t)step);
        last_of_host = last_of(e, last_of_host, (uint32_t)step);
        before = entry;
    }
    free(last_in_stream);
    free(memos);
    return ok;
}

/* Whether a CTA fits on the emptiest SM of another kernel's last wave. */
static bool fits_beside(const ctas_gpu *gpu, const view_step *step, const view_step *other) {
    const uint32_t held = other->launched % other->wave / gpu->sms;
    return held * other->warps + step->warps <= gpu->warps_per_sm &&
           held * other->regs + step->regs <= gpu->regs_per_sm &&
           held * other->shared_bytes + step->shared_bytes <=
               gpu->carveouts[gpu->carveout_count - 1];
}

/* How much of a kernel could have run in the room that the one which it waited for left idle. */
static double overlap_missed_us(const explainer *e, uint32_t k) {
    const uint32_t other = e->releases[k].other;
    if (!fits_beside(e->steps->gpu, &e->steps->at[k], &e->steps->at[other])) return 0;
    const view_account *awaited = &e->ledger->accounts[other];
    const view_times times = view_times_of(e->result, k);
    const double us = times.end_us - times.start_us;
    const double room_us = e->ledger->accounts[k].cta_us / e->steps->at[k].wave;
    const double launch_us =
        e->releases[k].cause == VIEW_SYNC ? -INFINITY : e->releases[k].launch_us;
    const double part = room_us > awaited->tail_us ? awaited->tail_us / room_us : 1;
    return fmin(fmin(us * part, awaited->tail_clock_us), end_of(e, other) - launch_us);
}

static void find_missed_overlaps(const explainer *e) {
    for (uint32_t k = 0; k < e->steps->kernel_count; k++) {
        const view_release release = e->releases[k];
        if (release.cause == VIEW_HOST || release.other >= e->steps->kernel_count) continue;
        view_findings_add(e->findings, (view_finding){.cause = release.cause,
                                                      .kernel = k,
                                                      .other = release.other,
                                                      .us = overlap_missed_us(e, k)});
    }
}

/* ---- Gaps ---- */

typedef struct {
    double start_us, end_us;
    uint32_t step;
} span;

static int by_start(const void *left, const void *right) {
    const span *a = left, *b = right;
    if (a->start_us != b->start_us) return a->start_us < b->start_us ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

/* The copies in order of start, read once from first to last. */
typedef struct {
    const span *next, *end;
    double busy_until_us; /* by those before `next` */
} copy_cursor;

/* For how long some copy ran. No call may begin before the one before it ended. */
static double copying_us(copy_cursor *copies, double from_us, double to_us) {
    double sum = fmax(0, fmin(copies->busy_until_us, to_us) - from_us);
    for (; copies->next < copies->end && copies->next->start_us < to_us; copies->next++) {
        const double begin = fmax(fmax(copies->next->start_us, copies->busy_until_us), from_us);
        sum += fmax(0, fmin(copies->next->end_us, to_us) - begin);
        copies->busy_until_us = fmax(copies->busy_until_us, copies->next->end_us);
    }
    return sum;
}

static void lose(const explainer *e, view_part part, view_cause cause, uint32_t kernel,
                 uint32_t other, double us) {
    e->ledger->parts[part] += us;
    view_findings_add(e->findings,
                      (view_finding){.cause = cause, .kernel = kernel, .other = other, .us = us});
}

/* The gap that ends with the start of kernel `k`. */
static void explain_gap(const explainer *e, copy_cursor *copies, double from_us, uint32_t k) {
    const view_release release = e->releases[k];
    const view_times times = view_times_of(e->result, k);
    const double awaited_us = fmin(fmax(end_of(e, release.other), from_us), times.start_us);
    const double copy_us = copying_us(copies, from_us, awaited_us);
    double latency_us = times.start_us - awaited_us;
    if (release.late) {
        const double free_us = end_of(e, release.other) + latency_after(e, release.other);
        latency_us -= fmax(0, times.ready_us - fmax(free_us, awaited_us));
    }
    lose(e, VIEW_LOST_COPIES, VIEW_COPY, k, release.other, copy_us);
    lose(e, VIEW_LOST_LATENCY, VIEW_LATENCY, k, release.other, latency_us);
    lose(e, VIEW_LOST_HOST, VIEW_HOST, k, VIEW_NO_STEP,
         fmax(0, times.start_us - from_us - copy_us - latency_us));
}

static void explain_gaps(const explainer *e, span *spans) {
    const uint32_t kernels = e->steps->kernel_count, count = e->steps->count;
    uint32_t last_step = 0, last_kernel = 0;
    double busy_until_us = 0; /* at first, the start of the makespan */
    for (uint32_t step = 0; step < count; step++) {
        const view_times times = view_times_of(e->result, step);
        spans[step] = (span){times.start_us, times.end_us, step};
        if (step >= kernels &&
            !ctas_copy_extends_makespan(ctas_workload_copy(e->steps->workload, step - kernels)))
            continue;
        busy_until_us = fmin(busy_until_us, times.start_us);
        if (times.end_us > end_of(e, last_step)) last_step = step;
        if (step < kernels) last_kernel = last_step;
    }
    qsort(spans, kernels, sizeof *spans, by_start);
    qsort(spans + kernels, count - kernels, sizeof *spans, by_start);
    copy_cursor copies = {spans + kernels, spans + count, -INFINITY};
    for (const span *it = spans; it < spans + kernels; it++) {
        if (it->start_us > busy_until_us) explain_gap(e, &copies, busy_until_us, it->step);
        busy_until_us = fmax(busy_until_us, it->end_us);
    }
    const double after_us = end_of(e, last_step) - busy_until_us;
    const double copy_us = copying_us(&copies, busy_until_us, end_of(e, last_step));
    lose(e, VIEW_LOST_COPIES, VIEW_COPY, last_kernel, last_step, copy_us);
    const bool queued = after_us - copy_us <= latency_after(e, last_step) * 1.01;
    e->ledger->parts[queued ? VIEW_LOST_LATENCY : VIEW_LOST_HOST] += fmax(0, after_us - copy_us);
}

bool view_order_explain(view_ledger *ledger, const ctas_result *result, view_release *releases,
                        view_findings *findings) {
    const explainer e = {ledger, ledger->steps, result, releases, findings};
    span *spans = calloc(e.steps->count, sizeof *spans);
    const bool found = spans != NULL && find_releases(&e);
    if (found) {
        find_missed_overlaps(&e);
        explain_gaps(&e, spans);
    }
    free(spans);
    return found;
}
