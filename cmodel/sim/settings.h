#ifndef CTAS_SIM_SETTINGS_H
#define CTAS_SIM_SETTINGS_H

#include <ctas/settings.h>

enum { CTAS_POLICY_HARDWARE, CTAS_POLICY_ROUND_ROBIN };

/* The table in settings.c gives each member's meaning and range. */
struct ctas_settings {
    ctas_gpu gpu;
    uint32_t policy;
    uint32_t credits, credits_active, credits_loose;
    uint32_t throttle; /* a CTAS_THROTTLE_ code */
    uint32_t throttle_limit, throttle_window, throttle_warmup, throttle_step;
    uint32_t slices, slices_size, slices_bypass;
    uint32_t queueing_percent, max_gap_us;
    uint32_t seed, skip, check, tolerance_ppm;
};

#endif
