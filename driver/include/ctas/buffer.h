/* An array with a pinned copy on the host and one on the GPU (docs/transfers.md). Say which bytes
   you are about to use, and where: the buffer copies those that are stale, and orders the use after
   the earlier ones that it conflicts with, on any stream.

   A buffer belongs to one CUDA context, and to one host thread at a time. */
#ifndef CTAS_BUFFER_H
#define CTAS_BUFFER_H

#include <ctas/error.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_buffer ctas_buffer;

typedef enum {
    CTAS_READ = 1,
    CTAS_OVERWRITE = 2, /* every byte is written before it is read, so none is copied for it */
    CTAS_UPDATE = 3     /* bytes are read and written, or only some are written */
} ctas_access;

/* As a count of bytes: from the offset to the end. */
#define CTAS_ALL SIZE_MAX

/* `bytes` zeros, in the calling thread's CUDA context, or without one on the first GPU.
   CTAS_UNAVAILABLE without a GPU. */
ctas_status ctas_buffer_open(ctas_buffer **buffer, size_t bytes, ctas_error *error);
void ctas_buffer_close(ctas_buffer *buffer); /* waits for the GPU; NULL is safe */

/* These never change, so they can be a kernel's arguments. They copy nothing. */
size_t ctas_buffer_size(const ctas_buffer *buffer);
void *ctas_buffer_host(const ctas_buffer *buffer);
void *ctas_buffer_device(const ctas_buffer *buffer);

/* Returns once the host may use the bytes. It may until they are next declared on the device. */
ctas_status ctas_buffer_on_host(ctas_buffer *buffer, ctas_access access, size_t offset,
                                size_t bytes, ctas_error *error);

/* Lets the next work of `stream` (a cudaStream_t) use the bytes, and does not wait. Launch that
   work before you declare a use that conflicts with it. The buffer remembers the stream: see
   ctas_buffer_release. */
ctas_status ctas_buffer_on_device(ctas_buffer *buffer, ctas_access access, size_t offset,
                                  size_t bytes, void *stream, ctas_error *error);

/* Starts, in `stream`, the copy that reading the bytes on the host would need. It does not wait. */
ctas_status ctas_buffer_fetch(ctas_buffer *buffer, size_t offset, size_t bytes, void *stream,
                              ctas_error *error);

/* Says that all the work declared for `stream` has been launched, so that no other use waits for
   the stream's later work. Call it before you destroy a stream, if the buffer will be used again.
 */
ctas_status ctas_buffer_release(ctas_buffer *buffer, void *stream, ctas_error *error);

/* What the buffer has copied since it opened. */
typedef struct {
    uint64_t copies;
    uint64_t to_device, to_host; /* bytes */
} ctas_traffic;

ctas_traffic ctas_buffer_traffic(const ctas_buffer *buffer);

#ifdef __cplusplus
}
#endif
#endif
