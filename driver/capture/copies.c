/* The link to the host and the copy engines, from a few patterns of pinned copies. */
#include "capture/stages.h"

#include <math.h>

/* A piece takes longer than the host needs to queue the next, on any link yet built. */
enum { PIECES = 16, PIECE_BYTES = 2 << 20, ALL_BYTES = PIECES * PIECE_BYTES, RUNS = 9 };

typedef enum {
    WHOLE_IN_TURN,  /* one copy each way, on one stream */
    PIECES_IN_TURN, /* the same in pieces, all those of one direction first */
    PIECES_TO_AND_FRO,
    WHOLE_AT_ONCE, /* one copy each way, on two streams */
    PATTERN_COUNT
} pattern;

/* The first half of each memory goes to the device, and the second to the host. */
typedef struct {
    const cuda_calls *cuda;
    const cuda_stream *streams;
    void *host;
    cuda_address device;
    cuda_event start, end;
} link_rig;

static cuda_result copy(const link_rig *self, bool to_host, size_t offset, size_t bytes,
                        cuda_stream stream) {
    char *host = self->host;
    if (!to_host)
        return self->cuda->copy_to_device_async(self->device + offset, host + offset, bytes,
                                                stream);
    offset += ALL_BYTES;
    return self->cuda->copy_to_host_async(host + offset, self->device + offset, bytes, stream);
}

static cuda_result queue_at_once(const link_rig *self) {
    const cuda_calls *cuda = self->cuda;
    cuda_result result = cuda->stream_wait(self->streams[1], self->start, 0);
    for (int way = 0; way < 2 && result == 0; way++)
        result = copy(self, way, 0, ALL_BYTES, self->streams[way]);
    if (result == 0) result = cuda->event_record(self->end, self->streams[1]);
    return result == 0 ? cuda->stream_wait(self->streams[0], self->end, 0) : result;
}

static cuda_result queue(const link_rig *self, pattern kind) {
    if (kind == WHOLE_AT_ONCE) return queue_at_once(self);
    const size_t pieces = kind == WHOLE_IN_TURN ? 1 : PIECES, bytes = ALL_BYTES / pieces;
    cuda_result result = 0;
    for (size_t i = 0; i < 2 * pieces && result == 0; i++)
        result = kind == PIECES_TO_AND_FRO
                     ? copy(self, i % 2, i / 2 * bytes, bytes, self->streams[0])
                     : copy(self, i >= pieces, i % pieces * bytes, bytes, self->streams[0]);
    return result;
}

static cuda_result time_pattern(const link_rig *self, pattern kind, double *ns) {
    const cuda_calls *cuda = self->cuda;
    float ms = 0;
    cuda_result result = cuda->event_record(self->start, self->streams[0]);
    if (result == 0) result = queue(self, kind);
    if (result == 0) result = cuda->event_record(self->end, self->streams[0]);
    if (result == 0) result = cuda->event_synchronize(self->end);
    if (result == 0) result = cuda->event_elapsed(&ms, self->start, self->end);
    *ns = ms * 1e6;
    return result;
}

static cuda_result measure(link_rig *self, double ns[PATTERN_COUNT][RUNS]) {
    const cuda_calls *cuda = self->cuda;
    cuda_result result = cuda->pinned_allocate(&self->host, (size_t)2 * ALL_BYTES);
    if (result == 0) result = cuda->memory_allocate(&self->device, (size_t)2 * ALL_BYTES);
    if (result == 0) result = cuda->event_create(&self->start, 0);
    if (result == 0) result = cuda->event_create(&self->end, 0);
    for (int run = 0; run < RUNS; run++)
        for (pattern kind = 0; kind < PATTERN_COUNT && result == 0; kind++)
            result = time_pattern(self, kind, &ns[kind][run]);
    if (result != 0) cuda->synchronize();
    if (self->end != NULL) cuda->event_destroy(self->end);
    if (self->start != NULL) cuda->event_destroy(self->start);
    if (self->device != 0) cuda->memory_free(self->device);
    if (self->host != NULL) cuda->pinned_free(self->host);
    return result;
}

/* Each pattern adds one kind of delay to the one before it. */
static void write_keys(FILE *file, double ns[PATTERN_COUNT][RUNS], int engines) {
    enum { ONE_WAY, BOTH_WAYS, SETUP, HANDOFF, KEY_COUNT };
    static const char *const keys[] = {"host_gbps", "host_both_gbps", "copy_setup_ns",
                                       "copy_handoff_ns"};
    double values[KEY_COUNT][RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double setup =
            fmax(0, ns[PIECES_IN_TURN][run] - ns[WHOLE_IN_TURN][run]) / (2 * PIECES - 2);
        const double handoff =
            fmax(0, ns[PIECES_TO_AND_FRO][run] - ns[PIECES_IN_TURN][run]) / (2 * PIECES - 2);
        values[ONE_WAY][run] =
            2.0 * ALL_BYTES / fmax(1, ns[WHOLE_IN_TURN][run] - 2 * setup - handoff);
        values[BOTH_WAYS][run] = 2.0 * ALL_BYTES / fmax(1, ns[WHOLE_AT_ONCE][run] - setup);
        values[SETUP][run] = setup;
        values[HANDOFF][run] = handoff;
    }
    fprintf(file, "copy_engines,%d,0\n", engines > 1 ? 2 : 1);
    for (int key = 0; key < KEY_COUNT; key++) {
        const sample_summary value = summarise(values[key], RUNS);
        fprintf(file, "%s,%.2f,%.4f\n", keys[key], value.median, value.spread);
    }
}

ctas_status stage_copies(capture_state *state, ctas_error *error) {
    const gpu_device *device = state->job->device;
    link_rig rig_of_link = {.cuda = device->cuda, .streams = state->rig.streams};
    double ns[PATTERN_COUNT][RUNS] = {{0}};
    int engines = 0;
    cuda_result result =
        device->cuda->device_attribute(&engines, CUDA_DEVICE_COPY_ENGINES, device->handle);
    if (result == 0) result = measure(&rig_of_link, ns);
    FILE *file = NULL;
    ctas_status status = cuda_check(device->cuda, result, "time copies", error);
    if (status == CTAS_OK)
        status = folder_add(&state->folder, "copies.csv", "key,value,spread\n", &file, error);
    if (status == CTAS_OK) write_keys(file, ns, engines);
    return status;
}
