/* One kernel's credits, which bound how many of its CTAs each SM gets in all. */
#ifndef CTAS_CORE_CREDITS_H
#define CTAS_CORE_CREDITS_H

#include "core/smset.h"

typedef struct {
    bool limited; /* if not, the other fields mean nothing */
    uint32_t global;
    uint32_t reserve;
    ctas_smset with_local;    /* local > 0 */
    ctas_smset above_reserve; /* local > reserve */
    uint32_t local[CTAS_MAX_SMS];
} ctas_credits;

/* From the launch at the ports. */
static inline void credits_grant(ctas_credits *credits, const ctas_inputs *in) {
    credits->limited = in->launch_credits;
    if (!credits->limited) return;

    uint32_t local = in->launch_local;
    credits->global = in->launch_global;
    credits->reserve = in->launch_reserve;
    credits->with_local = smset_below(local > 0 ? CTAS_MAX_SMS : 0);
    credits->above_reserve = smset_below(local > credits->reserve ? CTAS_MAX_SMS : 0);
    for (uint32_t sm = 0; sm < CTAS_MAX_SMS; sm++) credits->local[sm] = local;
}

/* The SMs that have a credit. */
static inline ctas_smset credits_holders(const ctas_credits *credits) {
    return credits->global > 0 ? credits->with_local : credits->above_reserve;
}

/* An overdraft or a part-placed cluster spends what is not there, so both counts stop at 0. */
static inline void credits_spend(ctas_credits *credits, uint32_t sm) {
    uint32_t local = credits->local[sm];
    if (local <= credits->reserve && credits->global > 0) credits->global--;
    if (local > 0) local--;
    credits->local[sm] = local;
    smset_put(&credits->with_local, sm, local > 0);
    smset_put(&credits->above_reserve, sm, local > credits->reserve);
}

#endif
