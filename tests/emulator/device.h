// What nvcc gives device code without an #include. See emulator.h. This leaves out the C++ library,
// which would take longer to compile than most kernels.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#include "arithmetic.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifdef EMULATOR_DEVICE_ONLY // the C++ library has its own use for this word
#define __noinline__
#endif

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace emulator {

constexpr size_t most_shared_bytes = 227 << 10;
constexpr size_t watched_bytes = 4 << 10; // past the dynamic shared memory that a launch asked for

// Who took part in a barrier, and for how many of them the predicate held.
struct Tally {
    int threads, holding;
};
Tally block_barrier(bool predicate, int line);

// What each lane of `mask` offered. A lane that has returned is left out of `present`.
struct Offers {
    unsigned present;
    uint64_t value[warpSize];
};
const Offers &warp_exchange(unsigned mask, uint64_t value, int line);

int lane();
unsigned live_lanes();
unsigned dynamic_shared_bytes();
void yield(); // lets other threads run, so that waiting in a loop ends
[[noreturn]] void trap(const char *why);

template <class T> T shuffle(unsigned mask, T value, int from, int line) {
    static_assert(sizeof value <= sizeof(uint64_t));
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    memcpy(&value, &warp_exchange(mask, bits, line).value[from], sizeof value);
    return value;
}

template <class T, class Change> T atomically(T *at, Change change) {
    const T old = *at;
    *at = change(old);
    yield();
    return old;
}

template <class T> struct Same { using Type = T; };

} // namespace emulator

// `bar.sync id, threads`. A warp arrives when all its threads that have not returned do, and counts
// as 32. Barrier 0 belongs to __syncthreads.
void emulator_named_barrier(int id, int threads);

// Once in each program or library.
#define EMULATOR_DEFINE_DYNAMIC_SHARED                                                             \
    alignas(128) thread_local unsigned char                                                        \
        emulator_dynamic_shared[emulator::most_shared_bytes + emulator::watched_bytes]

#define EMULATOR_LINE int line = __builtin_LINE()

inline void __syncthreads(EMULATOR_LINE) {
    emulator::block_barrier(false, line);
}
inline int __syncthreads_count(int predicate, EMULATOR_LINE) {
    return emulator::block_barrier(predicate, line).holding;
}
inline int __syncthreads_or(int predicate, EMULATOR_LINE) {
    return emulator::block_barrier(predicate, line).holding != 0;
}
inline int __syncthreads_and(int predicate, EMULATOR_LINE) {
    const emulator::Tally tally = emulator::block_barrier(predicate, line);
    return tally.holding == tally.threads;
}

inline void __syncwarp(unsigned mask = ~0U, EMULATOR_LINE) {
    emulator::warp_exchange(mask, 0, line);
}
inline unsigned __activemask() {
    return emulator::live_lanes();
}
inline unsigned __ballot_sync(unsigned mask, int predicate, EMULATOR_LINE) {
    const emulator::Offers &offers = emulator::warp_exchange(mask, predicate != 0, line);
    unsigned votes = 0;
    for (int lane = 0; lane < warpSize; lane++) votes |= (offers.value[lane] & 1U) << lane;
    return votes & offers.present;
}
inline int __any_sync(unsigned mask, int predicate, EMULATOR_LINE) {
    return __ballot_sync(mask, predicate, line) != 0;
}
inline int __all_sync(unsigned mask, int predicate, EMULATOR_LINE) {
    return __ballot_sync(mask, !predicate, line) == 0;
}
template <class T> T __reduce_add_sync(unsigned mask, T value, EMULATOR_LINE) {
    const emulator::Offers &offers = emulator::warp_exchange(mask, value, line);
    uint64_t sum = 0;
    for (int lane = 0; lane < warpSize; lane++)
        if (offers.present >> lane & 1U) sum += offers.value[lane];
    return static_cast<T>(sum);
}

template <class T> T __shfl_sync(unsigned mask, T value, int from, int width = 32, EMULATOR_LINE) {
    return emulator::shuffle(mask, value, (emulator::lane() & -width) | (from & (width - 1)), line);
}
template <class T> T __shfl_up_sync(unsigned mask, T value, int by, int width = 32, EMULATOR_LINE) {
    const int lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width >= by ? lane - by : lane, line);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int by, int width = 32, EMULATOR_LINE) {
    const int lane = emulator::lane();
    return emulator::shuffle(mask, value, lane % width + by < width ? lane + by : lane, line);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32, EMULATOR_LINE) {
    const int lane = emulator::lane();
    const int from = lane ^ flip;
    return emulator::shuffle(mask, value, from / width <= lane / width ? from : lane, line);
}

#define EMULATOR_ATOMIC(name, result)                                                              \
    template <class T> T name(T *at, typename emulator::Same<T>::Type value) {                     \
        return emulator::atomically(at, [&](T old) -> T { return result; });                       \
    }
EMULATOR_ATOMIC(atomicAdd, old + value)
EMULATOR_ATOMIC(atomicSub, old - value)
EMULATOR_ATOMIC(atomicExch, (static_cast<void>(old), value))
EMULATOR_ATOMIC(atomicMin, min(old, value))
EMULATOR_ATOMIC(atomicMax, max(old, value))
EMULATOR_ATOMIC(atomicAnd, (old & value))
EMULATOR_ATOMIC(atomicOr, old | value)
EMULATOR_ATOMIC(atomicXor, old ^ value)
EMULATOR_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
EMULATOR_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
template <class T>
T atomicCAS(T *at, typename emulator::Same<T>::Type expected,
            typename emulator::Same<T>::Type value) {
    return emulator::atomically(at, [&](T old) { return old == expected ? value : old; });
}

template <class T> T __ldg(const T *at) {
    return *at;
}
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __nanosleep(unsigned) {
    emulator::yield();
}
[[noreturn]] inline void __trap() {
    emulator::trap("__trap()");
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
