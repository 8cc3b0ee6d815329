/* Spells a recipe out as launches. */
#include "plan/carveout.h"
#include "plan/recipe.h"

#include <stdlib.h>

/* A kernel that is being cut up. */
typedef struct {
    plan_step next; /* `first` is how far it has got */
    uint32_t slice;
    uint32_t left; /* blocks */
} cutter;

typedef struct {
    const plan_model *model;
    const plan_recipe *recipe;
    plan *made;
    bool fence; /* is due before the next step */
} writer;

static void put(writer *out, plan_step step, uint32_t stream) {
    plan *made = out->made;
    step.stream = stream;
    step.fence = out->fence && made->step_count > 0;
    out->fence = false;
    made->steps[made->step_count++] = step;
    if (stream >= made->streams) made->streams = stream + 1;
}

static plan_step whole(const plan_model *model, const plan_group *group, uint32_t side) {
    const uint32_t k = group->members[side].kernel;
    const plan_kernel *kernel = &model->kernels[k];
    const int32_t percent = group->carveout == PLAN_OWN_CARVEOUT
                                ? kernel->shape.carveout
                                : carveout_percent_for(model->gpu, kernel->shape.smem,
                                                       plan_group_carveout(model, group));
    return (plan_step){.kernel = k, .blocks = kernel->blocks, .carveout = percent};
}

static uint32_t slice_of(const plan_model *model, const plan_recipe *recipe,
                         const plan_group *group, uint32_t side) {
    const plan_kernel *kernel = &model->kernels[group->members[side].kernel];
    if (recipe->method == PLAN_SLICES)
        return recipe->slice != 0 ? recipe->slice : (kernel->blocks - 1) / recipe->parts + 1;
    if (group->size == 2 && recipe->method == PLAN_CCUDA)
        return plan_slice_blocks(model->gpu, kernel);
    return group->size == 2 && recipe->method == PLAN_SCUDA ? model->gpu->sms : kernel->blocks;
}

uint64_t plan_recipe_launches(const plan_model *model, const plan_recipe *recipe) {
    uint64_t launches = 0;
    for (uint32_t g = 0; g < recipe->group_count; g++) {
        const plan_group *group = &recipe->groups[g];
        for (uint32_t side = 0; side < group->size; side++) {
            const plan_member *member = &group->members[side];
            const uint32_t blocks = model->kernels[member->kernel].blocks;
            launches += (blocks - 1) / slice_of(model, recipe, group, side) + 1;
            launches += member->takeover != 0;
        }
    }
    return launches;
}

static cutter cutter_of(const writer *out, const plan_group *group, uint32_t side) {
    const plan_step step = whole(out->model, group, side);
    return (cutter){step, slice_of(out->model, out->recipe, group, side), step.blocks};
}

static void put_slice(writer *out, cutter *from, uint32_t stream) {
    from->next.blocks = from->left < from->slice ? from->left : from->slice;
    put(out, from->next, stream);
    from->next.first += from->next.blocks;
    from->left -= from->next.blocks;
}

/* cCUDA gives each kernel a stream, and sCUDA deals the slices out over all. */
static void put_rounds(writer *out, const plan_group *pair) {
    cutter sides[2] = {cutter_of(out, pair, 0), cutter_of(out, pair, 1)};
    const uint32_t streams = out->recipe->streams;
    for (uint32_t dealt = 0; sides[0].left > 0 || sides[1].left > 0;)
        for (uint32_t side = 0; side < 2; side++)
            for (uint32_t i = 0; i < pair->members[side].turn && sides[side].left > 0; i++)
                put_slice(out, &sides[side], streams != 0 ? dealt++ % streams : side);
}

/* In each round every kernel gets as far through its grid as the one with the most slices. */
static ctas_status put_in_proportion(writer *out, ctas_error *error) {
    const uint32_t count = out->recipe->group_count;
    cutter *kernels = malloc(count * sizeof *kernels);
    if (kernels == NULL) return plan_no_memory(error);
    uint64_t rounds = 1;
    for (uint32_t g = 0; g < count; g++) {
        kernels[g] = cutter_of(out, &out->recipe->groups[g], 0);
        const uint32_t slices = (kernels[g].left - 1) / kernels[g].slice + 1;
        if (slices > rounds) rounds = slices;
    }
    for (uint64_t round = 1; round <= rounds; round++)
        for (cutter *it = kernels; it < kernels + count; it++)
            while (it->next.first * rounds < round * ((uint64_t)it->next.first + it->left))
                put_slice(out, it, (uint32_t)(out->made->step_count % out->recipe->streams));
    free(kernels);
    return CTAS_OK;
}

static void put_limited(writer *out, const plan_group *group) {
    for (uint32_t side = 0; side < group->size; side++) {
        plan_step step = whole(out->model, group, side);
        step.limit = group->members[side].limit;
        step.throttles = out->recipe->method == PLAN_THROTTLE;
        step.credits = out->recipe->method == PLAN_CREDITS;
        step.turn = group->members[side].turn;
        if (step.turn != 0) step.partner = group->members[1 - side].kernel;
        put(out, step, side);
    }
    /* Helpers wait behind the other kernel, and so arrive when it has left. */
    for (uint32_t side = 0; side < group->size; side++) {
        const plan_member *member = &group->members[side];
        if (member->takeover == 0) continue;
        plan_step step = whole(out->model, group, side);
        step.limit = member->takeover;
        step.helpers = member->takeover - member->limit;
        put(out, step, 1 - side);
    }
}

static void put_groups(writer *out) {
    const plan_recipe *recipe = out->recipe;
    for (uint32_t g = 0; g < recipe->group_count; g++) {
        const plan_group *group = &recipe->groups[g];
        /* Kernels that are alone follow each other on stream 0, and need no fence. */
        out->fence = group->size == 2 || (g > 0 && group[-1].size == 2);
        if (recipe->method == PLAN_STREAMS)
            put(out, whole(out->model, group, 0), g % PLAN_MOST_STREAMS);
        else if (group->size == 2 && group->members[0].limit == 0)
            put_rounds(out, group);
        else
            put_limited(out, group);
    }
}

ctas_status plan_recipe_steps(const plan_model *model, const plan_recipe *recipe, plan *made,
                              ctas_error *error) {
    *made = (plan){.method = recipe->method, .graph = recipe->graph};
    made->steps = calloc(plan_recipe_launches(model, recipe) + 1, sizeof *made->steps);
    if (made->steps == NULL) return plan_no_memory(error);
    writer out = {model, recipe, made, false};
    if (recipe->method == PLAN_SLICES) return put_in_proportion(&out, error);
    put_groups(&out);
    return CTAS_OK;
}
