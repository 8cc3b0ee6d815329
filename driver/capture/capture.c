#include "capture/stages.h"

#include <inttypes.h>

/* Reading this many times the size of L2 leaves nothing else in it. */
enum { FLUSH_FACTOR = 4 };

ctas_status capture_open_stream(const capture_job *job, stream_spec spec, rig_kernel *kernel,
                                ctas_error *error) {
    *kernel = (rig_kernel){0};
    ctas_problem problem;
    const ctas_status status = job->instruments->stream_setup(spec, &problem, error);
    if (status == CTAS_OK) *kernel = rig_kernel_of(&job->instruments->stream, &problem, 1);
    return status;
}

ctas_status capture_measure(capture_state *state, const rig_plan *plan, rig_result *result,
                            ctas_error *error) {
    const ctas_status status = rig_measure(&state->rig, plan, result, error);
    if (status == CTAS_OK && !result->seated) state->unseated++;
    return status;
}

static ctas_status run_stages(capture_state *state, bool held_out, ctas_error *error) {
    const capture_job *job = state->job;
    const uint32_t chunks = (uint32_t)(FLUSH_FACTOR * job->device->l2_bytes / STREAM_CHUNK_BYTES);
    const stream_spec flush = {STREAM_READ, .chunks = chunks, .rounds = 1, .blocks = chunks};
    ctas_status status = capture_open_stream(job, flush, &state->rig.flusher, error);
    if (status == CTAS_OK) status = topology_find_groups(state, error);
    if (status == CTAS_OK) status = stage_device(state, error);
    if (held_out) return status == CTAS_OK ? stage_held_out(state, error) : status;
    if (status == CTAS_OK) status = stage_dispatch(state, error);
    if (status == CTAS_OK) status = stage_copies(state, error);
    if (status == CTAS_OK) status = stage_memory(state, error);
    return status == CTAS_OK ? stage_profiles(state, error) : status;
}

ctas_status capture_take(const capture_job *job, const char *path, bool held_out,
                         ctas_error *error) {
    capture_state state = {.job = job, .gpu = *job->gpu};
    ctas_status status = rig_open(&state.rig, job->device, job->gpu, error);
    if (status == CTAS_OK) status = folder_open(&state.folder, path, error);
    if (status == CTAS_OK) status = run_stages(&state, held_out, error);
    if (status == CTAS_OK)
        status = folder_save(&state.folder, held_out ? "held-out" : "capture", job->device,
                             job->instruments->driver_version(), error);
    if (status == CTAS_OK && state.unseated > 0)
        gpu_note(&job->notes,
                 "in %" PRIu32 " measurements the SMs did not hold the CTAs that were asked for; "
                 "their rows have 0 under \"seated\". Is the GPU otherwise idle?",
                 state.unseated);
    folder_close(&state.folder);
    rig_close(&state.rig);
    return status;
}
