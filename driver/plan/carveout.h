/* Getting one carve-out for kernels with different amounts of shared memory.

   CUDA takes a preference in percent, and the same percentage gives different kernels different
   carve-outs. The driver counts the CTAs whose own shared memory fits in that share of the largest
   carve-out, whether an SM could hold so many or not, and then makes room for them with their
   reserved part too. So 28% is 64 KiB to a kernel with 8 KiB, and 228 KiB to one with 32 bytes.
   This rule was inferred from measurements on Hopper (docs/capture.md). */
#ifndef CTAS_PLAN_CARVEOUT_H
#define CTAS_PLAN_CARVEOUT_H

#include <ctas/gpu.h>

/* The GPU's smallest carve-out of at least `bytes`, or else its largest. */
uint32_t carveout_at_least(const ctas_gpu *gpu, uint32_t bytes);

/* What a preference gives a kernel whose CTAs have `smem` shared bytes. */
uint32_t carveout_of_percent(const ctas_gpu *gpu, uint32_t smem, int32_t percent);

/* The preference that gives that kernel carveout_at_least(bytes), or failing that the next smaller
   that it can have. */
int32_t carveout_percent_for(const ctas_gpu *gpu, uint32_t smem, uint32_t bytes);

#endif
