#include "runtime/buffer_state.h"

#include <stdlib.h>
#include <string.h>

static buffer_side other(buffer_side side) {
    return side == ON_HOST ? ON_DEVICE : ON_HOST;
}

static cuda_result allocate(ctas_buffer *self) {
    const cuda_calls *cuda = &self->cuda;
    if (self->size == 0) return 0;
    cuda_result result = cuda->memory_allocate(&self->device, self->size);
    if (result == 0) result = cuda->pinned_allocate(&self->host, self->size);
    if (result == 0) result = cuda->memory_set_async(self->device, 0, self->size, NULL);
    if (result != 0) return result;
    memset(self->host, 0, self->size);
    return cuda->stream_synchronize(NULL);
}

ctas_status ctas_buffer_open(ctas_buffer **buffer, size_t bytes, ctas_error *error) {
    *buffer = NULL;
    ctas_buffer *self = calloc(1, sizeof *self);
    if (self == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    self->size = bytes;
    self->uses.cuda = &self->cuda;
    ctas_status status = cuda_calls_load(&self->cuda, "libcuda.so.1", error);
    if (status == CTAS_OK) status = gpu_device_adopt(&self->gpu, &self->cuda, error);
    if (status != CTAS_OK) {
        free(self);
        return status;
    }
    status = cuda_check(&self->cuda, allocate(self), "allocate a buffer", error);
    if (status == CTAS_OK) {
        *buffer = self;
        return CTAS_OK;
    }
    ctas_buffer_close(self);
    return ctas_fail(error, status, "%s; it has %zu bytes", error->message, bytes);
}

void ctas_buffer_close(ctas_buffer *buffer) {
    if (buffer == NULL) return;
    const cuda_calls *cuda = &buffer->cuda;
    cuda->synchronize(); /* not the streams of its uses, which may be gone */
    uses_free(&buffer->uses);
    if (buffer->own_stream != NULL) cuda->stream_destroy(buffer->own_stream);
    if (buffer->host != NULL) cuda->pinned_free(buffer->host);
    if (buffer->device != 0) cuda->memory_free(buffer->device);
    gpu_device_close(&buffer->gpu);
    for (int side = 0; side < SIDE_COUNT; side++) ranges_free(&buffer->stale[side]);
    free(buffer);
}

size_t ctas_buffer_size(const ctas_buffer *buffer) {
    return buffer->size;
}

void *ctas_buffer_host(const ctas_buffer *buffer) {
    return buffer->host;
}

void *ctas_buffer_device(const ctas_buffer *buffer) {
    return (void *)(uintptr_t)buffer->device; /* NOLINT(performance-no-int-to-ptr) */
}

ctas_traffic ctas_buffer_traffic(const ctas_buffer *buffer) {
    return buffer->traffic;
}

ctas_status buffer_range(const ctas_buffer *self, ctas_access access, size_t offset, size_t bytes,
                         byte_range *range, ctas_error *error) {
    *range = (byte_range){offset, bytes == CTAS_ALL ? self->size : offset + bytes};
    if (access != CTAS_READ && access != CTAS_OVERWRITE && access != CTAS_UPDATE)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "the access is %d, not CTAS_READ, CTAS_OVERWRITE or CTAS_UPDATE", access);
    if (offset > self->size)
        return ctas_fail(error, CTAS_BAD_INPUT, "offset %zu lies outside a buffer of %zu bytes",
                         offset, self->size);
    if (bytes != CTAS_ALL && bytes > self->size - offset)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%zu bytes from offset %zu reach outside a buffer of %zu bytes", bytes,
                         offset, self->size);
    return CTAS_OK;
}

cuda_result buffer_order_copy(ctas_buffer *self, buffer_side to, byte_range bytes,
                              cuda_stream stream) {
    cuda_result result = 0;
    for (byte_range run; result == 0 && ranges_find(&self->stale[to], bytes, &run);) {
        result = uses_order(&self->uses, (touch){to, true, run}, stream);
        if (result == 0) result = uses_order(&self->uses, (touch){other(to), false, run}, stream);
        bytes.begin = run.end;
    }
    return result;
}

cuda_result buffer_refresh(ctas_buffer *self, buffer_side to, byte_range bytes, size_t again,
                           cuda_stream stream) {
    for (byte_range run; ranges_find(&self->stale[to], bytes, &run); bytes.begin = run.end) {
        if (!ranges_reserve(&self->stale[to])) return CUDA_OUT_OF_MEMORY;
        char *host = (char *)self->host + run.begin;
        const cuda_address device = self->device + run.begin;
        const size_t count = run.end - run.begin;
        const cuda_result result =
            to == ON_DEVICE ? self->cuda.copy_to_device_async(device, host, count, stream)
                            : self->cuda.copy_to_host_async(host, device, count, stream);
        if (result != 0) return result;
        ranges_remove(&self->stale[to], (byte_range){run.begin, run.end < again ? run.end : again});
        self->traffic.copies++;
        *(to == ON_DEVICE ? &self->traffic.to_device : &self->traffic.to_host) += count;
    }
    return 0;
}

cuda_result buffer_written(ctas_buffer *self, buffer_side side, byte_range bytes) {
    const bool done = ranges_reserve(&self->stale[side]) &&
                      ranges_add(&self->stale[other(side)], bytes) &&
                      ranges_remove(&self->stale[side], bytes);
    return done ? 0 : CUDA_OUT_OF_MEMORY;
}

/* A copy that could not be logged is waited for, so that the buffer stays safe after a failure. */
cuda_result buffer_copy_stale(ctas_buffer *self, buffer_side to, byte_range bytes,
                              cuda_stream stream) {
    cuda_result result = buffer_order_copy(self, to, bytes, stream);
    for (byte_range run; result == 0 && ranges_find(&self->stale[to], bytes, &run);) {
        result = buffer_refresh(self, to, run, SIZE_MAX, stream);
        if (result == 0) result = uses_copied(&self->uses, to, run, stream);
        if (result != 0) self->cuda.stream_synchronize(stream);
    }
    return result;
}

/* In the stream that wrote the bytes, where it can, as one would by hand. */
static cuda_result download(ctas_buffer *self, byte_range bytes) {
    byte_range first;
    if (!ranges_find(&self->stale[ON_HOST], bytes, &first)) return 0;
    cuda_stream stream = NULL;
    cuda_result result = 0;
    if (!uses_writer(&self->uses, first, &stream)) {
        if (self->own_stream == NULL)
            result = self->cuda.stream_create(&self->own_stream, CUDA_STREAM_NON_BLOCKING, 0);
        stream = self->own_stream;
    }
    if (result == 0) result = buffer_order_copy(self, ON_HOST, bytes, stream);
    if (result != 0) return result;
    result = buffer_refresh(self, ON_HOST, bytes, SIZE_MAX, stream);
    const cuda_result waited = self->cuda.stream_synchronize(stream);
    if (waited == 0) uses_drained(&self->uses, stream);
    return result != 0 ? result : waited;
}

ctas_status ctas_buffer_on_host(ctas_buffer *buffer, ctas_access access, size_t offset,
                                size_t bytes, ctas_error *error) {
    touch what = {.side = ON_HOST, .writes = access != CTAS_READ};
    const ctas_status status = buffer_range(buffer, access, offset, bytes, &what.bytes, error);
    if (status != CTAS_OK) return status;
    cuda_result result = access != CTAS_OVERWRITE ? download(buffer, what.bytes) : 0;
    if (result == 0) result = uses_wait(&buffer->uses, what);
    if (result == 0 && what.writes) result = buffer_written(buffer, ON_HOST, what.bytes);
    return cuda_check(&buffer->cuda, result, "bring a buffer to the host", error);
}

ctas_status ctas_buffer_on_device(ctas_buffer *buffer, ctas_access access, size_t offset,
                                  size_t bytes, void *stream, ctas_error *error) {
    touch what = {.side = ON_DEVICE, .writes = access != CTAS_READ};
    const ctas_status status = buffer_range(buffer, access, offset, bytes, &what.bytes, error);
    if (status != CTAS_OK) return status;
    cuda_result result =
        access != CTAS_OVERWRITE ? buffer_copy_stale(buffer, ON_DEVICE, what.bytes, stream) : 0;
    if (result == 0) result = uses_order(&buffer->uses, what, stream);
    if (result == 0) result = uses_open(&buffer->uses, what, stream);
    if (result == 0 && what.writes) result = buffer_written(buffer, ON_DEVICE, what.bytes);
    return cuda_check(&buffer->cuda, result, "bring a buffer to the device", error);
}

ctas_status ctas_buffer_fetch(ctas_buffer *buffer, size_t offset, size_t bytes, void *stream,
                              ctas_error *error) {
    byte_range range;
    const ctas_status status = buffer_range(buffer, CTAS_READ, offset, bytes, &range, error);
    if (status != CTAS_OK) return status;
    return cuda_check(&buffer->cuda, buffer_copy_stale(buffer, ON_HOST, range, stream),
                      "fetch a buffer", error);
}

ctas_status ctas_buffer_release(ctas_buffer *buffer, void *stream, ctas_error *error) {
    return cuda_check(&buffer->cuda, uses_release(&buffer->uses, stream),
                      "release a buffer from a stream", error);
}
