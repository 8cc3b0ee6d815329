/* Many threads on a small pool, for ThreadSanitizer. The GPU here finishes no kernel until someone
   waits for it, and objects to a texture that is destroyed before its readers are done. It uses
   relaxed atomics alone, since a lock of its own would order the threads and hide a race. */
#include "gpu/device.h"

#include <ctas/textures.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, LEASES = 400, MOST = 4, WIDTHS = 9, PATIENCE_MS = 60000 };

#define RELAXED memory_order_relaxed

typedef struct {
    size_t width;
    atomic_bool destroyed;
    atomic_int last_read[THREADS]; /* by the kernels of each stream, counted from 1 */
} fake_texture;

typedef struct {
    atomic_int launched, finished;
} fake_stream;

typedef struct {
    fake_stream *stream;
    int launched;
} fake_event;

static fake_texture textures[THREADS * LEASES];
static fake_stream streams[THREADS];
static atomic_int created, alive;
static _Thread_local int contexts;

static void require(bool holds, const char *otherwise) {
    if (holds) return;
    fprintf(stderr, "textures: %s\n", otherwise);
    _Exit(1);
}

static void finish(fake_stream *stream, int count) {
    int seen = atomic_load_explicit(&stream->finished, RELAXED);
    while (seen < count && !atomic_compare_exchange_weak_explicit(&stream->finished, &seen, count,
                                                                  RELAXED, RELAXED))
        continue;
}

static cuda_result texture_create(uint64_t *texture, const cuda_resource *resource,
                                  const cuda_sampling *sampling, const void *view) {
    (void)sampling, (void)view;
    require(contexts == 1, "a texture was created outside the pool's context");
    require(atomic_fetch_add_explicit(&alive, 1, RELAXED) < MOST, "the pool outgrew its bound");
    *texture = (uint64_t)atomic_fetch_add_explicit(&created, 1, RELAXED);
    textures[*texture].width = resource->of.memory.width / sizeof(float);
    return 0;
}

static cuda_result texture_destroy(uint64_t texture) {
    for (int s = 0; s < THREADS; s++)
        require(atomic_load_explicit(&textures[texture].last_read[s], RELAXED) <=
                    atomic_load_explicit(&streams[s].finished, RELAXED),
                "a texture was destroyed while a kernel could read it");
    atomic_store_explicit(&textures[texture].destroyed, true, RELAXED);
    atomic_fetch_sub_explicit(&alive, 1, RELAXED);
    return 0;
}

static cuda_result event_create(cuda_event *event, unsigned flags) {
    (void)flags;
    *event = calloc(1, sizeof(fake_event));
    return *event != NULL ? 0 : CUDA_OUT_OF_MEMORY;
}

static cuda_result event_destroy(cuda_event event) {
    free(event);
    return 0;
}

static cuda_result event_record(cuda_event event, cuda_stream stream) {
    fake_stream *in = stream;
    *(fake_event *)event = (fake_event){in, atomic_load_explicit(&in->launched, RELAXED)};
    return 0;
}

static cuda_result event_query(cuda_event event) {
    const fake_event *it = event;
    return atomic_load_explicit(&it->stream->finished, RELAXED) >= it->launched ? 0
                                                                                : CUDA_NOT_READY;
}

static cuda_result event_synchronize(cuda_event event) {
    const fake_event *it = event;
    sched_yield();
    finish(it->stream, it->launched);
    return 0;
}

static cuda_result synchronize(void) {
    for (int s = 0; s < THREADS; s++)
        finish(&streams[s], atomic_load_explicit(&streams[s].launched, RELAXED));
    return 0;
}

static cuda_result context_push(cuda_context context) {
    (void)context;
    contexts++;
    return 0;
}

static cuda_result context_pop(cuda_context *context) {
    (void)context;
    contexts--;
    return 0;
}

/* These stand in for driver/gpu. */
ctas_status cuda_calls_load(cuda_calls *cuda, const char *library, ctas_error *error) {
    (void)library, (void)error;
    *cuda = (cuda_calls){.texture_create = texture_create,
                         .texture_destroy = texture_destroy,
                         .event_create = event_create,
                         .event_destroy = event_destroy,
                         .event_record = event_record,
                         .event_query = event_query,
                         .event_synchronize = event_synchronize,
                         .synchronize = synchronize,
                         .context_push = context_push,
                         .context_pop = context_pop};
    return CTAS_OK;
}

ctas_status cuda_check(const cuda_calls *cuda, cuda_result result, const char *doing,
                       ctas_error *error) {
    (void)cuda, (void)error;
    require(result == 0, doing);
    return CTAS_OK;
}

ctas_status gpu_device_adopt(gpu_device *device, const cuda_calls *cuda, ctas_error *error) {
    (void)device, (void)cuda, (void)error;
    return CTAS_OK;
}

void gpu_device_close(gpu_device *device) {
    (void)device;
}

static ctas_textures *pool;

static void launch_reader(uint64_t texture, size_t width, fake_stream *stream) {
    fake_texture *it = &textures[texture];
    sched_yield();
    require(it->width == width, "a lease gave another texture");
    require(!atomic_load_explicit(&it->destroyed, RELAXED), "a leased texture was destroyed");
    const int kernel = atomic_fetch_add_explicit(&stream->launched, 1, RELAXED) + 1;
    atomic_store_explicit(&it->last_read[stream - streams], kernel, RELAXED);
}

static void *work(void *stream) {
    unsigned seed = (unsigned)((fake_stream *)stream - streams);
    ctas_error error;
    for (int lease = 0; lease < LEASES; lease++) {
        const ctas_texture_spec spec = {streams, .width = 1 + (size_t)rand_r(&seed) % WIDTHS};
        uint64_t texture = 0;
        require(ctas_textures_lease(pool, &spec, PATIENCE_MS, &texture, &error) == CTAS_OK,
                error.message);
        launch_reader(texture, spec.width, stream);
        require(ctas_textures_return(pool, texture, stream, &error) == CTAS_OK, error.message);
        if (lease % 50 == 0) require(ctas_textures_clear(pool, &error) == CTAS_OK, error.message);
        const ctas_texture_counts counts = ctas_textures_counts(pool);
        require(counts.created - counts.destroyed <= MOST, "the counts pass the bound");
    }
    require(contexts == 0, "a thread was left in the pool's context");
    return NULL;
}

int main(void) {
    ctas_error error;
    require(ctas_textures_open(&pool, MOST, &error) == CTAS_OK, error.message);
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        require(pthread_create(&threads[t], NULL, work, &streams[t]) == 0, "no thread");
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
    const ctas_texture_counts counts = ctas_textures_counts(pool);
    ctas_textures_close(pool);
    require(counts.leases == (uint64_t)THREADS * LEASES, "leases were lost");
    require(counts.created > WIDTHS && counts.created < counts.leases,
            "none was replaced, or none reused");
    require(atomic_load(&alive) == 0, "closing left textures behind");
    return 0;
}
