// A Verilated module with `clk_i` and `reset_i`, and what it takes to reach its per-SM ports.
#pragma once

#include <verilated.h>

#include <cstring>

// State that reset leaves alone starts as noise, the same in every run, so that lockstep notices
// if it is ever read.
struct NoisyContext : VerilatedContext {
    NoisyContext() {
        threads(1);
        randReset(2);
        randSeed(1);
    }
};

// Starts in its reset state.
template <typename Module> struct Clocked {
    NoisyContext context;
    Module rtl{&context};

    Clocked() {
        rtl.reset_i = 1;
        edge();
    }

    void edge() {
        rtl.clk_i = 0;
        rtl.eval();
        rtl.clk_i = 1;
        rtl.eval();
    }
};

// Verilator gives a port an integer or an array of words, by its width. Either way, its bytes are
// those of an array of 16-bit values with SM 0 first.
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "per-SM ports are copied as bytes");
constexpr size_t per_sm_bytes = RTL_SMS * sizeof(uint16_t);

template <typename Port> void write_per_sm(Port &port, const uint16_t *values) {
    static_assert(sizeof port >= per_sm_bytes);
    std::memcpy(static_cast<void *>(&port), values, per_sm_bytes);
}

template <typename Port> void read_per_sm(uint16_t *values, const Port &port) {
    static_assert(sizeof port >= per_sm_bytes);
    std::memcpy(values, &port, per_sm_bytes);
}
