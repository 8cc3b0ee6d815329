/* Kernels and copies to run, read from workload files and profiler traces (docs/formats.md). */
#ifndef CTAS_WORKLOAD_H
#define CTAS_WORKLOAD_H

#include <ctas/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A CTA that feels contention. */
typedef struct {
    double compute_us; /* the time it needs of an SM's arithmetic */
    double bytes;      /* that it reads */
    double footprint;  /* how many of those are distinct */
} ctas_work;

/* One launch. The workload owns it and all that it points to. */
typedef struct {
    const char *name;
    const char *file; /* where it was read, for messages */
    uint64_t line;
    uint32_t source;      /* which read brought it, from 0 */
    uint32_t application; /* within that file; each has streams and a host of its own */

    uint32_t grid[3];
    uint32_t block[3];
    uint32_t ctas; /* the grid's product; at least 1 */
    ctas_shape shape;
    uint32_t cluster;
    uint32_t persistent; /* if not 0, this many CTAs per SM take the grid's blocks in turn */

    uint32_t stream;    /* numbered from 0 across the workload; sources never share one */
    uint64_t stream_id; /* as its file gives it */
    int32_t priority;   /* lower is more urgent */
    bool sync;          /* the host first waits for all earlier work of the application */
    double launch_us;   /* from the end of the latest such wait, or else from 0 */
    bool has_gap;       /* if not, the GPU's stream latency applies */
    double gap_us;      /* from the end of all that it waits for; negative to overlap its stream */
    size_t after_count;
    const uint32_t *after; /* positions of earlier kernels */
    size_t after_copy_count;
    const uint32_t *after_copies; /* positions among the copies */

    size_t cta_us_count;  /* 0 if `work` or `profile` applies */
    const double *cta_us; /* cycled by CTA index */
    ctas_work work;
    const ctas_profile *profile; /* in place of `work`, or NULL */
    double spread; /* each CTA's time or work is scaled by a factor within 1 +- spread */

    double recorded_us; /* how long it took in a trace; negative if it is not from one */
} ctas_kernel;

typedef enum { CTAS_TO_DEVICE, CTAS_TO_HOST, CTAS_ON_DEVICE } ctas_direction;

/* A copy between host memory and the GPU, or a recorded memset or copy on the GPU. The members that
   a kernel has mean the same. */
typedef struct {
    const char *name;
    const char *file;
    uint64_t line;
    uint32_t source, application;

    ctas_direction direction;
    uint64_t bytes;
    size_t kernels_before; /* in the workload, which places it in its stream */

    uint32_t stream;
    uint64_t stream_id;
    bool sync, has_gap;
    double launch_us, gap_us;
    size_t after_count, after_copy_count;
    const uint32_t *after, *after_copies;

    double recorded_us; /* it takes that long again; if negative, its bytes decide */
} ctas_copy;

typedef struct ctas_workload ctas_workload;

/* An empty workload, or NULL without memory. */
ctas_workload *ctas_workload_new(void);
void ctas_workload_free(ctas_workload *workload); /* NULL is safe */

/* Adds the kernels of a file, on streams of their own. The format is found from the content,
   gzipped or not. A trace's CTA times are derived on the GPU that it names, or on `assumed` if it
   names none; profiles come from `assumed` too. If that is NULL, a file that needs it is bad input,
   as is one without kernels. On failure the workload is unchanged. */
ctas_status ctas_workload_read(ctas_workload *workload, const char *path, const ctas_gpu *assumed,
                               ctas_error *error);

/* The same for text in memory, which messages call `name`. */
ctas_status ctas_workload_parse(ctas_workload *workload, const char *name, const char *text,
                                const ctas_gpu *assumed, ctas_error *error);

/* What came with read number `source`, as if nothing else had been read, and without the notes.
   Free it before `whole`. NULL without memory, or if there was no such read. */
ctas_workload *ctas_workload_part(const ctas_workload *whole, size_t source);

/* How many kernels, copies and streams it has. */
size_t ctas_workload_size(const ctas_workload *workload);
size_t ctas_workload_copies(const ctas_workload *workload);
size_t ctas_workload_streams(const ctas_workload *workload);

/* Valid until the next read. NULL past the last. */
const ctas_kernel *ctas_workload_kernel(const ctas_workload *workload, size_t position);
const ctas_copy *ctas_workload_copy(const ctas_workload *workload, size_t position);

/* The GPU of the first file that names one, or NULL. */
const ctas_gpu *ctas_workload_gpu(const ctas_workload *workload);

/* From the first start to the last end of its kernels, as read number `source` recorded them.
   Negative if that file was no trace. */
double ctas_workload_recorded_span_us(const ctas_workload *workload, size_t source);

/* Sentence `index` of what the readers had to assume or leave out, or NULL past the last. */
const char *ctas_workload_note(const ctas_workload *workload, size_t index);

#ifdef __cplusplus
}
#endif
#endif
