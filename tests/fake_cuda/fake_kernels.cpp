// A stand-in for libctas_suite.so, for use with the stand-in driver. A launch fills in its state at
// once: each seat finishes a block a microsecond. FAKE_KERNELS_FAULT plants a fault.
extern "C" {
#include "../../kernels/instruments.h"
}

#include "fake_cuda.h"

#include <cstdlib>
#include <cstring>

namespace {

constexpr uint64_t epoch_ns = 1'000'000'000;
constexpr uint32_t group_sms = 12;

struct Problem {
    uint32_t blocks;
    mutable uint32_t blocks_run = 0; // since the reset
};

bool planted(const char *fault) {
    const char *wanted = std::getenv("FAKE_KERNELS_FAULT");
    return wanted != nullptr && std::strcmp(wanted, fault) == 0;
}

ctas_status fail(ctas_error *error, const char *cause) {
    std::snprintf(error->message, sizeof error->message, "%s", cause);
    return CTAS_FAILED;
}

template <class T> T *at(uint64_t address) {
    return reinterpret_cast<T *>(address); // NOLINT(performance-no-int-to-ptr)
}

ctas_status launch(const void *kernel, const ctas_launch *how, ctas_error *error);

ctas_status make(uint32_t blocks, uint32_t threads, uint32_t smem, ctas_problem *problem) {
    auto *made = new Problem{blocks};
    *problem = {made,
                {"",
                 {blocks, 1, 1},
                 {threads, 1, 1},
                 {threads, 32, smem, 1, -1},
                 made,
                 sizeof blocks,
                 made,
                 launch,
                 nullptr}};
    return CTAS_OK;
}

template <uint32_t Threads, uint32_t Smem>
ctas_status setup(double size, ctas_problem *problem, ctas_error *error) {
    if (planted("memory") && Smem > 0) return fail(error, "out of memory");
    return make(static_cast<uint32_t>(13200 * size), Threads, planted("shared") ? 4 * Smem : Smem,
                problem);
}

ctas_status reset(void *handle, ctas_error *) {
    static_cast<Problem *>(handle)->blocks_run = 0;
    return CTAS_OK;
}

void take_seats(const ctas_launch &how) {
    auto *gate = at<ctas_gate>(how.gate);
    gate->seated += how.seats - (planted("seat") && how.partner != 0);
    gate->gave_up = gate->seated != how.gate_seats;
    gate->open_ns = gate->gave_up ? 0 : epoch_ns;
}

ctas_status launch(const void *kernel, const ctas_launch *how, ctas_error *error) {
    if (planted("launch") && how->limit == 3) return fail(error, "an illegal address");
    const auto *problem = static_cast<const Problem *>(kernel);
    const uint32_t blocks =
        (how->blocks != 0 ? how->blocks : problem->blocks) + (planted("twice") && how->limit == 3);
    problem->blocks_run += blocks;
    if (how->state == 0) return CTAS_OK;
    if (how->limit != 0) take_seats(*how);
    const uint64_t ns = uint64_t{1000} * blocks / (how->seats != 0 ? how->seats : 8 * fake_sms) + 1;
    auto *state = at<ctas_launch_state>(how->state);
    state->sm[0] = {~epoch_ns, epoch_ns + ns, ~uint64_t{0}, how->limit ? 2 * ns : 0, 0, blocks, 0,
                    {}};
    state->partner_finished = blocks / 100;
    return CTAS_OK;
}

ctas_status check(void *handle, ctas_error *error) {
    const auto *problem = static_cast<Problem *>(handle);
    const bool right = problem->blocks_run == problem->blocks && !planted("output");
    return right || planted("blind") ? CTAS_OK : fail(error, "output 7 is wrong");
}

template <uint32_t Threads = 256, uint32_t Smem = 0>
constexpr ctas_kernel_entry entry(const char *name) noexcept {
    return {name, setup<Threads, Smem>, reset, check,
            [](void *handle) { delete static_cast<Problem *>(handle); }};
}

ctas_status stream_setup(stream_spec spec, ctas_problem *problem, ctas_error *) {
    return make(spec.blocks, 256, 0, problem);
}

ctas_status latency(uint32_t, bool cold, double *ns, ctas_error *) {
    *ns = cold ? 400 : 100;
    return CTAS_OK;
}

// Group g holds the SMs whose id is g modulo 11. No one cluster spans a group.
ctas_status clusters(uint32_t size, uint32_t ctas, uint32_t *sms, ctas_error *) {
    constexpr uint32_t groups = fake_sms / group_sms;
    for (uint32_t cta = 0; cta < ctas; cta++) {
        const uint32_t cluster = cta / size;
        sms[cta] = cluster % groups + (cluster / groups + cta % size) % group_sms * groups;
    }
    return CTAS_OK;
}

const ctas_kernel_entry entries[] = {entry("lean"), entry<512, 8192>("tiled"),
                                     entry(planted("name")   ? "a,b"
                                           : planted("twin") ? "lean"
                                                             : "other")};

} // namespace

extern "C" const ctas_kernel_library ctas_kernels = {
    planted("version") ? 99U : unsigned{CTAS_KERNEL_LIBRARY_VERSION}, 3, entries};

extern "C" const capture_instruments ctas_instruments = {
    INSTRUMENTS_VERSION,
    {entry("stress_dram"), entry("stress_l2"), entry("stress_fp32"), entry("stress_l1")},
    entry("stream"),
    stream_setup,
    latency,
    clusters,
    [] { return 13000; }};
