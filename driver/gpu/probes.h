/* Compiles the probe kernels (kernels/probe.cu) to the shapes that a workload asks for. */
#ifndef CTAS_GPU_PROBES_H
#define CTAS_GPU_PROBES_H

#include "gpu/cuda_calls.h"

#include <ctas/gpu.h>

/* All that CUDA fixes per function rather than per launch. */
typedef struct {
    bool work; /* probe_work, or else probe_spin */
    uint32_t regs;
    uint32_t barriers;
    uint32_t smem;
    int32_t carveout;
    bool large_clusters; /* of more than the 8 CTAs that every GPU with clusters allows */
} probe_variant;

/* The variant that takes the same room on an SM as `shape`, or else the least that a probe needs:
   a barrier, and 16 registers to spin or 32 to work. */
probe_variant probe_variant_for(const ctas_shape *shape, bool work, uint32_t cluster);

/* Reads the PTX that `make` built, or fails with CTAS_UNAVAILABLE. The caller frees it. */
ctas_status probe_ptx_read(const char *path, char **ptx, ctas_error *error);

/* A copy of the PTX with its blanks filled in, or NULL without memory. The caller frees it. */
char *probe_ptx_for(const char *ptx, const probe_variant *variant);

/* The variants compiled so far. Set the first two members and zero the rest. */
typedef struct {
    const cuda_calls *cuda;
    const char *ptx;
    struct compiled_probe *compiled;
} probe_cache;

ctas_status probe_cache_get(probe_cache *cache, const probe_variant *variant,
                            cuda_function *function, ctas_error *error);
void probe_cache_clear(probe_cache *cache);

#endif
