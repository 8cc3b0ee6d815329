/* When each kernel may start: after its launch time, its stream's earlier work and its `after`. */
#ifndef CTAS_SIM_STREAMS_H
#define CTAS_SIM_STREAMS_H

#include "sim/clock.h"
#include "sim/settings.h"

#include <ctas/workload.h>

typedef struct {
    ctas_cycle ready;      /* final once `waits` is 0 */
    ctas_cycle stream_end; /* of the work before it in its stream */
    size_t waits;          /* kernels whose end is still unknown */
    size_t next_in_stream; /* 0 for the last */
    size_t first_waiter;   /* its range of `waiters` ends at the next kernel's */
} ctas_stream_entry;

typedef struct {
    const ctas_workload *workload;
    double cycles_per_us, latency_us;
    double max_gap_us;          /* of a trace */
    ctas_stream_entry *entries; /* by position, and one more */
    uint32_t *waiters;          /* the kernels that name each in `after` */
    uint32_t *heap;             /* those that wait for nothing, by `ready` and then position */
    size_t heap_count;
} ctas_streams;

/* A launch_us of 0 is cycle `zero`. Call ctas_streams_close even after a failure. */
bool ctas_streams_open(ctas_streams *streams, const ctas_workload *workload,
                       const ctas_settings *settings, ctas_cycle zero);
void ctas_streams_close(ctas_streams *streams);

/* When the next kernel is ready, as far as is known; else more than CTAS_NEVER. */
static inline ctas_cycle ctas_streams_next(const ctas_streams *streams) {
    return streams->heap_count ? streams->entries[streams->heap[0]].ready : CTAS_NEVER + 1;
}

/* Removes that kernel, and returns its position. */
uint32_t ctas_streams_take(ctas_streams *streams);

/* The kernel ends in cycle `end`, which may still lie ahead. */
void ctas_streams_ended(ctas_streams *streams, uint32_t position, ctas_cycle end);

#endif
