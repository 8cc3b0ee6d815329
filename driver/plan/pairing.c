/* Chooses partners by predicted gain. Up to HAND kernels are matched exactly. More are dealt into
   hands that each span the range of mix intensity, so that the cost grows only with their number.
 */
#include "plan/search.h"

#include <stdlib.h>

enum { HAND = 12 };

typedef struct {
    uint32_t count;
    uint32_t kernels[HAND];
    plan_option alone[HAND];
    double gain_us[HAND][HAND]; /* of each pair over its kernels in turn, with the lower first */
    double best_gain_us[1 << HAND]; /* within each subset */
    uint8_t partner[1 << HAND];     /* there, of its lowest member; itself if it stays alone */
} hand;

static plan_option best_pair(const plan_model *model, const hand *h, uint32_t i, uint32_t j,
                             plan_effort effort) {
    plan_option best = {.us = h->alone[i].us + h->alone[j].us};
    plan_search_pair(model, h->kernels[i], h->kernels[j], effort, &(plan_shortlist){&best, 1, 1});
    return best;
}

static void match(hand *h) {
    h->best_gain_us[0] = 0;
    for (uint32_t set = 1; set < 1U << h->count; set++) {
        const int lowest = __builtin_ctz(set);
        const uint32_t others = set & (set - 1);
        h->best_gain_us[set] = h->best_gain_us[others];
        h->partner[set] = (uint8_t)lowest;
        for (uint32_t rest = others; rest != 0; rest &= rest - 1) {
            const int other = __builtin_ctz(rest);
            const double gain = h->gain_us[lowest][other] + h->best_gain_us[others ^ 1U << other];
            if (gain <= h->best_gain_us[set] + 1e-9) continue;
            h->best_gain_us[set] = gain;
            h->partner[set] = (uint8_t)other;
        }
    }
}

static void play(const plan_model *model, hand *h, plan_recipe *recipe) {
    for (uint32_t i = 0; i < h->count; i++)
        h->alone[i] = plan_best_alone(model, PLAN_LIMITS, h->kernels[i]);
    for (uint32_t i = 0; i < h->count; i++)
        for (uint32_t j = i + 1; j < h->count; j++)
            h->gain_us[i][j] =
                h->alone[i].us + h->alone[j].us - best_pair(model, h, i, j, PLAN_COARSE).us;
    match(h);
    for (uint32_t set = (1U << h->count) - 1; set != 0;) {
        const uint32_t i = (uint32_t)__builtin_ctz(set), j = h->partner[set];
        recipe->groups[recipe->group_count++] =
            i == j ? h->alone[i].group : best_pair(model, h, i, j, PLAN_FINE).group;
        set &= ~(1U << i | 1U << j);
    }
}

ctas_status plan_pair_by_gain(const plan_model *model, plan_recipe *recipe, ctas_error *error) {
    uint32_t *order = plan_intensity_order(model);
    hand *h = order != NULL ? calloc(1, sizeof *h) : NULL;
    const uint32_t hands = (model->count - 1) / HAND + 1;
    recipe->group_count = 0;
    for (uint32_t first = 0; h != NULL && first < hands; first++) {
        h->count = 0;
        for (uint32_t i = first; 2 * i < model->count; i += hands) {
            h->kernels[h->count++] = order[i];
            if (2 * i + 1 < model->count) h->kernels[h->count++] = order[model->count - 1 - i];
        }
        play(model, h, recipe);
    }
    const ctas_status status = h != NULL ? CTAS_OK : plan_no_memory(error);
    free(h);
    free(order);
    return status;
}
