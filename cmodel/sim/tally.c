#include "sim/tally.h"

#include "io/entries.h"

#include <string.h>

void ctas_tally_kernel_start(ctas_tally *t, uint32_t position, ctas_cycle ready, ctas_cycle now) {
    if (!t->started) {
        t->started = true;
        t->origin = t->last_end = now;
        memset(t->why, 0, sizeof t->why);
    }
    if (t->open++ == 0 && t->last_end < now) t->gaps += now - t->last_end;
    t->result->kernels[position].ready_us = ctas_tally_us(t, ready);
    t->result->kernels[position].start_us = ctas_tally_us(t, now);
}

void ctas_tally_kernel_end(ctas_tally *t, uint32_t position, ctas_cycle end) {
    t->open--;
    t->last_end = ctas_later(t->last_end, end);
    t->result->kernels[position].end_us = ctas_tally_us(t, end);
}

/* The origin may not be known yet, so the result holds cycles until the run ends. */
void ctas_tally_copy(ctas_tally *t, const ctas_workload *workload, size_t position,
                     ctas_cycle ready, ctas_cycle start, ctas_cycle end) {
    t->result->copies[position] = (ctas_copy_result){(double)ready, (double)start, (double)end};
    t->copies++;
    if (!ctas_copy_extends_makespan(ctas_workload_copy(workload, position))) return;
    t->first_copy_start = t->extended ? ctas_earlier(t->first_copy_start, start) : start;
    t->last_copy_end = ctas_later(t->last_copy_end, end);
    t->extended = true;
}

/* Returns the cycles that copies add before the first CTA and after the last. */
static ctas_cycle finish_copies(const ctas_tally *t) {
    for (size_t c = 0; c < t->result->copy_count; c++) {
        ctas_copy_result *copy = &t->result->copies[c];
        *copy = (ctas_copy_result){ctas_tally_us(t, (ctas_cycle)copy->ready_us),
                                   ctas_tally_us(t, (ctas_cycle)copy->start_us),
                                   ctas_tally_us(t, (ctas_cycle)copy->end_us)};
    }
    if (!t->extended) return 0;
    return t->origin - ctas_earlier(t->origin, t->first_copy_start) +
           ctas_later(t->last_end, t->last_copy_end) - t->last_end;
}

/* Gives `cycles`, or as many of them as are left. */
static double allot_us(const ctas_tally *t, ctas_cycle *left, ctas_cycle cycles) {
    cycles = ctas_earlier(cycles, *left);
    *left -= cycles;
    return (double)cycles / t->gpu->clock_mhz;
}

void ctas_tally_finish(ctas_tally *t) {
    ctas_result *result = t->result;
    const ctas_cycle only_copies = finish_copies(t);
    const ctas_cycle makespan = t->last_end - t->origin + only_copies;
    result->makespan_us = (double)makespan / t->gpu->clock_mhz;
    if (makespan > 0)
        result->occupancy = t->warp_cycles / (double)makespan / t->gpu->sms / t->gpu->warps_per_sm;
    for (size_t s = 0; s < result->sm_count; s++)
        result->sms[s] =
            (ctas_sm_result){t->sms[s].ctas, (double)t->sms[s].busy / t->gpu->clock_mhz};

    /* The dispatcher runs a few cycles ahead of the SMs, so a part can reach into a gap. */
    ctas_cycle left = makespan;
    ctas_dispatch_time *time = &result->time;
    time->gaps_us = allot_us(t, &left, t->gaps + only_copies);
    time->issuing_us = allot_us(t, &left, t->why[CTAS_WHY_DECIDED] + t->why[CTAS_WHY_BACKPRESSURE]);
    time->throttle_us = allot_us(t, &left, t->why[CTAS_WHY_THROTTLE]);
    time->credits_us = allot_us(t, &left, t->why[CTAS_WHY_CREDITS]);
    time->no_room_us = allot_us(t, &left, t->why[CTAS_WHY_RESOURCES]);
    time->issuing_us += allot_us(t, &left, t->why[CTAS_WHY_SWITCH]);
    time->tails_us = allot_us(t, &left, left);
}
