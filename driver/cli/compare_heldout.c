/* `ctas compare` on a folder of held-out runs: kernels alone at a new size, and pairs. */
#include "calibrate/heldout.h"
#include "cli/compare.h"
#include "cli/print.h"

#include <ctas/ports.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t runs;
    double sum, worst;
} errors;

/* The last two predict a pair from each kernel's simulated time alone at its limit. */
enum { ALONE, PAIRS, SUM_OF_SOLO, LARGER_SOLO, KINDS };
static const char *const labels[KINDS][2] = {
    {"alone", "each kernel alone"},
    {"pairs", "pairs"},
    {"sum_of_solo_times", "pairs, as the solo times' sum"},
    {"larger_solo_time", "pairs, as the larger solo time"}};

typedef struct {
    captured heldout;
    const ctas_settings *settings;
    double *model_us;                                          /* by run */
    double solo_us[CTAS_GPU_MAX_PROFILES][CTAS_MAX_SLOTS + 1]; /* 0 until it is needed */
    errors all[KINDS];
    errors by_kernel[CTAS_GPU_MAX_PROFILES][2];
} scores;

static void add(errors *to, double model_us, double measured_us) {
    const double error = fabs(model_us / measured_us - 1);
    *to = (errors){to->runs + 1, to->sum + error, fmax(to->worst, error)};
}

static double mean(const errors *of) {
    return of->runs > 0 ? of->sum / (double)of->runs : NAN;
}

static ctas_status score(scores *s, size_t index, ctas_error *error) {
    const timed_run *run = &s->heldout.runs[index];
    const double measured_us = heldout_measured_us(run);
    const int kind = run->side_count == 1 ? ALONE : PAIRS;
    ctas_status status = heldout_predict(&s->heldout, run, s->settings, &s->model_us[index], error);
    double sum_us = 0, larger_us = 0;
    for (uint32_t side = 0; side < run->side_count && status == CTAS_OK; side++) {
        add(&s->by_kernel[run->sides[side].kernel][kind], s->model_us[index], measured_us);
        if (kind == ALONE) break;
        const timed_run alone = heldout_side(&s->heldout, run, side);
        double *us = &s->solo_us[alone.sides[0].kernel][alone.sides[0].limit];
        if (*us == 0) status = heldout_predict(&s->heldout, &alone, s->settings, us, error);
        sum_us += *us;
        larger_us = fmax(larger_us, *us);
    }
    add(&s->all[kind], s->model_us[index], measured_us);
    if (kind == PAIRS) add(&s->all[SUM_OF_SOLO], sum_us, measured_us);
    if (kind == PAIRS) add(&s->all[LARGER_SOLO], larger_us, measured_us);
    return status;
}

static void name_run(const captured *heldout, const timed_run *run, char *name, size_t size) {
    const run_side *a = &run->sides[0], *b = &run->sides[1];
    const int length =
        snprintf(name, size, "%s:%" PRIu32, heldout->gpu.profiles[a->kernel].name, a->limit);
    if (run->side_count == 2)
        snprintf(name + length, size - (size_t)length, "+%s:%" PRIu32,
                 heldout->gpu.profiles[b->kernel].name, b->limit);
}

enum { NAME_SIZE = 128 };

static void print_table(const scores *s) {
    printf("%-30s %11s %11s\n", "mean error in time", "alone", "in pairs");
    for (uint32_t k = 0; k < s->heldout.gpu.profile_count; k++) {
        printf("%-30s", s->heldout.gpu.profiles[k].name);
        for (const errors *it = s->by_kernel[k]; it < s->by_kernel[k] + 2; it++)
            printf(it->runs > 0 ? " %10.1f%%" : "           -", 100 * mean(it));
        putchar('\n');
    }
    printf("\n%-30s %11s %11s %11s\n", "simulated against measured", "runs", "mean error", "worst");
    for (int kind = 0; kind < KINDS; kind++)
        if (s->all[kind].runs > 0)
            printf("%-30s %11zu %10.1f%% %10.1f%%\n", labels[kind][1], s->all[kind].runs,
                   100 * mean(&s->all[kind]), 100 * s->all[kind].worst);
}

static ctas_status print_json(const scores *s, ctas_error *error) {
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    for (int kind = 0; kind < KINDS; kind++) {
        cli_json_object(json, labels[kind][0]);
        cli_json_whole(json, "runs", s->all[kind].runs);
        cli_json_real(json, "mean_error", mean(&s->all[kind]));
        cli_json_real(json, "worst_error", s->all[kind].worst);
        yajl_gen_map_close(json);
    }
    cli_json_array(json, "runs");
    for (size_t i = 0; i < s->heldout.run_count; i++) {
        char name[NAME_SIZE];
        name_run(&s->heldout, &s->heldout.runs[i], name, sizeof name);
        cli_json_object(json, NULL);
        cli_json_text(json, "name", name);
        cli_json_real(json, "model_us", s->model_us[i]);
        cli_json_real(json, "measured_us", heldout_measured_us(&s->heldout.runs[i]));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    cli_json_end(json);
    return CTAS_OK;
}

static ctas_status plot(const scores *s, const char *path, ctas_error *error) {
    const size_t count = s->heldout.run_count;
    cli_finish *points = calloc(count, sizeof *points);
    char *names = calloc(count, NAME_SIZE);
    cli_comparison groups[] = {{.name = "pair", .family = "pairs"},
                               {.name = "alone", .family = "alone"}};
    ctas_status status = CTAS_OK;
    if (points != NULL && names != NULL) {
        size_t drawn = 0;
        for (uint32_t g = 0; g < 2; g++) {
            groups[g].kernels = points + drawn;
            for (size_t i = 0; i < count; i++) {
                const timed_run *run = &s->heldout.runs[i];
                if (run->side_count != 2 - g) continue;
                name_run(&s->heldout, run, names + i * NAME_SIZE, NAME_SIZE);
                points[drawn++] =
                    (cli_finish){names + i * NAME_SIZE, s->model_us[i], heldout_measured_us(run)};
                groups[g].kernel_count++;
            }
        }
        status = cli_compare_plot(groups, 2, path, error);
    } else {
        status = ctas_fail(error, CTAS_FAILED, "out of memory");
    }
    free(points);
    free(names);
    return status;
}

static ctas_status score_all(scores *s, const char *folder, const cli_setup *asked,
                             ctas_error *error) {
    if (s->heldout.run_count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s has no good run", folder);
    s->model_us = calloc(s->heldout.run_count, sizeof *s->model_us);
    if (s->model_us == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    const manifest *identity = &s->heldout.identity;
    cli_setup setup = *asked;
    ctas_gpu preset;
    cli_job job = {0};
    ctas_status status = CTAS_OK;
    if (setup.gpu == NULL) {
        status = ctas_gpu_identify(&preset, identity->device, identity->arch, identity->sms, error);
        setup.gpu = preset.name;
        if (status != CTAS_OK || ctas_gpu_load(&preset, setup.gpu, error) != CTAS_OK)
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "no preset is a %s; give --gpu the file that ctas calibrate wrote",
                             identity->device);
    }
    status = cli_job_open(&job, &setup, NULL, 0, error);
    s->settings = job.settings;
    if (status == CTAS_OK)
        status = heldout_admit(&s->heldout, folder, ctas_settings_gpu(job.settings), error);
    for (size_t i = 0; i < s->heldout.run_count && status == CTAS_OK; i++)
        status = score(s, i, error);
    cli_job_close(&job);
    return status;
}

ctas_status cli_compare_heldout(const char *folder, const cli_setup *setup, const char *plot_path,
                                bool json, ctas_error *error) {
    scores s = {0};
    ctas_status status = captured_open(&s.heldout, folder, "held-out", error);
    if (status == CTAS_OK) status = cli_spare_capture(setup->outputs, folder, error);
    if (status == CTAS_OK) status = score_all(&s, folder, setup, error);
    if (status == CTAS_OK && plot_path != NULL) status = plot(&s, plot_path, error);
    if (status == CTAS_OK && json) status = print_json(&s, error);
    if (status == CTAS_OK && !json) print_table(&s);
    free(s.model_us);
    captured_close(&s.heldout);
    return status;
}
