/* Says where a real run was not quite the workload that was asked for. */
#ifndef CTAS_GPU_DEPARTURES_H
#define CTAS_GPU_DEPARTURES_H

#include "gpu/launch_list.h"

/* What was seen of one launch. */
typedef struct {
    int regs;            /* per thread, as compiled */
    int ctas_per_sm;     /* by the driver's reckoning */
    double submitted_us; /* on the host's clock, from when the first kernel was due */
    double start_us;     /* on the GPU's clock, from the first CTA's start */
    double end_us;
} gpu_observation;

/* At most one note for each kind of departure. `seen` is by position. */
void gpu_note_departures(const gpu_job *job, const gpu_launch_list *list,
                         const gpu_observation *seen);

#endif
