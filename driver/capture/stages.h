/* The stages of a capture. Each adds its files to the folder. */
#ifndef CTAS_CAPTURE_STAGES_H
#define CTAS_CAPTURE_STAGES_H

#include "capture/capture.h"
#include "capture/folder.h"
#include "capture/rig.h"
#include "plan/carveout.h"

enum { CAPTURE_RUNS = 5 };

typedef struct {
    const capture_job *job;
    capture_folder folder;
    rig rig;
    ctas_gpu gpu;      /* the job's, with the groups as measured */
    uint32_t groups;   /* how many of those there are */
    uint32_t unseated; /* measurements whose CTAs were not placed as asked */
} capture_state;

/* Sets `gpu.gpc` and `groups`. */
ctas_status topology_find_groups(capture_state *state, ctas_error *error);
ctas_sm_mask topology_group(const capture_state *state, uint32_t group);

/* One SM from each of the eight largest groups: too few to saturate anything that SMs share. */
ctas_sm_mask topology_thin(const capture_state *state);

/* device.json. It also warms the GPU up. */
ctas_status stage_device(capture_state *state, ctas_error *error);

ctas_status stage_dispatch(capture_state *state, ctas_error *error); /* dispatch, first_wave */
ctas_status stage_copies(capture_state *state, ctas_error *error);   /* copies */
ctas_status stage_memory(capture_state *state, ctas_error *error); /* latency, bandwidth, service */
ctas_status stage_profiles(capture_state *state, ctas_error *error); /* kernels, runs */
ctas_status stage_held_out(capture_state *state, ctas_error *error); /* kernels, runs */

/* rig_measure, counting what was not seated. */
ctas_status capture_measure(capture_state *state, const rig_plan *plan, rig_result *result,
                            ctas_error *error);

ctas_status capture_open_stream(const capture_job *job, stream_spec spec, rig_kernel *kernel,
                                ctas_error *error);

/* Kernels share an SM at this carve-out, unless one needs more for its full occupancy. */
enum { CAPTURE_USUAL_CARVEOUT = 64 << 10 };

#endif
