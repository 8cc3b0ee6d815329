#include "calibrate/heldout.h"

#include "gpu/profiles.h"

#include <ctas/run.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

double heldout_measured_us(const timed_run *run) {
    return run->side_count == 2 ? fmax(run->sides[0].us, run->sides[1].us) : run->sides[0].us;
}

timed_run heldout_side(const captured *heldout, const timed_run *run, uint32_t side) {
    timed_run alone = *run;
    alone.side_count = 1;
    alone.sides[0] = run->sides[side];
    alone.sides[0].blocks = heldout->gpu.profiles[alone.sides[0].kernel].ctas;
    return alone;
}

/* The workload that a user would write. */
static void describe(const captured *heldout, const timed_run *run, char *text, size_t size) {
    const ctas_gpu *gpu = &heldout->gpu;
    const double most_kib = gpu->carveouts[gpu->carveout_count - 1] / 1024.0;
    const int carveout = run->carveout_kib < 0 ? -1 : (int)(100 * run->carveout_kib / most_kib);
    char kernels[2][256] = {"", ""};
    for (uint32_t side = 0; side < run->side_count; side++) {
        const run_side it =
            run->side_count == 1 ? run->sides[0] : heldout_side(heldout, run, side).sides[0];
        char persistent[32] = "";
        if (it.limit > 0)
            snprintf(persistent, sizeof persistent, ", \"persistent\": %" PRIu32, it.limit);
        snprintf(kernels[side], sizeof kernels[side],
                 "%s{\"profile\": \"%s\", \"grid\": %.0f, \"carveout\": %d, \"stream\": %" PRIu32
                 "%s}",
                 side > 0 ? ", " : "", gpu->profiles[it.kernel].name, it.blocks, carveout, side,
                 persistent);
    }
    snprintf(text, size, "{\"kernels\": [%s%s]}", kernels[0], kernels[1]);
}

ctas_status heldout_predict(const captured *heldout, const timed_run *run,
                            const ctas_settings *settings, double *us, ctas_error *error) {
    char text[600];
    describe(heldout, run, text, sizeof text);
    ctas_workload *workload = ctas_workload_new();
    if (workload == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    ctas_result *result = NULL;
    ctas_status status =
        ctas_workload_parse(workload, "runs.csv", text, ctas_settings_gpu(settings), error);
    if (status == CTAS_OK) status = ctas_run(workload, settings, NULL, &result, error);
    if (status == CTAS_OK) *us = result->makespan_us;
    ctas_result_free(result);
    ctas_workload_free(workload);
    return status;
}

ctas_status heldout_admit(const captured *heldout, const char *folder, const ctas_gpu *gpu,
                          ctas_error *error) {
    const manifest *identity = &heldout->identity;
    ctas_gpu measured_on;
    const ctas_status status =
        ctas_gpu_identify(&measured_on, identity->device, identity->arch, identity->sms, error);
    if (status != CTAS_OK) return status;
    if (strcmp(gpu->name, measured_on.name) != 0 && strcmp(gpu->name, heldout->gpu.name) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s is from another GPU: it was measured on %s, but the model is of %s",
                         folder, identity->device, gpu->name);
    for (uint32_t k = 0; k < heldout->gpu.profile_count; k++)
        if (ctas_profile_index(gpu, heldout->gpu.profiles[k].name) == gpu->profile_count)
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "%s has runs of %s, but %s has no profile of it; give --gpu the file "
                             "that ctas calibrate wrote",
                             folder, heldout->gpu.profiles[k].name, gpu->name);
    return CTAS_OK;
}
