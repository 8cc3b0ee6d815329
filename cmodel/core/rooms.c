#include "core/rooms.h"

static void update_all(ctas_rooms *rooms, const ctas_sm *sms, const ctas_footprint *need,
                       const ctas_registers *registers) {
    /* Most kernels start on an idle GPU, and all empty SMs have the same room. */
    const ctas_sm empty = {0};
    uint32_t empty_room = sm_room(&empty, need, registers);
    uint32_t count = registers->at[CTAS_REG_SM_COUNT];
    for (uint32_t sm = 0; sm < CTAS_MAX_SMS; sm++) rooms->room[sm] = (int16_t)empty_room;
    rooms->some = smset_below(empty_room != 0 ? count : 0);

    for (uint32_t sm = 0; sm < count; sm++) {
        if (sms[sm].used.ctas != 0) rooms_put(rooms, sm, sm_room(&sms[sm], need, registers));
    }
}

void ctas_rooms_update(ctas_rooms *rooms, const ctas_journal *journal, const ctas_sm *sms,
                       const ctas_footprint *need, const ctas_registers *registers) {
    if (journal->changes - rooms->seen >= registers->at[CTAS_REG_SM_COUNT]) {
        update_all(rooms, sms, need, registers);
    } else {
        for (uint64_t change = rooms->seen; change != journal->changes; change++) {
            uint32_t sm = journal->sm[change % JOURNAL_LENGTH];
            rooms_put(rooms, sm, sm_room(&sms[sm], need, registers));
        }
    }
    rooms->seen = journal->changes;
}
