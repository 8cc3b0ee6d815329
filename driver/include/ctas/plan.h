/* Ranks the ways to run a workload's kernels, by the model and without a GPU (docs/planner.md). */
#ifndef CTAS_PLAN_H
#define CTAS_PLAN_H

#include <ctas/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* "plain" (leave it alone), "streams", "slices", "ccuda", "scuda", "limits", "mix",
       "throttle" or "credits". */
    const char *method;
    const char *text; /* the whole plan in one line, which ctas_runtime_set takes as "plan" */
    double predicted_us;
} ctas_choice;

typedef struct {
    size_t count;
    ctas_choice *choices; /* the best first; one of them is "plain" */
} ctas_ranking;

ctas_status ctas_plan(const ctas_workload *workload, const ctas_gpu *gpu, ctas_ranking **ranking,
                      ctas_error *error);
void ctas_ranking_free(ctas_ranking *ranking); /* NULL is safe */

#ifdef __cplusplus
}
#endif
#endif
