/* Limits on the CTAs that an SM holds: one for all, or a search driven by stall samples. The
   search's fields are named as in docs/contract.md. */
#ifndef CTAS_CORE_THROTTLE_H
#define CTAS_CORE_THROTTLE_H

#include "core/resources.h"
#include "core/smset.h"

typedef struct {
    /* The SMs that THROTTLE's limit closes to new CTAs. One with all NumSlots in use may be
       missing, since it has no room anyway. */
    ctas_smset closed;

    uint8_t limit[CTAS_MAX_SMS];
    uint8_t kept[CTAS_MAX_SMS]; /* the limits under which progress was best */
    uint32_t base;              /* progress before the first step; 0 until then */
    uint32_t best;
    uint32_t age; /* samples of the warm-up so far */
    bool settled; /* the window now running began under these limits */
    bool holding; /* the search is over until progress drifts */
} ctas_throttle;

/* To be called when the CTAs that an SM holds have changed. */
static inline void throttle_track(ctas_throttle *throttle, const ctas_registers *registers,
                                  uint32_t sm, uint32_t resident) {
    uint32_t mode = registers->at[CTAS_REG_THROTTLE];
    if (mode == CTAS_THROTTLE_OFF) return;
    uint32_t limit =
        mode == CTAS_THROTTLE_STATIC ? registers->at[CTAS_REG_STATIC_LIMIT] : throttle->limit[sm];
    smset_put(&throttle->closed, sm, resident >= limit);
}

/* To be called when THROTTLE, STATIC_LIMIT or the limits have changed. */
void ctas_throttle_track_all(ctas_throttle *throttle, const ctas_registers *registers,
                             const ctas_sm *sms);

/* Takes effect at once. */
void ctas_throttle_restart(ctas_throttle *throttle, const ctas_registers *registers);

/* Takes the sample at the ports. `ready` says that some kernel is. True if limits may have
   moved. They take effect with the next ctas_throttle_track_all(). */
bool ctas_throttle_sample(ctas_throttle *throttle, const ctas_registers *registers,
                          const ctas_sm *sms, const ctas_inputs *in, bool ready);

#endif
