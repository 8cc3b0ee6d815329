/* How long small kernels take, separate or coalesced, when they are launched again and again.

   A launch is held up by the slowest of four things: the CTAs' latency over the places for them,
   the SMs' arithmetic, memory, and the dispatcher. This is a closed form rather than the simulator,
   so that a program can plan in microseconds. The GPU's figures are its preset's. */
#include "plan/coalesce.h"

#include "plan/model.h"

#include <math.h>

/* Rounded from a fit to sweeps of the methods and their grids on an H100. */
static const double light_instructions = 36; /* of a thread, the least that is assumed */
static const double block_us = 0.1;          /* of a block, beside its trips and its arithmetic */
static const double loaded = 1.5;            /* a trip to memory, over its unloaded latency */
static const double warps_to_fill = 16;      /* that keep an SM's arithmetic busy */
static const double warp_start_us = 0.015;   /* that each warp adds to replacing a CTA */
static const double tail = 0.2;              /* of the longest CTA, spent as the last wave drains */
static const double limits_power = 2.3;      /* how well limits overlap; infinity is perfectly */
static const double host_power = 8;          /* the same, of the host's time and the GPU's */

typedef struct {
    const ctas_gpu *gpu;
    const ctas_coalesce_batch *batch;
    double misses; /* the share of all the data that does not stay in L2 from run to run */
    double fresh;  /* the share of the traffic that no earlier kernel has touched */
} setting;

/* Of one block, or summed over many. */
typedef struct {
    double latency_us, compute_us, memory_us;
} cost;

static double both(double a, double b, double power) {
    return pow(pow(a, power) + pow(b, power), 1 / power);
}

static double bytes_per_block(const ctas_coalesce_kernel *kernel) {
    if (kernel->bytes > 0) return kernel->bytes;
    double bytes = 0;
    for (size_t u = 0; u < kernel->use_count; u++) bytes += (double)kernel->uses[u].bytes;
    return bytes / coalesce_blocks(kernel);
}

static bool is_used_before(const ctas_coalesce_batch *batch, size_t k, const ctas_data_use *use) {
    for (const ctas_coalesce_kernel *it = batch->kernels; it < batch->kernels + k; it++)
        for (size_t u = 0; u < it->use_count; u++)
            if (it->uses[u].address == use->address) return true;
    return false;
}

static setting setting_of(const ctas_gpu *gpu, const ctas_coalesce_batch *batch) {
    double all = 1, distinct = 1;
    for (size_t k = 0; k < batch->count; k++) {
        const ctas_coalesce_kernel *kernel = &batch->kernels[k];
        double bytes = bytes_per_block(kernel) * coalesce_blocks(kernel);
        all += bytes;
        for (size_t u = 0; u < kernel->use_count; u++)
            if (is_used_before(batch, k, &kernel->uses[u])) bytes -= (double)kernel->uses[u].bytes;
        distinct += fmax(bytes, 0);
    }
    return (setting){gpu, batch, 1 - fmin(1, pow(gpu->l2_bytes / distinct, 2)), distinct / all};
}

static cost block_cost(const ctas_gpu *gpu, const ctas_coalesce_kernel *kernel, double misses) {
    const double warps = coalesce_warps(kernel), bytes = bytes_per_block(kernel);
    const double compute_us =
        fmax(kernel->compute_us, light_instructions * warps / gpu->partitions / gpu->clock_mhz);
    const double trips = fmax(1, bytes / warps / gpu->warp_bytes_in_flight);
    const double trip_ns = misses * gpu->dram_latency_ns + (1 - misses) * gpu->l2_latency_ns;
    const double latency_us =
        block_us + trips * loaded * trip_ns / 1e3 + compute_us * fmax(1, warps_to_fill / warps);
    return (cost){fmax(latency_us, kernel->least_us), compute_us,
                  bytes * (misses / gpu->dram_gbps + (1 - misses) / gpu->l2_gbps) / 1e3};
}

static cost times(cost each, double count) {
    return (cost){each.latency_us * count, each.compute_us * count, each.memory_us * count};
}

/* The time that `ctas` CTAs with this much work in all hold a GPU that they keep full. */
static double flow_us(const ctas_gpu *gpu, cost work, double ctas, uint32_t threads,
                      uint32_t ctas_per_sm) {
    const double refill_us = gpu->refill_ns / 1e3 + warp_start_us * threads / COALESCE_WARP;
    const double places_us = (work.latency_us + ctas * refill_us) / ctas_per_sm / gpu->sms;
    const double dispatch_us = ctas * fmax(gpu->issue_ns / 1e3, 1 / gpu->clock_mhz);
    return both(both(places_us, work.compute_us / gpu->sms, limits_power),
                both(work.memory_us, dispatch_us, limits_power), limits_power);
}

/* From the end of the stream's previous kernel. */
static double launch_us(const ctas_gpu *gpu, double flow, double longest_cta_us, uint32_t ctas,
                        uint32_t ctas_per_sm) {
    if (ctas > ctas_per_sm * gpu->sms) flow += tail * longest_cta_us;
    return gpu->stream_ns / 1e3 + both(flow, longest_cta_us, limits_power);
}

static double separate_us(const setting *in) {
    double us = 0;
    for (size_t k = 0; k < in->batch->count; k++) {
        const ctas_coalesce_kernel *kernel = &in->batch->kernels[k];
        const ctas_shape shape = coalesce_shape_alone(kernel);
        ctas_occupancy room;
        ctas_error never;
        ctas_occupancy_of(in->gpu, &shape, &room, &never);
        const cost each = block_cost(in->gpu, kernel, in->misses);
        const uint32_t blocks = coalesce_blocks(kernel);
        const double flow =
            flow_us(in->gpu, times(each, blocks), blocks, shape.threads, room.ctas_per_sm);
        us += launch_us(in->gpu, flow, each.latency_us, blocks, room.ctas_per_sm);
    }
    return us;
}

static double turns_of(const ctas_coalesced_part *part) {
    return ceil((double)part->blocks / part->ctas);
}

/* CTAs start in order, so large kernels follow each other and do not mix. */
static double ranges_us(const setting *in, const ctas_coalescing *made) {
    double flow = 0, longest_us = 0;
    for (size_t k = 0; k < in->batch->count; k++) {
        const ctas_coalesced_part *part = &made->parts[k];
        const cost each = block_cost(in->gpu, &in->batch->kernels[k], in->misses);
        flow += flow_us(in->gpu, times(each, part->blocks), part->ctas, made->threads,
                        made->ctas_per_sm);
        longest_us = fmax(longest_us, turns_of(part) * each.latency_us);
    }
    return launch_us(in->gpu, flow, longest_us, made->ctas, made->ctas_per_sm);
}

/* Every CTA has some of each kernel, so their needs mix, and shared data is fetched once. */
static double mixed_us(const setting *in, const ctas_coalescing *made) {
    const bool together = coalesce_side_by_side(made->method);
    cost work = {0};
    double longest_us = 0;
    for (size_t k = 0; k < in->batch->count; k++) {
        const cost each = block_cost(in->gpu, &in->batch->kernels[k], in->misses * in->fresh);
        const cost all = times(each, made->parts[k].blocks);
        const double cta_us = turns_of(&made->parts[k]) * each.latency_us;
        work.compute_us += all.compute_us;
        work.memory_us += all.memory_us;
        work.latency_us =
            together ? fmax(work.latency_us, all.latency_us) : work.latency_us + all.latency_us;
        longest_us = together ? fmax(longest_us, cta_us) : longest_us + cta_us;
    }
    const double flow = flow_us(in->gpu, work, made->ctas, made->threads, made->ctas_per_sm);
    return launch_us(in->gpu, flow, longest_us, made->ctas, made->ctas_per_sm);
}

double ctas_coalesce_predict_us(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                const ctas_coalescing *made) {
    const setting in = setting_of(gpu, batch);
    if (made->method == CTAS_SEPARATE_LAUNCHES)
        return both(separate_us(&in), plan_launch_us * (double)batch->count, host_power);
    return both(made->method == CTAS_BLOCK_LEVEL ? ranges_us(&in, made) : mixed_us(&in, made),
                plan_launch_us, host_power);
}
