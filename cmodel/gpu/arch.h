/* What an SM holds, which follows from the compute capability alone. */
#ifndef CTAS_GPU_ARCH_H
#define CTAS_GPU_ARCH_H

#include <ctas/gpu.h>

enum { CTAS_WARP_THREADS = 32, CTAS_KIB = 1024 };

/* Sets `arch`, every limit of an SM and `l1_bytes`. False, changing nothing, if `arch` is unknown.
 */
bool ctas_arch_apply(ctas_gpu *gpu, uint32_t arch);

/* The preset whose timing and memory system are nearest, or NULL if `arch` is unknown. */
const char *ctas_arch_nearest_preset(uint32_t arch);

#endif
