/* What cannot be coalesced whatever the layout: sizes that CUDA refuses, and dependences. */
#include "plan/coalesce.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[96];
} label;

static label label_of(const ctas_coalesce_batch *batch, size_t k) {
    label made;
    if (batch->kernels[k].name == NULL)
        snprintf(made.text, sizeof made.text, "kernel %zu", k);
    else
        snprintf(made.text, sizeof made.text, "kernel %zu (%.60s)", k, batch->kernels[k].name);
    return made;
}

static bool is_within(const uint32_t size[3], uint32_t most_y, uint32_t most_z, double most) {
    const double all = 1.0 * size[0] * size[1] * size[2];
    return all >= 1 && all <= most && size[1] <= most_y && size[2] <= most_z;
}

static bool is_amount(double value) {
    return isfinite(value) && value >= 0;
}

static ctas_status check_kernel(const ctas_gpu *gpu, const ctas_coalesce_kernel *kernel,
                                ctas_error *error) {
    if (!is_within(kernel->grid, UINT16_MAX, UINT16_MAX, INT32_MAX))
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a grid has from 1 to 2147483647 blocks, and at most 65535 in y and z");
    if (!is_within(kernel->block, 1024, 64, 1024))
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a block has from 1 to 1024 threads, and at most 64 in z");
    if (kernel->dynamic_shared > UINT32_MAX - kernel->static_shared)
        return ctas_fail(error, CTAS_BAD_INPUT, "it has over 4 GiB of shared memory");
    if (!is_amount(kernel->compute_us) || !is_amount(kernel->bytes) || !is_amount(kernel->least_us))
        return ctas_fail(error, CTAS_BAD_INPUT, "its work must be a finite number, 0 or more");
    const ctas_shape shape = coalesce_shape_alone(kernel);
    ctas_occupancy occupancy;
    return ctas_occupancy_of(gpu, &shape, &occupancy, error);
}

ctas_status ctas_coalesce_check_sizes(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                                      ctas_error *error) {
    if (batch->count < 2 || batch->count > CTAS_COALESCE_MOST_KERNELS)
        return ctas_fail(error, CTAS_BAD_INPUT, "coalescing takes from 2 to %d kernels, not %zu",
                         CTAS_COALESCE_MOST_KERNELS, batch->count);
    for (size_t k = 0; k < batch->count; k++) {
        ctas_error cause;
        if (check_kernel(gpu, &batch->kernels[k], &cause) != CTAS_OK)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", label_of(batch, k).text,
                             cause.message);
    }
    return CTAS_OK;
}

static bool conflict(const ctas_data_use *a, const ctas_data_use *b) {
    if (a->address > b->address) return conflict(b, a);
    return (a->writes || b->writes) && b->bytes > 0 && b->address - a->address < a->bytes;
}

/* Why the method cannot keep the order of two uses that conflict, or NULL if it can. */
static const char *obstacle(ctas_coalesce_method method, const ctas_coalesce_kernel *first,
                            const ctas_data_use *early, const ctas_coalesce_kernel *second,
                            const ctas_data_use *late) {
    if (early->reach == CTAS_WHOLE_GRID || late->reach == CTAS_WHOLE_GRID)
        return "that dependence spans the grid, whose blocks cannot wait for each other";
    if (method == CTAS_BLOCK_LEVEL) return "their blocks would run in no fixed order";
    if (coalesce_side_by_side(method)) return "their warps would run side by side";
    if (early->address != late->address)
        return "the two ranges start at different addresses, so their parts do not line up";
    if (memcmp(first->grid, second->grid, sizeof first->grid) != 0)
        return "their grids differ, so a block's own part is not the same in both";
    if ((early->reach == CTAS_PER_THREAD && late->reach == CTAS_PER_THREAD) &&
        memcmp(first->block, second->block, sizeof first->block) != 0)
        return "their blocks differ, so a thread's own part is not the same in both";
    return NULL;
}

static ctas_status check_pair(const ctas_coalesce_batch *batch, ctas_coalesce_method method,
                              size_t i, size_t j, ctas_error *error) {
    const ctas_coalesce_kernel *first = &batch->kernels[i], *second = &batch->kernels[j];
    for (size_t a = 0; a < first->use_count; a++) {
        for (size_t b = 0; b < second->use_count; b++) {
            const ctas_data_use *early = &first->uses[a], *late = &second->uses[b];
            const char *why =
                conflict(early, late) ? obstacle(method, first, early, second, late) : NULL;
            if (why != NULL)
                return ctas_fail(error, CTAS_BAD_INPUT, "%s %s what %s %s, and %s",
                                 label_of(batch, j).text, late->writes ? "overwrites" : "reads",
                                 label_of(batch, i).text, early->writes ? "writes" : "reads", why);
        }
    }
    return CTAS_OK;
}

ctas_status ctas_coalesce_check_order(const ctas_coalesce_batch *batch, ctas_coalesce_method method,
                                      ctas_error *error) {
    for (size_t j = 1; j < batch->count; j++)
        for (size_t i = 0; i < j; i++)
            if (check_pair(batch, method, i, j, error) != CTAS_OK) return CTAS_BAD_INPUT;
    return CTAS_OK;
}
