/* Decides each run's counts. The first run times its kernel, and a later one picks the times up
   once they are there, so no run waits and no block runs twice. */
#include "runtime/chunking.h"
#include "runtime/chunks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RUN_CHUNKS = 8,
    STALE_STEPS = 8 /* a choice is kept for each eighth of the input that may be stale */
};

struct ctas_pipeline {
    const runtime_context *context;
    ctas_job job;
    footprint_list parts;
    chunking given;

    enum { UNTIMED, TIMING, TIMED } stage;
    cuda_event timers[CHUNK_TIMERS];
    uint32_t timed_blocks;
    double kernel_us, floor_us;

    chunking chosen[STALE_STEPS + 1]; /* zeros until needed */
    chunking latest;
    ctas_footprint footprints[];
};

static uint32_t within(uint32_t count, uint32_t most) {
    return count < most ? count : most;
}

/* Streams that share one of the driver's queues would wait for each other. */
static uint32_t most_streams(void) {
    return within(gpu_device_queues(), PLAN_MOST_STREAMS);
}

static ctas_status create_timers(ctas_pipeline *self, ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    cuda_result result = 0;
    for (int i = 0; i < CHUNK_TIMERS && result == 0; i++)
        result = cuda->event_create(&self->timers[i], 0);
    return cuda_check(cuda, result, "create a pipeline's events", error);
}

ctas_status ctas_pipeline_open(ctas_pipeline **pipeline, ctas_runtime *runtime, const ctas_job *job,
                               const ctas_footprint *footprints, size_t count, ctas_error *error) {
    *pipeline = NULL;
    if (job->launch == NULL) return ctas_fail(error, CTAS_BAD_INPUT, "the job has no kernel");
    ctas_pipeline *self = calloc(1, sizeof *self + count * sizeof *footprints);
    if (self == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    self->context = runtime_context_of(runtime);
    self->job = *job;
    if (count > 0) memcpy(self->footprints, footprints, count * sizeof *footprints);
    ctas_status status = footprints_open(&self->parts, self->footprints, count, job->grid, error);
    if (status == CTAS_OK) status = create_timers(self, error);
    if (status == CTAS_OK)
        *pipeline = self;
    else
        ctas_pipeline_close(self);
    return status;
}

void ctas_pipeline_close(ctas_pipeline *pipeline) {
    if (pipeline == NULL) return;
    for (int i = 0; i < CHUNK_TIMERS; i++)
        if (pipeline->timers[i] != NULL) pipeline->context->cuda.event_destroy(pipeline->timers[i]);
    free(pipeline);
}

ctas_status ctas_pipeline_set(ctas_pipeline *pipeline, uint32_t streams, uint32_t chunks,
                              ctas_error *error) {
    if (streams > PLAN_MOST_STREAMS)
        return ctas_fail(error, CTAS_BAD_INPUT, "a pipeline has at most %d streams, not %" PRIu32,
                         PLAN_MOST_STREAMS, streams);
    chunks = within(chunks, chunks_most(&pipeline->parts));
    if (chunks == 1) streams = 1;
    pipeline->given = (chunking){chunks != 0 ? within(streams, chunks) : streams, chunks, 0};
    memset(pipeline->chosen, 0, sizeof pipeline->chosen);
    return CTAS_OK;
}

/* The events also see the latency before each slice, which the model adds by itself. */
static cuda_result read_timers(ctas_pipeline *self) {
    const cuda_calls *cuda = &self->context->cuda;
    const ctas_gpu *gpu = &self->context->gpu;
    float thin_ms = 0, rest_ms = 0;
    cuda_result result = cuda->event_query(self->timers[CHUNK_TIMERS - 1]);
    if (result == 0) result = cuda->event_elapsed(&thin_ms, self->timers[0], self->timers[1]);
    if (result == 0) result = cuda->event_elapsed(&rest_ms, self->timers[1], self->timers[2]);
    if (result != 0) return result == CUDA_NOT_READY ? 0 : result;

    self->floor_us = fmax(1, thin_ms * 1000.0 - gpu->copy_handoff_ns / 1000);
    const double rest_us = fmax(1, rest_ms * 1000.0 - gpu->stream_ns / 1000);
    const uint32_t rest_rounds = (self->timed_blocks - 1) / gpu->sms; /* of a block on each SM */
    const double round_us = rest_rounds > 0 ? rest_us / rest_rounds : self->floor_us;
    self->kernel_us = fmin(round_us, self->floor_us) * self->parts.blocks / gpu->sms;
    self->stage = TIMED;
    return 0;
}

/* Until the kernel is timed, each chunk fills the GPU. */
static chunking first_guess(const ctas_pipeline *self) {
    const ctas_gpu *gpu = &self->context->gpu;
    ctas_occupancy fit = {0};
    ctas_error unused; /* the launch will say that the kernel does not fit */
    ctas_occupancy_of(gpu, &self->job.shape, &fit, &unused);
    const uint32_t waves = self->parts.blocks / (gpu->sms * (fit.ctas_per_sm + 1));
    chunking guess = self->given;
    if (guess.chunks == 0)
        guess.chunks =
            within(waves > 0 ? within(waves, FIRST_RUN_CHUNKS) : 1, chunks_most(&self->parts));
    guess.streams = within(guess.streams != 0 ? guess.streams : most_streams(), guess.chunks);
    return guess;
}

static double stale_bytes(const ctas_buffer *buffer, byte_range bytes) {
    size_t count = 0;
    for (byte_range run; ranges_find(&buffer->stale[ON_DEVICE], bytes, &run); bytes.begin = run.end)
        count += run.end - run.begin;
    return (double)count;
}

/* Returns how many steps of the chunked input are stale, rounded up. */
static size_t describe(const ctas_pipeline *self, chunked_job *job) {
    *job = (chunked_job){.gpu = &self->context->gpu,
                         .most_streams = most_streams(),
                         .most_chunks = chunks_most(&self->parts),
                         .blocks = self->parts.blocks,
                         .kernel_us = self->kernel_us,
                         .floor_us = self->floor_us};
    double input = 0;
    for (const ctas_footprint *part = self->footprints; part < self->footprints + self->parts.count;
         part++) {
        const byte_range bytes = footprint_bytes(part, 0, self->parts.blocks);
        const double size = (double)(bytes.end - bytes.begin);
        const bool in = footprint_travels(part, ON_DEVICE);
        const double moved[] = {[CTAS_TO_DEVICE] = in ? stale_bytes(part->buffer, bytes) : 0,
                                [CTAS_TO_HOST] = footprint_travels(part, ON_HOST) ? size : 0};
        if (in && part->stride != 0) input += size;
        for (int way = 0; way < 2; way++) {
            (part->stride != 0 ? job->bytes : job->whole_bytes)[way] += moved[way];
            job->copies[way] += part->stride != 0 && moved[way] > 0;
        }
    }
    return input > 0 ? (size_t)ceil(job->bytes[CTAS_TO_DEVICE] / input * STALE_STEPS) : 0;
}

static ctas_status decide(ctas_pipeline *self, ctas_error *error) {
    const cuda_result result = self->stage == TIMING ? read_timers(self) : 0;
    if (result != 0)
        return cuda_check(&self->context->cuda, result, "time a pipeline's kernel", error);
    if (self->stage != TIMED) {
        self->latest = first_guess(self);
        return CTAS_OK;
    }
    chunked_job job;
    chunking *kept = &self->chosen[describe(self, &job)];
    if (kept->chunks == 0) {
        chunking choice = self->given;
        const ctas_status status = chunking_choose(&job, &choice, error);
        if (status != CTAS_OK) return status;
        *kept = choice;
    }
    self->latest = *kept;
    return CTAS_OK;
}

static ctas_status refuse_capture(const cuda_calls *cuda, cuda_stream stream, ctas_error *error) {
    int capturing = 0;
    const cuda_result result = cuda->stream_is_capturing(stream, &capturing);
    if (result != 0 || capturing == 0) return cuda_check(cuda, result, "start a pipeline", error);
    return ctas_fail(
        error, CTAS_BAD_INPUT,
        "a pipeline cannot be captured in a graph, since what is stale changes from run to run");
}

ctas_status ctas_pipeline_run(ctas_pipeline *pipeline, void *stream, ctas_error *error) {
    const bool all_given = pipeline->given.streams != 0 && pipeline->given.chunks != 0;
    if (all_given) pipeline->latest = pipeline->given;
    ctas_status status = refuse_capture(&pipeline->context->cuda, stream, error);
    if (status == CTAS_OK && !all_given) status = decide(pipeline, error);
    if (status != CTAS_OK) return status;

    const bool timed = !all_given && pipeline->stage == UNTIMED;
    const chunked_run run = {&pipeline->job,
                             &pipeline->parts,
                             {pipeline->context, stream, pipeline->latest.streams},
                             pipeline->latest.chunks,
                             timed ? pipeline->timers : NULL};
    status = chunks_queue(&run, error);
    if (status == CTAS_OK && timed) {
        pipeline->stage = TIMING;
        pipeline->timed_blocks = chunks_start(&pipeline->parts, run.chunks, 1);
    }
    return status;
}

ctas_pipeline_report ctas_pipeline_latest(const ctas_pipeline *pipeline) {
    const chunking *it = &pipeline->latest;
    const double kernel_us =
        it->predicted_us > 0 ? fmax(pipeline->kernel_us, pipeline->floor_us) : 0;
    return (ctas_pipeline_report){it->streams, it->chunks, kernel_us, it->predicted_us};
}
