#include "monitor.h"

#include "Vtop.h"
#include "check/rtl.h"
#include "clocked.h"

namespace {

static_assert(RTL_SMS <= 64, "a wider port is an array of words");

uint64_t pack(const bool *flags) {
    uint64_t bits = 0;
    for (unsigned sm = 0; sm < RTL_SMS; sm++) bits |= uint64_t{flags[sm]} << sm;
    return bits;
}

struct Monitor : RtlMonitor {
    Clocked<Vtop> top{CTAS_RTL_USUAL_NOISE};

    Monitor() {
        sms = RTL_SMS;
    }

    void clock(const ctas_monitor_inputs &in) override {
        top.rtl.reset_i = in.reset;
        top.rtl.window_i = in.window;
        top.rtl.busy_i = pack(in.busy);
        top.rtl.memory_i = pack(in.memory);
        top.rtl.interconnect_i = pack(in.interconnect);
        top.edge();
        sample_valid = top.rtl.sample_valid_o;
        read_per_sm(sample.busy, top.rtl.sample_busy_o);
        read_per_sm(sample.memory, top.rtl.sample_memory_o);
        read_per_sm(sample.interconnect, top.rtl.sample_interconnect_o);
    }
};

} // namespace

RtlMonitor *ctas_verilated_monitor() {
    return new Monitor;
}
