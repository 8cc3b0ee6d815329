/* Whether a recipe, which may come from a user or a file, suits a batch. */
#include "plan/recipe.h"

#include <stdlib.h>

typedef enum { NEVER, MAY, MUST } rule;

typedef struct {
    rule pairs, graph;
    rule limit, paired_limit; /* of a kernel alone, and in a pair */
    rule turn;                /* in a pair */
    rule streams, size;
} method_rules;

static const method_rules rules_of[PLAN_METHOD_COUNT] = {
    [PLAN_PLAIN] = {NEVER},
    [PLAN_STREAMS] = {.graph = MAY},
    [PLAN_SLICES] = {.graph = MAY, .streams = MUST, .size = MUST},
    [PLAN_CCUDA] = {.pairs = MAY, .turn = MUST},
    [PLAN_SCUDA] = {.pairs = MAY, .turn = MUST, .streams = MUST},
    [PLAN_LIMITS] = {.pairs = MAY, .graph = MAY, .limit = MAY, .paired_limit = MUST},
    [PLAN_MIX] = {.pairs = MAY, .graph = MAY, .limit = MAY, .paired_limit = MUST, .turn = MUST},
    [PLAN_THROTTLE] = {.graph = MAY, .limit = MUST},
    [PLAN_CREDITS] = {.graph = MAY, .limit = MUST}};

enum { MOST_TURN = 1 << 16 };

static bool obeys(const plan_recipe *recipe, rule wanted, bool has, const char *what,
                  ctas_error *error) {
    if (wanted == MAY || has == (wanted == MUST)) return true;
    ctas_fail(error, CTAS_BAD_INPUT, "%s %s %s", plan_method_name(recipe->method),
              has ? "cannot have" : "needs", what);
    return false;
}

static bool has_its_form(const plan_recipe *recipe, const plan_group *group, ctas_error *error) {
    const method_rules *rules = &rules_of[recipe->method];
    const bool paired = group->size == 2;
    if (!obeys(recipe, rules->pairs, paired, "a pair", error)) return false;
    for (uint32_t i = 0; i < group->size; i++) {
        const plan_member *member = &group->members[i];
        if (!obeys(recipe, paired ? rules->paired_limit : rules->limit, member->limit != 0,
                   paired ? "limits in a pair" : "a limit for a kernel alone", error) ||
            !obeys(recipe, paired ? rules->turn : NEVER, member->turn != 0,
                   paired ? "turns in a pair" : "a turn for a kernel alone", error) ||
            !obeys(recipe, paired ? MAY : NEVER, member->takeover != 0,
                   "a takeover by a kernel alone", error))
            return false;
    }
    return obeys(recipe, paired && rules->paired_limit == MUST ? MUST : MAY,
                 group->carveout != PLAN_OWN_CARVEOUT, "a carve-out for a pair", error);
}

static ctas_status check_member(const plan_model *model, const plan_group *group,
                                const plan_member *member, ctas_error *error) {
    const uint32_t k = member->kernel;
    const uint32_t bytes = plan_group_carveout(model, group);
    const bool own = group->carveout == PLAN_OWN_CARVEOUT;
    if (!own && (model->facts[k].carveouts >> group->carveout & 1) == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u cannot be given a carve-out of %u KiB",
                         k, bytes / 1024);
    if (member->takeover != 0 && member->takeover <= member->limit)
        return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u must take over with more than %u CTAs",
                         k, member->limit);
    if (member->turn > MOST_TURN)
        return ctas_fail(error, CTAS_BAD_INPUT, "a turn is at most %d", MOST_TURN);
    const uint32_t most = plan_occupancy(model, k, bytes);
    const uint32_t wanted = member->takeover != 0 ? member->takeover : member->limit;
    if (wanted <= most) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "an SM with a carve-out of %u KiB holds %u CTAs of kernel %u, not %u",
                     bytes / 1024, most, k, wanted);
}

static ctas_status check_group(const plan_model *model, const plan_group *group, bool *seen,
                               ctas_error *error) {
    for (uint32_t i = 0; i < group->size; i++) {
        const uint32_t k = group->members[i].kernel;
        if (k >= model->count)
            return ctas_fail(error, CTAS_BAD_INPUT, "the batch has kernels 0 to %u, and no %u",
                             model->count - 1, k);
        if (seen[k]) return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u occurs twice", k);
        seen[k] = true;
        const ctas_status status = check_member(model, group, &group->members[i], error);
        if (status != CTAS_OK) return status;
    }
    const plan_member *a = &group->members[0], *b = &group->members[1];
    if (group->size == 1 || a->limit == 0 ||
        b->limit <= plan_room_beside(model, a->kernel, a->limit, b->kernel,
                                     plan_group_carveout(model, group)))
        return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "%u CTAs of kernel %u and %u of kernel %u are not sure to fit on one SM",
                     a->limit, a->kernel, b->limit, b->kernel);
}

static ctas_status check_groups(const plan_model *model, const plan_recipe *recipe, bool *seen,
                                ctas_error *error) {
    for (uint32_t g = 0; g < recipe->group_count; g++) {
        if (!has_its_form(recipe, &recipe->groups[g], error)) return CTAS_BAD_INPUT;
        const ctas_status status = check_group(model, &recipe->groups[g], seen, error);
        if (status != CTAS_OK) return status;
    }
    for (uint32_t k = 0; k < model->count; k++)
        if (!seen[k]) return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u is left out", k);
    return CTAS_OK;
}

ctas_status plan_recipe_check(const plan_model *model, const plan_recipe *recipe,
                              ctas_error *error) {
    const method_rules *rules = &rules_of[recipe->method];
    if (!obeys(recipe, rules->graph, recipe->graph, "graph", error) ||
        !obeys(recipe, rules->streams, recipe->streams != 0, "streams=N", error) ||
        !obeys(recipe, rules->size, recipe->slice + recipe->parts != 0, "size=N or parts=N", error))
        return CTAS_BAD_INPUT;
    if (recipe->streams > PLAN_MOST_STREAMS)
        return ctas_fail(error, CTAS_BAD_INPUT, "there are at most %d streams", PLAN_MOST_STREAMS);
    bool *seen = calloc(model->count, sizeof *seen);
    if (seen == NULL) return plan_no_memory(error);
    const ctas_status status = check_groups(model, recipe, seen, error);
    free(seen);
    if (status != CTAS_OK || plan_recipe_launches(model, recipe) <= PLAN_MOST_STEPS) return status;
    return ctas_fail(error, CTAS_BAD_INPUT, "it would take more than %d launches", PLAN_MOST_STEPS);
}
