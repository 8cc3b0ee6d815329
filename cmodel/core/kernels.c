#include "core/kernels.h"

typedef struct {
    ctas_kernelset urgent;
    uint32_t head; /* NO_KERNEL if none is ready */
} order;

/* The order among some kernels: ready ones by priority, then by age. */
static order order_of(const ctas_kernels *kernels, ctas_kernelset among) {
    uint32_t priority = UINT32_MAX;
    order found = {.head = NO_KERNEL};
    for (ctas_kernelset rest = among; rest != 0; rest &= rest - 1) {
        uint32_t kernel = kernelset_first(rest);
        const ctas_grid *grid = &kernels->grid[kernel];
        if (grid->waits_for != 0 || grid->priority > priority) continue;
        if (grid->priority < priority) {
            priority = grid->priority;
            found.urgent = 0;
        }
        if (found.urgent == 0 || grid->born < kernels->grid[found.head].born) found.head = kernel;
        found.urgent |= kernel_bit(kernel);
    }
    return found;
}

static void find_urgent(ctas_kernels *kernels) {
    const order found = order_of(kernels, kernels->unplaced);
    kernels->urgent = found.urgent;
    kernels->head = found.head;
}

uint32_t ctas_kernels_head_without(const ctas_kernels *kernels, ctas_kernelset left_out) {
    return order_of(kernels, kernels->unplaced & ~left_out).head;
}

void ctas_kernels_launch(ctas_kernels *kernels, const ctas_inputs *in) {
    kernels->grid[in->launch_kernel] = (ctas_grid){
        .ctas = in->launch_ctas,
        .priority = in->launch_priority,
        .cluster = in->launch_cluster,
        .waits_for = in->launch_after & kernels->live,
        .born = kernels->launches++,
    };
    kernels->live |= kernel_bit(in->launch_kernel);
    kernels->unplaced |= kernel_bit(in->launch_kernel);
    find_urgent(kernels);
}

void ctas_kernels_run_out(ctas_kernels *kernels, uint32_t kernel) {
    kernels->unplaced &= ~kernel_bit(kernel);
    find_urgent(kernels);
}

void ctas_kernels_finish(ctas_kernels *kernels, uint32_t kernel) {
    kernels->live &= ~kernel_bit(kernel);
    for (ctas_kernelset rest = kernels->unplaced; rest != 0; rest &= rest - 1) {
        kernels->grid[kernelset_first(rest)].waits_for &= kernels->live;
    }
    find_urgent(kernels);
}
