// `ctas verify` and `ctas replay`, on the RTL and on designs with planted faults.
#include "cli_support.h"

#include <cstdlib>

namespace {

std::string planted(const std::string &name) {
    return built_path("verilated/planted/" + name);
}

size_t occurrences(const std::string &text, const std::string &part) {
    size_t count = 0;
    for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at++) count++;
    return count;
}

class Verify : public testing::Test {
  protected:
    void SetUp() override {
        SKIP_WITHOUT(planted("starved.so"));
    }

    // The arguments for a faulty design. Its replay files go to the scratch folder.
    static std::string on(const std::string &name) {
        return " --dut " + planted(name + ".so") + " --replays " + scratch_path(name);
    }

    static std::string unruly(const char *how) {
        setenv("UNRULY_DESIGN", built_path("libctas_rtl_3x4x3.so").c_str(), 1);
        setenv("UNRULY", how, 1);
        return on("unruly");
    }

    static Json first_failure(const std::string &arguments) {
        const Outcome outcome = run_ctas("verify --seeds 1:40 --fail-fast --json" + arguments);
        EXPECT_EQ(outcome.status, 1) << outcome.err;
        return Json(outcome);
    }
};

TEST_F(Verify, TheRtlPassesAtFourSizesAndDrains) {
    const Outcome outcome = run_ctas("verify --seeds 3:4 --cycles 3000 --json");
    ASSERT_EQ(outcome.status, 0) << outcome.out;
    const Json json(outcome);
    EXPECT_EQ(json.number("runs"), 8);
    EXPECT_EQ(json.number("failed"), 0);
    ASSERT_EQ(json.size("sizes"), 4);
    const double sms[] = {1, 3, 15, 132};
    for (size_t i = 0; i < 4; i++) {
        const std::string size = "sizes/" + std::to_string(i);
        EXPECT_EQ(json.number(size + "/sms"), sms[i]);
        EXPECT_GT(json.number(size + "/cycles"), 6000);
        EXPECT_GT(json.number(size + "/ctas"), 100);
    }
}

TEST_F(Verify, ABuildWithoutItsMechanismsPasses) {
    const Outcome outcome = run_ctas("verify --seeds 1:2 --size 3x4x3x31 --json");
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_EQ(Json(outcome).text("sizes/0/size"), "3x4x3x31");
}

TEST_F(Verify, ResultsDependNeitherOnJobsNorOnShards) {
    const std::string line = "verify --seeds 1:7 --cycles 3000 --json" + on("unreset");
    const Outcome whole = run_ctas(line + " -j 1");
    EXPECT_EQ(run_ctas(line + " -j 5").out, whole.out);
    EXPECT_EQ(run_ctas(line + " -j 5 --fail-fast").out, run_ctas(line + " -j 1 --fail-fast").out);
    const Json shards[] = {Json(run_ctas(line + " --shard 1/2")),
                           Json(run_ctas(line + " --shard 2/2"))};
    for (const char *key : {"runs", "cycles", "ctas", "failed"}) {
        EXPECT_GT(Json(whole).number(key), 0) << key;
        EXPECT_EQ(shards[0].number(key) + shards[1].number(key), Json(whole).number(key)) << key;
    }
}

TEST_F(Verify, AFailureShowsBothSidesAndACommandThatRepeatsIt) {
    const Json json = first_failure(on("starved"));
    EXPECT_EQ(json.number("mismatches"), 1);
    const std::string message = json.text("failures/0/message");
    const std::string port = message.substr(0, message.find(':'));
    EXPECT_NE(json.number("failures/0/model/" + port), json.number("failures/0/rtl/" + port));

    const std::string junit = scratch_path("junit.xml");
    const Outcome again =
        run_ctas(json.text("failures/0/rerun").substr(5) + on("starved") + " --junit " + junit);
    EXPECT_EQ(again.status, 1);
    EXPECT_TRUE(
        contains(again.out,
                 "cycle " + std::to_string(int(json.number("failures/0/cycle"))) + ": " + message));
    EXPECT_TRUE(contains(again.out, "ctas replay " + json.text("failures/0/replay")));
    EXPECT_TRUE(contains(file_content(junit), R"(<testsuite name="3x4x3" tests="1" failures="1")"));
    EXPECT_TRUE(contains(file_content(junit), "<failure message=\"" + message));
    EXPECT_TRUE(contains(file_content(junit), "&#60;-"));
}

TEST_F(Verify, CheckerOnlyAllowsOtherRightAnswers) {
    EXPECT_EQ(
        run_ctas("verify --seeds 1:2 --cycles 5000 --checker-only" + unruly("chatters")).status, 0);
    EXPECT_EQ(run_ctas("verify --seeds 1:7 --cycles 3000 --checker-only" + on("starved")).status,
              0);
}

TEST_F(Verify, ADesignThatNeverFallsQuietFailsForWantOfProgress) {
    const Json json = first_failure(unruly("hangs") + " --checker-only --cycles 60");
    EXPECT_TRUE(contains(json.text("failures/0/message"), "progress: "));
}

TEST_F(Verify, ACrashFailsOnlyItsRun) {
    for (const char *how : {"crashes", "exits"}) {
        const Json json(run_ctas("verify --seeds 1:3 --json" + unruly(how)));
        EXPECT_EQ(json.number("failed"), 3);
        EXPECT_EQ(json.number("failures/2/cycle"), 100);
        EXPECT_TRUE(contains(json.text("failures/2/message"), "crash: "));
    }
}

TEST_F(Verify, WhatADesignPrintsStaysOutOfTheResults) {
    const Outcome outcome = run_ctas("verify --seeds 1:2 --cycles 200 --json" + unruly("chatters"));
    EXPECT_EQ(Json(outcome).number("runs"), 2);
    EXPECT_EQ(outcome.err, "hello\nhello\n");
}

TEST_F(Verify, SaysWhenADesignIsNotDeterministic) {
    EXPECT_TRUE(contains(run_ctas("verify --seeds 1" + unruly("varies")).err, "not deterministic"));
}

TEST_F(Verify, CoverageHasHolesOnlyWhereNothingHappened) {
    const std::string csv = scratch_path("cover.csv");
    const Outcome outcome = run_ctas("verify --seeds 1:4 --size 1 --cover " + csv);
    EXPECT_TRUE(contains(outcome.out, "sharing (kernels on one SM) lacks: 2_kernels 3_kernels"));
    EXPECT_TRUE(contains(file_content(csv), "\nwhy,dependency,0\n"));

    ASSERT_EQ(run_ctas("verify --seeds 1:12 --size 3 --size 15 --cover " + csv).status, 0);
    EXPECT_GT(occurrences(file_content(csv), "\n"), 300);
    EXPECT_LE(occurrences(file_content(csv), ",0\n"), 3) << file_content(csv);
}

TEST_F(Verify, RefusesBadOptions) {
    expect_refusal("verify --seeds 5:4", 2, "A <= B");
    expect_refusal("verify --seeds 1:x", 2, "A <= B");
    expect_refusal("verify --seeds 0:4000000000", 2, "use --shard");
    expect_refusal("verify --size 4", 2, "SMSxSLOTSxKERNELS");
    expect_refusal("verify --size 7x3x2", 3, "make build/libctas_rtl_7x3x2.so");
    expect_refusal("verify --shard 0/2", 2, "from 1 to N");
    expect_refusal("verify --cycles 0", 2, "from 1 to");
    expect_refusal("verify -j 0", 2, "from 1 to");
    expect_refusal("verify --dut absent.so", 2, "absent.so: No such file");
    expect_refusal("verify --size 3" + on("starved"), 2, "cannot go with --dut");
}

// ---- Replay ----

class Replay : public Verify {
  protected:
    // Fails the design, and replays that. The outputs are named after `stem`.
    Outcome replay(const std::string &arguments, const std::string &options = "") {
        const Json json = first_failure(arguments);
        message = json.text("failures/0/message");
        cycle = static_cast<size_t>(json.number("failures/0/cycle"));
        const std::string file = json.text("failures/0/replay");
        stem = file.substr(0, file.rfind('.'));
        dut = arguments.substr(0, arguments.find(" --replays"));
        return run_ctas("replay " + file + dut + options);
    }

    // The signal's value at that time, from the last scope that has it.
    static unsigned long wave_value(const std::string &path, const std::string &name,
                                    size_t time_ns) {
        std::istringstream words(run_shell(planted("fst_to_vcd") + " " + path).out);
        std::string word, before, code, value = "none";
        for (; words >> word && word != "$enddefinitions"; before = word)
            if (word == name) code = before;
        while (words >> word && !(word[0] == '#' && std::stoul(word.substr(1)) > time_ns)) {
            before = word[0] == 'b' ? word.substr(1) : word.substr(0, 1);
            if (word[0] == 'b')
                words >> word;
            else
                word.erase(0, 1);
            if (word == code) value = before;
        }
        return std::stoul(value, nullptr, 2);
    }

    std::string message, stem, dut;
    size_t cycle = 0;
};

TEST_F(Replay, ShrinksAPlantedFaultToAFewInputsThatTheRealRtlPasses) {
    for (const char *fault : {"starved", "unreset"}) {
        const Outcome outcome = replay(on(fault));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_TRUE(contains(outcome.out, "cycle " + std::to_string(cycle) + ": " + message));
        const std::string shrunk = stem + ".min.replay";
        EXPECT_LE(occurrences(file_content(shrunk), "_valid"), 10) << file_content(shrunk);
        EXPECT_EQ(run_ctas("replay --no-shrink " + shrunk + dut).status, 1);
        EXPECT_EQ(
            run_ctas("replay " + shrunk + " --dut " + built_path("libctas_rtl_3x4x3.so")).status,
            0);
        expect_refusal("replay " + shrunk, 2, "was made with --dut");
        expect_refusal("replay " + shrunk + " --dut " + built_path("libctas_rtl_1x1x1.so"), 2,
                       "is for the size 3x4x3");
    }
}

TEST_F(Replay, WavesShowBothSidesOfTheFailureAndTheInsideOfTheRtl) {
    replay(on("starved"), " --no-shrink");
    const std::string port = message.substr(0, message.find(':'));
    const size_t edge_ns = 10 * cycle + 5;
    EXPECT_EQ(message, port + ": model " +
                           std::to_string(wave_value(stem + ".fst", port, edge_ns)) + ", rtl " +
                           std::to_string(wave_value(stem + ".rtl.fst", port + "_o", edge_ns)));
    EXPECT_EQ(wave_value(stem + ".fst", "cycle", edge_ns), cycle);
    EXPECT_EQ(wave_value(stem + ".fst", "failed", edge_ns - 1), 0);
    EXPECT_EQ(wave_value(stem + ".fst", "failed", edge_ns), 1);
    EXPECT_EQ(wave_value(stem + ".rtl.fst", "bypasses_q", edge_ns - 10),
              wave_value(stem + ".rtl.fst", "bypass_limit_i", edge_ns - 10));
}

TEST_F(Replay, KeepsGarbageOnAnIdleChannelOnlyWhereItMatters) {
    EXPECT_EQ(replay(unruly("reads_garbage")).status, 1);
    EXPECT_TRUE(
        contains(file_content(stem + ".min.replay"), "\n0 issue_ready retire_sm=77\nend 1\n"));
}

TEST_F(Replay, ReadsAFileWrittenByHand) {
    const std::string file = scratch_file(
        "hand.replay", "ctas-replay 1\r\nsize 3x4x3 # SMs, slots, kernels\n\n"
                       "0 reg_valid reg_write reg_address=SM_ENABLE+0 reg_data=0\n"
                       "1 launch_valid launch_kernel=2 launch_ctas=0x1 launch_warps=1\n"
                       "2-3 sample_valid sample_busy=5,6\nend 10\n");
    const Outcome outcome = run_ctas("replay " + file);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_TRUE(contains(outcome.out, "10 cycles with 4 inputs: passed"));
    EXPECT_EQ(wave_value(scratch_path("hand.fst"), "issue_sm", 95), 1);
    EXPECT_EQ(wave_value(scratch_path("hand.fst"), "issue_kernel", 95), 2);
    EXPECT_EQ(wave_value(scratch_path("hand.fst"), "sample_busy_1", 35), 6);
}

TEST_F(Replay, NamesThePlaceAndCauseOfABadFile) {
    const std::string head = "ctas-replay 1\nsize 3x4x3\n";
    const std::pair<std::string, std::string> cases[] = {
        {"{}", ":1: not a replay file"},
        {"ctas-replay 2\n", ":1: the format's version is \"2\""},
        {"ctas-replay 1\n0 reset\n", ":2: a `size` line must come first"},
        {"ctas-replay 1\nsize 0x1x1\n", ":2: the size is"},
        {head + "0 reset\n", ": cut short"},
        {head + "0 rest\nend 1\n", ":3: unknown input \"rest\"; did you mean \"reset\"?"},
        {head + "0 launch_warps=64\nend 1\n", ":3: launch_warps is \"64\", but must be"},
        {head + "0 launch_warps\nend 1\n", ":3: launch_warps is \"\""},
        {head + "0 reg_address=SLICE\nend 1\n", ":3: unknown register"},
        {head + "0 sample_busy=1,2,3,4\nend 1\n", ":3: sample_busy has more values"},
        {head + "5 reset\n5 reset\nend 9\n", ":4: cycles must rise"},
        {head + "5-4 reset\nend 9\n", ":3: the range runs backwards"},
        {head + "end 4000000000\n", ":3: the cycle is"},
        {head + "end 1\n1 reset\n", ":4: there is more after"}};
    for (const auto &[text, cause] : cases)
        expect_refusal("replay " + scratch_file("bad.replay", text), 2, "bad.replay" + cause);
}

} // namespace
