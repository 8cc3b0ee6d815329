#include "core/monitor.h"

#include <string.h>

void ctas_monitor_clock(ctas_monitor *monitor, const ctas_monitor_inputs *in) {
    if (in->reset) {
        *monitor = (ctas_monitor){.sms = monitor->sms};
        return;
    }
    ctas_stall_counts *counts = &monitor->counts;
    for (uint32_t sm = 0; sm < monitor->sms; sm++) {
        counts->busy[sm] += in->busy[sm];
        counts->memory[sm] += in->memory[sm];
        counts->interconnect[sm] += in->interconnect[sm];
    }
    monitor->elapsed++;
    monitor->sample_valid = false;
    if (monitor->elapsed < in->window) return;

    /* An idle GPU sends no samples, so that its dispatcher stays quiet. */
    static const ctas_stall_counts none;
    monitor->sample_valid = memcmp(counts, &none, sizeof none) != 0;
    if (monitor->sample_valid) monitor->sample = *counts;
    *counts = none;
    monitor->elapsed = 0;
}
