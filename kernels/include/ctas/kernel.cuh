// Write a kernel's body once, and the runtime can run it plain, in slices or as persistent CTAs
// under the dispatcher's policies (docs/runtime.md). Needs C++17 and CUDA 12.6.
//
// A body is a trivially copyable struct of the kernel's arguments, with
//     template <class Cta> __device__ void operator()(const Cta &cta) const;
// It may return early only where no cta.sync() follows, and must not wait for another block.
#pragma once

#include <ctas/kernel.h>
#include <ctas/persistent.cuh>

#include <cstddef>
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

namespace detail {
inline ctas_status launch_ballast(uint64_t memory, uint32_t chunks, const ctas_launch *how,
                                  ctas_error *error);
}

// A body with its launch configuration, compiled to at most MaxRegs registers a thread.
template <class Body, int MaxRegs = 64> struct Kernel {
    Body body{};
    dim3 grid, block;
    uint32_t shared_bytes = 0; // dynamic

    // For ctas_runtime_run. The body is read at each run, and the sizes now.
    ctas_job job(const char *name = "kernel") const {
        attributes(detail::run_native<Body, MaxRegs>); // or its first run would time its loading
        const cudaFuncAttributes compiled = attributes(detail::run<Body, MaxRegs>);
        const ctas_shape shape = {block.x * block.y * block.z,
                                  static_cast<uint32_t>(compiled.numRegs),
                                  static_cast<uint32_t>(compiled.sharedSizeBytes) + shared_bytes, 1,
                                  CTAS_CARVEOUT_DEFAULT};
        const auto relay = [](const void *self, const ctas_launch *how, ctas_error *error) {
            return guarded(error, [&] { static_cast<const Kernel *>(self)->launch(*how); });
        };
        return {name,
                {grid.x, grid.y, grid.z},
                {block.x, block.y, block.z},
                shape,
                this,
                offsetof(Kernel, shared_bytes) + sizeof shared_bytes,
                this,
                relay,
                detail::launch_ballast};
    }

    // An ordinary launch.
    void launch(cudaStream_t stream = nullptr) const {
        launch({stream, CTAS_CARVEOUT_DEFAULT});
    }

    // For the runtime, and no stable interface.
    void launch(ctas_launch how) const {
        const uint32_t all = blocks();
        if (how.grid_blocks != 0 && how.grid_blocks != all)
            throw std::runtime_error("the grid has changed since job() was called");
        if (how.first >= all || how.blocks > all - how.first)
            throw std::runtime_error("the slice lies outside the grid");
        if (how.blocks == 0) how.blocks = all - how.first;
        if (how.limit != 0 && (how.state == 0 || how.ctas == 0))
            throw std::runtime_error("a launch under a limit needs `state` and `ctas`");
        const bool whole = how.blocks == all;
        if (whole && how.state == 0 && how.carveout == CTAS_CARVEOUT_DEFAULT)
            return start(detail::run_native<Body, MaxRegs>, grid, how, body);
        const dim3 ctas = how.limit != 0 ? dim3(how.ctas) : whole ? grid : dim3(how.blocks);
        start(detail::run<Body, MaxRegs>, ctas, how, body, uint3(grid), how);
    }

  private:
    uint32_t blocks() const {
        const double count = 1.0 * grid.x * grid.y * grid.z;
        if (count < 1 || count > CTAS_MOST_BLOCKS)
            throw std::runtime_error("the grid must have from 1 to 2147483647 blocks");
        return static_cast<uint32_t>(count);
    }

    template <class Function> static cudaFuncAttributes attributes(Function function) {
        cudaFuncAttributes compiled;
        require(cudaFuncGetAttributes(&compiled, function), "load the kernel");
        return compiled;
    }

    // Never lowers the allowance, which another kernel with this body may need.
    template <class Function> void allow_shared(Function function) const {
        const int wanted = static_cast<int>(shared_bytes);
        if (attributes(function).maxDynamicSharedSizeBytes >= wanted) return;
        require(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, wanted),
                "set the kernel's shared memory");
    }

    template <class Function, class... Arguments>
    void start(Function function, dim3 ctas, const ctas_launch &how,
               const Arguments &...arguments) const {
        static const size_t fixed_bytes = attributes(function).sharedSizeBytes;
        if (fixed_bytes + shared_bytes > size_t{48} << 10) allow_shared(function);

        // As an attribute of the launch, the carve-out holds for this one alone, in a graph too.
        cudaLaunchAttribute carveout = {};
        carveout.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
        carveout.val.sharedMemCarveout = static_cast<unsigned>(how.carveout);
        const cudaLaunchConfig_t config = {
            ctas,         block,
            shared_bytes, static_cast<cudaStream_t>(how.stream),
            &carveout,    how.carveout == CTAS_CARVEOUT_DEFAULT ? 0U : 1U};
        require(cudaLaunchKernelEx(&config, function, arguments...), "launch the kernel");
    }
};

namespace detail {

// Keeps DRAM busy while a kernel is profiled. What it loses to the kernel is the kernel's traffic.
struct Ballast {
    static constexpr uint32_t threads = 256, quads = CTAS_BALLAST_BLOCK_BYTES / sizeof(uint4);
    uint4 *memory;
    uint32_t chunks;

    __device__ void operator()(const Cta &cta) const {
        uint4 *mine = memory + size_t{cta.block().x % chunks} * quads + cta.thread().x;
        uint32_t seen = 0;
#pragma unroll 4
        for (uint32_t i = 0; i < quads; i += threads) {
            const uint4 quad = __ldcs(mine + i);
            seen += quad.x ^ quad.y ^ quad.z ^ quad.w;
        }
        if (seen == 0x5eed5eed) mine->x = 0; // so that the loads stay
    }
};

inline ctas_status launch_ballast(uint64_t memory, uint32_t chunks, const ctas_launch *how,
                                  ctas_error *error) {
    auto *quads = reinterpret_cast<uint4 *>(memory); // NOLINT(performance-no-int-to-ptr)
    const Kernel<Ballast, 32> kernel{{quads, chunks}, CTAS_MOST_BLOCKS, Ballast::threads};
    return guarded(error, [&] { kernel.launch(*how); });
}

} // namespace detail

// Makes a Problem from `argument`, for the calls of entry<Problem>.
template <class Problem, class Argument>
ctas_status setup(Argument argument, ctas_problem *problem, ctas_error *error) {
    Problem *made = nullptr;
    const ctas_status status = guarded(error, [&] {
        made = new Problem(argument);
        *problem = {made, made->kernel.job()};
    });
    if (status != CTAS_OK) delete made;
    return status;
}

// Describes a Problem to C. That is a class with a constructor from a size, a member `kernel`, and
// the methods reset() and check(), any of which may throw. See ctas_kernel_entry.
template <class Problem> constexpr ctas_kernel_entry entry(const char *name) {
    return {name, setup<Problem, double>,
            [](void *self, ctas_error *error) {
                return guarded(error, [&] { static_cast<Problem *>(self)->reset(); });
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
