// The device side of ctas/kernel.cuh: a __global__ function that runs a body as it was written, and
// one that runs it in every other way.
//
// Two builds of a body can differ much in speed. So the second function inlines it once, in a loop
// that a slice leaves after one turn, and profiles and plans all see the same code. The first is
// what they have to beat.
#pragma once

#include <ctas/policies.cuh>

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

__device__ inline uint32_t take_seat(const ctas_launch &launch) {
    const uint32_t sm = sm_id();
    if ((launch.sms.words[sm / 32] >> sm % 32 & 1) == 0) return no_seat;
    const uint32_t number = count_up(&tally_of(launch)->seated);
    if (number < launch.limit) return number;
    atomicSub(&tally_of(launch)->seated, 1U);
    return no_seat;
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

// A ticket of `launch.blocks` or more is none.
__device__ inline uint32_t next_ticket(const ctas_launch &launch, Seat &seat) {
    if (!may_take_block(launch, seat)) return no_block;
    const uint32_t ticket = count_up(&state_of(launch)->tickets);
    if (ticket >= launch.blocks && launch.throttles != 0)
        atomicOr(&state_of(launch)->verdict, final_verdict);
    return ticket;
}

__device__ inline uint32_t first_ticket(const ctas_launch &launch, Seat &seat) {
    const uint32_t ticket = next_ticket(launch, seat);
    if (launch.gate != 0 && !seat.overdraft) wait_at_gate(launch);
    if (ticket >= launch.blocks) return no_block;
    raise_to(&tally_of(launch)->not_start_ns, ~now_ns());
    raise_to(&tally_of(launch)->not_start_clock, ~clock64());
    if (is_ruled(launch)) note_start(launch, seat, ticket);
    return ticket;
}

__device__ inline uint32_t arrive(const ctas_launch &launch, Seat &seat) {
    seat = {take_seat(launch), 0,    static_cast<uint8_t>(launch.limit), false,
            !is_ruled(launch), false};
    if (seat.number != no_seat) return first_ticket(launch, seat);
    for (const uint64_t until_ns = now_ns() + linger_ns; now_ns() < until_ns;) __nanosleep(500);
    return no_block;
}

// The last CTA to leave takes whatever blocks remain, so that every block runs, wherever the CTAs
// landed and whatever the rules refused.
__device__ inline uint32_t depart(const ctas_launch &launch, Seat &seat) {
    if (!seat.overdraft) {
        if (seat.number != no_seat) atomicSub(&tally_of(launch)->seated, 1U);
        if (launch.helps != 0 || count_up(&state_of(launch)->departures) != launch.ctas - 1)
            return no_block;
        seat.overdraft = true;
        seat.scouting = false;
        const uint32_t ticket = first_ticket(launch, seat);
        if (ticket != no_block) return ticket;
    }
    if (launch.partner == 0) return no_block;
    ctas_launch_state *partner = at<ctas_launch_state>(launch.partner);
    state_of(launch)->partner_finished = fresh(partner->finished);
    if (launch.stop_partner != 0) atomicMax(&partner->tickets, uint32_t{CTAS_MOST_BLOCKS});
    return no_block;
}

__device__ inline void tally_block(const ctas_launch &launch, bool last) {
    ctas_sm_tally *tally = tally_of(launch);
    count_up(&tally->blocks);
    if (last) raise_to(&tally->end_ns, now_ns());
    if (launch.limit == 0) return;
    if (last) raise_to(&tally->end_clock, clock64());
    count_up(&state_of(launch)->finished);
}

// The block's index in x, y and z, and the ticket in w.
__device__ inline uint4 locate(const ctas_launch &launch, uint32_t ticket, uint3 grid) {
    const uint32_t index = launch.first + ticket;
    if (grid.y == 1 && grid.z == 1) return {index, 0, 0, ticket};
    const uint32_t row = index / grid.x;
    if (grid.z == 1) return {index - row * grid.x, row, 0, ticket};
    return {index - row * grid.x, row % grid.y, row / grid.y, ticket};
}

__device__ inline uint32_t plain_ticket() {
    return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

// A whole grid is launched in its own shape, and a slice as a line.
__device__ inline uint4 plain_block(const ctas_launch &launch, Seat &seat, uint3 grid) {
    if (launch.state != 0 && is_leader()) {
        raise_to(&tally_of(launch)->not_start_ns, ~now_ns());
        seat = {};
        note_start(launch, seat, plain_ticket());
    }
    if (launch.blocks != grid.x * grid.y * grid.z) return locate(launch, blockIdx.x, grid);
    return {blockIdx.x, blockIdx.y, blockIdx.z, 0};
}

template <class Body, int MaxRegs>
__global__ void __maxnreg__(MaxRegs) run_native(const __grid_constant__ Body body) {
    body(Cta(blockIdx, gridDim));
}

// `launch.blocks` is never 0 here.
template <class Body, int MaxRegs>
__global__ void __maxnreg__(MaxRegs) run(const __grid_constant__ Body body, const uint3 grid,
                                         const __grid_constant__ ctas_launch launch) {
    __shared__ uint4 posted[2]; // in turns, so that one barrier for each block is enough
    __shared__ Seat seat;
    const bool persistent = launch.limit != 0;
    uint4 work;
    if (persistent) {
        if (is_leader()) posted[1] = locate(launch, arrive(launch, seat), grid);
        __syncthreads();
        work = posted[1];
    } else {
        work = plain_block(launch, seat, grid);
    }

#pragma unroll 1
    for (uint32_t turn = 0;; turn ^= 1) {
        if (work.w >= launch.blocks) {
            if (is_leader()) posted[turn] = locate(launch, depart(launch, seat), grid);
            __syncthreads();
            work = posted[turn];
            if (work.w >= launch.blocks) return;
            continue;
        }

        // The next ticket travels while the body runs. In the last two waves that would tie a block
        // to a busy CTA while others fall idle, so there it is taken afterwards.
        uint32_t ticket = no_block;
        if (persistent && is_leader() && seat.unruled && work.w + 2 * launch.seats < launch.blocks)
            ticket = count_up(&state_of(launch)->tickets);

        body(Cta({work.x, work.y, work.z}, grid));

        if (launch.state == 0) return;
        if (is_ruled(launch)) {
            __syncthreads();
            if (is_leader())
                note_end(launch, seat, persistent ? posted[turn ^ 1].w : plain_ticket());
        }
        if (persistent && is_leader()) {
            if (ticket == no_block) ticket = next_ticket(launch, seat);
            if (is_ruled(launch) && ticket < launch.blocks) note_start(launch, seat, ticket);
            posted[turn] = locate(launch, ticket, grid);
        }
        __syncthreads();
        if (is_leader()) tally_block(launch, ticket >= launch.blocks);
        if (!persistent) return;
        work = posted[turn];
    }
}

} // namespace detail
} // namespace ctas
