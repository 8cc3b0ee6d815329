#include "verify/random_run.h"

#include "base/scramble.h"
#include "check/stimulus.h"

#include <string.h>

typedef struct {
    verify_script *script;     /* NULL for none */
    verify_coverage *coverage; /* likewise */
    bool clean;                /* leave out the garbage on idle channels */
} recorder;

/* One seed in eight starts from all zeros or all ones, which random bits never give. */
static uint32_t noise_of(uint32_t seed) {
    const uint64_t hash = ctas_hash(seed);
    return hash % 16 < 2 ? (uint32_t)(hash % 16) : (uint32_t)(hash >> 33) | 2;
}

static ctas_status record(recorder to, const ctas_inputs *in, ctas_error *error) {
    ctas_inputs kept = *in;
    if (to.clean) verify_clear_garbage(&kept, to.script->size);
    return verify_script_add(to.script, &kept, 1, error);
}

/* The run goes on until the dispatcher is quiet, since only then is everything that it owes due. */
static bool is_over(const verify_run *run, const verify_bench *bench) {
    if (bench->verdict.failed) return true;
    if (bench->cycle <= run->cycles) return false;
    return bench->silent >= VERIFY_PATIENCE || (bench->shadow.live == 0 && bench->rtl->out.quiet);
}

static ctas_status drive(const verify_run *run, verify_bench *bench, recorder to,
                         verify_outcome *outcome, ctas_error *error) {
    ctas_stimulus *stimulus = NULL;
    ctas_status status = ctas_stimulus_open(&stimulus, run->design->size, run->seed, error);
    if (status == CTAS_OK) ctas_stimulus_describe(stimulus, &run->design->has);
    const ctas_outputs *out = &bench->rtl->out;
    while (status == CTAS_OK && !is_over(run, bench)) {
        if (bench->cycle == run->cycles) ctas_stimulus_drain(stimulus, true);
        const ctas_inputs *in = ctas_stimulus_next(stimulus, out);
        if (to.script != NULL) status = record(to, in, error);
        outcome->ctas += out->issue_valid && in->issue_ready && !in->reset;
        verify_bench_clock(bench, in);
        outcome->kernels += out->finish_valid;
        outcome->cycles = bench->cycle;
    }
    ctas_stimulus_close(stimulus);
    verify_bench_demand_drained(bench);
    return status;
}

static ctas_status run_once(const verify_run *run, recorder to, verify_outcome *outcome,
                            ctas_error *error) {
    memset(outcome, 0, sizeof *outcome);
    verify_bench bench;
    ctas_status status = verify_bench_open(&bench, run->design, noise_of(run->seed), error);
    if (status != CTAS_OK) return status;
    if (to.coverage != NULL) bench.observer = verify_observer_new(to.coverage);
    status = to.coverage != NULL && bench.observer == NULL
                 ? ctas_fail(error, CTAS_FAILED, "out of memory")
                 : drive(run, &bench, to, outcome, error);
    outcome->verdict = bench.verdict;
    verify_bench_close(&bench);
    return status;
}

ctas_status verify_random_run(const verify_run *run, verify_outcome *outcome,
                              verify_coverage *coverage, ctas_error *error) {
    return run_once(run, (recorder){.coverage = coverage}, outcome, error);
}

/* Garbage makes the file many times larger, so it is kept only if the failure needs it. */
ctas_status verify_record_run(const verify_run *run, const verify_verdict *failure,
                              verify_script *script, ctas_error *error) {
    *script = (verify_script){.size = run->design->size,
                              .noise = noise_of(run->seed),
                              .checker_only = run->design->checker_only,
                              .named = run->design->named};
    memcpy(script->failure, failure->message, sizeof script->failure);
    for (int attempt = 0; attempt < 2; attempt++) {
        script->steps.count = script->samples.count = 0;
        verify_outcome again;
        ctas_status status =
            run_once(run, (recorder){.script = script, .clean = attempt == 0}, &again, error);
        if (status == CTAS_OK)
            status = verify_script_play(script, run->design, NULL, NULL, &again.verdict, error);
        if (status != CTAS_OK) return status;
        if (again.verdict.failed && again.verdict.cycle == failure->cycle &&
            strcmp(again.verdict.message, failure->message) == 0)
            return CTAS_OK;
    }
    return ctas_fail(error, CTAS_FAILED,
                     "the same inputs gave another result: the design is not deterministic");
}
