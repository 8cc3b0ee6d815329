#include "runtime/profile.h"

#include "plan/counters.h"
#include "runtime/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A profile of that name belongs to another kernel if its time is off by more than this factor. */
static const double same_kernel = 1.3;

/* Between a kernel's two events, but no part of its time. */
static const double launch_us = 3;

ctas_status run_plain(const ctas_job *jobs, size_t count, cuda_stream stream, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (size_t k = 0; k < count && status == CTAS_OK; k++)
        status =
            job_launch(&jobs[k], (ctas_launch){stream, .carveout = jobs[k].shape.carveout}, error);
    return status;
}

ctas_status profile_baseline(const lesson *now) {
    batch *known = now->known;
    stopwatch watch = {.cuda = &known->context->cuda, .stream = now->stream};
    ctas_status status = stopwatch_open(&watch, known->count, now->error);
    if (status == CTAS_OK) status = stopwatch_mark(&watch, now->error);
    for (size_t k = 0; k < known->count && status == CTAS_OK; k++) {
        status = run_plain(&now->jobs[k], 1, now->stream, now->error);
        if (status == CTAS_OK) status = stopwatch_mark(&watch, now->error);
    }
    double sum_us = launch_us;
    for (size_t k = 0; k < known->count && status == CTAS_OK; k++) {
        double us = 0, *least_us = &known->kernels[k].plain_us;
        status = stopwatch_read(&watch, k, &us, now->error);
        us = fmax(us - launch_us, us / 4);
        if (status == CTAS_OK && (*least_us == 0 || us < *least_us)) *least_us = us;
        sum_us += *least_us;
    }
    stopwatch_close(&watch);
    if (status != CTAS_OK) return status;
    known->plain_us = sum_us;
    known->baselines++;
    return CTAS_OK;
}

/* By name, if the shape and the time bear that out. */
static bool take_known_profile(const ctas_gpu *gpu, plan_kernel *kernel) {
    for (const ctas_profile *it = gpu->profiles; it < gpu->profiles + gpu->profile_count; it++) {
        if (strcmp(it->name, kernel->name) != 0 || it->shape.threads != kernel->shape.threads)
            continue;
        const plan_kernel unscaled = {kernel->name, kernel->blocks, kernel->shape, .profile = *it};
        plan alone;
        ctas_error unused;
        if (plan_parse(&(plan_batch){gpu, &unscaled, 1}, "plain", &alone, &unused) != CTAS_OK)
            break;
        const double ratio = alone.predicted_us / (kernel->plain_us + launch_us);
        plan_free(&alone);
        if (ratio > same_kernel || ratio < 1 / same_kernel) break;
        kernel->profile = *it;
        return true;
    }
    return false;
}

bool profile_wants_survey(const lesson *now, bool slices) {
    batch *known = now->known;
    const ctas_gpu *gpu = &known->context->gpu;
    bool wants = false;
    for (size_t k = 0; k < known->count; k++) {
        survey *progress = &known->surveys[k];
        if (progress->count == 0) {
            progress->count = plan_probes_for(gpu, &known->kernels[k], progress->probes);
            progress->estimates =
                now->options->measures || !take_known_profile(gpu, &known->kernels[k]);
            if (progress->estimates) progress->due = (1U << progress->count) - 2;
        }
        if (slices && known->kernels[k].slice_us == 0) progress->due |= 1;
        wants |= progress->due != 0;
    }
    return wants;
}

ctas_status profile_survey(const lesson *now) {
    batch *known = now->known;
    ctas_status status = CTAS_OK;
    for (size_t k = 0; k < known->count && status == CTAS_OK; k++) {
        survey *progress = &known->surveys[k];
        const bool slice = progress->due & 1;
        status = survey_run(now->prober, progress, &now->jobs[k], now->stream, now->error);
        if (slice && status == CTAS_OK)
            known->kernels[k].slice_us = fmax(progress->probes[0].us, 0.1);
    }
    return status;
}

static ctas_status read_intensities(const lesson *now) {
    batch *known = now->known;
    const char **names = (const char **)calloc(known->count, sizeof *names);
    double *intensities = calloc(known->count, sizeof *intensities);
    ctas_status status = CTAS_FAILED;
    if (names == NULL || intensities == NULL) {
        ctas_fail(now->error, status, "out of memory");
    } else {
        for (size_t k = 0; k < known->count; k++) names[k] = known->kernels[k].name;
        status = plan_counted_intensities(now->options->ncu, names, known->count,
                                          &known->context->gpu, intensities, now->error);
        for (size_t k = 0; k < known->count && status == CTAS_OK; k++)
            known->kernels[k].intensity = intensities[k];
    }
    free((void *)names);
    free(intensities);
    return status;
}

ctas_status profile_finish(const lesson *now) {
    batch *known = now->known;
    surveyor_close(now->prober);
    for (size_t k = 0; k < known->count; k++) {
        survey *found = &known->surveys[k];
        if (found->estimates &&
            !plan_estimate(&known->context->gpu, found->probes, found->count, &known->kernels[k]))
            return ctas_fail(now->error, CTAS_FAILED, "out of memory");
        found->estimates = false;
    }
    return now->options->ncu != NULL && known->count > 0 ? read_intensities(now) : CTAS_OK;
}
