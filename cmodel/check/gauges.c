#include "check/gauges.h"

#include "check/checker_state.h"

#include <string.h>

uint32_t ctas_gauge_ready(const ctas_checker *c) {
    return c->ready;
}

ctas_kernel_gauge ctas_gauge_kernel(const ctas_checker *c, uint32_t id) {
    const checked_kernel *kernel = &c->kernels[id];
    return (ctas_kernel_gauge){kernel->ctas - kernel->offered, kernel->in_flight,
                               c->ready & kernel->ahead, c->ready & kernel->more_urgent};
}

uint64_t ctas_gauge_local_credits(const ctas_checker *c, uint32_t sm) {
    uint64_t credits = 0;
    for (uint32_t rest = c->ready; rest != 0; rest &= rest - 1) {
        const uint32_t id = lowest_bit(rest);
        if (c->kernels[id].credits) credits += c->kernels[id].local - c->spent[id][sm];
    }
    return credits;
}

uint64_t ctas_gauge_global_credits(const ctas_checker *c) {
    uint64_t credits = 0;
    for (uint32_t rest = c->ready; rest != 0; rest &= rest - 1)
        if (c->kernels[lowest_bit(rest)].credits) credits += c->kernels[lowest_bit(rest)].global;
    return credits;
}

static uint8_t least(uint32_t a, uint32_t b) {
    return (uint8_t)(a < b ? a : b);
}

static ctas_status read_register(ctas_dispatcher *dispatcher, uint32_t address, ctas_error *error) {
    const ctas_inputs in = {.reg_valid = true, .reg_address = (uint16_t)address};
    return dispatcher->clock(dispatcher, &in, error);
}

static ctas_status read_sm_limits(const ctas_checker *c, ctas_dispatcher *dispatcher,
                                  uint8_t limits[CTAS_MAX_SMS], ctas_error *error) {
    for (uint32_t sm = 0; sm < c->shadow.reg[CTAS_REG_SM_COUNT]; sm++) {
        const ctas_status status = read_register(dispatcher, CTAS_REG_SM_LIMIT + sm, error);
        if (status != CTAS_OK) return status;
        limits[sm] = least(dispatcher->out.reg_result, c->shadow.reg[CTAS_REG_SLOT_COUNT]);
    }
    return CTAS_OK;
}

/* The live kernels' limits add up, and are the same on every SM. */
static ctas_status read_kernel_limits(const ctas_checker *c, ctas_dispatcher *dispatcher,
                                      uint8_t limits[CTAS_MAX_SMS], ctas_error *error) {
    const uint32_t slots = c->shadow.reg[CTAS_REG_SLOT_COUNT];
    uint32_t sum = c->shadow.live == 0 ? slots : 0;
    for (uint32_t rest = c->shadow.live; rest != 0; rest &= rest - 1) {
        const ctas_status status =
            read_register(dispatcher, CTAS_REG_KERNEL_LIMIT + lowest_bit(rest), error);
        if (status != CTAS_OK) return status;
        sum += dispatcher->out.reg_result == 0 ? slots : dispatcher->out.reg_result;
    }
    memset(limits, least(sum, slots), c->shadow.reg[CTAS_REG_SM_COUNT]);
    return CTAS_OK;
}

ctas_status ctas_gauge_limits(const ctas_checker *c, ctas_dispatcher *dispatcher,
                              uint8_t limits[CTAS_MAX_SMS], ctas_error *error) {
    const uint32_t *reg = c->shadow.reg, slots = reg[CTAS_REG_SLOT_COUNT];
    const uint32_t throttle = reg[CTAS_REG_THROTTLE];
    if (dispatcher == NULL || throttle == CTAS_THROTTLE_OFF || throttle == CTAS_THROTTLE_STATIC) {
        memset(limits, least(c->limit, slots), reg[CTAS_REG_SM_COUNT]);
        return CTAS_OK;
    }
    if (!dispatcher->out.quiet) return CTAS_OK;
    const ctas_status status = throttle == CTAS_THROTTLE_DYNCTA
                                   ? read_sm_limits(c, dispatcher, limits, error)
                                   : read_kernel_limits(c, dispatcher, limits, error);
    if (status != CTAS_OK) return status;
    return dispatcher->clock(dispatcher, &(const ctas_inputs){0},
                             error); /* which makes it quiet again */
}

/* ---- Obstacles ---- */

static uint32_t sum_of_lanes(lanes all) {
    return lane(all, 0) + lane(all, 1) + lane(all, 2) + lane(all, 3);
}

static uint32_t amount(const resources *of, ctas_lack resource) {
    switch (resource) {
    case CTAS_LACKS_WARPS: return sum_of_lanes(of->warps);
    case CTAS_LACKS_REGISTERS: return sum_of_lanes(of->regs);
    case CTAS_LACKS_SHARED: return lane(of->whole, LANE_SHARED);
    case CTAS_LACKS_BARRIERS: return lane(of->whole, LANE_BARRIERS);
    case CTAS_LACKS_CLUSTER_SLOTS: return lane(of->whole, LANE_CLUSTER_SLOTS);
    default: return lane(of->whole, LANE_SLOTS);
    }
}

static uint32_t capacity(const uint32_t *reg, ctas_lack resource) {
    switch (resource) {
    case CTAS_LACKS_WARPS: return reg[CTAS_REG_PARTITION_WARPS] << reg[CTAS_REG_PARTITIONS_LOG2];
    case CTAS_LACKS_REGISTERS: return reg[CTAS_REG_PARTITION_REGS] << reg[CTAS_REG_PARTITIONS_LOG2];
    case CTAS_LACKS_SHARED: return reg[CTAS_REG_SHARED];
    case CTAS_LACKS_BARRIERS: return reg[CTAS_REG_BARRIERS];
    case CTAS_LACKS_CLUSTER_SLOTS: return reg[CTAS_REG_CLUSTER_SLOTS];
    default: return reg[CTAS_REG_SLOT_COUNT];
    }
}

/* What the fullest partition would hold, times the partitions. */
static uint32_t as_if_even(const uint32_t *reg, lanes all) {
    uint32_t most = 0;
    for (uint32_t p = 0; p < CTAS_MAX_PARTITIONS; p++)
        if (lane(all, p) > most) most = lane(all, p);
    return most << reg[CTAS_REG_PARTITIONS_LOG2];
}

static uint32_t demand(const uint32_t *reg, const resources *after, ctas_lack resource) {
    if (resource == CTAS_LACKS_WARPS) return as_if_even(reg, after->warps);
    if (resource == CTAS_LACKS_REGISTERS) return as_if_even(reg, after->regs);
    return amount(after, resource);
}

static uint32_t main_holder(const ctas_checker *c, uint32_t id, uint32_t sm, ctas_lack resource) {
    uint32_t held[CTAS_MAX_KERNELS] = {0}, holder = id;
    for (uint32_t rest = c->shadow.taken[sm]; rest != 0; rest &= rest - 1) {
        const checked_slot slot = c->sms[sm].slots[lowest_bit(rest)];
        if (slot.kernel == id) continue;
        const checked_kernel *other = &c->kernels[slot.kernel];
        held[slot.kernel] += amount(&other->need[slot.next], resource);
        if (held[slot.kernel] > held[holder]) holder = slot.kernel;
    }
    return holder;
}

ctas_obstacle ctas_gauge_obstacle(const ctas_checker *c, uint32_t id, uint32_t index) {
    const uint32_t *reg = c->shadow.reg;
    const checked_sm *sm = &c->sms[index];
    const checked_kernel *kernel = &c->kernels[id];
    ctas_obstacle found = {CTAS_LACKS_NOTHING, id, 0, 0, 0};
    if (sm->used.whole == 0) return found;
    const resources after = with_cta(sm, kernel);
    double worst = 0;
    uint32_t lacks = 0;
    for (ctas_lack resource = CTAS_LACKS_SLOTS; resource < CTAS_LACKS_CARVEOUT; resource++) {
        const uint32_t wanted = demand(reg, &after, resource), most = capacity(reg, resource);
        const uint32_t used = amount(&sm->used, resource);
        if (wanted > most) lacks |= 1u << resource;
        if (wanted <= most || (double)(wanted - most) <= worst * used) continue;
        worst = (double)(wanted - most) / used;
        found = (ctas_obstacle){resource, id, amount(&after, resource) - used, most - used, 0};
    }
    const uint32_t shared = amount(&after, CTAS_LACKS_SHARED);
    const uint32_t carveout = shared > kernel->carveout ? shared : kernel->carveout;
    if (found.lack == CTAS_LACKS_NOTHING && carveout > sm->setting_least)
        found = (ctas_obstacle){CTAS_LACKS_CARVEOUT, id, carveout, sm->setting_least, 0};
    if (found.lack != CTAS_LACKS_NOTHING) found.holder = main_holder(c, id, index, found.lack);
    found.lacks = lacks;
    return found;
}
