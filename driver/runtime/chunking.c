#include "runtime/chunking.h"

#include "plan/model.h"

#include <ctas/run.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The simulated GPU has so many SMs of one CTA each, and a slice takes the share of them that it
   would keep busy. A prediction thus costs the same for any grid. */
enum { PLACES = PLAN_MOST_STREAMS, MOST_CHOSEN_CHUNKS = 1024 };

static const double copy_call_us = 2; /* the host's, for one copy; measured as plan_launch_us is */

/* More chunks must promise this gain, since the model packs slices better than a GPU does. The
   search ends after two counts in a row that lose as much. */
static const double clear_step = 1.01;

/* The GPU does not serve streams in the order of their chunks, as the model does, and a spare
   stream hides that. So more streams are taken for as long as they cost no more than this. */
static const double spare_stream_cost = 1.005;

typedef struct {
    const chunked_job *job;
    ctas_settings *settings;
} search;

/* Writes a workload as the host would submit it. */
typedef struct {
    FILE *file;
    double host_us;
    const char *separator;
} script;

/* Times are whole nanoseconds, so that the locale's decimal mark plays no part. */
static void begin_entry(script *out, uint32_t stream, double call_us) {
    out->host_us += call_us;
    fprintf(out->file, "%s{\"stream\": %" PRIu32 ", \"launch_us\": %.0fe-3, ", out->separator,
            stream, out->host_us * 1000);
    out->separator = ",";
}

static void write_copies(script *out, const chunked_job *job, ctas_direction direction,
                         uint32_t stream, uint32_t chunks) {
    for (uint32_t i = 0; i < job->copies[direction]; i++) {
        begin_entry(out, stream, copy_call_us);
        fprintf(out->file, "\"copy\": \"%s\", \"bytes\": %.0f}",
                direction == CTAS_TO_HOST ? "to_host" : "to_device",
                job->bytes[direction] / job->copies[direction] / chunks);
    }
}

/* A slice lasts as long as its fullest SM takes, and leaves the rest of the GPU to others. */
static void write_slice(script *out, const chunked_job *job, uint32_t stream, uint32_t chunks) {
    const double full_us = job->kernel_us / chunks;
    const double per_sm = (double)job->blocks / chunks / job->gpu->sms;
    const double alone_us = fmax(job->floor_us, full_us * ceil(per_sm) / per_sm);
    const double places = fmax(1, round(PLACES * full_us / alone_us));
    begin_entry(out, stream, plan_launch_us);
    fprintf(out->file, "\"grid\": %.0f, \"block\": 32, \"cta_us\": %.0fe-3}", places,
            1000 * fmax(alone_us, full_us * PLACES / places));
}

static void write_workload(script *out, const chunked_job *job, const chunking *it) {
    fputs("{\"kernels\": [", out->file);
    for (uint32_t chunk = 0; chunk < it->chunks; chunk++) {
        write_copies(out, job, CTAS_TO_DEVICE, chunk % it->streams, it->chunks);
        write_slice(out, job, chunk % it->streams, it->chunks);
        write_copies(out, job, CTAS_TO_HOST, chunk % it->streams, it->chunks);
    }
    fputs("]}", out->file);
}

static ctas_status simulate(const search *self, const char *text, double *us, ctas_error *error) {
    ctas_workload *workload = ctas_workload_new();
    if (workload == NULL) return plan_no_memory(error);
    ctas_result *result = NULL;
    ctas_status status = ctas_workload_parse(workload, "a pipeline", text, self->job->gpu, error);
    if (status == CTAS_OK) status = ctas_run(workload, self->settings, NULL, &result, error);
    if (status == CTAS_OK) *us = result->makespan_us;
    ctas_result_free(result);
    ctas_workload_free(workload);
    return status;
}

static ctas_status predict(const search *self, chunking *it, ctas_error *error) {
    const chunked_job *job = self->job;
    char *text = NULL;
    size_t size = 0;
    script out = {open_memstream(&text, &size), 0, ""};
    if (out.file == NULL) return plan_no_memory(error);
    write_workload(&out, job, it);
    double us = 0;
    const ctas_status status =
        fclose(out.file) == 0 ? simulate(self, text, &us, error) : plan_no_memory(error);
    free(text);
    const double whole_us =
        (job->whole_bytes[0] + job->whole_bytes[1]) / job->gpu->host_gbps / 1000;
    it->predicted_us = plan_launch_us + (it->streams - 1) * plan_lane_us + us + whole_us;
    return status;
}

/* 1, 2, 3, 4, 6, 8, 12, 16, 24... */
static uint32_t next_count(uint32_t count) {
    return count == 1 ? 2 : count % 3 == 0 ? count / 3 * 4 : count / 2 * 3;
}

static uint32_t fewer(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static ctas_status choose_chunks(const search *self, uint32_t streams, chunking *best,
                                 ctas_error *error) {
    const uint32_t most = fewer(self->job->most_chunks, MOST_CHOSEN_CHUNKS);
    best->predicted_us = INFINITY;
    for (uint32_t count = 1, misses = 0; misses < 2; count = next_count(count)) {
        chunking it = {.chunks = fewer(count, most)};
        it.streams = fewer(it.chunks, streams);
        const ctas_status status = predict(self, &it, error);
        if (status != CTAS_OK) return status;
        if (it.predicted_us * clear_step < best->predicted_us) *best = it;
        misses = it.predicted_us > best->predicted_us * clear_step ? misses + 1 : 0;
        if (count >= most) break;
    }
    return CTAS_OK;
}

static ctas_status choose_streams(const search *self, chunking *best, ctas_error *error) {
    double least_us = INFINITY;
    for (uint32_t count = 1; count <= fewer(best->chunks, self->job->most_streams);
         count = next_count(count)) {
        chunking it = {count, best->chunks, 0};
        const ctas_status status = predict(self, &it, error);
        if (status != CTAS_OK) return status;
        least_us = fmin(least_us, it.predicted_us);
        if (it.predicted_us <= least_us * spare_stream_cost) *best = it;
    }
    return CTAS_OK;
}

static ctas_status coarsen(ctas_settings *settings, ctas_error *error) {
    char places[16];
    snprintf(places, sizeof places, "%d", PLACES);
    ctas_status status = ctas_settings_set(settings, "gpu.sms", places, error);
    if (status == CTAS_OK) status = ctas_settings_set(settings, "gpu.ctas_per_sm", "1", error);
    return status == CTAS_OK ? ctas_settings_set(settings, "sim.check", "off", error) : status;
}

ctas_status chunking_choose(const chunked_job *job, chunking *choice, ctas_error *error) {
    const search self = {job, ctas_settings_new(job->gpu)};
    if (self.settings == NULL) return plan_no_memory(error);
    const chunking given = *choice;
    ctas_status status = coarsen(self.settings, error);
    if (status == CTAS_OK && given.chunks == 0)
        status = choose_chunks(&self, given.streams != 0 ? given.streams : job->most_streams,
                               choice, error);
    if (status == CTAS_OK)
        status = given.streams == 0 ? choose_streams(&self, choice, error)
                                    : predict(&self, choice, error);
    ctas_settings_free(self.settings);
    return status;
}
