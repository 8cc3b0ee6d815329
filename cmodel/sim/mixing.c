#include "sim/mixing.h"

#include "base/bits.h"

#include <math.h>

/* A search needs a kernel of so many windows and CTA times, and its first steps may cost this part
   of it. */
enum { FEWEST_WINDOWS = 32, FEWEST_CTA_TIMES = 4 };
static const double affordable = 1.0 / 64;

/* Beside others, a kernel begins with up to this many times the CTAs that saturate it. */
static const double headroom = 1.5;

static uint32_t as_urgent_as(const ctas_mixing *mixing, int32_t priority) {
    uint32_t set = 0;
    CTAS_EACH_BIT (mixing->issuing, id)
        set |= (uint32_t)(mixing->members[id].priority == priority) << id;
    return set;
}

uint32_t ctas_mixing_carveout(const ctas_mixing *mixing, int32_t priority) {
    uint32_t bytes = 0;
    CTAS_EACH_BIT (as_urgent_as(mixing, priority), id)
        if (mixing->members[id].carveout_bytes > bytes) bytes = mixing->members[id].carveout_bytes;
    return bytes;
}

/* A kernel's turn depends on the others with which it takes turns, and those come and go. */
static void mix_turns(ctas_mixing *mixing, const ctas_settings *settings, uint32_t peers) {
    double slowest = 0;
    CTAS_EACH_BIT (peers, id) slowest = fmax(slowest, mixing->members[id].slice_time);
    CTAS_EACH_BIT (peers, id) {
        ctas_mix_member *member = &mixing->members[id];
        const uint32_t turn = ctas_host_turn(settings, member->slice_time, slowest);
        if (turn != member->turn) mixing->stale_turns |= 1u << id;
        member->turn = turn;
    }
}

/* A step takes a window, and with n CTAs an SM loses 1 - n / `saturating` of it. 0: no search. */
static uint32_t search_start(const ctas_mix_member *member, double ctas_each, uint32_t window) {
    const double windows = ctas_each * member->pace / window;
    if (windows < FEWEST_WINDOWS || ctas_each < FEWEST_CTA_TIMES * member->saturating) return 0;
    uint32_t start = (uint32_t)ceil(member->saturating);
    for (double lost = 0; start > 1; start--) {
        lost += 1 - (start - 1) / member->saturating;
        if (lost > affordable * windows) break;
    }
    return start < member->ctas_per_sm ? start : 0;
}

static uint32_t first_limit(const ctas_mix_member *member, const ctas_settings *settings,
                            const ctas_mix_arrival *arrival) {
    if (member->pace == 0) return 0;
    const double ctas_each = (double)arrival->kernel->ctas / settings->gpu.sms;
    switch (settings->throttle) {
    case CTAS_THROTTLE_CONTENTION:
        return search_start(member, ctas_each, settings->throttle_window);
    case CTAS_THROTTLE_DYNCTA: return (member->ctas_per_sm + 1) / 2;
    case CTAS_THROTTLE_LCS: return arrival->alone ? 1 : 0;
    default: return 0;
    }
}

static double satisfaction(const ctas_mix_member *member) {
    return member->limit / member->saturating;
}

/* Deals an SM out, one CTA at a time, to the kernel that is furthest from being saturated. */
static void mix_limits(ctas_mixing *mixing, uint32_t peers) {
    double taken = 0;
    CTAS_EACH_BIT (peers, id) {
        mixing->members[id].limit = 1;
        taken += 1.0 / mixing->members[id].ctas_per_sm;
    }
    for (;;) {
        ctas_mix_member *neediest = &mixing->members[__builtin_ctz(peers)];
        CTAS_EACH_BIT (peers, id)
            if (satisfaction(&mixing->members[id]) < satisfaction(neediest))
                neediest = &mixing->members[id];
        taken += 1.0 / neediest->ctas_per_sm;
        if (taken > 1 + 1e-9 || satisfaction(neediest) >= headroom) break;
        neediest->limit++;
    }
    mixing->stale_limits |= peers;
}

/* Steps that lie a pace apart spread an SM's CTAs out in age, so that one retires soon after a step
   too far. CTAs that start together end together, a whole wave later. */
static void set_pause(ctas_mixing *mixing, const ctas_settings *settings) {
    if (mixing->searched == 0) return;
    double pace = 0;
    CTAS_EACH_BIT (mixing->searched, id) pace = fmax(pace, mixing->members[id].pace);
    const uint32_t pause = (uint32_t)fmin(ceil(pace / settings->throttle_window), UINT8_MAX);
    mixing->stale_pause |= pause != mixing->pause;
    mixing->pause = pause;
}

/* LCS divides two rates of the whole chip. Beside another kernel they are much the same, and it
   would settle on one or two CTAs for good. */
static void lift_limits(ctas_mixing *mixing) {
    CTAS_EACH_BIT (mixing->issuing, id) {
        if (mixing->members[id].limit != 0) mixing->stale_limits |= 1u << id;
        mixing->members[id].limit = 0;
    }
}

void ctas_mixing_join(ctas_mixing *mixing, const ctas_settings *settings, uint32_t id,
                      const ctas_mix_arrival *arrival, ctas_inputs *in) {
    const uint32_t bit = 1u << id;
    ctas_mix_member *member = &mixing->members[id];
    *member = (ctas_mix_member){
        .priority = arrival->kernel->priority,
        .ctas_per_sm = arrival->occupancy.ctas_per_sm,
        .carveout_bytes = arrival->occupancy.carveout_bytes,
        .slice_time = ctas_host_slice_time(settings, &arrival->occupancy, arrival->cta_time),
        .pace = arrival->pace,
        .saturating = arrival->pace > 0 ? arrival->cta_time / arrival->pace : 0};
    member->limit = first_limit(member, settings, arrival);
    if (settings->throttle == CTAS_THROTTLE_LCS) lift_limits(mixing);
    mixing->issuing |= bit;
    if (settings->throttle == CTAS_THROTTLE_CONTENTION && member->limit != 0)
        mixing->searched |= bit;
    set_pause(mixing, settings);

    if (settings->slices) {
        const uint32_t peers = as_urgent_as(mixing, member->priority);
        mix_turns(mixing, settings, peers);
        if ((mixing->searched & bit) && (peers & mixing->searched) != bit)
            mix_limits(mixing, peers & mixing->searched);
    }
    mixing->stale_turns &= ~bit;
    mixing->stale_limits &= ~bit;
    in->launch_turn = member->turn;
    in->launch_limit = (uint8_t)member->limit;
}

void ctas_mixing_leave(ctas_mixing *mixing, const ctas_settings *settings, uint32_t id) {
    mixing->issuing &= ~(1u << id);
    mixing->searched &= mixing->issuing;
    mixing->stale_turns &= mixing->issuing;
    mixing->stale_limits &= mixing->issuing;
    set_pause(mixing, settings);
    if (settings->slices)
        mix_turns(mixing, settings, as_urgent_as(mixing, mixing->members[id].priority));
}

/* CTAs of fixed duration give no samples, so nothing would raise the limits that DYNCTA has left.
 */
void ctas_mixing_stalls_end(ctas_mixing *mixing, const ctas_settings *settings) {
    if (settings->throttle != CTAS_THROTTLE_DYNCTA) return;
    CTAS_EACH_BIT (mixing->issuing, id) mixing->stale_sm_limits |= mixing->members[id].pace == 0;
}

static uint32_t take_first(uint32_t *set) {
    const uint32_t id = (uint32_t)__builtin_ctz(*set);
    *set &= *set - 1;
    return id;
}

void ctas_mixing_write(ctas_mixing *mixing, ctas_inputs *in) {
    in->reg_valid = true;
    if (mixing->stale_limits != 0) {
        const uint32_t id = take_first(&mixing->stale_limits);
        in->reg_address = (uint16_t)(CTAS_REG_KERNEL_LIMIT + id);
        in->reg_data = mixing->members[id].limit;
    } else if (mixing->stale_turns != 0) {
        const uint32_t id = take_first(&mixing->stale_turns);
        in->reg_address = (uint16_t)(CTAS_REG_KERNEL_TURN + id);
        in->reg_data = mixing->members[id].turn;
    } else if (mixing->stale_sm_limits) {
        mixing->stale_sm_limits = false;
        in->reg_address = CTAS_REG_THROTTLE; /* any write to it lifts them */
        in->reg_data = CTAS_THROTTLE_DYNCTA;
    } else {
        mixing->stale_pause = false;
        in->reg_address = CTAS_REG_PAUSE;
        in->reg_data = mixing->pause;
    }
}
