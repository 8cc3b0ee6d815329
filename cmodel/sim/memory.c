#include "sim/memory.h"

#include "base/bits.h"

#include "base/scramble.h"
#include "gpu/topology.h"

#include <string.h>

enum { MOST_SWEEPS = 2000 };

/* Below this use a queue is too short for its changes to matter. */
static const double notable_use = 0.4;

/* fmax is a call, for the sake of NaNs that cannot occur here. */
static double most(double a, double b) {
    return a > b ? a : b;
}

/* The port's mix with that key, or else a place for it that no SM has. */
static uint32_t find_mix(ctas_memory *m, ctas_port *port, uint64_t key, bool *found) {
    *found = true;
    for (uint32_t i = port->first_mix; i < port->first_mix + port->mixes; i++)
        if (m->keys[i] == key) return i;
    *found = false;
    uint32_t place = port->first_mix + port->mixes;
    if (port->mixes < port->most_mixes) {
        port->mixes++;
    } else {
        do {
            port->next_victim = (port->next_victim + 1) % port->mixes;
            place = port->first_mix + port->next_victim;
        } while (m->mixes[place].sms > 0);
    }
    m->keys[place] = key;
    return place;
}

void ctas_memory_init(ctas_memory *m, const ctas_gpu *gpu, double accuracy) {
    memset(m, 0, offsetof(ctas_memory, keys));
    m->gpu = gpu;
    m->accuracy = accuracy;
    m->port_count = ctas_topology_ports(gpu, m->port_of);
    for (uint32_t sm = 0; sm < gpu->sms; sm++) m->ports[m->port_of[sm]].most_mixes++;
    for (uint32_t p = 0, first = 0; p < m->port_count; first += m->ports[p++].most_mixes) {
        m->ports[p].first_mix = first;
        m->ports[p].most_mixes += CTAS_SPARE_MIXES;
    }
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        bool found = false;
        m->mix_of[sm] = find_mix(m, &m->ports[m->port_of[sm]], gpu->service[sm], &found);
        ctas_mix *empty = &m->mixes[m->mix_of[sm]];
        if (!found) memset(empty, 0, offsetof(ctas_mix, customers));
        empty->service = gpu->service[sm] / 100.0;
        empty->sms++;
    }
}

void ctas_memory_launch(ctas_memory *m, uint32_t kernel, const ctas_profile *profile,
                        uint32_t carveout_bytes, bool persistent) {
    /* Ordinary CTAs come and go, so no kernel of them stays older than another. */
    m->appetites[kernel] =
        (ctas_appetite){*profile, most((double)m->gpu->l1_bytes - carveout_bytes, 0),
                        persistent ? m->launches : UINT64_MAX};
    m->salts[kernel] = ctas_hash(m->launches++);
}

static ctas_customer lone_customer(const ctas_memory *m, uint32_t kernel) {
    const ctas_appetite *a = &m->appetites[kernel];
    const ctas_surroundings around = {a->l1_bytes, a->profile.l1_set, a->profile.l2_set, 1, false};
    return ctas_customer_of(m->gpu, &a->profile, &around);
}

static double sm_bound(const ctas_customer *customer, uint32_t ctas_per_sm) {
    double time = customer->fixed / ctas_per_sm;
    for (int q = 0; q < CTAS_SM_QUEUES; q++) time = most(time, customer->use[q]);
    return time;
}

double ctas_memory_alone(const ctas_memory *m, uint32_t kernel) {
    const ctas_customer alone = lone_customer(m, kernel);
    return sm_bound(&alone, 1);
}

double ctas_memory_pace(const ctas_memory *m, uint32_t kernel, uint32_t ctas_per_sm) {
    const ctas_customer alone = lone_customer(m, kernel);
    return most(sm_bound(&alone, ctas_per_sm),
                most(alone.use[CTAS_QUEUE_L2], alone.use[CTAS_QUEUE_DRAM]) * m->gpu->sms);
}

/* Makes the mix's customers anew. */
static void seat(const ctas_memory *m, ctas_mix *mix) {
    ctas_surroundings around = {INFINITY, 0, m->solved_l2_set, mix->service, false};
    uint64_t oldest = UINT64_MAX, youngest = 0;
    CTAS_EACH_BIT (mix->kernels, k) {
        const ctas_appetite *a = &m->appetites[k];
        around.l1_bytes = fmin(around.l1_bytes, a->l1_bytes);
        around.l1_wanted += mix->counts[k] * a->profile.l1_set;
        if (a->age < oldest) oldest = a->age;
        if (a->age > youngest) youngest = a->age;
    }
    mix->seated_l2_set = m->solved_l2_set;
    mix->feels_l2 = false;
    CTAS_EACH_BIT (mix->kernels, k) {
        around.outranks = m->appetites[k].age == oldest && oldest < youngest;
        mix->customers[k] = ctas_customer_of(m->gpu, &m->appetites[k].profile, &around);
        mix->feels_l2 |=
            m->appetites[k].profile.reread_bytes > 0 && around.l1_wanted > around.l1_bytes;
    }
}

/* Whether what misses L2 has changed for the mix since it was seated. */
static bool must_reseat(const ctas_memory *m, const ctas_mix *mix) {
    const double l2_bytes = m->gpu->l2_bytes;
    return mix->feels_l2 && most(mix->seated_l2_set, l2_bytes) != most(m->solved_l2_set, l2_bytes);
}

/* Gives its customers their times at the present lengths of all queues. */
static void queue_up(const ctas_memory *m, const ctas_port *port, ctas_mix *mix) {
    double lengths[CTAS_QUEUES] = {[CTAS_QUEUE_LINK] = port->length,
                                   [CTAS_QUEUE_L2] = m->l2_length,
                                   [CTAS_QUEUE_DRAM] = m->dram_length,
                                   [CTAS_QUEUE_BANKS] = m->banks_length};
    memcpy(lengths, mix->lengths, sizeof mix->lengths);
    CTAS_EACH_BIT (mix->kernels, k) {
        ctas_customer *customer = &mix->customers[k];
        customer->time = customer->fixed;
        for (int q = 0; q < CTAS_QUEUES; q++) customer->time += customer->wait[q] * lengths[q];
        customer->rate = 1 / customer->time;
    }
}

/* Each returns the largest part by which a CTA's time has changed. */
static inline double grow(ctas_mix *mix, int queue, double by) {
    double moved = 0;
    CTAS_EACH_BIT (mix->kernels, k)
        moved = most(moved, ctas_queue_grown(&mix->customers[k], queue, by));
    return moved;
}

static double sweep_sm_queues(ctas_mix *mix, double accuracy) {
    double moved = 0;
    for (int q = 0; q < CTAS_SM_QUEUES; q++) {
        ctas_queue_load load = {0};
        CTAS_EACH_BIT (mix->kernels, k)
            ctas_queue_add(&load, &mix->customers[k], q, mix->counts[k]);
        if (ctas_queue_settled(load, mix->lengths[q], accuracy)) continue;
        const double length = ctas_queue_length(load, mix->lengths[q]);
        moved = most(moved, grow(mix, q, length - mix->lengths[q]));
        mix->lengths[q] = length;
    }
    return moved;
}

static double sweep_shared_queue(ctas_mix *const *mixes, uint32_t count, int queue, double *length,
                                 double accuracy) {
    ctas_queue_load load = {0};
    for (uint32_t i = 0; i < count; i++) {
        const ctas_mix *mix = mixes[i];
        CTAS_EACH_BIT (mix->kernels, k)
            ctas_queue_add(&load, &mix->customers[k], queue, mix->sms * mix->counts[k]);
    }
    if (ctas_queue_settled(load, *length, accuracy)) return 0;
    const double before = *length;
    double moved = 0;
    *length = ctas_queue_length(load, before);
    for (uint32_t i = 0; i < count; i++)
        moved = most(moved, grow(mixes[i], queue, *length - before));
    return moved;
}

/* What follows from the rates. */
static void sum_up(const ctas_memory *m, ctas_mix *mix) {
    double busy = 0, on_dram = 0;
    memset(mix->use, 0, sizeof mix->use);
    CTAS_EACH_BIT (mix->kernels, k) {
        const ctas_customer *customer = &mix->customers[k];
        const double flow = mix->counts[k] * customer->rate;
        for (int q = 0; q < CTAS_QUEUES; q++) mix->use[q] += flow * customer->use[q];
        busy += flow * most(customer->use[CTAS_QUEUE_ISSUE], customer->use[CTAS_QUEUE_L1]);
        on_dram += flow * customer->wait[CTAS_QUEUE_DRAM] * m->dram_length;
    }
    mix->busy = busy < 1 ? busy : 1;

    /* Time in DRAM's queue is memory's; the rest is split as the bytes are. */
    double ctas = 0;
    CTAS_EACH_BIT (mix->kernels, k) ctas += mix->counts[k];
    const double l2_bytes = mix->use[CTAS_QUEUE_L2] * m->gpu->l2_gbps;
    const double from_dram =
        l2_bytes > 0 ? mix->use[CTAS_QUEUE_DRAM] * m->gpu->dram_gbps / l2_bytes : 0;
    const double queued = ctas > 0 ? on_dram / ctas : 0;
    mix->memory_share = queued + (1 - queued) * from_dram;
    mix->solve = m->solves;
}

static double drift(double now, double solved) {
    return fabs(now - solved) / most(most(now, solved), 1e-9);
}

static double staleness(const ctas_memory *m, const ctas_port *port) {
    double stale = 0;
    if (most(m->l2_set, m->solved_l2_set) > m->gpu->l2_bytes)
        stale = drift(m->l2_set, m->solved_l2_set);
    if (port->link_use > notable_use || port->length > 1)
        stale = most(stale, drift(port->link_use, port->solved_link_use));
    if (m->l2_use > notable_use || m->l2_length > 1)
        stale = most(stale, drift(m->l2_use, m->solved_l2_use));
    if (m->dram_use > notable_use / 4 || m->dram_length > 0.1)
        stale = most(stale, drift(m->dram_use, m->solved_dram_use));
    return stale;
}

static void account(ctas_memory *m, ctas_port *port, const ctas_mix *mix, double sms) {
    port->link_use += sms * mix->use[CTAS_QUEUE_LINK];
    m->l2_use += sms * mix->use[CTAS_QUEUE_L2];
    m->dram_use += sms * mix->use[CTAS_QUEUE_DRAM];
    m->l2_set += sms * mix->l2_set;
}

double ctas_memory_change(ctas_memory *m, uint32_t sm, uint32_t kernel, int change) {
    ctas_port *port = &m->ports[m->port_of[sm]];
    ctas_mix *before = &m->mixes[m->mix_of[sm]];
    const uint64_t key = m->keys[m->mix_of[sm]] + (uint64_t)change * m->salts[kernel];
    bool found = false;
    m->mix_of[sm] = find_mix(m, port, key, &found);
    ctas_mix *mix = &m->mixes[m->mix_of[sm]];
    if (!found) {
        memcpy(mix, before, offsetof(ctas_mix, customers));
        mix->sms = 0;
        mix->counts[kernel] = (uint8_t)(mix->counts[kernel] + change);
        mix->kernels &= ~(1u << kernel);
        mix->kernels |= (uint32_t)(mix->counts[kernel] > 0) << kernel;
        mix->l2_set = 0;
        CTAS_EACH_BIT (mix->kernels, k)
            mix->l2_set += mix->counts[k] * m->appetites[k].profile.l2_set;
    }
    if (!found || mix->solve != m->solves) {
        if (!found || must_reseat(m, mix)) seat(m, mix);
        queue_up(m, port, mix);
        for (int sweep = 0; sweep_sm_queues(mix, m->accuracy) > m->accuracy && sweep < MOST_SWEEPS;)
            sweep++;
        sum_up(m, mix);
    }
    before->sms--;
    mix->sms++;
    account(m, port, before, -1);
    account(m, port, mix, 1);
    return staleness(m, port);
}

/* The mixes that some SM has, port by port. */
typedef struct {
    ctas_mix *mixes[CTAS_MAX_SMS];
    uint32_t ports;
    uint32_t first[CTAS_MAX_SMS + 1]; /* by port, and one more */
} live_mixes;

static double sweep_all(ctas_memory *m, const live_mixes *live) {
    const uint32_t count = live->first[live->ports];
    double moved =
        sweep_shared_queue(live->mixes, count, CTAS_QUEUE_DRAM, &m->dram_length, m->accuracy);
    moved = most(moved, sweep_shared_queue(live->mixes, count, CTAS_QUEUE_BANKS, &m->banks_length,
                                           m->accuracy));
    for (uint32_t p = 0; p < live->ports; p++)
        moved = most(moved, sweep_shared_queue(live->mixes + live->first[p],
                                               live->first[p + 1] - live->first[p], CTAS_QUEUE_LINK,
                                               &m->ports[p].length, m->accuracy));
    moved = most(moved,
                 sweep_shared_queue(live->mixes, count, CTAS_QUEUE_L2, &m->l2_length, m->accuracy));
    for (uint32_t i = 0; i < count; i++)
        moved = most(moved, sweep_sm_queues(live->mixes[i], m->accuracy));
    return moved;
}

/* Queue after queue, round and round, from the previous solution, which is seldom far off. */
void ctas_memory_solve(ctas_memory *m) {
    m->solved_l2_set = m->l2_set;
    m->solves++;

    live_mixes live;
    live.ports = m->port_count;
    uint32_t count = 0;
    for (uint32_t p = 0; p < live.ports; p++) {
        const ctas_port *port = &m->ports[p];
        live.first[p] = count;
        for (uint32_t i = port->first_mix; i < port->first_mix + port->mixes; i++) {
            if (m->mixes[i].sms == 0 || m->mixes[i].kernels == 0) continue;
            live.mixes[count++] = &m->mixes[i];
            if (!must_reseat(m, &m->mixes[i])) continue;
            seat(m, &m->mixes[i]);
            queue_up(m, port, &m->mixes[i]);
        }
    }
    live.first[live.ports] = count;
    for (int sweep = 0; sweep_all(m, &live) > m->accuracy && sweep < MOST_SWEEPS;) sweep++;

    m->l2_use = m->dram_use = m->l2_set = 0;
    for (uint32_t p = 0; p < live.ports; p++) {
        ctas_port *port = &m->ports[p];
        port->link_use = 0;
        for (uint32_t i = live.first[p]; i < live.first[p + 1]; i++) {
            sum_up(m, live.mixes[i]);
            account(m, port, live.mixes[i], live.mixes[i]->sms);
        }
        port->solved_link_use = port->link_use;
    }
    m->solved_l2_use = m->l2_use;
    m->solved_dram_use = m->dram_use;
}
