/* Mix intensity from the hardware counters in a Nsight Compute export. */
#ifndef CTAS_PLAN_COUNTERS_H
#define CTAS_PLAN_COUNTERS_H

#include <ctas/gpu.h>

/* Sets one figure for each of the kernels: that of the export's launches with its name, or
   0 if there are none. CTAS_BAD_INPUT if no kernel has any. */
ctas_status plan_counted_intensities(const char *path, const char *const *names, size_t kernels,
                                     const ctas_gpu *gpu, double *intensities, ctas_error *error);

#endif
