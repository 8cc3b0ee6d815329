/* Runs one kernel of a library, or two side by side, and times them on the device. */
#ifndef CTAS_CAPTURE_RIG_H
#define CTAS_CAPTURE_RIG_H

#include "capture/statistics.h"
#include "gpu/device.h"
#include "gpu/tally.h"

#include <ctas/kernel.h>

/* A kernel that is set up. All zeros is none. */
typedef struct {
    const ctas_kernel_entry *entry;
    ctas_problem problem;
    double size;
    uint32_t blocks;
} rig_kernel;

/* Takes over a problem from the entry's setup. */
rig_kernel rig_kernel_of(const ctas_kernel_entry *entry, const ctas_problem *problem, double size);

ctas_status rig_kernel_open(rig_kernel *kernel, const ctas_kernel_entry *entry, double size,
                            ctas_error *error);
void rig_kernel_close(rig_kernel *kernel);

typedef struct {
    const gpu_device *device;
    const ctas_gpu *gpu;
    cuda_address memory; /* a gate, and the state of two launches */
    cuda_stream streams[2];
    rig_kernel flusher; /* reads enough to empty L2; none if no run is cold */
} rig;

/* Close it even after a failure. That closes the flusher too. */
ctas_status rig_open(rig *self, const gpu_device *device, const ctas_gpu *gpu, ctas_error *error);
void rig_close(rig *self);

typedef struct {
    const rig_kernel *kernel;
    uint32_t limit;  /* CTAs per SM; 0 is a plain launch */
    uint32_t blocks; /* run only so many, unchecked; 0 is all */
} rig_side;

typedef struct {
    rig_side sides[2];  /* the second has no kernel in a run alone */
    bool stops_partner; /* the second side runs, unchecked, only until the first ends */
    ctas_sm_mask sms;
    uint32_t carveout_bytes; /* 0 leaves it to the driver */
    bool cold;               /* L2 is emptied before each run */
    uint32_t runs;           /* from 1 to RIG_MOST_RUNS */
} rig_plan;

enum { RIG_MOST_RUNS = 9 };

typedef struct {
    sample_summary us; /* from the first block's start, on either side, to this side's last end */
    double overlap_blocks; /* finished by the time that the other side ended; the median */
    uint32_t blocks;       /* finished in all; this and the next are of the last run */
    uint32_t sm_blocks[CTAS_GPU_MAX_SMS];
} rig_side_result;

typedef struct {
    rig_side_result sides[2];
    int32_t carveout_kib; /* that the first side asked for, or CTAS_CARVEOUT_DEFAULT */
    double mhz;           /* of the SMs while the first side ran; 0 for a plain launch */
    bool seated; /* in every run, every SM held each side's limit before either side started */
} rig_result;

/* Also checks that every run finished as many blocks as it was given, and the last run's output.
   A message names the kernels and their limits. */
ctas_status rig_measure(rig *self, const rig_plan *plan, rig_result *result, ctas_error *error);

#endif
