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

/* Warp slots and register units by partition. With P < 4 partitions, entry p repeats entry
   p mod P, so that no loop depends on P. */
typedef struct {
    uint16_t warps[CTAS_MAX_PARTITIONS];
    uint16_t regs[CTAS_MAX_PARTITIONS];
} ctas_partitions;

/* One CTA of a kernel. */
typedef struct {
    ctas_partitions dealt[CTAS_MAX_PARTITIONS]; /* by the SM's `next` when it arrives */
    uint16_t shared;
    uint16_t carveout;
    uint8_t barriers;
    uint8_t cluster_slots; /* 1 or 0 */
    uint8_t advance;       /* of the SM's `next` */
    ctas_divisor per_warps, per_regs, per_shared, per_barriers;
} ctas_footprint;

/* What an SM's CTAs use; all zero is an empty SM, whatever the capacity. */
typedef struct {
    ctas_partitions used;
    uint32_t slots; /* one bit for each slot in use */
    uint16_t shared;
    uint16_t setting; /* the size of its shared memory; meaningless while it is empty */
    uint8_t resident;
    uint8_t barriers;
    uint8_t cluster_slots;
    uint8_t next; /* mod 4, the partition that gets the next warp */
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
    uint32_t size = sm->resident == 0 ? need->carveout : sm->setting;
    if (size < need->carveout) return 0;

    uint32_t room = registers->at[CTAS_REG_SLOT_COUNT] - sm->resident;
    uint32_t free_barriers = registers->at[CTAS_REG_BARRIERS] - sm->barriers;
    room = least(room, times_it_fits(free_barriers, need->per_barriers));
    room = least(room, times_it_fits(size - sm->shared, need->per_shared));
    if (need->cluster_slots != 0) {
        room = least(room, registers->at[CTAS_REG_CLUSTER_SLOTS] - sm->cluster_slots);
    }
    return least(room, times_it_fits(sm_warp_room(sm, need, registers), need->per_warps));
}

/* Adds one CTA to the SM's counters if `sign` is 1, and takes it off if that is -1. */
static inline void sm_count(ctas_sm *restrict sm, const ctas_footprint *restrict need,
                            uint32_t first_partition, int sign) {
    const ctas_partitions *dealt = &need->dealt[first_partition];
    for (uint32_t p = 0; p < CTAS_MAX_PARTITIONS; p++) {
        sm->used.warps[p] = (uint16_t)(sm->used.warps[p] + sign * dealt->warps[p]);
        sm->used.regs[p] = (uint16_t)(sm->used.regs[p] + sign * dealt->regs[p]);
    }
    sm->shared = (uint16_t)(sm->shared + sign * need->shared);
    sm->resident = (uint8_t)(sm->resident + sign);
    sm->barriers = (uint8_t)(sm->barriers + sign * need->barriers);
    sm->cluster_slots = (uint8_t)(sm->cluster_slots + sign * need->cluster_slots);
}

/* Takes a CTA for which the SM has room, and returns its slot. Its first warp goes to the
   partition that `next` names before the call. */
static inline uint32_t sm_debit(ctas_sm *sm, const ctas_footprint *need) {
    uint32_t slot = (uint32_t)__builtin_ctz(~sm->slots);
    sm->slots |= UINT32_C(1) << slot;
    if (sm->resident == 0) sm->setting = need->carveout;
    sm_count(sm, need, sm->next, 1);
    sm->next = (uint8_t)((sm->next + need->advance) % CTAS_MAX_PARTITIONS);
    return slot;
}

static inline void sm_refund(ctas_sm *sm, const ctas_footprint *need, uint32_t slot,
                             uint32_t first_partition) {
    sm->slots &= ~(UINT32_C(1) << slot);
    sm_count(sm, need, first_partition, -1);
}

#endif
