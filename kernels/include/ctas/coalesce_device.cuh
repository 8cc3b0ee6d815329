// The device side of ctas/coalesce.cuh: three __global__ functions that follow the planner's
// tables. A barrier follows each logical block that is not its thread's last, after which its
// shared memory is free and its results can be read.
#pragma once

#include <ctas/coalesce.h>

#include <type_traits>
#include <utility>

namespace ctas::detail {

// Marks a body whose threads may return while others of the block have barriers to come.
template <class Body> struct Leaving : Body {};
template <class Body> struct IsLeaving : std::false_type {};
template <class Body> struct IsLeaving<Leaving<Body>> : std::true_type {};

#ifdef __CUDACC__ // the tests bring their own
// A warp counts as 32 threads, even if some have exited.
template <int Barrier> __device__ void named_barrier(uint32_t threads) {
    asm volatile("barrier.sync %0, %1;" ::"n"(Barrier), "r"(threads) : "memory");
}

// The same with a vote, for lanes that come from different places in the code. It is a call so that
// they meet at one instruction: inlined, it hangs an H100.
template <int Barrier> __device__ __noinline__ bool any_at_barrier(bool vote, uint32_t threads) {
    uint32_t any;
    __syncwarp();
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, %2, %3, p;"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"(uint32_t{vote}), "n"(Barrier), "r"(threads)
                 : "memory");
    return any != 0;
}

__device__ inline uint4 *dynamic_shared() {
    extern __shared__ uint4 ctas_dynamic_shared[];
    return ctas_dynamic_shared;
}
#endif

__device__ inline uint3 position(uint32_t linear, uint32_t all, uint32_t x, uint32_t y) {
    if (x == all) return {linear, 0, 0};
    const uint32_t row = linear / x;
    if (x * y == all) return {linear - row * x, row, 0};
    return {linear - row * x, row % y, row / y};
}

// What a body sees in place of ctas::Cta. Kernels that share a CTA differ in `Barrier`, which
// also gives each its own copy of the body's __shared__ variables.
template <int Barrier, class Body> class CoalescedCta {
  public:
    __device__ CoalescedCta(const ctas_coalesced_part &part, uint32_t block, uint32_t thread)
        : part_(part), block_(position(block, part.blocks, part.grid_x, part.grid_y)),
          thread_(position(thread, part.threads, part.block_x, part.block_y)) {}

    __device__ uint3 block() const {
        return block_;
    }
    __device__ uint3 grid() const {
        return {part_.grid_x, part_.grid_y, part_.grid_z};
    }
    __device__ uint3 thread() const {
        return thread_;
    }
    __device__ uint3 threads() const {
        return {part_.block_x, part_.block_y, part_.block_z};
    }
    __device__ void sync() const {
        if constexpr (IsLeaving<Body>::value)
            any_at_barrier<Barrier>(true, counted());
        else
            named_barrier<Barrier>(counted());
    }
    __device__ void *shared() const {
        return dynamic_shared() + part_.shared_at;
    }

    // A barrier with a count would wait for ever for a thread that has returned. So where that can
    // happen each barrier asks "is anyone still in the body?", and those who are not keep coming.
    __device__ void run(const Body &body) const {
        body(*this);
        if constexpr (IsLeaving<Body>::value)
            while (any_at_barrier<Barrier>(false, counted())) continue;
    }

  private:
    __device__ uint32_t counted() const {
        return (part_.threads + 31U) & ~31U;
    }

    const ctas_coalesced_part &part_;
    uint3 block_, thread_;
};

// The tables of a ctas_coalescing, cut to size: a launch takes longer with more parameters.
template <size_t Count> struct Layout {
    ctas_coalesced_warp warps[CTAS_COALESCE_MOST_WARPS];
    ctas_coalesced_part parts[Count];
};

// This thread's share of one kernel, and all that the thread does.
template <int Barrier, class Body>
__device__ void serve(const Body &body, const ctas_coalesced_part &part, uint32_t block,
                      uint32_t thread) {
#pragma unroll 1
    while (block < part.blocks) {
        const CoalescedCta<Barrier, Body> cta(part, block, thread);
        cta.run(body);
        block += part.ctas;
        if (block < part.blocks && !IsLeaving<Body>::value) cta.sync();
    }
}

template <class Body>
__device__ bool serve_range(const Body &body, const ctas_coalesced_part &part) {
    const uint32_t cta = blockIdx.x - part.first_cta;
    if (cta >= part.ctas) return false;
    if (threadIdx.x < part.threads) serve<0>(body, part, cta, threadIdx.x);
    return true;
}

// Barrier 0 parts the kernels, and the warps that a kernel has no use for wait there.
template <size_t K, class Body>
__device__ void take_turn(const Body &body, const ctas_coalesced_part &part) {
    if (blockIdx.x >= part.blocks) return;
    if (K > 0) named_barrier<0>(blockDim.x);
    const uint32_t before_last = (part.threads - 1U) & ~31U;
    const bool in_last = threadIdx.x / 32 == part.last_warp;
    if (!in_last && threadIdx.x >= before_last) return;
    constexpr int barrier = 1 + K % (CTAS_COALESCE_NAMED_BARRIERS - 1);
    const uint32_t thread = in_last ? before_last + threadIdx.x % 32 : threadIdx.x;
    CoalescedCta<barrier, Body>(part, blockIdx.x, thread).run(body);
}

template <class Indices> struct Methods;

template <size_t... K> struct Methods<std::index_sequence<K...>> {
    using Tables = Layout<sizeof...(K)>;

    template <class... Body>
    __device__ static void block_level(const Tables &layout, const Body &...body) {
        static_cast<void>((serve_range(body, layout.parts[K]) || ...));
    }

    template <class... Body>
    __device__ static void side_by_side(const Tables &layout, const Body &...body) {
        const ctas_coalesced_warp warp = layout.warps[threadIdx.x / 32];
        const uint32_t lane = threadIdx.x % 32, thread = warp.plays * 32U + lane;
        if (lane >= warp.lanes) return;
        static_cast<void>(
            ((warp.part == K && (serve<K>(body, layout.parts[K], blockIdx.x, thread), true)) ||
             ...));
    }

    // No loop over blocks: the compiler would keep all the kernels' arguments in registers.
    template <class... Body>
    __device__ static void in_turn(const Tables &layout, const Body &...body) {
        if (threadIdx.x % 32 >= layout.warps[threadIdx.x / 32].lanes) return;
        (take_turn<K>(body, layout.parts[K]), ...);
    }
};

template <int MaxRegs, class Tables, class... Body>
__global__ void __maxnreg__(MaxRegs)
    block_level(const __grid_constant__ Tables layout, const __grid_constant__ Body... body) {
    Methods<std::index_sequence_for<Body...>>::block_level(layout, body...);
}

// Thread level and warp interleaving differ only in their tables.
template <int MaxRegs, class Tables, class... Body>
__global__ void __maxnreg__(MaxRegs)
    side_by_side(const __grid_constant__ Tables layout, const __grid_constant__ Body... body) {
    Methods<std::index_sequence_for<Body...>>::side_by_side(layout, body...);
}

template <int MaxRegs, class Tables, class... Body>
__global__ void __maxnreg__(MaxRegs)
    multi_clock_cycle(const __grid_constant__ Tables layout, const __grid_constant__ Body... body) {
    Methods<std::index_sequence_for<Body...>>::in_turn(layout, body...);
}

} // namespace ctas::detail
