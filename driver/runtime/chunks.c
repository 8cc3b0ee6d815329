/* The buffers see a run as one use in the home stream: it is ordered before the fork and logged
   after the join, so a chunk costs its copies and its launch, and no more. */
#include "runtime/chunks.h"

uint32_t chunks_most(const footprint_list *parts) {
    return (parts->blocks - 1) / parts->grain + 1;
}

uint32_t chunks_start(const footprint_list *parts, uint32_t chunks, uint32_t chunk) {
    if (chunk == chunks) return parts->blocks;
    return (uint32_t)((uint64_t)chunks_most(parts) * chunk / chunks) * parts->grain;
}

static touch kernel_touch(const chunked_run *run, const ctas_footprint *part) {
    return (touch){ON_DEVICE, part->access != CTAS_READ,
                   footprint_bytes(part, 0, run->parts->blocks)};
}

/* Whole inputs are copied here, before any chunk. */
static cuda_result begin_part(const chunked_run *run, const ctas_footprint *part) {
    ctas_buffer *buffer = part->buffer;
    const touch kernel = kernel_touch(run, part);
    cuda_stream home = run->lanes.home;
    cuda_result result = uses_order(&buffer->uses, kernel, home);
    if (result == 0 && footprint_travels(part, ON_HOST))
        result = uses_order(&buffer->uses, (touch){ON_HOST, true, kernel.bytes}, home);
    if (result != 0 || !footprint_travels(part, ON_DEVICE)) return result;
    if (part->stride == 0) return buffer_copy_stale(buffer, ON_DEVICE, kernel.bytes, home);
    return buffer_order_copy(buffer, ON_DEVICE, kernel.bytes, home);
}

/* Whole outputs are copied here, after every chunk. */
static cuda_result end_part(const chunked_run *run, const ctas_footprint *part) {
    ctas_buffer *buffer = part->buffer;
    const touch kernel = kernel_touch(run, part);
    cuda_stream home = run->lanes.home;
    cuda_result result = uses_open(&buffer->uses, kernel, home);
    if (result == 0 && part->stride == 0 && footprint_travels(part, ON_HOST))
        return buffer_copy_stale(buffer, ON_HOST, kernel.bytes, home);
    for (buffer_side to = 0; to < SIDE_COUNT && result == 0; to++)
        if (part->stride != 0 && footprint_travels(part, to))
            result = uses_copied(&buffer->uses, to, kernel.bytes, home);
    return result;
}

/* A chunk copies its own halo, and so waits for no other, unless that adds much to its bytes. */
static bool chunks_share_copies(const chunked_run *run) {
    enum { LEAST_CHUNK_OVER_HALO = 16 };
    const footprint_list *parts = run->parts;
    bool share = parts->overlap;
    for (const ctas_footprint *part = parts->items; part < parts->items + parts->count; part++) {
        const byte_range all = footprint_bytes(part, 0, parts->blocks);
        const size_t most = (all.end - all.begin) / run->chunks / LEAST_CHUNK_OVER_HALO;
        share |= part->halo_before > most || part->halo_after > most - part->halo_before;
    }
    return share || run->lanes.count == 1;
}

static cuda_result copy_chunk(const chunked_run *run, buffer_side to, const ctas_launch *slice) {
    const footprint_list *parts = run->parts;
    const uint32_t end = slice->first + slice->blocks;
    const bool repeats = to == ON_DEVICE && end < parts->blocks && !chunks_share_copies(run);
    cuda_result result = 0;
    for (size_t i = 0; i < parts->count && result == 0; i++) {
        const ctas_footprint *part = &parts->items[i];
        if (part->stride == 0 || !footprint_travels(part, to)) continue;
        const size_t again = repeats ? footprint_bytes(part, end, parts->blocks).begin : SIZE_MAX;
        result = buffer_refresh(part->buffer, to, footprint_bytes(part, slice->first, end), again,
                                slice->stream);
    }
    return result;
}

static cuda_result mark_written(const footprint_list *parts, const ctas_launch *slice) {
    cuda_result result = 0;
    for (size_t i = 0; i < parts->count && result == 0; i++) {
        const ctas_footprint *part = &parts->items[i];
        const byte_range bytes = footprint_bytes(part, slice->first, slice->first + slice->blocks);
        if (part->access != CTAS_READ) result = buffer_written(part->buffer, ON_DEVICE, bytes);
    }
    return result;
}

/* If chunks share their copies, a slice needs those of all earlier chunks. One event, handed from
   chunk to chunk, stands for them. */
static cuda_result follow_earlier_copies(const chunked_run *run, uint32_t chunk,
                                         cuda_stream stream) {
    if (!chunks_share_copies(run) || run->lanes.count == 1) return 0;
    const runtime_context *context = run->lanes.context;
    cuda_event baton = context->events[0]; /* the fork is done with it */
    const cuda_result result = chunk > 0 ? context->cuda.stream_wait(stream, baton, 0) : 0;
    return result == 0 ? context->cuda.event_record(baton, stream) : result;
}

static ctas_status launch_timed(const chunked_run *run, ctas_launch slice, ctas_error *error) {
    const runtime_context *context = run->lanes.context;
    const cuda_calls *cuda = &context->cuda;
    const uint32_t thin = slice.blocks < context->gpu.sms ? slice.blocks : context->gpu.sms;
    const uint32_t blocks[CHUNK_TIMERS] = {0, thin, slice.blocks - thin};
    ctas_status status = CTAS_OK;
    for (int i = 0; i < CHUNK_TIMERS && status == CTAS_OK; i++) {
        slice.blocks = blocks[i];
        if (slice.blocks > 0) status = run->job->launch(run->job->kernel, &slice, error);
        slice.first += slice.blocks;
        if (status == CTAS_OK)
            status = cuda_check(cuda, cuda->event_record(run->timers[i], slice.stream),
                                "time a slice", error);
    }
    return status;
}

static ctas_status queue_chunk(const chunked_run *run, uint32_t chunk, ctas_error *error) {
    const cuda_calls *cuda = &run->lanes.context->cuda;
    const footprint_list *parts = run->parts;
    const uint32_t first = chunks_start(parts, run->chunks, chunk);
    const ctas_launch slice = {.stream = lanes_stream(&run->lanes, chunk % run->lanes.count),
                               .carveout = CTAS_CARVEOUT_DEFAULT,
                               .first = first,
                               .blocks = chunks_start(parts, run->chunks, chunk + 1) - first,
                               .grid_blocks = parts->blocks};

    cuda_result result = copy_chunk(run, ON_DEVICE, &slice);
    if (result == 0) result = follow_earlier_copies(run, chunk, slice.stream);
    if (result == 0 && run->timers != NULL && chunk > 0)
        result = cuda->stream_wait(slice.stream, run->timers[CHUNK_TIMERS - 1], 0);
    ctas_status status = cuda_check(cuda, result, "copy a chunk to the device", error);
    if (status != CTAS_OK) return status;

    status = run->timers != NULL && chunk == 0 ? launch_timed(run, slice, error)
                                               : run->job->launch(run->job->kernel, &slice, error);
    if (status != CTAS_OK) return status;

    result = mark_written(parts, &slice);
    if (result == 0) result = copy_chunk(run, ON_HOST, &slice);
    return cuda_check(cuda, result, "copy a chunk to the host", error);
}

ctas_status chunks_queue(const chunked_run *run, ctas_error *error) {
    const cuda_calls *cuda = &run->lanes.context->cuda;
    const footprint_list *parts = run->parts;
    cuda_result result = 0;
    for (size_t i = 0; i < parts->count && result == 0; i++)
        result = begin_part(run, &parts->items[i]);
    if (result == 0) result = lanes_fork(&run->lanes);
    ctas_status status = cuda_check(cuda, result, "start a pipeline", error);

    for (uint32_t chunk = 0; chunk < run->chunks && status == CTAS_OK; chunk++)
        status = queue_chunk(run, chunk, error);

    if (status == CTAS_OK) {
        result = lanes_join(&run->lanes);
        for (size_t i = 0; i < parts->count && result == 0; i++)
            result = end_part(run, &parts->items[i]);
        status = cuda_check(cuda, result, "end a pipeline", error);
    }
    if (status != CTAS_OK) cuda->synchronize(); /* the buffers do not know what was queued */
    return status;
}
