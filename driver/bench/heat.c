#include "bench/heat.h"

#include "runtime/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 6, MOST_LEARNING_RUNS = 100 };

ctas_status heat_open(heat *self, heat_rules rules, const rig_kernel *const *kernels, size_t count,
                      ctas_error *error) {
    *self = (heat){.rules = rules, .count = count};
    for (size_t k = 0; k < count; k++) {
        self->kernels[k] = kernels[k];
        self->jobs[k] = kernels[k]->problem.job;
    }
    ctas_status status = ctas_runtime_open(&self->runtime, rules.gpu, error);
    if (status != CTAS_OK) return status;
    self->watch.cuda = &runtime_context_of(self->runtime)->cuda;
    if (rules.measures) status = ctas_runtime_set(self->runtime, "profiles", "measured", error);
    return status == CTAS_OK ? stopwatch_open(&self->watch, 1, error) : status;
}

void heat_close(heat *self) {
    stopwatch_close(&self->watch);
    ctas_runtime_close(self->runtime);
}

/* The GPU is idle at the first event, so the time includes all that the host does to launch. */
static ctas_status run_once(heat *self, double *us, double *wall_us, ctas_error *error) {
    const cuda_calls *cuda = self->watch.cuda;
    ctas_status status = CTAS_OK;
    for (size_t k = 0; k < self->count && status == CTAS_OK; k++)
        status = self->kernels[k]->entry->reset(self->kernels[k]->problem.handle, error);
    if (status == CTAS_OK)
        status = cuda_check(cuda, cuda->synchronize(), "reset the kernels", error);
    const double start_us = host_clock_us();
    if (status == CTAS_OK) status = stopwatch_mark(&self->watch, error);
    if (status == CTAS_OK)
        status = ctas_runtime_run(self->runtime, self->jobs, self->count, NULL, error);
    if (status == CTAS_OK) status = stopwatch_mark(&self->watch, error);
    if (status == CTAS_OK) status = stopwatch_read(&self->watch, 0, us, error);
    *wall_us = host_clock_us() - start_us;
    return status;
}

static ctas_status check_outputs(const heat *self, ctas_error *error) {
    const ctas_runtime_report report = ctas_runtime_latest(self->runtime);
    for (size_t k = 0; k < self->count; k++) {
        ctas_error cause;
        if (self->kernels[k]->entry->check(self->kernels[k]->problem.handle, &cause) != CTAS_OK)
            return ctas_fail(error, CTAS_FAILED, "%s fails its check after a %s run of \"%s\": %s",
                             self->jobs[k].name, report.stage, report.plan, cause.message);
    }
    return CTAS_OK;
}

static ctas_status run_checked(heat *self, double *wall_us, ctas_error *error) {
    double us;
    const ctas_status status = run_once(self, &us, wall_us, error);
    return status == CTAS_OK ? check_outputs(self, error) : status;
}

/* The first settled run counts too, since it may have had to choose, and to record a graph. */
static ctas_status let_settle(heat *self, ctas_error *error) {
    self->learning = (heat_learning){0};
    while (self->learning.runs < MOST_LEARNING_RUNS) {
        double wall_us;
        const ctas_status status = run_checked(self, &wall_us, error);
        if (status != CTAS_OK) return status;
        const char *stage = ctas_runtime_latest(self->runtime).stage;
        self->learning.runs++;
        self->learning.trials += strcmp(stage, "trial") == 0;
        self->learning.wall_us += wall_us;
        if (strcmp(stage, "settled") == 0) return CTAS_OK;
    }
    return ctas_fail(error, CTAS_FAILED, "no plan settled in %d runs", MOST_LEARNING_RUNS);
}

static ctas_status time_runs(heat *self, uint32_t runs, heat_result *result, ctas_error *error) {
    double us[HEAT_MOST_RUNS], wall_us;
    for (uint32_t run = 0; run < runs; run++) {
        const ctas_status status = run_once(self, &us[run], &wall_us, error);
        if (status != CTAS_OK) return status;
    }
    const ctas_runtime_report report = ctas_runtime_latest(self->runtime);
    snprintf(result->plan, sizeof result->plan, "%s", report.plan);
    result->predicted_us = report.predicted_us;
    result->us = summarise(us, runs);
    return CTAS_OK;
}

ctas_status heat_time(heat *self, const char *text, heat_result *result, ctas_error *error) {
    ctas_status status = ctas_runtime_set(self->runtime, "plan", text, error);
    if (status == CTAS_OK) status = let_settle(self, error);
    if (status == CTAS_OK) status = time_runs(self, self->rules.runs, result, error);
    if (status == CTAS_OK) status = check_outputs(self, error);
    if (status == CTAS_OK) status = ctas_runtime_set(self->runtime, "check", "on", error);
    double wall_us;
    if (status == CTAS_OK) status = run_checked(self, &wall_us, error);
    return status == CTAS_OK ? ctas_runtime_set(self->runtime, "check", "off", error) : status;
}

static int quickest_first(const void *left, const void *right) {
    const double a = ((const heat_result *)left)->us.median,
                 b = ((const heat_result *)right)->us.median;
    return (a > b) - (a < b);
}

/* One run of each, after one in which the runtime reads the plan. */
static ctas_status time_all(heat *self, const plan_list *list, bool only_limits,
                            heat_result *results, size_t *count, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (const plan *it = list->plans; it < list->plans + list->count && status == CTAS_OK; it++) {
        if (only_limits && (it->graph || (it->method != PLAN_PLAIN && it->method != PLAN_LIMITS)))
            continue;
        status = ctas_runtime_set(self->runtime, "plan", it->text, error);
        if (status == CTAS_OK) status = time_runs(self, 1, results + *count, error);
        if (status == CTAS_OK) status = time_runs(self, 1, results + (*count)++, error);
    }
    return status;
}

ctas_status heat_search(heat *self, bool only_limits, heat_listener listen, void *user,
                        heat_result *best, ctas_error *error) {
    const plan_batch facts = batch_facts(runtime_latest_batch(self->runtime));
    plan_list list;
    ctas_status status = plan_rank(&facts, true, &list, error);
    if (status != CTAS_OK) return status;
    heat_result *results = calloc(list.count, sizeof *results);
    size_t count = 0;
    status = results == NULL ? ctas_fail(error, CTAS_FAILED, "out of memory")
                             : time_all(self, &list, only_limits, results, &count, error);
    if (results != NULL) qsort(results, count, sizeof *results, quickest_first);
    for (size_t i = 0; i < count && status == CTAS_OK; i++) {
        const heat_result rough = results[i];
        if (i < FINALISTS) status = heat_time(self, rough.plan, results + i, error);
        if (i == 0 || (i < FINALISTS && results[i].us.median < best->us.median)) *best = results[i];
        if (status == CTAS_OK) listen(user, results + i);
    }
    free(results);
    plan_list_free(&list);
    return status;
}
