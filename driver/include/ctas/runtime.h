/* Runs several CUDA kernels sooner than one after the other (docs/runtime.md).

   A runtime belongs to one CUDA context, and to one host thread at a time. */
#ifndef CTAS_RUNTIME_H
#define CTAS_RUNTIME_H

#include <ctas/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_runtime ctas_runtime;

/* On the calling thread's CUDA context, or without one on the first GPU. `gpu` is the model to plan
   with, and NULL for the device's preset. CTAS_UNAVAILABLE without a GPU. */
ctas_status ctas_runtime_open(ctas_runtime **runtime, const ctas_gpu *gpu, ctas_error *error);
void ctas_runtime_close(ctas_runtime *runtime); /* waits for its work; NULL is safe */

/* Sets one of the keys that docs/runtime.md lists. On failure nothing changes. */
ctas_status ctas_runtime_set(ctas_runtime *runtime, const char *key, const char *value,
                             ctas_error *error);

/* Runs every block of every job exactly once, after the earlier work of `stream` (a cudaStream_t)
   and before its later work. No job may write what another reads or writes.

   The first few calls with the same kernels and sizes also learn how best to run them, and wait for
   the GPU. Later calls return without waiting. */
ctas_status ctas_runtime_run(ctas_runtime *runtime, const ctas_job *jobs, size_t count,
                             void *stream, ctas_error *error);

/* About the latest ctas_runtime_run. The texts last until the next. */
typedef struct {
    const char *stage;  /* "baseline", "profile", "trial" or "settled" */
    const char *method; /* as in ctas_choice */
    const char *plan;
    double predicted_us; /* of that plan; 0 if unknown */
    double measured_us;  /* of that plan, when it was timed; 0 if it never was */
    double plain_us;     /* measured likewise, one kernel after the other */
} ctas_runtime_report;

ctas_runtime_report ctas_runtime_latest(const ctas_runtime *runtime);

#ifdef __cplusplus
}
#endif
#endif
