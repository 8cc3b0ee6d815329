/* A capture folder's GPU, kernels and timed runs (docs/capture.md). */
#ifndef CTAS_CALIBRATE_RUNS_H
#define CTAS_CALIBRATE_RUNS_H

#include "calibrate/manifest.h"

#include <ctas/gpu.h>

/* A kernel in one run. */
typedef struct {
    uint32_t kernel; /* index in `kernels` */
    uint32_t limit;  /* persistent CTAs per SM; 0 for a plain launch */
    double blocks;   /* the partner's: those done while the first kernel ran */
    double us;
} run_side;

typedef struct {
    run_side sides[2];
    uint32_t side_count;
    uint32_t sms;
    double size;
    int32_t carveout_kib; /* -1 for the driver's choice */
} timed_run;

typedef struct {
    manifest identity;
    ctas_gpu gpu; /* device.json; its profiles are the folder's kernels, with only their shapes */
    timed_run *runs;
    size_t run_count;
    size_t unseated; /* runs left out because the SMs did not hold the split that was asked for */
} captured;

/* `kind` is what the manifest must say. Close it even after a failure. */
ctas_status captured_open(captured *capture, const char *folder, const char *kind,
                          ctas_error *error);
void captured_close(captured *capture);

#endif
