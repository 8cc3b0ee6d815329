/* From what a profiler recorded, whatever its file format, to kernels that repeat it. */
#ifndef CTAS_IO_TRACE_H
#define CTAS_IO_TRACE_H

#include "io/source.h"

typedef struct {
    const char *name; /* lives as long as the workload */
    ctas_place place;
    int64_t start_ns;
    int64_t end_ns;
    uint64_t device;
    uint64_t stream;
    uint64_t grid[3];
    uint64_t block[3];
    uint32_t regs;
    uint32_t smem;
} ctas_traced_kernel;

/* A figure that the trace does not give is 0. */
typedef struct {
    const char *name;
    ctas_place place;
    uint64_t id;
    uint32_t arch;
    uint32_t sms;
    uint32_t warp_size;
} ctas_traced_device;

typedef struct {
    ctas_vector kernels; /* of ctas_traced_kernel, in the file's order; at least one */
    ctas_vector devices; /* of ctas_traced_device */
} ctas_trace;

/* Adds the kernels of the trace's busiest device to the source, in order of start. */
void ctas_trace_convert(ctas_trace *trace, ctas_source *source);

#endif
