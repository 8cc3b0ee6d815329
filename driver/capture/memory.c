/* Latency and bandwidth of L1, L2 and DRAM. */
#include "capture/stages.h"

#include <inttypes.h>

enum {
    LINE_BYTES = 128,
    DRAM_CHUNKS = 65536, /* 1 GiB */
    LARGE_CARVEOUT = 164 << 10,
    /* Chunks that each SM passes over in a run: some hundreds of microseconds of each level. */
    L1_CHUNKS_PER_SM = 2048,
    FAR_CHUNKS_PER_SM = 1024
};

typedef struct {
    capture_state *state;
    FILE *bandwidth;
    FILE *service;
    uint32_t full; /* the stream's occupancy */
    uint32_t l2_chunks;
} memory_stage;

/* One row of bandwidth.csv. */
typedef struct {
    const char *sweep;
    const char *set; /* a name for `sms` */
    ctas_sm_mask sms;
    uint32_t limit;
    uint32_t carveout_bytes;
    bool by_sm; /* also gives rows of service.csv */
} stream_run;

typedef struct {
    stream_spec spec;
    rig_kernel kernel;
} stream_probe;

static const char *const operation_names[] = {"read", "read_past_l1", "copy", "write"};

static ctas_status write_latencies(capture_state *state, ctas_error *error) {
    const uint64_t l2_lines = state->job->device->l2_bytes / LINE_BYTES;
    uint32_t in_l2 = 1; /* the largest power of two within a sixth of L2 */
    while (in_l2 * 12ULL <= l2_lines) in_l2 *= 2;
    const struct {
        const char *level;
        uint32_t lines;
        bool cold;
    } levels[] = {{"l1", 128, false}, {"l2", in_l2, false}, {"dram", 64 * in_l2, true}};
    FILE *file = NULL;
    ctas_status status =
        folder_add(&state->folder, "latency.csv", "level,bytes,ns\n", &file, error);
    for (size_t i = 0; i < sizeof levels / sizeof *levels && status == CTAS_OK; i++) {
        double ns = 0;
        status = state->job->instruments->latency(levels[i].lines, levels[i].cold, &ns, error);
        fprintf(file, "%s,%" PRIu64 ",%.1f\n", levels[i].level,
                (uint64_t)levels[i].lines * LINE_BYTES, ns);
    }
    return status;
}

static ctas_status open_probe(const memory_stage *stage, stream_probe *probe,
                              stream_operation operation, uint32_t chunks, uint32_t rounds,
                              uint32_t chunks_per_sm, ctas_error *error) {
    const uint32_t blocks = stage->state->gpu.sms * (chunks_per_sm / rounds);
    probe->spec = (stream_spec){operation, .chunks = chunks, .rounds = rounds, .blocks = blocks};
    return capture_open_stream(stage->state->job, probe->spec, &probe->kernel, error);
}

static stream_run on_all_sms(const memory_stage *stage, const char *sweep) {
    return (stream_run){
        sweep, "all", sm_mask_first(stage->state->gpu.sms), stage->full, CAPTURE_USUAL_CARVEOUT,
        false};
}

static ctas_status measure(const memory_stage *stage, const stream_probe *probe,
                           const stream_run *run, ctas_error *error) {
    const ctas_gpu *gpu = &stage->state->gpu;
    const stream_spec *spec = &probe->spec;
    const uint32_t sms = sm_mask_count(&run->sms);
    const uint32_t blocks = spec->blocks / gpu->sms * sms;
    const rig_plan plan = {.sides = {{&probe->kernel, run->limit, sms < gpu->sms ? blocks : 0}},
                           .sms = run->sms,
                           .carveout_bytes = run->carveout_bytes,
                           .cold = spec->chunks == DRAM_CHUNKS,
                           .runs = CAPTURE_RUNS};
    rig_result result;
    const ctas_status status = capture_measure(stage->state, &plan, &result, error);
    if (status != CTAS_OK) return status;
    const sample_summary us = result.sides[0].us;
    const double bytes =
        (spec->operation == STREAM_COPY ? 2.0 : 1.0) * blocks * spec->rounds * STREAM_CHUNK_BYTES;
    fprintf(stage->bandwidth,
            "%s,%s,%" PRIu64 ",%" PRId32 ",%s,%" PRIu32 ",%" PRIu32 ",%" PRIu32
            ",%.2f,%.4f,%.1f,%d\n",
            run->sweep, operation_names[spec->operation],
            (uint64_t)spec->chunks * STREAM_CHUNK_BYTES, result.carveout_kib, run->set, sms,
            run->limit, blocks, us.median, us.spread, bytes / us.median / 1000, result.seated);
    for (uint32_t sm = 0; run->by_sm && sm < gpu->sms; sm++)
        fprintf(stage->service, "%s,%" PRIu32 ",%d,%" PRIu32 "\n", run->sweep, sm, gpu->gpc[sm],
                result.sides[0].sm_blocks[sm]);
    return CTAS_OK;
}

/* One CTA goes round the set in order, and shows a cliff. Many are each at a place of their own. */
static ctas_status sweep_l1_size(const memory_stage *stage, uint32_t chunks, ctas_error *error) {
    stream_probe probe;
    ctas_status status =
        open_probe(stage, &probe, STREAM_READ, chunks, 32, L1_CHUNKS_PER_SM, error);
    for (int variant = 0; variant < 4 && status == CTAS_OK; variant++) {
        stream_run run = on_all_sms(stage, "l1_size");
        if (variant % 2 == 0) run.limit = 1;
        if (variant / 2 == 1) run.carveout_bytes = LARGE_CARVEOUT;
        status = measure(stage, &probe, &run, error);
    }
    rig_kernel_close(&probe.kernel);
    return status;
}

static ctas_status sweep_l2_size(const memory_stage *stage, uint32_t chunks, ctas_error *error) {
    stream_probe probe;
    const stream_run run = on_all_sms(stage, "l2_size");
    ctas_status status =
        open_probe(stage, &probe, STREAM_READ_PAST_L1, chunks, 2, FAR_CHUNKS_PER_SM, error);
    if (status == CTAS_OK) status = measure(stage, &probe, &run, error);
    rig_kernel_close(&probe.kernel);
    return status;
}

static ctas_status sweep_sizes(const memory_stage *stage, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (uint32_t chunks = 1; chunks <= 64 && status == CTAS_OK; chunks += chunks < 16 ? 1 : 16)
        status = sweep_l1_size(stage, chunks, error);
    for (uint32_t tenths = 1; tenths <= 80 && status == CTAS_OK; tenths += tenths < 16 ? 1 : 16)
        status = sweep_l2_size(stage, stage->l2_chunks * tenths / 10, error);
    return status;
}

static ctas_status sweep_limits(const memory_stage *stage, const stream_probe *probe,
                                stream_run run, ctas_error *error) {
    const bool by_sm = run.by_sm;
    ctas_status status = CTAS_OK;
    for (run.limit = 1; run.limit <= stage->full && status == CTAS_OK; run.limit++) {
        run.by_sm = by_sm && run.limit == stage->full;
        status = measure(stage, probe, &run, error);
    }
    return status;
}

/* Each group whole; then more and more of the chip, by SM id, which spreads over the groups. */
static ctas_status sweep_sets(const memory_stage *stage, const stream_probe *probe, stream_run run,
                              ctas_error *error) {
    const capture_state *state = stage->state;
    char set[16];
    run.set = set;
    ctas_status status = CTAS_OK;
    for (uint32_t group = 0; group < state->groups && status == CTAS_OK; group++) {
        snprintf(set, sizeof set, "gpc%" PRIu32, group);
        run.sms = topology_group(state, group);
        status = measure(stage, probe, &run, error);
    }
    run.set = "first";
    for (uint32_t sms = 16; sms < state->gpu.sms && status == CTAS_OK; sms += 16) {
        run.sms = sm_mask_first(sms);
        status = measure(stage, probe, &run, error);
    }
    return status;
}

static ctas_status sweep_level(const memory_stage *stage, const char *level,
                               stream_operation operation, uint32_t chunks, ctas_error *error) {
    stream_probe probe;
    ctas_status status = open_probe(stage, &probe, operation, chunks, 2, FAR_CHUNKS_PER_SM, error);
    const bool reads = operation < STREAM_COPY;
    stream_run all = on_all_sms(stage, level);
    if (status == CTAS_OK && reads) status = sweep_sets(stage, &probe, all, error);
    stream_run one = all;
    one.set = "one";
    one.sms = sm_mask_first(1);
    if (status == CTAS_OK) status = sweep_limits(stage, &probe, one, error);
    all.by_sm = reads;
    if (status == CTAS_OK) status = sweep_limits(stage, &probe, all, error);
    rig_kernel_close(&probe.kernel);
    return status;
}

ctas_status stage_memory(capture_state *state, ctas_error *error) {
    ctas_occupancy occupancy;
    ctas_status status =
        ctas_occupancy_of(&state->gpu, &state->rig.flusher.problem.job.shape, &occupancy, error);
    memory_stage stage = {state, .full = occupancy.ctas_per_sm,
                          .l2_chunks =
                              (uint32_t)(state->job->device->l2_bytes / STREAM_CHUNK_BYTES)};
    if (status == CTAS_OK) status = write_latencies(state, error);
    if (status == CTAS_OK)
        status = folder_add(&state->folder, "bandwidth.csv",
                            "sweep,operation,bytes,carveout_kib,set,sms,limit,blocks,us,spread,"
                            "gbps,seated\n",
                            &stage.bandwidth, error);
    if (status == CTAS_OK)
        status = folder_add(&state->folder, "service.csv", "sweep,sm,gpc,blocks\n", &stage.service,
                            error);
    if (status == CTAS_OK) status = sweep_sizes(&stage, error);
    if (status == CTAS_OK)
        status = sweep_level(&stage, "l2", STREAM_READ_PAST_L1, stage.l2_chunks / 6, error);
    const stream_operation operations[] = {STREAM_READ, STREAM_COPY, STREAM_WRITE};
    for (size_t i = 0; i < sizeof operations / sizeof *operations && status == CTAS_OK; i++)
        status = sweep_level(&stage, "dram", operations[i], DRAM_CHUNKS, error);
    return status;
}
