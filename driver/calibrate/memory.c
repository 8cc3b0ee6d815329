/* The memory system: its latencies, sizes, bandwidths and queues, from the read probe's sweeps. */
#include "calibrate/sheet.h"
#include "calibrate/stages.h"

#include <stdlib.h>
#include <string.h>

/* A block of the probe: docs/capture.md. */
enum { PROBE_WARPS = 8, PROBE_TRIPS = 2, PROBE_BYTES = PROBE_TRIPS * 16384, MOST_POINTS = 512 };

typedef struct {
    steady_run run;
    double set_bytes; /* that it reads over and over */
    double gbps;
} point;

typedef struct {
    fitting *work;
    double probe_latency_us;
    size_t count;
    point points[MOST_POINTS];
} sweeps;

static ctas_status read_latencies(fitting *work, ctas_error *error) {
    sheet table;
    sheet_open(&table, work->folder, "latency.csv", error);
    double l2 = 0, dram = 0;
    for (size_t row = 0; row < table.rows; row++) {
        const double ns = sheet_number(&table, row, "ns", 1, 1e5);
        if (sheet_is(&table, row, "level", "l2")) l2 = ns;
        if (sheet_is(&table, row, "level", "dram")) dram = ns;
    }
    if (l2 == 0 || dram < l2)
        sheet_fail(&table, table.rows, "it needs l2, and dram no quicker than that");
    work->gpu->l2_latency_ns = l2;
    work->gpu->dram_latency_ns = dram;
    return sheet_close(&table);
}

/* A lone CTA that goes round a set in order falls off a cliff as soon as the set outgrows L1. */
static void read_l1(ctas_gpu *gpu, sheet *table) {
    double fastest = 0, fastest_alone = 0, holds = 0, spills = INFINITY;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < table->rows; row++) {
            if (!sheet_is(table, row, "sweep", "l1_size")) continue;
            const double gbps = sheet_number(table, row, "gbps", 1e-3, 1e9);
            const double needs = sheet_number(table, row, "bytes", 1, 1e12) +
                                 1024 * sheet_number(table, row, "carveout_kib", 0, 1e6);
            fastest = fmax(fastest, gbps);
            if (!sheet_is(table, row, "limit", "1")) continue;
            fastest_alone = fmax(fastest_alone, gbps);
            if (pass == 1 && gbps > 0.8 * fastest_alone) holds = fmax(holds, needs);
            if (pass == 1 && gbps <= 0.8 * fastest_alone) spills = fmin(spills, needs);
        }
    }
    if (fastest == 0) sheet_fail(table, table->rows, "it has no l1_size sweep");
    gpu->l1_bytes_per_clock = fastest * 1000 / gpu->sms / gpu->clock_mhz;
    if (holds > 0 && spills < INFINITY)
        gpu->l1_bytes = (uint32_t)fmin(
            fmax((holds + spills) / 2, gpu->carveouts[gpu->carveout_count - 1]), 1e9);
}

static void read_point(sweeps *all, sheet *table, size_t row) {
    ctas_gpu *gpu = all->work->gpu;
    const bool reads = strncmp(sheet_text(table, row, "operation"), "read", 4) == 0;
    if (!reads || sheet_is(table, row, "sweep", "l1_size") || !sheet_is(table, row, "seated", "1"))
        return;
    if (all->count == MOST_POINTS) {
        sheet_fail(table, row, "it has more than %d sweep points", MOST_POINTS);
        return;
    }
    const uint32_t sms = (uint32_t)sheet_number(table, row, "sms", 1, gpu->sms);
    const bool one_gpc = strncmp(sheet_text(table, row, "set"), "gpc", 3) == 0;
    const point it = {
        .run = {.counts = {(uint32_t)sheet_number(table, row, "limit", 1, gpu->ctas_per_sm)},
                .sms = sms,
                .gpcs = one_gpc ? 1 : steady_gpcs(gpu, sms),
                .carveout_bytes =
                    1024 * (uint32_t)sheet_number(table, row, "carveout_kib", 0, 1e6)},
        .set_bytes = sheet_number(table, row, "bytes", 1, 1e12),
        .gbps = sheet_number(table, row, "gbps", 1e-3, 1e9)};
    all->points[all->count++] = it;

    /* The best of each kind is where the fit of that link starts. */
    const bool far = sheet_is(table, row, "sweep", "dram");
    double *best = sms == 1  ? &gpu->sm_gbps
                   : one_gpc ? &gpu->gpc_gbps
                   : far     ? &gpu->dram_gbps
                             : &gpu->l2_gbps;
    *best = fmax(*best, it.gbps);
    if (far && sms == 1 && it.run.counts[0] == 1)
        gpu->warp_bytes_in_flight = it.gbps * gpu->dram_latency_ns / PROBE_WARPS;
}

static void sweep_residuals(void *user, double *residuals) {
    sweeps *all = user;
    for (size_t i = 0; i < all->count; i++) {
        steady_run run = all->points[i].run;
        const ctas_profile probe = {.latency_us = all->probe_latency_us,
                                    .reread_bytes = PROBE_BYTES,
                                    .reread_trips = PROBE_TRIPS,
                                    .l1_set = 1e15, /* it passes L1 by */
                                    .l2_set = all->points[i].set_bytes / run.sms / run.counts[0],
                                    .cliff = 1};
        double rates[2];
        run.profiles[0] = &probe;
        steady_rates(&all->work->model, all->work->gpu, &run, rates);
        residuals[i] = fit_residual(rates[0] * PROBE_BYTES / 1000, all->points[i].gbps);
    }
}

static ctas_status fit_sweeps(sweeps *all, ctas_error *error) {
    ctas_gpu *gpu = all->work->gpu;
    fit_problem problem = {.residual_count = all->count, .residuals = sweep_residuals, .user = all};
    double *const links[] = {&gpu->sm_gbps, &gpu->gpc_gbps, &gpu->l2_gbps, &gpu->dram_gbps};
    double *const waits[] = {&gpu->sm_wait_ns, &gpu->l2_wait_ns, &gpu->dram_wait_ns};
    for (size_t i = 0; i < CTAS_COUNT_OF(links); i++)
        fit_add(&problem, links[i], *links[i] * 1.02, 0.2);
    for (size_t i = 0; i < CTAS_COUNT_OF(waits); i++) fit_add(&problem, waits[i], 10, 0.02);
    fit_add(&problem, &gpu->l2_bytes, gpu->l2_bytes * 0.7, 0.02);
    fit_add(&problem, &all->probe_latency_us, 0.4, 0.02);
    const ctas_status status = fit_solve(&all->work->solver, &problem, error);

    double residuals[MOST_POINTS];
    sweep_residuals(all, residuals);
    for (size_t i = 0; i < all->count; i++)
        all->work->fitted->memory_error += fabs(expm1(residuals[i])) / (double)all->count;
    return status;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* SMs fall into a few classes of service. Each gets the mean of its class, which is the run of
   values around its own with no step of a tenth or more. */
static double class_mean(const double *sorted, size_t count, double value) {
    size_t first = 0, last = 0;
    while (sorted[first] < value) last = ++first;
    while (first > 0 && sorted[first] < 1.1 * sorted[first - 1]) first--;
    while (last + 1 < count && sorted[last + 1] < 1.1 * sorted[last]) last++;
    double sum = 0;
    for (size_t i = first; i <= last; i++) sum += sorted[i];
    return sum / (double)(last - first + 1);
}

/* With DRAM saturated, a block's time is the unloaded one plus a wait that its SM's weight divides.
 */
static ctas_status read_service(fitting *work, ctas_error *error) {
    ctas_gpu *gpu = work->gpu;
    sheet table;
    sheet_open(&table, work->folder, "service.csv", error);
    double blocks[CTAS_GPU_MAX_SMS] = {0}, sorted[CTAS_GPU_MAX_SMS], mean = 0;
    for (size_t row = 0; row < table.rows; row++)
        if (sheet_is(&table, row, "sweep", "dram"))
            blocks[(size_t)sheet_number(&table, row, "sm", 0, gpu->sms - 1)] =
                sheet_number(&table, row, "blocks", 1, 1e9);
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        if (blocks[sm] == 0) sheet_fail(&table, table.rows, "it has no dram row for SM %u", sm);
        mean += blocks[sm] / gpu->sms;
    }
    memcpy(sorted, blocks, sizeof sorted);
    qsort(sorted, gpu->sms, sizeof *sorted, ascending);
    const double in_flight = gpu->warp_bytes_in_flight * gpu->warps_per_sm * gpu->sms;
    const double unloaded = fmin(gpu->dram_gbps * gpu->dram_latency_ns / in_flight, 0.5);
    for (uint32_t sm = 0; sm < gpu->sms && table.status == CTAS_OK; sm++) {
        const double wait = fmax(mean / class_mean(sorted, gpu->sms, blocks[sm]) - unloaded, 0.01);
        gpu->service[sm] = (uint8_t)lround(fmin(fmax(100 * (1 - unloaded) / wait, 1), UINT8_MAX));
    }
    return sheet_close(&table);
}

static ctas_status read_sweeps(sweeps *all, ctas_error *error) {
    ctas_gpu *gpu = all->work->gpu;
    sheet table;
    sheet_open(&table, all->work->folder, "bandwidth.csv", error);
    read_l1(gpu, &table);
    gpu->sm_gbps = gpu->gpc_gbps = gpu->l2_gbps = gpu->dram_gbps = gpu->warp_bytes_in_flight = 0;
    for (size_t row = 0; row < table.rows; row++) read_point(all, &table, row);
    if (gpu->sm_gbps * gpu->gpc_gbps * gpu->l2_gbps * gpu->dram_gbps * gpu->warp_bytes_in_flight ==
        0)
        sheet_fail(&table, table.rows,
                   "it lacks the l2 or dram sweep on one SM, one GPC or all SMs");
    return sheet_close(&table);
}

ctas_status calibrate_memory(fitting *work, ctas_error *error) {
    sweeps all = {.work = work};
    ctas_status status = read_latencies(work, error);
    if (status == CTAS_OK) status = read_sweeps(&all, error);
    if (status == CTAS_OK) status = fit_sweeps(&all, error);
    return status == CTAS_OK ? read_service(work, error) : status;
}
