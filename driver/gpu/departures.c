#include "gpu/departures.h"

#include <inttypes.h>
#include <math.h>

enum { WARP_THREADS = 32 };

/* A launch takes a few microseconds, and the clocks of host and GPU are matched no better. */
static const double tolerance_us = 10;

/* The kernels that depart in one way, and the one to name. */
typedef struct {
    size_t count;
    size_t example;
} kernel_tally;

static void count_kernel(kernel_tally *tally, size_t position) {
    if (tally->count++ == 0) tally->example = position;
}

static ctas_occupancy modelled(const gpu_job *job, const gpu_launch *launch) {
    ctas_occupancy occupancy;
    ctas_error admitted;
    ctas_occupancy_of(job->gpu, &launch->kernel->shape, &occupancy, &admitted);
    return occupancy;
}

static void note_shapes(const gpu_job *job, const gpu_launch_list *list,
                        const gpu_observation *seen) {
    const uint32_t unit = job->gpu->reg_unit;
    kernel_tally regs = {0};
    kernel_tally room = {0};
    for (size_t k = 0; k < list->count; k++) {
        const ctas_occupancy model = modelled(job, &list->launches[k]);
        const uint32_t regs_per_warp =
            ((uint32_t)seen[k].regs * WARP_THREADS + unit - 1) / unit * unit;
        if (regs_per_warp != model.regs_per_warp) count_kernel(&regs, k);
        if ((uint32_t)seen[k].ctas_per_sm != model.ctas_per_sm) count_kernel(&room, k);
    }
    const gpu_launch *launch = &list->launches[regs.example];
    if (regs.count > 0)
        gpu_note(&job->notes,
                 "%zu of %zu kernels took other registers than they asked for; kernel %zu (%.60s) "
                 "took %d, not %" PRIu32,
                 regs.count, list->count, regs.example, launch->kernel->name,
                 seen[regs.example].regs, launch->kernel->shape.regs);
    launch = &list->launches[room.example];
    if (room.count > 0)
        gpu_note(&job->notes,
                 "the driver and the model differ on the occupancy of %zu of %zu kernels; kernel "
                 "%zu (%.60s) has %d CTAs per SM by the driver and %" PRIu32 " by the model",
                 room.count, list->count, room.example, launch->kernel->name,
                 seen[room.example].ctas_per_sm, modelled(job, launch).ctas_per_sm);
}

/* When the kernel was due and had nothing more to wait for, leaving its gap aside. */
static double free_to_start_us(const gpu_launch_list *list, const gpu_launch *launch,
                               const gpu_observation *seen) {
    double free_us = launch->due_us - list->order[0]->due_us;
    if (launch->previous != NULL) free_us = fmax(free_us, seen[launch->previous->position].end_us);
    for (size_t i = 0; i < launch->kernel->after_count; i++)
        free_us = fmax(free_us, seen[launch->kernel->after[i]].end_us);
    return free_us;
}

static void note_lateness(const gpu_job *job, const gpu_launch_list *list,
                          const gpu_observation *seen) {
    kernel_tally late = {0};
    double worst_us = 0;
    for (size_t k = 0; k < list->count; k++) {
        const double late_us =
            seen[k].submitted_us - free_to_start_us(list, &list->launches[k], seen);
        if (late_us <= tolerance_us) continue;
        late.count++;
        if (late_us > worst_us) late.example = k;
        worst_us = fmax(worst_us, late_us);
    }
    if (late.count > 0)
        gpu_note(
            &job->notes,
            "the host submitted %zu of %zu kernels late; the worst, kernel %zu (%.60s), by %.0f us",
            late.count, list->count, late.example, list->launches[late.example].kernel->name,
            worst_us);
}

static void note_gaps(const gpu_job *job, const gpu_launch_list *list,
                      const gpu_observation *seen) {
    size_t gaps = 0;
    size_t spacers = 0;
    double asked_us = 0;
    double took_us = 0;
    for (size_t k = 0; k < list->count; k++) {
        const gpu_launch *launch = &list->launches[k];
        if (!launch->kernel->has_gap || launch->previous == NULL) continue;
        gaps++;
        spacers += launch->spaced;
        asked_us += launch->kernel->gap_us;
        took_us += seen[k].start_us - seen[launch->previous->position].end_us;
    }
    if (gaps > 0)
        gpu_note(&job->notes,
                 "gaps took %.1f us in all, where %.1f were asked for; none can be under the "
                 "stream's latency, and a one-thread kernel widened %zu of %zu",
                 took_us, asked_us, spacers, gaps);
}

void gpu_note_departures(const gpu_job *job, const gpu_launch_list *list,
                         const gpu_observation *seen) {
    note_shapes(job, list, seen);
    note_lateness(job, list, seen);
    note_gaps(job, list, seen);
}
