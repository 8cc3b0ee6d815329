/* The four mappings of kernels onto one launch, as tables for ctas/coalesce_device.cuh. */
#include "plan/coalesce.h"

#include <inttypes.h>

enum {
    SHARED_ALIGNMENT = 128, /* of each kernel's dynamic shared memory */
    SHARED_UNIT = 16        /* of `shared_at`, and the most that the compiler pads a kernel by */
};

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t lanes_of(const ctas_coalesced_part *part, uint32_t warp) {
    const uint32_t left = part->threads - warp * COALESCE_WARP;
    return left < COALESCE_WARP ? left : COALESCE_WARP;
}

static ctas_coalesced_part part_of(const ctas_coalesce_kernel *kernel) {
    return (ctas_coalesced_part){.blocks = coalesce_blocks(kernel),
                                 .grid_x = kernel->grid[0],
                                 .grid_y = (uint16_t)kernel->grid[1],
                                 .grid_z = (uint16_t)kernel->grid[2],
                                 .threads = (uint16_t)coalesce_threads(kernel),
                                 .block_x = (uint16_t)kernel->block[0],
                                 .block_y = (uint16_t)kernel->block[1],
                                 .block_z = (uint16_t)kernel->block[2]};
}

static void add_warp(ctas_coalescing *plan, size_t part, uint32_t plays) {
    plan->warps[plan->threads / COALESCE_WARP] = (ctas_coalesced_warp){
        (uint8_t)lanes_of(&plan->parts[part], plays), (uint8_t)part, (uint8_t)plays, 0};
    plan->threads += COALESCE_WARP;
}

static ctas_status side_by_side(const ctas_coalesce_batch *batch, ctas_coalescing *plan,
                                ctas_error *error) {
    if (batch->count > CTAS_COALESCE_NAMED_BARRIERS)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%zu kernels need a named barrier each, but a block has %d", batch->count,
                         CTAS_COALESCE_NAMED_BARRIERS);
    uint32_t warps = 0;
    for (size_t k = 0; k < batch->count; k++) {
        const uint32_t at =
            (plan->dynamic_shared + SHARED_ALIGNMENT - 1) & ~(SHARED_ALIGNMENT - 1U);
        plan->parts[k].shared_at = (uint16_t)(at / SHARED_UNIT);
        if (batch->kernels[k].dynamic_shared > 0)
            plan->dynamic_shared = at + batch->kernels[k].dynamic_shared;
        warps += coalesce_warps(&batch->kernels[k]);
    }
    if (warps > CTAS_COALESCE_MOST_WARPS)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "the blocks, in whole warps, add up to %" PRIu32
                         " threads, but a block has at most 1024",
                         warps * COALESCE_WARP);

    /* Deal out each kernel's warps: all at once, or one to each round. */
    const uint32_t deal = plan->method == CTAS_THREAD_LEVEL ? warps : 1;
    for (uint32_t first = 0; first < warps; first += deal)
        for (size_t k = 0; k < batch->count; k++)
            for (uint32_t w = first; w < first + deal && w < coalesce_warps(&batch->kernels[k]);
                 w++)
                add_warp(plan, k, w);
    return CTAS_OK;
}

/* The kernels take turns on the same whole warps. A partial warp gets one of its own width, since a
   shuffle would wait for lanes that stay alive for another kernel. */
static ctas_status in_turn(const ctas_coalesce_batch *batch, ctas_coalescing *plan,
                           ctas_error *error) {
    for (size_t k = 0; k < batch->count; k++)
        while (plan->threads + COALESCE_WARP <= plan->parts[k].threads)
            add_warp(plan, k, plan->threads / COALESCE_WARP);

    for (size_t k = 0; k < batch->count; k++) {
        const uint32_t last = coalesce_warps(&batch->kernels[k]) - 1;
        const uint32_t lanes = lanes_of(&plan->parts[k], last);
        uint32_t warp = last;
        while (warp < plan->threads / COALESCE_WARP && plan->warps[warp].lanes != lanes) warp++;
        if (warp == CTAS_COALESCE_MOST_WARPS)
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "each width of partial warp needs a warp of its own, which takes the "
                             "block past 1024 threads");
        if (warp == plan->threads / COALESCE_WARP) add_warp(plan, k, last);
        plan->parts[k].last_warp = (uint16_t)warp;
    }
    return CTAS_OK;
}

static ctas_status check_parameters(const ctas_coalesce_batch *batch, ctas_error *error) {
    uint64_t bytes = CTAS_COALESCE_MOST_WARPS * sizeof(ctas_coalesced_warp);
    for (size_t k = 0; k < batch->count; k++)
        bytes += CTAS_COALESCED_BYTES((uint64_t)batch->kernels[k].argument_bytes);
    if (bytes <= CTAS_COALESCE_PARAMETER_BYTES) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "the arguments and their layout take %" PRIu64
                     " bytes, but a launch has room for %d",
                     bytes, CTAS_COALESCE_PARAMETER_BYTES);
}

/* Each kernel gets its own copy of a __shared__ variable only if the function that declares it is a
   template of the Cta. Else the compiler's total falls short of the sum. */
static ctas_status check_apart(const ctas_coalesce_batch *batch, uint32_t compiled,
                               ctas_error *error) {
    uint32_t least = 0;
    for (size_t k = 0; k < batch->count; k++)
        least += larger(batch->kernels[k].static_shared, SHARED_UNIT - 1) - (SHARED_UNIT - 1);
    if (compiled >= least) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "two kernels would use one __shared__ variable at the same time; declare it "
                     "in a function that is a template of the Cta");
}

static ctas_status fit(const ctas_gpu *gpu, const ctas_coalesce_batch *batch, ctas_coalescing *plan,
                       ctas_error *error) {
    const bool together = coalesce_side_by_side(plan->method);
    ctas_shape shape = {plan->threads, batch->compiled[plan->method].regs,
                        batch->compiled[plan->method].static_shared,
                        batch->compiled[plan->method].barriers, CTAS_CARVEOUT_DEFAULT};
    if (shape.regs == 0) {
        shape.smem = 0;
        shape.barriers = together ? (uint32_t)batch->count : 1;
        for (size_t k = 0; k < batch->count; k++) {
            shape.regs = larger(shape.regs, batch->kernels[k].regs);
            shape.smem += batch->kernels[k].static_shared;
        }
    }
    if (together && check_apart(batch, shape.smem, error) != CTAS_OK) return CTAS_BAD_INPUT;
    shape.smem += plan->dynamic_shared;
    ctas_occupancy occupancy;
    const ctas_status status = ctas_occupancy_of(gpu, &shape, &occupancy, error);
    plan->ctas_per_sm = occupancy.ctas_per_sm;
    return status;
}

ctas_status ctas_coalesce_lay_out(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                  ctas_coalescing *plan, ctas_error *error) {
    const bool together = coalesce_side_by_side(plan->method);
    for (size_t k = 0; k < batch->count; k++) {
        plan->parts[k] = part_of(&batch->kernels[k]);
        if (!together)
            plan->dynamic_shared = larger(plan->dynamic_shared, batch->kernels[k].dynamic_shared);
        if (plan->method == CTAS_BLOCK_LEVEL)
            plan->threads = larger(plan->threads, plan->parts[k].threads);
    }
    ctas_status status = check_parameters(batch, error);
    if (status == CTAS_OK && together) status = side_by_side(batch, plan, error);
    if (status == CTAS_OK && plan->method == CTAS_MULTI_CLOCK_CYCLE)
        status = in_turn(batch, plan, error);
    return status == CTAS_OK ? fit(gpu, batch, plan, error) : status;
}

static uint32_t parts_of(uint32_t whole, uint32_t part) {
    return (whole - 1) / part + 1;
}

ctas_status ctas_coalesce_spread(size_t count, uint32_t turns, ctas_coalescing *plan,
                                 ctas_error *error) {
    const bool ranges = plan->method == CTAS_BLOCK_LEVEL;
    uint64_t ctas = 0;
    for (size_t k = 0; k < count; k++) {
        ctas_coalesced_part *part = &plan->parts[k];
        part->first_cta = ranges ? (uint32_t)ctas : 0;
        part->ctas = parts_of(part->blocks, turns);
        ctas = ranges ? ctas + part->ctas : larger((uint32_t)ctas, part->ctas);
    }
    if (ctas > INT32_MAX)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "the grids add up to %" PRIu64 " blocks, but one has at most 2147483647",
                         ctas);
    plan->ctas = (uint32_t)ctas;
    plan->turns = 0;
    for (size_t k = 0; k < count; k++) {
        if (!ranges) plan->parts[k].ctas = plan->ctas;
        plan->turns = larger(plan->turns, parts_of(plan->parts[k].blocks, plan->parts[k].ctas));
    }
    return CTAS_OK;
}
