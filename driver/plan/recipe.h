/* A plan's choices, before they are spelled out as launches, and their text (docs/planner.md). */
#ifndef CTAS_PLAN_RECIPE_H
#define CTAS_PLAN_RECIPE_H

#include "plan/model.h"

enum { PLAN_OWN_CARVEOUT = -1, PLAN_MOST_STEPS = 1 << 20 };

typedef struct {
    uint32_t kernel;
    uint32_t limit;    /* CTAs per SM; 0 is an ordinary launch */
    uint32_t takeover; /* its limit once its partner has ended, if that is higher; else 0 */
    uint32_t turn;     /* its blocks or slices in each round, or 0 */
} plan_member;

/* Kernels that run together. */
typedef struct {
    uint32_t size; /* 1 or 2 */
    plan_member members[2];
    int32_t carveout; /* a position in gpu->carveouts, or PLAN_OWN_CARVEOUT */
} plan_group;

typedef struct {
    plan_method method;
    plan_group *groups; /* with room for a group per kernel */
    uint32_t group_count;
    uint32_t slice; /* blocks; or else */
    uint32_t parts; /* of each grid */
    uint32_t streams;
    bool graph;
} plan_recipe;

static inline plan_group plan_alone(uint32_t kernel) {
    return (plan_group){1, {{.kernel = kernel}}, PLAN_OWN_CARVEOUT};
}

/* The carve-out of the group's SMs, in bytes. */
uint32_t plan_group_carveout(const plan_model *model, const plan_group *group);

/* Makes it every kernel alone and in order, with no options. */
void plan_recipe_reset(const plan_model *model, plan_recipe *recipe, plan_method method);

/* NULL without memory. */
char *plan_recipe_text(const plan_model *model, const plan_recipe *recipe);

/* Reads over `recipe`, whose method the text must start with. What it leaves out stays. */
ctas_status plan_recipe_read(const plan_model *model, const char *text, plan_recipe *recipe,
                             ctas_error *error);

/* The method that a text starts with, and whether it goes on to name kernels. */
ctas_status plan_text_method(const char *text, plan_method *method, bool *names_kernels,
                             ctas_error *error);

/* CTAS_BAD_INPUT unless it runs every kernel once, and all that it asks for fits. */
ctas_status plan_recipe_check(const plan_model *model, const plan_recipe *recipe,
                              ctas_error *error);

/* How many launches it takes, or a few more. */
uint64_t plan_recipe_launches(const plan_model *model, const plan_recipe *recipe);

/* Fills in all of `made` but its text and prediction. */
ctas_status plan_recipe_steps(const plan_model *model, const plan_recipe *recipe, plan *made,
                              ctas_error *error);

#endif
