/* The rules that any run of a workload obeys, whatever placed its CTAs. They use nothing but the
   table, so they judge silicon and the model alike. */
#include "check/recording_state.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SLOTS = 32 };

static const ctas_kernel *kernel_at(const ctas_recording *recording, size_t position) {
    return ctas_workload_kernel(recording->workload, position);
}

static ctas_status check_each_cta_ran_once(const ctas_recording *recording, size_t k,
                                           ctas_error *error) {
    const recorded_kernel *ran = &recording->kernels[k];
    const ctas_kernel *kernel = kernel_at(recording, k);
    if (ran->repeats)
        return ctas_fail(error, CTAS_FAILED,
                         "CTA %" PRIu32 " of kernel %zu (%s) ran more than once", ran->repeated_cta,
                         k, kernel->name);
    if (ran->rows == kernel->ctas) return CTAS_OK;
    uint32_t cta = 0;
    while (recorded_has_cta(ran, cta)) cta++;
    return ctas_fail(error, CTAS_FAILED,
                     "CTA %" PRIu32 " of kernel %zu (%s) never ran; %" PRIu64 " of its %" PRIu32
                     " did",
                     cta, k, kernel->name, ran->rows, kernel->ctas);
}

static ctas_status check_follows(const ctas_recording *recording, size_t k, size_t earlier,
                                 double overlap_ns, const char *why, ctas_error *error) {
    const uint64_t start_ns = recording->kernels[k].start_ns;
    const uint64_t end_ns = recording->kernels[earlier].end_ns;
    if (start_ns >= end_ns || (double)(end_ns - start_ns) <= overlap_ns) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED,
                     "kernel %zu (%s) starts at %" PRIu64 " ns, but kernel %zu (%s), %s, ends at "
                     "%" PRIu64 " ns",
                     k, kernel_at(recording, k)->name, start_ns, earlier,
                     kernel_at(recording, earlier)->name, why, end_ns);
}

/* A negative gap permits an overlap. A run rounds it to its clock and the table to nanoseconds. */
static double permitted_overlap_ns(const ctas_kernel *kernel, const ctas_gpu *gpu) {
    if (!kernel->has_gap || kernel->gap_us >= 0) return 0;
    return ceil(-kernel->gap_us * 1000 + 1000 / gpu->clock_mhz) + 1;
}

/* `latest` holds, by stream, one more than the position of the last kernel seen. */
static ctas_status check_waited(const ctas_recording *recording, size_t k, size_t *latest,
                                ctas_error *error) {
    const ctas_kernel *kernel = kernel_at(recording, k);
    ctas_status status = CTAS_OK;
    if (latest[kernel->stream] > 0)
        status = check_follows(recording, k, latest[kernel->stream] - 1,
                               permitted_overlap_ns(kernel, recording->gpu),
                               "before it in its stream", error);
    latest[kernel->stream] = k + 1;
    for (size_t i = 0; i < kernel->after_count && status == CTAS_OK; i++)
        status = check_follows(recording, k, kernel->after[i], 0, "which it is \"after\"", error);
    return status;
}

/* The CTAs on one SM at one moment. */
typedef struct {
    const ctas_recording *recording;
    const ctas_occupancy *needs; /* by kernel */
    uint32_t sm;
    const recorded_stay *stays[MOST_SLOTS + 1];
    uint32_t count;
} residents;

/* What ends at a moment makes room for what starts at it: a clock's step can hide the gap. */
static void admit(residents *on, const recorded_stay *arrival) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < on->count; i++)
        if (on->stays[i]->end_ns > arrival->start_ns) on->stays[kept++] = on->stays[i];
    on->stays[kept] = arrival;
    on->count = kept + 1;
}

typedef struct {
    const char *what;
    uint64_t held;
    uint64_t supply;
} resource;

static ctas_status check_capacity(const residents *on, const recorded_stay *arrival,
                                  ctas_error *error) {
    ctas_occupancy sum = {0};
    uint32_t registers = 0;
    uint32_t own_warps = 0;
    for (uint32_t i = 0; i < on->count; i++) {
        const ctas_occupancy *need = &on->needs[on->stays[i]->kernel];
        sum.warps += need->warps;
        sum.shared_bytes += need->shared_bytes;
        sum.barriers += need->barriers;
        registers += need->warps * need->regs_per_warp;
        if (on->stays[i]->kernel == arrival->kernel) own_warps += need->warps;
    }
    /* A table does not say which partition a warp is in, so they bind only kernel by kernel. */
    const ctas_gpu *gpu = on->recording->gpu;
    const uint32_t regs_per_warp = on->needs[arrival->kernel].regs_per_warp;
    const uint32_t warps_per_partition =
        gpu->regs_per_sm / gpu->partitions / (regs_per_warp > 0 ? regs_per_warp : 1);
    const resource resources[] = {
        {"CTA slots", on->count, gpu->ctas_per_sm < MOST_SLOTS ? gpu->ctas_per_sm : MOST_SLOTS},
        {"warps", sum.warps, gpu->warps_per_sm},
        {"registers", registers, gpu->regs_per_sm},
        {"places for that kernel's warps in the register partitions", own_warps,
         (uint64_t)warps_per_partition * gpu->partitions},
        {"bytes of shared memory", sum.shared_bytes, gpu->carveouts[gpu->carveout_count - 1]},
        {"barriers", sum.barriers, gpu->barriers_per_sm},
    };
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        if (resources[i].held <= resources[i].supply) continue;
        return ctas_fail(error, CTAS_FAILED,
                         "when CTA %" PRIu32 " of kernel %" PRIu32 " (%s) starts at %" PRIu64
                         " ns, SM %" PRIu32 " needs %" PRIu64 " %s, but %s has %" PRIu64,
                         arrival->cta, arrival->kernel,
                         kernel_at(on->recording, arrival->kernel)->name, arrival->start_ns, on->sm,
                         resources[i].held, resources[i].what, gpu->name, resources[i].supply);
    }
    return CTAS_OK;
}

static int compare_u64(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_start_then_end(const void *left, const void *right) {
    const recorded_stay *a = left;
    const recorded_stay *b = right;
    if (a->start_ns != b->start_ns) return compare_u64(a->start_ns, b->start_ns);
    if (a->end_ns != b->end_ns) return compare_u64(a->end_ns, b->end_ns);
    return compare_u64((uint64_t)a->kernel << 32 | a->cta, (uint64_t)b->kernel << 32 | b->cta);
}

static ctas_status check_sm(ctas_recording *recording, const ctas_occupancy *needs, uint32_t id,
                            ctas_error *error) {
    recorded_stay *stays = recording->stays[id].items;
    const size_t count = recording->stays[id].count;
    if (count == 0) return CTAS_OK;
    qsort(stays, count, sizeof *stays, by_start_then_end);
    residents on = {.recording = recording, .needs = needs, .sm = id};
    ctas_status status = CTAS_OK;
    for (size_t i = 0; i < count && status == CTAS_OK; i++) {
        admit(&on, &stays[i]);
        status = check_capacity(&on, &stays[i], error);
    }
    return status;
}

static ctas_status find_need(const ctas_recording *recording, size_t k, ctas_occupancy *need,
                             ctas_error *error) {
    const ctas_kernel *kernel = kernel_at(recording, k);
    ctas_error cause;
    if (ctas_occupancy_of(recording->gpu, &kernel->shape, need, &cause) == CTAS_OK) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED, "kernel %zu (%s) cannot have run: %s", k, kernel->name,
                     cause.message);
}

ctas_status ctas_recording_check(ctas_recording *recording, ctas_error *error) {
    const size_t count = recording->kernel_count;
    ctas_occupancy *needs = calloc(count + 1, sizeof *needs);
    size_t *latest = calloc(ctas_workload_streams(recording->workload) + 1, sizeof *latest);
    if (needs == NULL || latest == NULL) {
        free(needs);
        free(latest);
        return ctas_fail(error, CTAS_FAILED, "out of memory for the check");
    }
    ctas_status status = CTAS_OK;
    for (size_t k = 0; k < count && status == CTAS_OK; k++) {
        status = check_each_cta_ran_once(recording, k, error);
        if (status == CTAS_OK) status = check_waited(recording, k, latest, error);
        if (status == CTAS_OK) status = find_need(recording, k, &needs[k], error);
    }
    for (uint32_t sm = 0; sm < recording->gpu->sms && status == CTAS_OK; sm++)
        status = check_sm(recording, needs, sm, error);
    free(needs);
    free(latest);
    return status;
}
