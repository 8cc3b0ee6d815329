#include "runtime/uses.h"

#include <stdlib.h>

enum { READ, WRITTEN };

static bool conflicts(const buffer_use *use, touch what) {
    const range_set *sets = use->bytes[what.side];
    return ranges_find(&sets[WRITTEN], what.bytes, NULL) ||
           (what.writes && ranges_find(&sets[READ], what.bytes, NULL));
}

static bool is_empty(const buffer_use *use) {
    size_t count = 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        count += use->bytes[side][READ].count + use->bytes[side][WRITTEN].count;
    return count == 0;
}

/* The last use takes its place. */
static void drop(use_log *log, size_t index) {
    const buffer_use spare = log->items[index];
    log->items[index] = log->items[--log->count];
    log->items[log->count] = spare;
}

static cuda_result drop_finished(use_log *log) {
    for (size_t i = log->count; i-- > 0;) {
        const buffer_use *use = &log->items[i];
        const cuda_result result = is_empty(use) ? 0
                                   : use->sealed ? log->cuda->event_query(use->event)
                                                 : CUDA_NOT_READY;
        if (result == 0)
            drop(log, i);
        else if (result != CUDA_NOT_READY)
            return result;
    }
    return 0;
}

/* Makes room for one more use, and may move the others. The log grows unless half of it has
   finished, so that the events are polled twice per use at most, on average. */
static cuda_result make_room(use_log *log) {
    if (log->count < log->capacity) return 0;
    const cuda_result result = drop_finished(log);
    if (result != 0 || log->count < log->capacity / 2) return result;
    const size_t capacity = log->capacity * 2 + 4;
    buffer_use *items = realloc(log->items, capacity * sizeof *items);
    if (items == NULL) return CUDA_OUT_OF_MEMORY;
    for (size_t i = log->capacity; i < capacity; i++) items[i] = (buffer_use){0};
    log->items = items;
    log->capacity = capacity;
    return 0;
}

/* An open, empty use, in the room that was made. */
static buffer_use *append(use_log *log, cuda_stream stream) {
    buffer_use *use = &log->items[log->count++];
    use->stream = stream;
    use->sealed = use->released = false;
    for (int side = 0; side < SIDE_COUNT; side++)
        use->bytes[side][READ].count = use->bytes[side][WRITTEN].count = 0;
    return use;
}

static cuda_result mark_end(const use_log *log, buffer_use *use) {
    const cuda_result result =
        use->event == NULL ? log->cuda->event_create(&use->event, CUDA_EVENT_NO_TIMING) : 0;
    return result == 0 ? log->cuda->event_record(use->event, use->stream) : result;
}

static cuda_result seal(const use_log *log, buffer_use *use) {
    const cuda_result result = mark_end(log, use);
    use->sealed = result == 0;
    return result;
}

static bool move_bytes(range_set *from, range_set *to, byte_range within) {
    for (byte_range run; ranges_find(from, within, &run);)
        if (!ranges_reserve(from) || !ranges_add(to, run) || !ranges_remove(from, run))
            return false;
    return true;
}

/* Seals only the part that conflicts, since the kernels of the rest may not have been launched. */
static cuda_result seal_conflict(use_log *log, buffer_use *open, touch what) {
    buffer_use *part = append(log, open->stream);
    const cuda_result result = seal(log, part);
    if (result != 0) {
        log->count--;
        return result;
    }
    for (int kind = what.writes ? READ : WRITTEN; kind <= WRITTEN; kind++)
        if (!move_bytes(&open->bytes[ON_DEVICE][kind], &part->bytes[ON_DEVICE][kind], what.bytes))
            return CUDA_OUT_OF_MEMORY;
    return 0;
}

static bool waits_for(const buffer_use *use, touch what, cuda_stream stream) {
    return (use->released || use->stream != stream) && conflicts(use, what);
}

static buffer_use *find_open_conflict(const use_log *log, touch what, cuda_stream stream) {
    for (size_t i = 0; i < log->count; i++)
        if (!log->items[i].sealed && waits_for(&log->items[i], what, stream)) return &log->items[i];
    return NULL;
}

cuda_result uses_order(use_log *log, touch what, cuda_stream stream) {
    cuda_result result = 0;
    while (result == 0 && find_open_conflict(log, what, stream) != NULL) {
        result = make_room(log);
        if (result == 0) result = seal_conflict(log, find_open_conflict(log, what, stream), what);
    }
    for (size_t i = 0; i < log->count && result == 0; i++)
        if (waits_for(&log->items[i], what, stream))
            result = log->cuda->stream_wait(stream, log->items[i].event, 0);
    return result;
}

/* Only copies touch the host's side, and they are all sealed. */
cuda_result uses_wait(use_log *log, touch what) {
    for (size_t i = log->count; i-- > 0;) {
        if (!conflicts(&log->items[i], what)) continue;
        const cuda_result result = log->cuda->event_synchronize(log->items[i].event);
        if (result != 0) return result;
        drop(log, i);
    }
    return 0;
}

/* Whoever conflicts with an earlier use of these bytes also conflicts with the new write, which
   comes after it. Forgetting them keeps the log short, and nothing is lost if that fails. */
static void supersede(use_log *log, const buffer_use *writer, touch what) {
    for (size_t i = log->count; i-- > 0;) {
        buffer_use *use = &log->items[i];
        if (use == writer || !use->sealed) continue;
        ranges_remove(&use->bytes[what.side][READ], what.bytes);
        ranges_remove(&use->bytes[what.side][WRITTEN], what.bytes);
    }
    for (size_t i = log->count; i-- > 0;)
        if (is_empty(&log->items[i])) drop(log, i);
}

static buffer_use *find_open(const use_log *log, cuda_stream stream) {
    for (size_t i = 0; i < log->count; i++)
        if (!log->items[i].sealed && log->items[i].stream == stream) return &log->items[i];
    return NULL;
}

cuda_result uses_open(use_log *log, touch what, cuda_stream stream) {
    buffer_use *use = find_open(log, stream);
    if (use == NULL) {
        const cuda_result result = make_room(log);
        if (result != 0) return result;
        use = append(log, stream);
    }
    if (!ranges_add(&use->bytes[ON_DEVICE][what.writes], what.bytes)) return CUDA_OUT_OF_MEMORY;
    if (what.writes) supersede(log, use, what);
    return 0;
}

cuda_result uses_copied(use_log *log, buffer_side to, byte_range bytes, cuda_stream stream) {
    cuda_result result = make_room(log);
    if (result != 0) return result;
    buffer_use *use = append(log, stream);
    result = seal(log, use);
    for (buffer_side side = 0; side < SIDE_COUNT && result == 0; side++)
        if (!ranges_add(&use->bytes[side][side == to], bytes)) result = CUDA_OUT_OF_MEMORY;
    if (result != 0) log->count--;
    return result;
}

void uses_drained(use_log *log, cuda_stream stream) {
    for (size_t i = log->count; i-- > 0;) {
        const buffer_use *use = &log->items[i];
        if (use->sealed && !use->released && use->stream == stream) drop(log, i);
    }
}

cuda_result uses_release(use_log *log, cuda_stream stream) {
    buffer_use *open = find_open(log, stream);
    const cuda_result result = open != NULL ? seal(log, open) : 0;
    for (size_t i = 0; i < log->count && result == 0; i++)
        if (log->items[i].stream == stream) log->items[i].released = true;
    return result;
}

bool uses_writer(const use_log *log, byte_range bytes, cuda_stream *stream) {
    for (size_t i = 0; i < log->count; i++) {
        const buffer_use *use = &log->items[i];
        if (use->sealed || !conflicts(use, (touch){ON_DEVICE, false, bytes})) continue;
        *stream = use->stream;
        return true;
    }
    return false;
}

void uses_free(use_log *log) {
    for (size_t i = 0; i < log->capacity; i++) {
        buffer_use *use = &log->items[i];
        if (use->event != NULL) log->cuda->event_destroy(use->event);
        for (int side = 0; side < SIDE_COUNT; side++) {
            ranges_free(&use->bytes[side][READ]);
            ranges_free(&use->bytes[side][WRITTEN]);
        }
    }
    free(log->items);
}
