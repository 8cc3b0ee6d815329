// Runs CUDA device code on the CPU: one block at a time, one fibre per thread.
//
//     #include "emulator/emulator.h"              // before any device code; link emulator.o
//     __global__ void scale(float *x) { ... }
//     emulator::Launch launch{dim3(4), dim3(8, 8)};
//     launch.order = emulator::Order::reverse;
//     emulator::run(launch, [&] { scale(x); });   // x is host memory; throws emulator::Fault
//
// A thread runs until it waits, and the first thread in the order that can run always goes next. So
// a missing barrier gives results that depend on the order: try all three.
//
// `__shared__` means `thread_local`, and before each block all thread-local storage of the program
// or library that holds the kernel is filled with `poison`. Keep nothing else there.
//
// For `extern __shared__ float tile[];`, first write EMULATOR_DYNAMIC_SHARED(float, tile); in the
// enclosing namespace, and add the test to EMULATED in build.mk. compile.sh needs neither: it makes
// a library of a file as it stands.
//
// device.h lists what device code may use, such as emulator_named_barrier. Not modelled: inline
// PTX, textures, clusters, lockstep within a warp, and blocks that wait for each other.
#pragma once

#include "device.h"

#include <functional>
#include <stdexcept>

#define EMULATOR_DYNAMIC_SHARED(type, name)                                                        \
    extern thread_local type name[] __asm__("emulator_dynamic_shared")

namespace emulator {

// Of the threads in a block, and of the blocks.
enum class Order { forward, reverse, seeded };

constexpr unsigned char poison = 0xff; // NaN as a float, -1 as an integer

struct Launch {
    dim3 grid, block;
    size_t shared_bytes = 0; // dynamic
    Order order = Order::forward;
    uint64_t seed = 0;
    // As on a GPU, __syncthreads does not wait for threads that have returned. This forbids that.
    bool all_reach_barriers = false;
    void *library = nullptr; // from dlopen, if compile.sh built the kernel
};

// Threads at different __syncthreads, a deadlock, a write past the dynamic shared memory, a trap,
// or a launch that no GPU would take. It names the block, and the threads' lines.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

void run(const Launch &launch, const std::function<void()> &thread);

} // namespace emulator
