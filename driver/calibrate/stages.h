/* The steps of a calibration, each of which builds on those before. */
#ifndef CTAS_CALIBRATE_STAGES_H
#define CTAS_CALIBRATE_STAGES_H

#include "calibrate/calibrate.h"
#include "calibrate/least_squares.h"
#include "plan/steady.h"

typedef struct {
    const char *folder;
    calibration *fitted;
    ctas_gpu *gpu;
    minpack solver;
    steady_model model;
} fitting;

/* The GPU's latencies, caches, bandwidths, waits and service. */
ctas_status calibrate_memory(fitting *work, ctas_error *error);

/* Each kernel's profile, and `oldest_first`. */
ctas_status calibrate_kernels(fitting *work, ctas_error *error);

/* The logarithm of a ratio, which weighs a miss in either direction alike. */
static inline double fit_residual(double model, double measured) {
    return log(model / measured);
}

#endif
