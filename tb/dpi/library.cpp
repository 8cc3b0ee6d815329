// A Verilated adapter as a library for `ctas verify --dut`.
#include "Vtop.h"
#include "check/rtl_library.h"
#include "clocked.h"
#include "packed.h"

#include <new>

namespace {

struct Adapter : ctas_dispatcher {
    Clocked<Vtop> top;
    ctas_design design = {};

    explicit Adapter(uint32_t noise)
        : ctas_dispatcher{{}, {}, clock_adapter, close_adapter}, top(noise) {
        ctas_unpack_spec(&size, &design, top.rtl.spec_o);
        ctas_unpack_outputs(&out, top.rtl.out_o);
    }

    static ctas_status clock_adapter(ctas_dispatcher *base, const ctas_inputs *in, ctas_error *) {
        auto *self = static_cast<Adapter *>(base);
        self->top.rtl.reset_i = in->reset;
        ctas_pack_inputs(self->top.rtl.in_i, in);
        self->top.edge();
        ctas_unpack_outputs(&self->out, self->top.rtl.out_o);
        return CTAS_OK;
    }

    static void close_adapter(ctas_dispatcher *base) {
        delete static_cast<Adapter *>(base);
    }
};

ctas_dispatcher *open_adapter(uint32_t noise) {
    return new (std::nothrow) Adapter(noise);
}

bool trace_adapter(ctas_dispatcher *base, const char *path, uint64_t cycle) {
    return static_cast<Adapter *>(base)->top.trace(path, cycle);
}

void describe_adapter(const ctas_dispatcher *base, ctas_design *design) {
    *design = static_cast<const Adapter *>(base)->design;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const ctas_rtl_library ctas_verilated = {
    CTAS_RTL_ABI, open_adapter, trace_adapter, describe_adapter};
