/* How many CTAs of one shape fit on an empty SM. Needs are 64 bits wide until they are known to
   fit, so that no shape can wrap. */
#include <ctas/gpu.h>

#include "gpu/arch.h"

#include <inttypes.h>

/* Of resources that allow equally many CTAs, the first is named. */
typedef enum { SLOTS, WARPS, REGISTERS, SHARED, BARRIERS, RESOURCES } resource;
static const char *const RESOURCE_NAMES[] = {"slots", "warps", "registers", "shared", "barriers"};

typedef struct {
    uint64_t warps;
    uint64_t regs_per_warp;
    uint64_t shared_bytes;
    uint32_t barriers;
} cta_needs;

static uint64_t round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

static uint64_t times_it_fits(uint64_t supply, uint64_t need) {
    return need ? supply / need : UINT32_MAX;
}

static cta_needs needs_of(const ctas_gpu *gpu, const ctas_shape *shape) {
    return (cta_needs){
        .warps = round_up(shape->threads, CTAS_WARP_THREADS) / CTAS_WARP_THREADS,
        .regs_per_warp = round_up((uint64_t)shape->regs * CTAS_WARP_THREADS, gpu->reg_unit),
        .shared_bytes = round_up((uint64_t)shape->smem + gpu->shared_reserved, gpu->shared_unit),
        .barriers = gpu->barriers_per_sm ? shape->barriers : 0,
    };
}

static uint32_t largest_carveout(const ctas_gpu *gpu) {
    return gpu->carveouts[gpu->carveout_count - 1];
}

/* The smallest carve-out that holds `bytes`, or else the largest. */
static uint32_t carveout_for(const ctas_gpu *gpu, uint64_t bytes) {
    for (uint32_t i = 0; i < gpu->carveout_count; i++) {
        if (gpu->carveouts[i] >= bytes) return gpu->carveouts[i];
    }
    return largest_carveout(gpu);
}

/* A preference too small for one CTA is raised until one fits. */
static uint32_t shared_supply(const ctas_gpu *gpu, const ctas_shape *shape, uint64_t need) {
    if (shape->carveout == CTAS_CARVEOUT_DEFAULT) return largest_carveout(gpu);
    const uint64_t preferred = (uint64_t)shape->carveout * largest_carveout(gpu) / 100;
    return carveout_for(gpu, preferred > need ? preferred : need);
}

/* A warp's registers all come from one partition. */
static uint64_t warps_with_registers(const ctas_gpu *gpu, const cta_needs *needs) {
    return gpu->partitions *
           times_it_fits(gpu->regs_per_sm / gpu->partitions, needs->regs_per_warp);
}

static ctas_status explain_misfit(const ctas_gpu *gpu, const ctas_shape *shape,
                                  const cta_needs *needs, resource lacking, ctas_error *error) {
    if (lacking == WARPS && shape->threads > gpu->max_threads_per_cta) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a block of %u threads has too many warps: %s allows %u threads",
                         shape->threads, gpu->name, gpu->max_threads_per_cta);
    }
    if (lacking == WARPS) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a CTA needs %" PRIu64 " warps, but an SM of %s has %u", needs->warps,
                         gpu->name, gpu->warps_per_sm);
    }
    if (lacking == REGISTERS && shape->regs > gpu->max_regs_per_thread) {
        return ctas_fail(error, CTAS_BAD_INPUT, "a thread needs %u registers, but %s allows %u",
                         shape->regs, gpu->name, gpu->max_regs_per_thread);
    }
    if (lacking == REGISTERS) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a CTA needs %" PRIu64 " warps of %" PRIu64
                         " registers, but the %u registers of an SM of %s hold %" PRIu64
                         " such warps",
                         needs->warps, needs->regs_per_warp, gpu->regs_per_sm, gpu->name,
                         warps_with_registers(gpu, needs));
    }
    if (lacking == SHARED) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a CTA needs %" PRIu64 " bytes of shared memory (%u and %u reserved, "
                         "rounded up), but an SM of %s has %u",
                         needs->shared_bytes, shape->smem, gpu->shared_reserved, gpu->name,
                         largest_carveout(gpu));
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "a CTA needs %u barriers, but an SM of %s has %u",
                     needs->barriers, gpu->name, gpu->barriers_per_sm);
}

ctas_status ctas_occupancy_of(const ctas_gpu *gpu, const ctas_shape *shape,
                              ctas_occupancy *occupancy, ctas_error *error) {
    *occupancy = (ctas_occupancy){.limited_by = RESOURCE_NAMES[shape->threads ? SHARED : WARPS]};
    if (shape->threads == 0) {
        return ctas_fail(error, CTAS_BAD_INPUT, "a block needs at least one thread");
    }
    if (shape->carveout < CTAS_CARVEOUT_DEFAULT || shape->carveout > 100) {
        return ctas_fail(error, CTAS_BAD_INPUT, "carveout must be from 0 to 100 percent, not %d",
                         shape->carveout);
    }

    const cta_needs needs = needs_of(gpu, shape);
    const uint32_t supply = shared_supply(gpu, shape, needs.shared_bytes);
    const uint64_t limits[RESOURCES] = {
        [SLOTS] = gpu->ctas_per_sm,
        [WARPS] = shape->threads > gpu->max_threads_per_cta ? 0 : gpu->warps_per_sm / needs.warps,
        [REGISTERS] = shape->regs > gpu->max_regs_per_thread
                          ? 0
                          : warps_with_registers(gpu, &needs) / needs.warps,
        [SHARED] = times_it_fits(supply, needs.shared_bytes),
        [BARRIERS] = times_it_fits(gpu->barriers_per_sm, needs.barriers),
    };
    resource tightest = SLOTS;
    for (resource other = WARPS; other < RESOURCES; other++) {
        if (limits[other] < limits[tightest]) tightest = other;
    }
    occupancy->limited_by = RESOURCE_NAMES[tightest];
    if (limits[tightest] == 0) return explain_misfit(gpu, shape, &needs, tightest, error);

    occupancy->ctas_per_sm = (uint32_t)limits[tightest];
    occupancy->warps = (uint32_t)needs.warps;
    occupancy->regs_per_warp = (uint32_t)needs.regs_per_warp;
    occupancy->shared_bytes = (uint32_t)needs.shared_bytes;
    occupancy->barriers = needs.barriers;
    occupancy->carveout_bytes = shape->carveout == CTAS_CARVEOUT_DEFAULT
                                    ? carveout_for(gpu, limits[tightest] * needs.shared_bytes)
                                    : supply;
    return CTAS_OK;
}
