/* Runs a workload on a real GPU, as probe kernels of the same shapes, and records every CTA. */
#ifndef CTAS_GPU_RECORD_H
#define CTAS_GPU_RECORD_H

#include "gpu/device.h"
#include "gpu/notes.h"

#include <ctas/table.h>
#include <ctas/workload.h>

typedef struct {
    const gpu_device *device;
    const ctas_gpu *gpu; /* the model of that device */
    const ctas_workload *workload;
    const char *ptx;    /* from probe_ptx_read */
    double max_seconds; /* a workload that could take longer is refused */
    gpu_notes notes;
} gpu_job;

/* Gives `take` a row for each CTA that ran, by kernel and index, with time 0 at the first start. */
ctas_status gpu_record(const gpu_job *job, ctas_row_fn take, void *user, ctas_error *error);

#endif
