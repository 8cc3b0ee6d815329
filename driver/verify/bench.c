#include "verify/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fail(verify_bench *bench, const ctas_error *cause) {
    verify_verdict *verdict = &bench->verdict;
    verdict->failed = verdict->has_outputs = true;
    verdict->cycle = bench->cycle == 0 ? 0 : bench->cycle - 1;
    snprintf(verdict->message, sizeof verdict->message, "%.*s", VERIFY_MESSAGE_SIZE - 1,
             cause->message);
    verdict->rtl = bench->rtl->out;
    verdict->has_model = bench->model != NULL;
    if (!verdict->has_model) return false;
    ctas_error ignored;
    verdict->model = bench->model->out;
    verdict->mismatch = ctas_rtl_compare(&verdict->model, &verdict->rtl, &ignored) != CTAS_OK;
    return false;
}

ctas_status verify_bench_open(verify_bench *bench, const verify_design *design, uint32_t noise,
                              ctas_error *error) {
    memset(bench, 0, sizeof *bench);
    bench->rtl = design->library->open(noise);
    if (bench->rtl == NULL) return ctas_fail(error, CTAS_FAILED, "%s: out of memory", design->path);
    ctas_shadow_reset(&bench->shadow, design->size);
    bench->has = design->has;
    ctas_design_preset(&bench->has, &bench->shadow);
    ctas_status status = ctas_checker_open(&bench->checker, design->size, error);
    if (status == CTAS_OK) status = ctas_checker_describe(bench->checker, &bench->has, error);
    if (status == CTAS_OK && !design->checker_only)
        status = ctas_model_open(&bench->model, design->size, error);
    if (status != CTAS_OK) {
        verify_bench_close(bench);
        return status;
    }
    ctas_error cause;
    if (bench->model != NULL &&
        ctas_rtl_compare(&bench->model->out, &bench->rtl->out, &cause) != CTAS_OK)
        fail(bench, &cause);
    return CTAS_OK;
}

void verify_bench_close(verify_bench *bench) {
    if (bench->model != NULL) bench->model->close(bench->model);
    bench->rtl->close(bench->rtl);
    ctas_checker_close(bench->checker);
    free(bench->observer);
}

/* The checker judges a dispatcher that is quiet. This finds one that never is. */
static ctas_status watch(verify_bench *bench, const ctas_inputs *in, ctas_error *error) {
    const ctas_outputs *out = &bench->rtl->out;
    const bool active = in->reset || in->reg_valid || in->launch_valid || in->retire_valid ||
                        in->sample_valid || out->issue_valid;
    bench->silent = active ? 0 : bench->silent + 1;
    if (bench->silent < VERIFY_PATIENCE || out->quiet) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED,
                     "progress: after %d cycles without input, it is not quiet and offers nothing",
                     VERIFY_PATIENCE);
}

bool verify_bench_clock(verify_bench *bench, const ctas_inputs *in) {
    ctas_dispatcher *rtl = bench->rtl, *model = bench->model;
    const ctas_outputs before = rtl->out;
    ctas_error broken, mismatch;
    bench->cycle++;
    if (rtl->clock(rtl, in, &broken) != CTAS_OK) return fail(bench, &broken);
    const bool right = ctas_checker_clock(bench->checker, in, &rtl->out, &broken) == CTAS_OK &&
                       watch(bench, in, &broken) == CTAS_OK;
    if (model != NULL && (model->clock(model, in, &mismatch) != CTAS_OK ||
                          ctas_rtl_compare(&model->out, &rtl->out, &mismatch) != CTAS_OK)) {
        if (!right)
            snprintf(bench->verdict.rule, sizeof bench->verdict.rule, "%.*s",
                     VERIFY_MESSAGE_SIZE - 1, broken.message);
        return fail(bench, &mismatch);
    }
    if (!right) return fail(bench, &broken);
    if (bench->observer != NULL)
        verify_observe(bench->observer, &bench->shadow, &before, in, &rtl->out);
    ctas_shadow_clock(&bench->shadow, &before, in, &rtl->out);
    if (in->reset) ctas_design_preset(&bench->has, &bench->shadow);
    return true;
}

void verify_bench_demand_drained(verify_bench *bench) {
    if (bench->verdict.failed || bench->shadow.live == 0) return;
    ctas_error cause;
    ctas_fail(&cause, CTAS_FAILED, "drain: kernel %d never finishes, though every CTA has retired",
              __builtin_ctz(bench->shadow.live));
    fail(bench, &cause);
}

bool verify_same_kind(const char *message, const char *other) {
    return strncmp(message, other, strcspn(message, ":") + 1) == 0;
}
