#include "runtime/survey.h"

#include "gpu/tally.h"

#include <math.h>

enum { BALLAST_L2S = 4, BALLAST_LIMIT = 4, BALLAST_WAVES = 64, BALLAST_MOST_BLOCKS = 1 << 24 };

typedef struct {
    ctas_launch_state kernel, ballast;
    ctas_gate gate;
} counters;

/* The two SMs of a pair share a link, so a half takes whole pairs, and a thin set one of a pair. */
static ctas_sm_mask mask_for(const plan_probe *probe, uint32_t sms) {
    if (probe->kind == PROBE_WHOLE) return sm_mask_first(sms);
    ctas_sm_mask mask = {{0}};
    for (uint32_t i = 0; i < probe->sms; i++)
        sm_mask_add(&mask, probe->kind == PROBE_THIN ? 2 * i : i / 2 * 4 + i % 2);
    return mask;
}

static uint32_t ballast_chunks(const surveyor *self) {
    return (uint32_t)(BALLAST_L2S * self->context->device.l2_bytes / CTAS_BALLAST_BLOCK_BYTES);
}

/* On the SMs that the probe leaves. */
static ctas_launch ballast_launch(const surveyor *self, const plan_probe *probe,
                                  cuda_stream stream) {
    const uint32_t sms = self->context->device.sms;
    const ctas_sm_mask taken = mask_for(probe, sms);
    ctas_launch how = {stream,
                       CTAS_CARVEOUT_DEFAULT,
                       .blocks = BALLAST_MOST_BLOCKS,
                       .state = self->counters + offsetof(counters, ballast),
                       .limit = BALLAST_LIMIT,
                       .ctas = BALLAST_LIMIT * sms,
                       .sms = sm_mask_first(sms),
                       .seats = BALLAST_LIMIT * (sms - probe->sms)};
    for (uint32_t word = 0; word < CTAS_GPU_MAX_SMS / 32; word++)
        how.sms.words[word] &= ~taken.words[word];
    return how;
}

static ctas_status clear_counters(surveyor *self, cuda_stream stream, ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    cuda_result result =
        self->counters == 0 ? cuda->memory_allocate(&self->counters, sizeof(counters)) : 0;
    if (result == 0) result = cuda->memory_set_async(self->counters, 0, sizeof(counters), stream);
    return cuda_check(cuda, result, "prepare to profile", error);
}

/* Waits even if launching failed, and then keeps that cause. */
static ctas_status read_counters(const surveyor *self, ctas_status launched, const lanes *all,
                                 counters *seen, ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    cuda_result result = lanes_join(all);
    if (result == 0) result = cuda->stream_synchronize(all->home);
    if (launched != CTAS_OK) return launched;
    if (result == 0) result = cuda->copy_to_host(seen, self->counters, sizeof *seen);
    return cuda_check(cuda, result, "run the kernels", error);
}

/* A GPU whose memory is full has no room for the ballast, and the profile is then rougher. */
static ctas_status weigh_ballast(surveyor *self, const plan_probe *probe, const ctas_job *job,
                                 cuda_stream stream, ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    const size_t bytes = (size_t)ballast_chunks(self) * CTAS_BALLAST_BLOCK_BYTES;
    self->ballast_blocks_per_us = -1;
    if (job->ballast == NULL || bytes == 0 || cuda->memory_allocate(&self->ballast, bytes) != 0)
        return CTAS_OK;
    ctas_status status = cuda_check(cuda, cuda->memory_set_async(self->ballast, 0, bytes, stream),
                                    "prepare to profile", error);
    ctas_launch how = ballast_launch(self, probe, stream);
    how.blocks = BALLAST_WAVES * how.seats;
    counters seen = {0};
    for (int run = 0; run < 2 && status == CTAS_OK; run++) { /* the first writes the zeros back */
        status = clear_counters(self, stream, error);
        if (status == CTAS_OK)
            status = job->ballast(self->ballast, ballast_chunks(self), &how, error);
        status = read_counters(self, status, &(lanes){self->context, stream, 1}, &seen, error);
    }
    const launch_totals totals = launch_totals_of(&seen.ballast);
    if (totals.sm_ns > 0)
        self->ballast_blocks_per_us =
            1000.0 * totals.blocks * sm_mask_count(&how.sms) / totals.sm_ns;
    return status;
}

/* The ballast comes second, so that it never runs without the kernel that stops it. */
static ctas_status launch_with_ballast(const surveyor *self, const plan_probe *probe,
                                       const ctas_job *job, ctas_launch how, const lanes *all,
                                       ctas_error *error) {
    ctas_launch ballast = ballast_launch(self, probe, lanes_stream(all, 1));
    how.gate = ballast.gate = self->counters + offsetof(counters, gate);
    how.gate_seats = ballast.gate_seats = how.seats + ballast.seats;
    how.partner = ballast.state;
    how.stop_partner = 1;
    ctas_status status =
        cuda_check(&self->context->cuda, lanes_fork(all), "prepare to profile", error);
    if (status == CTAS_OK) status = job_launch(job, how, error);
    return status == CTAS_OK ? job->ballast(self->ballast, ballast_chunks(self), &ballast, error)
                             : status;
}

static void take_reading(const surveyor *self, const counters *seen, plan_probe *probe) {
    const launch_totals totals = launch_totals_of(&seen->kernel);
    const double span_us =
        totals.end_ns > totals.start_ns ? (double)(totals.end_ns - totals.start_ns) / 1000 : 0;
    probe->us = probe->kind == PROBE_SLICE ? span_us : totals.sm_ns / 1000 / probe->sms;
    if (seen->gate.open_ns == 0 || seen->gate.gave_up != 0 || span_us == 0) return;
    const double in_flight = BALLAST_LIMIT * (self->context->device.sms - probe->sms);
    const double rate = (seen->kernel.partner_finished + in_flight / 2) / span_us;
    probe->us = span_us;
    probe->dram_part = fmax(1 - rate / self->ballast_blocks_per_us, 0);
}

static ctas_status run_probe(surveyor *self, plan_probe *probe, const ctas_job *job, uint32_t first,
                             cuda_stream stream, ctas_error *error) {
    const uint32_t sms = self->context->device.sms;
    ctas_status status = CTAS_OK;
    if (probe->kind == PROBE_BALLAST && self->ballast_blocks_per_us == 0)
        status = weigh_ballast(self, probe, job, stream, error);
    if (status == CTAS_OK) status = clear_counters(self, stream, error);
    if (status != CTAS_OK) return status;
    ctas_launch how = {stream,
                       CTAS_CARVEOUT_DEFAULT,
                       first,
                       probe->blocks,
                       .state = self->counters,
                       .limit = probe->limit,
                       .ctas = probe->limit * sms,
                       .seats = probe->limit * probe->sms};
    if (probe->limit != 0) how.sms = mask_for(probe, sms);
    const bool ballasted = probe->kind == PROBE_BALLAST && self->ballast_blocks_per_us > 0;
    const lanes all = {self->context, stream, ballasted ? 2 : 1};
    status = ballasted ? launch_with_ballast(self, probe, job, how, &all, error)
                       : job_launch(job, how, error);
    counters seen = {0};
    status = read_counters(self, status, &all, &seen, error);
    if (status == CTAS_OK) take_reading(self, &seen, probe);
    return status;
}

ctas_status survey_run(surveyor *self, survey *progress, const ctas_job *job, cuda_stream stream,
                       ctas_error *error) {
    const uint32_t blocks = job_blocks(job);
    uint32_t first = 0;
    for (size_t i = 0; i < progress->count; i++) {
        plan_probe *probe = &progress->probes[i];
        if ((progress->due >> i & 1) == 0 || probe->blocks > blocks - first) continue;
        const ctas_status status = run_probe(self, probe, job, first, stream, error);
        if (status != CTAS_OK) return status;
        progress->due &= ~(1U << i);
        first += probe->blocks;
    }
    if (first == blocks) return CTAS_OK;
    return job_launch(job, (ctas_launch){stream, CTAS_CARVEOUT_DEFAULT, .first = first}, error);
}

void surveyor_close(surveyor *self) {
    if (self->counters != 0) self->context->cuda.memory_free(self->counters);
    if (self->ballast != 0) self->context->cuda.memory_free(self->ballast);
    *self = (surveyor){.context = self->context};
}
