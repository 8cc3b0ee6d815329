// The device side of ctas/kernel.cuh: one __global__ function that runs a body plain or persistent.
//
// The body is inlined once, in a loop that a plain launch leaves after one turn. Two builds of a
// body can differ threefold in speed, which would drown what is being compared.
#pragma once

#include <ctas/kernel.h>

namespace ctas {

// What a body uses in place of blockIdx, gridDim, threadIdx, blockDim, `extern __shared__` and
// __syncthreads. Shared memory holds nothing from one logical block to the next.
class Cta {
  public:
    __device__ Cta(uint3 block, uint3 grid) : block_(block), grid_(grid) {}

    __device__ uint3 block() const {
        return block_;
    }
    __device__ uint3 grid() const {
        return grid_;
    }
    __device__ uint3 thread() const {
        return threadIdx;
    }
    __device__ uint3 threads() const {
        return blockDim;
    }
    __device__ void sync() const {
        __syncthreads();
    }

    __device__ void *shared() const {
        extern __shared__ uint4 ctas_dynamic_shared[];
        return ctas_dynamic_shared;
    }

  private:
    uint3 block_, grid_;
};

namespace detail {

constexpr uint32_t no_block = UINT32_MAX;

// Time for every waiting CTA to learn when the gate opens.
constexpr uint32_t gate_notice_ns = 10000;

// A CTA without a seat stays this long. If it left at once, its SM would look emptiest and draw the
// CTAs that other SMs still need.
constexpr uint32_t linger_ns = 4000;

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

__device__ inline bool is_leader() {
    return (threadIdx.x | threadIdx.y | threadIdx.z) == 0;
}

// Tells the compiler that the address is global, which spares a test on every atomic.
template <class T> __device__ T *at(uint64_t address) {
    return static_cast<T *>(__cvta_global_to_generic(address));
}

__device__ inline ctas_launch_state *state_of(const ctas_launch &launch) {
    return at<ctas_launch_state>(launch.state);
}

__device__ inline void raise_to(uint64_t *most, uint64_t value) {
    atomicMax(reinterpret_cast<unsigned long long *>(most), value);
}

// The compiler spreads an atomicAdd over the warp, with a shuffle that awaits the answer at once.
// It does so to an atomicInc too, if that wraps at UINT32_MAX.
__device__ inline uint32_t count_up(uint32_t *counter) {
    return atomicInc(counter, UINT32_MAX - 1);
}

__device__ inline bool take_seat(const ctas_launch &launch) {
    ctas_launch_state *state = state_of(launch);
    const uint32_t sm = sm_id();
    const uint32_t word = launch.sms.words[sm / 32];
    const bool seated = count_up(&state->sm[sm].arrivals) < launch.limit && (word >> sm % 32 & 1);
    const uint64_t before = atomicAdd(reinterpret_cast<unsigned long long *>(&state->roll),
                                      1 + (uint64_t{seated} << 32));
    return seated || before == launch.ctas - 1; // the last to arrive, and nobody has a seat
}

__device__ inline void wait_at_gate(const ctas_launch &launch) {
    volatile ctas_gate *gate = at<ctas_gate>(launch.gate);
    if (count_up(&at<ctas_gate>(launch.gate)->seated) == launch.gate_seats - 1)
        gate->open_ns = now_ns() + gate_notice_ns;
    const uint64_t deadline_ns = now_ns() + CTAS_GATE_PATIENCE_NS;
    uint64_t open_ns;
    while ((open_ns = gate->open_ns) == 0 && now_ns() < deadline_ns) __nanosleep(1000);
    if (open_ns == 0) gate->gave_up = 1;
    open_ns = min(open_ns, deadline_ns);
    while (now_ns() < open_ns) {
    }
}

// Returns the CTA's first ticket.
__device__ inline uint32_t arrive(const ctas_launch &launch) {
    if (!take_seat(launch)) {
        for (const uint64_t until_ns = now_ns() + linger_ns; now_ns() < until_ns;) {
        }
        return no_block;
    }
    const uint32_t ticket = count_up(&state_of(launch)->tickets);
    if (launch.gate != 0) wait_at_gate(launch);
    if (ticket >= launch.blocks) return no_block;
    ctas_sm_tally *tally = &state_of(launch)->sm[sm_id()];
    raise_to(&tally->not_start_ns, ~now_ns());
    raise_to(&tally->not_start_clock, ~clock64());
    return ticket;
}

__device__ inline void tally_block(const ctas_launch &launch, bool last) {
    ctas_sm_tally *tally = &state_of(launch)->sm[sm_id()];
    count_up(&tally->blocks);
    if (last) raise_to(&tally->end_ns, now_ns());
    if (launch.limit == 0) return;
    if (last) raise_to(&tally->end_clock, clock64());
    count_up(&state_of(launch)->finished);
}

__device__ inline void depart(const ctas_launch &launch) {
    if (launch.partner == 0 || count_up(&state_of(launch)->departures) != launch.ctas - 1) return;
    ctas_launch_state *partner = at<ctas_launch_state>(launch.partner);
    state_of(launch)->partner_finished = atomicOr(&partner->finished, 0);
    if (launch.stop_partner != 0) atomicMax(&partner->tickets, uint32_t{CTAS_MOST_BLOCKS});
}

// The block's index in x, y and z, and the ticket in w.
__device__ inline uint4 locate(uint32_t ticket, uint3 grid) {
    if (grid.y == 1 && grid.z == 1) return {ticket, 0, 0, ticket};
    const uint32_t row = ticket / grid.x;
    if (grid.z == 1) return {ticket - row * grid.x, row, 0, ticket};
    return {ticket - row * grid.x, row % grid.y, row / grid.y, ticket};
}

// `launch.blocks` is never 0 here.
template <class Body, int MaxRegs>
__global__ void __maxnreg__(MaxRegs) run(const __grid_constant__ Body body, const uint3 grid,
                                         const __grid_constant__ ctas_launch launch) {
    __shared__ uint4 posted[2]; // in turns, so that one barrier for each block is enough
    const bool persistent = launch.limit != 0;
    uint4 work = {blockIdx.x, blockIdx.y, blockIdx.z, 0};
    if (persistent) {
        if (is_leader()) posted[1] = locate(arrive(launch), grid);
        __syncthreads();
        work = posted[1];
    } else if (launch.state != 0 && is_leader()) {
        raise_to(&state_of(launch)->sm[sm_id()].not_start_ns, ~now_ns());
    }

#pragma unroll 1
    for (uint32_t turn = 0; work.w < launch.blocks; turn ^= 1) {
        // The next ticket travels while the body runs. In the last two waves that would tie a block
        // to a busy CTA while others fall idle, so there it is taken afterwards.
        uint32_t ticket = no_block;
        if (persistent && is_leader() && work.w + 2 * launch.seats < launch.blocks)
            ticket = count_up(&state_of(launch)->tickets);

        body(Cta({work.x, work.y, work.z}, grid));

        if (launch.state == 0) return;
        if (persistent && is_leader()) {
            if (ticket == no_block) ticket = count_up(&state_of(launch)->tickets);
            posted[turn] = locate(ticket, grid);
        }
        __syncthreads();
        if (is_leader()) tally_block(launch, ticket >= launch.blocks);
        if (!persistent) return;
        work = posted[turn];
    }
    if (is_leader()) depart(launch);
}

} // namespace detail
} // namespace ctas
