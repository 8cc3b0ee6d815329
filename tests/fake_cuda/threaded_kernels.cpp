// Kernels that count how often each of their blocks runs, so none is safe to run twice.
//
// THREADED_PERCENT is how long any launch but an ordinary one takes, in percent of that; 50 without
// it. THREADED_SMS makes CTAs land on only so many SMs. THREADED_IN_TURN=1 spares the threads.
#include "threaded_device.h"

#include <ctas/kernel.cuh>

#include <cstdlib>

namespace {

uint32_t setting(const char *name, uint32_t usual) {
    const char *text = std::getenv(name);
    return text != nullptr ? std::strtoul(text, nullptr, 10) : usual;
}

template <uint32_t Y, uint32_t Z, uint32_t Threads> struct Counting {
    struct Body {
        uint32_t *counts;

        template <class Cta> void operator()(const Cta &cta) const {
            const uint3 block = cta.block(), grid = cta.grid();
            atomicAdd(counts + block.x + size_t{grid.x} * (block.y + grid.y * block.z), 1U);
            if (block.x % 4 == 0) __nanosleep(1000);
        }
    };

    // A reset moves the counts, as a program might change a kernel's arguments.
    std::vector<uint32_t> counts[2];
    uint32_t resets = 0;
    ctas::Kernel<Body> kernel;

    explicit Counting(double size)
        : kernel{{}, dim3(static_cast<unsigned>(600 * size) / (Y * Z) + 1, Y, Z), Threads} {
        reset();
    }

    std::vector<uint32_t> &current() {
        return counts[resets / 3 % 2];
    }

    void reset() {
        resets++;
        current().assign(size_t{kernel.grid.x} * Y * Z, 0);
        kernel.body.counts = current().data();
    }

    void check() {
        for (const uint32_t &count : current())
            if (count != 1)
                throw std::runtime_error("block " + std::to_string(&count - current().data()) +
                                         " ran " + std::to_string(count) + " times");
    }
};

} // namespace

uint64_t launch_ns(const ctas_launch *how, uint32_t ctas) {
    if (how == nullptr) return uint64_t{ctas} * 1000;
    return how->helps != 0 ? 0 : uint64_t{how->blocks} * 10 * setting("THREADED_PERCENT", 50);
}

uint32_t sm_of(uint32_t cta) {
    return cta % setting("THREADED_SMS", small_sms);
}

bool ctas_race() {
    return setting("THREADED_IN_TURN", 0) == 0;
}

using Line = Counting<1, 1, 512>;
using Plane = Counting<7, 1, 384>;
using Volume = Counting<3, 5, 512>;
using Wide = Counting<1, 2, 1024>;

CTAS_KERNELS(ctas::entry<Line>("line"), ctas::entry<Plane>("plane"), ctas::entry<Volume>("volume"),
             ctas::entry<Wide>("wide"));
