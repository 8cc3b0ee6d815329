/* When each kernel or copy may start: after its launch time, its stream's earlier work and its
   `after`. Both are steps here: a kernel's number is its position, and the copies follow. */
#ifndef CTAS_SIM_STREAMS_H
#define CTAS_SIM_STREAMS_H

#include "sim/clock.h"
#include "sim/settings.h"

#include <ctas/workload.h>

typedef struct {
    ctas_cycle ready;      /* final once `waits` is 0 */
    ctas_cycle stream_end; /* of the work before it in its stream */
    size_t waits;          /* steps whose end is still unknown */
    size_t next_in_stream; /* CTAS_NO_STEP for the last */
    size_t first_waiter;   /* its range of `waiters` ends at the next step's */
} ctas_stream_entry;

#define CTAS_NO_STEP SIZE_MAX

/* Steps that wait for nothing, by `ready` and then number. */
typedef struct {
    uint32_t *steps;
    size_t count;
} ctas_step_heap;

typedef struct {
    const ctas_workload *workload;
    size_t kernel_count, step_count;
    double cycles_per_us, latency_us, handoff_us;
    double max_gap_us;          /* of a trace */
    ctas_stream_entry *entries; /* by step, and one more */
    uint32_t *waiters;          /* the steps that name each in `after` */
    ctas_step_heap kernels;
    ctas_step_heap copies[2]; /* by ctas_direction */
    ctas_cycle copies_due;    /* the copy engines have nothing to do before this */
} ctas_streams;

/* A launch_us of 0 is cycle `zero`. Call ctas_streams_close even after a failure. */
bool ctas_streams_open(ctas_streams *streams, const ctas_workload *workload,
                       const ctas_settings *settings, ctas_cycle zero);
void ctas_streams_close(ctas_streams *streams);

/* When the heap's next step is ready, as far as is known; else more than CTAS_NEVER. */
static inline ctas_cycle ctas_streams_next(const ctas_streams *streams,
                                           const ctas_step_heap *heap) {
    return heap->count ? streams->entries[heap->steps[0]].ready : CTAS_NEVER + 1;
}

/* Removes that step, and returns its number. */
uint32_t ctas_streams_take(const ctas_streams *streams, ctas_step_heap *heap);

/* The step ends in cycle `end`, which may still lie ahead. */
void ctas_streams_ended(ctas_streams *streams, uint32_t step, ctas_cycle end);

#endif
