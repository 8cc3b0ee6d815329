#include "runtime/learn.h"
#include "runtime/profile.h"

#include <stdlib.h>
#include <string.h>

/* A program whose sizes keep changing forgets the batch that it ran longest ago. */
enum { MOST_BATCHES = 256 };

struct ctas_runtime {
    runtime_context context;
    runtime_options options;
    surveyor prober;
    ctas_runtime_report report;
    size_t batch_count;
    batch *batches[MOST_BATCHES]; /* the latest first */
};

static const ctas_runtime_report no_report = {
    .stage = "baseline", .method = "plain", .plan = "plain"};

ctas_status ctas_runtime_open(ctas_runtime **runtime, const ctas_gpu *gpu, ctas_error *error) {
    *runtime = NULL;
    ctas_runtime *self = calloc(1, sizeof *self);
    if (self == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    self->report = no_report;
    self->prober.context = &self->context;
    const ctas_status status = context_open(&self->context, gpu, error);
    if (status == CTAS_OK)
        *runtime = self;
    else
        free(self);
    return status;
}

void ctas_runtime_close(ctas_runtime *runtime) {
    if (runtime == NULL) return;
    ctas_error unused; /* handles carry their context, so they are freed in any case */
    context_enter(&runtime->context, &unused);
    runtime->context.cuda.synchronize();
    for (size_t i = 0; i < runtime->batch_count; i++) batch_free(runtime->batches[i]);
    surveyor_close(&runtime->prober);
    options_free(&runtime->options);
    context_close(&runtime->context);
    free(runtime);
}

runtime_context *runtime_context_of(ctas_runtime *runtime) {
    return &runtime->context;
}

const batch *runtime_latest_batch(const ctas_runtime *runtime) {
    return runtime->batch_count > 0 ? runtime->batches[0] : NULL;
}

ctas_status ctas_runtime_set(ctas_runtime *runtime, const char *key, const char *value,
                             ctas_error *error) {
    return options_set(&runtime->options, key, value, error);
}

ctas_runtime_report ctas_runtime_latest(const ctas_runtime *runtime) {
    return runtime->report;
}

static ctas_status check_job(const ctas_gpu *gpu, const ctas_job *job, ctas_error *error) {
    const double blocks = 1.0 * job->grid[0] * job->grid[1] * job->grid[2];
    if (blocks < 1 || blocks > CTAS_MOST_BLOCKS)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the grid must have from 1 to %d blocks",
                         job->name, CTAS_MOST_BLOCKS);
    ctas_occupancy occupancy;
    ctas_error cause;
    if (ctas_occupancy_of(gpu, &job->shape, &occupancy, &cause) == CTAS_OK) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", job->name, cause.message);
}

/* Moves the jobs' batch to the front, making it if need be. */
static ctas_status find_batch(ctas_runtime *self, const ctas_job *jobs, size_t count,
                              ctas_error *error) {
    size_t at = 0;
    while (at < self->batch_count && !batch_holds(self->batches[at], jobs, count)) at++;
    batch *found = at < self->batch_count ? self->batches[at] : NULL;
    if (found == NULL) {
        for (size_t k = 0; k < count; k++)
            if (check_job(&self->context.gpu, &jobs[k], error) != CTAS_OK) return CTAS_BAD_INPUT;
        found = batch_new(&self->context, jobs, count);
        if (found == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
        if (at == MOST_BATCHES)
            batch_free(self->batches[--at]);
        else
            self->batch_count++;
    }
    memmove((void *)(self->batches + 1), (const void *)self->batches, at * sizeof(batch *));
    self->batches[0] = found;
    return CTAS_OK;
}

ctas_status ctas_runtime_run(ctas_runtime *runtime, const ctas_job *jobs, size_t count,
                             void *stream, ctas_error *error) {
    runtime->report = no_report;
    if (count == 0) return CTAS_OK;
    for (size_t k = 0; k < count; k++)
        if (jobs[k].name == NULL || jobs[k].launch == NULL)
            return ctas_fail(error, CTAS_BAD_INPUT, "job %zu did not come from a kernel's job()",
                             k);

    /* The user's graph could outlive the counters that a plan needs, and cannot be timed. */
    const cuda_calls *cuda = &runtime->context.cuda;
    int capturing = 0;
    ctas_status status = context_enter(&runtime->context, error);
    if (status == CTAS_OK)
        status = cuda_check(cuda, cuda->stream_is_capturing(stream, &capturing), "use the stream",
                            error);
    if (status == CTAS_OK && capturing != 0) return run_plain(jobs, count, stream, error);
    if (status == CTAS_OK) status = find_batch(runtime, jobs, count, error);
    if (status != CTAS_OK) return status;

    ctas_runtime_report report;
    const lesson now = {runtime->batches[0], jobs, stream, &runtime->options,
                        &runtime->prober,    error};
    status = learn_and_run(&now, &report);
    if (report.stage != NULL) runtime->report = report;
    return status;
}
