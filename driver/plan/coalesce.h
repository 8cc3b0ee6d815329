/* The parts of the coalescing planner. Past coalesce_check_sizes, every size is one that CUDA
   takes. */
#ifndef CTAS_PLAN_COALESCE_H
#define CTAS_PLAN_COALESCE_H

#include <ctas/coalesce.h>

enum { COALESCE_WARP = 32 };

static inline uint32_t coalesce_blocks(const ctas_coalesce_kernel *kernel) {
    return kernel->grid[0] * kernel->grid[1] * kernel->grid[2];
}

static inline uint32_t coalesce_threads(const ctas_coalesce_kernel *kernel) {
    return kernel->block[0] * kernel->block[1] * kernel->block[2];
}

static inline uint32_t coalesce_warps(const ctas_coalesce_kernel *kernel) {
    return (coalesce_threads(kernel) + COALESCE_WARP - 1) / COALESCE_WARP;
}

static inline ctas_shape coalesce_shape_alone(const ctas_coalesce_kernel *kernel) {
    return (ctas_shape){coalesce_threads(kernel), kernel->regs,
                        kernel->static_shared + kernel->dynamic_shared, 1, CTAS_CARVEOUT_DEFAULT};
}

static inline bool coalesce_side_by_side(ctas_coalesce_method method) {
    return method == CTAS_THREAD_LEVEL || method == CTAS_WARP_INTERLEAVING;
}

/* Each kernel could be launched alone. */
ctas_status ctas_coalesce_check_sizes(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                      ctas_error *error);

/* The method keeps every dependence between the kernels. */
ctas_status ctas_coalesce_check_order(const ctas_coalesce_batch *batch, ctas_coalesce_method method,
                                      ctas_error *error);

/* Lays out the CTA of `plan->method`: all but the grid. */
ctas_status ctas_coalesce_lay_out(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                  ctas_coalescing *plan, ctas_error *error);

/* Then the grid, in which a CTA takes up to `turns` blocks. Fails if that is too many CTAs. */
ctas_status ctas_coalesce_spread(size_t count, uint32_t turns, ctas_coalescing *plan,
                                 ctas_error *error);

double ctas_coalesce_predict_us(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                const ctas_coalescing *made);

#endif
