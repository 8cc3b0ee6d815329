/* Every SM's room for one kernel, kept from cycle to cycle. This is only a cache of sm_room():
   SMs that change are noted in a journal, and a kernel catches up with it when it is wanted. */
#ifndef CTAS_CORE_ROOMS_H
#define CTAS_CORE_ROOMS_H

#include "core/resources.h"
#include "core/smset.h"

/* The latest changes. A kernel that is further behind does better to look at every SM. */
enum { JOURNAL_LENGTH = CTAS_MAX_SMS };

typedef struct {
    uint64_t changes; /* since reset */
    uint8_t sm[JOURNAL_LENGTH];
} ctas_journal;

typedef struct {
    ctas_smset some; /* the SMs below SM_COUNT whose room is not 0 */
    uint64_t seen;   /* the journal's `changes` when this was last right */
    int16_t room[CTAS_MAX_SMS];
} ctas_rooms;

static inline void journal_note(ctas_journal *journal, uint32_t sm) {
    journal->sm[journal->changes++ % JOURNAL_LENGTH] = (uint8_t)sm;
}

/* The SM that changed last; any SM, if none has. */
static inline uint32_t journal_latest(const ctas_journal *journal) {
    return journal->sm[(journal->changes - 1) % JOURNAL_LENGTH];
}

/* For a new kernel: makes the next update look at every SM. */
static inline void rooms_forget(ctas_rooms *rooms, const ctas_journal *journal) {
    rooms->seen = journal->changes - JOURNAL_LENGTH;
}

static inline void rooms_put(ctas_rooms *rooms, uint32_t sm, uint32_t room) {
    rooms->room[sm] = (int16_t)room;
    smset_put(&rooms->some, sm, room != 0);
}

/* Brings the rooms up to date. */
void ctas_rooms_update(ctas_rooms *rooms, const ctas_journal *journal, const ctas_sm *sms,
                       const ctas_footprint *need, const ctas_registers *registers);

/* Notes that an SM took a CTA of this kernel, whose rooms were up to date and stay so.

   Its room falls by exactly one. The carve-out in force stays or becomes the kernel's own, and the
   next CTA's warps continue the rotation. The pointer skips a partition only after a multiple of 4
   warps, and such CTAs load all partitions alike wherever they start. */
static inline void rooms_take_one(ctas_rooms *rooms, ctas_journal *journal, uint32_t sm) {
    rooms_put(rooms, sm, (uint32_t)rooms->room[sm] - 1);
    journal_note(journal, sm);
    rooms->seen = journal->changes;
}

#endif
