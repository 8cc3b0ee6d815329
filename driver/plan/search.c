/* The limits and the carve-out for one kernel, or for two that share each SM. */
#include "plan/search.h"

#include "plan/predict.h"

#include <math.h>

enum { MOST_MIX_TURN = 8 };

static void consider(const plan_model *model, plan_method method, const plan_group *group,
                     plan_shortlist *list) {
    const plan_model rival = plan_rival(model);
    double us = plan_group_us(model, method, group);
    us += plan_rival_weight * (plan_group_us(&rival, method, group) - us);
    size_t place = list->count;
    if (list->count < list->most) list->count++;
    for (; place > 0 && list->options[place - 1].us > us; place--)
        if (place < list->most) list->options[place] = list->options[place - 1];
    if (place < list->most) list->options[place] = (plan_option){*group, us};
}

int32_t plan_common_carveout(const plan_model *model, const uint32_t *kernels, uint32_t count) {
    uint32_t attainable = UINT32_MAX, least = UINT32_MAX, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        const plan_facts *facts = &model->facts[kernels[i]];
        attainable &= facts->carveouts;
        if (facts->need.carveout_bytes < least) least = facts->need.carveout_bytes;
        if (facts->need.carveout_bytes > most) most = facts->need.carveout_bytes;
    }
    for (uint32_t i = 0; least < most && i < model->gpu->carveout_count; i++)
        if ((attainable >> i & 1) != 0 && model->gpu->carveouts[i] >= most) return (int32_t)i;
    return PLAN_OWN_CARVEOUT;
}

/* The smallest carve-out that holds so many CTAs, if that is below the kernel's own. */
static int32_t tightest_carveout(const plan_model *model, uint32_t kernel, uint32_t limit) {
    const plan_facts *facts = &model->facts[kernel];
    for (uint32_t i = 0; model->gpu->carveouts[i] < facts->need.carveout_bytes; i++)
        if ((facts->carveouts >> i & 1) != 0 &&
            plan_occupancy(model, kernel, model->gpu->carveouts[i]) >= limit)
            return (int32_t)i;
    return PLAN_OWN_CARVEOUT;
}

void plan_search_alone(const plan_model *model, plan_method method, uint32_t kernel,
                       plan_shortlist *list) {
    plan_group group = plan_alone(kernel);
    if (method == PLAN_LIMITS) consider(model, method, &group, list);
    const bool rereads = model->kernels[kernel].profile.reread_bytes > 0;
    const uint32_t most = plan_useful_limit(model, kernel, plan_group_carveout(model, &group));
    for (uint32_t limit = most; limit > 0; limit--) {
        group.members[0].limit = limit;
        group.carveout = PLAN_OWN_CARVEOUT;
        const int32_t tightest = tightest_carveout(model, kernel, limit);
        if (rereads && tightest != PLAN_OWN_CARVEOUT) {
            group.carveout = tightest;
            consider(model, method, &group, list);
            group.carveout = PLAN_OWN_CARVEOUT;
        }
        consider(model, method, &group, list);
    }
}

plan_option plan_best_alone(const plan_model *model, plan_method method, uint32_t kernel) {
    plan_option best = {plan_alone(kernel), 0};
    plan_search_alone(model, method, kernel, &(plan_shortlist){&best, 1, 0});
    return best;
}

/* What one carve-out allows a pair. */
typedef struct {
    int32_t carveout;
    uint32_t kernels[2];
    uint32_t takeovers[2];
    uint32_t most_first;
    uint32_t most_second[64]; /* by the first's limit */
} pair_room;

static pair_room room_of(const plan_model *model, uint32_t a, uint32_t b, uint32_t carveout) {
    const uint32_t bytes = model->gpu->carveouts[carveout];
    pair_room room = {
        .carveout = (int32_t)carveout,
        .kernels = {a, b},
        .takeovers = {plan_best_limit(model, a, bytes), plan_best_limit(model, b, bytes)},
        .most_first = plan_useful_limit(model, a, bytes)};
    const uint32_t useful = plan_useful_limit(model, b, bytes);
    for (uint32_t first = 1; first <= room.most_first; first++) {
        const uint32_t beside = plan_room_beside(model, a, first, b, bytes);
        room.most_second[first] = beside < useful ? beside : useful;
    }
    return room;
}

static void consider_split(const plan_model *model, const pair_room *room, uint32_t first,
                           uint32_t second, plan_shortlist *list) {
    const uint32_t limits[2] = {first, second};
    for (int older = 0; older < 2; older++) {
        plan_group pair = {.size = 2, .carveout = room->carveout};
        for (int side = 0; side < 2; side++)
            pair.members[side ^ older] =
                (plan_member){room->kernels[side], limits[side],
                              room->takeovers[side] > limits[side] ? room->takeovers[side] : 0, 0};
        consider(model, PLAN_LIMITS, &pair, list);
    }
}

static uint32_t next_limit(uint32_t limit, plan_effort effort) {
    return limit + (effort == PLAN_COARSE && limit > 1 ? (limit + 1) / 2 : 1);
}

void plan_search_pair(const plan_model *model, uint32_t a, uint32_t b, plan_effort effort,
                      plan_shortlist *list) {
    const uint32_t attainable = model->facts[a].carveouts & model->facts[b].carveouts;
    pair_room smaller = {0};
    for (uint32_t i = 0, tried = 0; i < model->gpu->carveout_count; i++) {
        if ((attainable >> i & 1) == 0) continue;
        const pair_room room = room_of(model, a, b, i);
        /* More shared memory is less L1, so it has to allow something new. */
        const bool all_new = room.takeovers[0] > smaller.takeovers[0] ||
                             room.takeovers[1] > smaller.takeovers[1] ||
                             (effort == PLAN_EXHAUSTIVE && tried++ < 2);
        for (uint32_t first = 1; first <= room.most_first; first = next_limit(first, effort)) {
            const uint32_t most = room.most_second[first];
            for (uint32_t second = all_new ? 1 : smaller.most_second[first] + 1; second <= most;) {
                consider_split(model, &room, first, second, list);
                const uint32_t next = next_limit(second, effort);
                second = second < most && next > most ? most : next;
            }
        }
        smaller = room;
    }
}

void plan_mix_evenly(const plan_model *model, plan_group *pair) {
    const double ratio = (double)model->kernels[pair->members[0].kernel].blocks /
                         model->kernels[pair->members[1].kernel].blocks;
    const int larger = ratio < 1;
    const double wanted = fmin(larger ? 1 / ratio : ratio, 1024);
    double least_error = INFINITY;
    for (uint32_t turn = 1; turn <= MOST_MIX_TURN && least_error > 0.03; turn++) {
        const double other = round(wanted * turn);
        const double error = fabs(other / turn / wanted - 1);
        if (error >= least_error) continue;
        least_error = error;
        pair->members[larger].turn = (uint32_t)other;
        pair->members[!larger].turn = turn;
    }
}
