#include "tune/measure.h"

#include "capture/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WARM_UP_ROUNDS = 3 };

typedef struct {
    cuda_address pristine;
    cuda_address working; /* but a symbol lives in each candidate's module */
    void *expected;       /* what the original left */
    bool written;         /* by some candidate, so each run needs it afresh */
} buffer;

typedef struct {
    tune_candidate *candidate;
    cuda_module module;
    cuda_function function;
    cuda_event start, end;
    cuda_address at[TUNE_MOST_DATA];
    double *times_us;
} runner;

typedef struct {
    const cuda_calls *cuda;
    const tune_launch *launch;
    cuda_stream stream;
    cuda_address filler; /* twice the L2 */
    size_t l2_bytes;
    void *got; /* as large as any buffer */
    buffer buffers[TUNE_MOST_DATA];
    runner *runners;
    size_t count;
} bench;

static ctas_status open_buffer(const cuda_calls *cuda, const tune_data *data, buffer *made,
                               ctas_error *error) {
    made->expected = malloc(data->bytes);
    if (made->expected == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    cuda_address address = 0;
    cuda_result result = cuda->memory_allocate(&address, data->bytes);
    if (result == 0) made->pristine = address;
    if (result == 0) result = cuda->memory_allocate(&address, data->bytes);
    if (result == 0) made->working = address;
    if (result == 0) result = cuda->copy_to_device(made->pristine, data->values, data->bytes);
    return cuda_check(cuda, result, "put two copies of each buffer on the GPU", error);
}

static ctas_status open_bench(bench *b, ctas_error *error) {
    cuda_result result = b->cuda->stream_create(&b->stream, 0, 0);
    if (result == 0) result = b->cuda->memory_allocate(&b->filler, 2 * b->l2_bytes);
    ctas_status status = cuda_check(b->cuda, result, "prepare the GPU", error);
    size_t largest = 1;
    for (size_t i = 0; i < b->launch->count && status == CTAS_OK; i++) {
        const tune_data *data = &b->launch->data[i];
        if (data->is_buffer) status = open_buffer(b->cuda, data, &b->buffers[i], error);
        if (data->bytes > largest) largest = data->bytes;
    }
    b->got = malloc(largest);
    return b->got != NULL ? status : ctas_fail(error, CTAS_FAILED, "out of memory");
}

static void close_bench(bench *b) {
    for (runner *r = b->runners; r < b->runners + b->count; r++) {
        if (r->start != NULL) b->cuda->event_destroy(r->start);
        if (r->end != NULL) b->cuda->event_destroy(r->end);
        if (r->module != NULL) b->cuda->module_unload(r->module);
        free(r->times_us);
    }
    for (buffer *held = b->buffers; held < b->buffers + b->launch->count; held++) {
        if (held->pristine != 0) b->cuda->memory_free(held->pristine);
        if (held->working != 0) b->cuda->memory_free(held->working);
        free(held->expected);
    }
    if (b->filler != 0) b->cuda->memory_free(b->filler);
    if (b->stream != NULL) b->cuda->stream_destroy(b->stream);
    free(b->got);
    free(b->runners);
}

static ctas_status locate_data(const bench *b, runner *r, ctas_error *error) {
    for (size_t i = 0; i < b->launch->count; i++) {
        const tune_data *data = &b->launch->data[i];
        r->at[i] = b->buffers[i].working;
        if (data->symbol[0] == '\0') continue;
        size_t bytes = 0;
        if (b->cuda->module_global(&r->at[i], &bytes, r->module, data->symbol) != 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "the file has no device variable called %s",
                             data->symbol);
        if (bytes < data->bytes)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s has %zu bytes, but is given %zu",
                             data->symbol, bytes, data->bytes);
    }
    return CTAS_OK;
}

static ctas_status load(const bench *b, runner *r, ctas_error *error) {
    const cuda_calls *cuda = b->cuda;
    tune_candidate *candidate = r->candidate;
    cuda_result result = cuda->module_load(&r->module, candidate->image, 0, NULL, NULL);
    if (result == 0) result = cuda->module_function(&r->function, r->module, candidate->entry.text);
    if (result == 0)
        result = cuda->function_get(&candidate->regs, CUDA_FUNCTION_REGISTERS, r->function);
    if (result == 0) result = cuda->event_create(&r->start, 0);
    if (result == 0) result = cuda->event_create(&r->end, 0);
    const ctas_status status = cuda_check(cuda, result, "load the kernel", error);
    return status == CTAS_OK ? locate_data(b, r, error) : status;
}

static cuda_result restore_inputs(const bench *b, const runner *r, bool all) {
    cuda_result result = 0;
    for (size_t i = 0; i < b->launch->count && result == 0; i++)
        if (b->launch->data[i].is_buffer && (all || b->buffers[i].written))
            result = b->cuda->copy_on_device(r->at[i], b->buffers[i].pristine,
                                             b->launch->data[i].bytes, b->stream);
    return result;
}

static cuda_result start_kernel(const bench *b, runner *r) {
    void *parameters[TUNE_MOST_DATA];
    size_t count = 0;
    for (size_t i = 0; i < b->launch->count; i++) {
        const tune_data *data = &b->launch->data[i];
        if (data->symbol[0] == '\0')
            parameters[count++] = data->is_buffer ? &r->at[i] : data->values;
    }
    cuda_launch launch = r->candidate->shape;
    launch.stream = b->stream;
    return b->cuda->launch(&launch, r->function, parameters, NULL);
}

/* A launch that the GPU turns down is a verdict. A fault while it runs spoils the context, and so
   is a failure. */
static ctas_status run_once(const bench *b, runner *r, ctas_error *error) {
    const cuda_calls *cuda = b->cuda;
    tune_candidate *candidate = r->candidate;
    const ctas_status status =
        cuda_check(cuda, restore_inputs(b, r, true), "copy the inputs", error);
    if (status != CTAS_OK) return status;
    const char *doing = "have that much shared memory";
    cuda_result result = cuda->function_set(r->function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED,
                                            (int)candidate->shape.shared_bytes);
    if (result == 0) {
        doing = "launch it";
        result = start_kernel(b, r);
    }
    candidate->verdict = cuda_check(cuda, result, doing, &candidate->why) ? TUNE_UNFIT : TUNE_EQUAL;
    ctas_error cause;
    if (cuda_check(cuda, cuda->synchronize(), "run", &cause) == CTAS_OK) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED, "%s: %s; are the buffers large enough?",
                     tune_variant_name(candidate->variant).text, cause.message);
}

static ctas_status fetch(const bench *b, const runner *r, size_t i, void *to, ctas_error *error) {
    return cuda_check(b->cuda, b->cuda->copy_to_host(to, r->at[i], b->launch->data[i].bytes),
                      "fetch the results", error);
}

static ctas_status check(const bench *b, runner *r, ctas_error *error) {
    tune_candidate *candidate = r->candidate;
    ctas_status status = run_once(b, r, error);
    for (size_t i = 0; i < b->launch->count; i++) {
        if (status != CTAS_OK || candidate->verdict != TUNE_EQUAL) break;
        if (!b->launch->data[i].is_buffer) continue;
        status = fetch(b, r, i, b->got, error);
        if (status == CTAS_OK &&
            tune_launch_compare(b->launch, i, b->buffers[i].expected, b->got, &candidate->why))
            candidate->verdict = TUNE_DIFFERS;
    }
    return status;
}

static ctas_status learn_from_original(bench *b, ctas_error *error) {
    runner *r = b->runners;
    const tune_candidate *original = r->candidate;
    ctas_status status = run_once(b, r, error);
    bool has_results = false;
    for (size_t i = 0; i < b->launch->count && status == CTAS_OK; i++) {
        const tune_data *data = &b->launch->data[i];
        buffer *held = &b->buffers[i];
        if (!data->is_buffer) continue;
        status = fetch(b, r, i, held->expected, error);
        held->written = status == CTAS_OK && memcmp(held->expected, data->values, data->bytes) != 0;
        has_results |= held->written && !data->unchecked;
    }
    if (status == CTAS_OK && original->verdict == TUNE_EQUAL) status = check(b, r, error);
    if (status != CTAS_OK) return status;
    if (original->verdict == TUNE_UNFIT)
        return ctas_fail(error, CTAS_BAD_INPUT, "the original: %s", original->why.message);
    if (original->verdict == TUNE_DIFFERS)
        return ctas_fail(error, CTAS_FAILED,
                         "the original does not repeat its own results: %s; if atomics are the "
                         "cause, give --tolerance or --unchecked",
                         original->why.message);
    if (has_results) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "the original changes no checked buffer, so there is nothing to compare");
}

static ctas_status check_all(bench *b, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (runner *r = b->runners; r < b->runners + b->count && status == CTAS_OK; r++) {
        tune_candidate *candidate = r->candidate;
        if (candidate->verdict != TUNE_UNTRIED) continue;
        if (tune_variant_shape(b->launch, candidate->variant, &candidate->shape, &candidate->why)) {
            candidate->verdict = TUNE_UNFIT;
            continue;
        }
        status = load(b, r, error);
        if (status == CTAS_OK)
            status = r == b->runners ? learn_from_original(b, error) : check(b, r, error);
    }
    return status;
}

/* The copy that empties the L2 also keeps the GPU busy while the host queues the rest, so the time
   between the events holds none of the host's. */
static cuda_result queue_timed_run(const bench *b, runner *r) {
    const cuda_calls *cuda = b->cuda;
    cuda_result result = restore_inputs(b, r, false);
    if (result == 0)
        result = cuda->copy_on_device(b->filler, b->filler + b->l2_bytes, b->l2_bytes, b->stream);
    if (result == 0) result = cuda->event_record(r->start, b->stream);
    if (result == 0) result = start_kernel(b, r);
    return result == 0 ? cuda->event_record(r->end, b->stream) : result;
}

static cuda_result time_round(const bench *b, uint32_t round) {
    cuda_result result = 0;
    for (size_t turn = 0; turn < b->count && result == 0; turn++) {
        runner *r = &b->runners[(round + turn) % b->count];
        if (r->times_us != NULL) result = queue_timed_run(b, r);
    }
    if (result == 0) result = b->cuda->synchronize();
    for (runner *r = b->runners; r < b->runners + b->count && result == 0; r++) {
        if (r->times_us == NULL) continue;
        float ms = 0;
        result = b->cuda->event_elapsed(&ms, r->start, r->end);
        r->times_us[round] = 1000.0 * ms;
    }
    return result;
}

static ctas_status time_all(const bench *b, uint32_t runs, ctas_error *error) {
    for (runner *r = b->runners; r < b->runners + b->count; r++) {
        if (r->candidate->verdict != TUNE_EQUAL) continue;
        r->times_us = calloc(WARM_UP_ROUNDS + runs, sizeof *r->times_us);
        if (r->times_us == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    }
    cuda_result result = 0;
    for (uint32_t round = 0; round < WARM_UP_ROUNDS + runs && result == 0; round++)
        result = time_round(b, round);
    for (runner *r = b->runners; r < b->runners + b->count; r++) {
        if (r->times_us == NULL) continue;
        const sample_summary summary = summarise(r->times_us + WARM_UP_ROUNDS, runs);
        r->candidate->median_us = summary.median;
        r->candidate->spread = summary.spread;
    }
    return cuda_check(b->cuda, result, "time the kernels", error);
}

ctas_status tune_measure(const gpu_device *device, const tune_launch *launch,
                         tune_candidate *candidates, size_t count, uint32_t runs,
                         ctas_error *error) {
    bench b = {
        .cuda = device->cuda, .launch = launch, .l2_bytes = device->l2_bytes, .count = count};
    b.runners = calloc(count, sizeof *b.runners);
    if (b.runners == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (size_t i = 0; i < count; i++) b.runners[i].candidate = &candidates[i];
    ctas_status status = open_bench(&b, error);
    if (status == CTAS_OK) status = check_all(&b, error);
    if (status == CTAS_OK && runs > 0) status = time_all(&b, runs, error);
    close_bench(&b);
    return status;
}

const tune_candidate *tune_best(const tune_candidate *candidates, size_t count) {
    const tune_candidate *original = candidates, *best = original;
    for (const tune_candidate *other = candidates + 1; other < candidates + count; other++) {
        const double margin = 1 + fmax(original->spread, other->spread);
        if (other->verdict == TUNE_EQUAL && other->median_us < best->median_us &&
            other->median_us * margin < original->median_us)
            best = other;
    }
    return best;
}

const char *tune_verdict_name(tune_verdict verdict) {
    static const char *const names[] = {"untried", "refused", "unfit", "differs", "equal"};
    return names[verdict];
}
