#include "runtime/referee.h"

/* No GPU has this SM. It holds a CTA throughout, or the kernel would always have the right to
   overdraw. */
enum { ANCHOR_SM = CTAS_MAX_SMS - 1 };

/* Clocks the inputs in, and then the model until it is quiet. */
static void settle(referee *self) {
    ctas_error unused; /* only a lockstep pair fails */
    do {
        self->model->clock(self->model, &self->in, &unused);
        self->in.reg_valid = self->in.launch_valid = self->in.retire_valid = self->in.issue_ready =
            false;
    } while (!self->model->out.quiet);
}

static void write_register(referee *self, uint32_t address, uint32_t value) {
    self->in.reg_valid = self->in.reg_write = true;
    self->in.reg_address = (uint16_t)address;
    self->in.reg_data = value;
    settle(self);
}

/* Opens one SM for one decision. Returns WHY_DECIDED, with the slot in `out`, or why not. */
static uint8_t offer(referee *self, uint32_t sm) {
    write_register(self, CTAS_REG_SM_ENABLE + sm, 1);
    const uint8_t why =
        self->model->out.issue_valid ? (uint8_t)CTAS_WHY_DECIDED : self->model->out.why;
    write_register(self, CTAS_REG_SM_ENABLE + sm, 0);
    self->in.issue_ready = true;
    settle(self);
    return why;
}

ctas_status referee_open(referee *self, const ctas_launch *how, uint32_t blocks,
                         ctas_error *error) {
    *self = (referee){0};
    const ctas_size size = {.sms = CTAS_MAX_SMS, .slots = CTAS_MAX_SLOTS, .kernels = 1};
    const ctas_status status = ctas_model_open(&self->model, size, error);
    if (status != CTAS_OK) return status;
    for (uint32_t sm = 0; sm < size.sms; sm++) write_register(self, CTAS_REG_SM_ENABLE + sm, 0);
    write_register(self, CTAS_REG_THROTTLE, CTAS_THROTTLE_STATIC);
    ctas_inputs *in = &self->in;
    in->launch_valid = true;
    in->launch_ctas = blocks + 1;
    in->launch_warps = 1; /* the GPU has seen to the resources */
    in->launch_credits = how->local_credits != 0;
    in->launch_local = how->local_credits;
    in->launch_reserve = (uint16_t)how->reserve;
    in->launch_global =
        how->global_credits + (how->local_credits <= how->reserve); /* the anchor's */
    settle(self);
    offer(self, ANCHOR_SM);
    return CTAS_OK;
}

void referee_close(referee *self) {
    self->model->close(self->model);
}

/* A lower limit lets running blocks end, so the highest among them holds until they have. */
const char *referee_hear(referee *self, const ctas_block_record *block) {
    uint32_t limit = block->limit;
    for (uint32_t slot = 0; slot < CTAS_MAX_SLOTS; slot++) {
        const ctas_block_record *resident = self->slots[slot];
        if (resident == NULL) continue;
        if (resident->sm == block->sm && resident->end_clock > block->start_clock) {
            if (resident->limit > limit) limit = resident->limit;
            continue;
        }
        self->in.retire_valid = true;
        self->in.retire_sm = (uint8_t)resident->sm;
        self->in.retire_slot = (uint8_t)slot;
        settle(self);
        self->slots[slot] = NULL;
    }
    write_register(self, CTAS_REG_STATIC_LIMIT, limit);
    const uint8_t why = offer(self, block->sm);
    if (why == CTAS_WHY_CREDITS) return "the C model has no credit for it";
    if (why != CTAS_WHY_DECIDED) return "the C model has the SM at its limit";
    self->slots[self->model->out.issue_slot] = block;
    return NULL;
}
