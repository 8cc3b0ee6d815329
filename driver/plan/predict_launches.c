/* Ordinary launches on several streams. This is the hardware's rule, that only the oldest ready
   launch places CTAs, on a chip that is one pool of resources. CTAs that start together are one
   cohort, so the cost goes by launches and waves, and is a thousandth of the simulator's. */
#include "plan/carveout.h"
#include "plan/predict.h"

#include <math.h>

enum { SLOTS, WARPS, REGISTERS, SHARED, RESOURCES };
enum { MOST_COHORTS = 48 };

/* A launch ends with its slowest CTA, about this long after the mean one on an H100. */
static const double straggler_us = 2;

typedef struct {
    const plan_step *step; /* its oldest that has not ended, or NULL */
    double ready_us;
    uint32_t carveout_bytes;
    uint32_t unplaced, resident;
    double block_us;
} lane;

typedef struct {
    lane *lane;
    uint32_t ctas;
    double left; /* blocks for each of them */
} cohort;

/* One stretch of steps between fences. */
typedef struct {
    const plan_model *model;
    const plan *launches;
    const plan_step *end;
    double now_us;
    lane lanes[PLAN_MOST_STREAMS];
    cohort cohorts[MOST_COHORTS];
    uint32_t cohort_count;
    double used[RESOURCES];
} chip;

static double submitted_us(const chip *c, const plan_step *step) {
    const double earlier = (double)(step - c->launches->steps);
    if (c->launches->graph) return plan_graph_us + earlier * plan_node_us;
    return (earlier + 1) * plan_launch_us + (c->launches->streams - 1) * plan_lane_us;
}

static void advance(chip *c, uint32_t stream, const plan_step *from) {
    while (from < c->end && from->stream != stream) from++;
    lane *it = &c->lanes[stream];
    const plan_step *before = it->step;
    it->step = from < c->end ? from : NULL;
    if (it->step == NULL) return;
    const ctas_gpu *gpu = c->model->gpu;
    const double gap_us = gpu->stream_ns / 1000 + (before != NULL ? straggler_us : 0);
    it->ready_us = fmax(c->now_us + gap_us, submitted_us(c, from));
    it->unplaced = from->blocks;
    if (before != NULL && before->kernel == from->kernel) return;
    const ctas_shape *shape = &c->model->kernels[from->kernel].shape;
    it->carveout_bytes = from->carveout == shape->carveout
                             ? c->model->facts[from->kernel].need.carveout_bytes
                             : carveout_of_percent(gpu, shape->smem, from->carveout);
}

static void needs_of(const chip *c, const lane *it, double needs[RESOURCES]) {
    const ctas_occupancy *need = &c->model->facts[it->step->kernel].need;
    needs[SLOTS] = 1;
    needs[WARPS] = need->warps;
    needs[REGISTERS] = need->warps * need->regs_per_warp;
    needs[SHARED] = need->shared_bytes;
}

static void occupy(chip *c, lane *it, double ctas) {
    double needs[RESOURCES];
    needs_of(c, it, needs);
    for (int r = 0; r < RESOURCES; r++) c->used[r] += ctas * needs[r];
    it->resident = (uint32_t)(it->resident + ctas);
}

static bool can_join(const chip *c, const lane *it, const lane *holder) {
    return holder->carveout_bytes >= it->carveout_bytes &&
           plan_room_beside(c->model, holder->step->kernel, 1, it->step->kernel,
                            holder->carveout_bytes) > 0;
}

static uint32_t room_for(const chip *c, const lane *it) {
    const ctas_gpu *gpu = c->model->gpu;
    double open_sms = gpu->sms, own = 0;
    uint32_t shared = it->carveout_bytes;
    for (const lane *other = c->lanes; other < c->lanes + c->launches->streams; other++) {
        if (other->resident == 0) continue;
        if (other->step->kernel == it->step->kernel)
            own += other->resident;
        else if (!can_join(c, it, other))
            open_sms -= other->resident;
        if (other->carveout_bytes > shared) shared = other->carveout_bytes;
    }
    const double supply[RESOURCES] = {gpu->ctas_per_sm, gpu->warps_per_sm, gpu->regs_per_sm,
                                      shared};
    double needs[RESOURCES];
    needs_of(c, it, needs);
    double room = open_sms * plan_occupancy(c->model, it->step->kernel, it->carveout_bytes) - own;
    for (int r = 0; r < RESOURCES; r++) {
        const double spare = supply[r] * gpu->sms - c->used[r];
        if (spare < room * needs[r] && needs[r] > 0) room = spare / needs[r];
    }
    return room > 0 ? (uint32_t)room : 0;
}

/* The lane whose launch is, or will next be, at the head of the hardware's queue. */
static lane *head_of(chip *c) {
    lane *head = NULL;
    for (lane *it = c->lanes; it < c->lanes + c->launches->streams; it++)
        if (it->step != NULL && it->unplaced > 0 && (head == NULL || it->ready_us < head->ready_us))
            head = it;
    return head;
}

/* Returns when a launch next becomes ready, if only that is in the way. */
static double place(chip *c) {
    for (lane *it = head_of(c); it != NULL && c->cohort_count < MOST_COHORTS; it = head_of(c)) {
        if (it->ready_us > c->now_us) return it->ready_us;
        const uint32_t room = room_for(c, it);
        if (room == 0) break;
        const uint32_t ctas = room < it->unplaced ? room : it->unplaced;
        /* Far from the end of a grid, CTAs are only replaced by their like. */
        const uint32_t places =
            c->model->facts[it->step->kernel].need.ctas_per_sm * c->model->gpu->sms;
        const uint32_t waves = it->unplaced / places / 8 + 1;
        c->cohorts[c->cohort_count++] = (cohort){it, ctas, waves};
        it->unplaced -= ctas * waves;
        occupy(c, it, ctas);
        if (it->unplaced > 0) break;
    }
    return INFINITY;
}

static void find_rates(chip *c) {
    plan_load load = {.manner = PLAN_ORDINARY};
    uint32_t entry_of[PLAN_MOST_STREAMS] = {0};
    for (uint32_t s = 0; s < c->launches->streams; s++) {
        const lane *it = &c->lanes[s];
        if (it->resident == 0) continue;
        while (entry_of[s] < load.count && load.kernels[entry_of[s]] != it->step->kernel)
            entry_of[s]++;
        if (entry_of[s] == load.count) load.kernels[load.count++] = it->step->kernel;
        load.ctas[entry_of[s]] += it->resident;
        if (it->carveout_bytes > load.carveout_bytes) load.carveout_bytes = it->carveout_bytes;
    }
    double us[PLAN_MOST_STREAMS];
    plan_block_us(c->model, &load, us);
    for (uint32_t s = 0; s < c->launches->streams; s++) c->lanes[s].block_us = us[entry_of[s]];
}

/* Runs until a cohort ends, or at most until `until_us`. */
static void run(chip *c, double until_us) {
    if (c->cohort_count > 0) find_rates(c);
    double span_us = until_us - c->now_us;
    for (const cohort *it = c->cohorts; it < c->cohorts + c->cohort_count; it++)
        if (it->left * it->lane->block_us < span_us) span_us = it->left * it->lane->block_us;
    c->now_us = span_us == until_us - c->now_us ? until_us : c->now_us + span_us;
    for (uint32_t i = c->cohort_count; i-- > 0;) {
        cohort *it = &c->cohorts[i];
        lane *its = it->lane;
        it->left -= span_us / its->block_us;
        if (it->left > 1e-6) continue;
        occupy(c, its, -(double)it->ctas);
        *it = c->cohorts[--c->cohort_count];
        if (its->resident + its->unplaced == 0) advance(c, its->step->stream, its->step + 1);
    }
}

double plan_launches_us(const plan_model *model, const plan *launches) {
    chip c = {.model = model, .launches = launches, .end = launches->steps};
    const plan_step *const last = launches->steps + launches->step_count;
    while (c.end < last) {
        const plan_step *start = c.end++;
        while (c.end < last && !c.end->fence) c.end++;
        for (uint32_t s = 0; s < launches->streams; s++) advance(&c, s, start);
        for (double next_us = place(&c); c.cohort_count > 0 || isfinite(next_us);) {
            run(&c, next_us);
            next_us = place(&c);
        }
        if (launches->streams > 1) c.now_us += plan_lane_us;
    }
    return c.now_us;
}
