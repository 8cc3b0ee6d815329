// Enough of CUDA to run ctas/kernel.cuh itself on the CPU, with CTAs that really race: each is a
// host thread, which plays its block's first thread. The block emulator runs one block at a time.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier,performance-no-int-to-ptr)
#include "../emulator/arithmetic.h"
#include "fake_cuda.h"

#include <ctas/launch.h>

#include <dlfcn.h>

#include <atomic>
#include <thread>

#define __global__
#define __device__
#define __grid_constant__
#define __maxnreg__(count)
#define __shared__ thread_local

inline const uint3 threadIdx = {0, 0, 0};
inline thread_local uint3 blockIdx, blockDim, gridDim;
inline thread_local uint32_t own_sm;
inline thread_local bool racing;
inline std::atomic<uint64_t> device_ns{1};

namespace ctas::detail {
inline uint64_t now_ns() {
    return device_ns += 50;
}
inline uint32_t sm_id() {
    return own_sm;
}
template <class T> T *at(uint64_t address) {
    return reinterpret_cast<T *>(address);
}
} // namespace ctas::detail

inline uint64_t clock64() {
    return ctas::detail::now_ns();
}
inline void __nanosleep(unsigned ns) {
    device_ns += ns;
    if (racing) std::this_thread::yield();
}
inline void __syncthreads() {}
template <class T> T __ldcs(const T *at) {
    return *at;
}

template <class T> T atomicAdd(T *at, T value) {
    return __atomic_fetch_add(at, value, __ATOMIC_SEQ_CST);
}
template <class T> T atomicSub(T *at, T value) {
    return __atomic_fetch_sub(at, value, __ATOMIC_SEQ_CST);
}
template <class T> T atomicOr(T *at, T value) {
    return __atomic_fetch_or(at, value, __ATOMIC_SEQ_CST);
}
inline uint32_t atomicInc(uint32_t *at, uint32_t) {
    return atomicAdd(at, 1U);
}
template <class T> void atomicMax(T *at, T value) {
    T old = __atomic_load_n(at, __ATOMIC_SEQ_CST);
    while (old < value && !__atomic_compare_exchange_n(at, &old, value, true, __ATOMIC_SEQ_CST,
                                                       __ATOMIC_SEQ_CST)) {
    }
}

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue };
enum {
    cudaFuncAttributeMaxDynamicSharedMemorySize,
    cudaLaunchAttributePreferredSharedMemoryCarveout
};
using cudaStream_t = struct Stream *;

struct cudaFuncAttributes {
    int numRegs, maxDynamicSharedSizeBytes;
    size_t sharedSizeBytes;
};

struct cudaLaunchAttribute {
    int id;
    struct {
        unsigned sharedMemCarveout;
    } val;
};

struct cudaLaunchConfig_t {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attributes;
    unsigned attribute_count;
};

inline void cudaGetLastError() {}
inline const char *cudaGetErrorString(cudaError_t) {
    return "a planted fault";
}
inline const char *cudaGetErrorName(cudaError_t) {
    return "cudaErrorInvalidValue";
}
template <class Function>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Function) {
    *attributes = {32, 0, 48};
    return cudaSuccess;
}
template <class Function> cudaError_t cudaFuncSetAttribute(Function, int, int) {
    return cudaSuccess;
}

// Tests steer these through the environment. See threaded_kernels.cpp.
uint64_t launch_ns(const ctas_launch *how, uint32_t ctas);
uint32_t sm_of(uint32_t cta);
bool ctas_race();

// Persistent CTAs are all resident at once, and others run in turn.
inline void run_ctas(const cudaLaunchConfig_t &config, bool together,
                     const std::function<void()> &kernel) {
    const dim3 grid = config.grid;
    std::vector<std::thread> threads;
    for (uint32_t cta = 0; cta < grid.x * grid.y * grid.z; cta++) {
        const auto run = [&, cta] {
            blockIdx = {cta % grid.x, cta / grid.x % grid.y, cta / grid.x / grid.y};
            blockDim = config.block;
            gridDim = grid;
            own_sm = sm_of(cta);
            racing = together;
            kernel();
        };
        if (together)
            threads.emplace_back(run);
        else
            run();
    }
    for (std::thread &thread : threads) thread.join();
}

// Goes through the stand-in driver, which may record it in a graph or make it fail. On the stream
// `own_thread` it goes past the driver, so that a test can run launches side by side.
inline cudaError_t enqueue(const cudaLaunchConfig_t &config, const ctas_launch *launch,
                           const std::function<void()> &kernel) {
    const bool together = launch != nullptr && launch->limit != 0 && ctas_race();
    const uint64_t ns = launch_ns(launch, config.grid.x * config.grid.y * config.grid.z);
    const auto work = [=] {
        run_ctas(config, together, kernel);
        return ns;
    };
    if (reinterpret_cast<uintptr_t>(config.stream) == own_thread) {
        work();
        return cudaSuccess;
    }
    static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
    FakeCuda *state = reinterpret_cast<decltype(&fake_cuda)>(dlsym(driver, "fake_cuda"))();
    if (state->calls++ == state->failing_call) return cudaErrorInvalidValue;
    reinterpret_cast<decltype(&fake_enqueue)>(dlsym(driver, "fake_enqueue"))(config.stream, work);
    return cudaSuccess;
}

template <class Function, class Body>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, Function function,
                               const Body &body) {
    return enqueue(*config, nullptr, [=] { function(body); });
}

template <class Function, class Body>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, Function function,
                               const Body &body, uint3 grid, const ctas_launch &how) {
    return enqueue(*config, &how, [=] { function(body, grid, how); });
}
// NOLINTEND(bugprone-reserved-identifier,performance-no-int-to-ptr)
