/* Copy in, kernel, copy out, cut into chunks that overlap on several streams (docs/transfers.md).
 */
#ifndef CTAS_PIPELINE_H
#define CTAS_PIPELINE_H

#include <ctas/buffer.h>
#include <ctas/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_pipeline ctas_pipeline;

/* Which bytes of a buffer the kernel's blocks use. Start from zeros. Block b, by its linear index,
   uses the `stride` bytes from `offset + b / group * stride`, and may read the halo around them.
   What lies outside the buffer is left out. */
typedef struct {
    ctas_buffer *buffer;
    ctas_access access;
    size_t stride; /* 0: any block may use the whole buffer, and the next four members are 0 */
    size_t offset;
    uint32_t group;                 /* blocks that share a stride, such as a grid's row; 0 is 1 */
    size_t halo_before, halo_after; /* bytes; only with CTAS_READ */
    bool stays_on_device;           /* what is written is not copied back */
} ctas_footprint;

/* Copies the job and the footprints. The runtime, the job's kernel and the buffers must outlive the
   pipeline. Bytes that one footprint writes may be in no other. */
ctas_status ctas_pipeline_open(ctas_pipeline **pipeline, ctas_runtime *runtime, const ctas_job *job,
                               const ctas_footprint *footprints, size_t count, ctas_error *error);
void ctas_pipeline_close(ctas_pipeline *pipeline); /* does not wait; NULL is safe */

/* Gives the number of streams, up to 16, and of chunks. The model chooses whichever is 0, as both
   are at first. No more are used than the grid can fill. */
ctas_status ctas_pipeline_set(ctas_pipeline *pipeline, uint32_t streams, uint32_t chunks,
                              ctas_error *error);

/* Copies in what is stale, runs every block once and copies out what they write, after the earlier
   work of `stream` (a cudaStream_t) and before its later work. It does not wait:
   ctas_buffer_on_host does. The buffers remember the stream, as in ctas_buffer_on_device.
   After a failure some blocks may have run, and the buffers are still safe to use. */
ctas_status ctas_pipeline_run(ctas_pipeline *pipeline, void *stream, ctas_error *error);

/* About the latest run. The times are 0 unless the model chose. */
typedef struct {
    uint32_t streams, chunks;
    double kernel_us;    /* of the whole grid, from a slice of the first run */
    double predicted_us; /* from the call to the end of the last copy */
} ctas_pipeline_report;

ctas_pipeline_report ctas_pipeline_latest(const ctas_pipeline *pipeline);

#ifdef __cplusplus
}
#endif
#endif
