#include "cli/print.h"
#include "cli/report.h"
#include "io/entries.h"

#include <math.h>

double cli_report_span_us(const cli_report *report, int source) {
    double start = INFINITY, end = 0;
    for (size_t k = 0; k < report->result->kernel_count; k++) {
        if (ctas_workload_kernel(report->job->workload, k)->source != (uint32_t)source) continue;
        start = fmin(start, report->result->kernels[k].start_us);
        end = fmax(end, report->result->kernels[k].end_us);
    }
    for (size_t c = 0; c < report->result->copy_count; c++) {
        const ctas_copy *copy = ctas_workload_copy(report->job->workload, c);
        if (copy->source != (uint32_t)source || !ctas_copy_extends_makespan(copy)) continue;
        start = fmin(start, report->result->copies[c].start_us);
        end = fmax(end, report->result->copies[c].end_us);
    }
    return end - start;
}

static void put_kernels(yajl_gen json, const cli_report *report) {
    cli_json_array(json, "kernels");
    for (size_t k = 0; k < report->result->kernel_count; k++) {
        const ctas_kernel *kernel = ctas_workload_kernel(report->job->workload, k);
        const ctas_kernel_result *run = &report->result->kernels[k];
        cli_json_object(json, NULL);
        cli_json_text(json, "name", kernel->name);
        cli_json_whole(json, "workload", kernel->source);
        cli_json_whole(json, "ctas", kernel->ctas);
        cli_json_real(json, "ready_us", run->ready_us);
        cli_json_real(json, "start_us", run->start_us);
        cli_json_real(json, "end_us", run->end_us);
        cli_json_whole(json, "ctas_per_sm", run->ctas_per_sm);
        cli_json_text(json, "limited_by", run->limited_by);
        if (kernel->recorded_us >= 0) cli_json_real(json, "recorded_us", kernel->recorded_us);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_copies(yajl_gen json, const cli_report *report) {
    if (report->result->copy_count == 0) return;
    cli_json_array(json, "copies");
    for (size_t c = 0; c < report->result->copy_count; c++) {
        const ctas_copy *copy = ctas_workload_copy(report->job->workload, c);
        const ctas_copy_result *run = &report->result->copies[c];
        cli_json_object(json, NULL);
        cli_json_text(json, "name", copy->name);
        cli_json_whole(json, "workload", copy->source);
        cli_json_text(json, "copy", ctas_direction_names[copy->direction]);
        cli_json_whole(json, "bytes", copy->bytes);
        cli_json_real(json, "ready_us", run->ready_us);
        cli_json_real(json, "start_us", run->start_us);
        cli_json_real(json, "end_us", run->end_us);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_workloads(yajl_gen json, const cli_report *report) {
    cli_json_array(json, "workloads");
    for (int w = 0; w < report->path_count; w++) {
        const double recorded = ctas_workload_recorded_span_us(report->job->workload, (size_t)w);
        cli_json_object(json, NULL);
        cli_json_text(json, "file", report->paths[w]);
        cli_json_real(json, "span_us", cli_report_span_us(report, w));
        if (recorded >= 0) cli_json_real(json, "recorded_span_us", recorded);
        cli_sharing_put_workload(json, report->sharing, w);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_chip(yajl_gen json, const ctas_result *result) {
    cli_json_real(json, "occupancy", result->occupancy);
    cli_json_object(json, "dispatch");
    cli_json_real(json, "issuing_us", result->time.issuing_us);
    cli_json_real(json, "no_room_us", result->time.no_room_us);
    cli_json_real(json, "throttle_us", result->time.throttle_us);
    cli_json_real(json, "credits_us", result->time.credits_us);
    cli_json_real(json, "tails_us", result->time.tails_us);
    cli_json_real(json, "gaps_us", result->time.gaps_us);
    yajl_gen_map_close(json);
    cli_json_array(json, "sms");
    for (size_t s = 0; s < result->sm_count; s++) {
        cli_json_object(json, NULL);
        cli_json_whole(json, "ctas", result->sms[s].ctas);
        cli_json_real(json, "busy_us", result->sms[s].busy_us);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

ctas_status cli_report_json(const cli_report *report, ctas_error *error) {
    const ctas_gpu *gpu = ctas_settings_gpu(report->job->settings);
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    cli_json_real(json, "makespan_us", report->result->makespan_us);
    cli_json_whole(json, "ctas", report->result->ctas);
    cli_json_object(json, "gpu");
    cli_json_text(json, "name", gpu->name);
    cli_json_whole(json, "sms", gpu->sms);
    yajl_gen_map_close(json);
    cli_json_text(json, "backend", report->backend);
    cli_json_whole(json, "streams", ctas_workload_streams(report->job->workload));
    if (report->lockstep) {
        /* The first mismatch ends a run, so one that has a result had none. */
        cli_json_object(json, "lockstep");
        cli_json_whole(json, "cycles", report->result->cycles);
        cli_json_whole(json, "mismatches", 0);
        yajl_gen_map_close(json);
    }
    put_workloads(json, report);
    cli_sharing_put(json, report->sharing);
    cli_views_put(json, report->views);
    put_kernels(json, report);
    put_copies(json, report);
    put_chip(json, report->result);
    cli_json_object(json, "settings");
    ctas_setting setting;
    for (size_t i = 0; ctas_settings_get(report->job->settings, i, &setting); i++)
        cli_json_text(json, setting.name, setting.value);
    yajl_gen_map_close(json);
    cli_json_end(json);
    return CTAS_OK;
}
