#include "core/placement.h"

#include <string.h>

enum { RANKS = 256, MERIT_BITS = 8, TOP_MERIT = CTAS_MAX_SMS - 1 };

static void put_in_order(ctas_tie_order *ties, uint32_t sm, uint32_t position) {
    ties->merit[sm] = (int16_t)(TOP_MERIT - position);
    ties->sm[TOP_MERIT - position] = (uint8_t)sm;
}

/* A counting sort, which keeps SMs of equal rank in the order of their ids. */
void ctas_placement_rerank(ctas_placement *placement, const ctas_registers *registers) {
    const uint32_t *rank = &registers->at[CTAS_REG_SM_RANK];
    uint32_t sms = registers->at[CTAS_REG_BUILD_SMS];
    uint32_t position[RANKS + 1] = {0};
    for (uint32_t sm = 0; sm < sms; sm++) position[rank[sm] + 1]++;
    for (uint32_t r = 1; r < RANKS; r++) position[r] += position[r - 1];
    for (uint32_t sm = 0; sm < sms; sm++) {
        put_in_order(&placement->by_rank, sm, position[rank[sm]]++);
        put_in_order(&placement->by_id, sm, sm);
    }
}

uint32_t ctas_pick_round_robin(const ctas_smset *candidates, uint32_t rotor) {
    ctas_smset onward = smset_without(*candidates, smset_below(rotor));
    return smset_first(smset_empty(onward) ? candidates : &onward);
}

/* Most room compares eight SMs at a time, by a score that has the room above the merit. */
enum { LANES = 8 };
typedef int16_t lanes __attribute__((vector_size(LANES * sizeof(int16_t))));

static lanes load(const int16_t *values) {
    lanes loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static lanes greater(lanes a, lanes b) {
    for (uint32_t i = 0; i < LANES; i++) a[i] = (int16_t)(a[i] > b[i] ? a[i] : b[i]);
    return a;
}

/* The scores of the SMs from `first` on; 0 for those that are not in the low bits of `members`. */
static lanes scores(const ctas_rooms *rooms, const ctas_tie_order *ties, uint32_t first,
                    uint64_t members) {
    const lanes bit = {1, 2, 4, 8, 16, 32, 64, 128};
    lanes is_member = (bit & (int16_t)(members & UINT8_MAX)) == bit;
    return is_member & (load(&rooms->room[first]) << MERIT_BITS | load(&ties->merit[first]));
}

uint32_t ctas_pick_most_room(const ctas_smset *candidates, const ctas_rooms *rooms,
                             const ctas_tie_order *ties) {
    lanes best = {0};
    for (uint32_t word = 0; word < SMSET_WORDS; word++) {
        uint32_t first = word * SMSET_WORD_BITS;
        for (uint64_t members = candidates->word[word]; members != 0; members >>= LANES) {
            best = greater(best, scores(rooms, ties, first, members));
            first += LANES;
        }
    }
    int16_t top = 0;
    for (uint32_t i = 0; i < LANES; i++) top = (int16_t)(best[i] > top ? best[i] : top);
    return ties->sm[top & TOP_MERIT];
}
