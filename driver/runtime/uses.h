/* The work in streams that may still be using a buffer's bytes, and who has to wait for it.

   A use is declared before its kernel is launched, so no event can mark its end yet: it is *open*,
   and known by its stream. It is *sealed* with an event only when another stream conflicts with it,
   by which time the kernel has been launched. A program with one stream thus pays for few events.
   Running out of memory is reported as CUDA_OUT_OF_MEMORY. */
#ifndef CTAS_RUNTIME_USES_H
#define CTAS_RUNTIME_USES_H

#include "gpu/cuda_calls.h"
#include "runtime/ranges.h"

typedef enum { ON_HOST, ON_DEVICE, SIDE_COUNT } buffer_side;

typedef struct {
    buffer_side side;
    bool writes;
    byte_range bytes;
} touch;

typedef struct {
    cuda_stream stream;
    cuda_event event; /* kept for the slot's next use */
    bool sealed;
    bool released;                  /* `stream` may since have been destroyed */
    range_set bytes[SIDE_COUNT][2]; /* read, and written */
} buffer_use;

/* Zeros and `cuda` make an empty one. */
typedef struct {
    const cuda_calls *cuda;
    buffer_use *items; /* the slots from `count` on are spare */
    size_t count, capacity;
} use_log;

/* Makes the later work of `stream` wait for the uses that conflict with `what`. */
cuda_result uses_order(use_log *log, touch what, cuda_stream stream);

/* Makes the host wait for those. */
cuda_result uses_wait(use_log *log, touch what);

/* Adds an open use on the device, which uses_order has ordered. */
cuda_result uses_open(use_log *log, touch what, cuda_stream stream);

/* Adds a sealed use, of both sides, by the work that `stream` now holds: a copy `to` one of them.
 */
cuda_result uses_copied(use_log *log, buffer_side to, byte_range bytes, cuda_stream stream);

/* The host has waited for the stream, so its sealed uses are over. */
void uses_drained(use_log *log, cuda_stream stream);

/* Seals the stream's open use, and forgets the stream. */
cuda_result uses_release(use_log *log, cuda_stream stream);

/* Finds a stream with an open use that writes some of the bytes. */
bool uses_writer(const use_log *log, byte_range bytes, cuda_stream *stream);

void uses_free(use_log *log);

#endif
