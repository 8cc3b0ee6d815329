/* The figures of a kernel's profile by name, for the GPU file and for the fit. */
#ifndef CTAS_GPU_PROFILES_H
#define CTAS_GPU_PROFILES_H

#include <ctas/gpu.h>

enum { CTAS_PROFILE_FIGURES = 15 };

const char *ctas_profile_figure_name(size_t index);
double *ctas_profile_figure(ctas_profile *profile, size_t index);

/* Where the GPU has the profile of that name; `profile_count` if it has none. */
uint32_t ctas_profile_index(const ctas_gpu *gpu, const char *name);

#endif
