/* Finding each method's groups: who runs with whom, and how. */
#ifndef CTAS_PLAN_SEARCH_H
#define CTAS_PLAN_SEARCH_H

#include "plan/recipe.h"

typedef struct {
    plan_group group;
    double us; /* as plan_group_us, between the model and its rival */
} plan_option;

/* Keeps the quickest of the options that it is shown, in order. */
typedef struct {
    plan_option *options;
    size_t most, count;
} plan_shortlist;

/* The smallest carve-out that all these kernels can be given and that costs none any occupancy.
   PLAN_OWN_CARVEOUT if they have the same already, or if there is none. */
int32_t plan_common_carveout(const plan_model *model, const uint32_t *kernels, uint32_t count);

/* A kernel alone, at each limit and useful carve-out; under PLAN_LIMITS also without a limit. */
void plan_search_alone(const plan_model *model, plan_method method, uint32_t kernel,
                       plan_shortlist *list);
plan_option plan_best_alone(const plan_model *model, plan_method method, uint32_t kernel);

typedef enum {
    PLAN_COARSE, /* enough to choose partners by */
    PLAN_FINE,
    PLAN_EXHAUSTIVE /* also carve-outs that the model sees no use for */
} plan_effort;

/* Two kernels in either order, under each split. Finds nothing if they cannot share an SM. */
void plan_search_pair(const plan_model *model, uint32_t a, uint32_t b, plan_effort effort,
                      plan_shortlist *list);

/* Gives a pair under limits the turns with which both kernels end together. */
void plan_mix_evenly(const plan_model *model, plan_group *pair);

/* Sets the recipe's groups to the pairs and lone kernels with the least predicted time. */
ctas_status plan_pair_by_gain(const plan_model *model, plan_recipe *recipe, ctas_error *error);

/* Sets them as cCUDA and sCUDA do: pairs from the ends of the ranking, with their ratios. */
ctas_status plan_pair_by_intensity(const plan_model *model, plan_recipe *recipe, ctas_error *error);

/* The kernels from the highest mix intensity to the lowest, to be freed; NULL without memory. */
uint32_t *plan_intensity_order(const plan_model *model);

#endif
