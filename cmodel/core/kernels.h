/* The live kernels: how far each has got, and which of them may place CTAs. */
#ifndef CTAS_CORE_KERNELS_H
#define CTAS_CORE_KERNELS_H

#include <ctas/ports.h>

enum { NO_KERNEL = CTAS_MAX_KERNELS };

/* A set of kernels, one bit per id. */
typedef uint32_t ctas_kernelset;

static inline ctas_kernelset kernel_bit(uint32_t kernel) {
    return UINT32_C(1) << kernel;
}

/* The lowest id of a set that is not empty. */
static inline uint32_t kernelset_first(ctas_kernelset set) {
    return (uint32_t)__builtin_ctz(set);
}

typedef struct {
    uint32_t ctas;
    uint32_t placed;    /* also the next CTA's index */
    uint32_t in_flight; /* placed and not yet retired */
    uint32_t priority;
    uint32_t cluster;
    ctas_kernelset waits_for;
    uint64_t born; /* launches before this one */
} ctas_grid;

typedef struct {
    ctas_kernelset live;
    ctas_kernelset unplaced; /* live, with CTAs left */

    /* These two follow from the rest, and change only with `live` or `unplaced`. */
    ctas_kernelset urgent; /* empty only if no kernel is ready */
    uint32_t head;         /* meaningful only if some kernel is */

    uint64_t launches;
    ctas_grid grid[CTAS_MAX_KERNELS];
} ctas_kernels;

/* The head among the kernels that are not left out, or NO_KERNEL. */
uint32_t ctas_kernels_head_without(const ctas_kernels *kernels, ctas_kernelset left_out);

/* The launch at the ports must be legal. */
void ctas_kernels_launch(ctas_kernels *kernels, const ctas_inputs *in);

/* The kernel's last CTA has been placed. */
void ctas_kernels_run_out(ctas_kernels *kernels, uint32_t kernel);

/* The kernel's last CTA has retired. */
void ctas_kernels_finish(ctas_kernels *kernels, uint32_t kernel);

#endif
