#include "runtime/learn.h"

#include "plan/memory.h"
#include "plan/recipe.h"
#include "runtime/journal.h"
#include "runtime/profile.h"
#include "runtime/stopwatch.h"

#include <stdlib.h>
#include <string.h>

enum {
    BASELINES = 2, /* the first finds caches and clocks cold */
    TEXT_BYTES_PER_KERNEL = 64
};

/* A plan has to beat plain launches by more than single timings differ. */
static const double least_gain = 1.02;

static ctas_status no_memory(const lesson *now) {
    ctas_fail(now->error, CTAS_FAILED, "out of memory");
    return CTAS_FAILED;
}

static ctas_runtime_report report_of(const lesson *now, const char *stage, const plan *way,
                                     double measured_us) {
    const batch *known = now->known;
    if (way == NULL)
        return (ctas_runtime_report){stage, "plain", "plain", 0, measured_us, known->plain_us};
    return (ctas_runtime_report){stage,       plan_method_name(way->method),
                                 way->text,   way->predicted_us,
                                 measured_us, known->plain_us};
}

static ctas_status run_settled(const lesson *now, const plan *way) {
    executor *runner = &now->known->runner;
    const errand run = {way, now->jobs, now->known->count, NULL};
    if (now->options->check || now->options->log != NULL)
        return journal_run(runner, run, now->stream, now->options->log, now->error);
    const ctas_status status = executor_prepare(runner, &run, now->stream, now->error);
    return status == CTAS_OK ? executor_launch(runner, &run, now->stream, now->error) : status;
}

static ctas_status run_timed(const lesson *now, const plan *way, double *us) {
    batch *known = now->known;
    const errand run = {way, now->jobs, known->count, NULL};
    stopwatch watch = {.cuda = &known->context->cuda, .stream = now->stream};
    ctas_status status = executor_prepare(&known->runner, &run, now->stream, now->error);
    if (status == CTAS_OK) status = stopwatch_open(&watch, 1, now->error);
    if (status == CTAS_OK) status = stopwatch_mark(&watch, now->error);
    if (status == CTAS_OK) status = executor_launch(&known->runner, &run, now->stream, now->error);
    if (status == CTAS_OK) status = stopwatch_mark(&watch, now->error);
    if (status == CTAS_OK) status = stopwatch_read(&watch, 0, us, now->error);
    stopwatch_close(&watch);
    return status;
}

/* Runs the batch if there is more to find out about its kernels, and says so in `report->stage`. */
static ctas_status study(const lesson *now, bool slices, ctas_runtime_report *report) {
    ctas_status status;
    if (now->known->baselines < BASELINES) {
        status = profile_baseline(now);
        *report = report_of(now, "baseline", NULL, now->known->plain_us);
    } else if (profile_wants_survey(now, slices)) {
        status = profile_survey(now);
        *report = report_of(now, "profile", NULL, 0);
    } else {
        status = profile_finish(now);
    }
    return status;
}

/* Without profiles the text still gives the launches, but no prediction. */
static ctas_status parse(const lesson *now, const char *text, plan *parsed) {
    const batch *known = now->known;
    const plan_batch facts = batch_facts(known);
    const ctas_status status = plan_parse(&facts, text, parsed, now->error);
    if (known->kernels[0].profile.ctas == 0) parsed->predicted_us = 0;
    return status;
}

static ctas_status follow_order(const lesson *now, ctas_runtime_report *report) {
    batch *known = now->known;
    const char *text = now->options->plan;
    if (known->forced_by == NULL || strcmp(known->forced_by, text) != 0) {
        plan_method method = PLAN_PLAIN;
        bool names_kernels = false;
        ctas_status status = plan_text_method(text, &method, &names_kernels, now->error);
        if (status == CTAS_OK && !names_kernels && method != PLAN_PLAIN && method != PLAN_THROTTLE)
            status = study(now, method == PLAN_CCUDA || method == PLAN_SCUDA, report);
        if (status != CTAS_OK || report->stage != NULL) return status;
        free(known->forced_by);
        known->forced_by = NULL;
        plan_free(&known->forced);
        status = parse(now, text, &known->forced);
        if (status != CTAS_OK) return status;
        known->forced_by = strdup(text);
        if (known->forced_by == NULL) return no_memory(now);
    }
    *report = report_of(now, "settled", &known->forced, 0);
    return run_settled(now, &known->forced);
}

static ctas_status recall(const lesson *now) {
    batch *known = now->known;
    const size_t size = TEXT_BYTES_PER_KERNEL * (known->count + 1);
    char *key = batch_key(known), *text = malloc(size);
    double plain_us = 0;
    ctas_status status = key == NULL || text == NULL
                             ? no_memory(now)
                             : plan_memory_find(now->options->memory, key, text, size, &plain_us,
                                                &known->chosen_us, now->error);
    if (status == CTAS_OK && text[0] != '\0') {
        known->plain_us = plain_us;
        status = parse(now, text, &known->chosen);
        const ctas_error cause = *now->error;
        if (status != CTAS_OK)
            ctas_fail(now->error, status, "%s: %s", now->options->memory, cause.message);
    }
    known->recalled = status == CTAS_OK;
    free(key);
    free(text);
    return status;
}

/* Two kinds of plan can win a trial and lose later. A graph is recorded again for new arguments,
   which takes as long as its launches would. And if other work keeps some SMs from spending their
   credits, one CTA has to run all their blocks. */
static void drop_fragile_plans(batch *known) {
    plan_list *list = &known->ranking;
    size_t kept = 0;
    for (plan *it = list->plans; it < list->plans + list->count; it++) {
        if (it->method == PLAN_CREDITS || (it->graph && known->restless))
            plan_free(it);
        else
            list->plans[kept++] = *it;
    }
    list->count = kept;
    plan_put_plain_first_unless_beaten(list);
}

static ctas_status rank(const lesson *now) {
    batch *known = now->known;
    const plan_batch facts = batch_facts(known);
    const ctas_status status = plan_rank(&facts, false, &known->ranking, now->error);
    if (status != CTAS_OK) return status;
    drop_fragile_plans(known);
    free(known->measured_us);
    known->measured_us = calloc(known->ranking.count, sizeof *known->measured_us);
    if (known->measured_us == NULL) {
        plan_list_free(&known->ranking);
        return no_memory(now);
    }
    for (size_t i = 0; i < known->ranking.count; i++)
        if (known->ranking.plans[i].method == PLAN_PLAIN) known->measured_us[i] = known->plain_us;
    return CTAS_OK;
}

static size_t quickest(const batch *known) {
    size_t best = 0;
    double least_us = 0;
    for (size_t i = 0; i < known->ranking.count; i++) {
        const bool plain = known->ranking.plans[i].method == PLAN_PLAIN;
        const double us = known->measured_us[i] * (plain ? 1 : least_gain);
        if (us == 0 || (least_us != 0 && us >= least_us)) continue;
        least_us = us;
        best = i;
    }
    return best;
}

static ctas_status settle(const lesson *now, size_t best) {
    batch *known = now->known;
    known->chosen = known->ranking.plans[best];
    known->chosen_us = known->measured_us[best];
    known->ranking.plans[best] = (plan){0};
    plan_list_free(&known->ranking);
    if (now->options->memory == NULL) return CTAS_OK;
    char *key = batch_key(known);
    if (key == NULL) return no_memory(now);
    const ctas_status status = plan_memory_keep(now->options->memory, key, known->chosen.text,
                                                known->plain_us, known->chosen_us, now->error);
    free(key);
    return status == CTAS_OK ? CTAS_OK : CTAS_BAD_INPUT; /* nothing has run */
}

/* Runs the batch unless a plan can be chosen, and says so in `report->stage`. */
static ctas_status learn(const lesson *now, ctas_runtime_report *report) {
    batch *known = now->known;
    if (known->ranking.count == 0) {
        ctas_status status = study(now, false, report);
        if (status == CTAS_OK && report->stage == NULL) status = rank(now);
        if (status != CTAS_OK || report->stage != NULL) return status;
    }
    const plan_batch facts = batch_facts(known);
    const uint32_t trials = options_trials(now->options);
    const size_t next = known->trials < trials || trials == 0
                            ? plan_next_trial(&facts, &known->ranking, known->measured_us)
                            : known->ranking.count;
    if (next == known->ranking.count) return settle(now, quickest(known));
    if (trials == 0) { /* the model's word, where it promises a clear gain */
        const bool leave_alone = known->ranking.plans[0].method == PLAN_PLAIN;
        return settle(now, leave_alone ? 0 : next);
    }
    double us = 0;
    const ctas_status status = run_timed(now, &known->ranking.plans[next], &us);
    if (status != CTAS_OK) return status;
    known->measured_us[next] = us;
    known->trials++;
    *report = report_of(now, "trial", &known->ranking.plans[next], us);
    return CTAS_OK;
}

/* Starts the trials again if a graph was chosen, or still might be. */
static void give_up_graphs(batch *known) {
    bool any = known->chosen.graph;
    for (size_t i = 0; i < known->ranking.count; i++) any |= known->ranking.plans[i].graph;
    if (!any) return;
    plan_free(&known->chosen);
    plan_list_free(&known->ranking);
    known->trials = 0;
}

ctas_status learn_and_run(const lesson *now, ctas_runtime_report *report) {
    batch *known = now->known;
    *report = (ctas_runtime_report){0};
    if (now->options->plan != NULL) return follow_order(now, report);
    batch_note_arguments(known, now->jobs);
    ctas_status status = CTAS_OK;
    if (known->chosen.text == NULL && now->options->memory != NULL && !known->recalled)
        status = recall(now);
    if (known->restless) give_up_graphs(known);
    if (status == CTAS_OK && known->chosen.text == NULL) status = learn(now, report);
    if (status != CTAS_OK || report->stage != NULL) return status;
    *report = report_of(now, "settled", &known->chosen, known->chosen_us);
    return run_settled(now, &known->chosen);
}
