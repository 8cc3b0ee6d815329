/* kernels.csv and runs.csv: kernels alone and beside stressors, or else the held-out runs. */
#include "capture/stages.h"
#include "plan/splits.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STRESSOR_SPLITS = 3, PAIR_SPLITS = 8 };

static const double held_out_size = 1.6;

/* A stressor of this size outlasts a kernel of 100 ms, and still ends by itself. */
static const double lasting_size = 300;

typedef struct {
    rig_kernel kernel;
    ctas_occupancy occupancy;
} profiled;

typedef struct {
    capture_state *state;
    FILE *shapes;
    FILE *runs;
    uint32_t count;
    profiled *kernels;       /* the library's at size 1; then, in a capture, the stressors */
    uint32_t carveout_bytes; /* of every run but one plain run of each kernel */
} profile_stage;

static ctas_status open_kernel(const profile_stage *stage, profiled *opened,
                               const ctas_kernel_entry *entry, double size, ctas_error *error) {
    const ctas_status status = rig_kernel_open(&opened->kernel, entry, size, error);
    if (status != CTAS_OK) return status;
    ctas_error cause;
    if (ctas_occupancy_of(&stage->state->gpu, &opened->kernel.problem.job.shape, &opened->occupancy,
                          &cause) == CTAS_OK)
        return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", entry->name, cause.message);
}

static void write_shape(const profile_stage *stage, const profiled *subject) {
    const rig_kernel *kernel = &subject->kernel;
    const ctas_job *job = &kernel->problem.job;
    const uint32_t cells[] = {job->grid[0],        job->grid[1],
                              job->grid[2],        job->block[0],
                              job->block[1],       job->block[2],
                              job->shape.regs,     job->shape.smem,
                              job->shape.barriers, subject->occupancy.ctas_per_sm};
    fprintf(stage->shapes, "%s,%g", kernel->entry->name, kernel->size);
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        fprintf(stage->shapes, ",%" PRIu32, cells[i]);
    fputs("\n", stage->shapes);
}

static rig_plan plan_for(const profile_stage *stage, const profiled *subject, uint32_t limit) {
    const ctas_gpu *gpu = &stage->state->gpu;
    return (rig_plan){.sides = {{&subject->kernel, limit, 0}},
                      .sms = sm_mask_first(gpu->sms),
                      .carveout_bytes = stage->carveout_bytes,
                      .cold = true,
                      .runs = CAPTURE_RUNS};
}

static ctas_status write_run(const profile_stage *stage, const rig_plan *plan, ctas_error *error) {
    rig_result result;
    const ctas_status status = capture_measure(stage->state, plan, &result, error);
    if (status != CTAS_OK) return status;
    const rig_side *sides = plan->sides;
    const rig_side_result *found = result.sides;
    fprintf(stage->runs, "%s,%g,%" PRId32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%.2f,%.4f,%.0f,%d,",
            sides[0].kernel->entry->name, sides[0].kernel->size, result.carveout_kib,
            sm_mask_count(&plan->sms), sides[0].limit, found[0].blocks, found[0].us.median,
            found[0].us.spread, result.mhz, result.seated);
    fprintf(stage->runs, "%s,%" PRIu32 ",%.0f,%.2f,%.4f,%.0f\n",
            sides[1].kernel != NULL ? sides[1].kernel->entry->name : "", sides[1].limit,
            found[1].overlap_blocks, found[1].us.median, found[1].us.spread,
            found[0].overlap_blocks);
    return CTAS_OK;
}

static ctas_status run_alone(const profile_stage *stage, const profiled *subject,
                             ctas_error *error) {
    write_shape(stage, subject);
    rig_plan plan = plan_for(stage, subject, 0);
    plan.carveout_bytes = 0;
    ctas_status status = write_run(stage, &plan, error);
    for (uint32_t limit = 0; limit <= subject->occupancy.ctas_per_sm && status == CTAS_OK;
         limit++) {
        plan = plan_for(stage, subject, limit);
        status = write_run(stage, &plan, error);
    }
    return status;
}

/* Each SM gets as many blocks as it would of the whole grid. */
static ctas_status run_thin(const profile_stage *stage, const profiled *subject,
                            ctas_error *error) {
    const uint32_t sms = stage->state->gpu.sms;
    ctas_status status = CTAS_OK;
    for (uint32_t limit = 1; limit <= subject->occupancy.ctas_per_sm && status == CTAS_OK;
         limit++) {
        rig_plan plan = plan_for(stage, subject, limit);
        plan.sms = topology_thin(stage->state);
        plan.sides[0].blocks =
            (uint32_t)(((uint64_t)subject->kernel.blocks * sm_mask_count(&plan.sms) + sms - 1) /
                       sms);
        status = write_run(stage, &plan, error);
    }
    return status;
}

static sm_pairing pairing_of(const profile_stage *stage, const profiled *a, const profiled *b) {
    return (sm_pairing){&stage->state->gpu, stage->carveout_bytes, {a->occupancy, b->occupancy}};
}

/* The kernel at each quarter of its occupancy, and the stressor in all the room that is left. */
static ctas_status run_stressed(const profile_stage *stage, const profiled *subject,
                                const profiled *stressor, ctas_error *error) {
    const sm_pairing pairing = pairing_of(stage, subject, stressor);
    ctas_status status = CTAS_OK;
    for (uint32_t part = 1, before = 0; part <= STRESSOR_SPLITS && status == CTAS_OK; part++) {
        const uint32_t share = subject->occupancy.ctas_per_sm * part / (STRESSOR_SPLITS + 1);
        const uint32_t limit = share > 0 ? share : 1;
        rig_plan plan = plan_for(stage, subject, limit);
        plan.sides[1] = (rig_side){&stressor->kernel, splits_most_beside(&pairing, limit), 0};
        plan.stops_partner = true;
        if (limit > before && plan.sides[1].limit > 0) status = write_run(stage, &plan, error);
        before = limit;
    }
    return status;
}

static ctas_status run_pair(const profile_stage *stage, const profiled *a, const profiled *b,
                            ctas_error *error) {
    const sm_pairing pairing = pairing_of(stage, a, b);
    sm_split splits[PAIR_SPLITS];
    const size_t count = splits_thinned(&pairing, PAIR_SPLITS, splits);
    ctas_status status = CTAS_OK;
    for (size_t s = 0; s < count && status == CTAS_OK; s++) {
        rig_plan plan = plan_for(stage, a, splits[s].limits[0]);
        plan.sides[1] = (rig_side){&b->kernel, splits[s].limits[1], 0};
        status = write_run(stage, &plan, error);
    }
    return status;
}

static ctas_status run_profiles(const profile_stage *stage, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (uint32_t k = 0; k < stage->count && status == CTAS_OK; k++) {
        status = run_alone(stage, &stage->kernels[k], error);
        if (status == CTAS_OK) status = run_thin(stage, &stage->kernels[k], error);
    }
    for (uint32_t s = 0; s < STRESSOR_COUNT && status == CTAS_OK; s++) {
        profiled stressor;
        status = open_kernel(stage, &stressor, &stage->state->job->instruments->stressors[s],
                             lasting_size, error);
        for (uint32_t k = 0; k < stage->count && status == CTAS_OK; k++)
            status = run_stressed(stage, &stage->kernels[k], &stressor, error);
        rig_kernel_close(&stressor.kernel);
    }
    return status;
}

static ctas_status run_held_out(const profile_stage *stage, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (uint32_t k = 0; k < stage->count && status == CTAS_OK; k++) {
        write_shape(stage, &stage->kernels[k]);
        profiled larger;
        status = open_kernel(stage, &larger, stage->kernels[k].kernel.entry, held_out_size, error);
        if (status == CTAS_OK) status = run_alone(stage, &larger, error);
        rig_kernel_close(&larger.kernel);
    }
    for (uint32_t a = 0; a < stage->count; a++)
        for (uint32_t b = a + 1; b < stage->count && status == CTAS_OK; b++)
            status = run_pair(stage, &stage->kernels[a], &stage->kernels[b], error);
    return status;
}

static ctas_status open_stage(profile_stage *stage, ctas_error *error) {
    capture_state *state = stage->state;
    const ctas_kernel_library *library = state->job->kernels;
    ctas_status status = folder_add(&state->folder, "kernels.csv",
                                    "kernel,size,grid_x,grid_y,grid_z,block_x,block_y,block_z,regs,"
                                    "smem,barriers,occupancy\n",
                                    &stage->shapes, error);
    if (status == CTAS_OK)
        status =
            folder_add(&state->folder, "runs.csv",
                       "kernel,size,carveout_kib,sms,limit,blocks,us,spread,mhz,seated,partner,"
                       "partner_limit,partner_blocks,partner_us,partner_spread,overlap_blocks\n",
                       &stage->runs, error);
    stage->carveout_bytes = carveout_at_least(&state->gpu, CAPTURE_USUAL_CARVEOUT);
    for (uint32_t k = 0; k < stage->count && status == CTAS_OK; k++) {
        const ctas_kernel_entry *entry =
            k < library->count ? &library->entries[k]
                               : &state->job->instruments->stressors[k - library->count];
        status = open_kernel(stage, &stage->kernels[k], entry, 1, error);
        if (stage->kernels[k].occupancy.carveout_bytes > stage->carveout_bytes)
            stage->carveout_bytes = stage->kernels[k].occupancy.carveout_bytes;
    }
    return status;
}

static ctas_status run_stage(capture_state *state, uint32_t stressors,
                             ctas_status (*run)(const profile_stage *, ctas_error *),
                             ctas_error *error) {
    profile_stage stage = {state, .count = state->job->kernels->count + stressors};
    stage.kernels = calloc(stage.count, sizeof *stage.kernels);
    if (stage.kernels == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for kernels");
    ctas_status status = open_stage(&stage, error);
    if (status == CTAS_OK) status = run(&stage, error);
    for (uint32_t k = 0; k < stage.count; k++) rig_kernel_close(&stage.kernels[k].kernel);
    free(stage.kernels);
    return status;
}

ctas_status stage_profiles(capture_state *state, ctas_error *error) {
    return run_stage(state, STRESSOR_COUNT, run_profiles, error);
}

ctas_status stage_held_out(capture_state *state, ctas_error *error) {
    return run_stage(state, 0, run_held_out, error);
}
