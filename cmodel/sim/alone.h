/* A kernel of equal, fixed-duration CTAs alone on a GPU, in closed form. */
#ifndef CTAS_SIM_ALONE_H
#define CTAS_SIM_ALONE_H

#include <ctas/gpu.h>

/* The CTA time with which the kernel takes `kernel_us`, from its first CTA's start to its last
   one's end. Negative if the GPU cannot dispatch that many CTAs so soon. */
double ctas_alone_cta_us(const ctas_gpu *gpu, uint32_t ctas, uint32_t ctas_per_sm,
                         double kernel_us);

#endif
