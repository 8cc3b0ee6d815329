/* How long a plan takes, as events around it would show. */
#ifndef CTAS_PLAN_PREDICT_H
#define CTAS_PLAN_PREDICT_H

#include "plan/recipe.h"

/* What a group adds to a plan of kernels in turn or under limits. */
double plan_group_us(const plan_model *model, plan_method method, const plan_group *group);

/* Such a plan. */
double plan_groups_us(const plan_model *model, const plan_recipe *recipe);

/* A plan of ordinary launches, where the hardware's scheduler decides what runs together. */
double plan_launches_us(const plan_model *model, const plan *launches);

/* The limit at which the kernel alone has its highest rate under this carve-out. */
uint32_t plan_best_limit(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes);

#endif
