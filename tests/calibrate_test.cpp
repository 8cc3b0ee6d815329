// `ctas calibrate`, and the contention model against runs that no fit has seen.
#include "cli_support.h"

#include <ctas/gpu.h>

#include <dlfcn.h>
#include <zlib.h>

#include <filesystem>
#include <functional>

namespace {

namespace fs = std::filesystem;

const std::string h100 = "docs/results/h100/", h200 = "docs/results/h200/";

#define SKIP_WITHOUT_CMINPACK()                                                                    \
    if (dlopen("libcminpack.so.1", RTLD_LAZY) == nullptr) GTEST_SKIP() << "cminpack is absent"

// A copy of the H100's capture that a test may damage.
class Capture {
  public:
    const std::string folder = scratch_path("capture");

    explicit Capture(const std::string &kind = "capture") {
        fs::remove_all(folder);
        fs::copy(h100 + kind, folder);
    }
    std::string read(const std::string &name) const {
        return file_content(folder + "/" + name);
    }
    static void write(const std::string &name, const std::string &content) {
        scratch_file("capture/" + name, content);
    }

    // As if the GPU had measured that.
    void rewrite(const std::string &name, const std::string &content) const {
        write(name, content);
        std::string manifest = read("manifest.json");
        const size_t from = manifest.find("\"bytes\"", manifest.find('"' + name + '"'));
        const auto crc =
            crc32_z(0, reinterpret_cast<const Bytef *>(content.data()), content.size());
        manifest.replace(from, manifest.find('}', from) - from,
                         "\"bytes\": " + std::to_string(content.size()) +
                             ", \"crc32\": " + std::to_string(crc));
        write("manifest.json", manifest);
    }

    // Passes each line through `edit`, which returns nothing to drop it.
    void edit_lines(const std::string &name,
                    const std::function<std::string(std::string)> &edit) const {
        std::istringstream lines(read(name));
        std::string edited;
        for (std::string line; std::getline(lines, line);) edited += edit(line + "\n");
        rewrite(name, edited);
    }

    // What capturing a user's own library gives: one kernel, and the stressors.
    void keep_only(const std::string &kernel, const std::string &renamed) const {
        for (const char *name : {"kernels.csv", "runs.csv"})
            edit_lines(name, [&](std::string line) {
                if (line.rfind(kernel + ",", 0) == 0)
                    return line.replace(0, kernel.size(), renamed);
                return line.rfind("stress_", 0) == 0 || line.rfind("kernel,", 0) == 0 ? line : "";
            });
    }

    std::string calibrate() const {
        return "calibrate " + folder + " -o " + scratch_path("fitted.json");
    }
};

std::string with(std::string text, const std::string &old_part, const std::string &new_part) {
    return text.replace(text.find(old_part), old_part.size(), new_part);
}

double makespan(const std::string &kernels, const std::string &options = "") {
    const std::string path = scratch_file("profiled.json", "{\"kernels\": [" + kernels + "]}");
    return Json(run_ctas("run --json " + path + " " + options)).number("makespan_us");
}

TEST(Accuracy, KernelsAtANewSizeAndPairsAreWithinTheirTargets) {
    for (const std::string &card : {h100, h200}) {
        const Json score(run_ctas("compare --json --set sim.check=off " + card + "heldout"));
        EXPECT_EQ(score.number("pairs/runs"), 724);
        EXPECT_LE(score.number("alone/mean_error"), 0.10) << card;
        EXPECT_LE(score.number("pairs/mean_error"), 0.08) << card;
        EXPECT_GT(score.number("sum_of_solo_times/mean_error"), 0.15);
        EXPECT_GT(score.number("larger_solo_time/mean_error"), 0.15);
    }
}

TEST(Accuracy, AWrongModelScoresBadly) {
    const Capture few("heldout");
    few.edit_lines("runs.csv", [](const std::string &line) {
        return line.rfind("kernel,", 0) == 0 || line.rfind("triad,1.6", 0) == 0 ? line : "";
    });
    const std::string compare = "compare --json " + few.folder;
    EXPECT_LT(
        Json(run_ctas(compare + " --plot " + scratch_path("few.svg"))).number("alone/mean_error"),
        0.02);
    EXPECT_TRUE(contains(file_content(scratch_path("few.svg")), "alone: triad:3"));
    EXPECT_GT(Json(run_ctas(compare + " --set gpu.dram_gbps=2000")).number("alone/mean_error"),
              0.4);
}

TEST(Calibrate, TheCaptureGivesThePresetAgain) {
    SKIP_WITHOUT_CMINPACK();
    const Capture capture;
    const Outcome outcome = run_ctas(capture.calibrate());
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    ctas_gpu fitted, preset;
    ctas_error error;
    ASSERT_EQ(ctas_gpu_load(&fitted, scratch_path("fitted.json").c_str(), &error), CTAS_OK);
    ASSERT_EQ(ctas_gpu_load(&preset, "h100", &error), CTAS_OK);
    EXPECT_NEAR(fitted.dram_gbps, 3167, 100); // what the read probe reached
    EXPECT_NEAR(fitted.l1_bytes, 256 << 10, 16 << 10);
    EXPECT_NEAR(fitted.l2_bytes / preset.l2_bytes, 1, 0.01);
    ASSERT_EQ(fitted.profile_count, preset.profile_count);
    for (uint32_t k = 0; k < fitted.profile_count; k++) {
        const std::string name = fitted.profiles[k].name;
        EXPECT_EQ(fitted.profiles[k].reread_bytes > 0,
                  name == "spmv" || name == "kmeans" || name == "correlate")
            << name;
        const std::string kernel = R"({"persistent": 2, "profile": ")" + name + "\"}";
        EXPECT_NEAR(makespan(kernel, "--gpu " + scratch_path("fitted.json")) / makespan(kernel), 1,
                    0.03)
            << name;
    }
}

TEST(Calibrate, AUsersKernelJoinsTheSuitesProfiles) {
    SKIP_WITHOUT_CMINPACK();
    const Capture capture;
    capture.keep_only("stencil", "mine");
    Capture::write("copies.csv", "key,value,spread\nhost_gbps,24.5,0\n");
    ASSERT_EQ(run_ctas(capture.calibrate()).status, 0);
    EXPECT_TRUE(contains(file_content(scratch_path("fitted.json")), "\"host_gbps\": 24.5,"));
    const std::string gpu = "--gpu " + scratch_path("fitted.json");
    EXPECT_NEAR(makespan(R"({"profile": "mine"})", gpu), 262, 15); // as measured
    EXPECT_GT(makespan(R"({"profile": "mine"}, {"profile": "triad"})", gpu), 550);
    EXPECT_TRUE(contains(run_ctas("list profiles " + gpu).out, "mine"));
}

TEST(Calibrate, APoorFitIsReportedAsPoor) {
    SKIP_WITHOUT_CMINPACK();
    const Capture capture;
    capture.keep_only("triad", "noisy");
    int row = 0;
    capture.edit_lines("runs.csv", [&](const std::string &line) {
        const bool disturbed = line.rfind("noisy", 0) == 0 && ++row % 2 == 0;
        return disturbed && line.find(",20480,") != std::string::npos
                   ? with(line, ",20480,", ",6000,")
                   : line;
    });
    const Outcome outcome = run_ctas(capture.calibrate());
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.out, "poor"));
    EXPECT_TRUE(contains(outcome.err, "is written, but the fit is poor"));
}

TEST(Calibrate, ADamagedCaptureIsRefusedAndTheOldFileStays) {
    scratch_file("fitted.json", "old");
    const auto refused = [](const std::function<void(const Capture &)> &damage,
                            const std::string &cause) {
        const Capture capture;
        damage(capture);
        expect_refusal(capture.calibrate(), 2, cause);
    };
    refused(
        [](const Capture &c) { Capture::write("runs.csv", c.read("runs.csv").substr(0, 9000)); },
        "runs.csv is truncated");
    refused(
        [](const Capture &) {
            Capture::write("latency.csv", file_content(h200 + "capture/latency.csv"));
        },
        "from another capture or GPU");
    refused([](const Capture &c) { fs::remove(c.folder + "/service.csv"); }, "incomplete");
    refused([](const Capture &c) { fs::remove(c.folder + "/manifest.json"); }, "manifest.json");
    refused(
        [](const Capture &c) {
            Capture::write("manifest.json", c.read("manifest.json").substr(0, 200));
        },
        "manifest.json:");
    refused(
        [](const Capture &c) {
            Capture::write("manifest.json", with(c.read("manifest.json"), ": 1,", ": 2,"));
        },
        "version");
    refused(
        [](const Capture &c) {
            c.rewrite("device.json", file_content(h200 + "capture/device.json"));
        },
        "is of another GPU");
    refused(
        [](const Capture &c) {
            c.rewrite("runs.csv", with(c.read("runs.csv"), ",20480,", ",many,"));
        },
        "runs.csv:2: blocks is \"many\"");
    EXPECT_EQ(file_content(scratch_path("fitted.json")), "old");
}

TEST(Calibrate, HeldOutRunsAndCapturesAreNotConfused) {
    expect_refusal("calibrate " + h100 + "heldout -o " + scratch_path("x.json"), 2,
                   "not \"capture\"");
    expect_refusal("compare " + h100 + "capture", 2, "not \"held-out\"");
    expect_refusal("compare " + h200 + "heldout --gpu h100", 2, "from another GPU");
    expect_refusal("calibrate " + h100 + "capture", 2, "-o FILE");
}

TEST(Profiles, AWorkloadNamesThemAndAGpuFileDefinesThem) {
    const auto run = [](const std::string &kernel) {
        return "run " + scratch_file("named.json", "{\"kernels\": [" + kernel + "]}");
    };
    EXPECT_NEAR(makespan(R"({"profile": "triad", "grid": 40960})") /
                    makespan(R"({"profile": "triad"})"),
                2, 0.05);
    expect_refusal(run(R"({"profile": "tirad"})"), 2, "did you mean \"triad\"");
    expect_refusal(run(R"({"profile": "triad"})") + " --gpu a100", 2, "a100 has no profile");
    expect_refusal(run(R"({"profile": "triad", "cta_us": 1})"), 2, "takes neither");
    expect_refusal(run(R"({"grid": 1, "block": 1, "cta_us": 1, "persistent": 1})"), 2,
                   "cannot have \"cta_us\"");

    const std::string shape = R"({"name": "p", "grid": 108, "block": 32, "regs": 16, "smem": 0)";
    const auto gpu = [](const std::string &profiles) {
        return " --gpu " +
               scratch_file("own.json", R"({"base": "a100", "profiles": [)" + profiles + "]}");
    };
    const std::string whole = shape + R"(, "barriers": 1, "latency_us": 50})";
    EXPECT_NEAR(makespan(R"({"profile": "p"})", gpu(whole)), 50, 0.2);
    expect_refusal("list profiles" + gpu(shape + "}"), 2, "needs \"barriers\"");
    expect_refusal("list profiles" + gpu(shape + R"(, "barriers": 1})"), 2, "needs one of");
    expect_refusal("list profiles" + gpu(whole + "," + whole), 2, "two profiles named");
    expect_refusal("list profiles" + gpu(with(whole, "50", "-1")), 2, "latency_us");
}

} // namespace
