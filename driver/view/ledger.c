#include "view/ledger.h"

#include "check/gauges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The least common multiple of 1 to CTAS_MAX_SLOTS. */
static const int64_t WHOLE_SM = INT64_C(144403552893600);

view_part_name view_part_name_of(view_part part) {
    static const view_part_name names[VIEW_PARTS] = {
        {"used_us", "running CTAs", "the room on the SMs that CTAs held"},
        {"tails_us", "tails", "a grid of a wave or more had no CTA left to fill the room"},
        {"small_grids_us", "small grids", "a grid was too small to fill the GPU even once"},
        {"no_fit_us", "no fit", "CTAs waited, but the next did not fit in the room that was left"},
        {"dispatch_us", "starting CTAs", "the room waited for the dispatcher to fill it"},
        {"throttle_us", "throttle", "the throttle kept waiting CTAs out"},
        {"credits_us", "credits", "the SMs with room had no credit"},
        {"latency_us", "launch latency", "no kernel ran, between one and the next that needed it"},
        {"host_us", "host", "no kernel ran, and the next had not been launched"},
        {"copies_us", "copies", "no kernel ran, and a copy had to end first"}};
    return names[part];
}

bool view_ledger_open(view_ledger *ledger, const view_steps *steps) {
    *ledger = (view_ledger){.steps = steps,
                            .accounts = calloc(steps->kernel_count, sizeof *ledger->accounts)};
    return ledger->accounts != NULL;
}

void view_ledger_close(view_ledger *ledger) {
    free(ledger->accounts);
}

static void take(view_ledger *ledger, uint32_t sm, int64_t share) {
    int64_t *taken = &ledger->taken[sm];
    ledger->full -= *taken < WHOLE_SM ? *taken : WHOLE_SM;
    *taken += share;
    ledger->full += *taken < WHOLE_SM ? *taken : WHOLE_SM;
}

void view_ledger_starts(view_ledger *ledger, const ctas_stay *stay) {
    view_account *account = &ledger->accounts[stay->kernel];
    if (account->peak == 0) {
        ledger->shares[stay->id] = WHOLE_SM / ledger->steps->at[stay->kernel].ctas_per_sm;
        ledger->open[ledger->open_count++] = stay->kernel;
        ledger->running |= 1u << stay->id;
        account->shortest_us = INFINITY;
    }
    ledger->present += account->resident == 0;
    if (++account->resident > account->peak) account->peak++;
    take(ledger, stay->sm, ledger->shares[stay->id]);
}

/* Idle room is charged to the youngest open kernel. One that started before it and is still open
   ran through all of that time and ends later, so it takes the charge over. */
static void close_kernel(view_ledger *ledger, uint32_t kernel) {
    uint32_t *open = ledger->open, at = 0;
    while (open[at] != kernel) at++;
    memmove(open + at, open + at + 1, (--ledger->open_count - at) * sizeof *open);
    view_account *account = &ledger->accounts[kernel];
    if (at == 0) {
        const view_step *step = &ledger->steps->at[kernel];
        ledger->parts[step->launched < step->wave ? VIEW_LOST_SMALL_GRIDS : VIEW_LOST_TAILS] +=
            account->tail_us;
        return;
    }
    view_account *heir = &ledger->accounts[open[at - 1]];
    heir->tail_us += account->tail_us;
    heir->tail_clock_us += account->tail_clock_us;
    account->tail_us = account->tail_clock_us = 0;
}

void view_ledger_ends(view_ledger *ledger, const ctas_stay *stay) {
    view_account *account = &ledger->accounts[stay->kernel];
    const double us = stay->end_us - stay->start_us;
    account->cta_us += us;
    if (us < account->shortest_us) account->shortest_us = us;
    if (us > account->longest_us) account->longest_us = us;
    ledger->present -= --account->resident == 0;
    take(ledger, stay->sm, -ledger->shares[stay->id]);
    ledger->refilling += ledger->shares[stay->id];
    if (++account->ended < ledger->steps->at[stay->kernel].launched) return;
    ledger->running &= ~(1u << stay->id);
    close_kernel(ledger, stay->kernel);
}

void view_ledger_retires(view_ledger *ledger, const ctas_stay *stay) {
    ledger->refilling -= ledger->shares[stay->id];
}

static view_part part_of(uint8_t why) {
    switch (why) {
    case CTAS_WHY_RESOURCES: return VIEW_LOST_NO_FIT;
    case CTAS_WHY_THROTTLE: return VIEW_LOST_THROTTLE;
    case CTAS_WHY_CREDITS: return VIEW_LOST_CREDITS;
    default: return VIEW_LOST_DISPATCH;
    }
}

static uint32_t head_of(const ctas_checker *checker, uint32_t ready) {
    uint32_t id = (uint32_t)__builtin_ctz(ready);
    for (uint32_t ahead; ready != 1u << id && (ahead = ctas_gauge_kernel(checker, id).ahead) != 0;)
        id = (uint32_t)__builtin_ctz(ahead);
    return id;
}

void view_ledger_passes(view_ledger *ledger, const ctas_stretch *stretch) {
    if (ledger->open_count == 0) return;
    const int64_t whole = WHOLE_SM * ledger->steps->gpu->sms, room = whole - ledger->full;
    const double us = stretch->to_us - stretch->from_us, us_per_unit = us / (double)whole;
    ledger->parts[VIEW_USED] += (double)ledger->full * us_per_unit;
    ledger->busy_us += us;
    ledger->overlap_us += ledger->present > 1 ? us : 0;
    if (room == 0) return;

    const uint32_t ready = ctas_gauge_ready(stretch->checker);
    if (ready == 0) {
        view_account *youngest = &ledger->accounts[ledger->open[ledger->open_count - 1]];
        youngest->tail_us += (double)room * us_per_unit;
        youngest->tail_clock_us += us;
        return;
    }
    const view_part part = part_of(stretch->why);
    const int64_t coming =
        part == VIEW_LOST_DISPATCH || ledger->refilling > room ? room : ledger->refilling;
    ledger->parts[part] += (double)(room - coming) * us_per_unit;
    ledger->parts[VIEW_LOST_DISPATCH] += (double)coming * us_per_unit;
    ledger->accounts[stretch->kernels[head_of(stretch->checker, ready)]].dispatch_us +=
        (double)coming * us_per_unit;
}
