#include "sim/memory.h"

#include <math.h>

enum { MOST_ITERATIONS = 40 };
static const double converged = 1e-3; /* relative change of every port's speed */

/* fmin and fmax are calls, for the sake of NaNs that cannot occur here. */
static double least(double a, double b) {
    return a < b ? a : b;
}

static double most(double a, double b) {
    return a > b ? a : b;
}

/* A GPU reports a few pairs of SMs outside every GPC, because they cannot join its clusters. They
   sit in one all the same, so each such group is given to one of the smallest GPCs. */
static void assign_ports(ctas_memory *m, const ctas_gpu *gpu) {
    uint32_t size[CTAS_MAX_SMS] = {0}, port[CTAS_MAX_SMS] = {0}, largest = 0, groups = 0;
    bool took_one[CTAS_MAX_SMS] = {false};
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        if (++size[gpu->gpc[sm]] > largest) largest++;
        if (gpu->gpc[sm] >= groups) groups = gpu->gpc[sm] + 1u;
    }
    for (uint32_t g = 0; g < groups; g++)
        if (size[g] * 4 > largest) port[g] = m->port_count++;
    for (uint32_t g = 0; g < groups; g++) {
        if (size[g] * 4 > largest) continue;
        uint32_t host = groups;
        for (uint32_t h = 0; h < groups; h++)
            if (size[h] * 4 > largest && !took_one[h] && (host == groups || size[h] < size[host]))
                host = h;
        port[g] = host < groups ? port[host] : m->port_count++;
        if (host < groups) took_one[host] = true;
    }
    for (uint32_t sm = 0; sm < gpu->sms; sm++) m->sms[sm].port = port[gpu->gpc[sm]];
}

void ctas_memory_init(ctas_memory *m, const ctas_gpu *gpu) {
    const double ghz = gpu->clock_mhz / 1000;
    m->sm_count = gpu->sms;
    m->l2_bytes = gpu->l2_bytes;
    m->link_rate = gpu->gpc_gbps / ghz;
    m->l2_rate = gpu->l2_gbps / ghz;
    m->dram_rate = gpu->dram_gbps / ghz;
    m->l2_latency = gpu->l2_latency_ns * ghz;
    m->dram_latency = gpu->dram_latency_ns * ghz;
    assign_ports(m, gpu);
    for (uint32_t p = 0; p < m->port_count; p++) m->ports[p].speed = 1;
}

ctas_appetite ctas_appetite_of(const ctas_gpu *gpu, const ctas_work *work,
                               const ctas_occupancy *occupancy) {
    const double again = work->bytes - work->footprint;
    const double serve =
        most(work->compute_us * gpu->clock_mhz, work->bytes / gpu->l1_bytes_per_clock);
    return (ctas_appetite){.serve = most(serve, 1),
                           .cold = work->footprint,
                           .again = again,
                           .reused =
                               floor(least(work->footprint, again)), /* whole: sums are exact */
                           .per_byte = 1 / (occupancy->warps * gpu->warp_bytes_in_flight),
                           .l1_bytes = most((double)gpu->l1_bytes - occupancy->carveout_bytes, 0)};
}

/* Data that is read in cycles, under random replacement: near (capacity / wanted)^2 once it no
   longer fits. */
static double miss_rate(double capacity, double wanted) {
    if (wanted <= capacity) return 0;
    const double fits = capacity / wanted;
    return 1 - fits * fits;
}

/* Cycles that a CTA waits for its loads when nothing queues. However few, they take one trip. */
static double unloaded_wait(const ctas_memory *m, const ctas_appetite *a, double l2, double dram) {
    if (l2 == 0) return 0;
    const double byte_cycles = (l2 - dram) * m->l2_latency + dram * m->dram_latency;
    return l2 * a->per_byte >= 1 ? byte_cycles * a->per_byte : byte_cycles / l2;
}

double ctas_memory_alone(const ctas_memory *m, const ctas_appetite *a) {
    const double missed = a->again * miss_rate(a->l1_bytes, a->reused);
    const double dram = a->cold + missed * miss_rate(m->l2_bytes, a->reused);
    return a->serve + unloaded_wait(m, a, a->cold + missed, dram);
}

/* A CTA alternates between using the SM and waiting. If together they ask for more than all of the
   SM's cycles, all slow down alike. */
static void find_rates(const ctas_memory *m, ctas_memory_sm *sm) {
    const double speed = m->ports[sm->port].speed;
    ctas_traffic traffic = {0};
    double busy = 0, busy_slope = 0;
    for (uint32_t rest = sm->kernels; rest != 0; rest &= rest - 1) {
        const int k = __builtin_ctz(rest);
        const ctas_appetite *a = &m->appetites[k];
        ctas_share *share = &sm->shares[k];
        const double missed = a->again * sm->l1_miss;
        const double l2 = a->cold + missed, dram = a->cold + missed * m->l2_miss;
        const double wait = unloaded_wait(m, a, l2, dram);
        const double inverse = 1 / (a->serve * speed + wait);
        share->rate = speed * inverse;
        const double flow = share->count * share->rate;
        const double flow_slope = share->count * wait * inverse * inverse;
        busy += flow * a->serve;
        busy_slope += flow_slope * a->serve;
        traffic.l2 += flow * l2;
        traffic.dram += flow * dram;
        traffic.l2_slope += flow_slope * l2;
        traffic.dram_slope += flow_slope * dram;
    }
    if (busy > 1) {
        const double scale = 1 / busy;
        for (uint32_t rest = sm->kernels; rest != 0; rest &= rest - 1)
            sm->shares[__builtin_ctz(rest)].rate *= scale;
        traffic.l2 *= scale;
        traffic.dram *= scale;
        traffic.l2_slope = (traffic.l2_slope - traffic.l2 * busy_slope) * scale;
        traffic.dram_slope = (traffic.dram_slope - traffic.dram * busy_slope) * scale;
    }
    sm->busy = least(busy, 1);
    sm->traffic = traffic;
}

static double drift(double now, double solved) {
    return now == solved ? 0 : least(fabs(now - solved) / most(most(now, solved), 1e-9), 1);
}

static void fill_l1(const ctas_memory *m, ctas_memory_sm *sm) {
    double capacity = INFINITY;
    for (uint32_t rest = sm->kernels; rest != 0; rest &= rest - 1)
        capacity = least(capacity, m->appetites[__builtin_ctz(rest)].l1_bytes);
    sm->l1_miss = miss_rate(capacity, sm->reused);
}

double ctas_memory_change(ctas_memory *m, uint32_t sm_id, uint32_t kernel, double change) {
    ctas_memory_sm *sm = &m->sms[sm_id];
    ctas_port *port = &m->ports[sm->port];
    const ctas_traffic before = sm->traffic;
    sm->shares[kernel].count += change;
    sm->kernels &= ~(1u << kernel);
    sm->kernels |= (uint32_t)(sm->shares[kernel].count > 0) << kernel;
    sm->reused += change * m->appetites[kernel].reused;
    m->reused += change * m->appetites[kernel].reused;
    fill_l1(m, sm);
    find_rates(m, sm);

    port->traffic.l2 += sm->traffic.l2 - before.l2;
    port->traffic.dram += sm->traffic.dram - before.dram;
    m->l2_traffic += sm->traffic.l2 - before.l2;
    m->dram_traffic += sm->traffic.dram - before.dram;

    double stale = 0;
    if (most(m->reused, m->solved_reused) > m->l2_bytes) stale = drift(m->reused, m->solved_reused);
    if (m->queueing || port->traffic.l2 > m->link_rate || m->l2_traffic > m->l2_rate ||
        m->dram_traffic > m->dram_rate) {
        stale = most(stale, drift(port->traffic.l2, port->solved.l2));
        stale = most(stale, drift(port->traffic.dram, port->solved.dram));
    }
    return stale;
}

static void add_up_traffic(ctas_memory *m) {
    for (uint32_t p = 0; p < m->port_count; p++) m->ports[p].traffic = (ctas_traffic){0};
    for (uint32_t s = 0; s < m->sm_count; s++) {
        ctas_memory_sm *sm = &m->sms[s];
        if (sm->kernels == 0) continue;
        find_rates(m, sm);
        ctas_traffic *sum = &m->ports[sm->port].traffic;
        sum->l2 += sm->traffic.l2;
        sum->dram += sm->traffic.dram;
        sum->l2_slope += sm->traffic.l2_slope;
        sum->dram_slope += sm->traffic.dram_slope;
    }
}

/* A port's use of one resource as a straight line in its speed. The true curve is concave. */
typedef struct {
    double use, slope, speed;
} tangent;

static tangent tangent_of(const ctas_port *port, bool dram) {
    const double use = dram ? port->traffic.dram : port->traffic.l2;
    const double slope = dram ? port->traffic.dram_slope : port->traffic.l2_slope;
    /* An SM that is always busy has no slope; a small one lets the search move on. */
    return (tangent){use, most(slope, 0.01 * use / port->speed), port->speed};
}

/* The most that any port may use, so that ports which want less get all they want. */
static double fair_share(const double *wanted, uint32_t count, double capacity) {
    double level = 0;
    for (uint32_t served_before = UINT32_MAX;;) {
        double left = capacity;
        uint32_t served = 0;
        for (uint32_t p = 0; p < count; p++) {
            served += wanted[p] <= level;
            left -= wanted[p] <= level ? wanted[p] : 0;
        }
        if (served == count) return INFINITY;
        if (served == served_before) return level;
        served_before = served;
        level = most(level, left / (count - served));
    }
}

/* Lowers `speeds` until no port uses more than `each`, nor all of them more than `capacity`. */
static void ration(ctas_memory *m, bool dram, double each, double capacity, double *speeds) {
    double wanted[CTAS_MAX_SMS];
    for (uint32_t p = 0; p < m->port_count; p++) {
        const tangent t = tangent_of(&m->ports[p], dram);
        wanted[p] = most(least(t.use + t.slope * (speeds[p] - t.speed), each), 0);
    }
    const double allowed = least(each, fair_share(wanted, m->port_count, capacity));
    for (uint32_t p = 0; p < m->port_count; p++) {
        const tangent t = tangent_of(&m->ports[p], dram);
        const bool bound = t.use + t.slope * (speeds[p] - t.speed) > allowed;
        /* From a flat part of the curve the tangent overshoots, even past zero. */
        const double floor_speed = t.speed * least(allowed / t.use, 1) / 4;
        if (bound)
            speeds[p] = least(speeds[p], most(t.speed + (allowed - t.use) / t.slope, floor_speed));
        m->ports[p].dram_bound = dram && bound;
    }
}

/* Newton's method from the previous solution, which is seldom far off. */
void ctas_memory_solve(ctas_memory *m) {
    m->l2_miss = miss_rate(m->l2_bytes, m->reused);
    m->solved_reused = m->reused;
    for (int iteration = 1;; iteration++) {
        add_up_traffic(m);
        double speeds[CTAS_MAX_SMS], moved = 0;
        for (uint32_t p = 0; p < m->port_count; p++) speeds[p] = 1;
        ration(m, false, m->link_rate, m->l2_rate, speeds);
        ration(m, true, INFINITY, m->dram_rate, speeds);
        for (uint32_t p = 0; p < m->port_count; p++)
            moved = most(moved, drift(speeds[p], m->ports[p].speed));
        if (moved < converged || iteration == MOST_ITERATIONS) break;
        for (uint32_t p = 0; p < m->port_count; p++) m->ports[p].speed = speeds[p];
    }
    m->queueing = false;
    m->l2_traffic = m->dram_traffic = 0;
    for (uint32_t p = 0; p < m->port_count; p++) {
        ctas_port *port = &m->ports[p];
        port->solved = port->traffic;
        m->queueing |= port->speed < 1;
        m->l2_traffic += port->traffic.l2;
        m->dram_traffic += port->traffic.dram;
    }
}

double ctas_memory_stall_share(const ctas_memory *m, uint32_t sm_id) {
    const ctas_memory_sm *sm = &m->sms[sm_id];
    const ctas_port *port = &m->ports[sm->port];
    const double in_dram = sm->traffic.dram * m->dram_latency;
    const double in_all = in_dram + (sm->traffic.l2 - sm->traffic.dram) * m->l2_latency;
    const double unloaded = in_all > 0 ? in_dram / in_all : 0;
    return port->speed * unloaded + (port->dram_bound ? 1 - port->speed : 0);
}
