// The few things that the device side needs of the hardware.
#pragma once

#include <ctas/launch.h>

namespace ctas::detail {

#ifdef __CUDACC__ // the tests bring their own
__device__ inline uint64_t now_ns() {
    uint64_t ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
    return ns;
}

__device__ inline uint32_t sm_id() {
    uint32_t sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm % CTAS_GPU_MAX_SMS;
}

// Tells the compiler that the address is global, which spares a test on every atomic. So would
// __cvta_global_to_generic, but nvcc 13.0 can loop for ever on casts of its result.
template <class T> __device__ T *at(uint64_t address) {
    T *pointer = reinterpret_cast<T *>(address);
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}
#endif

__device__ inline bool is_leader() {
    return (threadIdx.x | threadIdx.y | threadIdx.z) == 0;
}

__device__ inline ctas_launch_state *state_of(const ctas_launch &launch) {
    return at<ctas_launch_state>(launch.state);
}

__device__ inline ctas_sm_tally *tally_of(const ctas_launch &launch) {
    return &state_of(launch)->sm[sm_id()];
}

// Reads what other SMs write.
template <class T> __device__ T fresh(const T &value) {
    return *static_cast<const volatile T *>(&value);
}

__device__ inline void raise_to(uint64_t *most, uint64_t value) {
    atomicMax(reinterpret_cast<unsigned long long *>(most), static_cast<unsigned long long>(value));
}

// The compiler spreads an atomicAdd over the warp, with a shuffle that awaits the answer at once.
// It does so to an atomicInc too, if that wraps at UINT32_MAX.
__device__ inline uint32_t count_up(uint32_t *counter) {
    return atomicInc(counter, UINT32_MAX - 1);
}

} // namespace ctas::detail
