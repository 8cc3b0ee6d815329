/* What the runtime knows of one set of kernels at one size, and what it does at their next run.

   Every run is a real one. The first two are plain, and timed. Kernels without a profile are then
   surveyed, a few plans are timed, and the quickest stays. */
#ifndef CTAS_RUNTIME_BATCH_H
#define CTAS_RUNTIME_BATCH_H

#include "runtime/execute.h"
#include "runtime/options.h"
#include "runtime/survey.h"

typedef struct {
    const runtime_context *context;
    size_t count;
    ctas_job *jobs; /* as first seen; they own their names, which `kernels` shares */
    plan_kernel *kernels;
    survey *surveys;
    executor runner;

    uint32_t arguments_crc; /* of the latest run */
    uint8_t changes;        /* a bit for each of the latest runs: it had other arguments */
    bool restless;          /* they have changed so often that a graph would not last */

    uint32_t baselines; /* plain runs that were timed */
    plan_list ranking;
    double *measured_us; /* by position in the ranking; 0 if untimed */
    uint32_t trials;

    plan chosen; /* has no text until one is */
    double chosen_us, plain_us;
    bool recalled;   /* the file of choices was consulted */
    char *forced_by; /* the option that `forced` came from */
    plan forced;
} batch;

/* One call of ctas_runtime_run. */
typedef struct {
    batch *known;
    const ctas_job *jobs;
    cuda_stream stream;
    const runtime_options *options;
    surveyor *prober; /* the runtime's, so that batches left half profiled hold no memory */
    ctas_error *error;
} lesson;

/* NULL without memory. */
batch *batch_new(const runtime_context *context, const ctas_job *jobs, size_t count);
void batch_free(batch *self); /* waits for its runs; NULL is safe */

bool batch_holds(const batch *self, const ctas_job *jobs, size_t count);

/* Call it for each run. Once a batch is restless, it stays so. */
void batch_note_arguments(batch *self, const ctas_job *jobs);

static inline plan_batch batch_facts(const batch *self) {
    return (plan_batch){&self->context->gpu, self->kernels, self->count};
}

/* One line that tells this batch on this GPU from any other. The caller frees it; NULL without
   memory. */
char *batch_key(const batch *self);

/* For benchmarks: the batch of the latest ctas_runtime_run, or NULL. */
const batch *runtime_latest_batch(const ctas_runtime *runtime);

#endif
