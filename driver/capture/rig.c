#include "capture/rig.h"

#include "plan/carveout.h"

#include <inttypes.h>
#include <time.h>

/* A run whose CTAs were not all seated is made again, with spare CTAs, at most this often. */
enum { MOST_RETRIES = 3 };

/* For some milliseconds after gigabytes are freed, kernels that stream from DRAM run a fifth
 * slower. */
static const struct timespec settling_time = {.tv_nsec = 20000000};

typedef struct {
    ctas_launch_state states[2];
    ctas_gate gate;
} rig_memory;

rig_kernel rig_kernel_of(const ctas_kernel_entry *entry, const ctas_problem *problem, double size) {
    const uint32_t *grid = problem->job.grid;
    rig_kernel kernel = {entry, *problem, size, grid[0] * grid[1] * grid[2]};
    kernel.problem.job.name = entry->name;
    return kernel;
}

ctas_status rig_kernel_open(rig_kernel *kernel, const ctas_kernel_entry *entry, double size,
                            ctas_error *error) {
    *kernel = (rig_kernel){0};
    ctas_problem problem;
    ctas_error cause;
    const ctas_status status = entry->setup(size, &problem, &cause);
    if (status != CTAS_OK)
        return ctas_fail(error, status, "%s at size %g: %s", entry->name, size, cause.message);
    *kernel = rig_kernel_of(entry, &problem, size);
    return CTAS_OK;
}

void rig_kernel_close(rig_kernel *kernel) {
    if (kernel->entry == NULL) return;
    kernel->entry->teardown(kernel->problem.handle);
    *kernel = (rig_kernel){0};
    nanosleep(&settling_time, NULL);
}

ctas_status rig_open(rig *self, const gpu_device *device, const ctas_gpu *gpu, ctas_error *error) {
    *self = (rig){.device = device, .gpu = gpu};
    const cuda_calls *cuda = device->cuda;
    cuda_result result = cuda->memory_allocate(&self->memory, sizeof(rig_memory));
    for (int side = 0; side < 2 && result == 0; side++)
        result = cuda->stream_create(&self->streams[side], CUDA_STREAM_NON_BLOCKING, 0);
    return cuda_check(cuda, result, "prepare to launch kernels", error);
}

void rig_close(rig *self) {
    const cuda_calls *cuda = self->device->cuda;
    rig_kernel_close(&self->flusher);
    for (int side = 0; side < 2; side++)
        if (self->streams[side] != NULL) cuda->stream_destroy(self->streams[side]);
    if (self->memory != 0) cuda->memory_free(self->memory);
}

static int sides_of(const rig_plan *plan) {
    return plan->sides[1].kernel == NULL ? 1 : 2;
}

static bool is_stopped(const rig_plan *plan, int side) {
    return side == 1 && plan->stops_partner;
}

static cuda_address state_address(const rig *self, int side) {
    return self->memory + (size_t)side * sizeof(ctas_launch_state);
}

static int32_t preference_of(const rig *self, const rig_plan *plan, int side) {
    if (plan->carveout_bytes == 0) return CTAS_CARVEOUT_DEFAULT;
    return carveout_percent_for(self->gpu, plan->sides[side].kernel->problem.job.shape.smem,
                                plan->carveout_bytes);
}

static int32_t carveout_kib_of(const rig *self, const rig_plan *plan) {
    if (plan->carveout_bytes == 0) return CTAS_CARVEOUT_DEFAULT;
    const uint32_t smem = plan->sides[0].kernel->problem.job.shape.smem;
    return (int32_t)(carveout_of_percent(self->gpu, smem, preference_of(self, plan, 0)) >> 10);
}

/* An idle GPU deals CTAs out evenly, so `limit` for each SM are enough as a rule. */
static ctas_launch launch_for(const rig *self, const rig_plan *plan, int side, uint32_t spares) {
    const uint32_t limit = plan->sides[side].limit;
    const uint32_t sms = sm_mask_count(&plan->sms);
    return (ctas_launch){.stream = self->streams[side],
                         .carveout = preference_of(self, plan, side),
                         .state = state_address(self, side),
                         .limit = limit,
                         .ctas = (limit + spares) * self->device->sms,
                         .sms = plan->sms,
                         .seats = limit * sms,
                         .blocks = plan->sides[side].blocks,
                         .gate = self->memory + offsetof(rig_memory, gate),
                         .gate_seats = (plan->sides[0].limit + plan->sides[1].limit) * sms,
                         .partner = sides_of(plan) == 2 ? state_address(self, 1 - side) : 0,
                         .stop_partner = is_stopped(plan, 1 - side)};
}

static ctas_status make_ready(const rig *self, const rig_plan *plan, ctas_error *error) {
    const cuda_calls *cuda = self->device->cuda;
    ctas_status status = CTAS_OK;
    for (int side = 0; side < sides_of(plan) && status == CTAS_OK; side++) {
        const rig_kernel *kernel = plan->sides[side].kernel;
        status = kernel->entry->reset(kernel->problem.handle, error);
    }
    if (status == CTAS_OK && plan->cold)
        status = self->flusher.problem.job.launch(self->flusher.problem.job.kernel,
                                                  &(ctas_launch){.carveout = CTAS_CARVEOUT_DEFAULT},
                                                  error);
    if (status != CTAS_OK) return status;
    cuda_result result = cuda->memory_set(self->memory, 0, sizeof(rig_memory));
    if (result == 0) result = cuda->synchronize();
    return cuda_check(cuda, result, "reset the kernel", error);
}

static ctas_status run_once(const rig *self, const rig_plan *plan, uint32_t spares,
                            rig_memory *seen, ctas_error *error) {
    const cuda_calls *cuda = self->device->cuda;
    ctas_status status = make_ready(self, plan, error);
    for (int side = 0; side < sides_of(plan) && status == CTAS_OK; side++) {
        const rig_kernel *kernel = plan->sides[side].kernel;
        const ctas_launch launch = launch_for(self, plan, side, spares);
        status = kernel->problem.job.launch(kernel->problem.job.kernel, &launch, error);
    }
    cuda_result result = cuda->synchronize(); /* even if only the first side was launched */
    if (status != CTAS_OK) return status;
    if (result == 0) result = cuda->copy_to_host(seen, self->memory, sizeof *seen);
    return cuda_check(cuda, result, "run the kernel", error);
}

/* No SM seats more than the limit, so a full gate means that every SM has exactly that. */
static bool was_seated(const rig_plan *plan, const ctas_gate *gate) {
    return plan->sides[0].limit == 0 || (gate->open_ns != 0 && gate->gave_up == 0);
}

typedef struct {
    double us[2][RIG_MOST_RUNS];
    double overlap_blocks[2][RIG_MOST_RUNS];
    double mhz[RIG_MOST_RUNS];
} run_samples;

static ctas_status take_sample(const rig_plan *plan, const rig_memory *seen, uint32_t run,
                               run_samples *samples, ctas_error *error) {
    const launch_totals totals[2] = {launch_totals_of(&seen->states[0]),
                                     launch_totals_of(&seen->states[1])};
    const uint64_t start_ns = totals[totals[1].start_ns < totals[0].start_ns].start_ns;
    samples->mhz[run] = totals[0].mhz;
    for (int side = 0; side < sides_of(plan); side++) {
        const rig_side *asked = &plan->sides[side];
        const uint32_t due = asked->blocks != 0 ? asked->blocks : asked->kernel->blocks;
        if (totals[side].blocks != due && !is_stopped(plan, side))
            return ctas_fail(error, CTAS_FAILED, "%s ran %" PRIu32 " blocks instead of %" PRIu32,
                             asked->kernel->entry->name, totals[side].blocks, due);
        const uint64_t end_ns = totals[side].end_ns;
        samples->us[side][run] = end_ns > start_ns ? (double)(end_ns - start_ns) / 1000 : 0;
        samples->overlap_blocks[side][run] = seen->states[1 - side].partner_finished;
    }
    return CTAS_OK;
}

static ctas_status check_outputs(const rig_plan *plan, ctas_error *error) {
    for (int side = 0; side < sides_of(plan); side++) {
        const rig_kernel *kernel = plan->sides[side].kernel;
        if (plan->sides[side].blocks != 0 || is_stopped(plan, side)) continue;
        ctas_error cause;
        if (kernel->entry->check(kernel->problem.handle, &cause) != CTAS_OK)
            return ctas_fail(error, CTAS_FAILED, "%s fails its check: %s", kernel->entry->name,
                             cause.message);
    }
    return CTAS_OK;
}

static ctas_status measure(rig *self, const rig_plan *plan, rig_result *result, ctas_error *error) {
    *result = (rig_result){.carveout_kib = carveout_kib_of(self, plan), .seated = true};
    run_samples samples;
    rig_memory seen = {0};
    for (uint32_t run = 0, retries = 0; run < plan->runs;) {
        ctas_status status = run_once(self, plan, retries / 2, &seen, error);
        if (status == CTAS_OK) status = take_sample(plan, &seen, run, &samples, error);
        if (status != CTAS_OK) return status;
        const bool seated = was_seated(plan, &seen.gate);
        if (!seated && retries < MOST_RETRIES) {
            retries++;
            continue;
        }
        result->seated &= seated;
        run++;
    }
    result->mhz = summarise(samples.mhz, plan->runs).median;
    for (int side = 0; side < sides_of(plan); side++) {
        rig_side_result *found = &result->sides[side];
        found->us = summarise(samples.us[side], plan->runs);
        found->overlap_blocks = summarise(samples.overlap_blocks[side], plan->runs).median;
        found->blocks = launch_totals_of(&seen.states[side]).blocks;
        for (uint32_t sm = 0; sm < CTAS_GPU_MAX_SMS; sm++)
            found->sm_blocks[sm] = seen.states[side].sm[sm].blocks;
    }
    return check_outputs(plan, error);
}

ctas_status rig_measure(rig *self, const rig_plan *plan, rig_result *result, ctas_error *error) {
    ctas_error cause;
    const ctas_status status = measure(self, plan, result, &cause);
    if (status == CTAS_OK) return CTAS_OK;
    const rig_side *sides = plan->sides;
    const char *name = sides[0].kernel->entry->name;
    if (sides[0].limit == 0) return ctas_fail(error, status, "%s, plain: %s", name, cause.message);
    if (sides_of(plan) == 1)
        return ctas_fail(error, status, "%s at %" PRIu32 " per SM: %s", name, sides[0].limit,
                         cause.message);
    return ctas_fail(error, status, "%s at %" PRIu32 " per SM beside %s at %" PRIu32 ": %s", name,
                     sides[0].limit, sides[1].kernel->entry->name, sides[1].limit, cause.message);
}
