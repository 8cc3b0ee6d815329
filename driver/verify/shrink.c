/* Delta debugging on the inputs. A retire names a slot that the design chose, and any edit can move
   CTAs to other slots. So a legal retire is remembered as the CTA that it ended, and each trial
   aims it at wherever that CTA now is. What a trial really drove becomes the next script, which
   therefore repeats without any of this. */
#include "verify/shrink.h"

#include "verify/ports.h"

#include <stdlib.h>
#include <string.h>

/* An edit may delay the failure, so a trial runs on for a little after its inputs end. */
enum { GRACE_CYCLES = 24 };

/* In cycles of one SM, with what a cycle and a trial cost beside their SMs. */
enum { BUDGET = 400000000, CYCLE_COST = 12, TRIAL_CYCLES = 100 };

typedef struct {
    uint32_t cta;
    uint8_t kernel;
    bool known; /* false where a step has no legal retire */
} cta_name;

/* Of two scripts, the simpler is the lesser in the first of these that differs. */
typedef struct {
    uint64_t events, cycles, stalls, values;
} complexity;

typedef struct {
    verify_script script;
    ctas_vector retired; /* a cta_name for each step */
    verify_verdict verdict;
    complexity complexity;
} candidate;

typedef enum { DELETE, CLEAR, TAKE_ALL, CLEAR_GARBAGE, ZERO_SAMPLE, SET } edit_kind;

typedef struct {
    edit_kind kind;
    size_t first, end; /* the steps that it applies to */
    unsigned port;     /* the valid bit to CLEAR, or the port to SET */
    uint32_t value;
} edit;

typedef struct {
    const verify_design *design;
    candidate best, trial;
    cta_name held[CTAS_MAX_SMS][CTAS_MAX_SLOTS]; /* in the trial; good where the shadow has a CTA */
    int64_t budget;
    ctas_status status;
    ctas_error *error;
} shrinker;

static const unsigned channels[] = {VERIFY_PORT_reset, VERIFY_PORT_sample_valid,
                                    VERIFY_PORT_launch_valid, VERIFY_PORT_reg_valid,
                                    VERIFY_PORT_retire_valid};

static size_t events_in(const ctas_inputs *in) {
    size_t events = 0;
    for (size_t i = 0; i < CTAS_COUNT_OF(channels); i++)
        events += verify_get_input(in, channels[i]);
    return events;
}

size_t verify_count_events(const verify_script *script) {
    size_t events = 0;
    ctas_inputs in;
    for (size_t cycle = 0; cycle < script->steps.count; cycle++) {
        verify_script_get(script, cycle, &in);
        events += events_in(&in);
    }
    return events;
}

static complexity complexity_of(const verify_script *script) {
    complexity sum = {.cycles = script->steps.count, .values = script->samples.count};
    ctas_inputs in;
    for (size_t cycle = 0; cycle < script->steps.count; cycle++) {
        verify_script_get(script, cycle, &in);
        sum.events += events_in(&in);
        sum.stalls += !in.issue_ready;
        for (unsigned port = 0; port < VERIFY_PORTS; port++)
            sum.values += verify_get_input(&in, port);
    }
    return sum;
}

static bool is_simpler(complexity a, complexity b) {
    if (a.events != b.events) return a.events < b.events;
    if (a.cycles != b.cycles) return a.cycles < b.cycles;
    return a.stalls != b.stalls ? a.stalls < b.stalls : a.values < b.values;
}

/* ---- One trial ---- */

static void apply(const edit *e, ctas_inputs *in, ctas_size size) {
    if (e->kind == TAKE_ALL) in->issue_ready = true;
    if (e->kind == ZERO_SAMPLE) verify_clear_sample(in, size.sms);
    if (e->kind == SET || e->kind == CLEAR) verify_set_input(in, e->port, e->value);
    if (e->kind == CLEAR || e->kind == CLEAR_GARBAGE) verify_clear_garbage(in, size);
}

/* At that CTA; failing that, at the oldest of its kernel; failing that, there is no retire. */
static void aim_retire(const shrinker *s, const ctas_shadow *shadow, cta_name wanted,
                       ctas_inputs *in) {
    uint64_t nearest = UINT64_MAX;
    in->retire_sm = in->retire_slot = 0;
    for (uint32_t sm = 0; sm < shadow->size.sms && nearest != 0; sm++) {
        for (uint32_t rest = shadow->taken[sm]; rest != 0; rest &= rest - 1) {
            const int slot = __builtin_ctz(rest);
            const cta_name held = s->held[sm][slot];
            const uint64_t distance = held.cta == wanted.cta ? 0 : 1 + (uint64_t)held.cta;
            if (held.kernel != wanted.kernel || distance >= nearest) continue;
            nearest = distance;
            in->retire_sm = (uint8_t)sm;
            in->retire_slot = (uint8_t)slot;
        }
    }
    in->retire_valid = nearest != UINT64_MAX;
}

/* Clocks the trial and records the cycle. Returns whether the trial goes on. */
static bool drive(shrinker *s, verify_bench *bench, const ctas_inputs *in) {
    cta_name *retired = ctas_vector_grow(&s->trial.retired, 1, sizeof *retired);
    s->status = retired != NULL ? verify_script_add(&s->trial.script, in, 1, s->error)
                                : ctas_fail(s->error, CTAS_FAILED, "out of memory");
    if (retired == NULL || s->status != CTAS_OK) return false;
    const bool legal = in->retire_valid && shadow_retire_is_legal(&bench->shadow, in);
    *retired = legal ? s->held[in->retire_sm][in->retire_slot] : (cta_name){0};
    const ctas_outputs *out = &bench->rtl->out;
    if (out->issue_valid && in->issue_ready)
        s->held[out->issue_sm][out->issue_slot % CTAS_MAX_SLOTS] =
            (cta_name){out->issue_cta, out->issue_kernel, true};
    return verify_bench_clock(bench, in);
}

static void drive_edited(shrinker *s, verify_bench *bench, const edit *e) {
    const candidate *best = &s->best;
    const cta_name *retired = best->retired.items;
    ctas_inputs in = {0};
    for (size_t cycle = 0; cycle < best->script.steps.count; cycle++) {
        const bool edited = cycle >= e->first && cycle < e->end;
        if (edited && e->kind == DELETE) continue;
        verify_script_get(&best->script, cycle, &in);
        if (edited) apply(e, &in, best->script.size);
        if (in.retire_valid && retired != NULL && retired[cycle].known)
            aim_retire(s, &bench->shadow, retired[cycle], &in);
        if (!drive(s, bench, &in)) return;
    }
    in = (ctas_inputs){.issue_ready = true};
    for (int cycle = 0; cycle < GRACE_CYCLES || (bench->silent != 0 && !bench->rtl->out.quiet);
         cycle++)
        if (!drive(s, bench, &in)) return;
}

static bool can_go_on(const shrinker *s) {
    return s->status == CTAS_OK && s->budget > 0;
}

/* Keeps the edit if it leaves the same kind of failure, in a simpler script. */
static bool try_edit(shrinker *s, edit e) {
    candidate *trial = &s->trial;
    verify_bench bench;
    if (can_go_on(s))
        s->status = verify_bench_open(&bench, s->design, trial->script.noise, s->error);
    if (!can_go_on(s)) return false;
    trial->script.steps.count = trial->script.samples.count = trial->retired.count = 0;
    drive_edited(s, &bench, &e);
    trial->verdict = bench.verdict;
    s->budget -= (int64_t)((bench.cycle + TRIAL_CYCLES) * (s->design->size.sms + CYCLE_COST));
    verify_bench_close(&bench);

    if (s->status != CTAS_OK || !trial->verdict.failed ||
        !verify_same_kind(s->best.verdict.message, trial->verdict.message))
        return false;
    trial->complexity = complexity_of(&trial->script);
    if (!is_simpler(trial->complexity, s->best.complexity)) return false;
    const candidate beaten = s->best;
    s->best = *trial;
    *trial = beaten;
    return true;
}

/* ---- The search ---- */

static size_t length(const shrinker *s) {
    return s->best.script.steps.count;
}

static bool changes_anything(const shrinker *s, const edit *e) {
    if (e->kind == DELETE) return true;
    ctas_inputs in;
    for (size_t cycle = e->first; cycle < e->end; cycle++) {
        verify_script_get(&s->best.script, cycle, &in);
        if (verify_get_input(&in, e->port) != e->value) return true;
    }
    return false;
}

/* Tries the edit on each stretch of that many cycles, from the end. */
static bool sweep(shrinker *s, edit e, size_t stretch) {
    bool gained = false;
    for (e.end = length(s); e.end != 0 && can_go_on(s);) {
        e.first = e.end > stretch ? e.end - stretch : 0;
        gained |= changes_anything(s, &e) && try_edit(s, e);
        e.end = e.first < length(s) ? e.first : length(s);
    }
    return gained;
}

static bool remove_inputs(shrinker *s, size_t stretch) {
    bool gained = sweep(s, (edit){.kind = DELETE}, stretch);
    for (size_t i = 0; i < CTAS_COUNT_OF(channels); i++)
        gained |= sweep(s, (edit){.kind = CLEAR, .port = channels[i]}, stretch);
    const edit take_all = {.kind = TAKE_ALL, .port = VERIFY_PORT_issue_ready, .value = 1};
    return sweep(s, take_all, stretch) || gained;
}

/* Tries 0 and 1, and then ever smaller steps down. */
static bool lower_value(shrinker *s, size_t cycle, unsigned port) {
    ctas_inputs in;
    verify_script_get(&s->best.script, cycle, &in);
    uint32_t value = verify_get_input(&in, port);
    const uint32_t was = value;
    edit e = {.kind = SET, .first = cycle, .end = cycle + 1, .port = port};
    for (e.value = 0; e.value < 2 && e.value < value; e.value++)
        if (try_edit(s, e)) return true;
    if (port == VERIFY_PORT_reg_address) return false; /* a lower one is no simpler */
    for (uint32_t step = value / 2; step != 0 && cycle < length(s); step /= 2) {
        e.value = value - step;
        if (try_edit(s, e)) value = e.value;
    }
    return value != was;
}

static bool lower_values(shrinker *s) {
    bool gained = false;
    for (size_t cycle = 0; cycle < length(s) && can_go_on(s); cycle++) {
        if (((const verify_step *)s->best.script.steps.items)[cycle].sample != 0)
            gained |= try_edit(s, (edit){.kind = ZERO_SAMPLE, .first = cycle, .end = cycle + 1});
        for (unsigned port = 0; port < VERIFY_PORTS && cycle < length(s); port++)
            if (port != VERIFY_PORT_issue_ready) gained |= lower_value(s, cycle, port);
    }
    return gained;
}

static void drop_through_last_reset(shrinker *s) {
    ctas_inputs in;
    for (size_t end = length(s); end != 0; end--) {
        verify_script_get(&s->best.script, end - 1, &in);
        if (in.reset && try_edit(s, (edit){.kind = DELETE, .end = end})) return;
    }
}

static void search(shrinker *s) {
    if (!try_edit(s, (edit){.kind = DELETE})) return; /* changes nothing, but names the retires */
    drop_through_last_reset(s);
    try_edit(s, (edit){.kind = CLEAR_GARBAGE, .end = length(s)});
    for (bool gained = true; gained && can_go_on(s);) {
        gained = false;
        /* Fine steps cost most, so it returns to coarse ones whenever the script has halved. */
        const size_t began = length(s);
        for (size_t stretch = began; stretch != 0 && 2 * length(s) > began; stretch /= 2)
            gained |= remove_inputs(s, stretch);
        if (2 * length(s) > began) gained |= lower_values(s);
    }
}

ctas_status verify_shrink(verify_script *script, const verify_design *design,
                          verify_verdict *verdict, ctas_error *error) {
    /* Any design would fail that demand if a retire were taken away. */
    if (verify_same_kind("drain:", verdict->message)) return CTAS_OK;
    shrinker *s = calloc(1, sizeof *s);
    if (s == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    s->design = design;
    s->best = (candidate){.script = *script, .verdict = *verdict, .complexity.events = UINT64_MAX};
    s->trial.script = verify_script_like(script);
    s->budget = BUDGET;
    s->error = error;
    search(s);

    *script = s->best.script;
    *verdict = s->best.verdict;
    memcpy(script->failure, verdict->message, sizeof script->failure);
    const ctas_status status = s->status;
    verify_script_free(&s->trial.script);
    ctas_vector_free(&s->trial.retired);
    ctas_vector_free(&s->best.retired);
    free(s);
    return status;
}
