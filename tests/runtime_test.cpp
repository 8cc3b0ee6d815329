// The co-scheduling runtime, with the real device code on host threads and a stand-in driver.
#include "cli_support.h"
#include "fake_cuda/fake_cuda.h"

extern "C" {
#include "capture/library.h"
#include "plan/estimate.h"
#include "plan/memory.h"
#include "plan/steady.h"
#include "runtime/audit.h"
#include "runtime/batch.h"
}

#include <ctas/throttle.h>

#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <thread>

namespace {

using Stages = std::vector<std::string>;

// One kernel's counters and log, for launches that a test makes itself.
struct Logged {
    ctas_launch_state state = {};
    std::vector<uint64_t> memory;
    audited view = {};

    Logged(const ctas_job &job, const plan &way, const plan_step &step) {
        memory.resize((sizeof(ctas_launch_log) + job_blocks(&job) * sizeof(ctas_block_record)) / 8);
        view = {job.name,  job_blocks(&job), step_launch(&way, &step, small_sms), 0, log(),
                records(), nullptr};
        view.how.stream = reinterpret_cast<void *>(own_thread); // NOLINT(performance-no-int-to-ptr)
        view.how.state = reinterpret_cast<uint64_t>(&state);
        view.how.log = reinterpret_cast<uint64_t>(log());
    }
    ctas_launch_log *log() {
        return reinterpret_cast<ctas_launch_log *>(memory.data());
    }
    ctas_block_record *records() {
        return reinterpret_cast<ctas_block_record *>(log() + 1);
    }
    std::string verdict() const {
        ctas_error error;
        return audit_kernel(&view, small_sms, &error) == CTAS_OK ? "fine" : error.message;
    }
};

class Runtime : public testing::Test {
  protected:
    void SetUp() override {
        setenv("FAKE_CUDA_IS_SMALL", "1", 1);
        void *driver = dlopen(built_path("fake_cuda/libcuda.so.1").c_str(), RTLD_NOW);
        fake = reinterpret_cast<decltype(&fake_cuda)>(dlsym(driver, "fake_cuda"))();
        *fake = {};
        ASSERT_EQ(library_kernels(built_path("fake_cuda/libthreaded.so").c_str(), &library, &error),
                  CTAS_OK)
            << error.message;
        reopen();
    }

    void TearDown() override {
        ctas_runtime_close(runtime);
        EXPECT_EQ(fake->live_handles, 0);
        take(0);
        for (const char *name :
             {"FAKE_CUDA_IS_SMALL", "THREADED_PERCENT", "THREADED_SMS", "THREADED_IN_TURN"})
            unsetenv(name);
    }

    void reopen() {
        ctas_runtime_close(runtime);
        ASSERT_EQ(ctas_runtime_open(&runtime, nullptr, &error), CTAS_OK) << error.message;
    }

    void take(size_t count, double size = 1) {
        for (size_t k = 0; k < problems.size(); k++)
            library->entries[k].teardown(problems[k].handle);
        problems.assign(count, {});
        jobs.clear();
        for (size_t k = 0; k < count; k++) {
            ASSERT_EQ(library->entries[k].setup(size, &problems[k], &error), CTAS_OK);
            jobs.push_back(problems[k].job);
            jobs.back().name = library->entries[k].name;
        }
    }

    void set(const char *key, const std::string &value) {
        ASSERT_EQ(ctas_runtime_set(runtime, key, value.c_str(), &error), CTAS_OK) << error.message;
    }

    ctas_status try_run() {
        for (size_t k = 0; k < jobs.size(); k++)
            library->entries[k].reset(problems[k].handle, &error);
        return ctas_runtime_run(runtime, jobs.data(), jobs.size(), nullptr, &error);
    }

    std::string miscount() {
        ctas_error found;
        for (size_t k = 0; k < jobs.size(); k++)
            if (library->entries[k].check(problems[k].handle, &found) != CTAS_OK)
                return found.message;
        return "";
    }

    // Returns the stage.
    std::string run() {
        EXPECT_EQ(try_run(), CTAS_OK) << error.message;
        const ctas_runtime_report report = ctas_runtime_latest(runtime);
        EXPECT_EQ(miscount(), "") << report.stage << " " << report.plan;
        return report.stage;
    }

    Stages settle() {
        Stages stages = {run()};
        while (stages.back() != "settled" && stages.size() < 30) stages.push_back(run());
        return stages;
    }

    std::string method() const {
        return ctas_runtime_latest(runtime).method;
    }

    std::unique_ptr<Logged> launch_alone(plan_step step) {
        take(1);
        step.blocks = job_blocks(jobs.data());
        auto logged = std::make_unique<Logged>(jobs[0], plan{}, step);
        EXPECT_EQ(job_launch(jobs.data(), logged->view.how, &error), CTAS_OK) << error.message;
        EXPECT_EQ(miscount(), "");
        EXPECT_EQ(logged->verdict(), "fine");
        return logged;
    }

    FakeCuda *fake = nullptr;
    const ctas_kernel_library *library = nullptr;
    ctas_runtime *runtime = nullptr;
    std::vector<ctas_problem> problems;
    std::vector<ctas_job> jobs;
    ctas_error error = {};
};

plan_step limited(uint32_t limit) {
    plan_step step = {};
    step.carveout = CTAS_CARVEOUT_DEFAULT;
    step.limit = limit;
    return step;
}

TEST_F(Runtime, LearnsFromRealRunsWithoutRunningABlockTwice) {
    take(2);
    const Stages stages = settle();
    EXPECT_EQ(Stages(stages.begin(), stages.begin() + 3),
              (Stages{"baseline", "baseline", "profile"}));
    const auto trials = std::count(stages.begin(), stages.end(), "trial");
    EXPECT_TRUE(trials >= 1 && trials <= 3) << trials;
    EXPECT_EQ(run(), "settled");
    const ctas_runtime_report report = ctas_runtime_latest(runtime);
    EXPECT_NE(method(), "plain");
    EXPECT_LT(report.measured_us, 0.6 * report.plain_us);
}

TEST_F(Runtime, LeavesKernelsAloneWhenItsTrialsLose) {
    setenv("THREADED_PERCENT", "300", 1);
    take(1);
    settle();
    EXPECT_EQ(method(), "plain");
}

TEST_F(Runtime, WithoutTrialsItSettlesOnceItHasProfiles) {
    take(2);
    set("trials", "0");
    const Stages stages = settle();
    EXPECT_EQ(Stages(stages.end() - 2, stages.end()), (Stages{"profile", "settled"}));
}

TEST_F(Runtime, EveryMethodRunsEachBlockOnceAndPassesTheAudit) {
    for (const size_t count : {2, 3}) {
        take(count);
        for (const char *text : {"plain", "streams", "slices", "ccuda", "scuda", "limits", "mix",
                                 "throttle", "credits"}) {
            set("plan", text);
            set("check", "off");
            EXPECT_EQ(settle().back(), "settled");
            EXPECT_EQ(method(), text);
            set("check", "on");
            run();
        }
    }
}

TEST_F(Runtime, TinyGridsSettleToo) {
    for (const double size : {0.0, 0.03}) {
        take(4, size);
        EXPECT_EQ(settle().back(), "settled");
    }
}

TEST_F(Runtime, BatchesThatAreLeftHalfProfiledHoldNoMemory) {
    setenv("THREADED_IN_TURN", "1", 1);
    std::vector<int> handles;
    for (const double size : {1.0, 1.1, 1.2}) {
        take(1, size);
        EXPECT_EQ((Stages{run(), run(), run()}), (Stages{"baseline", "baseline", "profile"}));
        handles.push_back(fake->live_handles);
    }
    EXPECT_EQ(handles[2], handles[1]);
}

TEST_F(Runtime, AGraphIsRecordedAgainOnlyWhenArgumentsChange) {
    take(2);
    set("plan", "limits 0:2-4+1:2-5@32 graph");
    for (int i = 0; i < 7; i++) EXPECT_EQ(run(), "settled"); // the counts move at every third
    EXPECT_EQ(fake->graphs_made, 3);
}

TEST_F(Runtime, ArgumentsThatKeepChangingPutAnEndToAGraph) {
    const std::string path = scratch_path("graph.json");
    setenv("THREADED_IN_TURN", "1", 1);
    take(2, 0.3);
    set("memory", path);
    run();
    char *key = batch_key(runtime_latest_batch(runtime));
    plan_memory_keep(path.c_str(), key, "slices 0 1 parts=4 streams=2 graph", 2, 1, &error);
    free(key);
    reopen();
    set("memory", path);
    for (int i = 0; i < 20; i++) // no reset, so the arguments stay
        ASSERT_EQ(ctas_runtime_run(runtime, jobs.data(), 2, nullptr, &error), CTAS_OK);
    EXPECT_EQ(method(), "slices");
    for (int i = 0; i < 6; i++) run(); // the counts move at every third
    const int graphs = fake->graphs_made;
    EXPECT_EQ(settle().back(), "settled");
    for (int i = 0; i < 6; i++) run();
    EXPECT_EQ(fake->graphs_made, graphs);
    EXPECT_FALSE(contains(file_content(path), "graph"));
}

TEST_F(Runtime, CreditsAreNeverTriedUnasked) {
    setenv("THREADED_IN_TURN", "1", 1);
    take(2);
    while (run() != "trial") ASSERT_STRNE(ctas_runtime_latest(runtime).stage, "settled");
    const plan_list &ranking = runtime_latest_batch(runtime)->ranking;
    for (size_t i = 0; i < ranking.count; i++) EXPECT_NE(ranking.plans[i].method, PLAN_CREDITS);
}

TEST_F(Runtime, AFileThatCannotBeWrittenLeavesNoDoubtWhetherToRunAgain) {
    setenv("THREADED_IN_TURN", "1", 1);
    take(1, 0.3);
    set("memory", scratch_path("absent/choices.json"));
    ctas_status status = CTAS_OK;
    for (int i = 0; i < 30 && status == CTAS_OK; i++) status = try_run();
    EXPECT_EQ(status, CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(error.message, "choices.json: cannot write"));
    EXPECT_EQ(miscount(), "block 0 ran 0 times");
    EXPECT_EQ(run(), "settled");
    set("log", scratch_path("absent/log.csv"));
    EXPECT_EQ(try_run(), CTAS_FAILED);
    EXPECT_EQ(miscount(), "");
}

TEST_F(Runtime, RemembersItsChoiceForAnotherProcessButNotForAnotherSize) {
    const std::string path = scratch_path("choices.json");
    take(2);
    set("memory", path);
    settle();
    const std::string chosen = ctas_runtime_latest(runtime).plan;
    reopen();
    set("memory", path);
    EXPECT_EQ(run(), "settled");
    EXPECT_EQ(ctas_runtime_latest(runtime).plan, chosen);
    take(2, 0.5);
    EXPECT_EQ(run(), "baseline");
}

TEST_F(Runtime, TheLogHasARowForEachBlock) {
    const std::string path = scratch_path("decisions.csv");
    take(1);
    set("plan", "limits 0:3");
    set("log", path);
    run();
    const std::string log = file_content(path);
    EXPECT_EQ(log.rfind("kernel,cta,sm,start_ns,end_ns,limit,overdraft\n0,0,", 0), 0U);
    EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), job_blocks(jobs.data()) + 1);
}

TEST_F(Runtime, BadInputIsRefusedBeforeAnythingRuns) {
    EXPECT_EQ(ctas_runtime_set(runtime, "trails", "2", &error), CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(error.message, "trials"));
    EXPECT_EQ(ctas_runtime_set(runtime, "trials", "-1", &error), CTAS_BAD_INPUT);
    EXPECT_EQ(ctas_runtime_set(runtime, "check", "yes", &error), CTAS_BAD_INPUT);
    take(2);
    for (const char *text : {"fastest", "limits 0:9 1", "limits 0:2"}) {
        set("plan", text);
        EXPECT_EQ(try_run(), CTAS_BAD_INPUT) << text;
        EXPECT_EQ(miscount(), "block 0 ran 0 times");
    }
    set("plan", "auto");
    jobs[1].shape.threads = 2000;
    EXPECT_EQ(try_run(), CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(error.message, "plane: "));
    jobs.pop_back();
    jobs[0].grid[0]--;
    EXPECT_EQ(try_run(), CTAS_FAILED);
    EXPECT_TRUE(contains(error.message, "line: the grid has changed"));
    EXPECT_EQ(miscount(), "block 0 ran 0 times");
}

// Only the ballast's memory may fail unnoticed. After a failure, the next runs are whole again.
TEST_F(Runtime, EveryCudaErrorComesBackWithItsCause) {
    setenv("THREADED_IN_TURN", "1", 1);
    take(2, 0.03);
    int unnoticed = 0;
    for (const char *text : {"auto", "limits 0:1-2+1:1-2@32 graph"}) {
        for (int failing = 0;; failing++) {
            reopen();
            set("plan", text);
            set("trials", "1");
            fake->failing_call = fake->calls + failing;
            ctas_status status = try_run();
            while (status == CTAS_OK &&
                   std::string(ctas_runtime_latest(runtime).stage) != "settled")
                status = try_run();
            const bool reached = fake->calls > fake->failing_call;
            fake->failing_call = -1;
            if (!reached) break;
            unnoticed += status == CTAS_OK;
            EXPECT_TRUE(status == CTAS_OK || contains(error.message, "a planted fault"))
                << error.message;
            run();
        }
    }
    EXPECT_LE(unnoticed, 1);
}

TEST_F(Runtime, CreditsEvenOutTheSmsAndTheAuditSeesOneTooMany) {
    plan_step step = limited(2);
    step.credits = true;
    const auto logged = launch_alone(step);
    const uint32_t share = logged->view.blocks / small_sms;
    for (int sm = 0; sm < small_sms; sm++) EXPECT_LE(logged->state.sm[sm].blocks - share, 1U);
    logged->view.how.global_credits--;
    EXPECT_TRUE(contains(logged->verdict(), "the C model has no credit for it"));
}

TEST_F(Runtime, TheLastCtaRunsWhatNoSeatedOneMay) {
    setenv("THREADED_SMS", "3", 1);
    plan_step step = limited(2);
    step.credits = true;
    const auto logged = launch_alone(step);
    ctas_block_record *last = logged->records() + logged->view.blocks - 1;
    EXPECT_TRUE(last->overdraft);
    last->start_ns = logged->records()[0].start_ns;
    EXPECT_TRUE(contains(logged->verdict(), "it overdrew while another block was in flight"));
}

TEST_F(Runtime, TheAuditSeesABrokenLimitAndAMissingOrRepeatedBlock) {
    const auto logged = launch_alone(limited(1));
    ctas_block_record *records = logged->records();
    const ctas_block_record kept = records[7];
    records[7] = records[8];
    EXPECT_TRUE(contains(logged->verdict(), "the C model has the SM at its limit"));
    records[7] = kept;
    records[7].limit = 2;
    EXPECT_TRUE(contains(logged->verdict(), "block 7 on SM"));
    records[7].runs = 2;
    EXPECT_TRUE(contains(logged->verdict(), "it ran more than once"));
    records[7].runs = 0;
    EXPECT_TRUE(contains(logged->verdict(), "it never ran"));
}

TEST_F(Runtime, TheAuditSeesAVerdictThatTheSamplesDoNotGive) {
    plan_step step = limited(4);
    step.throttles = true;
    setenv("THREADED_SMS", "8", 1); // all of them scouts, so that some arm gets its samples
    const auto logged = launch_alone(step);
    ASSERT_GT(logged->log()->verdict_count, 0U);
    logged->log()->verdicts[0].verdict ^= 1;
    EXPECT_TRUE(contains(logged->verdict(), "but its samples give"));
}

// Each kernel has a phantom CTA on both SMs until it ends, so that neither starts alone.
TEST_F(Runtime, AMixKeepsItsRatioOnEverySmAndTheAuditSeesOneThatDoesNot) {
    setenv("THREADED_SMS", "2", 1);
    take(2, 4);
    plan_step steps[2] = {limited(1), limited(1)};
    plan way = {};
    way.steps = steps;
    way.step_count = 2;
    for (uint32_t k = 0; k < 2; k++) {
        steps[k].kernel = k;
        steps[k].blocks = job_blocks(&jobs[k]);
        steps[k].turn = 1 + 2 * k;
    }
    steps[0].partner = 1;
    Logged sides[2] = {{jobs[0], way, steps[0]}, {jobs[1], way, steps[1]}};
    std::thread threads[2];
    for (int k = 0; k < 2; k++) {
        sides[k].view.how.partner = sides[1 - k].view.how.state;
        sides[k].view.partner = &sides[1 - k].view;
        for (int sm = 0; sm < 2; sm++) sides[k].state.sm[sm].seated = 1; // as if already there
        sides[k].view.how.limit = 2;
        sides[k].view.how.ctas = 2;
    }
    for (int k = 0; k < 2; k++)
        threads[k] = std::thread([&, k] {
            ctas_error own;
            EXPECT_EQ(job_launch(&jobs[k], sides[k].view.how, &own), CTAS_OK);
            for (int sm = 0; sm < 2; sm++)
                __atomic_store_n(&sides[k].state.sm[sm].seated, 0, __ATOMIC_SEQ_CST);
        });
    for (std::thread &thread : threads) thread.join();
    EXPECT_EQ(miscount(), "");
    EXPECT_EQ(sides[0].verdict(), "fine");
    EXPECT_EQ(sides[1].verdict(), "fine");
    EXPECT_NEAR(sides[1].state.partner_finished, steps[1].blocks / 3.0, 20);
    sides[1].view.how.turn = 2;
    EXPECT_TRUE(contains(sides[1].verdict(), "it ran ahead of its turn in the mix"));
}

// `rate` gives an SM's blocks per unit of time under a limit.
uint32_t throttle_choice(uint32_t full, uint32_t highest,
                         const std::function<double(double)> &rate) {
    uint64_t arms[CTAS_THROTTLE_MOST_ARMS] = {}, *arm = arms;
    for (uint32_t limit = full; limit != 0; limit = ctas_throttle_below(limit), arm++)
        for (uint32_t i = 0; i < limit * CTAS_THROTTLE_SCOUTS && limit <= highest; i++)
            *arm += ctas_throttle_sample(static_cast<uint32_t>(20000 * limit / rate(limit)));
    return ctas_throttle_following(ctas_throttle_verdict(arms, full), full);
}

TEST(SiliconThrottle, StopsJustAboveAKneeAndOtherwiseRises) {
    const auto rising = [](double limit) { return std::sqrt(limit); };
    const auto knee_at_4 = [](double limit) { return std::min(limit, 4.0); };
    EXPECT_EQ(throttle_choice(16, 0, rising), 8U);
    EXPECT_EQ(throttle_choice(16, 3, rising), 8U);
    EXPECT_EQ(throttle_choice(16, 9, rising), 12U);
    EXPECT_EQ(throttle_choice(16, 16, rising), 16U);
    EXPECT_EQ(throttle_choice(16, 16, knee_at_4), 5U);
    for (uint32_t full = 1; full <= 32; full++)
        EXPECT_EQ(throttle_choice(full, full, rising), full);
}

// The probes are answered by the model itself, from the calibrated profiles.
TEST(Estimate, AFewProbesGiveTheCurveAndTheTrafficOfEachKernelOfTheSuite) {
    ctas_error error;
    const auto gpu = std::make_unique<ctas_gpu>();
    const auto model = std::make_unique<steady_model>();
    ASSERT_EQ(ctas_gpu_load(gpu.get(), "h100", &error), CTAS_OK);
    double misses = 0;
    int count = 0;
    for (uint32_t k = 0; k < 14; k++) {
        const ctas_profile &truth = gpu->profiles[k];
        ctas_occupancy need;
        ASSERT_EQ(ctas_occupancy_of(gpu.get(), &truth.shape, &need, &error), CTAS_OK);
        const auto rate = [&](const ctas_profile &profile, uint32_t limit, uint32_t sms) {
            const steady_run run = {{&profile, nullptr},
                                    {limit, 0},
                                    sms,
                                    steady_gpcs(gpu.get(), sms),
                                    need.carveout_bytes};
            double rates[2];
            steady_rates(model.get(), gpu.get(), &run, rates);
            return rates[0];
        };
        plan_kernel kernel = {};
        kernel.blocks = truth.ctas;
        kernel.shape = truth.shape;
        plan_probe probes[PLAN_MOST_PROBES];
        const size_t probe_count = plan_probes_for(gpu.get(), &kernel, probes);
        for (plan_probe *it = probes + 1; it < probes + probe_count; it++) {
            it->us = it->blocks / rate(truth, it->limit, it->sms);
            it->dram_part = truth.dram_bytes * it->blocks / it->us / 1000 / gpu->dram_gbps;
        }
        ASSERT_TRUE(plan_estimate(gpu.get(), probes, probe_count, &kernel));
        for (uint32_t limit = 1; limit <= need.ctas_per_sm; limit++, count++)
            misses +=
                std::fabs(rate(kernel.profile, limit, gpu->sms) / rate(truth, limit, gpu->sms) - 1);
        EXPECT_NEAR(kernel.profile.dram_bytes, truth.dram_bytes,
                    0.15 * gpu->dram_gbps * 1000 / rate(truth, need.ctas_per_sm, gpu->sms) +
                        0.15 * truth.dram_bytes)
            << truth.name;
    }
    EXPECT_LT(misses / count, 0.05);
}

Outcome bench(const std::string &arguments) {
    return run_shell(
        "FAKE_CUDA_IS_SMALL=1 THREADED_IN_TURN=1 LD_LIBRARY_PATH=" + built_path("fake_cuda") + " " +
        built_path("ctas") + " gpu bench " + arguments + " --runs 1 --size 0.1 --kernels " +
        built_path("fake_cuda/libthreaded.so"));
}

TEST(GpuBench, WritesARowForEachPairBatchOrKernel) {
    const std::string path = scratch_path("bench.csv");
    const std::pair<const char *, const char *> cases[] = {
        {"pairs --only line,wide", "a,b,serial_us,serial_tuned_us,streams_us,ccuda_us,scuda_us,"
                                   "planned_us,best_us\nline,wide,123.0,"},
        {"batches", "planned_us\n4,line+plane+volume+wide,"},
        {"throttle --only plane", "credits_us\nplane,63.0,"}};
    for (const auto &[arguments, text] : cases) {
        const Outcome outcome = bench(std::string(arguments) + " --csv " + path);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_TRUE(contains(file_content(path), text));
    }
    EXPECT_TRUE(contains(bench("pairs --only line,lime").err, "there is no kernel \"lime\""));
}

TEST(GpuBench, SaysWhatIsMissingOrWrong) {
    expect_refusal("gpu bench pears", 2, "did you mean \"pairs\"");
    expect_refusal("gpu bench pairs --runs 0", 2, "--runs must be at least 1");
    const Outcome outcome =
        run_shell("FAKE_CUDA_HAS_NO_DEVICE=1 LD_LIBRARY_PATH=" + built_path("fake_cuda") + " " +
                  built_path("ctas") + " gpu bench pairs");
    EXPECT_EQ(outcome.status, 3) << outcome.err;
}

} // namespace
