#include "view/tails.h"

#include <math.h>

/* Another grid mends a tail only if the kernel ran in waves: it soon had the whole GPU, its CTAs
   stayed in step, and the room that it left is about what the missing CTAs of its last wave would
   take. */
static bool ran_in_waves(const view_step *step, const view_account *account, double crowded_us) {
    if (step->launched < step->wave) return false;
    const double mean_us = account->cta_us / step->launched;
    const double drift_us =
        (account->longest_us - account->shortest_us) * sqrt((double)step->launched / step->wave);
    const uint32_t last = step->launched % step->wave;
    const double missing_us = mean_us * (step->wave - last) / step->wave;
    return last != 0 && account->peak >= 0.95 * step->wave && crowded_us < 0.3 * missing_us &&
           drift_us < 0.5 * mean_us && fabs(account->tail_us - missing_us) < 0.35 * missing_us;
}

/* Of one wave, the longest CTA's lead over the mean is idle time; of several, it is the least. */
static bool has_stragglers(const view_step *step, const view_account *account) {
    const double mean_us = account->cta_us / step->launched;
    const double filled = fmin(1, (double)step->launched / step->wave);
    return account->longest_us > 1.25 * mean_us &&
           (account->longest_us - mean_us) * filled > 0.5 * account->tail_us;
}

static view_cause cause_of_tail(const view_step *step, const view_account *account,
                                double crowded_us) {
    if (ran_in_waves(step, account, crowded_us)) return VIEW_PARTIAL_WAVE;
    if (has_stragglers(step, account)) return VIEW_UNEVEN_CTAS;
    return step->launched < step->wave ? VIEW_SMALL_GRID : VIEW_TAIL;
}

void view_tails_explain(const view_ledger *ledger, const double *crowded_us,
                        view_findings *findings) {
    for (uint32_t k = 0; k < ledger->steps->kernel_count; k++) {
        const view_step *step = &ledger->steps->at[k];
        const view_account *account = &ledger->accounts[k];
        /* Its author chose how much room it takes. */
        if (ctas_workload_kernel(ledger->steps->workload, k)->persistent > 0) continue;
        view_findings_add(findings,
                          (view_finding){.cause = cause_of_tail(step, account, crowded_us[k]),
                                         .kernel = k,
                                         .other = VIEW_NO_STEP,
                                         .us = account->tail_us});
        /* Every kernel takes time to fill the GPU once; only more than that is worth a word.
           Room that a throttle or a neighbour keeps from it says nothing of its CTAs. */
        if (step->launched > step->wave && crowded_us[k] < account->dispatch_us &&
            account->dispatch_us > 0.1 * account->cta_us / step->wave)
            view_findings_add(findings, (view_finding){.cause = VIEW_SHORT_CTAS,
                                                       .kernel = k,
                                                       .other = VIEW_NO_STEP,
                                                       .us = account->dispatch_us});
    }
}
