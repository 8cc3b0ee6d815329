/* Times the work of a stream with events. */
#ifndef CTAS_RUNTIME_STOPWATCH_H
#define CTAS_RUNTIME_STOPWATCH_H

#include "gpu/cuda_calls.h"

/* Start with `cuda` and `stream` set and the rest zero. Close it even after a failure. */
typedef struct {
    const cuda_calls *cuda;
    cuda_stream stream;
    size_t marks, event_count;
    cuda_event *events;
} stopwatch;

ctas_status stopwatch_open(stopwatch *self, size_t laps, ctas_error *error);
void stopwatch_close(stopwatch *self);

/* Starts the first lap, or ends one. After the last lap's end, the next mark starts over. */
ctas_status stopwatch_mark(stopwatch *self, ctas_error *error);

/* Waits for the lap's end. Its time is above 0. */
ctas_status stopwatch_read(const stopwatch *self, size_t lap, double *us, ctas_error *error);

#endif
