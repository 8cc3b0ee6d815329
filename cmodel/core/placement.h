/* Picks one SM among the candidates, of which there must be at least one. */
#ifndef CTAS_CORE_PLACEMENT_H
#define CTAS_CORE_PLACEMENT_H

#include "core/rooms.h"

/* An order among SMs with equal room. */
typedef struct {
    int16_t merit[CTAS_MAX_SMS]; /* by SM: all different, from 0 to 255, and the highest wins */
    uint8_t sm[CTAS_MAX_SMS];    /* by merit */
} ctas_tie_order;

typedef struct {
    uint32_t rotor;
    ctas_tie_order by_rank; /* the lowest SM_RANK, then the lowest id */
    ctas_tie_order by_id;
} ctas_placement;

/* To be called when an SM_RANK has changed. */
void ctas_placement_rerank(ctas_placement *placement, const ctas_registers *registers);

uint32_t ctas_pick_round_robin(const ctas_smset *candidates, uint32_t rotor);
uint32_t ctas_pick_most_room(const ctas_smset *candidates, const ctas_rooms *rooms,
                             const ctas_tie_order *ties);

#endif
