/* Asks the C reference model, at its ports, whether it would have issued a block that a CTA took.
 */
#ifndef CTAS_RUNTIME_REFEREE_H
#define CTAS_RUNTIME_REFEREE_H

#include <ctas/dispatcher.h>
#include <ctas/launch.h>

typedef struct {
    ctas_dispatcher *model;
    ctas_inputs in;
    const ctas_block_record *slots[CTAS_MAX_SLOTS]; /* of the SM that is being heard */
} referee;

ctas_status referee_open(referee *self, const ctas_launch *how, uint32_t blocks, ctas_error *error);
void referee_close(referee *self);

/* Takes each SM's blocks together, in the order of their starts. Returns why the model refuses this
   one, or NULL. */
const char *referee_hear(referee *self, const ctas_block_record *block);

#endif
