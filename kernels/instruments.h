/* What a capture measures with, besides the kernels that it profiles. The suite's library exports
   one `ctas_instruments` (instruments.cu). */
#ifndef CTAS_KERNELS_INSTRUMENTS_H
#define CTAS_KERNELS_INSTRUMENTS_H

#include <ctas/kernel.h>

enum { INSTRUMENTS_VERSION = 1, STRESSOR_COUNT = 4, STREAM_CHUNK_BYTES = 16384 };

typedef enum {
    STREAM_READ,
    STREAM_READ_PAST_L1,
    STREAM_COPY, /* into a second working set */
    STREAM_WRITE
} stream_operation;

/* Blocks of 256 threads that go round a working set, each thread with 64 bytes in flight. */
typedef struct {
    stream_operation operation;
    uint32_t chunks; /* in the working set */
    uint32_t rounds; /* chunks that one block passes over */
    bool rereads;    /* those are the same chunk each time */
    uint32_t blocks;
} stream_spec;

typedef struct {
    uint32_t version;

    /* A larger size adds blocks but no memory. */
    ctas_kernel_entry stressors[STRESSOR_COUNT];

    /* `stream_setup` stands in for the entry's own. */
    ctas_kernel_entry stream;
    ctas_status (*stream_setup)(stream_spec spec, ctas_problem *problem, ctas_error *error);

    /* The time of one dependent load, over all SMs in turn, in a working set of `lines` lines of
       128 bytes, a power of two. A `cold` set is pushed out of L2 first; any other is read once. */
    ctas_status (*latency)(uint32_t lines, bool cold, double *ns, ctas_error *error);

    /* Launches `ctas` CTAs in clusters of `size`, and gives the SM of each. */
    ctas_status (*clusters)(uint32_t size, uint32_t ctas, uint32_t *sms, ctas_error *error);

    /* The newest CUDA that the driver supports: 13000 for 13.0. */
    int (*driver_version)(void);
} capture_instruments;

#endif
