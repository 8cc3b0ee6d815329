#include "verify/script.h"

#include <string.h>

#define NUMBER_PORT(name, bits) SM_PORT_##name,
enum { CTAS_SM_INPUT_PORTS(NUMBER_PORT) SM_PORTS };

#define AFTER_THE_REST(name, bits)                                                                 \
    _Static_assert(offsetof(ctas_inputs, name) < sizeof((verify_step){0}.ports), #name);
CTAS_INPUT_PORTS(AFTER_THE_REST)

verify_script verify_script_like(const verify_script *other) {
    verify_script script = *other;
    script.steps = script.samples = (ctas_vector){0};
    return script;
}

void verify_script_free(verify_script *script) {
    ctas_vector_free(&script->steps);
    ctas_vector_free(&script->samples);
}

static bool has_sample(const ctas_inputs *in, uint32_t sms) {
    unsigned any = 0;
#define GATHER(name, bits) any |= in->name[sm];
    for (uint32_t sm = 0; sm < sms; sm++) {
        CTAS_SM_INPUT_PORTS(GATHER)
    }
    return any != 0;
}

ctas_status verify_script_add(verify_script *script, const ctas_inputs *in, size_t count,
                              ctas_error *error) {
    if (count == 0) return CTAS_OK;
    if (count > VERIFY_LONGEST_SCRIPT - script->steps.count)
        return ctas_fail(error, CTAS_BAD_INPUT, "a replay holds at most %d cycles",
                         VERIFY_LONGEST_SCRIPT);
    const size_t sms = script->size.sms;
    verify_step step = {0};
    memcpy(step.ports, in, sizeof step.ports);
    if (has_sample(in, script->size.sms)) {
        uint16_t *values = ctas_vector_grow(&script->samples, SM_PORTS * sms, sizeof *values);
        if (values == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
#define STORE(name, bits) values = (uint16_t *)memcpy(values, in->name, sms * sizeof *values) + sms;
        CTAS_SM_INPUT_PORTS(STORE)
        step.sample =
            (uint32_t)((size_t)(values - (uint16_t *)script->samples.items) / (SM_PORTS * sms));
    }
    verify_step *steps = ctas_vector_grow(&script->steps, count, sizeof *steps);
    if (steps == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (size_t i = 0; i < count; i++) steps[i] = step;
    return CTAS_OK;
}

void verify_clear_sample(ctas_inputs *in, size_t sms) {
#define CLEAR(name, bits) memset(in->name, 0, sizeof *in->name *sms);
    CTAS_SM_INPUT_PORTS(CLEAR)
}

void verify_script_get(const verify_script *script, size_t cycle, ctas_inputs *in) {
    const verify_step *step = (const verify_step *)script->steps.items + cycle;
    const size_t sms = script->size.sms;
    memcpy(in, step->ports, sizeof step->ports);
    if (step->sample == 0) {
        verify_clear_sample(in, sms);
        return;
    }
    const uint16_t *values = script->samples.items;
    size_t row = (size_t)(step->sample - 1) * SM_PORTS;
#define FETCH(name, bits) memcpy(in->name, values + sms * row++, sms * sizeof *values);
    CTAS_SM_INPUT_PORTS(FETCH)
}

/* A port belongs to the channel that its name begins with. The compiler folds the comparisons. */
#define IN_CHANNEL(name, channel) (strncmp(#name, channel, sizeof(channel) - 1) == 0)

void verify_clear_garbage(ctas_inputs *in, ctas_size size) {
    const bool access = in->reg_valid, launch = in->launch_valid, retire = in->retire_valid;
#define CLEAR_IDLE(name, bits)                                                                     \
    if ((IN_CHANNEL(name, "reg_") && !access) || (IN_CHANNEL(name, "launch_") && !launch) ||       \
        (IN_CHANNEL(name, "retire_") && !retire))                                                  \
        in->name = 0;
    CTAS_INPUT_PORTS(CLEAR_IDLE)
    if (!in->reg_write) in->reg_data = 0;
    if (!in->sample_valid) verify_clear_sample(in, size.sms);
}

ctas_status verify_script_play(const verify_script *script, const verify_design *design,
                               verify_hook hook, void *user, verify_verdict *verdict,
                               ctas_error *error) {
    verify_bench bench;
    const ctas_status status = verify_bench_open(&bench, design, script->noise, error);
    if (status != CTAS_OK) return status;
    ctas_inputs in = {0};
    for (size_t cycle = 0; cycle < script->steps.count && !bench.verdict.failed; cycle++) {
        verify_script_get(script, cycle, &in);
        if (hook != NULL) hook(user, &bench, &in);
        verify_bench_clock(&bench, &in);
    }
    if (verify_same_kind("drain:", script->failure)) verify_bench_demand_drained(&bench);
    if (hook != NULL) hook(user, &bench, NULL);
    *verdict = bench.verdict;
    verify_bench_close(&bench);
    return CTAS_OK;
}
