#include "gpu/probes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REG_STEP = 8, /* a warp's registers come in 256s on every GPU that the probes run on */
    MOST_REGS = 255,
    LEAST_SPIN_REGS = 16,
    LEAST_WORK_REGS = 32,
    PORTABLE_CLUSTER = 8
};

static const char ballast_blank[] = "CTAS_BALLAST_COUNT";
static const char barrier_blank[] = "CTAS_LAST_BARRIER";

struct compiled_probe {
    probe_variant variant;
    cuda_module module;
    cuda_function function;
    struct compiled_probe *next;
};

probe_variant probe_variant_for(const ctas_shape *shape, bool work, uint32_t cluster) {
    const uint32_t least = work ? LEAST_WORK_REGS : LEAST_SPIN_REGS;
    uint32_t regs = (shape->regs + REG_STEP - 1) / REG_STEP * REG_STEP;
    if (regs < least) regs = least;
    if (regs > MOST_REGS) regs = MOST_REGS;
    return (probe_variant){.work = work,
                           .regs = regs,
                           .barriers = shape->barriers > 0 ? shape->barriers : 1,
                           .smem = shape->smem,
                           .carveout = shape->carveout,
                           .large_clusters = cluster > PORTABLE_CLUSTER};
}

ctas_status probe_ptx_read(const char *path, char **ptx, ctas_error *error) {
    *ptx = NULL;
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "the GPU kernels were not built: %s: %s; run make with nvcc on the PATH",
                         path, strerror(errno));
    size_t capacity = 0;
    const bool whole = getdelim(ptx, &capacity, '\0', file) > 0;
    fclose(file);
    if (whole && strstr(*ptx, ballast_blank) != NULL && strstr(*ptx, barrier_blank) != NULL)
        return CTAS_OK;
    free(*ptx);
    *ptx = NULL;
    return ctas_fail(error, CTAS_UNAVAILABLE, "%s does not hold the GPU kernels; build it again",
                     path);
}

/* Writes the number over every occurrence of the blank, padded with spaces. */
static void fill_in(char *ptx, const char *blank, uint32_t value) {
    const size_t width = strlen(blank);
    char digits[32];
    snprintf(digits, sizeof digits, "%*" PRIu32, (int)width, value);
    for (char *at = strstr(ptx, blank); at != NULL; at = strstr(at, blank))
        memcpy(at, digits, width);
}

/* The compiler's limit on registers is only a ceiling, and never under 24. The ballast, with the
   few registers that hold its address and the compiler's own, fills up to it without a spill. */
char *probe_ptx_for(const char *ptx, const probe_variant *variant) {
    char *copy = strdup(ptx);
    if (copy == NULL) return NULL;
    fill_in(copy, ballast_blank, variant->regs > LEAST_SPIN_REGS ? variant->regs - REG_STEP : 0);
    fill_in(copy, barrier_blank, variant->barriers - 1);
    return copy;
}

/* The driver takes numbers in the same array as pointers. */
static void *as_option(size_t number) {
    return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

static ctas_status compile(const probe_cache *cache, struct compiled_probe *probe,
                           ctas_error *error) {
    char *ptx = probe_ptx_for(cache->ptx, &probe->variant);
    if (ptx == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for a kernel");
    char log[1024] = "";
    int options[] = {CUDA_JIT_MAX_REGISTERS, CUDA_JIT_ERROR_LOG, CUDA_JIT_ERROR_LOG_BYTES};
    void *values[] = {as_option(probe->variant.regs), log, as_option(sizeof log - 1)};
    const cuda_result result = cache->cuda->module_load(&probe->module, ptx, 3, options, values);
    free(ptx);
    ctas_error cause;
    if (cuda_check(cache->cuda, result, "compile the kernel", &cause) == CTAS_OK) return CTAS_OK;
    /* The usual causes are a driver older than the toolkit, or one without its compiler. */
    log[strcspn(log, "\n")] = '\0';
    return ctas_fail(error, CTAS_UNAVAILABLE, "%s%s%s", cause.message, log[0] ? ": " : "", log);
}

static ctas_status configure(const cuda_calls *cuda, struct compiled_probe *probe,
                             ctas_error *error) {
    const probe_variant *variant = &probe->variant;
    cuda_result result = cuda->module_function(&probe->function, probe->module,
                                               variant->work ? "probe_work" : "probe_spin");
    cuda_function function = probe->function;
    if (result == 0)
        result = cuda->function_set(function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED, (int)variant->smem);
    if (result == 0 && variant->carveout != CTAS_CARVEOUT_DEFAULT)
        result = cuda->function_set(function, CUDA_FUNCTION_CARVEOUT, variant->carveout);
    if (result == 0 && variant->large_clusters)
        result = cuda->function_set(function, CUDA_FUNCTION_LARGE_CLUSTERS, 1);
    return cuda_check(cuda, result, "set the kernel's shared memory and cluster size", error);
}

static bool same_variant(const probe_variant *a, const probe_variant *b) {
    return a->work == b->work && a->regs == b->regs && a->barriers == b->barriers &&
           a->smem == b->smem && a->carveout == b->carveout &&
           a->large_clusters == b->large_clusters;
}

static ctas_status add_variant(probe_cache *cache, const probe_variant *variant,
                               ctas_error *error) {
    struct compiled_probe probe = {.variant = *variant, .next = cache->compiled};
    ctas_status status = compile(cache, &probe, error);
    if (status != CTAS_OK) return status;
    status = configure(cache->cuda, &probe, error);
    struct compiled_probe *kept = status == CTAS_OK ? malloc(sizeof *kept) : NULL;
    if (kept != NULL) {
        *kept = probe;
        cache->compiled = kept;
        return CTAS_OK;
    }
    cache->cuda->module_unload(probe.module);
    return status != CTAS_OK ? status : ctas_fail(error, CTAS_FAILED, "out of memory for a kernel");
}

ctas_status probe_cache_get(probe_cache *cache, const probe_variant *variant,
                            cuda_function *function, ctas_error *error) {
    for (const struct compiled_probe *probe = cache->compiled; probe != NULL; probe = probe->next) {
        if (!same_variant(&probe->variant, variant)) continue;
        *function = probe->function;
        return CTAS_OK;
    }
    const ctas_status status = add_variant(cache, variant, error);
    if (status == CTAS_OK && cache->compiled != NULL) *function = cache->compiled->function;
    return status;
}

void probe_cache_clear(probe_cache *cache) {
    while (cache->compiled != NULL) {
        struct compiled_probe *probe = cache->compiled;
        cache->compiled = probe->next;
        cache->cuda->module_unload(probe->module);
        free(probe);
    }
}
