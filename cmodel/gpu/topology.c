#include "gpu/topology.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

/* Ranks SMs `first` to `end` - 1: one SM of every pair, then the other. Returns the next rank. */
static uint32_t rank_pairs(ctas_gpu *gpu, uint32_t first, uint32_t end, uint32_t rank) {
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t sm = first + half; sm < end; sm += 2) gpu->tie_rank[sm] = (uint8_t)rank++;
    }
    return rank;
}

void ctas_topology_deal(ctas_gpu *gpu, uint32_t groups) {
    for (uint32_t sm = 0; sm < gpu->sms; sm++) gpu->gpc[sm] = (uint8_t)(sm / 2 % groups);
    rank_pairs(gpu, 0, gpu->sms, 0);
}

void ctas_topology_hopper(ctas_gpu *gpu) {
    /* Pairs are dealt in turn to the groups that still lack some. The last four pairs were never
       seen in a cluster with any other SM, so each is a group. */
    static const uint32_t PAIRS_IN_GPC[] = {4, 8, 8, 8, 8, 8, 9, 9};
    enum { GPCS = CTAS_COUNT_OF(PAIRS_IN_GPC), FIRST_LONE_SM = 124, SMS = 132 };
    /* Half of the GPCs are two steps further off, but cards differ in which: EITHER is for those
       seen both ways. Within a GPC, each pair in a run of three is one step further. */
    enum { NEAR, EITHER, FAR, PAIRS_IN_RUN = 3 };
    static const uint32_t HALF[GPCS] = {NEAR, EITHER, FAR, FAR, EITHER, NEAR, EITHER, EITHER};
    uint32_t sm = 0;
    for (uint32_t round = 0; sm < FIRST_LONE_SM; round++) {
        for (uint32_t gpc = 0; gpc < GPCS; gpc++) {
            if (round >= PAIRS_IN_GPC[gpc]) continue;
            gpu->gpc[sm] = gpu->gpc[sm + 1] = (uint8_t)gpc;
            gpu->distance[sm] = gpu->distance[sm + 1] = (uint8_t)(HALF[gpc] + round % PAIRS_IN_RUN);
            sm += 2;
        }
    }
    for (; sm < SMS; sm++) {
        gpu->gpc[sm] = (uint8_t)(GPCS + (sm - FIRST_LONE_SM) / 2);
        gpu->distance[sm] = EITHER;
    }
    rank_pairs(gpu, 0, FIRST_LONE_SM, rank_pairs(gpu, FIRST_LONE_SM, SMS, 0));
}

/* Keeps the first `count` numbers and closes the gaps between them, in order. */
static void renumber(uint8_t numbers[CTAS_GPU_MAX_SMS], uint32_t count) {
    bool used[CTAS_GPU_MAX_SMS] = {false};
    for (uint32_t sm = 0; sm < count; sm++) used[numbers[sm]] = true;
    uint8_t used_below[CTAS_GPU_MAX_SMS] = {0};
    for (size_t n = 1; n < CTAS_GPU_MAX_SMS; n++) {
        used_below[n] = (uint8_t)(used_below[n - 1] + used[n - 1]);
    }
    for (uint32_t sm = 0; sm < count; sm++) numbers[sm] = used_below[numbers[sm]];
    memset(numbers + count, 0, CTAS_GPU_MAX_SMS - count);
}

static void add_groups(ctas_gpu *gpu, uint32_t sms) {
    uint32_t sizes[CTAS_GPU_MAX_SMS] = {0};
    uint32_t groups = 0;
    uint32_t largest = 1;
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        const uint32_t size = ++sizes[gpu->gpc[sm]];
        groups += size == 1;
        if (size > largest) largest = size;
    }
    for (uint32_t sm = gpu->sms; sm < sms; sm++) {
        gpu->gpc[sm] = (uint8_t)(groups + (sm - gpu->sms) / largest);
        gpu->tie_rank[sm] = (uint8_t)sm;
        gpu->service[sm] = 100;
    }
}

void ctas_topology_resize(ctas_gpu *gpu, uint32_t sms) {
    if (sms > gpu->sms) {
        add_groups(gpu, sms);
    } else {
        renumber(gpu->gpc, sms);
        renumber(gpu->tie_rank, sms);
        memset(gpu->distance + sms, 0, CTAS_GPU_MAX_SMS - sms);
    }
    gpu->sms = sms;
}

uint32_t ctas_topology_ports(const ctas_gpu *gpu, uint8_t port_of[CTAS_GPU_MAX_SMS]) {
    uint32_t group_sizes[CTAS_GPU_MAX_SMS] = {0}, largest = 0, groups = 0;
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        const uint32_t size = ++group_sizes[gpu->gpc[sm]];
        groups += size == 1;
        if (size > largest) largest = size;
    }
    uint32_t port_of_group[CTAS_GPU_MAX_SMS] = {0}, port_sizes[CTAS_GPU_MAX_SMS] = {0}, ports = 0;
    for (uint32_t g = 0; g < groups; g++) {
        if (group_sizes[g] * 4 <= largest) continue;
        port_sizes[ports] = group_sizes[g];
        port_of_group[g] = ports++;
    }
    for (uint32_t g = 0; g < groups; g++) {
        if (group_sizes[g] * 4 > largest) continue;
        for (uint32_t p = 1; p < ports; p++)
            if (port_sizes[p] < port_sizes[port_of_group[g]]) port_of_group[g] = p;
        port_sizes[port_of_group[g]] += group_sizes[g];
    }
    for (uint32_t sm = 0; sm < gpu->sms; sm++) port_of[sm] = (uint8_t)port_of_group[gpu->gpc[sm]];
    return ports;
}

void ctas_topology_serve_evenly(ctas_gpu *gpu) {
    uint8_t port_of[CTAS_GPU_MAX_SMS];
    uint32_t sizes[CTAS_GPU_MAX_SMS] = {0};
    const uint32_t ports = ctas_topology_ports(gpu, port_of);
    for (uint32_t sm = 0; sm < gpu->sms; sm++) sizes[port_of[sm]]++;
    for (uint32_t sm = 0; sm < gpu->sms; sm++) {
        const double percent = 100.0 * gpu->sms / ports / sizes[port_of[sm]];
        gpu->service[sm] = (uint8_t)lround(fmin(fmax(percent, 1), UINT8_MAX));
    }
}
