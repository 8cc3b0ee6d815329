#include "sim/tally.h"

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

/* Gives `cycles`, or as many of them as are left. */
static double allot_us(const ctas_tally *t, ctas_cycle *left, ctas_cycle cycles) {
    cycles = ctas_earlier(cycles, *left);
    *left -= cycles;
    return (double)cycles / t->gpu->clock_mhz;
}

void ctas_tally_finish(ctas_tally *t) {
    ctas_result *result = t->result;
    const ctas_cycle makespan = t->last_end - t->origin;
    result->makespan_us = ctas_tally_us(t, t->last_end);
    if (makespan > 0)
        result->occupancy = t->warp_cycles / (double)makespan / t->gpu->sms / t->gpu->warps_per_sm;
    for (size_t s = 0; s < result->sm_count; s++)
        result->sms[s] =
            (ctas_sm_result){t->sms[s].ctas, (double)t->sms[s].busy / t->gpu->clock_mhz};

    /* The dispatcher runs a few cycles ahead of the SMs, so a part can reach into a gap. */
    ctas_cycle left = makespan;
    ctas_dispatch_time *time = &result->time;
    time->gaps_us = allot_us(t, &left, t->gaps);
    time->issuing_us = allot_us(t, &left, t->why[CTAS_WHY_DECIDED] + t->why[CTAS_WHY_BACKPRESSURE]);
    time->throttle_us = allot_us(t, &left, t->why[CTAS_WHY_THROTTLE]);
    time->credits_us = allot_us(t, &left, t->why[CTAS_WHY_CREDITS]);
    time->no_room_us = allot_us(t, &left, t->why[CTAS_WHY_RESOURCES]);
    time->issuing_us += allot_us(t, &left, t->why[CTAS_WHY_SWITCH]);
    time->tails_us = allot_us(t, &left, left);
}
