/* What one SM holds, what one CTA needs, and how many more CTAs fit. */
#ifndef CTAS_CORE_RESOURCES_H
#define CTAS_CORE_RESOURCES_H

#include "core/registers.h"

/* Division by a need, as a multiplication: exact for supplies and needs below 2^16. */
typedef struct {
    uint64_t reciprocal; /* of the need, times 2^32; 0 for a need of 0 */
    uint64_t unbounded;  /* for a need of 0, more than any room, times 2^32; else 0 */
} ctas_divisor;

static inline uint32_t times_it_fits(uint32_t supply, ctas_divisor need) {
    return (uint32_t)((supply * need.reciprocal + need.unbounded) >> 32);
}

enum { USAGE_COUNTERS = 2 * CTAS_MAX_PARTITIONS + 4 };

/* Resources taken, by one CTA or by all on an SM. */
typedef union {
    struct {
        /* With P < 4 partitions, entry p repeats entry p mod P, so that no loop depends on P. */
        uint16_t warps[CTAS_MAX_PARTITIONS];
        uint16_t regs[CTAS_MAX_PARTITIONS];
        uint16_t ctas;
        uint16_t shared;
        uint16_t barriers;
        uint16_t cluster_slots;
    };
    uint16_t counter[USAGE_COUNTERS];
} ctas_usage;

_Static_assert(sizeof(ctas_usage) == USAGE_COUNTERS * sizeof(uint16_t), "count every resource");

/* One CTA of a kernel. */
typedef struct {
    ctas_usage takes[CTAS_MAX_PARTITIONS]; /* by the SM's `next` when it arrives */
    uint16_t carveout;
    uint8_t advance; /* of the SM's `next` */
    bool clustered;
    ctas_divisor per_warps, per_regs, per_shared, per_barriers;
} ctas_footprint;

/* All zero is an empty SM, whatever its capacity. */
typedef struct {
    ctas_usage used;
    uint32_t slots;   /* one bit for each slot in use */
    uint16_t setting; /* the size of its shared memory; meaningless while it is empty */
    uint16_t next;    /* mod 4, the partition that gets the next warp */
} ctas_sm;

/* The CTA in a slot: enough to give back what it took. */
typedef struct {
    uint8_t kernel;
    uint8_t first_partition;
} ctas_tenant;

/* Of the launch at the ports. It holds while the kernel is live, as the IDLE registers do. */
void ctas_footprint_of(ctas_footprint *need, const ctas_inputs *in,
                       const ctas_registers *registers);

static inline uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* How many warps can be dealt in rotation before one meets a full partition. */
static inline uint32_t sm_warp_room(const ctas_sm *sm, const ctas_footprint *need,
                                    const ctas_registers *registers) {
    uint32_t partitions = UINT32_C(1) << registers->at[CTAS_REG_PARTITIONS_LOG2];
    uint32_t warps = UINT32_MAX;
#pragma GCC unroll 4
    for (uint32_t p = 0; p < CTAS_MAX_PARTITIONS; p++) {
        uint32_t free_warps = registers->at[CTAS_REG_PARTITION_WARPS] - sm->used.warps[p];
        uint32_t free_regs = registers->at[CTAS_REG_PARTITION_REGS] - sm->used.regs[p];
        uint32_t fit = least(free_warps, times_it_fits(free_regs, need->per_regs));
        uint32_t dealt_before = (p - sm->next) & (partitions - 1);
        warps = least(warps, fit * partitions + dealt_before);
    }
    return warps;
}

/* The contract's room: how many more such CTAs the SM could take. */
static inline uint32_t sm_room(const ctas_sm *sm, const ctas_footprint *need,
                               const ctas_registers *registers) {
    uint32_t size = sm->used.ctas == 0 ? need->carveout : sm->setting;
    if (size < need->carveout) return 0;

    uint32_t room = registers->at[CTAS_REG_SLOT_COUNT] - sm->used.ctas;
    uint32_t free_barriers = registers->at[CTAS_REG_BARRIERS] - sm->used.barriers;
    room = least(room, times_it_fits(free_barriers, need->per_barriers));
    room = least(room, times_it_fits(size - sm->used.shared, need->per_shared));
    if (need->clustered) {
        room = least(room, registers->at[CTAS_REG_CLUSTER_SLOTS] - sm->used.cluster_slots);
    }
    return least(room, times_it_fits(sm_warp_room(sm, need, registers), need->per_warps));
}

/* Takes a CTA for which the SM has room, and returns its slot. Its first warp goes to the
   partition that `next` names before the call. */
static inline uint32_t sm_debit(ctas_sm *sm, const ctas_footprint *need) {
    uint32_t slot = (uint32_t)__builtin_ctz(~sm->slots);
    if (sm->slots == 0) sm->setting = need->carveout;
    sm->slots |= UINT32_C(1) << slot;

    const ctas_usage takes = need->takes[sm->next];
#pragma GCC unroll 12
    for (uint32_t i = 0; i < USAGE_COUNTERS; i++) sm->used.counter[i] += takes.counter[i];
    sm->next = (uint16_t)((sm->next + need->advance) % CTAS_MAX_PARTITIONS);
    return slot;
}

static inline void sm_refund(ctas_sm *sm, const ctas_footprint *need, uint32_t slot,
                             uint32_t first_partition) {
    sm->slots &= ~(UINT32_C(1) << slot);
    const ctas_usage took = need->takes[first_partition];
#pragma GCC unroll 12
    for (uint32_t i = 0; i < USAGE_COUNTERS; i++) sm->used.counter[i] -= took.counter[i];
}

#endif
