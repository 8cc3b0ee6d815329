/* One mutex guards the pool. It is never held while waiting for the GPU. */
#include "gpu/device.h"
#include "runtime/texture_spec.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_TEXTURES = 1 << 20 }; /* about what a context can hold */

typedef enum {
    EMPTY,
    LIVE,
    DRAINING /* one thread owns it, and waits for its readers without the mutex */
} slot_state;

typedef struct {
    slot_state state;
    texture_description description;
    uint64_t texture;
    uint64_t leases;
    uint64_t last_lease; /* the pool's count of leases then */
    cuda_event *readers; /* the ends of the work of returned leases, the oldest first */
    size_t reader_count;
    bool unknown_readers; /* one could not be marked, so only an idle GPU is safe */
} slot;

struct ctas_textures {
    cuda_calls cuda;
    gpu_device gpu;
    pthread_mutex_t mutex;
    pthread_cond_t changed; /* a slot has become idle or empty */
    ctas_texture_counts counts;
    size_t most;
    size_t reached; /* the slots from here on have never been used */
    slot slots[];
};

static bool start_locks(ctas_textures *pool) {
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0) return false;
    bool started = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                   pthread_cond_init(&pool->changed, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    if (started && pthread_mutex_init(&pool->mutex, NULL) != 0) {
        pthread_cond_destroy(&pool->changed);
        started = false;
    }
    return started;
}

ctas_status ctas_textures_open(ctas_textures **pool, size_t most, ctas_error *error) {
    *pool = NULL;
    if (most < 1 || most > MOST_TEXTURES)
        return ctas_fail(error, CTAS_BAD_INPUT, "a pool holds from 1 to %d textures, not %zu",
                         MOST_TEXTURES, most);
    ctas_textures *self = calloc(1, sizeof *self + most * sizeof(slot));
    if (self == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    self->most = most;
    ctas_status status = cuda_calls_load(&self->cuda, "libcuda.so.1", error);
    if (status == CTAS_OK) status = gpu_device_adopt(&self->gpu, &self->cuda, error);
    if (status == CTAS_OK && !start_locks(self)) {
        gpu_device_close(&self->gpu);
        status = ctas_fail(error, CTAS_FAILED, "cannot create the texture pool's mutex");
    }
    if (status == CTAS_OK)
        *pool = self;
    else
        free(self);
    return status;
}

/* Takes the mutex, and puts the thread in the pool's context. Call `leave` whatever it returns. */
static cuda_result enter(ctas_textures *pool) {
    pthread_mutex_lock(&pool->mutex);
    return pool->cuda.context_push(pool->gpu.context);
}

static cuda_result leave(ctas_textures *pool, cuda_result entered, cuda_result result) {
    pthread_mutex_unlock(&pool->mutex);
    cuda_context ours = NULL;
    const cuda_result left = entered == 0 ? pool->cuda.context_pop(&ours) : entered;
    return result != 0 ? result : left;
}

static cuda_result destroy(ctas_textures *pool, slot *it) {
    for (size_t i = 0; i < it->reader_count; i++) pool->cuda.event_destroy(it->readers[i]);
    free((void *)it->readers);
    const cuda_result result = pool->cuda.texture_destroy(it->texture);
    *it = (slot){0};
    pool->counts.destroyed++;
    return result;
}

void ctas_textures_close(ctas_textures *pool) {
    if (pool == NULL) return;
    const cuda_result entered = enter(pool);
    pool->cuda.synchronize();
    for (size_t i = 0; i < pool->reached; i++)
        if (pool->slots[i].state != EMPTY) destroy(pool, &pool->slots[i]);
    leave(pool, entered, 0);
    gpu_device_close(&pool->gpu);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

static bool is_idle(const slot *it) {
    return it->state == LIVE && it->leases == 0;
}

/* Empties an idle slot. It lets go of the mutex meanwhile, so every other slot may change. */
static cuda_result evict(ctas_textures *pool, slot *it) {
    it->state = DRAINING;
    pthread_mutex_unlock(&pool->mutex);
    cuda_result result = it->unknown_readers ? pool->cuda.synchronize() : 0;
    for (size_t i = 0; i < it->reader_count && result == 0; i++)
        result = pool->cuda.event_synchronize(it->readers[i]);
    pthread_mutex_lock(&pool->mutex);
    it->state = LIVE;
    pthread_cond_broadcast(&pool->changed);
    return result == 0 ? destroy(pool, it) : result;
}

/* The slot that has this texture, or else an empty one, or else the idle one that was leased
   longest ago, or else NULL. */
static slot *best_slot(ctas_textures *pool, const texture_description *wanted) {
    slot *empty = NULL, *oldest = NULL;
    for (slot *it = pool->slots; it < pool->slots + pool->reached; it++) {
        if (it->state == LIVE && texture_same(&it->description, wanted)) return it;
        if (it->state == EMPTY) empty = it;
        if (is_idle(it) && (oldest == NULL || it->last_lease < oldest->last_lease)) oldest = it;
    }
    if (empty == NULL && pool->reached < pool->most) empty = &pool->slots[pool->reached++];
    return empty != NULL ? empty : oldest;
}

static cuda_result create(ctas_textures *pool, slot *it, const texture_description *wanted) {
    const cuda_result result =
        pool->cuda.texture_create(&it->texture, &wanted->resource, &wanted->sampling, NULL);
    if (result != 0) return result;
    it->state = LIVE;
    it->description = *wanted;
    pool->counts.created++;
    return 0;
}

static struct timespec deadline_in(uint32_t ms) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64_t ns = time.tv_nsec + (int64_t)ms * 1000000;
    return (struct timespec){time.tv_sec + ns / 1000000000, ns % 1000000000};
}

/* `*found` is NULL if patience ran out. */
static cuda_result find_or_create(ctas_textures *pool, const texture_description *wanted,
                                  uint32_t patience_ms, slot **found) {
    const struct timespec deadline = deadline_in(patience_ms);
    cuda_result result = 0;
    for (bool patient = true; result == 0;) {
        slot *it = *found = best_slot(pool, wanted);
        if (it == NULL && !patient) break;
        if (it == NULL)
            patient = pthread_cond_timedwait(&pool->changed, &pool->mutex, &deadline) == 0;
        else if (it->state == EMPTY)
            return create(pool, it, wanted);
        else if (texture_same(&it->description, wanted))
            break;
        else
            result = evict(pool, it);
    }
    return result;
}

ctas_status ctas_textures_lease(ctas_textures *pool, const ctas_texture_spec *spec,
                                uint32_t patience_ms, uint64_t *texture, ctas_error *error) {
    *texture = 0;
    texture_description wanted;
    const ctas_status status = texture_describe(spec, &wanted, error);
    if (status != CTAS_OK) return status;

    slot *found = NULL;
    const cuda_result entered = enter(pool);
    cuda_result result =
        entered == 0 ? find_or_create(pool, &wanted, patience_ms, &found) : entered;
    if (result == 0 && found != NULL) {
        found->leases++;
        found->last_lease = ++pool->counts.leases;
        *texture = found->texture;
    }
    result = leave(pool, entered, result);
    if (result == 0 && found == NULL)
        return ctas_fail(error, CTAS_FAILED,
                         "all %zu textures of the pool are in use, and none became free in %" PRIu32
                         " ms",
                         pool->most, patience_ms);
    return cuda_check(&pool->cuda, result, "lease a texture", error);
}

/* Marks the end of the stream's work with the oldest event, if that has passed, or a new one. */
static cuda_result add_reader(const cuda_calls *cuda, slot *it, cuda_stream stream) {
    const size_t count = it->reader_count;
    cuda_result result = count > 0 ? cuda->event_query(it->readers[0]) : CUDA_NOT_READY;
    if (result == 0) {
        cuda_event passed = it->readers[0];
        memmove((void *)it->readers, (void *)(it->readers + 1), (count - 1) * sizeof(cuda_event));
        it->readers[count - 1] = passed;
    } else if (result == CUDA_NOT_READY) {
        cuda_event *grown = (cuda_event *)realloc((void *)it->readers, (count + 1) * sizeof *grown);
        if (grown == NULL) return CUDA_OUT_OF_MEMORY;
        it->readers = grown;
        result = cuda->event_create(&grown[count], CUDA_EVENT_NO_TIMING);
        it->reader_count += result == 0;
    }
    return result == 0 ? cuda->event_record(it->readers[it->reader_count - 1], stream) : result;
}

static slot *leased_slot(ctas_textures *pool, uint64_t texture) {
    for (slot *it = pool->slots; it < pool->slots + pool->reached; it++)
        if (it->leases > 0 && it->texture == texture) return it;
    return NULL;
}

ctas_status ctas_textures_return(ctas_textures *pool, uint64_t texture, void *stream,
                                 ctas_error *error) {
    const cuda_result entered = enter(pool);
    cuda_result result = entered;
    slot *it = leased_slot(pool, texture);
    if (it != NULL) {
        if (result == 0) result = add_reader(&pool->cuda, it, stream);
        it->unknown_readers |= result != 0;
        if (--it->leases == 0) pthread_cond_broadcast(&pool->changed);
    }
    result = leave(pool, entered, result);
    if (it == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "texture %" PRIu64 " is not on lease from this pool", texture);
    return cuda_check(&pool->cuda, result, "return a texture", error);
}

ctas_status ctas_textures_clear(ctas_textures *pool, ctas_error *error) {
    const cuda_result entered = enter(pool);
    cuda_result result = entered;
    for (slot *it = pool->slots; it < pool->slots + pool->reached && result == 0; it++) {
        while (it->state == DRAINING) pthread_cond_wait(&pool->changed, &pool->mutex);
        if (is_idle(it)) result = evict(pool, it);
    }
    return cuda_check(&pool->cuda, leave(pool, entered, result), "clear a texture pool", error);
}

ctas_texture_counts ctas_textures_counts(ctas_textures *pool) {
    pthread_mutex_lock(&pool->mutex);
    const ctas_texture_counts counts = pool->counts;
    pthread_mutex_unlock(&pool->mutex);
    return counts;
}
