/* Measures all that calibration needs of a real GPU (docs/capture.md). */
#ifndef CTAS_CAPTURE_CAPTURE_H
#define CTAS_CAPTURE_CAPTURE_H

#include "capture/library.h"
#include "gpu/device.h"
#include "gpu/notes.h"

typedef struct {
    const gpu_device *device;
    const ctas_gpu *gpu; /* the preset for the device, for the limits of an SM */
    const capture_instruments *instruments;
    const ctas_kernel_library *kernels;
    const char *ptx; /* from probe_ptx_read */
    gpu_notes notes;
} capture_job;

/* Writes the capture into the folder, or with `held_out` the runs that a fit must not see. */
ctas_status capture_take(const capture_job *job, const char *path, bool held_out,
                         ctas_error *error);

/* Runs a small problem of kernel `index` plain, under limits, on one SM and beside a copy of
   itself, and checks each output. Then it leaves out a block, and fails unless the check notices.
 */
ctas_status capture_check_kernel(const capture_job *job, uint32_t index, ctas_error *error);

#endif
