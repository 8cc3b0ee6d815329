#include "sim/streams.h"

#include <math.h>
#include <stdlib.h>

/* What kernels and copies have in common. */
typedef struct {
    uint32_t stream;
    double launch_us;
    size_t after_count, after_copy_count;
    const uint32_t *after, *after_copies;
} step_view;

#define VIEW_OF(it)                                                                                \
    (step_view) {                                                                                  \
        (it)->stream, (it)->launch_us, (it)->after_count, (it)->after_copy_count, (it)->after,     \
            (it)->after_copies                                                                     \
    }

static const ctas_copy *copy_of(const ctas_streams *s, size_t step) {
    return ctas_workload_copy(s->workload, step - s->kernel_count);
}

static step_view view_of(const ctas_streams *s, size_t step) {
    if (step < s->kernel_count) {
        const ctas_kernel *kernel = ctas_workload_kernel(s->workload, step);
        return VIEW_OF(kernel);
    }
    const ctas_copy *copy = copy_of(s, step);
    return VIEW_OF(copy);
}

static size_t awaited_count(const step_view *view) {
    return view->after_count + view->after_copy_count;
}

static ctas_stream_entry *awaited(const ctas_streams *s, const step_view *view, size_t index) {
    if (index < view->after_count) return &s->entries[view->after[index]];
    return &s->entries[s->kernel_count + view->after_copies[index - view->after_count]];
}

static bool sooner(const ctas_streams *s, uint32_t a, uint32_t b) {
    const ctas_cycle ready_a = s->entries[a].ready, ready_b = s->entries[b].ready;
    return ready_a != ready_b ? ready_a < ready_b : a < b;
}

static void release(ctas_streams *s, uint32_t step) {
    ctas_step_heap *heap = &s->kernels;
    if (step >= s->kernel_count) {
        heap = &s->copies[copy_of(s, step)->direction];
        s->copies_due = ctas_earlier(s->copies_due, s->entries[step].ready);
    }
    size_t hole = heap->count++;
    for (; hole > 0 && sooner(s, step, heap->steps[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->steps[hole] = heap->steps[(hole - 1) / 2];
    heap->steps[hole] = step;
}

uint32_t ctas_streams_take(const ctas_streams *s, ctas_step_heap *heap) {
    uint32_t *steps = heap->steps;
    const uint32_t first = steps[0], last = steps[--heap->count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        child += child + 1 < heap->count && sooner(s, steps[child + 1], steps[child]);
        if (sooner(s, last, steps[child])) break;
        steps[hole] = steps[child];
    }
    steps[hole] = last;
    return first;
}

/* Visits the steps in file order. */
static bool link_streams(ctas_streams *s) {
    ctas_stream_entry **latest =
        calloc(ctas_workload_streams(s->workload), sizeof(ctas_stream_entry *));
    if (latest == NULL) return false;
    for (size_t kernel = 0, copy = s->kernel_count;
         kernel < s->kernel_count || copy < s->step_count;) {
        const bool is_copy = copy < s->step_count && copy_of(s, copy)->kernels_before == kernel;
        const size_t step = is_copy ? copy++ : kernel++;
        ctas_stream_entry **before = &latest[view_of(s, step).stream];
        s->entries[step].next_in_stream = CTAS_NO_STEP;
        if (*before != NULL) {
            (*before)->next_in_stream = step;
            s->entries[step].waits++;
        }
        *before = &s->entries[step];
    }
    free((void *)latest);
    return true;
}

/* Turns the `after` lists around, by a counting sort. */
static bool link_waiters(ctas_streams *s) {
    const size_t count = s->step_count;
    for (size_t k = 0; k < count; k++) {
        const step_view view = view_of(s, k);
        s->entries[k].waits += awaited_count(&view);
        for (size_t i = 0; i < awaited_count(&view); i++) awaited(s, &view, i)->first_waiter++;
    }
    for (size_t k = 0; k < count; k++) s->entries[k + 1].first_waiter += s->entries[k].first_waiter;
    s->waiters = calloc(s->entries[count].first_waiter + 1, sizeof *s->waiters);
    if (s->waiters == NULL) return false;
    for (size_t k = 0; k < count; k++) {
        const step_view view = view_of(s, k);
        for (size_t i = 0; i < awaited_count(&view); i++)
            s->waiters[--awaited(s, &view, i)->first_waiter] = (uint32_t)k;
    }
    return true;
}

bool ctas_streams_open(ctas_streams *s, const ctas_workload *workload,
                       const ctas_settings *settings, ctas_cycle zero) {
    const size_t kernels = ctas_workload_size(workload), copies = ctas_workload_copies(workload);
    *s = (ctas_streams){.workload = workload,
                        .kernel_count = kernels,
                        .step_count = kernels + copies,
                        .cycles_per_us = settings->gpu.clock_mhz,
                        .latency_us = settings->gpu.stream_ns / 1000,
                        .handoff_us = settings->gpu.copy_handoff_ns / 1000,
                        .max_gap_us =
                            settings->max_gap_us > 0 ? (double)settings->max_gap_us : INFINITY,
                        .entries = calloc(kernels + copies + 1, sizeof *s->entries),
                        .kernels.steps = calloc(kernels + 2 * copies, sizeof(uint32_t)),
                        .copies_due = CTAS_NEVER};
    if (s->entries == NULL || s->kernels.steps == NULL || !link_streams(s) || !link_waiters(s))
        return false;
    s->copies[CTAS_TO_DEVICE].steps = s->kernels.steps + kernels;
    s->copies[CTAS_TO_HOST].steps = s->kernels.steps + kernels + copies;
    for (uint32_t k = 0; k < s->step_count; k++) {
        s->entries[k].ready =
            ctas_cycles((double)zero + view_of(s, k).launch_us * s->cycles_per_us);
        if (s->entries[k].waits == 0) release(s, k);
    }
    return true;
}

void ctas_streams_close(ctas_streams *s) {
    free(s->entries);
    free(s->waiters);
    free(s->kernels.steps);
}

static void satisfy(ctas_streams *s, size_t step, ctas_cycle end, double delay_us) {
    ctas_stream_entry *entry = &s->entries[step];
    entry->ready = ctas_later(entry->ready, ctas_cycles((double)end + delay_us * s->cycles_per_us));
    if (--entry->waits == 0) release(s, (uint32_t)step);
}

static double latency_us(const ctas_streams *s, size_t from, size_t to) {
    return from < s->kernel_count && to < s->kernel_count ? s->latency_us : s->handoff_us;
}

/* Between neighbours in a stream. An engine goes straight on to a copy in the same direction. */
static double stream_gap_us(const ctas_streams *s, size_t from, size_t to) {
    if (from >= s->kernel_count && to >= s->kernel_count &&
        copy_of(s, from)->direction == copy_of(s, to)->direction)
        return 0;
    const ctas_kernel *kernel = ctas_workload_kernel(s->workload, to);
    if (kernel == NULL || !kernel->has_gap) return latency_us(s, from, to);
    return kernel->recorded_us >= 0 ? fmin(kernel->gap_us, s->max_gap_us) : kernel->gap_us;
}

void ctas_streams_ended(ctas_streams *s, uint32_t step, ctas_cycle end) {
    const ctas_stream_entry *entry = &s->entries[step];
    for (size_t i = entry->first_waiter; i < entry[1].first_waiter; i++)
        satisfy(s, s->waiters[i], end, latency_us(s, step, s->waiters[i]));
    const size_t next = entry->next_in_stream;
    if (next == CTAS_NO_STEP) return;

    /* A kernel that overlapped the one before it may also have ended before it. */
    const ctas_cycle stream_end = ctas_later(end, entry->stream_end);
    s->entries[next].stream_end = stream_end;
    satisfy(s, next, stream_end, stream_gap_us(s, step, next));
}
