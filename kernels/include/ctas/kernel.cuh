// Write a kernel's body once, and run it plain or as persistent CTAs under a per-SM limit
// (docs/suite.md). Needs C++17 and CUDA 12.4.
//
// A body is a trivially copyable struct of the kernel's arguments, with
//     template <class Cta> __device__ void operator()(const Cta &cta) const;
// It may return early only where no cta.sync() follows, and must not wait for another block.
#pragma once

#include <ctas/persistent.cuh>

#include <cstdio>
#include <stdexcept>
#include <string>

namespace ctas {

// Throws CUDA's cause, which reaches the host program as a ctas_error.
inline void require(cudaError_t result, const char *doing) {
    if (result == cudaSuccess) return;
    cudaGetLastError(); // or a later launch would be blamed for it
    throw std::runtime_error(std::string("cannot ") + doing + ": " + cudaGetErrorString(result) +
                             " (" + cudaGetErrorName(result) + ")");
}

// A body with its launch configuration, compiled to at most MaxRegs registers a thread.
template <class Body, int MaxRegs = 64> struct Kernel {
    Body body{};
    dim3 grid, block;
    uint32_t shared_bytes = 0; // dynamic

    void launch(ctas_launch how) const {
        const bool persistent = how.limit != 0;
        const uint32_t all = blocks();
        if (persistent && (how.state == 0 || how.ctas == 0))
            throw std::runtime_error("a launch under a limit needs `state` and `ctas`");
        if (!persistent && (how.blocks != 0 || how.partner != 0))
            throw std::runtime_error("a launch with `blocks` or `partner` needs a limit");
        if (how.blocks == 0 || how.blocks > all) how.blocks = all;
        set(cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shared_bytes));
        set(cudaFuncAttributePreferredSharedMemoryCarveout, how.carveout);
        detail::run<Body, MaxRegs><<<persistent ? dim3(how.ctas) : grid, block, shared_bytes,
                                     static_cast<cudaStream_t>(how.stream)>>>(body, grid, how);
        require(cudaGetLastError(), "launch the kernel");
    }

    ctas_problem describe() const {
        cudaFuncAttributes compiled;
        require(cudaFuncGetAttributes(&compiled, detail::run<Body, MaxRegs>), "load the kernel");
        const ctas_shape shape = {block.x * block.y * block.z,
                                  static_cast<uint32_t>(compiled.numRegs),
                                  static_cast<uint32_t>(compiled.sharedSizeBytes) + shared_bytes, 1,
                                  CTAS_CARVEOUT_DEFAULT};
        return {nullptr, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shape};
    }

  private:
    uint32_t blocks() const {
        const double count = 1.0 * grid.x * grid.y * grid.z;
        if (count < 1 || count > CTAS_MOST_BLOCKS)
            throw std::runtime_error("the grid must have from 1 to 2147483647 blocks");
        return static_cast<uint32_t>(count);
    }

    static void set(cudaFuncAttribute attribute, int value) {
        require(cudaFuncSetAttribute(detail::run<Body, MaxRegs>, attribute, value),
                "set the kernel's shared memory");
    }
};

// Runs `action`, and turns what it throws into a status for C.
template <class Action> ctas_status guarded(ctas_error *error, Action action) {
    try {
        action();
        return CTAS_OK;
    } catch (const std::exception &thrown) {
        std::snprintf(error->message, sizeof error->message, "%s", thrown.what());
        return CTAS_FAILED;
    }
}

// Makes a Problem from `argument`, for the calls of entry<Problem>.
template <class Problem, class Argument>
ctas_status setup(Argument argument, ctas_problem *problem, ctas_error *error) {
    Problem *made = nullptr;
    const ctas_status status = guarded(error, [&] {
        made = new Problem(argument);
        *problem = made->kernel.describe();
        problem->handle = made;
    });
    if (status != CTAS_OK) delete made;
    return status;
}

// Describes a Problem to C. That is a class with a constructor from a size, a member `kernel`, and
// the methods reset() and check(), any of which may throw. See ctas_kernel_entry.
template <class Problem> constexpr ctas_kernel_entry entry(const char *name) {
    return {name,
            setup<Problem, double>,
            [](void *self, ctas_error *error) {
                return guarded(error, [&] { static_cast<Problem *>(self)->reset(); });
            },
            [](void *self, const ctas_launch *how, ctas_error *error) {
                return guarded(error, [&] { static_cast<Problem *>(self)->kernel.launch(*how); });
            },
            [](void *self, ctas_error *error) {
                return guarded(error, [&] { static_cast<Problem *>(self)->check(); });
            },
            [](void *self) { delete static_cast<Problem *>(self); }};
}

} // namespace ctas

// Exports entries from a shared library. Use it once, at file scope.
#define CTAS_KERNELS(...)                                                                          \
    static const ctas_kernel_entry ctas_entries[] = {__VA_ARGS__};                                 \
    extern "C" __attribute__((visibility("default"))) const ctas_kernel_library ctas_kernels = {   \
        CTAS_KERNEL_LIBRARY_VERSION, sizeof ctas_entries / sizeof *ctas_entries, ctas_entries}
