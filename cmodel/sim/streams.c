#include "sim/streams.h"

#include <math.h>
#include <stdlib.h>

static bool sooner(const ctas_streams *s, uint32_t a, uint32_t b) {
    const ctas_cycle ready_a = s->entries[a].ready, ready_b = s->entries[b].ready;
    return ready_a != ready_b ? ready_a < ready_b : a < b;
}

static void release(ctas_streams *s, uint32_t position) {
    size_t hole = s->heap_count++;
    for (; hole > 0 && sooner(s, position, s->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        s->heap[hole] = s->heap[(hole - 1) / 2];
    s->heap[hole] = position;
}

uint32_t ctas_streams_take(ctas_streams *s) {
    const uint32_t first = s->heap[0], last = s->heap[--s->heap_count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < s->heap_count; hole = child) {
        child += child + 1 < s->heap_count && sooner(s, s->heap[child + 1], s->heap[child]);
        if (sooner(s, last, s->heap[child])) break;
        s->heap[hole] = s->heap[child];
    }
    s->heap[hole] = last;
    return first;
}

static bool link_streams(ctas_streams *s) {
    size_t *following = calloc(ctas_workload_streams(s->workload), sizeof *following);
    if (following == NULL) return false;
    for (size_t k = ctas_workload_size(s->workload); k-- > 0;) {
        size_t *next = &following[ctas_workload_kernel(s->workload, k)->stream];
        s->entries[k].next_in_stream = *next;
        if (*next != 0) s->entries[*next].waits++;
        *next = k;
    }
    free(following);
    return true;
}

/* Turns the `after` lists around, by a counting sort. */
static bool link_waiters(ctas_streams *s) {
    const size_t count = ctas_workload_size(s->workload);
    for (size_t k = 0; k < count; k++) {
        const ctas_kernel *kernel = ctas_workload_kernel(s->workload, k);
        s->entries[k].waits += kernel->after_count;
        for (size_t i = 0; i < kernel->after_count; i++)
            s->entries[kernel->after[i]].first_waiter++;
    }
    for (size_t k = 0; k < count; k++) s->entries[k + 1].first_waiter += s->entries[k].first_waiter;
    s->waiters = calloc(s->entries[count].first_waiter + 1, sizeof *s->waiters);
    if (s->waiters == NULL) return false;
    for (size_t k = 0; k < count; k++) {
        const ctas_kernel *kernel = ctas_workload_kernel(s->workload, k);
        for (size_t i = 0; i < kernel->after_count; i++)
            s->waiters[--s->entries[kernel->after[i]].first_waiter] = (uint32_t)k;
    }
    return true;
}

bool ctas_streams_open(ctas_streams *s, const ctas_workload *workload,
                       const ctas_settings *settings, ctas_cycle zero) {
    const size_t count = ctas_workload_size(workload);
    *s = (ctas_streams){.workload = workload,
                        .cycles_per_us = settings->gpu.clock_mhz,
                        .latency_us = settings->gpu.stream_ns / 1000,
                        .max_gap_us =
                            settings->max_gap_us > 0 ? (double)settings->max_gap_us : INFINITY,
                        .entries = calloc(count + 1, sizeof *s->entries),
                        .heap = calloc(count, sizeof *s->heap)};
    if (s->entries == NULL || s->heap == NULL || !link_streams(s) || !link_waiters(s)) return false;
    for (uint32_t k = 0; k < count; k++) {
        const double launch_us = ctas_workload_kernel(workload, k)->launch_us;
        s->entries[k].ready = ctas_cycles((double)zero + launch_us * s->cycles_per_us);
        if (s->entries[k].waits == 0) release(s, k);
    }
    return true;
}

void ctas_streams_close(ctas_streams *s) {
    free(s->entries);
    free(s->waiters);
    free(s->heap);
}

static void satisfy(ctas_streams *s, size_t position, ctas_cycle end, double delay_us) {
    ctas_stream_entry *entry = &s->entries[position];
    entry->ready = ctas_later(entry->ready, ctas_cycles((double)end + delay_us * s->cycles_per_us));
    if (--entry->waits == 0) release(s, (uint32_t)position);
}

void ctas_streams_ended(ctas_streams *s, uint32_t position, ctas_cycle end) {
    const ctas_stream_entry *entry = &s->entries[position];
    for (size_t i = entry->first_waiter; i < entry[1].first_waiter; i++)
        satisfy(s, s->waiters[i], end, s->latency_us);
    if (entry->next_in_stream == 0) return;

    /* A kernel that overlapped the one before it may also have ended before it. */
    const ctas_cycle stream_end = ctas_later(end, entry->stream_end);
    const ctas_kernel *next = ctas_workload_kernel(s->workload, entry->next_in_stream);
    s->entries[entry->next_in_stream].stream_end = stream_end;
    const double gap_us = next->recorded_us >= 0 ? fmin(next->gap_us, s->max_gap_us) : next->gap_us;
    satisfy(s, entry->next_in_stream, stream_end, next->has_gap ? gap_us : s->latency_us);
}
