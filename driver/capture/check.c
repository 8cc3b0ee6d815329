/* `ctas gpu check`: whether a kernel gives the same output however it is run. */
#include "capture/stages.h"

static const double small_size = 0.02;

static ctas_status check_modes(rig *bench, const capture_job *job, const rig_kernel *copies,
                               ctas_error *error) {
    ctas_occupancy occupancy;
    ctas_status status = ctas_occupancy_of(job->gpu, &copies->problem.job.shape, &occupancy, error);
    const ctas_sm_mask all = sm_mask_first(job->device->sms);
    const rig_plan plans[] = {
        {.sides = {{copies, 0, 0}}},
        {.sides = {{copies, 1, 0}}, .sms = all},
        {.sides = {{copies, occupancy.ctas_per_sm, 0}}, .sms = all},
        {.sides = {{copies, 1, 0}}, .sms = sm_mask_first(1)},
        {.sides = {{copies, 1, 0}}, .sms = sm_mask_first(0)}, /* no CTA gets a seat */
        {.sides = {{copies, 1, 0}, {copies + 1, 1, 0}}, .sms = all}};
    for (size_t p = 0; p < sizeof plans / sizeof *plans && status == CTAS_OK; p++) {
        rig_plan plan = plans[p];
        plan.runs = 1;
        rig_result result;
        status = rig_measure(bench, &plan, &result, error);
    }
    return status;
}

static ctas_status plant_fault(rig *bench, const capture_job *job, const rig_kernel *kernel,
                               ctas_error *error) {
    if (kernel->blocks < 2) return CTAS_OK;
    const rig_plan plan = {.sides = {{kernel, 1, kernel->blocks - 1}},
                           .sms = sm_mask_first(job->device->sms),
                           .runs = 1};
    rig_result result;
    const ctas_status status = rig_measure(bench, &plan, &result, error);
    if (status != CTAS_OK) return status;
    if (kernel->entry->check(kernel->problem.handle, error) != CTAS_OK) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED,
                     "%s: its check passes without the last block, or its "
                     "reset leaves the old output",
                     kernel->entry->name);
}

ctas_status capture_check_kernel(const capture_job *job, uint32_t index, ctas_error *error) {
    rig bench;
    rig_kernel copies[2] = {{0}};
    ctas_status status = rig_open(&bench, job->device, job->gpu, error);
    for (int c = 0; c < 2 && status == CTAS_OK; c++)
        status = rig_kernel_open(&copies[c], &job->kernels->entries[index], small_size, error);
    if (status == CTAS_OK) status = check_modes(&bench, job, copies, error);
    if (status == CTAS_OK) status = plant_fault(&bench, job, copies, error);
    for (int c = 0; c < 2; c++) rig_kernel_close(&copies[c]);
    rig_close(&bench);
    return status;
}
