/* How fast the `work` CTAs on each SM advance, given what else is resident (docs/simulator.md).
   Time is in cycles, and rates are per cycle. Nothing here knows when anything happens. */
#ifndef CTAS_SIM_MEMORY_H
#define CTAS_SIM_MEMORY_H

#include <ctas/ports.h>
#include <ctas/workload.h>

/* One CTA of a kernel. */
typedef struct {
    double serve;    /* cycles for which it needs the SM itself */
    double cold;     /* bytes read for the first time */
    double again;    /* bytes read once more, which a cache may hold */
    double reused;   /* bytes that it wants to keep in the caches */
    double per_byte; /* round trips to memory per byte: one over its bytes in flight */
    double l1_bytes; /* what its carve-out leaves of the L1 */
} ctas_appetite;

/* Bytes per cycle, and how they change with their port's `speed`. */
typedef struct {
    double l2, dram;
    double l2_slope, dram_slope;
} ctas_traffic;

/* The CTAs of one kernel on one SM. They all advance at one rate. */
typedef struct {
    double count;
    double rate; /* of each, in whole CTAs per cycle */
} ctas_share;

typedef struct {
    uint32_t kernels; /* mask of the ids with a share here */
    uint32_t port;
    double reused; /* by all its CTAs */
    double l1_miss;
    double busy; /* the part of its cycles in which it issues */
    ctas_traffic traffic;
    ctas_share shares[CTAS_MAX_KERNELS];
} ctas_memory_sm;

/* A GPC's way into the interconnect. */
typedef struct {
    double speed; /* unloaded latency over latency with queueing: at most 1 */
    bool dram_bound;
    ctas_traffic traffic;
    ctas_traffic solved; /* as it was when `speed` was found */
} ctas_port;

typedef struct {
    uint32_t sm_count, port_count;
    double l2_bytes, link_rate, l2_rate, dram_rate, l2_latency, dram_latency;
    double reused, solved_reused; /* chip-wide */
    double l2_traffic, dram_traffic;
    double l2_miss;
    bool queueing; /* some port's speed is below 1 */
    ctas_appetite appetites[CTAS_MAX_KERNELS];
    ctas_port ports[CTAS_MAX_SMS];
    ctas_memory_sm sms[CTAS_MAX_SMS];
} ctas_memory;

/* `memory` must be all zeros. */
void ctas_memory_init(ctas_memory *memory, const ctas_gpu *gpu);

ctas_appetite ctas_appetite_of(const ctas_gpu *gpu, const ctas_work *work,
                               const ctas_occupancy *occupancy);

/* Cycles that one CTA takes with the whole GPU to itself. */
double ctas_memory_alone(const ctas_memory *memory, const ctas_appetite *appetite);

/* Adds a CTA (`change` 1) or removes one (-1), and finds that SM's rates under the present state of
   what all SMs share. Returns by what part, from 0 to 1, that state may now be out of date. */
double ctas_memory_change(ctas_memory *memory, uint32_t sm, uint32_t kernel, double change);

/* Brings the shared state up to date, and with it the rates of every SM. */
void ctas_memory_solve(ctas_memory *memory);

/* Of the SM's stalls, the part that memory rather than the interconnect causes. */
double ctas_memory_stall_share(const ctas_memory *memory, uint32_t sm);

#endif
