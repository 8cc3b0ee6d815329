/* Random launches: ordinary, reckless and illegal. */
#include "check/stimulus_state.h"

static uint32_t largest_group(const ctas_stimulus *s) {
    uint32_t sizes[CTAS_MAX_GROUPS] = {0};
    uint32_t largest = 0;
    for (uint32_t sm = 0; sm < reg(s, CTAS_REG_SM_COUNT); sm++)
        if (++sizes[reg(s, CTAS_REG_SM_GROUP + sm)] > largest) largest++;
    return largest;
}

/* A need that lets `share` CTAs fit, and often not one more. */
static uint32_t need(ctas_stimulus *s, uint32_t capacity, uint32_t share, uint32_t widest) {
    return edgy(s, 0, lesser(capacity / share, widest));
}

/* A footprint that fits an empty SM. */
static void choose_footprint(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t slots = reg(s, CTAS_REG_SLOT_COUNT);
    uint32_t share = s->mood.throttling ? between(s, slots / 2 + 1, slots) : edgy(s, 1, slots);
    uint32_t partitions = 1U << reg(s, CTAS_REG_PARTITIONS_LOG2);
    uint32_t warps = need(s, partitions * reg(s, CTAS_REG_PARTITION_WARPS), share, 63);
    in->launch_warps = (uint8_t)(warps == 0 ? 1 : warps);
    uint32_t in_partition = (share * in->launch_warps + partitions - 1) / partitions;
    in->launch_regs = (uint16_t)need(s, reg(s, CTAS_REG_PARTITION_REGS), in_partition, 511);
    uint32_t shared = reg(s, CTAS_REG_SHARED);
    in->launch_carveout = (uint16_t)(one_in(s, 2) ? shared : edgy(s, 0, shared));
    in->launch_shared = (uint16_t)need(s, in->launch_carveout, share, 4095);
    in->launch_barriers = (uint8_t)need(s, reg(s, CTAS_REG_BARRIERS), share, 31);
    in->launch_cluster = one_in(s, 2);
    if (reg(s, CTAS_REG_CLUSTER_SLOTS) != 0 && at_rate(s, s->mood.clusters)) {
        uint32_t widest = lesser(largest_group(s), ONE_OF(s, 2, 4, 8, 31));
        in->launch_cluster = (uint8_t)edgy(s, lesser(2, widest), widest);
    }
}

static uint32_t choose_grid(ctas_stimulus *s) {
    uint32_t sms = reg(s, CTAS_REG_SM_COUNT);
    uint32_t full = sms * reg(s, CTAS_REG_SLOT_COUNT);
    grid_style style = s->mood.grids;
    if (style == GRID_MIXED) style = (grid_style)between(s, GRID_TINY, GRID_LONG);
    if (style == GRID_TINY) return between(s, 1, 4);
    if (style == GRID_WAVE) return between(s, 1, 3 * sms + 4);
    return between(s, full / 2 + 8, full + full / 2 + 40) + (s->mood.throttling ? 200 : 0);
}

static void choose_credits(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t sms = reg(s, CTAS_REG_SM_COUNT);
    uint32_t each = (in->launch_ctas - 1) / sms + 1;
    in->launch_credits = at_rate(s, s->mood.credits);
    if (one_in(s, 2)) { /* the formula, with an active and a loose level */
        uint32_t active = between(s, 1, 3);
        uint32_t loose = between(s, 0, 2);
        in->launch_local = each + loose;
        in->launch_global = (in->launch_ctas - 1) % sms + 1 + (active - 1) * sms;
        in->launch_reserve = (uint16_t)(active + loose);
    } else {
        in->launch_local = one_in(s, 6) ? any_of_width(s, 32) : edgy(s, 0, each + 1);
        in->launch_global = one_in(s, 6) ? any_of_width(s, 32) : edgy(s, 0, 2 * sms);
        in->launch_reserve = (uint16_t)(one_in(s, 6) ? any_of_width(s, 16) : between(s, 0, 3));
    }
}

/* The id is live if none is free. */
static void choose_launch(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t kernels = s->shadow.size.kernels;
    uint32_t id = between(s, 0, kernels - 1);
    for (uint32_t i = 0; i < kernels && (s->shadow.live >> id & 1); i++) id = (id + 1) % kernels;
    in->launch_valid = true;
    in->launch_kernel = (uint8_t)id;
    choose_footprint(s);
    in->launch_ctas = choose_grid(s);
    if (in->launch_cluster > 1 && !one_in(s, 3))
        in->launch_ctas = (in->launch_ctas / in->launch_cluster + 1) * in->launch_cluster;
    in->launch_after = 0;
    if (at_rate(s, s->mood.waits))
        in->launch_after = one_in(s, 2) ? any_of_width(s, 32) : 1U << between(s, 0, kernels - 1);
    in->launch_priority = (uint8_t)edgy(s, 0, s->mood.priorities - 1);
    in->launch_turn = one_in(s, 8) ? any_of_width(s, 32) : ONE_OF(s, 0, 1, 2, 3, 5, 16);
    choose_credits(s);
}

/* Legal, but liable to fit no SM or never to end. */
static void make_launch_reckless(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    switch (between(s, 0, 4)) {
    case 0: in->launch_ctas = edgy(s, UINT16_MAX, UINT32_MAX); break;
    case 1: in->launch_warps = (uint8_t)edgy(s, 1, 63); break;
    case 2: in->launch_regs = (uint16_t)any_of_width(s, 9); break;
    case 3: in->launch_barriers = (uint8_t)any_of_width(s, 5); break;
    default: in->launch_cluster = (uint8_t)any_of_width(s, 5); break;
    }
    s->doomed = true;
}

/* A choice that this size or state does not allow leaves the launch legal. */
static void make_launch_illegal(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    switch (between(s, 0, 5)) {
    case 0: in->launch_kernel = (uint8_t)between(s, 0, s->shadow.size.kernels - 1); break;
    case 1: in->launch_kernel = (uint8_t)edgy(s, lesser(s->shadow.size.kernels, 31), 31); break;
    case 2: in->launch_ctas = 0; break;
    case 3: in->launch_warps = 0; break;
    case 4:
        in->launch_carveout = (uint16_t)edgy(s, lesser(reg(s, CTAS_REG_SHARED) + 1, 4095), 4095);
        break;
    default:
        in->launch_shared = (uint16_t)edgy(s, lesser(in->launch_carveout + 1U, 4095), 4095);
        break;
    }
}

void ctas_stimulus_launch(ctas_stimulus *s) {
    const mood *m = &s->mood;
    uint32_t enough = reg(s, CTAS_REG_SM_COUNT) * reg(s, CTAS_REG_SLOT_COUNT) * 2 + 100;
    bool id_is_free = (uint32_t)__builtin_popcount(s->shadow.live) < s->shadow.size.kernels;
    bool wanted = m->throttling ? s->backlog == 0 : s->backlog < enough;
    if (at_rate(s, m->illegal / 2)) {
        choose_launch(s);
        make_launch_illegal(s);
        s->in.launch_valid = wanted || !shadow_launch_is_legal(&s->shadow, &s->in);
    } else if (id_is_free && (wanted || s->doomed) && at_rate(s, m->launch)) {
        choose_launch(s);
        if (m->reckless && one_in(s, 4)) make_launch_reckless(s);
    }
}
