/* How the streams of one trace waited for each other, as far as their times show it. */
#ifndef CTAS_IO_OVERLAP_H
#define CTAS_IO_OVERLAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t start_ns, end_ns;
    uint32_t stream;
    double room;      /* the share of the GPU that it fills alone: above 0, and at most 1 */
    double waited_ns; /* start from 0; it stays 0 if the kernel always had its room */
} ctas_span;

/* Finds each `waited_ns`: the part of a duration for which older kernels of other streams had the
   room. The simulator makes the kernel wait again. The spans are in order of start. */
void ctas_overlap_find_waits(ctas_span *spans, size_t count);

/* The kernel that span `index` is taken to depend on: the youngest that had ended `latency_ns`
   before its start, if that was within the `idle_ns` for which its own stream was idle. Else
   `index`. */
size_t ctas_overlap_find_awaited(const ctas_span *spans, size_t index, double latency_ns,
                                 double idle_ns);

#endif
