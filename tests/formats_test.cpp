// Workload files, profiler traces and CTA tables.
#include "reading.h"

#include <ctas/table.h>
#include <ctas/workload.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>
#include <zlib.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <map>
#include <memory>
#include <vector>

namespace {

namespace fs = std::filesystem;

std::string gunzipped(const std::string &path) {
    std::string text;
    char chunk[1 << 16];
    gzFile file = gzopen(path.c_str(), "rb");
    while (const size_t size = gzfread(chunk, 1, sizeof chunk, file)) text.append(chunk, size);
    gzclose(file);
    return text;
}

std::string joined(const std::vector<std::string> &items) {
    std::string list;
    for (const std::string &item : items) list += (list.empty() ? "\n" : ",\n") + item;
    return "[" + list + "]";
}

// Kernel i is on line i + 2.
std::string workload_of(const std::vector<std::string> &kernels) {
    return "{\"kernels\": " + joined(kernels) + "}";
}

std::string small_kernel(const std::string &members) {
    return "{" + members + R"(, "grid": 4, "block": 32, "cta_us": 1})";
}

TEST(WorkloadFile, EveryFieldIsRead) {
    const Reading reading(workload_of({small_kernel(R"("name": "a")"), R"(
        {"name": "b\u00e9", "grid": [28, 7], "block": [8, 4, 2], "regs": 40, "smem": 1.6e5,
         "barriers": 3, "stream": 9, "priority": -2, "launch_us": 79.2, "gap_us": -0.5,
         "after": ["a"], "carveout": 50, "cluster": 4, "cta_us": [391, 0.25], "spread": 0.1})"}));
    const ctas_kernel &b = reading[1];
    EXPECT_STREQ(b.name, "b\u00e9");
    EXPECT_EQ(b.file, scratch_path("in.json"));
    EXPECT_EQ(b.line, 4U);
    EXPECT_EQ(Positions(b.grid, b.grid + 3), (Positions{28, 7, 1}));
    EXPECT_EQ(Positions(b.block, b.block + 3), (Positions{8, 4, 2}));
    EXPECT_EQ((Positions{b.ctas, b.shape.threads, b.shape.regs, b.shape.smem, b.shape.barriers,
                         b.cluster, b.stream}),
              (Positions{196, 64, 40, 160000, 3, 4, 1}));
    EXPECT_EQ(b.shape.carveout, 50);
    EXPECT_EQ(b.stream_id, 9U);
    EXPECT_EQ(b.priority, -2);
    EXPECT_EQ(b.launch_us, 79.2);
    EXPECT_TRUE(b.has_gap);
    EXPECT_EQ(b.gap_us, -0.5);
    EXPECT_EQ(reading.after(1), Positions{0});
    EXPECT_EQ(std::vector<double>(b.cta_us, b.cta_us + b.cta_us_count),
              (std::vector<double>{391, 0.25}));
    EXPECT_EQ(b.spread, 0.1);
}

TEST(WorkloadFile, WhatIsLeftOutHasItsDefault) {
    const Reading reading(workload_of({R"({"grid": 1, "block": 1, "work": {"bytes": 64}})"}));
    const ctas_kernel &kernel = reading[0];
    EXPECT_STREQ(kernel.name, "kernel0");
    EXPECT_EQ((Positions{kernel.shape.regs, kernel.shape.smem, kernel.shape.barriers,
                         kernel.cluster, kernel.stream}),
              (Positions{32, 0, 1, 1, 0}));
    EXPECT_EQ(kernel.shape.carveout, CTAS_CARVEOUT_DEFAULT);
    EXPECT_FALSE(kernel.has_gap);
    EXPECT_EQ(kernel.cta_us_count, 0U);
    EXPECT_EQ(kernel.work.compute_us, 0);
    EXPECT_EQ(kernel.work.footprint, 64);
    EXPECT_LT(kernel.recorded_us, 0);
    EXPECT_LT(ctas_workload_recorded_span_us(reading.get(), 0), 0);
    EXPECT_EQ(ctas_workload_gpu(reading.get()), nullptr);
    EXPECT_EQ(reading.notes(), "");
}

TEST(WorkloadFile, AProfileWithoutAGpuToAssumeIsBadInput) {
    ctas_workload *workload = ctas_workload_new();
    ctas_error error;
    EXPECT_EQ(ctas_workload_parse(workload, "text", R"({"kernels": [{"profile": "triad"}]})",
                                  nullptr, &error),
              CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(error.message, "a profile needs a GPU"));
    ctas_workload_free(workload);
}

TEST(WorkloadFile, StreamIdsKeepAll64Bits) {
    const Reading reading(workload_of({small_kernel(R"("stream": 18446744073709551615)"),
                                       small_kernel(R"("stream": 18446744073709551614)"),
                                       small_kernel(R"("stream": -1)"),
                                       small_kernel(R"("stream": 140669595547776)")}));
    EXPECT_EQ((Positions{reading[0].stream, reading[1].stream, reading[2].stream}),
              (Positions{0, 1, 0}));
    EXPECT_EQ(reading[1].stream_id, UINT64_MAX - 1);
    EXPECT_EQ(reading[3].stream_id, 140669595547776U);
}

TEST(WorkloadFile, AfterMeansEveryEarlierKernelOfAName) {
    const Reading reading(workload_of({
        small_kernel(R"("name": "a")"),
        small_kernel(R"("name": "b")"),
        small_kernel(R"("name": "a", "after": "a")"),
        small_kernel(R"("name": "a", "after": ["a"])"),
        small_kernel(R"("after": ["b", "a", "b"])"),
        small_kernel(R"("after": [])"),
    }));
    EXPECT_EQ(reading.after(2), Positions{0});
    EXPECT_EQ(reading.after(3), (Positions{0, 2}));
    EXPECT_EQ(reading.after(4), (Positions{0, 1, 2, 3}));
    EXPECT_EQ(reading.after(5), Positions{});
}

TEST(WorkloadFile, AfterKnowsTheNamesThatComeFromAProfileOrByDefault) {
    const Reading reading(workload_of({
        R"({"profile": "triad"})",
        R"({"profile": "triad", "name": "other"})",
        small_kernel(R"("name": "triad")"),
        small_kernel(R"("after": "triad")"),
        small_kernel(R"("after": "kernel3")"),
    }));
    EXPECT_EQ(reading.after(3), (Positions{0, 2}));
    EXPECT_EQ(reading.after(4), Positions{3});
}

TEST(WorkloadFile, SeveralFilesShareNeitherStreamsNorNames) {
    const std::string text =
        workload_of({small_kernel(R"("name": "a")"), small_kernel(R"("after": ["a"])")});
    Reading reading(text);
    ASSERT_EQ(reading.read(text), CTAS_OK);
    EXPECT_EQ(ctas_workload_streams(reading.get()), 2U);
    EXPECT_EQ(reading[3].stream, 1U);
    EXPECT_EQ(reading[3].source, 1U);
    EXPECT_EQ(reading.after(3), Positions{2});
}

TEST(WorkloadFile, AFailedReadLeavesTheWorkloadAsItWas) {
    const std::string good = workload_of({small_kernel(R"("name": "a")")});
    Reading reading(good);
    EXPECT_EQ(reading.read(good + "]"), CTAS_BAD_INPUT);
    EXPECT_EQ(reading.size(), 1U);
    EXPECT_EQ(ctas_workload_streams(reading.get()), 1U);
    ASSERT_EQ(reading.read(good), CTAS_OK);
    EXPECT_EQ(reading[1].source, 1U);
    EXPECT_STREQ(reading[0].name, "a");
}

TEST(WorkloadFile, ManyKernelsStreamsAndChunksLoseNothing) {
    std::vector<std::string> kernels;
    for (uint64_t i = 0; i < 20000; i++) {
        kernels.push_back(small_kernel(R"("name": "k)" + std::to_string(i) + R"(", "stream": )" +
                                       std::to_string(i << 32)));
    }
    const Reading reading(gzipped(workload_of(kernels)));
    ASSERT_EQ(reading.size(), kernels.size());
    for (uint64_t i = 0; i < kernels.size(); i++) {
        ASSERT_EQ(reading[i].name, "k" + std::to_string(i));
        ASSERT_EQ(reading[i].stream, i);
        ASSERT_EQ(reading[i].stream_id, i << 32);
        ASSERT_EQ(reading[i].line, i + 2);
    }
    kernels.push_back(small_kernel(R"("regs": -1)"));
    EXPECT_TRUE(contains(refusal(workload_of(kernels)), "in.json:20002:10: regs"));
}

TEST(WorkloadFile, ABadValueNamesItsPlaceAndCause) {
    const Cases cases = {
        {R"("strem": 1)", "in.json:2:2: unknown key \"strem\"; did you mean \"stream\"?"},
        {R"("regs": 1, "regs": 1)", "in.json:2:13: \"regs\" is given twice"},
        {R"("regs": "32")", "in.json:2:10: regs must be a whole number from 0 to 4294967295, not "
                            "the string \"32\""},
        {R"("regs": 1.5)", "not 1.5"},
        {R"("regs": null)", "not null"},
        {R"("regs": {"a": []})", "not an object"},
        {R"("smem": 4294967296)", "smem must be"},
        {R"("barriers": 17)", "from 0 to 16"},
        {R"("stream": 18446744073709551616)", "stream must be"},
        {R"("stream": 1.00000000000000000000001)", "stream must be"},
        {R"("priority": 0.5)", "priority must be a whole number"},
        {R"("launch_us": -1)", "launch_us must be a number from 0 to 1e+12"},
        {R"("gap_us": 1e999)", "gap_us must be"},
        {R"("carveout": 101)", "carveout must be"},
        {R"("cluster": 0)", "cluster must be"},
        {R"("cluster": 3)", "in.json:2:1: a grid of 4 CTAs does not divide into clusters of 3"},
        {R"("spread": 1.5)", "spread must be a number from 0 to 1"},
        {R"("name": 7)", "name must be a string"},
        {R"("name": "a\u0000b")", "control character"},
        {R"("name": "a", "after": ["a"])", "after names \"a\", but no earlier kernel"},
        {R"("after": [true])", "a name in after must be a string"},
        {R"("after": [0])", "no earlier entry has that \"id\""},
        {R"("work": {"compute_us": 1})", "but has both"},
        {R"("work": {})", "work needs"},
        {R"("work": {"byte": 1})", "did you mean \"bytes\"?"},
        {R"("work": {"bytes": 8, "footprint": 9})", "footprint is 9, but the CTA reads only 8"},
        {R"("cta_us": [])", "empty list"},
        {R"("cta_us": [1, -1])", "cta_us must be"},
        {R"("cta_us": 1.1e12)", "cta_us must be"},
        {R"("grid": 0)", "grid must be"},
        {R"("grid": [2, [2]])", "not a list"},
        {R"("grid": [])", "1 to 3 dimensions, not 0"},
        {R"("block": [1, 1, 1, 1])", "1 to 3 dimensions, not 4"},
    };
    for (const auto &[members, expected] : cases) {
        EXPECT_TRUE(contains(refusal(workload_of({small_kernel(members)})), expected));
    }
}

TEST(WorkloadFile, AGridBeyond32BitsIsRefusedWithItsCountAndTheLimit) {
    const auto with_grid = [](const std::string &grid) {
        return workload_of({R"({"block": 1, "cta_us": 1, "grid": )" + grid + "}"});
    };
    EXPECT_EQ(Reading(with_grid("4294967295"))[0].ctas, UINT32_MAX);
    EXPECT_TRUE(contains(refusal(with_grid("[65536, 65535, 2]")),
                         "the grid has 8589803520 CTAs, but the limit is 4294967295"));
    EXPECT_TRUE(contains(refusal(with_grid("4294967297")), "has 4294967297 CTAs"));
    EXPECT_TRUE(contains(refusal(with_grid("[4294967296, 4294967296, 1]")), "more than"));
}

TEST(WorkloadFile, AFileOfTheWrongShapeSaysWhatIsMissing) {
    const std::string kernels = "\"kernels\": " + joined({small_kernel(R"("name": "a")")});
    const Cases cases = {
        {workload_of({R"({"block": 1, "cta_us": 1})"}), "in.json:2:1: the kernel needs \"grid\""},
        {workload_of({R"({"grid": 1, "cta_us": 1})"}), "needs \"block\""},
        {workload_of({R"({"grid": 1, "block": 1})"}), "has neither"},
        {workload_of({"7"}), "a kernel must be an object"},
        {workload_of({}), "has no kernels"},
        {R"({"kernels": {}})", "kernels must be a list"},
        {R"({"kernel": []})", "did you mean \"kernels\"?"},
        {"{}", "has no kernels"},
        {R"({"card": "h100", )" + kernels + "}", "in.json:1:2: unknown key \"card\""},
        {"{" + kernels + R"(, "card": "h100"})", "unknown key \"card\""},
        {"{" + kernels + ", " + kernels + "}", "given twice"},
        {R"({"version": 2, "copies": []})", "the file is version 2"},
        {joined({small_kernel(R"("name": "a")")}), "a workload is {\"kernels\": [...]}"},
        {"{" + kernels + "}{}", "not valid JSON"},
        {"kernel,cta\n", "not JSON"},
        {" \n", "the file is empty"},
        {std::string("\xff\xfe{\0}", 5), "UTF-16LE text, but is cut short"},
        {R"({"a": )" + std::string(100000, '['), "nested more than 200 deep"},
    };
    for (const auto &[text, expected] : cases) EXPECT_TRUE(contains(refusal(text), expected));
    EXPECT_EQ(Reading("\xef\xbb\xbf{\"version\": 1,\r\n" + kernels + "}\r\n").size(), 1U);
}

TEST(WorkloadFile, AFolderOrAMissingFileIsNamed) {
    Reading reading;
    EXPECT_EQ(reading.read_file(scratch_path("")), CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(reading.error.message, "a folder"));
    EXPECT_EQ(reading.read_file(scratch_path("absent.json")), CTAS_BAD_INPUT);
    EXPECT_TRUE(contains(reading.error.message, "absent.json: No such file"));
}

// Members of `args` given here replace the usual ones.
std::string event(const std::string &name, const std::string &ts, const std::string &dur,
                  const std::string &args = R"("device": 0)") {
    return R"({"ph": "X", "cat": "kernel", "name": ")" + name + R"(", "ts": )" + ts +
           R"(, "dur": )" + dur + R"(, "args": {"stream": 7, "registers per thread": 32, )" +
           R"("shared memory": 0, "grid": [1, 1, 1], "block": [256, 1, 1], )" + args + "}}";
}

std::string device(const std::string &name, int major, int sms, const std::string &more = "") {
    return R"({"name": ")" + name + R"(", "computeMinor": 0, "computeMajor": )" +
           std::to_string(major) + R"(, "numSms": )" + std::to_string(sms) + more + "}";
}

// Event i is on line i + 2, and the devices come after the events.
std::string trace_of(const std::vector<std::string> &events,
                     const std::vector<std::string> &devices = {device("NVIDIA A100", 8, 108)}) {
    return R"({"metadata": {"kernels": 1}, "traceEvents": )" + joined(events) +
           R"(, "deviceProperties": )" + joined(devices) + "}";
}

TEST(Trace, KernelsAreSortedAndFollowTheirStreamsByGaps) {
    const Reading reading(trace_of({
        event("third", "128", "1"),
        R"({"ph": "X", "cat": "gpu_memset", "name": "m", "ts": 111, "dur": 3, "args": {"grid": 0}})",
        event("first", "100", "10"),
        event("other", "160.5", "2.0", R"("stream": 20)"),
        event("second", "115", "20"),
        event("fourth", "137", "1"),
    }));
    ASSERT_EQ(reading.size(), 5U);
    EXPECT_STREQ(reading[0].name, "first");
    EXPECT_EQ(reading[0].line, 4U);
    EXPECT_FALSE(reading[0].has_gap);
    EXPECT_EQ(reading[0].launch_us, 0);
    EXPECT_TRUE(reading[1].has_gap);
    EXPECT_EQ(reading[1].launch_us, 0);
    EXPECT_EQ(reading[1].gap_us, 5);
    EXPECT_EQ(reading[2].gap_us, -7);
    EXPECT_EQ(reading[3].gap_us, 2); // from the second, which outlasts the third
    EXPECT_FALSE(reading[4].has_gap);
    EXPECT_TRUE(reading[4].sync);
    EXPECT_EQ(reading[4].launch_us, 22.5);
    EXPECT_EQ(reading[4].stream_id, 20U);
    EXPECT_EQ(ctas_workload_recorded_span_us(reading.get(), 0), 62.5);
    EXPECT_STREQ(ctas_workload_gpu(reading.get())->name, "a100");
    EXPECT_TRUE(contains(reading.notes(), "1 copies or memsets lack a time or a stream"));
}

TEST(Trace, AWaitForRoomThatAnotherStreamHadIsNoPartOfACtasTime) {
    // The second runs from 60 to 140, and the first ends at 100. The GPU holds 864 of their CTAs.
    const auto second_cta_us = [](const std::string &first_grid, const std::string &stream) {
        const Reading reading(
            trace_of({event("first", "0", "100", R"("grid": [)" + first_grid + "]"),
                      event("second", "60", "80", R"("grid": [432], "stream": )" + stream)}));
        EXPECT_EQ(reading[1].recorded_us, 80);
        return reading[1].cta_us[0];
    };
    EXPECT_NEAR(second_cta_us("864", "8"), 40, 0.5);
    EXPECT_NEAR(second_cta_us("648", "8"), 40, 0.5);
    EXPECT_NEAR(second_cta_us("432", "8"), 65, 0.5); // 1.6 times slower for 40 us
    EXPECT_NEAR(second_cta_us("864", "7"), 80, 0.5);
    EXPECT_NEAR(second_cta_us("1296", "8"), 70.5, 0.5); // 1.3 times, beside half a wave
}

TEST(Trace, AmongOverlappingStreamsAnIdleOneWaitsForTheKernelThatHadJustEnded) {
    const Reading reading(trace_of({
        event("first", "0", "10"),
        event("beside it", "1", "50", R"("stream": 8)"),
        event("next in line", "13", "10"),
        event("after a pause", "55", "10", R"("stream": 9)"),
    }));
    for (size_t k = 0; k < 3; k++) EXPECT_EQ(reading[k].after_count, 0U) << k;
    ASSERT_EQ(reading[3].after_count, 1U);
    EXPECT_EQ(reading[3].after[0], 1U);
}

TEST(Trace, TimesKeepTheirNanosecondsAndZeroDurationsTheirOrder) {
    for (const std::string whole : {"100", "1712867402348700"}) {
        const Reading reading(
            trace_of({event("a", whole + ".7", "0.2"), event("c", whole + ".9009999", "0"),
                      event("b", whole + ".901", "0")}));
        ASSERT_EQ(reading.size(), 3U);
        EXPECT_EQ(reading[0].recorded_us, 0.2);
        EXPECT_EQ(reading[0].cta_us[0], 0.2);
        EXPECT_STREQ(reading[1].name, "c");
        EXPECT_EQ(reading[1].gap_us, 0.001);
        EXPECT_EQ(reading[1].recorded_us, 0);
        EXPECT_EQ(reading[2].gap_us, 0);
    }
}

TEST(Trace, CtaTimesAreDerivedOnItsOwnGpuOrElseOnTheAssumedOne) {
    // 8 CTAs fit an SM, so this is one wave on 132 SMs and two on 108.
    const std::string kernel = event("k", "0", "1000", R"("grid": [33, 32, 1])");
    EXPECT_NEAR(Reading(trace_of({kernel}))[0].cta_us[0], 500, 1);
    const Cases unnamed = {
        {joined({kernel}), "does not name its GPU"},
        {trace_of({kernel}, {}), "does not name its GPU"},
        {trace_of({kernel}, {device("NVIDIA Next", 15, 200)}), "compute capability 15.0"},
    };
    for (const auto &[text, note] : unnamed) {
        const Reading reading(text);
        EXPECT_NEAR(reading[0].cta_us[0], 1000, 1);
        EXPECT_EQ(ctas_workload_gpu(reading.get()), nullptr);
        EXPECT_TRUE(contains(reading.notes(), note));
        EXPECT_TRUE(contains(reading.notes(), "recorded on h100"));
    }
}

TEST(Trace, OnlyTheBusiestDeviceIsUsed) {
    const Reading reading(trace_of(
        {event("a", "0", "1"), event("b", "2", "1"), event("c", "5", "9", R"("device": 3)")},
        {device("NVIDIA A100", 8, 108), device("NVIDIA H100 PCIe", 9, 114, R"(,"id": 3)")}));
    ASSERT_EQ(reading.size(), 1U);
    EXPECT_STREQ(reading[0].name, "c");
    EXPECT_EQ(reading[0].launch_us, 0);
    EXPECT_EQ(ctas_workload_gpu(reading.get())->sms, 114U);
    EXPECT_TRUE(contains(reading.notes(), "device 3, is used, which leaves out 2 of 3 kernels"));
    EXPECT_TRUE(contains(reading.notes(), "\"NVIDIA H100 PCIe\" is not a preset"));
}

TEST(Trace, WhatItCannotRepeatIsNoted) {
    const Reading reading(trace_of({event("quick", "0", "2", R"("grid": [100000])"),
                                    event("beside", "1", "5", R"("stream": 8)")}));
    EXPECT_EQ(reading[0].cta_us[0], 0);
    EXPECT_TRUE(contains(reading.notes(), "in.json: 1 of 2 kernels took less time"));
    EXPECT_TRUE(contains(reading.notes(), "is estimated from their times"));
}

TEST(Trace, KeysComeInAnyOrderAndOtherEventsHoldAnything) {
    const Reading reading(trace_of({
        R"({"args": {"grid": "?", "stream": -1, "block": [[1], {}]}, "ts": "", "cat": "cpu_op"})",
        R"({"name": "no category", "args": null, "dur": {"cat": "kernel"}})",
        R"({"cat": "kernel", "ph": "f", "name": "flow"})",
        R"({"args": {"block": [64], "grid": [2, 3], "stream": 7}, "cat": "Kernel", "dur": "4",
            "name": "old", "ph": "X", "tid": "stream 7", "ts": 1e3})",
    }));
    ASSERT_EQ(reading.size(), 1U);
    EXPECT_STREQ(reading[0].name, "old");
    EXPECT_EQ(reading[0].ctas, 6U);
    EXPECT_EQ(reading[0].recorded_us, 4);
    EXPECT_TRUE(contains(reading.notes(), "1 kernels lack their registers or shared memory"));
}

TEST(Trace, AFaultIsAnErrorAndNeverFewerKernels) {
    const Cases cases = {
        {R"({"args": {"Process Group Description": , "x": 1}})", "in.json:3:40: not valid JSON"},
        {R"({"cat": "kernel", "name": "k", "ts": 1, "dur": 1, "args": {"stream": 0}})",
         "in.json:3:1: kernel \"k\" has no \"grid\""},
        {R"({"cat": "kernel", "ph": "B", "name": "k"})", "begin event"},
        {"7", "a trace event must be an object"},
        {event("k", "1", "-1"), "\"dur\" must be"},
        {event("k", "1e30", "1"), "\"ts\" must be"},
        {event("k", "1712867402348700", "1"), "one of the two has a wrong time"},
        {event("k", "1", "1", R"("grid": [4, 0, 1])"), "\"grid\" must be"},
        {event("k", "1", "1", R"("grid": [65536, 65535, 2])"), "8589803520 CTAs"},
        {event("big", "1", "1", R"("shared memory": 200000)"),
         "in.json:3:1: kernel \"big\" does not fit: a CTA needs 201088 bytes of shared memory"},
    };
    const std::string good = event("good", "0", "1");
    for (const auto &[bad, expected] : cases) {
        EXPECT_TRUE(contains(refusal(trace_of({good, bad, good})), expected));
    }
    EXPECT_TRUE(contains(refusal(trace_of({R"({"cat": "cpu_op"})"})), "the trace has no kernels"));
    EXPECT_TRUE(contains(refusal(trace_of({good}, {device("", 9, 104, R"(, "warpSize": 64)")})),
                         "only NVIDIA GPUs"));
}

TEST(Trace, AFileCutAnywhereIsRefused) {
    const std::string text = trace_of({event("a", "0", "1"), event("b", "2", "1")});
    for (const std::string &whole : {text, gzipped(text)}) {
        EXPECT_EQ(Reading(whole).size(), 2U);
        for (size_t size = 2; size < whole.size(); size++) {
            ASSERT_TRUE(contains(refusal(whole.substr(0, size)), "cut short")) << size;
        }
    }
    std::string damaged = gzipped(text);
    damaged[damaged.size() - 6] ^= 1; // in the checksum
    EXPECT_TRUE(contains(refusal(damaged), "damaged"));
}

TEST(Trace, RealOnesHaveTheirKnownCounts) {
    const struct {
        const char *name;
        size_t kernels;
        size_t streams;
        uint64_t ctas;
        const char *gpu;
    } traces[] = {
        {"h100/pytorch/bert_long", 54, 1, 89928, "h100"},
        {"h100/pytorch/bert_short", 108, 1, 9360, "h100"},
        {"h100/pytorch/mobilenet", 151, 1, 215707, "h100"},
        {"h100/pytorch/resnet18", 120, 1, 261613, "h100"},
        {"h100/pytorch/resnet50_train", 729, 1, 4007572, "h100"},
        {"h100/pytorch/two_models_concurrent", 370, 2, 3149229, "h100"},
        {"formats/kineto/2021_resnet50", 9456, 1, 35003227, nullptr},
        {"formats/kineto/a100_alexnet", 79, 2, 971288, "a100"},
        {"formats/kineto/a100_3streams_event_sync", 3, 3, 1920, "a100"},
        {"formats/kineto/nodevprops_4streams", 1154, 5, 9382584, nullptr}, // one only copies
        {"formats/kineto/h100_bert", 60, 1, 9079, "h100"},
    };
    for (const auto &trace : traces) {
        const std::string path = shared_path(std::string(trace.name) + ".json.gz");
        SKIP_WITHOUT(path);
        SCOPED_TRACE(path);
        Reading reading;
        ASSERT_EQ(reading.read_file(path), CTAS_OK) << reading.error.message;
        uint64_t ctas = 0;
        for (size_t i = 0; i < reading.size(); i++) ctas += reading[i].ctas;
        EXPECT_EQ(reading.size(), trace.kernels);
        EXPECT_EQ(ctas_workload_streams(reading.get()), trace.streams);
        EXPECT_EQ(ctas, trace.ctas);
        const ctas_gpu *gpu = ctas_workload_gpu(reading.get());
        EXPECT_STREQ(gpu ? gpu->name : nullptr, trace.gpu);
    }
}

TEST(Trace, ARealOneWithoutGridsSaysSo) {
    const std::string path = shared_path("formats/kineto/amd_mi250_nogrid.json.gz");
    SKIP_WITHOUT(path);
    EXPECT_TRUE(contains(refusal(file_content(path)), "has no \"grid\""));
}

yajl_val member(yajl_val object, const char *key) {
    const char *path[] = {key, nullptr};
    return yajl_tree_get(object, path, yajl_t_any);
}

// The profiler's estimate of each kernel's occupancy in percent, in order of start.
std::vector<double> profiler_occupancies(const std::string &path) {
    yajl_val root = yajl_tree_parse(gunzipped(path).c_str(), nullptr, 0);
    const auto &events = member(root, "traceEvents")->u.array;
    std::multimap<double, double> by_start;
    for (size_t i = 0; i < events.len; i++) {
        yajl_val estimate = member(member(events.values[i], "args"), "est. achieved occupancy %");
        if (!estimate) continue;
        by_start.emplace(member(events.values[i], "ts")->u.number.d, estimate->u.number.d);
    }
    yajl_tree_free(root);
    std::vector<double> estimates;
    estimates.reserve(by_start.size());
    for (const auto &[start, estimate] : by_start) estimates.push_back(estimate);
    return estimates;
}

TEST(Trace, OccupancyEqualsTheProfilersOwnEstimate) {
    size_t compared = 0;
    for (const char *name :
         {"h100/pytorch/resnet50_train.json.gz", "formats/kineto/a100_alexnet.json.gz"}) {
        SKIP_WITHOUT(shared_path(name));
        Reading reading;
        ASSERT_EQ(reading.read_file(shared_path(name)), CTAS_OK);
        const ctas_gpu *gpu = ctas_workload_gpu(reading.get());
        const std::vector<double> estimates = profiler_occupancies(shared_path(name));
        ASSERT_EQ(estimates.size(), reading.size());
        for (size_t i = 0; i < reading.size(); i++) {
            const ctas_kernel &kernel = reading[i];
            if (kernel.shape.smem > 48 * 1024) continue; // the profiler gives 0 for these
            ctas_occupancy fit;
            ASSERT_EQ(ctas_occupancy_of(gpu, &kernel.shape, &fit, &reading.error), CTAS_OK);
            const double resident = std::fmin(fit.ctas_per_sm, double(kernel.ctas) / gpu->sms);
            EXPECT_NEAR(resident * kernel.shape.threads / 2048 * 100, estimates[i], 0.501) << i;
            compared++;
        }
    }
    EXPECT_GT(compared, 500U);
}

using Rows = std::vector<std::vector<uint64_t>>;
const std::string HEADER = "kernel,cta,sm,start_ns,end_ns\n";

ctas_status collect(void *rows, const ctas_row *row, ctas_error * /*error*/) {
    static_cast<Rows *>(rows)->push_back(
        {row->kernel, row->cta, row->sm, row->start_ns, row->end_ns});
    return CTAS_OK;
}

Rows rows_in(const std::string &path) {
    Rows rows;
    ctas_error error;
    EXPECT_EQ(ctas_table_read(path.c_str(), collect, &rows, &error), CTAS_OK) << error.message;
    return rows;
}

// It commits even after a failed write, as a careless caller might.
ctas_status write_table(const std::string &path, const Rows &rows, ctas_error *error) {
    ctas_table_writer *writer = nullptr;
    const ctas_status status = ctas_table_create(&writer, path.c_str(), error);
    if (status != CTAS_OK) return status;
    for (const auto &cells : rows) {
        const ctas_row row = {uint32_t(cells[0]), uint32_t(cells[1]), uint32_t(cells[2]), cells[3],
                              cells[4]};
        ctas_table_write(writer, &row, error);
    }
    return ctas_table_commit(writer, error);
}

Rows many_rows() {
    Rows rows = {{0, 0, 0, 0, 0}, {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT64_MAX, UINT64_MAX}};
    for (uint64_t i = 0; i < 20000; i++) rows.push_back({i / 999, i, i % 132, i * i, i * i + 7});
    return rows;
}

// A new folder that holds only a table of an earlier run.
std::string earlier_table(const std::string &folder) {
    fs::create_directory(scratch_path(folder));
    return scratch_file(folder + "/t.csv", "earlier");
}

void expect_untouched(const std::string &table) {
    EXPECT_EQ(file_content(table), "earlier");
    const fs::directory_iterator files(fs::path(table).parent_path());
    EXPECT_EQ(std::distance(fs::begin(files), fs::end(files)), 1);
}

TEST(Table, WhatIsWrittenIsReadBack) {
    ctas_error error;
    for (const char *name : {"t.csv", "t.csv.gz"}) {
        ASSERT_EQ(write_table(scratch_path(name), many_rows(), &error), CTAS_OK) << error.message;
        EXPECT_EQ(rows_in(scratch_path(name)), many_rows());
    }
    const std::string plain = file_content(scratch_path("t.csv"));
    EXPECT_EQ(plain.rfind(HEADER + "0,0,0,0,0\n4294967295,", 0), 0U);
    EXPECT_LT(fs::file_size(scratch_path("t.csv.gz")), plain.size() / 2);
    EXPECT_EQ(gunzipped(scratch_path("t.csv.gz")), plain);
}

TEST(Table, IsReadAsSpreadsheetsAndDataFramesSaveIt) {
    const std::vector<std::string> forms = {
        HEADER + "1,2,3,4,5",
        "\xef\xbb\xbfkernel,cta,sm,start_ns,end_ns\r\n\r\n1,2,3,4,5\r\n,,,,\r\n",
        "kernel,cta,sm,start_ns,end_ns\r1,2,3,4,5,\r",
        "\nKERNEL; Cta ;sm;Start_NS;end_ns\n1; 2 ;3;4.0;5\n",
        "end_ns\tstart_ns\tsm\tcta\tkernel\n5\t4\t3\t2\t1\n",
        ",\"name\",\"kernel\",cta,sm,start_ns,end_ns\n0,\"f<a, \"\"b\"\">\n\",\"1\",2,3,4,5\n",
    };
    for (const std::string &form : forms) {
        EXPECT_EQ(rows_in(scratch_file("t.csv", form)), (Rows{{1, 2, 3, 4, 5}})) << form;
    }
}

TEST(Table, AFaultNamesItsLineAndColumn) {
    const std::string packed = gzipped(HEADER + "1,2,3,4,5\n");
    const Cases cases = {
        {"kernel,cta,start_ns,end_ns\n", "t.csv:1: the header has no column \"sm\""},
        {"sm," + HEADER, "more than one column \"sm\""},
        {HEADER + "\r\n1,2,x,4,5\n", "t.csv:3: sm must be a whole number"},
        {HEADER + "1,4294967296,3,4,5\n", "cta must be"},
        {HEADER + "1,2,3,-4,5\n", "start_ns must be"},
        {HEADER + "1,2,3,4,18446744073709551616\n", "end_ns must be"},
        {HEADER + "1,2,3,4,5.000\n", "\"5.000\", which is ambiguous"},
        {HEADER + "1,2,3,4,1.2E+11\n", "plain digits"},
        {HEADER + "1,2,3,4,5,000\n", "has 6 cells, but the header has 5"},
        {HEADER + "1,2,3,4", "ends before its end_ns"},
        {HEADER + "1,2,3,400,5", "end_ns 5 is before start_ns 400"},
        {HEADER + "1,2,3,4,\"5\n", "t.csv:2: a quote is never closed"},
        {HEADER + std::string(17 << 20, '1'), "longer than 16 MiB"},
        {HEADER + std::string("1,2,3,4,5\0", 10), "a zero byte"},
        {packed.substr(0, packed.size() - 1), "cut short"},
        {"", "empty"},
    };
    for (const auto &[text, expected] : cases) {
        Rows rows;
        ctas_error error{};
        EXPECT_EQ(ctas_table_read(scratch_file("t.csv", text).c_str(), collect, &rows, &error),
                  CTAS_BAD_INPUT);
        EXPECT_TRUE(contains(error.message, expected));
    }
}

TEST(Table, ARefusedRowStopsTheReadAndGetsItsLine) {
    const ctas_row_fn refuse_sm_9 = [](void *, const ctas_row *row, ctas_error *error) {
        return row->sm == 9 ? ctas_fail(error, CTAS_FAILED, "no SM 9") : CTAS_OK;
    };
    const std::string path = scratch_file("t.csv", HEADER + "0,0,0,0,1\n0,1,9,0,1\nbroken\n");
    ctas_error error{};
    EXPECT_EQ(ctas_table_read(path.c_str(), refuse_sm_9, nullptr, &error), CTAS_FAILED);
    EXPECT_EQ(error.message, path + ":3: no SM 9");
}

TEST(Table, ADiscardedOneLeavesTheEarlierFile) {
    const std::string path = earlier_table("discarded");
    ctas_table_writer *writer = nullptr;
    ctas_error error;
    ASSERT_EQ(ctas_table_create(&writer, path.c_str(), &error), CTAS_OK);
    ctas_table_discard(writer);
    expect_untouched(path);
}

TEST(Table, AFailedWriteLeavesTheEarlierFile) {
    const std::string path = earlier_table("full");
    // The first fails only as it is committed, and the second while it is written.
    for (const Rows &rows : {Rows{{1, 2, 3, 4, 5}}, many_rows()}) {
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit tiny = {16, usual.rlim_max};
        const auto usual_handler = std::signal(SIGXFSZ, SIG_IGN);
        ctas_error error{};
        setrlimit(RLIMIT_FSIZE, &tiny);
        const ctas_status status = write_table(path, rows, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        std::signal(SIGXFSZ, usual_handler);
        EXPECT_EQ(status, CTAS_FAILED);
        EXPECT_TRUE(contains(error.message, "t.csv: cannot write: File too large"));
        expect_untouched(path);
    }
}

TEST(Table, ReplacingAFileKeepsItsLinkAndPermissions) {
    const std::string path = earlier_table("linked");
    const std::string link = scratch_path("linked/latest.csv");
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(path, link);
    ctas_error error;
    ASSERT_EQ(write_table(link, {}, &error), CTAS_OK);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(file_content(path), HEADER);
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Table, APipeAndStandardOutputAreWrittenDirectly) {
    ctas_error error;
    const std::string pipe = scratch_path("pipe");
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
    ASSERT_GE(reader, 0);
    EXPECT_EQ(write_table(pipe, {}, &error), CTAS_OK);
    char received[64] = "";
    EXPECT_GT(read(reader, received, sizeof received - 1), 0);
    close(reader);
    EXPECT_EQ(received, HEADER);

    testing::internal::CaptureStdout(); // into a regular file, as a shell's `>` does
    std::cout << "before\n" << std::flush;
    const ctas_status status = write_table("/dev/stdout", {}, &error);
    std::cout << "after\n" << std::flush;
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "before\n" + HEADER + "after\n");
    EXPECT_EQ(status, CTAS_OK);
}

TEST(Table, APathThatCannotBeWrittenIsRefusedAtOnce) {
    for (const std::string &path : {scratch_path("absent/t.csv"), scratch_path("")}) {
        ctas_error error{};
        EXPECT_EQ(write_table(path, {}, &error), CTAS_BAD_INPUT);
        EXPECT_TRUE(contains(error.message, path + ": cannot write"));
    }
}

} // namespace
