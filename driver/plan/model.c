/* The simulator's queues (docs/contention.md), solved for a chip whose busy SMs are all alike. So
   counts need not be whole, and a solution takes a few microseconds. */
#include "plan/model.h"

#include "base/scramble.h"
#include "gpu/topology.h"
#include "plan/carveout.h"
#include "plan/splits.h"
#include "sim/appetite.h"

#include <stdlib.h>
#include <string.h>

enum { MEMOS = 2048, MEMO_KERNELS = 2, MOST_SWEEPS = 500 };

static const double accuracy = 2e-4;
static const double queueing = 1.5; /* the default of traces.queueing_percent */

/* An atomic's round trip. A ticket hides behind a block that takes longer; a rule cannot. */
static const double atomic_us = 0.6;

/* The rival's reading, chosen on 36 pairs measured on an H100. */
static const double rival_other_pipes = 0.4; /* of the lesser kernel's use of the issue slots */
static const double rival_not_dram = 0.9;    /* likewise of DRAM, beside a cache-sensitive one */
static const double rival_sweep_us = 3;      /* a stream holds so long a stretch of itself in L1 */
static const double rival_earlier_cliff = 1.1;

struct plan_memo {
    uint64_t key;
    double us[MEMO_KERNELS];
};

/* How many of each kernel's CTAs stand at one queue. */
typedef struct {
    ctas_customer customers[PLAN_MOST_STREAMS];
    double counts[PLAN_MOST_STREAMS][CTAS_QUEUES];
    uint32_t count;
    double apart[CTAS_QUEUES]; /* the part of the lesser users' load that goes elsewhere */
} network;

static bool feels_nothing(const ctas_profile *profile) {
    return profile->issue_us + profile->l1_us + profile->l2_bytes + profile->dram_bytes == 0;
}

static double between_blocks_us(const ctas_gpu *gpu, const ctas_profile *profile,
                                plan_manner manner) {
    if (manner == PLAN_RULED) return 2 * atomic_us;
    /* A profile was fitted to persistent runs, and so holds their cost already. */
    return manner == PLAN_ORDINARY || feels_nothing(profile) ? gpu->refill_ns / 1000 : 0;
}

/* Bytes that one CTA would pull through L1 in a microsecond, if no queue held it up. */
static double streaming_rate(const ctas_gpu *gpu, const ctas_profile *p) {
    const double us =
        p->latency_us + p->trips * gpu->dram_latency_ns / 1000 + fmax(p->issue_us, p->l1_us);
    return us > 0 ? fmax(p->l2_bytes, p->dram_bytes) / us : 0;
}

static void dissent(const plan_model *model, const plan_load *load, double on_sm,
                    ctas_surroundings *around, network *net) {
    if (load->count == 1 && load->manner == PLAN_ORDINARY) return;
    net->apart[CTAS_QUEUE_ISSUE] = rival_other_pipes;
    for (uint32_t i = 0; i < load->count; i++) {
        const ctas_profile *profile = &model->kernels[load->kernels[i]].profile;
        if (profile->reread_bytes > 0)
            net->apart[CTAS_QUEUE_DRAM] = net->apart[CTAS_QUEUE_BANKS] = rival_not_dram;
        else if (load->count > 1)
            around->l1_wanted +=
                load->ctas[i] * on_sm * streaming_rate(model->gpu, profile) * rival_sweep_us;
    }
    around->l1_wanted *= rival_earlier_cliff;
}

static void connect(const plan_model *model, const plan_load *load, network *net) {
    const ctas_gpu *gpu = model->gpu;
    double all = 0;
    for (uint32_t i = 0; i < load->count; i++) all += load->ctas[i];
    const double sms = fmin(gpu->sms, fmax(all, 1));

    /* CTAs that do not divide among the SMs end when those of the fullest do. But those of a mix
       are a mean over time. */
    const bool mixed = load->manner == PLAN_RULED && load->count > 1;
    const double on_sm = mixed ? 1 / sms : ceil(all / sms - 1e-9) / all;
    ctas_surroundings around = {.l1_bytes = fmax((double)gpu->l1_bytes - load->carveout_bytes, 0),
                                .service = 1};
    for (uint32_t i = 0; i < load->count; i++) {
        const ctas_profile *profile = &model->kernels[load->kernels[i]].profile;
        around.l1_wanted += load->ctas[i] * on_sm * profile->l1_set;
        around.l2_wanted += load->ctas[i] * profile->l2_set;
    }
    memset(net->apart, 0, sizeof net->apart);
    if (model->rival) dissent(model, load, on_sm, &around, net);
    net->count = load->count;
    for (uint32_t i = 0; i < load->count; i++) {
        const ctas_profile *profile = &model->kernels[load->kernels[i]].profile;
        around.outranks = i == 0 && load->count > 1 && load->manner != PLAN_ORDINARY;
        ctas_customer *customer = &net->customers[i];
        *customer = ctas_customer_of(gpu, profile, &around);
        customer->fixed += between_blocks_us(gpu, profile, load->manner) * gpu->clock_mhz;
        customer->time = customer->fixed;
        customer->rate = 1 / customer->time;
        for (int q = 0; q < CTAS_QUEUES; q++)
            net->counts[i][q] = load->ctas[i] * (q < CTAS_SM_QUEUES ? on_sm : 1);
        net->counts[i][CTAS_QUEUE_LINK] /= fmin(sms, model->ports);
    }
}

/* Returns the largest part by which a CTA's time has changed. */
static double settle_queue(network *net, int queue, double *length) {
    ctas_queue_load load = {0};
    double largest = 0;
    for (uint32_t i = 0; i < net->count; i++) {
        const double others = load.busy;
        ctas_queue_add(&load, &net->customers[i], queue, net->counts[i][queue]);
        if (load.busy - others > largest) largest = load.busy - others;
    }
    if (load.busy > largest) {
        const double part = 1 - net->apart[queue] * (1 - largest / load.busy);
        load = (ctas_queue_load){load.busy * part, load.slope * part};
    }
    if (ctas_queue_settled(load, *length, accuracy)) return 0;
    const double before = *length;
    *length = ctas_queue_length(load, before);
    double most = 0;
    for (uint32_t i = 0; i < net->count; i++) {
        const double moved = ctas_queue_grown(&net->customers[i], queue, *length - before);
        if (moved > most) most = moved;
    }
    return most;
}

/* The part of the GPU that so many CTAs of a traced kernel load; others do not count. */
static double traced_load(const plan_model *model, uint32_t k, double ctas) {
    if (!model->kernels[k].traced) return 0;
    const uint32_t limit = plan_useful_limit(model, k, model->facts[k].need.carveout_bytes);
    return fmin(ctas / (limit * model->gpu->sms), 1);
}

/* The simulator's rule for traces (docs/applications.md). */
static void slow_traced(const plan_model *model, const plan_load *load, double *us) {
    double all = 0;
    for (uint32_t i = 0; i < load->count; i++)
        all += traced_load(model, load->kernels[i], load->ctas[i]);
    for (uint32_t i = 0; i < load->count; i++) {
        const uint32_t k = load->kernels[i];
        const double alone = traced_load(model, k, model->kernels[k].blocks);
        if (alone > 0 && all > alone) us[i] *= (1 + queueing * all) / (1 + queueing * alone);
    }
}

static void solve(const plan_model *model, const plan_load *load, double *us) {
    const ctas_gpu *gpu = model->gpu;
    network net;
    connect(model, load, &net);
    double lengths[CTAS_QUEUES] = {0};
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double moved = 0;
        for (int q = CTAS_QUEUES - 1; q >= 0; q--) moved += settle_queue(&net, q, &lengths[q]);
        if (moved < accuracy) break;
    }
    const double issue_cycles = fmax(gpu->issue_ns * gpu->clock_mhz / 1000, 1);
    for (uint32_t i = 0; i < load->count; i++) {
        const ctas_customer *customer = &net.customers[i];
        double cycles = fmax(customer->time, load->ctas[i] * issue_cycles);
        /* A CTA that is on only some of the SMs still has no more than one of them. */
        for (int q = 0; q < CTAS_SM_QUEUES; q++) cycles = fmax(cycles, customer->use[q]);
        us[i] = fmax(cycles / gpu->clock_mhz, load->manner == PLAN_ORDINARY ? 0 : atomic_us);
    }
    slow_traced(model, load, us);
}

static uint64_t key_of(const plan_load *load, bool rival) {
    uint64_t key =
        ctas_hash((uint64_t)load->carveout_bytes << 3 | (uint64_t)rival << 2 | load->manner);
    for (uint32_t i = 0; i < load->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &load->ctas[i], sizeof bits);
        key = ctas_hash(ctas_hash(key + load->kernels[i]) ^ bits);
    }
    return key | 1;
}

static bool crowds_l1(const plan_model *model, uint32_t k, double ctas_per_sm) {
    const ctas_profile *profile = &model->kernels[k].profile;
    return profile->reread_bytes > 0 &&
           ctas_per_sm * profile->l1_set + model->facts[k].need.carveout_bytes >
               model->gpu->l1_bytes;
}

/* A kernel that thrashes is erratic, so its plain time says nothing of it in other states. */
static double scale_of(const plan_model *model, const plan_load *load, uint32_t i) {
    const uint32_t k = load->kernels[i];
    const plan_facts *facts = &model->facts[k];
    if (!facts->thrashes) return facts->scale;
    const bool as_plain = load->manner == PLAN_ORDINARY && load->count == 1 &&
                          crowds_l1(model, k, ceil(load->ctas[i] / model->gpu->sms));
    return as_plain ? facts->scale : 1;
}

void plan_block_us(const plan_model *model, const plan_load *load, double *us) {
    if (load->count > MEMO_KERNELS) {
        solve(model, load, us);
    } else {
        const uint64_t key = key_of(load, model->rival);
        struct plan_memo *memo = &model->memos[(key >> 1) % MEMOS];
        if (memo->key != key) solve(model, load, memo->us);
        memo->key = key;
        memcpy(us, memo->us, load->count * sizeof *us);
    }
    for (uint32_t i = 0; i < load->count; i++) us[i] *= scale_of(model, load, i);
}

double plan_solo_block_us(const plan_model *model, const plan_solo *solo, double ctas) {
    const plan_load load = {solo->manner, solo->carveout_bytes, 1, {solo->kernel}, {ctas}};
    double us = 0;
    plan_block_us(model, &load, &us);
    return us;
}

double plan_solo_us(const plan_model *model, const plan_solo *solo, uint32_t blocks) {
    const uint32_t places = solo->limit * model->gpu->sms;
    const uint32_t waves = blocks / places;
    const uint32_t rest = blocks % places;
    return (waves > 0 ? waves * plan_solo_block_us(model, solo, places) : 0) +
           (rest > 0 ? plan_solo_block_us(model, solo, rest) : 0);
}

uint32_t plan_occupancy(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes) {
    const ctas_occupancy *need = &model->facts[kernel].need;
    if (need->shared_bytes == 0) return need->ctas_per_sm;
    const uint32_t by_shared = carveout_bytes / need->shared_bytes;
    return by_shared < need->ctas_per_sm ? by_shared : need->ctas_per_sm;
}

uint32_t plan_useful_limit(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes) {
    const uint32_t occupancy = plan_occupancy(model, kernel, carveout_bytes);
    const uint32_t filled = (model->kernels[kernel].blocks - 1) / model->gpu->sms + 1;
    return filled < occupancy ? filled : occupancy;
}

uint32_t plan_room_beside(const plan_model *model, uint32_t first, uint32_t limit, uint32_t second,
                          uint32_t carveout_bytes) {
    const sm_pairing pairing = {
        model->gpu, carveout_bytes, {model->facts[first].need, model->facts[second].need}};
    return splits_most_beside(&pairing, limit);
}

static uint32_t attainable_carveouts(const ctas_gpu *gpu, const plan_kernel *kernel,
                                     const ctas_occupancy *need) {
    uint32_t mask = 0;
    for (int32_t percent = 0; percent <= 100; percent++) {
        const uint32_t bytes = carveout_of_percent(gpu, kernel->shape.smem, percent);
        for (uint32_t i = 0; i < gpu->carveout_count; i++)
            if (gpu->carveouts[i] == bytes && bytes >= need->shared_bytes) mask |= 1U << i;
    }
    return mask;
}

static ctas_status learn(plan_model *model, uint32_t k, ctas_error *error) {
    const plan_kernel *kernel = &model->kernels[k];
    const char *name = kernel->name != NULL ? kernel->name : "unnamed";
    plan_facts *facts = &model->facts[k];
    if (kernel->blocks == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u (%s) has no blocks", k, name);
    ctas_error cause;
    if (ctas_occupancy_of(model->gpu, &kernel->shape, &facts->need, &cause) != CTAS_OK)
        return ctas_fail(error, CTAS_BAD_INPUT, "kernel %u (%s): %s", k, name, cause.message);
    facts->carveouts = attainable_carveouts(model->gpu, kernel, &facts->need);
    facts->scale = 1;
    facts->thrashes = crowds_l1(model, k, plan_useful_limit(model, k, facts->need.carveout_bytes));
    const plan_solo plain = {k, PLAN_ORDINARY, facts->need.ctas_per_sm, facts->need.carveout_bytes};
    facts->plain_us = plan_solo_us(model, &plain, kernel->blocks);
    if (kernel->plain_us > 0) {
        facts->scale = kernel->plain_us / facts->plain_us;
        /* A last wave that fits in L1 is not scaled, so the others make up for it. */
        for (int round = 0; facts->thrashes && round < 4; round++)
            facts->scale *= kernel->plain_us / plan_solo_us(model, &plain, kernel->blocks);
        facts->plain_us = kernel->plain_us;
    }
    return CTAS_OK;
}

ctas_status plan_model_open(plan_model *model, const plan_batch *batch, ctas_error *error) {
    *model = (plan_model){0};
    if (batch->count == 0 || batch->count > UINT32_MAX / 2)
        return ctas_fail(error, CTAS_BAD_INPUT, "a batch cannot have %zu kernels", batch->count);
    uint8_t port_of[CTAS_GPU_MAX_SMS];
    *model = (plan_model){.gpu = batch->gpu,
                          .kernels = batch->kernels,
                          .count = (uint32_t)batch->count,
                          .ports = ctas_topology_ports(batch->gpu, port_of),
                          .facts = calloc(batch->count, sizeof *model->facts),
                          .memos = calloc(MEMOS, sizeof *model->memos)};
    ctas_status status = model->facts && model->memos ? CTAS_OK : plan_no_memory(error);
    for (uint32_t k = 0; status == CTAS_OK && k < model->count; k++)
        status = learn(model, k, error);
    if (status != CTAS_OK) plan_model_close(model);
    return status;
}

void plan_model_close(plan_model *model) {
    free(model->facts);
    free(model->memos);
    *model = (plan_model){0};
}
