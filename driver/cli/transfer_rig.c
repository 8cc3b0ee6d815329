#include "cli/transfer_rig.h"

#include <inttypes.h>
#include <math.h>

enum {
    BLOCK_BYTES = TRANSFER_BLOCK_WORDS * sizeof(uint32_t),
    TRIAL_ROUNDS = 4096,
    FACTOR = 1664525
};

ctas_status transfer_rig_open(transfer_rig *self, ctas_runtime *runtime,
                              const transfer_kernels *kernels, uint32_t mib, ctas_error *error) {
    *self = (transfer_rig){
        .runtime = runtime, .kernels = kernels, .cuda = &runtime_context_of(runtime)->cuda};
    const size_t bytes = (size_t)mib << 20;
    const cuda_result result =
        self->cuda->stream_create(&self->stream, CUDA_STREAM_NON_BLOCKING, 0);
    ctas_status status = cuda_check(self->cuda, result, "create a stream", error);
    if (status == CTAS_OK) status = ctas_buffer_open(&self->in, bytes, error);
    if (status == CTAS_OK) status = ctas_buffer_open(&self->out, bytes, error);
    if (status == CTAS_OK)
        self->spec = (transfer_spec){ctas_buffer_device(self->in), ctas_buffer_device(self->out),
                                     (uint32_t)(bytes / BLOCK_BYTES), .factor = FACTOR};
    return status;
}

static void unload(transfer_rig *self) {
    ctas_pipeline_close(self->chosen);
    ctas_pipeline_close(self->given);
    if (self->problem.handle != NULL) self->kernels->teardown(self->problem.handle);
    self->chosen = self->given = NULL;
    self->problem.handle = NULL;
}

void transfer_rig_close(transfer_rig *self) {
    unload(self);
    ctas_buffer_close(self->in);
    ctas_buffer_close(self->out);
    if (self->stream != NULL) self->cuda->stream_destroy(self->stream);
}

static ctas_status launch(const transfer_rig *self, ctas_error *error) {
    const ctas_launch whole = {.stream = self->stream, .carveout = CTAS_CARVEOUT_DEFAULT};
    return self->problem.job.launch(self->problem.job.kernel, &whole, error);
}

/* The time is the least of a few launches, of which the first also warms up. */
static ctas_status load_kernel(transfer_rig *self, uint32_t rounds, double *us, ctas_error *error) {
    unload(self);
    self->spec.rounds = rounds;
    ctas_status status = self->kernels->setup(self->spec, &self->problem, error);
    *us = INFINITY;
    for (int run = 0; run < 3 && status == CTAS_OK; run++) {
        const double start_us = host_clock_us();
        status = launch(self, error);
        if (status == CTAS_OK)
            status = cuda_check(self->cuda, self->cuda->stream_synchronize(self->stream),
                                "run the kernel", error);
        *us = fmin(*us, host_clock_us() - start_us);
    }
    return status;
}

ctas_status transfer_rig_load(transfer_rig *self, double balance, uint32_t reach, double *kernel_us,
                              ctas_error *error) {
    const ctas_gpu *gpu = &runtime_context_of(self->runtime)->gpu;
    const double wanted_us = balance * (double)ctas_buffer_size(self->in) / gpu->host_gbps / 1000;
    self->spec.reach = reach;
    ctas_status status = load_kernel(self, balance > 0 ? TRIAL_ROUNDS : 0, kernel_us, error);
    for (int step = 0; step < 2 && balance > 0 && status == CTAS_OK; step++)
        status =
            load_kernel(self, (uint32_t)fmin(self->spec.rounds * wanted_us / *kernel_us + 1, 1e6),
                        kernel_us, error);

    const size_t halo = reach * sizeof(uint32_t);
    const ctas_footprint parts[] = {
        {self->in, CTAS_READ, BLOCK_BYTES, .halo_before = halo, .halo_after = halo},
        {self->out, CTAS_OVERWRITE, .stride = BLOCK_BYTES}};
    const ctas_job *job = &self->problem.job;
    if (status == CTAS_OK)
        status = ctas_pipeline_open(&self->chosen, self->runtime, job, parts, 2, error);
    if (status == CTAS_OK)
        status = ctas_pipeline_open(&self->given, self->runtime, job, parts, 2, error);
    return status;
}

/* On the buffers' memory, but without their knowledge. */
static ctas_status run_by_hand(const transfer_rig *self, ctas_error *error) {
    const cuda_calls *cuda = self->cuda;
    const size_t bytes = ctas_buffer_size(self->in);
    cuda_result result = cuda->copy_to_device_async(
        (uintptr_t)self->spec.in, ctas_buffer_host(self->in), bytes, self->stream);
    const ctas_status status = result == 0 ? launch(self, error) : CTAS_OK;
    if (status != CTAS_OK) return status;
    if (result == 0)
        result = cuda->copy_to_host_async(ctas_buffer_host(self->out), (uintptr_t)self->spec.out,
                                          bytes, self->stream);
    if (result == 0) result = cuda->stream_synchronize(self->stream);
    return cuda_check(cuda, result, "copy by hand", error);
}

static ctas_status run_copies_only(const transfer_rig *self, ctas_error *error) {
    const cuda_calls *cuda = self->cuda;
    const size_t bytes = ctas_buffer_size(self->in);
    cuda_stream other = runtime_context_of(self->runtime)->streams[1];
    cuda_result result = cuda->copy_to_device_async(
        (uintptr_t)self->spec.in, ctas_buffer_host(self->in), bytes, self->stream);
    if (result == 0)
        result = cuda->copy_to_host_async(ctas_buffer_host(self->out), (uintptr_t)self->spec.out,
                                          bytes, other);
    if (result == 0) result = cuda->synchronize();
    return cuda_check(cuda, result, "copy both ways", error);
}

static ctas_status run_on_device(const transfer_rig *self, transfer_way way, ctas_error *error) {
    if (way.kind != TRANSFER_BY_BUFFERS)
        return ctas_pipeline_run(way.kind == TRANSFER_CHOSEN ? self->chosen : self->given,
                                 self->stream, error);
    ctas_status status =
        ctas_buffer_on_device(self->in, CTAS_READ, 0, CTAS_ALL, self->stream, error);
    if (status == CTAS_OK)
        status = ctas_buffer_on_device(self->out, CTAS_OVERWRITE, 0, CTAS_ALL, self->stream, error);
    return status == CTAS_OK ? launch(self, error) : status;
}

static ctas_status run_with_buffers(const transfer_rig *self, transfer_way way, ctas_error *error) {
    ctas_status status = ctas_buffer_on_host(self->in, CTAS_UPDATE, 0, CTAS_ALL, error);
    if (status == CTAS_OK) status = run_on_device(self, way, error);
    return status == CTAS_OK ? ctas_buffer_on_host(self->out, CTAS_READ, 0, CTAS_ALL, error)
                             : status;
}

ctas_status transfer_rig_time(transfer_rig *self, transfer_way way, double *us, ctas_error *error) {
    ctas_status status = ctas_pipeline_set(self->given, way.streams, way.chunks, error);
    const double start_us = host_clock_us();
    if (status == CTAS_OK)
        status = way.kind == TRANSFER_BY_HAND       ? run_by_hand(self, error)
                 : way.kind == TRANSFER_COPIES_ONLY ? run_copies_only(self, error)
                                                    : run_with_buffers(self, way, error);
    *us = host_clock_us() - start_us;
    return status;
}

static ctas_status compare(const transfer_rig *self, size_t words, ctas_error *error) {
    const uint32_t *in = ctas_buffer_host(self->in), *out = ctas_buffer_host(self->out);
    const size_t reach = self->spec.reach;
    uint32_t times = 1, plus = 0;
    for (uint32_t round = 0; round < self->spec.rounds; round++) {
        times *= FACTOR;
        plus = plus * FACTOR + 1;
    }
    for (size_t i = 0; i < words; i++) {
        const uint32_t around =
            (i >= reach ? in[i - reach] : 0) + (i + reach < words ? in[i + reach] : 0);
        const uint32_t expected = (in[i] + around) * times + plus;
        if (out[i] != expected)
            return ctas_fail(error, CTAS_FAILED,
                             "word %zu of the output is %" PRIu32 ", but the CPU gives %" PRIu32, i,
                             out[i], expected);
    }
    return CTAS_OK;
}

ctas_status transfer_rig_check(transfer_rig *self, transfer_way way, double *us,
                               ctas_error *error) {
    const size_t words = ctas_buffer_size(self->in) / sizeof(uint32_t);
    uint32_t *in = ctas_buffer_host(self->in);
    ctas_status status = ctas_buffer_on_host(self->in, CTAS_OVERWRITE, 0, CTAS_ALL, error);
    if (status != CTAS_OK) return status;
    const uint32_t salt = ++self->fills;
    for (size_t i = 0; i < words; i++) in[i] = (uint32_t)i * 2654435761U + salt;
    status = transfer_rig_time(self, way, us, error);
    return status == CTAS_OK ? compare(self, words, error) : status;
}
