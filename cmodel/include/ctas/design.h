/* Describes a dispatcher that has only a part of the contract (docs/own-dispatcher.md), so that the
   checker and the random stimulus leave the rest out. */
#ifndef CTAS_DESIGN_H
#define CTAS_DESIGN_H

#include <ctas/ports.h>

/* Start from zeros. */
typedef struct {
    uint32_t features;  /* CTAS_HAS_ bits */
    uint32_t most_ctas; /* in a grid; 0 for no bound */

    /* One SM after reset, each within its register's range; 0 leaves that resource out. If `warps`
       is 0, all five are as in the contract. */
    uint32_t partitions_log2;
    uint32_t warps; /* per partition */
    uint32_t regs;  /* per partition */
    uint32_t shared;
    uint32_t barriers;
} ctas_design;

#endif
