/* Fits a GPU file to a capture (docs/contention.md). */
#ifndef CTAS_CALIBRATE_CALIBRATE_H
#define CTAS_CALIBRATE_CALIBRATE_H

#include "calibrate/runs.h"

#include <stdio.h>

/* A fit whose mean error is above this is poor. The suite's cache-sensitive kernels reach 0.15. */
#define CALIBRATE_POOR_FIT 0.2

typedef struct {
    captured capture;    /* its `gpu` is the result */
    double memory_error; /* mean, over the bandwidth sweeps */
} calibration;

/* Close it even after a failure. */
ctas_status calibrate(calibration *fitted, const char *folder, ctas_error *error);
void calibration_close(calibration *fitted);

/* The GPU file. */
void calibration_write(const calibration *fitted, FILE *file);

/* The capture's synthetic partners are fitted too, but are no use to a workload. */
bool calibrate_is_stressor(const ctas_profile *profile);

#endif
