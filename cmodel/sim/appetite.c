#include "sim/appetite.h"

/* Without a profile, a CTA's use of its SM is taken to be smooth: it waits this part of it. */
static const double smooth_wait = 0.02;

/* Misses on their way hold lines of the L1, and can fill this part of it. */
static const double l1_for_misses = 0.8;

ctas_profile ctas_profile_of_work(const ctas_gpu *gpu, const ctas_work *work, uint32_t warps) {
    const double in_flight = warps * gpu->warp_bytes_in_flight;
    const double reread = work->bytes - work->footprint;
    const double l1_us = work->bytes / gpu->l1_bytes_per_clock / gpu->clock_mhz;
    const double kept = fmin(work->footprint, fmax(reread, in_flight));
    return (ctas_profile){.issue_us = work->compute_us,
                          .issue_wait_us = smooth_wait * work->compute_us,
                          .l1_us = l1_us,
                          .l1_wait_us = smooth_wait * l1_us,
                          .l2_bytes = work->footprint,
                          .dram_bytes = work->footprint,
                          .trips = work->bytes > 0 ? fmax(work->footprint / in_flight, 1) : 0,
                          .reread_bytes = reread,
                          .reread_trips = reread / in_flight,
                          .l1_set = kept,
                          .l2_set = kept,
                          .cliff = 2};
}

/* Data that is read in cycles, under random replacement, hits at about (capacity / wanted)^2. */
static double miss_rate(double capacity, double wanted, double cliff) {
    return wanted <= capacity ? 0 : 1 - pow(capacity / wanted, cliff);
}

ctas_customer ctas_customer_of(const ctas_gpu *gpu, const ctas_profile *p,
                               const ctas_surroundings *around) {
    const bool rereads = p->reread_bytes > 0;
    const double l1_miss = rereads ? miss_rate(around->l1_bytes, around->l1_wanted, p->cliff) : 0;
    const double l2_miss = l1_miss > 0 ? miss_rate(gpu->l2_bytes, around->l2_wanted, 2) : 0;
    const double l2_bytes = fmax(p->l2_bytes, p->dram_bytes) + p->reread_bytes * l1_miss;
    const double dram_bytes = p->dram_bytes + p->reread_bytes * l1_miss * l2_miss;

    /* A trip waits for its slowest load, so it meets DRAM more often than a byte does. */
    const double trips = l2_bytes > 0 ? fmax(p->trips + p->reread_trips * l1_miss, 1e-3) : 0;
    const double from_dram = l2_bytes > 0 ? dram_bytes / l2_bytes : 0;
    const double dram_trips = trips * sqrt(from_dram);
    const double dram_extra_ns = gpu->dram_latency_ns - gpu->l2_latency_ns;
    const double held = l2_bytes * gpu->l2_latency_ns + dram_bytes * dram_extra_ns;
    const double rank = around->outranks ? gpu->oldest_first : 1;

    /* In nanoseconds, since GB/s are bytes per nanosecond. */
    const double use[CTAS_QUEUES] = {
        [CTAS_QUEUE_ISSUE] = p->issue_us * 1000,
        [CTAS_QUEUE_L1] = p->l1_us * 1000,
        [CTAS_QUEUE_FILL] =
            fmax(l2_bytes / gpu->sm_gbps, held / (l1_for_misses * fmax(around->l1_bytes, 4096))),
        [CTAS_QUEUE_LINK] = l2_bytes / gpu->gpc_gbps,
        [CTAS_QUEUE_L2] = l2_bytes / gpu->l2_gbps,
        [CTAS_QUEUE_DRAM] = dram_bytes / gpu->dram_gbps,
        [CTAS_QUEUE_BANKS] = dram_bytes / gpu->dram_gbps / 3};
    const double wait[CTAS_QUEUES] = {
        [CTAS_QUEUE_ISSUE] = fmax(p->issue_wait_us, 1e-4 * p->issue_us) * 1000 / rank,
        [CTAS_QUEUE_L1] = fmax(p->l1_wait_us, 1e-4 * p->l1_us) * 1000 / rank,
        [CTAS_QUEUE_FILL] = trips * gpu->sm_wait_ns,
        [CTAS_QUEUE_LINK] = trips * gpu->l2_wait_ns / around->service,
        [CTAS_QUEUE_L2] = trips * gpu->l2_wait_ns / around->service,
        [CTAS_QUEUE_DRAM] = dram_trips * gpu->dram_wait_ns / around->service,
        [CTAS_QUEUE_BANKS] = dram_trips * fmax(2 * p->loaded_ns, 1)};
    const double fixed_ns =
        p->latency_us * 1000 + trips * gpu->l2_latency_ns + dram_trips * dram_extra_ns;

    const double ghz = gpu->clock_mhz / 1000;
    ctas_customer customer = {.fixed = fmax(fixed_ns * ghz, 1)};
    for (int q = 0; q < CTAS_QUEUES; q++) {
        customer.use[q] = use[q] * ghz;
        customer.wait[q] = wait[q] * ghz;
    }
    return customer;
}
