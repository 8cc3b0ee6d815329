// The Verilated ctas_monitor, as the tests load it.
#pragma once

#include "core/monitor.h"

struct RtlMonitor {
    virtual ~RtlMonitor() = default;
    virtual void clock(const ctas_monitor_inputs &in) = 0;

    uint32_t sms = 0;
    bool sample_valid = false;
    ctas_stall_counts sample{};
};

// In its reset state; the caller deletes it.
extern "C" [[gnu::visibility("default")]] RtlMonitor *ctas_verilated_monitor();
