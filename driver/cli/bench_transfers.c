/* `ctas gpu bench transfers`: the figures of docs/transfers.md. */
#include "cli/bench.h"
#include "cli/transfer_rig.h"

#include "capture/statistics.h"
#include "scratch/save.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static const char help[] =
    "usage: ctas gpu bench transfers [options]\n"
    "\n"
    "Times a copy, kernel, copy job on the first visible GPU: by hand, through buffers, and in "
    "chunks,\n"
    "both as the model chooses and over a sweep of stream and chunk counts. It checks the outputs, "
    "and\n"
    "then has many threads share a texture pool. The GPU should be otherwise idle.\n"
    "\n"
    "  --csv FILE       every measurement, the sweep included\n"
    "  --gpu NAME|FILE  the model that chooses; default: the device's preset\n"
    "  --mib N          only this size, each way; default: 1, 4, 16, 64 and 256\n"
    "  --check          only check the outputs and the pool, as under compute-sanitizer\n"
    "\n"
    "example:\n"
    "  ctas gpu bench transfers --mib 16 --csv transfers.csv\n";

enum {
    SWEEP_RUNS = 3,
    FINALISTS = 4,
    MOST_WAYS = 64,
    MOST_RUNS = 201,
    HALO_WORDS = 5000, /* more than a block's */
    POOL_THREADS = 16,
    POOL_LEASES = 250,
    POOL_TEXTURES = 8
};

typedef struct {
    double balance; /* the kernel's time over one copy's */
    uint32_t reach;
} job_kind;

typedef struct {
    const char *csv_path, *gpu;
    uint32_t mib;
    bool only_checks;
    FILE *csv;

    transfer_rig rig;
    uint32_t rig_mib;
    job_kind kind;
} bench;

typedef struct {
    transfer_way way;
    double runs[MOST_RUNS];
    sample_summary us;
} timed_way;

static void put_row(const bench *self, const char *name, const timed_way *it, uint32_t runs) {
    fprintf(self->csv, "%" PRIu32 ",%g,%zu,%s,%" PRIu32 ",%" PRIu32 ",%.2f,%.4f,%" PRIu32 "\n",
            self->rig_mib, self->kind.balance, self->kind.reach * sizeof(uint32_t), name,
            it->way.streams, it->way.chunks, it->us.median, it->us.spread, runs);
}

/* The ways take turns, so that a drift of the host or the link reaches all alike. */
static ctas_status race(bench *self, timed_way *ways, size_t count, uint32_t runs,
                        ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (uint32_t run = 0; run < runs; run++)
        for (size_t i = 0; i < count && status == CTAS_OK; i++)
            status = transfer_rig_time(&self->rig, ways[i].way, &ways[i].runs[run], error);
    for (size_t i = 0; i < count; i++) ways[i].us = summarise(ways[i].runs, runs);
    return status;
}

static uint32_t final_runs(const bench *self) {
    return self->rig_mib > 64 ? 15 : self->rig_mib > 16 ? 21 : 41;
}

static int quickest_first(const void *a, const void *b) {
    const double x = ((const timed_way *)a)->us.median, y = ((const timed_way *)b)->us.median;
    return (x > y) - (x < y);
}

/* Leaves the quickest ways first. */
static ctas_status sweep(bench *self, timed_way *ways, ctas_error *error) {
    static const uint32_t streams[] = {1, 2, 3, 4, 8, 16},
                          chunks[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128};
    size_t count = 0;
    for (const uint32_t *s = streams; s < streams + sizeof streams / sizeof *streams; s++)
        for (const uint32_t *c = chunks; c < chunks + sizeof chunks / sizeof *chunks; c++)
            if (*c >= *s && *c <= self->rig.spec.blocks && (*s > 1 || *c == 1))
                ways[count++].way = (transfer_way){TRANSFER_GIVEN, *s, *c};
    const ctas_status status = race(self, ways, count, SWEEP_RUNS, error);
    for (size_t i = 0; i < count; i++) put_row(self, "sweep", &ways[i], SWEEP_RUNS);
    qsort(ways, count, sizeof *ways, quickest_first);
    return status;
}

/* The least of many noisy times flatters its way, so the sweep's best few are timed again. */
static ctas_status compare_chunkings(bench *self, double kernel_us, double first_us,
                                     ctas_error *error) {
    timed_way ways[MOST_WAYS] = {0};
    ctas_status status = sweep(self, ways, error);
    const ctas_pipeline_report report = ctas_pipeline_latest(self->rig.chosen);
    timed_way *whole = &ways[FINALISTS], *chosen = whole + 1, *link = whole + 2;
    link->way = (transfer_way){TRANSFER_COPIES_ONLY, 2, 1};
    whole->way = (transfer_way){TRANSFER_BY_HAND, 1, 1};
    chosen->way = (transfer_way){TRANSFER_CHOSEN, report.streams, report.chunks};
    const uint32_t runs = final_runs(self);
    if (status == CTAS_OK) status = race(self, ways, FINALISTS + 3, runs, error);
    if (status != CTAS_OK) return status;

    qsort(ways, FINALISTS, sizeof *ways, quickest_first);
    for (int i = 0; i < FINALISTS; i++) put_row(self, i == 0 ? "best" : "finalist", &ways[i], runs);
    put_row(self, "whole", whole, runs);
    put_row(self, "link", link, runs);
    put_row(self, "chosen", chosen, runs);
    put_row(self, "predicted", &(timed_way){chosen->way, .us.median = report.predicted_us}, 0);
    put_row(self, "first", &(timed_way){.us.median = first_us}, 1);
    put_row(self, "kernel", &(timed_way){.us.median = kernel_us}, 1);
    printf("%4" PRIu32 " %9.0f %4s %8.0f %7.0f", self->rig_mib, kernel_us,
           self->kind.reach > 0 ? "yes" : "no", whole->us.median, link->us.median);
    printf(" %3" PRIu32 "x%-3" PRIu32 " %7.0f %5.1f%% %9.0f %7.2fx", report.streams, report.chunks,
           chosen->us.median, 100 * chosen->us.spread, report.predicted_us,
           whole->us.median / chosen->us.median);
    printf(" %3" PRIu32 "x%-3" PRIu32 " %+8.1f%%\n", ways[0].way.streams, ways[0].way.chunks,
           100 * (chosen->us.median / ways[0].us.median - 1));
    return CTAS_OK;
}

static ctas_status measure_job(bench *self, ctas_error *error) {
    /* The model's pipeline times its kernel in one run, and chooses in the next. */
    const transfer_way checked[] = {{TRANSFER_GIVEN, PLAN_MOST_STREAMS, 37},
                                    {.kind = TRANSFER_CHOSEN},
                                    {.kind = TRANSFER_CHOSEN}};
    double kernel_us = 0, us[3] = {0};
    ctas_status status =
        transfer_rig_load(&self->rig, self->kind.balance, self->kind.reach, &kernel_us, error);
    for (int i = 0; i < 3 && status == CTAS_OK; i++)
        status = transfer_rig_check(&self->rig, checked[i], &us[i], error);
    if (status != CTAS_OK || self->only_checks) return status;
    return compare_chunkings(self, kernel_us, us[1], error);
}

/* With the quickest kernel, which hides the least. Sets `pair` to by hand and through buffers. */
static ctas_status measure_buffers(bench *self, timed_way pair[2], ctas_error *error) {
    const uint32_t runs = self->only_checks ? 0 : self->rig_mib > 16 ? final_runs(self) : MOST_RUNS;
    pair[0].way = (transfer_way){TRANSFER_BY_HAND, 1, 1};
    pair[1].way = (transfer_way){TRANSFER_BY_BUFFERS, 1, 1};
    self->kind = (job_kind){0};
    double unused = 0;
    ctas_status status = transfer_rig_load(&self->rig, 0, 0, &unused, error);
    for (int i = 0; i < 2 && status == CTAS_OK; i++)
        status = transfer_rig_check(&self->rig, pair[i].way, &unused, error);
    if (status == CTAS_OK) status = race(self, pair, 2, runs, error);
    for (int i = 0; i < 2 && runs > 0; i++)
        put_row(self, i == 0 ? "by_hand" : "buffers", &pair[i], runs);
    return status;
}

static ctas_status measure_size(bench *self, ctas_runtime *runtime, const transfer_kernels *kernels,
                                timed_way pair[2], ctas_error *error) {
    static const job_kind kinds[] = {{0, 0}, {1, 0}, {1, HALO_WORDS}, {4, 0}};
    ctas_status status = transfer_rig_open(&self->rig, runtime, kernels, self->rig_mib, error);
    if (status == CTAS_OK) status = measure_buffers(self, pair, error);
    const size_t count = self->rig_mib > 64 ? 2 : sizeof kinds / sizeof *kinds; /* to save time */
    for (size_t k = 0; k < count && status == CTAS_OK; k++) {
        self->kind = kinds[k];
        status = measure_job(self, error);
    }
    transfer_rig_close(&self->rig);
    if (status == CTAS_OK) return status;
    return ctas_fail(error, status, "%" PRIu32 " MiB: %s", self->rig_mib, error->message);
}

static void print_buffers(const uint32_t *sizes, timed_way pairs[][2], size_t count) {
    puts("\n MiB by hand us spread buffers us spread    cost");
    for (size_t i = 0; i < count; i++) {
        const sample_summary hand = pairs[i][0].us, buffers = pairs[i][1].us;
        printf("%4" PRIu32 " %10.1f %5.1f%% %10.1f %5.1f%% %+6.2f%%\n", sizes[i], hand.median,
               100 * hand.spread, buffers.median, 100 * buffers.spread,
               100 * (buffers.median / hand.median - 1));
    }
    putchar('\n');
}

static ctas_status measure_all(bench *self, ctas_runtime *runtime, const transfer_kernels *kernels,
                               ctas_error *error) {
    uint32_t sizes[] = {self->mib != 0 ? self->mib : 1, 4, 16, 64, 256};
    const size_t count = self->mib != 0 ? 1 : sizeof sizes / sizeof *sizes;
    timed_way pairs[sizeof sizes / sizeof *sizes][2] = {0};
    if (!self->only_checks)
        printf("Measured on %s. Times are medians, and counts are streams x chunks.\n"
               "The link's time is that of the two copies at once, without the kernel.\n\n"
               " MiB kernel us halo whole us link us  chosen      us spread predicted speed-up    "
               "best over best\n",
               runtime_context_of(runtime)->device.name);
    ctas_status status = CTAS_OK;
    for (size_t i = 0; i < count && status == CTAS_OK; i++) {
        self->rig_mib = sizes[i];
        status = measure_size(self, runtime, kernels, pairs[i], error);
    }
    if (status == CTAS_OK && !self->only_checks) print_buffers(sizes, pairs, count);

    ctas_texture_counts pool = {0};
    if (status == CTAS_OK)
        status = kernels->share_textures(POOL_THREADS, POOL_LEASES, POOL_TEXTURES, &pool, error);
    if (status == CTAS_OK)
        printf("Every output was right. %d threads shared a pool of %d textures: %" PRIu64
               " leases, %" PRIu64 " objects created.\n",
               POOL_THREADS, POOL_TEXTURES, pool.leases, pool.created);
    return status;
}

static ctas_status run(bench *self, ctas_error *error) {
    ctas_gpu model;
    ctas_runtime *runtime = NULL;
    const transfer_kernels *kernels = NULL;
    char suite[PATH_MAX];
    ctas_status status = self->gpu != NULL ? cli_load_gpu(&model, self->gpu, error) : CTAS_OK;
    if (status == CTAS_OK)
        status = ctas_runtime_open(&runtime, self->gpu != NULL ? &model : NULL, error);
    if (status == CTAS_OK) status = cli_part_path("libctas_suite.so", suite, sizeof suite, error);
    if (status == CTAS_OK) status = library_transfers(suite, &kernels, error);
    if (status == CTAS_OK) status = measure_all(self, runtime, kernels, error);
    ctas_runtime_close(runtime);
    return status;
}

static ctas_status take_option(void *user, int option, const char *value, ctas_error *error) {
    bench *self = user;
    if (option == 'c') self->csv_path = value;
    if (option == 'g') self->gpu = value;
    if (option == 'k') self->only_checks = true;
    if (option != 'm') return CTAS_OK;
    const ctas_status status = cli_number("--mib", value, 1 << 14, &self->mib, error);
    return status == CTAS_OK && self->mib == 0
               ? ctas_fail(error, CTAS_BAD_INPUT, "--mib must be at least 1")
               : status;
}

ctas_status cli_bench_transfers(int argc, char **argv, ctas_error *error) {
    static const struct option options[] = {
        {"csv", required_argument, NULL, 'c'}, {"gpu", required_argument, NULL, 'g'},
        {"mib", required_argument, NULL, 'm'}, {"check", no_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},      {0}};
    bench self = {0};
    cli_operands operands;
    ctas_status status = cli_parse(argc, argv, options, help, take_option, &self, &operands, error);
    if (status != CTAS_OK || operands.helped) return status;
    if (operands.count > 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "unexpected \"%s\"; see --help", operands.words[0]);
    if (self.only_checks && self.csv_path != NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "--check measures nothing for --csv to hold");
    status = cli_spare((cli_outputs){{self.csv_path}}, self.gpu, error);
    if (status != CTAS_OK) return status;

    char *text = NULL;
    size_t size = 0;
    self.csv = open_memstream(&text, &size);
    if (self.csv == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    fputs("mib,balance,halo_bytes,way,streams,chunks,median_us,spread,runs\n", self.csv);
    status = run(&self, error);
    if (fclose(self.csv) != 0 && status == CTAS_OK)
        status = ctas_fail(error, CTAS_FAILED, "out of memory");
    if (status == CTAS_OK && self.csv_path != NULL)
        status = ctas_file_save(self.csv_path, text, size, error);
    free(text);
    return status;
}
