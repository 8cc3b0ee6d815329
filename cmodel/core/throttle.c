#include "core/throttle.h"

#include <string.h>

static bool searching(const ctas_registers *registers) {
    return registers->at[CTAS_REG_THROTTLE] == CTAS_THROTTLE_CONTENTION;
}

void ctas_throttle_track_all(ctas_throttle *throttle, const ctas_registers *registers,
                             const ctas_sm *sms) {
    throttle->closed = (ctas_smset){0};
    for (uint32_t sm = 0; sm < registers->at[CTAS_REG_SM_COUNT]; sm++) {
        throttle_track(throttle, registers, sm, sms[sm].used.ctas);
    }
}

static void begin_search(ctas_throttle *throttle, const ctas_registers *registers) {
    int slots = (int)registers->at[CTAS_REG_BUILD_SLOTS];
    memset(throttle->limit, slots, sizeof throttle->limit);
    memset(throttle->kept, slots, sizeof throttle->kept);
    throttle->base = throttle->best = throttle->age = 0;
    throttle->settled = false;
    throttle->holding = false;
}

void ctas_throttle_restart(ctas_throttle *throttle, const ctas_registers *registers) {
    begin_search(throttle, registers);
    if (searching(registers)) throttle->closed = (ctas_smset){0};
}

static void hold(ctas_throttle *throttle) {
    memcpy(throttle->limit, throttle->kept, sizeof throttle->limit);
    throttle->holding = true;
    throttle->settled = false;
}

/* Where one SM's own stalls move its limit. */
static uint32_t next_limit(const ctas_registers *registers, uint32_t limit, uint32_t resident,
                           uint32_t memory, uint32_t interconnect) {
    const uint32_t *at = registers->at;
    if (memory > at[CTAS_REG_MEMORY_HIGH] || interconnect > at[CTAS_REG_INTERCONNECT_HIGH]) {
        uint32_t fall = resident >> at[CTAS_REG_STEP_SHIFT];
        return resident >= 2 ? resident - (fall > 0 ? fall : 1) : limit;
    }
    if (memory < at[CTAS_REG_MEMORY_LOW] && interconnect < at[CTAS_REG_INTERCONNECT_LOW]) {
        return least(limit + 1, at[CTAS_REG_BUILD_SLOTS]);
    }
    return limit;
}

/* The share of the best progress that a _SHIFT register stands for. */
static uint32_t margin(const ctas_throttle *throttle, const ctas_registers *registers,
                       uint32_t shift_register) {
    return throttle->best >> registers->at[shift_register];
}

static void step(ctas_throttle *throttle, const ctas_registers *registers, const ctas_sm *sms,
                 const ctas_inputs *in, uint32_t progress) {
    if (progress > throttle->best + margin(throttle, registers, CTAS_REG_BETTER_SHIFT)) {
        throttle->best = progress;
        memcpy(throttle->kept, throttle->limit, sizeof throttle->kept);
    }
    if (throttle->base == 0) throttle->base = progress;
    bool moved = false;
    for (uint32_t sm = 0; sm < registers->at[CTAS_REG_SM_COUNT]; sm++) {
        uint32_t limit = next_limit(registers, throttle->limit[sm], sms[sm].used.ctas,
                                    in->sample_memory[sm], in->sample_interconnect[sm]);
        moved |= limit != throttle->limit[sm];
        throttle->limit[sm] = (uint8_t)limit;
    }
    throttle->settled = false;
    if (!moved) hold(throttle);
}

/* Acts on a window that ran wholly under the present limits. */
static void judge(ctas_throttle *throttle, const ctas_registers *registers, const ctas_sm *sms,
                  const ctas_inputs *in, uint32_t progress) {
    uint32_t best = throttle->best;
    if (throttle->holding) {
        uint32_t drift = progress > best ? progress - best : best - progress;
        if (drift > margin(throttle, registers, CTAS_REG_DRIFT_SHIFT)) {
            begin_search(throttle, registers);
        }
    } else {
        step(throttle, registers, sms, in, progress);
    }
}

/* A lowered limit takes effect only as CTAs retire. */
static bool some_sm_is_over(const ctas_throttle *throttle, const ctas_registers *registers,
                            const ctas_sm *sms) {
    for (uint32_t sm = 0; sm < registers->at[CTAS_REG_SM_COUNT]; sm++) {
        if (sms[sm].used.ctas > throttle->limit[sm]) return true;
    }
    return false;
}

bool ctas_throttle_sample(ctas_throttle *throttle, const ctas_registers *registers,
                          const ctas_sm *sms, const ctas_inputs *in, bool ready) {
    if (!searching(registers)) return false;
    if (throttle->age < registers->at[CTAS_REG_WARMUP]) {
        throttle->age++;
        return false;
    }
    uint32_t progress = 0;
    for (uint32_t sm = 0; sm < registers->at[CTAS_REG_SM_COUNT]; sm++) {
        progress += in->sample_busy[sm];
    }
    uint32_t base = throttle->base;
    if (!throttle->holding && progress < base - (base >> registers->at[CTAS_REG_WORSE_SHIFT])) {
        hold(throttle);
        return true;
    }
    if (!ready || some_sm_is_over(throttle, registers, sms)) {
        throttle->settled = false;
        return false;
    }
    if (!throttle->settled) {
        throttle->settled = true;
        return false;
    }
    judge(throttle, registers, sms, in, progress);
    return true;
}
