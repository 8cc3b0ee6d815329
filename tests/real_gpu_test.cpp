// The host side of `ctas gpu run`, against a stand-in for the NVIDIA driver.
#include "fake_cuda/fake_cuda.h"
#include "support.h"

extern "C" {
#include "gpu/departures.h"
}

#include <ctas/run.h>

#include <dlfcn.h>

#include <filesystem>
#include <memory>

#if __has_include(<cuda.h>)
#include <cuda.h>
#endif

namespace {

using Dims = std::array<unsigned, 3>;
const char *const stub_ptx = "ballast CTAS_BALLAST_COUNT; barrier CTAS_LAST_BARRIER;";

std::string workload_file(const std::string &kernels) {
    return scratch_file("real.json", "{\"kernels\": [" + kernels + "]}");
}

// A one-CTA kernel, with whatever else is given.
std::string small(const std::string &fields) {
    return R"({"grid": 1, "block": 256, )" + fields + "}";
}

class RealGpu : public testing::Test {
  protected:
    void SetUp() override {
        const std::string library = built_path("fake_cuda/libcuda.so.1");
        ASSERT_EQ(cuda_calls_load(&cuda, library.c_str(), &error), CTAS_OK) << error.message;
        void *handle = dlopen(library.c_str(), RTLD_NOW);
        fake = reinterpret_cast<decltype(&fake_cuda)>(dlsym(handle, "fake_cuda"))();
        *fake = {};
        ASSERT_EQ(ctas_gpu_load(&gpu, "h100", &error), CTAS_OK);
    }

    gpu_job job_for(const std::string &kernels) {
        workload.reset(ctas_workload_new());
        EXPECT_EQ(ctas_workload_read(workload.get(), workload_file(kernels).c_str(), &gpu, &error),
                  CTAS_OK)
            << error.message;
        const auto keep_note = [](void *user, const char *sentence) {
            *static_cast<std::string *>(user) += std::string(sentence) + "\n";
        };
        notes.clear();
        return {&device, &gpu, workload.get(), stub_ptx, 60, {keep_note, &notes}};
    }

    ctas_status record(const std::string &kernels) {
        const gpu_job job = job_for(kernels);
        const auto keep_row = [](void *user, const ctas_row *row, ctas_error *) {
            static_cast<std::vector<ctas_row> *>(user)->push_back(*row);
            return CTAS_OK;
        };
        rows.clear();
        ctas_status status = gpu_device_open(&device, &cuda, &error);
        if (status != CTAS_OK) return status;
        status = gpu_record(&job, keep_row, &rows, &error);
        gpu_device_close(&device);
        return status;
    }

    // Those of the workload, without spacers.
    std::vector<FakeLaunch> probes() const {
        std::vector<FakeLaunch> found;
        for (const FakeLaunch &launch : fake->launches)
            if (launch.block != Dims{1, 1, 1}) found.push_back(launch);
        return found;
    }

    std::vector<int> priorities_for(const std::vector<int> &asked) {
        std::string kernels;
        for (const int priority : asked)
            kernels += (kernels.empty() ? "" : ",") +
                       small(R"("cta_us": 1, "priority": )" + std::to_string(priority));
        EXPECT_EQ(record(kernels), CTAS_OK) << error.message;
        std::vector<int> given;
        for (const FakeLaunch &launch : probes()) given.push_back(launch.priority);
        return given;
    }

    testing::AssertionResult refuses(const std::string &kernels, const std::string &cause) {
        if (record(kernels) != CTAS_BAD_INPUT || fake->modules_loaded > 0)
            return testing::AssertionFailure() << "it reached the GPU";
        return contains(error.message, cause);
    }

    cuda_calls cuda{};
    FakeCuda *fake = nullptr;
    ctas_gpu gpu{};
    gpu_device device{};
    std::unique_ptr<ctas_workload, decltype(&ctas_workload_free)> workload{nullptr,
                                                                           ctas_workload_free};
    std::vector<ctas_row> rows;
    std::string notes;
    ctas_error error{};
};

TEST_F(RealGpu, LaunchesTheShapeThatWasAskedFor) {
    ASSERT_EQ(record(R"({"grid": [6, 8, 2], "block": [16, 4, 2], "regs": 92, "smem": 100000,
                         "barriers": 5, "carveout": 60, "cluster": 16, "cta_us": 7})"),
              CTAS_OK)
        << error.message;
    ASSERT_EQ(fake->launches.size(), 1U);
    const FakeLaunch &launch = fake->launches[0];
    EXPECT_EQ(launch.grid, (Dims{6, 8, 2}));
    EXPECT_EQ(launch.block, (Dims{16, 4, 2}));
    EXPECT_EQ(launch.cluster, (Dims{2, 8, 1}));
    EXPECT_EQ(launch.shared_bytes, 100000U);
    EXPECT_EQ(launch.function.name, "probe_spin");
    EXPECT_TRUE(contains(launch.function.ptx, " 88; barrier"));
    EXPECT_TRUE(contains(launch.function.ptx, " 4;"));
    EXPECT_EQ(launch.function.attributes,
              (std::map<int, int>{{CUDA_FUNCTION_REGISTERS, 96},
                                  {CUDA_FUNCTION_MAX_DYNAMIC_SHARED, 100000},
                                  {CUDA_FUNCTION_CARVEOUT, 60},
                                  {CUDA_FUNCTION_LARGE_CLUSTERS, 1}}));
    EXPECT_EQ(fake->earlier_launches.back().grid, launch.grid) << "no rehearsal";
    EXPECT_EQ(fake->earlier_launches.back().args.ns, 0);
}

TEST_F(RealGpu, RowsCountFromTheFirstStartAndCycleTheListedTimes) {
    ASSERT_EQ(record(R"({"grid": 200, "block": 256, "cta_us": [1000, 0.2, 0]})"), CTAS_OK);
    ASSERT_EQ(rows.size(), 200U);
    EXPECT_EQ(rows[0].start_ns, 0U);
    EXPECT_EQ(rows[132].start_ns, 1000000U);
    for (uint32_t cta = 0; cta < 200; cta++) {
        EXPECT_EQ(rows[cta].cta, cta);
        EXPECT_EQ(rows[cta].sm, cta % fake_sms);
        EXPECT_EQ(rows[cta].end_ns - rows[cta].start_ns, (Dims{1000000, 200, 0})[cta % 3]);
    }
    EXPECT_EQ(notes, "");
}

TEST_F(RealGpu, SpreadScalesEachCtaAsTheModelDoes) {
    ASSERT_EQ(record(small(R"("cta_us": 1)") +
                     R"(, {"grid": 50, "block": 256, "cta_us": [100, 30], "spread": 0.5})"),
              CTAS_OK);
    ASSERT_EQ(rows.size(), 51U);
    for (uint32_t cta = 0; cta < 50; cta++)
        EXPECT_NEAR(rows[cta + 1].end_ns - rows[cta + 1].start_ns,
                    (cta % 2 == 0 ? 100000 : 30000) * ctas_cta_scale(1, 1, cta, 0.5), 1);
}

TEST_F(RealGpu, ALongStreamRunsInOrderBehindAHeadStartFromOneCompiledKernel) {
    const std::string kernel = small(R"("cta_us": 1000, "stream": 140669595547776)");
    std::string kernels = kernel;
    for (int i = 1; i < 130; i++) kernels += "," + kernel;
    ASSERT_EQ(record(kernels), CTAS_OK);
    ASSERT_EQ(rows.size(), 130U);
    EXPECT_EQ(rows.back().end_ns, 130000000 + 129 * fake_stream_ns);
    EXPECT_GT(fake->launches[0].args.ns, 130 * 3500) << "the host needs 3.5 us a launch";
    EXPECT_EQ(fake->modules_loaded, 2) << "the kernel and the spacer";
}

TEST_F(RealGpu, AKernelWaitsForOneThatIsSubmittedLaterThanItIsDue) {
    ASSERT_EQ(record(small(R"("name": "a", "cta_us": 10000, "launch_us": 3000)") + "," +
                     small(R"("cta_us": 5000, "stream": 1, "after": ["a"])") + "," +
                     small(R"("cta_us": 1, "stream": 2)")),
              CTAS_OK);
    EXPECT_EQ(rows[1].start_ns, rows[0].end_ns + fake_stream_ns);
    ASSERT_EQ(fake->launches.size(), 3U);
    EXPECT_EQ(fake->launches[0].args.ns, 1000);
    const auto waited = fake->launches[1].submitted - fake->earlier_launches.back().submitted;
    EXPECT_GE(waited, std::chrono::microseconds(2990));
}

TEST_F(RealGpu, StreamsTakeTurnsAmongKernelsThatAreDueTogether) {
    ASSERT_EQ(record(small(R"("cta_us": 1)") + "," + small(R"("cta_us": 2)") + "," +
                     small(R"("cta_us": 3, "stream": 1)") + "," +
                     small(R"("cta_us": 4, "stream": 1)")),
              CTAS_OK);
    std::vector<float> order;
    for (const FakeLaunch &launch : probes()) order.push_back(launch.args.ns);
    EXPECT_EQ(order, (std::vector<float>{1000, 3000, 2000, 4000}));
    EXPECT_EQ(rows[2].start_ns, 4000U) << "the streams set off one launch apart";
    EXPECT_EQ(rows[0].start_ns, 0U);
}

TEST_F(RealGpu, AWideGapIsKeptAndANarrowOneIsOwnedUpTo) {
    gpu.stream_ns = fake_stream_ns;
    ASSERT_EQ(record(small(R"("cta_us": 5)") + "," + small(R"("cta_us": 5, "gap_us": 50)") + "," +
                     small(R"("cta_us": 5, "gap_us": -1)")),
              CTAS_OK);
    EXPECT_EQ(rows[1].start_ns - rows[0].end_ns, 50000U);
    EXPECT_TRUE(contains(notes, "gaps took 51.8 us in all, where 49.0 were asked for"));
}

TEST_F(RealGpu, PrioritiesKeepTheirValuesOrElseTheirOrder) {
    EXPECT_EQ(priorities_for({-5, 0, -2}), (std::vector<int>{-5, 0, -2}));
    EXPECT_EQ(priorities_for({7, -100, 7, 3}), (std::vector<int>{0, -2, 0, -1}));
    EXPECT_EQ(notes.find("priorities"), std::string::npos);
    EXPECT_EQ(priorities_for({1, 2, 3, 4, 5, 6, 7}), (std::vector<int>{-5, -5, -4, -3, -2, -1, 0}));
    EXPECT_TRUE(contains(notes, "7 priorities and the GPU 6, so the 2 most urgent share one"));
}

TEST_F(RealGpu, WorkingCtasGetDataOfTheirOwnInMemoryThatDoesNotGrowWithTheGrid) {
    const std::string work =
        R"("block": 256, "work": {"compute_us": 1, "bytes": 65536, "footprint": 992}})";
    ASSERT_EQ(record(R"({"grid": 500000, )" + work + R"(, {"grid": 10, "stream": 1, )" + work),
              CTAS_OK);
    const probe_args &args = fake->launches[0].args;
    const probe_args &other = fake->launches[1].args;
    EXPECT_EQ(fake->launches[0].function.name, "probe_work");
    EXPECT_EQ(args.words * PROBE_WORD_BYTES, 65536);
    EXPECT_EQ(args.footprint_words * PROBE_WORD_BYTES, 992U);
    EXPECT_EQ(args.region_words * PROBE_WORD_BYTES, 1024U);
    EXPECT_FLOAT_EQ(args.bursts * PROBE_BURST_SLOTS * 256, 1980 * 128);
    EXPECT_GT(args.regions * 1024, 4U * fake_l2_bytes);
    EXPECT_GE(args.data, fake->memory + 500010 * sizeof(probe_record));
    EXPECT_GE(other.data, args.data + uint64_t{args.regions} * 1024);
    EXPECT_LE(other.data + uint64_t{other.regions} * 1024, fake->memory + fake->allocated_bytes);
    EXPECT_LT(fake->allocated_bytes, 500010 * sizeof(probe_record) + (10 << 20));
}

TEST_F(RealGpu, SaysWhenAKernelIsNotWhatTheModelTakesItFor) {
    fake->ctas_per_sm = 7;
    ASSERT_EQ(record(small(R"("name": "thin", "regs": 8, "cta_us": 1)")), CTAS_OK);
    EXPECT_TRUE(contains(notes, "kernel 0 (thin) took 16, not 8"));
    EXPECT_TRUE(contains(notes, "has 7 CTAs per SM by the driver and 8 by the model"));
}

TEST_F(RealGpu, ALaunchIsLateOnlyIfItsKernelCouldHaveStarted) {
    const gpu_job job = job_for(small(R"("cta_us": 100)") + "," + small(R"("cta_us": 1)") + "," +
                                small(R"("name": "c", "cta_us": 1, "stream": 1, "launch_us": 20)"));
    gpu_launch_list list;
    ASSERT_EQ(gpu_launch_list_make(&list, &job, &error), CTAS_OK);
    const gpu_observation seen[] = {{32, 8, 3, 0, 100}, {32, 8, 90, 102, 103}, {32, 8, 95, 95, 96}};
    gpu_note_departures(&job, &list, seen);
    gpu_launch_list_free(&list);
    EXPECT_EQ(notes, "the host submitted 1 of 3 kernels late; the worst, kernel 2 (c), by 75 us\n");
}

TEST_F(RealGpu, RefusesWhatCannotRunOrWouldHoldTheGpuTooLong) {
    EXPECT_TRUE(refuses(R"({"name": "fat", "grid": 1, "block": 512, "regs": 156, "cta_us": 1})",
                        "registers"));
    EXPECT_TRUE(contains(error.message, "real.json:1: kernel fat: "));
    EXPECT_TRUE(refuses(small(R"("cta_us": [1, 61e6])"), "61 s, but the limit is 60 s"));
    EXPECT_TRUE(refuses(small(R"("cta_us": 1, "launch_us": 1e9)"), "the limit is 60 s"));
    EXPECT_TRUE(refuses(small(R"("cta_us": 1, "gap_us": 1e9)"), "the limit is 60 s"));
    EXPECT_TRUE(refuses(R"({"grid": 1000000, "block": 256, "work":
                            {"compute_us": 0, "bytes": 1e9, "footprint": 1e6}})",
                        "the limit is 60 s"));
    EXPECT_TRUE(refuses(R"({"grid": 100000000, "block": 32, "cta_us": 0})", "at most 67108864"));
    fake->major = 8;
    EXPECT_TRUE(refuses(R"({"grid": 2, "block": 32, "cluster": 2, "cta_us": 1})",
                        "cluster is 2, but the limit on this GPU is 1"));
}

TEST_F(RealGpu, EveryCudaErrorComesBackWithItsCauseAndLeaksNothing) {
    const std::string kernels =
        small(R"("name": "a", "cta_us": [1, 2], "carveout": 50, "spread": 0.1)") + "," +
        small(R"("cta_us": 1, "gap_us": 9)") + "," +
        small(R"("cta_us": 1, "stream": 1, "after": ["a"])") + "," +
        small(R"("cta_us": 1, "stream": 2)");
    ASSERT_EQ(record(kernels), CTAS_OK);
    const int calls = fake->calls - 1; // the last only drains the GPU once the rows are out
    ASSERT_GT(calls, 50);
    for (int call = 0; call < calls; call++) {
        *fake = {};
        fake->failing_call = call;
        EXPECT_NE(record(kernels), CTAS_OK) << call;
        EXPECT_TRUE(contains(error.message, "a planted fault (CUDA_ERROR_UNKNOWN)")) << call;
        EXPECT_EQ(fake->live_handles, 0) << call;
    }
}

TEST_F(RealGpu, AsksForEveryQueueUnlessTheUserChose) {
    const std::string two = small(R"("cta_us": 1)") + "," + small(R"("cta_us": 1, "stream": 1)");
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    EXPECT_EQ(record(two), CTAS_OK);
    EXPECT_TRUE(contains(notes, "2 streams and the driver 1 queues"));
    unsetenv("CUDA_DEVICE_MAX_CONNECTIONS");
    EXPECT_EQ(record(two), CTAS_OK);
    EXPECT_STREQ(getenv("CUDA_DEVICE_MAX_CONNECTIONS"), "32");
}

TEST_F(RealGpu, AMissingDriverOrKernelFileIsUnavailable) {
    EXPECT_EQ(cuda_calls_load(&cuda, scratch_path("libcuda.so.1").c_str(), &error),
              CTAS_UNAVAILABLE);
    EXPECT_TRUE(contains(error.message, "cannot load the NVIDIA driver"));
    EXPECT_EQ(cuda_calls_load(&cuda, "libm.so.6", &error), CTAS_UNAVAILABLE);
    EXPECT_TRUE(contains(error.message, "has no cuInit"));
    char *ptx = nullptr;
    EXPECT_EQ(probe_ptx_read(scratch_path("none.ptx").c_str(), &ptx, &error), CTAS_UNAVAILABLE);
    EXPECT_TRUE(contains(error.message, "were not built"));
    EXPECT_EQ(probe_ptx_read(scratch_file("cut.ptx", ".version").c_str(), &ptx, &error),
              CTAS_UNAVAILABLE);
}

// Sets a variable for as long as it lives.
struct Variable {
    Variable(const char *variable, const std::string &value) : name(variable) {
        if (const char *old = getenv(name)) before = old;
        setenv(name, value.c_str(), 1);
    }
    ~Variable() {
        before.empty() ? unsetenv(name) : setenv(name, before.c_str(), 1);
    }
    const char *name;
    std::string before;
};

Outcome run_on_fake(const std::string &arguments) {
    const Variable path("LD_LIBRARY_PATH", built_path("fake_cuda"));
    return run_ctas("gpu run " + arguments);
}

const char *const three_ctas = R"({"grid": 3, "block": 256, "cta_us": 2})";

TEST(RealGpuCommand, RecordsWorkloadsSideBySide) {
    SKIP_WITHOUT(built_path("ctas_probes.ptx"));
    const std::string workload = workload_file(three_ctas);
    const std::string table = scratch_path("both.csv");
    const Outcome outcome = run_on_fake(workload + " " + workload + " --ctas " + table);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.out, "2 kernels, 6 CTAs, 2.0 us measured"));
    EXPECT_TRUE(contains(file_content(table), "0,2,2,0,2000\n1,0,0,0,2000\n"));
}

TEST(RealGpuCommand, RecordsEachWorkloadOfAFolderThatHasNoRecording) {
    SKIP_WITHOUT(built_path("ctas_probes.ptx"));
    const std::string folder = scratch_path("batch");
    std::filesystem::create_directory(folder);
    EXPECT_TRUE(contains(run_on_fake(folder).err, "holds no NAME.json"));
    for (const char *name : {"batch/a.json", "batch/b.json", "batch/c.json"})
        scratch_file(name, std::string(R"({"kernels": [)") + three_ctas + "]}");
    const std::string earlier = scratch_file("batch/b.csv.gz", "precious");
    const Outcome outcome = run_on_fake(folder);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, "b.json is left out"));
    EXPECT_EQ(file_content(earlier), "precious");
    std::filesystem::remove(earlier);
    EXPECT_TRUE(contains(run_ctas("compare " + folder).out, "all                      2"));
    EXPECT_EQ(run_on_fake(folder + " --ctas " + earlier).status, 2);
}

TEST(RealGpuCommand, KeepsARecordingThatFailsTheCheck) {
    SKIP_WITHOUT(built_path("ctas_probes.ptx"));
    const Variable fault("FAKE_CUDA_LOSES_A_CTA", "1");
    const std::string table = scratch_path("lost.csv");
    const Outcome outcome = run_on_fake(workload_file(three_ctas) + " --ctas " + table);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.err, "CTA 1 of kernel 0"));
    EXPECT_EQ(file_content(table), "kernel,cta,sm,start_ns,end_ns\n0,0,0,0,2000\n0,2,2,0,2000\n");
}

TEST(RealGpuCommand, ExitsThreeWithoutAGpuAndTwoOnABadCommandLine) {
    const Variable fault("FAKE_CUDA_HAS_NO_DEVICE", "1");
    const std::string table = scratch_file("old.csv", "precious");
    const Outcome outcome = run_on_fake(workload_file(three_ctas) + " --ctas " + table);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(contains(outcome.err, "CUDA_ERROR_NO_DEVICE"));
    EXPECT_EQ(file_content(table), "precious");
    EXPECT_EQ(run_on_fake(workload_file(three_ctas)).status, 2);
    EXPECT_EQ(run_on_fake("--ctas " + table).status, 2);
    EXPECT_EQ(run_ctas("gpu fly").status, 2);
}

// What the toolkit's assembler, which is also the driver's, says of a variant.
std::string assemble(const char *ptx, const probe_variant &variant, const std::string &arch) {
    const std::unique_ptr<char, decltype(&free)> text(probe_ptx_for(ptx, &variant), free);
    const std::string log = scratch_path("ptxas.log");
    const std::string command = "PATH=$PATH:/usr/local/cuda/bin ptxas -v -arch " + arch + " -e " +
                                (variant.work ? "probe_work" : "probe_spin") + " -maxrregcount " +
                                std::to_string(variant.regs) + " -o " +
                                scratch_path("probe.cubin") + " " +
                                scratch_file("probe.ptx", text.get()) + " >" + log + " 2>&1";
    EXPECT_EQ(std::system(command.c_str()), 0); // NOLINT(cert-env33-c): the toolkit has no library
    return file_content(log);
}

TEST(RealGpuProbes, CompileToEveryRegisterStepAndBarrierCount) {
    SKIP_WITHOUT(built_path("ctas_probes.ptx"));
    const std::string ptx = file_content(built_path("ctas_probes.ptx"));
    for (uint32_t step = 2; step <= 32; step++) {
        const ctas_shape shape = {32, step * 8 - 5, 0, step % 16 + 1, CTAS_CARVEOUT_DEFAULT};
        const std::string log =
            assemble(ptx.c_str(), probe_variant_for(&shape, step > 3 && step % 2 == 0, 1),
                     step % 3 == 1 ? "sm_75" : "sm_90");
        ASSERT_TRUE(contains(log, "Used "));
        EXPECT_EQ((std::stoul(log.substr(log.find("Used ") + 5)) + 7) / 8, step) << log;
        EXPECT_TRUE(contains(log, " " + std::to_string(shape.barriers) + " barriers"));
        if (step == 4) continue; // on sm_75, the smallest working probe spills a few words
        EXPECT_TRUE(contains(log, " 0 bytes stack frame"));
    }
}

TEST(RealGpuProbes, TheTableOfCallsAgreesWithTheToolkitsHeader) {
#ifndef CUDA_VERSION
    GTEST_SKIP() << "cuda.h is absent";
#else
    const std::pair<size_t, size_t> pairs[] = {
        {CUDA_DEVICE_CLOCK_KHZ, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {CUDA_DEVICE_SMS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {CUDA_DEVICE_L2_BYTES, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {CUDA_DEVICE_COPY_ENGINES, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
        {CUDA_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {CUDA_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {CUDA_JIT_MAX_REGISTERS, CU_JIT_MAX_REGISTERS},
        {CUDA_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER},
        {CUDA_JIT_ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
        {CUDA_FUNCTION_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS},
        {CUDA_FUNCTION_MAX_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES},
        {CUDA_FUNCTION_CARVEOUT, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT},
        {CUDA_FUNCTION_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED},
        {CUDA_LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION},
        {CUDA_LAUNCH_PRIORITY, CU_LAUNCH_ATTRIBUTE_PRIORITY},
        {CUDA_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING},
        {CUDA_EVENT_NO_TIMING, CU_EVENT_DISABLE_TIMING},
        {CUDA_CAPTURE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL},
        {CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY},
        {CUDA_NOT_READY, CUDA_ERROR_NOT_READY},
        {CUDA_RESOURCE_LINEAR, CU_RESOURCE_TYPE_LINEAR},
        {CUDA_RESOURCE_PITCHED, CU_RESOURCE_TYPE_PITCH2D},
        {CUDA_TEXTURE_AS_INTEGER, CU_TRSF_READ_AS_INTEGER},
        {CUDA_TEXTURE_NORMALIZED_COORDINATES, CU_TRSF_NORMALIZED_COORDINATES},
        {sizeof(cuda_resource), sizeof(CUDA_RESOURCE_DESC)},
        {offsetof(cuda_resource, of.memory.width),
         offsetof(CUDA_RESOURCE_DESC, res.linear.sizeInBytes)},
        {offsetof(cuda_resource, of.memory.pitch_bytes),
         offsetof(CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes)},
        {sizeof(cuda_sampling), sizeof(CUDA_TEXTURE_DESC)},
        {offsetof(cuda_sampling, flags), offsetof(CUDA_TEXTURE_DESC, flags)},
        {sizeof(cuda_address), sizeof(CUdeviceptr)},
        {sizeof(cuda_launch_attribute), sizeof(CUlaunchAttribute)},
        {offsetof(cuda_launch_attribute, value), offsetof(CUlaunchAttribute, value)},
        {sizeof(cuda_launch), sizeof(CUlaunchConfig)},
        {offsetof(cuda_launch, block), offsetof(CUlaunchConfig, blockDimX)},
        {offsetof(cuda_launch, stream), offsetof(CUlaunchConfig, hStream)},
        {offsetof(cuda_launch, attribute_count), offsetof(CUlaunchConfig, numAttrs)},
    };
    for (const auto &[ours, theirs] : pairs) EXPECT_EQ(ours, theirs);
#endif
}

} // namespace
