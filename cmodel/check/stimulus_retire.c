/* Random retires, legal and not. */
#include "check/stimulus_state.h"

/* The best of a few draws, which is near enough and takes constant time. */
static uint32_t choose_running(ctas_stimulus *s, const ctas_outputs *out) {
    uint32_t last = s->running_count - 1;
    retire_style style = one_in(s, 8) ? PICK_ANY : s->mood.retires;
    if (style == PICK_NEWEST) return last;
    uint32_t best = between(s, 0, last);
    for (int draw = 0; style != PICK_ANY && draw < 8; draw++) {
        uint32_t other = between(s, 0, last);
        uint32_t sm = s->running[other] >> SLOT_BITS;
        if (style == PICK_FULLEST ? resident(s, sm) > resident(s, s->running[best] >> SLOT_BITS)
                                  : sm == out->issue_sm)
            best = other;
    }
    return best;
}

void ctas_stimulus_retire_one(ctas_stimulus *s, const ctas_outputs *out) {
    if (s->running_count == 0) return;
    uint32_t chosen = choose_running(s, out);
    s->in.retire_valid = true;
    s->in.retire_sm = (uint8_t)(s->running[chosen] >> SLOT_BITS);
    s->in.retire_slot = s->running[chosen] % CTAS_MAX_SLOTS;
    s->running[chosen] = s->running[--s->running_count];
}

/* The CTA on offer, an empty slot, or one that this size lacks, which may be one bit from a CTA. */
static void retire_illegally(ctas_stimulus *s, const ctas_outputs *out) {
    ctas_inputs *in = &s->in;
    in->retire_sm = out->issue_sm;
    in->retire_slot = out->issue_slot;
    if (s->running_count != 0 && one_in(s, 2)) {
        uint32_t near = s->running[between(s, 0, s->running_count - 1)];
        near ^= any_bit(s, 8 + SLOT_BITS);
        in->retire_sm = (uint8_t)(near >> SLOT_BITS);
        in->retire_slot = near % CTAS_MAX_SLOTS;
    } else {
        if (one_in(s, 2)) in->retire_sm = (uint8_t)any_of_width(s, between(s, 1, 8));
        if (one_in(s, 2)) in->retire_slot = (uint8_t)any_of_width(s, between(s, 1, SLOT_BITS));
    }
    in->retire_valid = !shadow_retire_is_legal(&s->shadow, in);
}

void ctas_stimulus_retire(ctas_stimulus *s, const ctas_outputs *out) {
    uint32_t full = reg(s, CTAS_REG_SM_COUNT) * reg(s, CTAS_REG_SLOT_COUNT);
    if (s->drought_left != 0) { /* it ends soon after the GPU has filled */
        s->drought_left = lesser(s->drought_left - 1, out->quiet ? 8 : UINT32_MAX);
    } else if (s->burst_left != 0) {
        s->burst_left--;
        ctas_stimulus_retire_one(s, out);
    } else if (s->mood.gusty && one_in(s, 100)) {
        uint32_t *gust = one_in(s, 2) ? &s->drought_left : &s->burst_left;
        *gust = between(s, 4, full + 16);
    } else if (at_rate(s, lesser(s->mood.illegal / 2, 64))) {
        retire_illegally(s, out);
    } else if (at_rate(s, s->mood.retire)) {
        ctas_stimulus_retire_one(s, out);
    }
}
