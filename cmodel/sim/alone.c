#include "sim/alone.h"

#include <math.h>

/* With P places on the chip, CTA i starts one issue interval after CTA i-1, or one refill after
   CTA i-P ends, whichever is later. So the last starts either after all the intervals, or after
   all the earlier waves and its own wave's intervals. Each bound gives a CTA time; the smaller
   keeps both. */
double ctas_alone_cta_us(const ctas_gpu *gpu, uint32_t ctas, uint32_t ctas_per_sm,
                         double kernel_us) {
    const uint32_t places = ctas_per_sm * gpu->sms;
    const uint32_t earlier_waves = (ctas - 1) / places;
    const uint32_t earlier_in_wave = (ctas - 1) % places;
    const double interval_us = fmax(gpu->issue_ns / 1000, 1 / gpu->clock_mhz);
    const double by_rate = kernel_us - (ctas - 1) * interval_us;
    const double overhead_us =
        earlier_in_wave * interval_us + earlier_waves * gpu->refill_ns / 1000;
    return fmin(by_rate, (kernel_us - overhead_us) / (earlier_waves + 1.0));
}
