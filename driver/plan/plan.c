/* Makes each method's candidates, and ranks them. */
#include "base/vector.h"
#include "plan/predict.h"
#include "plan/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTLIST = 32,  /* splits of a pair that trials may choose from */
    LONGLIST = 4096, /* more than there are */
    MOST_LIMITS = 80,
    MOST_RANKED_LAUNCHES = 1 << 18,
    MOST_SLICES = 4096
};

typedef struct {
    plan_model model;
    bool exhaustive;
    plan_recipe recipe;  /* being varied */
    ctas_vector plans;   /* of plan */
    ctas_vector options; /* of plan_option: a pair's splits, the quickest first */
    ctas_vector pairing; /* of plan_group: the best for more than two kernels */
    ctas_status status;  /* the first failure, after which nothing is added */
    ctas_error *error;
} planner;

void plan_free(plan *self) {
    free(self->text);
    free(self->steps);
    *self = (plan){0};
}

void plan_list_free(plan_list *list) {
    for (size_t i = 0; i < list->count; i++) plan_free(&list->plans[i]);
    free(list->plans);
    *list = (plan_list){0};
}

static ctas_status make(const plan_model *model, const plan_recipe *recipe, plan *made,
                        ctas_error *error) {
    ctas_status status = plan_recipe_steps(model, recipe, made, error);
    if (status == CTAS_OK) made->text = plan_recipe_text(model, recipe);
    if (status == CTAS_OK && made->text == NULL) status = plan_no_memory(error);
    if (status != CTAS_OK) {
        plan_free(made);
        return status;
    }
    if (plan_by_hardware(recipe->method)) {
        made->predicted_us = plan_launches_us(model, made);
    } else {
        const plan_model rival = plan_rival(model);
        made->predicted_us = plan_groups_us(model, recipe);
        made->rival_us = plan_groups_us(&rival, recipe);
    }
    return CTAS_OK;
}

static void *grow(planner *p, ctas_vector *vector, size_t count, size_t size) {
    void *items = p->status == CTAS_OK ? ctas_vector_grow(vector, count, size) : NULL;
    if (items == NULL && p->status == CTAS_OK) p->status = plan_no_memory(p->error);
    return items;
}

static void offer(planner *p) {
    if (plan_recipe_launches(&p->model, &p->recipe) > MOST_RANKED_LAUNCHES + 2ULL * p->model.count)
        return;
    plan *made = grow(p, &p->plans, 1, sizeof *made);
    if (made != NULL) p->status = make(&p->model, &p->recipe, made, p->error);
}

static void offer_also_as_graph(planner *p) {
    offer(p);
    p->recipe.graph = true;
    offer(p);
    p->recipe.graph = false;
}

static void swap_first_two(plan_recipe *recipe) {
    const plan_group first = recipe->groups[0];
    recipe->groups[0] = recipe->groups[1];
    recipe->groups[1] = first;
}

static void offer_streams(planner *p) {
    offer(p);
    if (p->model.count != 2) return;
    swap_first_two(&p->recipe);
    offer(p);
}

static void offer_slices_on_streams(planner *p) {
    const uint64_t launches = plan_recipe_launches(&p->model, &p->recipe);
    if (launches > MOST_SLICES + 2ULL * p->model.count) return;
    for (uint32_t streams = p->exhaustive ? 2 : 8; streams <= 8; streams *= 2) {
        p->recipe.streams = streams;
        p->recipe.graph = true;
        offer(p);
        p->recipe.graph = false;
        if (p->exhaustive) offer(p);
    }
}

static void offer_slices(planner *p) {
    const plan_model *model = &p->model;
    uint32_t *kernels = plan_intensity_order(model);
    if (kernels == NULL) {
        p->status = plan_no_memory(p->error);
        return;
    }
    const int32_t carveout = plan_common_carveout(model, kernels, model->count);
    free(kernels);
    uint32_t largest = 0;
    for (uint32_t k = 0; k < model->count; k++) {
        p->recipe.groups[k].carveout = carveout;
        if (model->kernels[k].blocks > largest) largest = model->kernels[k].blocks;
    }
    for (uint32_t per_sm = 1; per_sm <= 16 && per_sm * model->gpu->sms < largest; per_sm *= 2) {
        p->recipe.slice = per_sm * model->gpu->sms;
        offer_slices_on_streams(p);
    }
    p->recipe.slice = 0;
    for (p->recipe.parts = 2; p->recipe.parts <= 32; p->recipe.parts *= 4)
        if (p->recipe.parts == 2 || p->recipe.parts * model->gpu->sms < largest)
            offer_slices_on_streams(p);
}

static void offer_ccuda(planner *p) {
    p->status = plan_pair_by_intensity(&p->model, &p->recipe, p->error);
    offer(p);
}

/* Spare streams absorb the host's jitter, which the model lacks, so fewer must be clearly better.
 */
static void offer_scuda(planner *p) {
    static const uint32_t counts[] = {8, 6, 4, 3, 2};
    const size_t first = p->plans.count;
    p->status = plan_pair_by_intensity(&p->model, &p->recipe, p->error);
    for (size_t i = 0; i < CTAS_COUNT_OF(counts); i++) {
        p->recipe.streams = counts[i];
        offer(p);
        if (p->exhaustive || p->status != CTAS_OK || p->plans.count != first + 2) continue;
        plan *more = (plan *)p->plans.items + first, *fewer = more + 1;
        if (fewer->predicted_us * 1.01 < more->predicted_us) {
            const plan beaten = *more;
            *more = *fewer;
            *fewer = beaten;
        }
        plan_free(fewer);
        p->plans.count--;
    }
}

static void set_best_alone(planner *p) {
    for (uint32_t k = 0; k < p->model.count; k++)
        p->recipe.groups[k] = plan_best_alone(&p->model, p->recipe.method, k).group;
}

/* Each kernel at its best, and then one kernel at a time at its other limits. */
static void offer_in_turn(planner *p) {
    set_best_alone(p);
    offer(p);
    for (uint32_t k = 0; k < p->model.count && p->model.count <= 2; k++) {
        const bool sensitive = p->model.kernels[k].profile.reread_bytes > 0;
        plan_option options[MOST_LIMITS];
        plan_shortlist list = {options, p->exhaustive ? MOST_LIMITS : sensitive ? 8 : 1, 0};
        plan_search_alone(&p->model, PLAN_LIMITS, k, &list);
        for (size_t i = 1; i < list.count; i++) {
            p->recipe.groups[k] = options[i].group;
            offer(p);
        }
        p->recipe.groups[k] = options[0].group;
    }
}

static void find_splits(planner *p) {
    const size_t most = p->exhaustive ? LONGLIST : SHORTLIST;
    if (p->options.items != NULL) return;
    plan_shortlist list = {grow(p, &p->options, most, sizeof(plan_option)), most, 0};
    if (list.options == NULL) return;
    plan_search_pair(&p->model, 0, 1, p->exhaustive ? PLAN_EXHAUSTIVE : PLAN_FINE, &list);
    p->options.count = list.count;
}

/* Returns whether the recipe then has a pair. */
static bool set_best_pairing(planner *p) {
    const size_t size = sizeof *p->recipe.groups;
    if (p->pairing.count == 0) {
        if (p->status == CTAS_OK) p->status = plan_pair_by_gain(&p->model, &p->recipe, p->error);
        plan_group *kept = grow(p, &p->pairing, p->recipe.group_count, size);
        if (kept == NULL) return false;
        memcpy(kept, p->recipe.groups, p->pairing.count * size);
    }
    memcpy(p->recipe.groups, p->pairing.items, p->pairing.count * size);
    p->recipe.group_count = (uint32_t)p->pairing.count;
    return p->recipe.group_count < p->model.count;
}

static void offer_splits(planner *p, size_t most, size_t graphs) {
    find_splits(p);
    p->recipe.group_count = 1;
    for (size_t i = 0; i < p->options.count && i < most; i++) {
        p->recipe.groups[0] = ((const plan_option *)p->options.items)[i].group;
        if (p->recipe.method == PLAN_MIX) plan_mix_evenly(&p->model, &p->recipe.groups[0]);
        (i < graphs ? offer_also_as_graph : offer)(p);
    }
}

static void offer_limits(planner *p) {
    offer_in_turn(p);
    if (p->model.count == 2) offer_splits(p, LONGLIST, p->exhaustive ? 4 : 0);
    if (p->model.count > 2 && set_best_pairing(p)) offer_also_as_graph(p);
}

static void offer_mix(planner *p) {
    if (p->model.count == 2) offer_splits(p, p->exhaustive ? 32 : 4, 0);
    if (p->model.count == 2 || !set_best_pairing(p)) return;
    for (uint32_t g = 0; g < p->recipe.group_count; g++)
        if (p->recipe.groups[g].size == 2) plan_mix_evenly(&p->model, &p->recipe.groups[g]);
    offer(p);
}

static void offer_throttle(planner *p) {
    for (uint32_t k = 0; k < p->model.count; k++)
        p->recipe.groups[k].members[0].limit = p->model.facts[k].need.ctas_per_sm;
    offer(p);
}

static void offer_credits(planner *p) {
    set_best_alone(p);
    offer(p);
}

static int quickest_first(const void *left, const void *right) {
    const plan *a = left, *b = right;
    if (a->predicted_us != b->predicted_us) return a->predicted_us < b->predicted_us ? -1 : 1;
    return a->method != b->method ? (int)a->method - (int)b->method : strcmp(a->text, b->text);
}

/* Adds the method's plans, the quickest first. */
static void offer_method(planner *p, plan_method method) {
    static const struct {
        void (*offer)(planner *);
        size_t kept; /* unless the search is exhaustive */
    } methods[PLAN_METHOD_COUNT] = {
        [PLAN_PLAIN] = {offer, 1},          [PLAN_STREAMS] = {offer_streams, 2},
        [PLAN_SLICES] = {offer_slices, 3},  [PLAN_CCUDA] = {offer_ccuda, 1},
        [PLAN_SCUDA] = {offer_scuda, 1},    [PLAN_LIMITS] = {offer_limits, LONGLIST},
        [PLAN_MIX] = {offer_mix, 2},        [PLAN_THROTTLE] = {offer_throttle, 1},
        [PLAN_CREDITS] = {offer_credits, 1}};
    if (p->status != CTAS_OK) return;
    const size_t first = p->plans.count;
    plan_recipe_reset(&p->model, &p->recipe, method);
    methods[method].offer(p);
    if (p->status != CTAS_OK || p->plans.count == first) return;
    plan *plans = p->plans.items;
    qsort(plans + first, p->plans.count - first, sizeof *plans, quickest_first);
    while (!p->exhaustive && p->plans.count - first > methods[method].kept)
        plan_free(&plans[--p->plans.count]);
    /* This costs as much again, so only the plans that are kept get it. */
    const plan_model rival = plan_rival(&p->model);
    for (plan *it = plans + first; plan_by_hardware(method) && it < plans + p->plans.count; it++)
        it->rival_us = plan_launches_us(&rival, it);
}

static void planner_open(planner *p, const plan_batch *batch, ctas_error *error) {
    *p = (planner){.error = error};
    p->status = plan_model_open(&p->model, batch, error);
    if (p->status != CTAS_OK) return;
    p->recipe.groups = calloc(batch->count, sizeof *p->recipe.groups);
    if (p->recipe.groups == NULL) p->status = plan_no_memory(error);
}

static ctas_status planner_close(planner *p) {
    plan_list_free(&(plan_list){p->plans.items, p->plans.count});
    ctas_vector_free(&p->options);
    ctas_vector_free(&p->pairing);
    free(p->recipe.groups);
    plan_model_close(&p->model);
    return p->status;
}

void plan_put_plain_first_unless_beaten(plan_list *list) {
    size_t at = 0;
    while (list->plans[at].method != PLAN_PLAIN) at++;
    const plan plain = list->plans[at];
    if (plain.predicted_us >= plan_clear_gain * list->plans[0].predicted_us) return;
    memmove(list->plans + 1, list->plans, at * sizeof plain);
    list->plans[0] = plain;
}

static bool is_for_sharing(plan_method method) {
    return plan_by_hardware(method) || method == PLAN_MIX;
}

ctas_status plan_rank(const plan_batch *batch, bool exhaustive, plan_list *list,
                      ctas_error *error) {
    *list = (plan_list){0};
    planner p;
    planner_open(&p, batch, error);
    p.exhaustive = exhaustive && batch->count <= 2;
    for (plan_method method = PLAN_PLAIN; method < PLAN_METHOD_COUNT; method++)
        if (batch->count > 1 || !is_for_sharing(method)) offer_method(&p, method);
    if (p.status == CTAS_OK) {
        *list = (plan_list){p.plans.items, p.plans.count};
        p.plans = (ctas_vector){0};
        qsort(list->plans, list->count, sizeof *list->plans, quickest_first);
        plan_put_plain_first_unless_beaten(list);
    }
    return planner_close(&p);
}

/* What a text leaves unsaid is as in the method's best plan. */
static ctas_status start_from_best(planner *p, plan_method method) {
    offer_method(p, method);
    if (p->status != CTAS_OK) return p->status;
    plan_recipe_reset(&p->model, &p->recipe, method);
    if (p->plans.count > 0)
        return plan_recipe_read(&p->model, ((plan *)p->plans.items)->text, &p->recipe, p->error);
    /* With nothing to mix, the kernels run in turn. */
    if (method == PLAN_MIX) return CTAS_OK;
    return ctas_fail(p->error, CTAS_BAD_INPUT, "it would take too many launches");
}

static ctas_status read_recipe(planner *p, const char *text) {
    plan_method method = PLAN_PLAIN;
    bool names_kernels = false;
    ctas_status status = plan_text_method(text, &method, &names_kernels, p->error);
    if (status != CTAS_OK) return status;
    plan_recipe_reset(&p->model, &p->recipe, method);
    if (!names_kernels) status = start_from_best(p, method);
    if (status == CTAS_OK) status = plan_recipe_read(&p->model, text, &p->recipe, p->error);
    return status == CTAS_OK ? plan_recipe_check(&p->model, &p->recipe, p->error) : status;
}

ctas_status plan_parse(const plan_batch *batch, const char *text, plan *parsed, ctas_error *error) {
    *parsed = (plan){0};
    ctas_error cause;
    planner p;
    planner_open(&p, batch, &cause);
    if (p.status == CTAS_OK) p.status = read_recipe(&p, text);
    if (p.status == CTAS_OK) p.status = make(&p.model, &p.recipe, parsed, &cause);
    if (p.status != CTAS_OK) ctas_fail(error, p.status, "plan \"%.200s\": %s", text, cause.message);
    return planner_close(&p);
}
