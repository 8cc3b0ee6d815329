/* Inside a buffer, for the pipeline, which spreads one buffer's copies over several streams. */
#ifndef CTAS_RUNTIME_BUFFER_STATE_H
#define CTAS_RUNTIME_BUFFER_STATE_H

#include "gpu/device.h"
#include "runtime/uses.h"

#include <ctas/buffer.h>

struct ctas_buffer {
    cuda_calls cuda;
    gpu_device gpu;
    size_t size;
    void *host;
    cuda_address device;
    cuda_stream own_stream;      /* for the host's copies when no user's stream suits; or NULL */
    range_set stale[SIDE_COUNT]; /* once all queued copies are done; no byte is in both */
    use_log uses;
    ctas_traffic traffic;
};

/* Checks what a caller gave. */
ctas_status buffer_range(const ctas_buffer *self, ctas_access access, size_t offset, size_t bytes,
                         byte_range *range, ctas_error *error);

/* Makes `stream` wait for whatever stands in the way of a copy `to` one side. */
cuda_result buffer_order_copy(ctas_buffer *self, buffer_side to, byte_range bytes,
                              cuda_stream stream);

/* Queues a copy for each stale run of the bytes. Those from `again` on stay stale, to be copied
   once more. The caller orders the copies, and logs them. */
cuda_result buffer_refresh(ctas_buffer *self, buffer_side to, byte_range bytes, size_t again,
                           cuda_stream stream);

/* Does both, and logs the copies. */
cuda_result buffer_copy_stale(ctas_buffer *self, buffer_side to, byte_range bytes,
                              cuda_stream stream);

/* One side now has the only good copy of the bytes. */
cuda_result buffer_written(ctas_buffer *self, buffer_side side, byte_range bytes);

#endif
