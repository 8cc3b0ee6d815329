#include "cli/sharing.h"

#include "cli/simulate.h"

#include "cli/print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Above this share of its span, a trace's gaps can move the prediction by more than its error. */
static const double MOST_TRUSTED_GAPS = 0.2;

enum { ALL_SOURCES = -1 };

static bool is_from(uint32_t its_source, int source) {
    return source == ALL_SOURCES || its_source == (uint32_t)source;
}

/* With every copy, since a trace's first kernel waits for those before it. At least a cycle, so
 * that it can divide. */
static double time_us(const cli_job *job, const ctas_workload *workload, const ctas_result *result,
                      int source) {
    double ready = INFINITY, end = 0;
    for (size_t k = 0; k < result->kernel_count; k++) {
        if (!is_from(ctas_workload_kernel(workload, k)->source, source)) continue;
        ready = fmin(ready, result->kernels[k].ready_us);
        end = fmax(end, result->kernels[k].end_us);
    }
    for (size_t c = 0; c < result->copy_count; c++) {
        if (!is_from(ctas_workload_copy(workload, c)->source, source)) continue;
        ready = fmin(ready, result->copies[c].ready_us);
        end = fmax(end, result->copies[c].end_us);
    }
    return fmax(end - ready, 1 / ctas_settings_gpu(job->settings)->clock_mhz);
}

static bool is_trace(const cli_job *job, int source) {
    return ctas_workload_recorded_span_us(job->workload, (size_t)source) >= 0;
}

static ctas_status run_alone(cli_sharer *sharer, const cli_job *job, int source,
                             ctas_error *error) {
    ctas_workload *part = ctas_workload_part(job->workload, (size_t)source);
    if (part == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    ctas_result *result = NULL;
    const ctas_status status = cli_simulate(part, job->settings, (ctas_hooks){0}, &result, error);
    if (status == CTAS_OK) {
        sharer->alone_us = time_us(job, part, result, 0);
        const double gaps = result->time.gaps_us / sharer->alone_us;
        if (is_trace(job, source) && gaps > MOST_TRUSTED_GAPS)
            cli_say("%s: no kernel runs for %.0f%% of the trace, and others are free to fill that "
                    "time; the profiler widens gaps, so sharing may gain less than predicted. "
                    "For a CUDA graph, try --set traces.max_gap_us=5",
                    sharer->path, 100 * gaps);
    }
    ctas_result_free(result);
    ctas_workload_free(part);
    return status;
}

static void say_assumptions(const cli_job *job, int count) {
    int traces = 0;
    for (int w = 0; w < count; w++) traces += is_trace(job, w);
    if (traces > 1) {
        cli_say("the traces are assumed to start together, at one priority, and to keep their "
                "recorded gaps");
        cli_say("a trace gives no bytes or arithmetic, so every kernel is assumed to load its SMs "
                "fully and to feel load alike (traces.queueing_percent, fitted on Hopper)");
    }
    if (traces > 0 && traces < count)
        cli_say("kernels of traces and of workload files compete for room on the SMs, but are "
                "assumed not to slow each other's CTAs");
}

ctas_status cli_sharing_open(cli_sharing *sharing, const cli_job *job, const ctas_result *together,
                             char **paths, int count, ctas_error *error) {
    *sharing = (cli_sharing){0};
    if (count < 2) return CTAS_OK;
    cli_sharer *workloads = calloc((size_t)count, sizeof *workloads);
    if (workloads == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    *sharing = (cli_sharing){workloads, count, time_us(job, job->workload, together, ALL_SOURCES)};
    say_assumptions(job, count);
    ctas_status status = CTAS_OK;
    for (int w = 0; w < count && status == CTAS_OK; w++) {
        workloads[w].path = paths[w];
        workloads[w].together_us = time_us(job, job->workload, together, w);
        status = run_alone(&workloads[w], job, w, error);
    }
    return status;
}

void cli_sharing_close(cli_sharing *sharing) {
    free(sharing->workloads);
}

static double slowdown(const cli_sharer *sharer) {
    return sharer->together_us / sharer->alone_us;
}

typedef struct {
    double time_ratio, throughput, fairness;
} summary;

static summary summarise(const cli_sharing *sharing) {
    double alone_us = 0, throughput = 0, least = INFINITY, most = 0;
    for (int w = 0; w < sharing->count; w++) {
        const cli_sharer *sharer = &sharing->workloads[w];
        alone_us += sharer->alone_us;
        throughput += 1 / slowdown(sharer);
        least = fmin(least, slowdown(sharer));
        most = fmax(most, slowdown(sharer));
    }
    return (summary){sharing->together_us / alone_us, throughput, least / most};
}

void cli_sharing_print(const cli_sharing *sharing) {
    if (sharing->count == 0) return;
    printf("\n%11s %11s %8s  %s\n", "alone us", "together us", "slowdown", "workload");
    for (int w = 0; w < sharing->count; w++) {
        const cli_sharer *sharer = &sharing->workloads[w];
        printf("%11.1f %11.1f %8.2f  ", sharer->alone_us, sharer->together_us, slowdown(sharer));
        cli_print_name(sharer->path, cli_name_width(sharer->path));
        putchar('\n');
    }
    const summary all = summarise(sharing);
    printf("\ntogether    %.3f of the sum of the times alone\n", all.time_ratio);
    printf("throughput  %.2f of a possible %d: the sum of 1 / slowdown\n", all.throughput,
           sharing->count);
    printf("fairness    %.2f: the least slowdown over the greatest\n", all.fairness);
}

void cli_sharing_put_workload(yajl_gen json, const cli_sharing *sharing, int index) {
    if (sharing->count == 0) return;
    const cli_sharer *sharer = &sharing->workloads[index];
    cli_json_real(json, "alone_us", sharer->alone_us);
    cli_json_real(json, "together_us", sharer->together_us);
    cli_json_real(json, "slowdown", slowdown(sharer));
}

void cli_sharing_put(yajl_gen json, const cli_sharing *sharing) {
    if (sharing->count == 0) return;
    const summary all = summarise(sharing);
    cli_json_object(json, "sharing");
    cli_json_real(json, "time_ratio", all.time_ratio);
    cli_json_real(json, "throughput", all.throughput);
    cli_json_real(json, "fairness", all.fairness);
    yajl_gen_map_close(json);
}
