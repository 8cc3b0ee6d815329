/* Queues one run of a pipeline, with the counts already chosen. */
#ifndef CTAS_RUNTIME_CHUNKS_H
#define CTAS_RUNTIME_CHUNKS_H

#include "runtime/context.h"
#include "runtime/footprints.h"

/* A timed run launches its first chunk in two slices with the GPU to themselves, between three
   events: a thin one of a block for each SM, and the rest, which may be nothing. */
enum { CHUNK_TIMERS = 3 };

typedef struct {
    const ctas_job *job;
    const footprint_list *parts;
    lanes lanes;
    uint32_t chunks;          /* from 1 to chunks_most() */
    const cuda_event *timers; /* or NULL */
} chunked_run;

uint32_t chunks_most(const footprint_list *parts);

/* The first block of a chunk. That of chunk `chunks` is the grid's end. */
uint32_t chunks_start(const footprint_list *parts, uint32_t chunks, uint32_t chunk);

ctas_status chunks_queue(const chunked_run *run, ctas_error *error);

#endif
