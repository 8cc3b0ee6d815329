/* Chooses a method of coalescing and its grid. */
#include "plan/coalesce.h"

/* A CTA that loops keeps its blocks whatever they turn out to cost, and coalescing can lose in ways
   that the model does not see. So each must promise this share of the time or less. */
static const double worthwhile = 0.97;

const char *ctas_coalesce_method_name(ctas_coalesce_method method) {
    static const char *const names[] = {"separate",          "block-level",       "thread-level",
                                        "multi-clock-cycle", "warp-interleaving", "best"};
    return (unsigned)method <= CTAS_BEST_METHOD ? names[method] : "unknown";
}

static uint32_t most_blocks(const ctas_coalesce_batch *batch) {
    uint32_t most = 0;
    for (size_t k = 0; k < batch->count; k++)
        if (coalesce_blocks(&batch->kernels[k]) > most) most = coalesce_blocks(&batch->kernels[k]);
    return most;
}

static void tune_grid(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                      ctas_coalescing *plan) {
    ctas_coalescing trial = *plan;
    ctas_error too_many;
    const uint32_t most = most_blocks(batch);
    for (uint32_t turns = 1;; turns += turns < 4 ? 1 : turns / 2) {
        if (ctas_coalesce_spread(batch->count, turns, &trial, &too_many) != CTAS_OK) continue;
        trial.predicted_us = ctas_coalesce_predict_us(gpu, batch, &trial);
        if (plan->ctas == 0 || trial.predicted_us < worthwhile * plan->predicted_us) *plan = trial;
        if (turns >= most || trial.ctas <= gpu->sms) return;
    }
}

static ctas_status plan_method(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                               ctas_coalesce_method method, uint32_t turns, ctas_coalescing *plan,
                               ctas_error *error) {
    *plan = (ctas_coalescing){.method = method};
    if (method == CTAS_MULTI_CLOCK_CYCLE) turns = 1; /* its device code has no loop */
    if (method != CTAS_SEPARATE_LAUNCHES) {
        ctas_status status = ctas_coalesce_check_order(batch, method, error);
        if (status == CTAS_OK) status = ctas_coalesce_lay_out(gpu, batch, plan, error);
        if (status == CTAS_OK && turns != 0)
            status = ctas_coalesce_spread(batch->count, turns, plan, error);
        if (status != CTAS_OK) return status;
        if (turns == 0) tune_grid(gpu, batch, plan);
    }
    plan->predicted_us = ctas_coalesce_predict_us(gpu, batch, plan);
    return CTAS_OK;
}

static void plan_best(const ctas_gpu *gpu, const ctas_coalesce_batch *batch, uint32_t turns,
                      ctas_coalescing *best) {
    ctas_error refusal;
    plan_method(gpu, batch, CTAS_SEPARATE_LAUNCHES, turns, best, &refusal);
    double to_beat_us = worthwhile * best->predicted_us;
    for (ctas_coalesce_method method = CTAS_BLOCK_LEVEL; method < CTAS_BEST_METHOD; method++) {
        ctas_coalescing trial;
        if (plan_method(gpu, batch, method, turns, &trial, &refusal) != CTAS_OK ||
            trial.predicted_us >= to_beat_us)
            continue;
        *best = trial;
        to_beat_us = trial.predicted_us;
    }
}

ctas_status ctas_coalesce_plan(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                               ctas_coalesce_method method, uint32_t turns, ctas_coalescing *plan,
                               ctas_error *error) {
    if ((unsigned)method > CTAS_BEST_METHOD)
        return ctas_fail(error, CTAS_BAD_INPUT, "there is no coalescing method %d", (int)method);
    ctas_status status = ctas_coalesce_check_sizes(gpu, batch, error);
    if (status != CTAS_OK) return status;

    ctas_coalescing made;
    if (method == CTAS_BEST_METHOD)
        plan_best(gpu, batch, turns, &made);
    else
        status = plan_method(gpu, batch, method, turns, &made, error);
    if (status == CTAS_OK) *plan = made;
    return status;
}
