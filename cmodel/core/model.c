/* The C reference model of docs/contract.md: one clock edge.

   Every rule there reads the state from before the edge. The model updates its state in place, so
   it first judges the inputs and plans the cycle, and then applies the effects in an order in
   which none changes what a later one reads: sample, plan, retire, write, launch. That order also
   lets a restart win over a sample, and keeps a launch from waiting for a kernel that finishes. */
#include "core/host.h"
#include "core/policy.h"

#include <stdlib.h>

/* What the dispatcher does in one cycle. */
typedef struct {
    enum { WAIT, SWITCH, REFUSE, DECIDE } action;
    uint8_t why;
    uint32_t kernel;       /* unless it waits */
    ctas_smset candidates; /* if it decides */
} cycle_plan;

static void plan_cycle(ctas_model *model, bool issue_ready, cycle_plan *plan) {
    const ctas_outputs *out = &model->ports.out;
    plan->action = WAIT;
    if (model->kernels.urgent == 0) {
        plan->why = model->kernels.unplaced == 0 ? CTAS_WHY_EMPTY : CTAS_WHY_DEPENDENCY;
        return;
    }
    uint32_t kernel = plan->kernel = choose_kernel(model);
    if (kernel == NO_KERNEL) {
        plan->why = out->why;
    } else if (kernel != model->current) {
        plan->action = SWITCH;
        plan->why = CTAS_WHY_SWITCH;
    } else if (out->issue_valid && !issue_ready) {
        plan->why = CTAS_WHY_BACKPRESSURE;
    } else {
        ctas_rooms *rooms = &model->rooms[kernel];
        if (rooms->seen != model->journal.changes) {
            ctas_rooms_update(rooms, &model->journal, model->sms, &model->need[kernel],
                              &model->registers);
        }
        plan->why = narrow_sms(model, kernel, &plan->candidates);
        plan->action = plan->why == CTAS_WHY_DECIDED ? DECIDE : REFUSE;
    }
}

/* Gives the SM a CTA of the kernel, and returns its slot. */
static uint32_t occupy(ctas_model *model, uint32_t kernel, uint32_t sm) {
    ctas_sm *holder = &model->sms[sm];
    ctas_tenant tenant = {.kernel = (uint8_t)kernel, .first_partition = holder->next};
    uint32_t slot = sm_debit(holder, &model->need[kernel]);
    model->tenant[sm][slot] = tenant;
    rooms_take_one(&model->rooms[kernel], &model->journal, sm);
    throttle_track(&model->throttle, &model->registers, sm, holder->resident);
    if (model->credits[kernel].limited) credits_spend(&model->credits[kernel], sm);
    model->placement.rotor = sm + 1 == model->ports.size.sms ? 0 : sm + 1;
    return slot;
}

/* Counts one more CTA of the kernel's grid as placed. */
static void advance_grid(ctas_model *model, uint32_t kernel) {
    ctas_grid *grid = &model->kernels.grid[kernel];
    if (grid->placed == 0) ctas_throttle_restart(&model->throttle, &model->registers);
    grid->placed++;
    grid->in_flight++;

    bool runs_out = grid->placed == grid->ctas;
    bool turn_is_up =
        turns_used(&model->turns, kernel) >= model->registers.at[CTAS_REG_KERNEL_TURN + kernel];
    bool turn_ends = runs_out || (turn_is_up && model->clusters.missing == 0);
    turns_placed(&model->turns, kernel, model->kernels.head, turn_ends, model->ports.size.kernels);
    if (runs_out) {
        ctas_kernels_run_out(&model->kernels, kernel);
        model->current = NO_KERNEL;
    }
}

static void decide(ctas_model *model, uint32_t kernel, const ctas_smset *candidates) {
    const ctas_grid *grid = &model->kernels.grid[kernel];
    uint32_t sm = pick_sm(model, kernel, candidates);

    ctas_outputs *out = &model->ports.out;
    out->issue_valid = true;
    out->issue_sm = (uint8_t)sm;
    out->issue_slot = (uint8_t)occupy(model, kernel, sm);
    out->issue_kernel = (uint8_t)kernel;
    out->issue_cta = grid->placed;

    if (grid->cluster > 1) {
        ctas_clusters_placed(&model->clusters, &model->registers, candidates, sm,
                             least(grid->cluster, grid->ctas - grid->placed));
    }
    advance_grid(model, kernel);
}

/* True if the plan changed what the next cycle will do. */
static bool carry_out(ctas_model *model, const cycle_plan *plan) {
    const uint32_t *at = model->registers.at;
    model->ports.out.why = plan->why;
    switch (plan->action) {
    case SWITCH: model->current = plan->kernel; return true;
    case DECIDE: decide(model, plan->kernel, &plan->candidates); return true;
    case REFUSE:
        return at[CTAS_REG_SLICES] && turns_refused(&model->turns, plan->kernel,
                                                    model->kernels.head, at[CTAS_REG_BYPASS_LIMIT]);
    default: return false;
    }
}

static bool retire_is_legal(const ctas_model *model, uint32_t sm, uint32_t slot) {
    const ctas_outputs *out = &model->ports.out;
    bool in_use = slot < CTAS_MAX_SLOTS && (model->sms[sm].slots >> slot & 1) != 0;
    bool on_offer = out->issue_valid && out->issue_sm == sm && out->issue_slot == slot;
    return in_use && !on_offer;
}

static void retire(ctas_model *model, uint32_t sm, uint32_t slot) {
    ctas_tenant tenant = model->tenant[sm][slot];
    sm_refund(&model->sms[sm], &model->need[tenant.kernel], slot, tenant.first_partition);
    journal_note(&model->journal, sm);
    throttle_track(&model->throttle, &model->registers, sm, model->sms[sm].resident);

    ctas_grid *grid = &model->kernels.grid[tenant.kernel];
    grid->in_flight--;
    if (grid->placed == grid->ctas && grid->in_flight == 0) {
        ctas_kernels_finish(&model->kernels, tenant.kernel);
        ctas_throttle_restart(&model->throttle, &model->registers);
        model->ports.out.finish_valid = true;
        model->ports.out.finish_kernel = tenant.kernel;
    }
}

static ctas_status model_clock(ctas_dispatcher *self, const ctas_inputs *in, ctas_error *error) {
    (void)error;
    ctas_model *model = (ctas_model *)self;
    ctas_outputs *out = &self->out;
    if (in->reset) {
        ctas_host_reset(model);
        return CTAS_OK;
    }

    bool host_asks = in->reg_valid || in->launch_valid;
    ctas_requests requests = {0};
    if (host_asks) requests = ctas_host_judge(model, in);
    bool retires = in->retire_valid && retire_is_legal(model, in->retire_sm, in->retire_slot);
    cycle_plan plan;
    plan_cycle(model, in->issue_ready, &plan);

    if (in->issue_ready) out->issue_valid = false;
    out->finish_valid = false;
    if (in->sample_valid) {
        ctas_throttle_sample(&model->throttle, &model->registers, model->sms, in,
                             model->kernels.urgent != 0);
    }
    bool moved = carry_out(model, &plan);
    if (retires) retire(model, in->retire_sm, in->retire_slot);
    if (host_asks) ctas_host_serve(model, in, requests);
    if (in->retire_valid && !retires && out->fault == CTAS_FAULT_NONE) {
        out->fault = CTAS_FAULT_RETIRE;
    }

    bool event = plan.action == DECIDE || host_asks || in->retire_valid || in->sample_valid;
    if (event) model->turns.tried = 0;
    out->quiet = !event && !moved;
    return CTAS_OK;
}

static void model_close(ctas_dispatcher *self) {
    free(self);
}

static ctas_status check_size(const char *what, uint32_t count, uint32_t most, ctas_error *error) {
    if (count >= 1 && count <= most) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "a dispatcher has 1 to %u %s, not %u", most, what,
                     count);
}

ctas_status ctas_model_open(ctas_dispatcher **dispatcher, ctas_size size, ctas_error *error) {
    *dispatcher = NULL;
    ctas_status status = check_size("SMs", size.sms, CTAS_MAX_SMS, error);
    if (status == CTAS_OK) status = check_size("slots", size.slots, CTAS_MAX_SLOTS, error);
    if (status == CTAS_OK) status = check_size("kernels", size.kernels, CTAS_MAX_KERNELS, error);
    if (status != CTAS_OK) return status;

    ctas_model *model = malloc(sizeof *model);
    if (model == NULL) return ctas_fail(error, CTAS_FAILED, "no memory for the dispatcher");
    model->ports = (ctas_dispatcher){.size = size, .clock = model_clock, .close = model_close};
    ctas_host_reset(model);
    *dispatcher = &model->ports;
    return CTAS_OK;
}
