/* Kernels in turn or in pairs under limits, in closed form. */
#include "plan/predict.h"

#include <math.h>

/* To clear a persistent launch's state, and for its CTAs to take their seats and leave them. */
static const double seating_us = 3;

/* Measured on an H100: a CTA that waits for its turn keeps its place and does nothing. */
static const double waiting_for_turns = 1.05;

/* A lower limit has to be better by this part, since a fit is least sure of a flat curve's edge. */
static const double clearly_better = 0.01;

static double gap_us(const plan_model *model) {
    return model->gpu->stream_ns / 1000;
}

static double solo_rate(const plan_model *model, const plan_solo *solo) {
    const double ctas = fmin(solo->limit * model->gpu->sms, model->kernels[solo->kernel].blocks);
    return ctas / plan_solo_block_us(model, solo, ctas);
}

uint32_t plan_best_limit(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes) {
    plan_solo solo = {kernel, PLAN_PERSISTENT, plan_useful_limit(model, kernel, carveout_bytes),
                      carveout_bytes};
    uint32_t best = solo.limit;
    for (double best_rate = 0; solo.limit > 0; solo.limit--) {
        const plan_model rival = plan_rival(model);
        const double rate = solo_rate(model, &solo) + solo_rate(&rival, &solo);
        if (rate <= best_rate * (1 + clearly_better)) continue;
        best = solo.limit;
        best_rate = rate;
    }
    return best;
}

/* Until its scouts have run two waves, it is at half its occupancy (ctas/throttle.h). */
static double throttled_us(const plan_model *model, plan_solo solo, uint32_t blocks) {
    const double full_rate = solo_rate(model, &solo);
    plan_solo start = {solo.kernel, PLAN_RULED, (solo.limit + 1) / 2, solo.carveout_bytes};
    const double start_rate = solo_rate(model, &start);
    const double scouting_us = 2 * solo.limit * model->gpu->sms / full_rate;
    if (start_rate * scouting_us >= blocks) return plan_solo_us(model, &start, blocks);
    plan_solo best = solo;
    best.limit = plan_best_limit(model, solo.kernel, solo.carveout_bytes);
    if (best.limit < solo.limit && solo_rate(model, &best) > 1.08 * full_rate) solo = best;
    return 1.02 * scouting_us +
           plan_solo_us(model, &solo, blocks - (uint32_t)(start_rate * scouting_us));
}

static double alone_us(const plan_model *model, plan_method method, const plan_group *group) {
    const plan_member *member = &group->members[0];
    const uint32_t blocks = model->kernels[member->kernel].blocks;
    plan_solo solo = {member->kernel, method == PLAN_CREDITS ? PLAN_RULED : PLAN_PERSISTENT,
                      member->limit, plan_group_carveout(model, group)};
    if (member->limit == 0) {
        solo.manner = PLAN_ORDINARY;
        solo.limit = plan_occupancy(model, solo.kernel, solo.carveout_bytes);
        return plan_solo_us(model, &solo, blocks);
    }
    if (method == PLAN_THROTTLE) return seating_us + throttled_us(model, solo, blocks);
    /* With equal credits, the SMs that are served worst end last. */
    return seating_us + plan_solo_us(model, &solo, blocks) * (method == PLAN_CREDITS ? 1.01 : 1);
}

/* Both kernels, while both have blocks. */
typedef struct {
    plan_load load;
    double block_us[2];
    double rates[2]; /* blocks per microsecond */
} sharing;

static void find_rates(const plan_model *model, sharing *both) {
    plan_block_us(model, &both->load, both->block_us);
    for (int side = 0; side < 2; side++)
        both->rates[side] = both->load.ctas[side] / both->block_us[side];
}

/* The kernel that would get ahead waits for its turns, as if it had fewer CTAs. */
static void keep_turns(const plan_model *model, const plan_group *pair, sharing *both) {
    const double turns[2] = {pair->members[0].turn, pair->members[1].turn};
    const int ahead = both->rates[1] / turns[1] > both->rates[0] / turns[0];
    double low = 0, high = both->load.ctas[ahead];
    for (int halving = 0; halving < 8; halving++) {
        both->load.ctas[ahead] = (low + high) / 2;
        find_rates(model, both);
        const bool still = both->rates[ahead] / turns[ahead] > both->rates[!ahead] / turns[!ahead];
        *(still ? &high : &low) = both->load.ctas[ahead];
    }
    const double rounds = fmin(both->rates[0] / turns[0], both->rates[1] / turns[1]);
    for (int side = 0; side < 2; side++)
        both->rates[side] = rounds * turns[side] / waiting_for_turns;
}

/* CTAs that are out of step end over the time of one block, with ever less to wait for. Those of a
   grid that starts all at once are in step. */
static double tail_us(const plan_model *model, const plan_member *member, uint32_t bytes) {
    const uint32_t sms = model->gpu->sms;
    if (model->kernels[member->kernel].blocks <= member->limit * sms) return 0;
    return plan_solo_block_us(model, &(plan_solo){member->kernel, PLAN_PERSISTENT, 1, bytes}, sms) /
           2;
}

/* The kernel that is left runs on at its limit until its helpers come. */
static double remainder_us(const plan_model *model, const plan_member *member, uint32_t bytes,
                           double blocks, double helpers_due_us) {
    plan_solo solo = {member->kernel, PLAN_PERSISTENT, member->limit, bytes};
    const double rate = solo_rate(model, &solo);
    if (member->takeover == 0 || blocks <= rate * helpers_due_us)
        return blocks / rate + tail_us(model, member, bytes);
    solo.limit = member->takeover;
    return helpers_due_us + (blocks - rate * helpers_due_us) / solo_rate(model, &solo) +
           tail_us(model, member, bytes);
}

static double pair_us(const plan_model *model, const plan_group *pair) {
    const uint32_t bytes = plan_group_carveout(model, pair);
    const bool mixed = pair->members[0].turn != 0;
    sharing both = {.load = {mixed ? PLAN_RULED : PLAN_PERSISTENT, bytes, 2}};
    double blocks[2];
    for (int side = 0; side < 2; side++) {
        const plan_member *member = &pair->members[side];
        blocks[side] = model->kernels[member->kernel].blocks;
        both.load.kernels[side] = member->kernel;
        both.load.ctas[side] = fmin(member->limit * model->gpu->sms, blocks[side]);
    }
    find_rates(model, &both);
    if (mixed) keep_turns(model, pair, &both);

    const int first = blocks[1] / both.rates[1] < blocks[0] / both.rates[0];
    const int last = !first;
    const double together_us = blocks[first] / both.rates[first];
    const double leaving_us = tail_us(model, &pair->members[first], bytes);
    const double rest_us = remainder_us(model, &pair->members[last], bytes,
                                        blocks[last] - both.rates[last] * together_us,
                                        leaving_us + gap_us(model) + seating_us);
    /* Helpers that come too late to help are still waited for. */
    const double idle_helpers_us = pair->members[first].takeover != 0 ? gap_us(model) + 1 : 0;
    return seating_us + 2 * plan_lane_us + together_us + fmax(leaving_us, rest_us) +
           idle_helpers_us;
}

/* Rates spread a few blocks evenly over the SMs, which cannot be done. So no pair is taken to end
   sooner than either kernel would with the GPU to itself. */
static double least_pair_us(const plan_model *model, const plan_group *pair) {
    double us = 0;
    for (const plan_member *it = pair->members; it < pair->members + 2; it++) {
        const plan_solo solo = {it->kernel, PLAN_PERSISTENT,
                                it->takeover != 0 ? it->takeover : it->limit,
                                plan_group_carveout(model, pair)};
        us = fmax(us, plan_solo_us(model, &solo, model->kernels[it->kernel].blocks));
    }
    return seating_us + 2 * plan_lane_us + us;
}

double plan_group_us(const plan_model *model, plan_method method, const plan_group *group) {
    if (group->size == 1) return gap_us(model) + alone_us(model, method, group);
    return gap_us(model) + fmax(pair_us(model, group), least_pair_us(model, group));
}

double plan_groups_us(const plan_model *model, const plan_recipe *recipe) {
    double submitted_us = recipe->graph ? plan_graph_us - plan_node_us : 0;
    double end_us = 0;
    const double each_us = recipe->graph ? plan_node_us : plan_launch_us;
    for (uint32_t g = 0; g < recipe->group_count; g++) {
        const plan_group *group = &recipe->groups[g];
        submitted_us += each_us * group->size;
        end_us = fmax(end_us, submitted_us - gap_us(model)) +
                 plan_group_us(model, recipe->method, group);
        for (uint32_t side = 0; side < group->size; side++)
            submitted_us += group->members[side].takeover != 0 ? each_us : 0;
    }
    return fmax(end_us, submitted_us);
}
