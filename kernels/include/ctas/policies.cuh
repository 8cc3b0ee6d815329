// Whether a seated CTA may take another block: credits, 1:n mixes and the throttle, and their log.
// Only a CTA's first thread runs these. It waits for nothing but CTAs that hold a seat, and are
// therefore resident.
#pragma once

#include <ctas/device.cuh>
#include <ctas/throttle.h>

namespace ctas::detail {

constexpr uint32_t no_seat = UINT32_MAX;
constexpr uint32_t final_verdict = 1U << CTAS_VERDICT_FINAL_SHIFT;

// It lives in shared memory, so that it costs the body no register.
struct Seat {
    uint32_t number;      // on its SM, from 0
    uint32_t start_clock; // of its block
    uint8_t limit;        // under which it took that block
    bool scouting;        // the block is a sample for the throttle
    bool unruled;         // no rule can refuse it a block any more
    bool overdraft;       // it is the kernel's last CTA, and runs all that is left
};

__device__ inline bool is_ruled(const ctas_launch &launch) {
    return (launch.local_credits | launch.throttles | launch.turn) != 0 || launch.log != 0;
}

// A refused claim stays counted. That changes nothing, since every later one is refused too.
__device__ inline bool has_credit(const ctas_launch &launch) {
    const uint32_t spent = count_up(&tally_of(launch)->claims);
    if (spent >= launch.local_credits) return false;
    return launch.local_credits - spent > launch.reserve ||
           count_up(&state_of(launch)->global_claims) < launch.global_credits;
}

// A block of round r starts once the partner has claimed all of its round r - 1 on this SM, or has
// no CTA here. Each side claims before it waits, so the side in the earlier round always goes on.
__device__ inline void await_turn(const ctas_launch &launch) {
    constexpr uint64_t patience_ns = 1000000000;
    const uint64_t round = count_up(&tally_of(launch)->claims) / launch.turn;
    const ctas_sm_tally &partner = at<ctas_launch_state>(launch.partner)->sm[sm_id()];
    const uint64_t deadline_ns = now_ns() + patience_ns;
    while (fresh(partner.claims) < round * launch.partner_turn && fresh(partner.seated) != 0 &&
           now_ns() < deadline_ns)
        __nanosleep(200);
}

// A CTA above the limit sleeps while the limit may yet rise. Seat 0 never does, so the blocks run
// out, and that makes the verdict final.
__device__ inline bool is_under_throttle(const ctas_launch &launch, Seat &seat) {
    for (;; __nanosleep(2000)) {
        const uint32_t verdict = fresh(state_of(launch)->verdict);
        const uint32_t scouted = ctas_throttle_scouting(verdict, launch.limit, sm_id());
        const uint32_t limit =
            scouted != 0 ? scouted : ctas_throttle_following(verdict, launch.limit);
        seat.limit = static_cast<uint8_t>(limit);
        seat.scouting = scouted != 0;
        seat.unruled = verdict >= final_verdict && launch.log == 0;
        if (seat.number < limit) return true;
        if (verdict >= final_verdict) return false;
    }
}

__device__ inline bool may_take_block(const ctas_launch &launch, Seat &seat) {
    if (seat.unruled || seat.overdraft) return true;
    if (launch.local_credits != 0) return has_credit(launch);
    if (launch.throttles != 0) return is_under_throttle(launch, seat);
    if (launch.turn != 0) await_turn(launch);
    return true;
}

__device__ inline ctas_verdict_record *new_verdict_record(const ctas_launch &launch) {
    if (launch.log == 0) return nullptr;
    ctas_launch_log *log = at<ctas_launch_log>(launch.log);
    const uint32_t index = count_up(&log->verdict_count);
    return index < CTAS_LOG_MOST_VERDICTS ? &log->verdicts[index] : nullptr;
}

// Only a sample that completes a wave of its arm can change much, so only that one is judged.
__device__ inline void report_sample(const ctas_launch &launch, const Seat &seat) {
    ctas_launch_state *state = state_of(launch);
    const uint32_t clocks = static_cast<uint32_t>(clock64()) - seat.start_clock;
    auto *arm =
        reinterpret_cast<unsigned long long *>(&state->arms[sm_id() / CTAS_THROTTLE_SCOUTS]);
    const uint64_t before =
        atomicAdd(arm, static_cast<unsigned long long>(ctas_throttle_sample(clocks)));
    const uint32_t count = static_cast<uint32_t>(before >> CTAS_ARM_COUNT_SHIFT) + 1;
    if (count % (seat.limit * CTAS_THROTTLE_SCOUTS) != 0) return;

    ctas_verdict_record *record = new_verdict_record(launch);
    for (uint32_t i = 0; record != nullptr && i < CTAS_THROTTLE_MOST_ARMS; i++)
        record->arms[i] = fresh(state->arms[i]);
    const uint32_t verdict =
        ctas_throttle_verdict(record != nullptr ? record->arms : state->arms, launch.limit);
    if (record != nullptr) record->verdict = verdict;
    atomicMax(&state->verdict, verdict);
}

__device__ inline ctas_block_record *record_of(const ctas_launch &launch, uint32_t ticket) {
    return at<ctas_block_record>(launch.log + sizeof(ctas_launch_log)) + launch.first + ticket;
}

__device__ inline void note_start(const ctas_launch &launch, Seat &seat, uint32_t ticket) {
    seat.start_clock = static_cast<uint32_t>(clock64());
    if (launch.log == 0) return;
    ctas_block_record *record = record_of(launch, ticket);
    record->start_ns = now_ns();
    record->start_clock = clock64();
    record->sm = static_cast<uint16_t>(sm_id());
    record->limit = seat.limit;
    record->overdraft = seat.overdraft;
}

// Once every thread is through with the block.
__device__ inline void note_end(const ctas_launch &launch, const Seat &seat, uint32_t ticket) {
    if (seat.scouting) report_sample(launch, seat);
    if (launch.log == 0) return;
    ctas_block_record *record = record_of(launch, ticket);
    record->end_ns = now_ns();
    record->end_clock = clock64();
    count_up(&record->runs);
}

} // namespace ctas::detail
