/* The dispatcher's timing, from recordings of small workloads. */
#include "capture/stages.h"
#include "gpu/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { EMPTY_CTAS = 100000, REFILL_WAVES = 16, CHAIN_KERNELS = 32, MOST_SECONDS = 10 };

/* A recording, by kernel and index, and room for a value for each row. */
typedef struct {
    size_t count;
    ctas_row rows[EMPTY_CTAS];
    double values[EMPTY_CTAS];
} recorded_rows;

typedef struct {
    const char *figure;
    /* Writes the members of the workload's "kernels". */
    void (*describe)(FILE *file, const ctas_gpu *gpu);
    /* Fills `values`, and returns how many there are. */
    size_t (*reduce)(recorded_rows *recorded);
} experiment;

static void empty_ctas(FILE *file, const ctas_gpu *gpu) {
    (void)gpu;
    fprintf(file, "{\"grid\": %d, \"block\": 32, \"regs\": 16, \"cta_us\": 0.001}", EMPTY_CTAS);
}

/* CTAs so large that an SM holds one. */
static void lone_ctas(FILE *file, const ctas_gpu *gpu, uint32_t waves) {
    fprintf(file, "{\"grid\": %" PRIu32 ", \"block\": 256, \"smem\": %" PRIu32 ", \"cta_us\": 20}",
            waves * gpu->sms, gpu->carveouts[gpu->carveout_count - 1] / 4 * 3);
}

static void one_wave(FILE *file, const ctas_gpu *gpu) {
    lone_ctas(file, gpu, 1);
}

static void many_waves(FILE *file, const ctas_gpu *gpu) {
    lone_ctas(file, gpu, REFILL_WAVES);
}

static void chain(FILE *file, bool by_events) {
    for (int k = 0; k < CHAIN_KERNELS; k++) {
        fprintf(file, "%s{\"name\": \"k%d\", \"grid\": 1, \"block\": 256, \"cta_us\": 20",
                k > 0 ? ", " : "", k);
        if (by_events && k > 0) fprintf(file, ", \"stream\": %d, \"after\": \"k%d\"", k % 2, k - 1);
        fputs("}", file);
    }
}

static void stream_chain(FILE *file, const ctas_gpu *gpu) {
    (void)gpu;
    chain(file, false);
}

static void event_chain(FILE *file, const ctas_gpu *gpu) {
    (void)gpu;
    chain(file, true);
}

static int by_start(const void *a, const void *b) {
    const ctas_row *x = a;
    const ctas_row *y = b;
    return (x->start_ns > y->start_ns) - (x->start_ns < y->start_ns);
}

/* The mean interval in each tenth of the grid. */
static size_t issue_intervals(recorded_rows *recorded) {
    qsort(recorded->rows, recorded->count, sizeof *recorded->rows, by_start);
    const size_t step = recorded->count / 10;
    size_t count = 0;
    for (size_t i = step; step > 0 && i < recorded->count; i += step)
        recorded->values[count++] =
            (double)(recorded->rows[i].start_ns - recorded->rows[i - step].start_ns) / (double)step;
    return count;
}

static double gap_ns(const ctas_row *before, const ctas_row *after) {
    return (double)after->start_ns - (double)before->end_ns;
}

static size_t gaps_on_each_sm(recorded_rows *recorded) {
    qsort(recorded->rows, recorded->count, sizeof *recorded->rows, by_start);
    const ctas_row *last[CTAS_GPU_MAX_SMS] = {0};
    size_t count = 0;
    for (const ctas_row *row = recorded->rows; row < recorded->rows + recorded->count; row++) {
        const ctas_row **before = &last[row->sm % CTAS_GPU_MAX_SMS];
        if (*before != NULL) recorded->values[count++] = gap_ns(*before, row);
        *before = row;
    }
    return count;
}

static size_t gaps_between_kernels(recorded_rows *recorded) {
    size_t count = 0;
    for (size_t k = 1; k < recorded->count; k++)
        recorded->values[count++] = gap_ns(&recorded->rows[k - 1], &recorded->rows[k]);
    return count;
}

static ctas_status keep_row(void *user, const ctas_row *row, ctas_error *error) {
    recorded_rows *recorded = user;
    if (recorded->count == EMPTY_CTAS) return ctas_fail(error, CTAS_FAILED, "too many CTAs ran");
    recorded->rows[recorded->count++] = *row;
    return CTAS_OK;
}

/* Workloads are read only from files. */
static ctas_status make_workload(ctas_workload *workload, const ctas_gpu *gpu,
                                 void (*describe)(FILE *, const ctas_gpu *), ctas_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (file == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for a workload");
    fputs("{\"kernels\": [", file);
    describe(file, gpu);
    fputs("]}", file);
    const ctas_status status = fclose(file) == 0
                                   ? ctas_workload_parse(workload, "the capture", text, gpu, error)
                                   : ctas_fail(error, CTAS_FAILED, "out of memory for a workload");
    free(text);
    return status;
}

static ctas_status record(const capture_state *state, void (*describe)(FILE *, const ctas_gpu *),
                          recorded_rows *recorded, ctas_error *error) {
    const capture_job *asked = state->job;
    ctas_workload *workload = ctas_workload_new();
    if (workload == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for a workload");
    const gpu_job job = {asked->device, asked->gpu,   workload,
                         asked->ptx,    MOST_SECONDS, asked->notes};
    recorded->count = 0;
    ctas_status status = make_workload(workload, asked->gpu, describe, error);
    if (status == CTAS_OK) status = gpu_record(&job, keep_row, recorded, error);
    ctas_workload_free(workload);
    return status;
}

static ctas_status write_timing(capture_state *state, recorded_rows *recorded, ctas_error *error) {
    static const experiment experiments[] = {{"issue", empty_ctas, issue_intervals},
                                             {"refill", many_waves, gaps_on_each_sm},
                                             {"stream", stream_chain, gaps_between_kernels},
                                             {"event", event_chain, gaps_between_kernels}};
    FILE *file = NULL;
    ctas_status status =
        folder_add(&state->folder, "dispatch.csv", "figure,ns,spread,samples\n", &file, error);
    for (size_t e = 0; e < sizeof experiments / sizeof *experiments && status == CTAS_OK; e++) {
        status = record(state, experiments[e].describe, recorded, error);
        const size_t count = experiments[e].reduce(recorded);
        const sample_summary ns = summarise(recorded->values, count);
        fprintf(file, "%s,%.3f,%.4f,%zu\n", experiments[e].figure, ns.median, ns.spread, count);
    }
    return status;
}

static ctas_status write_first_wave(capture_state *state, recorded_rows *recorded,
                                    ctas_error *error) {
    FILE *file = NULL;
    ctas_status status =
        folder_add(&state->folder, "first_wave.csv", "cta,sm,start_ns\n", &file, error);
    if (status == CTAS_OK) status = record(state, one_wave, recorded, error);
    for (size_t i = 0; status == CTAS_OK && i < recorded->count; i++) {
        const ctas_row *row = &recorded->rows[i];
        fprintf(file, "%" PRIu32 ",%" PRIu32 ",%" PRIu64 "\n", row->cta, row->sm, row->start_ns);
    }
    return status;
}

ctas_status stage_dispatch(capture_state *state, ctas_error *error) {
    recorded_rows *recorded = calloc(1, sizeof *recorded);
    if (recorded == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for a recording");
    ctas_status status = write_first_wave(state, recorded, error);
    if (status == CTAS_OK) status = write_timing(state, recorded, error);
    free(recorded);
    return status;
}
