/* Predicts, with the simulator, the runs that `ctas gpu capture --held-out` measured. */
#ifndef CTAS_CALIBRATE_HELDOUT_H
#define CTAS_CALIBRATE_HELDOUT_H

#include "calibrate/runs.h"

#include <ctas/settings.h>

/* When the run's last kernel ends, in microseconds. */
double heldout_measured_us(const timed_run *run);
ctas_status heldout_predict(const captured *heldout, const timed_run *run,
                            const ctas_settings *settings, double *us, ctas_error *error);

/* One kernel of a pair by itself, at its limit. */
timed_run heldout_side(const captured *heldout, const timed_run *run, uint32_t side);

/* Fails unless the runs are from a GPU like this one, which has a profile of each kernel. */
ctas_status heldout_admit(const captured *heldout, const char *folder, const ctas_gpu *gpu,
                          ctas_error *error);

#endif
