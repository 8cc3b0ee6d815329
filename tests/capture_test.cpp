// `ctas gpu capture` and `ctas gpu check`, against stand-ins for the driver and the kernels.
#include "support.h"

extern "C" {
#include "capture/statistics.h"
#include "plan/carveout.h"
#include "plan/splits.h"
}

#include <zlib.h>

#include <map>
#include <set>
#include <sstream>

namespace {

using Row = std::map<std::string, std::string>;

std::vector<Row> read_table(const std::string &path) {
    std::istringstream lines(file_content(path));
    std::string heading;
    std::getline(lines, heading);
    std::vector<Row> rows;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream names(heading), cells(line);
        Row &row = rows.emplace_back();
        for (std::string name; std::getline(names, name, ',');) std::getline(cells, row[name], ',');
    }
    return rows;
}

// The rows that have all these cells.
std::vector<Row> where(const std::vector<Row> &rows, const Row &wanted) {
    std::vector<Row> found;
    for (const Row &row : rows) {
        bool matches = true;
        for (const auto &[name, cell] : wanted) matches = matches && row.at(name) == cell;
        if (matches) found.push_back(row);
    }
    return found;
}

bool manifest_vouches(const std::string &folder, const std::string &name) {
    const std::string bytes = file_content(folder + "/" + name);
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size());
    return contains(file_content(folder + "/manifest.json"),
                    "{\"name\": \"" + name + "\", \"bytes\": " + std::to_string(bytes.size()) +
                        ", \"crc32\": " + std::to_string(crc) + "}");
}

void expect_whole(const std::string &folder, bool held_out) {
    for (const char *name : {"device.json", "kernels.csv", "runs.csv"})
        EXPECT_TRUE(manifest_vouches(folder, name)) << folder << "/" << name;
    for (const char *name :
         {"first_wave.csv", "dispatch.csv", "latency.csv", "bandwidth.csv", "service.csv"})
        EXPECT_EQ(exists(folder + "/" + name) && manifest_vouches(folder, name), !held_out) << name;
}

ctas_gpu gpu_named(const std::string &name) {
    ctas_gpu gpu{};
    ctas_error error;
    EXPECT_EQ(ctas_gpu_load(&gpu, name.c_str(), &error), CTAS_OK) << error.message;
    return gpu;
}

// The command looks for its parts beside itself, so a copy of it goes beside the stand-ins.
class Capture : public testing::Test {
  protected:
    void SetUp() override {
        home = scratch_path(testing::UnitTest::GetInstance()->current_test_info()->name());
        out = home + "/out";
        ASSERT_EQ(run_shell("mkdir " + home + " && cp " + built_path("ctas") + " " +
                            built_path("fake_cuda/libcuda.so.1") + " " +
                            built_path("fake_cuda/libctas_suite.so") + " " + home +
                            " && echo CTAS_BALLAST_COUNT CTAS_LAST_BARRIER >" + home +
                            "/ctas_probes.ptx")
                      .status,
                  0);
    }

    Outcome gpu(const std::string &arguments, const std::string &fault = "") const {
        return run_shell("cd " + home + " && LD_LIBRARY_PATH=. FAKE_KERNELS_FAULT=" + fault +
                         " ./ctas gpu " + arguments);
    }

    void expect_failure(const std::string &arguments, const std::string &fault, int status,
                        const std::string &cause) const {
        const Outcome outcome = gpu(arguments, fault);
        EXPECT_EQ(outcome.status, status) << arguments << " " << fault;
        EXPECT_TRUE(contains(outcome.err, cause));
    }

    std::string home, out;
};

TEST_F(Capture, ProfilesEachKernelAloneThinAndBesideStressorsOnly) {
    const Outcome outcome = gpu("capture out");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_whole(out, false);
    for (const char *row : {"host_gbps,40.00,", "host_both_gbps,80.00,", "copy_setup_ns,2999."})
        EXPECT_TRUE(contains(file_content(out + "/copies.csv"), row));

    const ctas_gpu device = gpu_named(out + "/device.json");
    EXPECT_EQ(device.clock_mhz, 2000);
    for (uint32_t sm = 0; sm < device.sms; sm++) EXPECT_EQ(device.gpc[sm], sm % 11);
    EXPECT_EQ(where(read_table(out + "/dispatch.csv"), {{"figure", "stream"}}).at(0).at("ns"),
              "1800.000");

    const std::vector<Row> runs = read_table(out + "/runs.csv");
    const std::vector<Row> alone = where(runs, {{"kernel", "tiled"}, {"partner", ""}});
    EXPECT_EQ(where(alone, {{"sms", "132"}}).size(), 2U + 4U);
    EXPECT_EQ(where(alone, {{"sms", "8"}, {"blocks", "800"}}).size(), 4U);
    EXPECT_EQ(where(alone, {{"limit", "4"}, {"us", "25.00"}}).size(), 2U);
    const std::vector<Row> stressed = where(runs, {{"kernel", "tiled"}, {"partner", "stress_l2"}});
    ASSERT_EQ(stressed.size(), 3U);
    for (const Row &row : stressed) {
        EXPECT_EQ(2 * std::stoi(row.at("limit")) + std::stoi(row.at("partner_limit")), 8);
        EXPECT_EQ(row.at("partner_blocks"), "132");
    }
    for (const char *kernel : {"lean", "tiled", "other"})
        EXPECT_TRUE(where(runs, {{"partner", kernel}}).empty());
    EXPECT_EQ(where(runs, {{"size", "1"}, {"seated", "1"}}).size(), runs.size());
}

TEST_F(Capture, HoldsOutTheSecondSizeAndAllPairs) {
    ASSERT_EQ(gpu("capture out --held-out --kernels libctas_suite.so").status, 0);
    expect_whole(out, true);
    const std::vector<Row> runs = read_table(out + "/runs.csv");
    EXPECT_EQ(where(runs, {{"kernel", "lean"}, {"size", "1.6"}, {"blocks", "21120"}}).size(), 10U);
    EXPECT_TRUE(where(runs, {{"size", "1"}, {"partner", ""}}).empty());
    EXPECT_EQ(where(runs, {{"size", "1"}}).size(), 3U * 8U);
}

TEST_F(Capture, MarksPairsThatDidNotShareEverySm) {
    expect_failure("capture out --held-out", "seat", 0, "in 24 measurements");
    for (const Row &row : read_table(out + "/runs.csv"))
        EXPECT_EQ(row.at("seated") == "1", row.at("partner").empty());
}

TEST_F(Capture, NamesWhatFailedAndKeepsTheEarlierCapture) {
    const std::string arguments = "capture out --held-out";
    ASSERT_EQ(gpu(arguments).status, 0);
    const std::string before = file_content(out + "/manifest.json");
    expect_failure(arguments, "output", 1, "fails its check: output 7 is wrong");
    expect_failure(arguments, "twice", 1, "lean ran 21121 blocks instead of 21120");
    expect_failure(arguments, "launch", 1, "lean at 3 per SM: an illegal address");
    expect_failure(arguments, "memory", 1, "tiled at size 1: out of memory");
    EXPECT_EQ(file_content(out + "/manifest.json"), before);
    expect_whole(out, true);
    run_shell("truncate -s -1 " + out + "/runs.csv");
    EXPECT_FALSE(manifest_vouches(out, "runs.csv"));
}

TEST_F(Capture, GrowsTheCarveoutForAKernelThatNeedsIt) {
    ASSERT_EQ(gpu("capture out --held-out", "shared").status, 0);
    const std::vector<Row> pairs = where(read_table(out + "/runs.csv"), {{"size", "1"}});
    ASSERT_FALSE(pairs.empty());
    EXPECT_EQ(where(pairs, {{"carveout_kib", "132"}}).size(), pairs.size());
}

TEST_F(Capture, RefusesBadArgumentsAndLibraries) {
    expect_failure("capture", "", 2, "needs one folder");
    expect_failure("capture ctas", "", 2, "ctas: cannot write a capture there: Not a directory");
    expect_failure("check out", "", 2, "takes no \"out\"");
    expect_failure("capture out --kernels absent.so", "", 2, "absent.so");
    expect_failure("capture out --kernels libcuda.so.1", "", 2, "ctas_kernels");
    expect_failure("capture out", "version", 2, "version 99");
    expect_failure("capture out", "name", 2, "kernel 2 needs a name");
    expect_failure("capture out", "twin", 2, "kernel 2 has the name of an earlier one");
    EXPECT_FALSE(exists(out));
}

TEST_F(Capture, ExitsThreeWithoutAGpuOrTheSuite) {
    expect_failure("capture out", " FAKE_CUDA_HAS_NO_DEVICE=1", 3, "CUDA_ERROR_NO_DEVICE");
    run_shell("rm " + home + "/libctas_suite.so");
    expect_failure("capture out", "", 3, "the kernel suite was not built");
    EXPECT_FALSE(exists(out));
}

TEST_F(Capture, CheckFailsAWrongKernelAndACheckThatCannotFail) {
    const Outcome outcome = gpu("check");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "lean passes\ntiled passes\nother passes\n");
    expect_failure("check", "output", 1, "3 of 3 kernels failed");
    expect_failure("check", "blind", 1, "lean: its check passes without the last block");
}

TEST(CaptureResults, AreWholeAndEveryRunWasSeated) {
    for (const std::string folder : {"docs/results/h100/", "docs/results/h200/"}) {
        for (const std::string kind : {"capture", "heldout"}) {
            expect_whole(folder + kind, kind == "heldout");
            const std::vector<Row> runs = read_table(folder + kind + "/runs.csv");
            EXPECT_GT(runs.size(), 500U);
            EXPECT_TRUE(where(runs, {{"seated", "0"}}).empty());
        }
    }
}

TEST(CaptureSplits, RespectPartitionsAndSharedMemoryAndThinEvenly) {
    const ctas_gpu gpu = gpu_named("h100");
    const auto pairing_of = [&](const ctas_shape &a, const ctas_shape &b) {
        sm_pairing pairing = {&gpu, 64 << 10, {}};
        ctas_error error;
        EXPECT_EQ(ctas_occupancy_of(&gpu, &a, &pairing.needs[0], &error), CTAS_OK);
        EXPECT_EQ(ctas_occupancy_of(&gpu, &b, &pairing.needs[1], &error), CTAS_OK);
        return pairing;
    };
    const ctas_shape lean = {256, 32, 0, 1, -1};
    const std::pair<ctas_shape, uint32_t> beside_two[] = {{lean, 6},
                                                          {{256, 64, 0, 1, -1}, 3},
                                                          {{256, 32, 20000, 1, -1}, 3},
                                                          {{32, 32, 0, 1, -1}, 30}};
    for (const auto &[shape, most] : beside_two) {
        const sm_pairing pairing = pairing_of(lean, shape);
        EXPECT_EQ(splits_most_beside(&pairing, 2), most);
    }

    const sm_pairing pairing = pairing_of(lean, lean);
    sm_split splits[40];
    EXPECT_EQ(splits_thinned(&pairing, 40, splits), 28U);
    ASSERT_EQ(splits_thinned(&pairing, 8, splits), 8U);
    std::set<std::pair<uint32_t, uint32_t>> distinct;
    for (int s = 0; s < 8; s++) distinct.emplace(splits[s].limits[0], splits[s].limits[1]);
    EXPECT_EQ(distinct.size(), 8U);
    EXPECT_EQ(distinct.begin()->first, 1U);
    EXPECT_EQ(distinct.rbegin()->first, 6U);
}

TEST(CaptureCarveout, DiffersInPercentBetweenKernels) {
    const ctas_gpu gpu = gpu_named("h100");
    EXPECT_EQ(carveout_of_percent(&gpu, 32, 28), 228U << 10);
    EXPECT_EQ(carveout_of_percent(&gpu, 8224, 28), 64U << 10);
    for (uint32_t smem = 0; smem <= 20000; smem += 32)
        ASSERT_EQ(carveout_of_percent(&gpu, smem, carveout_percent_for(&gpu, smem, 60000)),
                  64U << 10)
            << smem;
}

TEST(CaptureStatistics, IgnoreOneOutlierAtEachEnd) {
    double values[] = {900, 100, 1, 102, 99};
    const sample_summary summary = summarise(values, 5);
    EXPECT_EQ(summary.median, 100);
    EXPECT_DOUBLE_EQ(summary.spread, 0.03);
}

} // namespace
