#include "runtime/stopwatch.h"

#include <math.h>
#include <stdlib.h>

ctas_status stopwatch_open(stopwatch *self, size_t laps, ctas_error *error) {
    self->events = (cuda_event *)calloc(laps + 1, sizeof *self->events);
    if (self->events == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (; self->event_count <= laps; self->event_count++) {
        const cuda_result result = self->cuda->event_create(&self->events[self->event_count], 0);
        if (result != 0) return cuda_check(self->cuda, result, "create an event", error);
    }
    return CTAS_OK;
}

void stopwatch_close(stopwatch *self) {
    while (self->event_count > 0) self->cuda->event_destroy(self->events[--self->event_count]);
    free((void *)self->events);
    self->events = NULL;
}

ctas_status stopwatch_mark(stopwatch *self, ctas_error *error) {
    if (self->marks == self->event_count) self->marks = 0;
    const cuda_result result = self->cuda->event_record(self->events[self->marks++], self->stream);
    return cuda_check(self->cuda, result, "time the kernels", error);
}

ctas_status stopwatch_read(const stopwatch *self, size_t lap, double *us, ctas_error *error) {
    float ms = 0;
    cuda_result result = self->cuda->event_synchronize(self->events[lap + 1]);
    if (result == 0)
        result = self->cuda->event_elapsed(&ms, self->events[lap], self->events[lap + 1]);
    *us = fmax(1000.0 * ms, 0.001);
    return cuda_check(self->cuda, result, "run the kernels", error);
}
