#include "cli/print.h"
#include "cli/report.h"
#include "io/entries.h"
#include "view/brief.h"
#include "view/steps.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LAUNCH_ROWS = 20, MOST_NAME_ROWS = 10, MOST_NAME_WIDTH = VIEW_BRIEF_CHARACTERS + 3 };

static void print_brief(const char *name, int width) {
    char brief[VIEW_BRIEF_BYTES];
    cli_print_name(view_brief(name, brief), width);
}

static int name_column_width(const ctas_workload *workload) {
    int width = (int)strlen("kernel");
    for (size_t k = 0; k < ctas_workload_size(workload) && width < MOST_NAME_WIDTH; k++) {
        char brief[VIEW_BRIEF_BYTES];
        const int needed =
            cli_name_width(view_brief(ctas_workload_kernel(workload, k)->name, brief));
        if (needed > width) width = needed;
    }
    return width;
}

static void print_launches(const cli_report *report) {
    const ctas_gpu *gpu = ctas_settings_gpu(report->job->settings);
    const int width = name_column_width(report->job->workload);
    printf("%-*s %10s %6s %-10s %8s %10s %11s %11s %11s\n", width, "kernel", "CTAs", "per SM",
           "limited by", "waves", "waited us", "start us", "end us", "time us");
    for (size_t k = 0; k < report->result->kernel_count; k++) {
        const ctas_kernel *kernel = ctas_workload_kernel(report->job->workload, k);
        const ctas_kernel_result *run = &report->result->kernels[k];
        const double waves =
            kernel->ctas / (double)view_wave_of(gpu, run->ctas_per_sm, kernel->cluster);
        print_brief(kernel->name, width);
        printf(" %10" PRIu32 " %6" PRIu32 " %-10s %8.2f %10.1f %11.1f %11.1f %11.1f\n",
               kernel->ctas, run->ctas_per_sm, run->limited_by, waves,
               run->start_us - run->ready_us, run->start_us, run->end_us,
               run->end_us - run->start_us);
    }
}

/* The launches of one name. */
typedef struct {
    const char *name;
    const ctas_kernel_result *longest;
    uint64_t launches, ctas;
    double us;
} name_row;

static double duration_us(const ctas_kernel_result *run) {
    return run->end_us - run->start_us;
}

static int by_name(const void *left, const void *right) {
    const name_row *a = left, *b = right;
    const int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return order != 0 ? order : (a->longest > b->longest) - (a->longest < b->longest);
}

static int by_time(const void *left, const void *right) {
    const name_row *a = left, *b = right;
    return a->us != b->us ? (a->us < b->us) - (a->us > b->us) : by_name(a, b);
}

static void absorb(name_row *into, const name_row *row) {
    if (into->longest == NULL || duration_us(row->longest) > duration_us(into->longest))
        into->longest = row->longest;
    into->launches += row->launches;
    into->ctas += row->ctas;
    into->us += row->us;
}

static void print_name_row(const name_row *row, int width) {
    print_brief(row->name, width);
    printf(" %8" PRIu64 " %10" PRIu64 " %11.1f", row->launches, row->ctas, row->us);
}

static ctas_status print_names(const cli_report *report, ctas_error *error) {
    const size_t kernels = report->result->kernel_count;
    name_row *rows = calloc(kernels, sizeof *rows);
    if (rows == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (size_t k = 0; k < kernels; k++) {
        const ctas_kernel *kernel = ctas_workload_kernel(report->job->workload, k);
        const ctas_kernel_result *run = &report->result->kernels[k];
        rows[k] = (name_row){kernel->name, run, 1, kernel->ctas, duration_us(run)};
    }
    qsort(rows, kernels, sizeof *rows, by_name);
    size_t count = 1;
    for (size_t k = 1; k < kernels; k++) {
        if (strcmp(rows[k].name, rows[count - 1].name) == 0)
            absorb(&rows[count - 1], &rows[k]);
        else
            rows[count++] = rows[k];
    }
    qsort(rows, count, sizeof *rows, by_time);

    const int width = MOST_NAME_WIDTH;
    printf("%-*s %8s %10s %11s %6s %s\n", width, "kernel (--all lists every launch)", "launches",
           "CTAs", "time us", "per SM", "limited by");
    char others[48];
    name_row rest = {.name = others};
    for (size_t i = 0; i < count; i++) {
        if (i >= MOST_NAME_ROWS) {
            absorb(&rest, &rows[i]);
            continue;
        }
        print_name_row(&rows[i], width);
        printf(" %6" PRIu32 " %s\n", rows[i].longest->ctas_per_sm, rows[i].longest->limited_by);
    }
    if (rest.launches > 0) {
        snprintf(others, sizeof others, "%zu more", count - MOST_NAME_ROWS);
        print_name_row(&rest, width);
        putchar('\n');
    }
    free(rows);
    return CTAS_OK;
}

static double percent_of_run(const ctas_result *result, double us) {
    return result->makespan_us > 0 ? 100 * us / result->makespan_us : 0;
}

static void print_balance(const ctas_result *result) {
    uint64_t fewest = UINT64_MAX, most = 0;
    double idlest = INFINITY, busiest = 0;
    for (size_t s = 0; s < result->sm_count; s++) {
        const ctas_sm_result *sm = &result->sms[s];
        if (sm->ctas < fewest) fewest = sm->ctas;
        if (sm->ctas > most) most = sm->ctas;
        idlest = fmin(idlest, sm->busy_us);
        busiest = fmax(busiest, sm->busy_us);
    }
    printf("SM balance  %" PRIu64 " to %" PRIu64 " CTAs each, busy %.0f to %.0f%% of the time; "
           "%.0f%% of warp slots in use\n",
           fewest, most, percent_of_run(result, idlest), percent_of_run(result, busiest),
           100 * result->occupancy);
}

static void print_dispatch_time(const ctas_result *result) {
    const ctas_dispatch_time *time = &result->time;
    const struct {
        double us;
        const char *what;
    } parts[] = {{time->issuing_us, "issuing CTAs"},
                 {time->no_room_us, "waiting for room on an SM"},
                 {time->throttle_us, "held by the throttle"},
                 {time->credits_us, "out of credits"},
                 {time->tails_us, "with no CTA left to issue, while others run"},
                 {time->gaps_us, "in gaps: no kernel runs"}};
    const char *label = "dispatcher";
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (parts[i].us == 0) continue;
        printf("%-11s %5.1f%% %s\n", label, percent_of_run(result, parts[i].us), parts[i].what);
        label = "";
    }
}

static void print_copies(const cli_report *report, ctas_direction direction) {
    const ctas_result *result = report->result;
    size_t count = 0;
    double bytes = 0, busy_us = 0, start = INFINITY, end = -INFINITY;
    for (size_t c = 0; c < result->copy_count; c++) {
        const ctas_copy *copy = ctas_workload_copy(report->job->workload, c);
        if (copy->direction != direction) continue;
        count++;
        bytes += (double)copy->bytes;
        busy_us += result->copies[c].end_us - result->copies[c].start_us;
        start = fmin(start, result->copies[c].start_us);
        end = fmax(end, result->copies[c].end_us);
    }
    if (count == 0) return;
    printf("%-11s %.1f MB in %zu cop%s from %.1f to %.1f us, taking %.1f us\n",
           direction == CTAS_TO_HOST ? "to host" : "to device", bytes / 1e6, count,
           count == 1 ? "y" : "ies", start, end, busy_us);
}

static void print_outer_copies(const cli_report *report) {
    const ctas_result *result = report->result;
    double first = 0, start = 0, end = 0;
    for (size_t c = 0; c < result->copy_count; c++) {
        if (ctas_copy_extends_makespan(ctas_workload_copy(report->job->workload, c)))
            first = fmin(first, result->copies[c].start_us);
        start = fmin(start, result->copies[c].start_us);
        end = fmax(end, result->copies[c].end_us);
    }
    const double before_us = first - start, after_us = fmax(0, end - first - result->makespan_us);
    if (before_us + after_us >= 0.05)
        printf("            recorded copies begin %.1f us before that, and end %.1f us after\n",
               before_us, after_us);
}

static void print_workloads(const cli_report *report) {
    for (int w = 0; w < report->path_count; w++) {
        const double recorded = ctas_workload_recorded_span_us(report->job->workload, (size_t)w);
        if (report->path_count == 1 && recorded < 0) continue;
        const double span = cli_report_span_us(report, w);
        printf("workload    ");
        cli_print_name(report->paths[w], cli_name_width(report->paths[w]));
        printf(": %.1f us", span);
        if (recorded > 0)
            printf(", recorded %.1f us (%+.2f%%)", recorded,
                   round(1e4 * (span / recorded - 1)) / 100 + 0.0); /* -0 + 0 is 0 */
        putchar('\n');
    }
}

static void print_heading(const cli_report *report) {
    const ctas_gpu *gpu = ctas_settings_gpu(report->job->settings);
    printf("Simulated on ");
    cli_print_name(gpu->name, cli_name_width(gpu->name));
    printf(" (%" PRIu32 " SMs)", gpu->sms);
    ctas_setting setting;
    for (size_t i = 0; ctas_settings_get(report->job->settings, i, &setting); i++) {
        const bool mechanism =
            strchr(setting.name, '.') == NULL && strcmp(setting.name, "seed") != 0;
        if (mechanism && strcmp(setting.value, "off") != 0)
            printf(", %s=%s", setting.name, setting.value);
    }
    puts("\n");
}

ctas_status cli_report_table(const cli_report *report, bool every_kernel, ctas_error *error) {
    const ctas_result *result = report->result;
    print_heading(report);
    if (every_kernel || result->kernel_count <= MOST_LAUNCH_ROWS) {
        print_launches(report);
    } else {
        const ctas_status status = print_names(report, error);
        if (status != CTAS_OK) return status;
    }
    printf("\nmakespan    %.1f us for %" PRIu64 " CTA%s in %zu launch%s\n", result->makespan_us,
           result->ctas, result->ctas == 1 ? "" : "s", result->kernel_count,
           result->kernel_count == 1 ? "" : "es");
    print_outer_copies(report);
    print_workloads(report);
    print_copies(report, CTAS_TO_DEVICE);
    print_copies(report, CTAS_TO_HOST);
    print_balance(result);
    print_dispatch_time(result);
    if (report->lockstep)
        printf("lockstep    C model and RTL agreed on every port in all %" PRIu64
               " clocked cycles\n",
               result->cycles);
    cli_sharing_print(report->sharing);
    cli_views_print(report->views);
    return CTAS_OK;
}
