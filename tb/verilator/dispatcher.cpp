// The Verilated ctas_dispatcher behind the C interface, for ctas_rtl_open to load.
#include "Vtop.h"
#include "check/rtl_library.h"
#include "clocked.h"

#include <new>

#ifndef RTL_OMIT
#define RTL_OMIT 0
#endif

namespace {

struct Dispatcher : ctas_dispatcher {
    Clocked<Vtop> top;

    explicit Dispatcher(uint32_t noise)
        : ctas_dispatcher{{RTL_SMS, RTL_SLOTS, RTL_KERNELS, RTL_OMIT}, {}, clock_rtl, close_rtl},
          top(noise) {
        read_outputs();
    }

    // Verilator's code assumes that the bits above a port's width are 0.
    void write_inputs(const ctas_inputs &in) {
#define WRITE(port, bits) top.rtl.port##_i = in.port & (UINT32_MAX >> (32 - (bits)));
        CTAS_INPUT_PORTS(WRITE)
#define WRITE_PER_SM(port, bits)                                                                   \
    static_assert((bits) == 16);                                                                   \
    write_per_sm(top.rtl.port##_i, in.port);
        CTAS_SM_INPUT_PORTS(WRITE_PER_SM)
    }

    void read_outputs() {
#define READ(port, bits) out.port = top.rtl.port##_o;
        CTAS_OUTPUT_PORTS(READ)
    }

    static ctas_status clock_rtl(ctas_dispatcher *base, const ctas_inputs *in, ctas_error *) {
        auto *self = static_cast<Dispatcher *>(base);
        self->write_inputs(*in);
        self->top.edge();
        self->read_outputs();
        return CTAS_OK;
    }

    static void close_rtl(ctas_dispatcher *base) {
        delete static_cast<Dispatcher *>(base);
    }
};

ctas_dispatcher *open_rtl(uint32_t noise) {
    try {
        return new Dispatcher(noise);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

#if VM_TRACE
bool trace_rtl(ctas_dispatcher *base, const char *path, uint64_t cycle) {
    return static_cast<Dispatcher *>(base)->top.trace(path, cycle);
}
#else
constexpr auto trace_rtl = nullptr;
#endif

} // namespace

extern "C" [[gnu::visibility("default")]] const ctas_rtl_library ctas_verilated = {
    CTAS_RTL_ABI, open_rtl, trace_rtl, nullptr};
