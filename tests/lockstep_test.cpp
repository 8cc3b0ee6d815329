// The RTL against the C model, and the RTL's own cycle counts.
#include "../tb/verilator/monitor.h"
#include "check/stimulus.h"
#include "support.h"

#include <ctas/checker.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <memory>
#include <random>
#include <set>

namespace {

struct Close {
    void operator()(ctas_dispatcher *dispatcher) const {
        dispatcher->close(dispatcher);
    }
    void operator()(ctas_stimulus *stimulus) const {
        ctas_stimulus_close(stimulus);
    }
    void operator()(ctas_checker *checker) const {
        ctas_checker_close(checker);
    }
};
template <typename T> using Owned = std::unique_ptr<T, Close>;

// Calls a ctas_..._open function, and throws its message if it fails.
template <typename T, typename... Parameters, typename... Arguments>
Owned<T> opened(ctas_status (*open)(T **, Parameters...), Arguments... arguments) {
    T *object = nullptr;
    ctas_error error;
    if (open(&object, arguments..., &error) != CTAS_OK) throw std::runtime_error(error.message);
    return Owned<T>(object);
}

std::string full_library() {
    return built_path("libctas_rtl.so");
}

// ---- Random lockstep ----

struct Seen {
    uint64_t decisions = 0, finishes = 0;
    std::set<unsigned> whys, faults;
};

testing::AssertionResult agree(const std::string &library, uint64_t seed, Seen &seen) {
    constexpr unsigned cycles = 20000;
    auto pair = opened(ctas_lockstep_open, opened(ctas_rtl_open, library.c_str()).release());
    auto stimulus = opened(ctas_stimulus_open, pair->size, seed);
    auto checker = opened(ctas_checker_open, pair->size);
    const ctas_outputs &out = pair->out;
    ctas_error error;
    for (unsigned cycle = 0; cycle < cycles; cycle++) {
        const ctas_inputs *in = ctas_stimulus_next(stimulus.get(), &out);
        if (pair->clock(pair.get(), in, &error) != CTAS_OK ||
            ctas_checker_clock(checker.get(), in, &out, &error) != CTAS_OK)
            return testing::AssertionFailure()
                   << "seed " << seed << ", cycle " << cycle << ": " << error.message;
        seen.decisions += out.why == CTAS_WHY_DECIDED;
        seen.finishes += out.finish_valid;
        seen.whys.insert(out.why);
        seen.faults.insert(out.fault);
    }
    return testing::AssertionSuccess();
}

// CTAS_TEST_SEEDS lengthens the run.
void expect_agreement(const std::string &library) {
    SKIP_WITHOUT(library);
    const char *asked = std::getenv("CTAS_TEST_SEEDS");
    const uint64_t seeds = asked != nullptr ? std::stoull(asked) : 20;
    Seen seen;
    for (uint64_t seed = 1; seed <= seeds; seed++) ASSERT_TRUE(agree(library, seed, seen));

    EXPECT_GT(seen.decisions, 500 * seeds);
    EXPECT_GT(seen.finishes, 5 * seeds);
    EXPECT_EQ(seen.faults.size(), CTAS_FAULT_RETIRE + 1);
    for (unsigned why : {CTAS_WHY_SWITCH, CTAS_WHY_BACKPRESSURE, CTAS_WHY_RESOURCES})
        EXPECT_EQ(seen.whys.count(why), 1) << why;
}

TEST(Lockstep, AgreesAtTheSmallestSize) {
    expect_agreement(built_path("verilated/dispatcher_1x1x1.so"));
}

TEST(Lockstep, AgreesOnThreeSms) {
    expect_agreement(built_path("verilated/dispatcher_3x4x3.so"));
}

TEST(Lockstep, AgreesWithEveryMechanismLeftOut) {
    expect_agreement(built_path("verilated/dispatcher_3x4x3x31.so"));
}

TEST(Lockstep, AgreesOnFifteenSms) {
    expect_agreement(built_path("verilated/dispatcher_15x8x8.so"));
}

TEST(Lockstep, AgreesAtFullSize) {
    expect_agreement(full_library());
}

// ---- Illegal inputs ----

// The RTL gets random inputs, and a twin the same without the illegal ones.
class IllegalInputs : public testing::Test {
  protected:
    void expect_no_trace() {
        const std::string library = built_path("verilated/dispatcher_3x4x3.so");
        SKIP_WITHOUT(library);
        auto hit = opened(ctas_rtl_open, library.c_str());
        auto twin = opened(ctas_rtl_open, library.c_str());
        auto stimulus = opened(ctas_stimulus_open, hit->size, 1);
        auto checker = opened(ctas_checker_open, hit->size);
        ctas_error error;
        for (unsigned cycle = 0; cycle < 200000; cycle++) {
            ctas_inputs in = *ctas_stimulus_next(stimulus.get(), &hit->out);
            if (!in.reg_write && in.reg_address == CTAS_REG_FAULT) in.reg_valid = false;
            const uint32_t illegal = ctas_checker_illegal(checker.get(), &in);
            const ctas_inputs spared = without(in, illegal);
            hit->clock(hit.get(), &in, &error);
            twin->clock(twin.get(), &spared, &error);
            // The checker has the rule for the sticky fault.
            ASSERT_EQ(ctas_checker_clock(checker.get(), &in, &hit->out, &error), CTAS_OK)
                << error.message;
            ASSERT_EQ(twin->out.fault, CTAS_FAULT_NONE);
            ASSERT_EQ(difference(hit->out, twin->out), "") << "cycle " << cycle;
        }
        for (unsigned code : {CTAS_FAULT_REGISTER, CTAS_FAULT_LAUNCH, CTAS_FAULT_RETIRE})
            EXPECT_GT(withheld[code], 500U) << code;
    }

  private:
    ctas_inputs without(ctas_inputs in, uint32_t illegal) {
        for (unsigned code = 0; code < withheld.size(); code++)
            withheld[code] += illegal >> code & 1;
        in.reg_valid &= !(illegal >> CTAS_FAULT_REGISTER & 1);
        in.launch_valid &= !(illegal >> CTAS_FAULT_LAUNCH & 1);
        in.retire_valid &= !(illegal >> CTAS_FAULT_RETIRE & 1);
        return in;
    }

    static std::string difference(ctas_outputs hit, const ctas_outputs &twin) {
        hit.fault = twin.fault;
        hit.quiet = twin.quiet;
#define DIFFERS(port, bits)                                                                        \
    if (hit.port != twin.port) return #port;
        CTAS_OUTPUT_PORTS(DIFFERS)
        return "";
    }

    std::array<unsigned, CTAS_FAULT_RETIRE + 1> withheld = {};
};

TEST_F(IllegalInputs, ChangeNothingButTheFault) {
    expect_no_trace();
}

// Mostly short windows, which may change at any time, and stretches with nothing to count.
void randomise(ctas_monitor_inputs &in, uint32_t sms, unsigned cycle, std::mt19937 &random) {
    const bool active = cycle / 200 % 3 != 0;
    in.reset = random() % 1000 == 0;
    if (random() % 50 == 0) in.window = random() % 8 == 0 ? random() % 600 : random() % 12;
    for (uint32_t sm = 0; sm < sms; sm++) {
        in.busy[sm] = active && random() % 4 != 0;
        in.memory[sm] = active && random() % 3 == 0;
        in.interconnect[sm] = random() % (active ? 5 : 300) == 0;
    }
}

TEST(Lockstep, MonitorsAgree) {
    const std::string library = built_path("verilated/monitor_5.so");
    SKIP_WITHOUT(library);
    void *handle = dlopen(library.c_str(), RTLD_NOW);
    ASSERT_NE(handle, nullptr) << dlerror();
    const auto open = reinterpret_cast<decltype(&ctas_verilated_monitor)>(
        dlsym(handle, "ctas_verilated_monitor"));
    const std::unique_ptr<RtlMonitor> rtl(open());
    ctas_monitor model{};
    model.sms = rtl->sms;

    constexpr unsigned random_cycles = 100000;
    std::mt19937 random(1);
    ctas_monitor_inputs in{};
    unsigned samples = 0;
    for (unsigned cycle = 0; cycle <= random_cycles + UINT16_MAX; cycle++) {
        randomise(in, rtl->sms, cycle, random);
        if (cycle >= random_cycles) { // one longest window, with counts that fill their bits
            in.reset = cycle == random_cycles;
            in.window = UINT16_MAX;
            for (uint32_t sm = 0; sm < rtl->sms; sm++)
                in.busy[sm] = in.memory[sm] = in.interconnect[sm] = true;
        }
        rtl->clock(in);
        ctas_monitor_clock(&model, &in);
        ASSERT_EQ(rtl->sample_valid, model.sample_valid) << "cycle " << cycle;
        ASSERT_EQ(std::memcmp(&rtl->sample, &model.sample, sizeof model.sample), 0)
            << "cycle " << cycle;
        samples += rtl->sample_valid;
    }
    EXPECT_GT(samples, 1000);
    EXPECT_EQ(rtl->sample.busy[0], UINT16_MAX);
}

// ---- Planted faults ----

// A correct dispatcher, until `fault` is set to spoil its outputs.
struct Faulty : ctas_dispatcher {
    Owned<ctas_dispatcher> inner = opened(ctas_model_open, ctas_size{3, 4, 3});
    void (*fault)(ctas_outputs &) = nullptr;
    bool closed = false;

    Faulty() : ctas_dispatcher{} {
        size = inner->size;
        out = inner->out;
        clock = [](ctas_dispatcher *base, const ctas_inputs *in, ctas_error *error) {
            auto *self = static_cast<Faulty *>(base);
            const ctas_status status = self->inner->clock(self->inner.get(), in, error);
            self->out = self->inner->out;
            if (self->fault != nullptr) self->fault(self->out);
            return status;
        };
        close = [](ctas_dispatcher *base) { static_cast<Faulty *>(base)->closed = true; };
    }
};

std::string mismatch_after(void (*fault)(ctas_outputs &)) {
    Faulty rtl;
    auto pair = opened(ctas_lockstep_open, &rtl);
    const ctas_inputs idle{};
    ctas_error error{};
    EXPECT_EQ(pair->clock(pair.get(), &idle, &error), CTAS_OK);
    rtl.fault = fault;
    EXPECT_EQ(pair->clock(pair.get(), &idle, &error), CTAS_FAILED);
    return error.message;
}

TEST(Lockstep, NamesAnyPortThatDiffersWithBothValues) {
    ctas_outputs at_reset{};
    at_reset.quiet = true;
#define PLANT(port, bits)                                                                          \
    EXPECT_EQ(mismatch_after([](ctas_outputs &out) { out.port ^= 1u << ((bits)-1); }),             \
              #port ": model " + std::to_string(at_reset.port) + ", rtl " +                        \
                  std::to_string(at_reset.port ^ (1u << ((bits)-1))));
    CTAS_OUTPUT_PORTS(PLANT)
}

TEST(Lockstep, RefusesAndClosesRtlThatStartsWrong) {
    Faulty rtl;
    rtl.out.why = CTAS_WHY_SWITCH;
    ctas_dispatcher *pair = nullptr;
    ctas_error error;
    EXPECT_EQ(ctas_lockstep_open(&pair, &rtl, &error), CTAS_FAILED);
    EXPECT_STREQ(error.message, "why: model 0, rtl 3");
    EXPECT_TRUE(rtl.closed);
}

// ---- The RTL alone ----

std::string refusal_of(const std::string &library) {
    ctas_dispatcher *rtl = nullptr;
    ctas_error error{};
    EXPECT_EQ(ctas_rtl_open(&rtl, library.c_str(), &error), CTAS_UNAVAILABLE);
    EXPECT_TRUE(contains(error.message, library));
    return error.message;
}

TEST(Rtl, MissingLibrarySaysWhatToInstall) {
    EXPECT_TRUE(contains(refusal_of(scratch_path("absent.so")), "apt install verilator"));
}

TEST(Rtl, LibraryOfAnotherVersionOrKindIsRefused) {
    for (const char *name : {"verilated/stale.so", "verilated/monitor_5.so"}) {
        SKIP_WITHOUT(built_path(name));
        EXPECT_TRUE(contains(refusal_of(built_path(name)), "run make to rebuild"));
    }
}

// The full-size RTL, set to 132 SMs.
class RtlCycles : public testing::Test {
  protected:
    static constexpr uint32_t sms = 132;
    Owned<ctas_dispatcher> rtl;
    ctas_inputs in{};

    void SetUp() override {
        SKIP_WITHOUT(full_library());
        rtl = opened(ctas_rtl_open, full_library().c_str());
        if (rtl->size.sms < sms || rtl->size.slots < 8)
            GTEST_SKIP() << "the RTL is built too small";
        write(CTAS_REG_SM_COUNT, sms);
    }

    void clock() {
        ctas_error error;
        in.issue_ready = true;
        ASSERT_EQ(rtl->clock(rtl.get(), &in, &error), CTAS_OK);
        ASSERT_EQ(rtl->out.fault, CTAS_FAULT_NONE);
        in = {};
    }

    void write(uint16_t address, uint32_t value) {
        in.reg_valid = in.reg_write = true;
        in.reg_address = address;
        in.reg_data = value;
        clock();
    }

    // Eight of these CTAs fill an SM. Returns the cycles from the launch to the first offer.
    unsigned launch(uint32_t ctas) {
        in.launch_valid = true;
        in.launch_ctas = ctas;
        in.launch_warps = 8;
        in.launch_regs = 16;
        unsigned cycles = 0;
        for (; !rtl->out.issue_valid && cycles < 100; cycles++) clock();
        return cycles;
    }

    // Each CTA retires as late as it can without the chip running out of room.
    void expect_one_cta_per_clock() {
        constexpr uint32_t ctas = 20000, held = sms * 8 - 2;
        launch(ctas);
        std::deque<ctas_outputs> running;
        for (uint32_t cycle = 0; cycle < ctas + held; cycle++) {
            ASSERT_EQ(rtl->out.issue_valid, cycle < ctas) << "cycle " << cycle;
            if (cycle < ctas) {
                ASSERT_EQ(rtl->out.issue_cta, cycle);
                running.push_back(rtl->out);
            }
            if (cycle >= held) {
                in.retire_valid = true;
                in.retire_sm = running.front().issue_sm;
                in.retire_slot = running.front().issue_slot;
                running.pop_front();
            }
            ASSERT_NO_FATAL_FAILURE(clock());
        }
        EXPECT_TRUE(rtl->out.finish_valid);
    }
};

TEST_F(RtlCycles, FirstCtaIsOnOfferThreeCyclesAfterItsLaunch) {
    EXPECT_EQ(launch(1), 3);
}

TEST_F(RtlCycles, MostRoomIssuesAndRetiresOneCtaPerClock) {
    expect_one_cta_per_clock();
}

TEST_F(RtlCycles, RoundRobinIssuesAndRetiresOneCtaPerClock) {
    write(CTAS_REG_PLACEMENT, CTAS_PLACEMENT_ROUND_ROBIN);
    expect_one_cta_per_clock();
}

} // namespace
