// --advice and --trace, and the files of --html. tests/page has the page in a browser.
#include "cli_support.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <vector>

namespace {

using std::string;

// Kernels a, b and so on, each from the members given. Single quotes stand for double ones.
string workload(const std::vector<string> &members) {
    static int count = 0;
    string text;
    char name = 'a';
    for (const string &it : members)
        text += string(text.empty() ? "" : ",") + "{'name':'" + name++ + "'," + it + "}";
    text = "{'kernels':[" + text + "]}";
    std::replace(text.begin(), text.end(), '\'', '"');
    return scratch_file("view" + std::to_string(count++) + ".json", text);
}

struct Advised {
    Json json;
    explicit Advised(const string &arguments) : json(run_ctas("run --advice --json " + arguments)) {
        double sum = 0, gaps = 0;
        for (const char *part : {"latency", "host", "copies"})
            gaps += json.number(string("gpu_time/") + part + "_us");
        for (const char *part :
             {"used", "tails", "small_grids", "no_fit", "dispatch", "throttle", "credits"})
            sum += json.number(string("gpu_time/") + part + "_us");
        EXPECT_NEAR(sum + gaps, makespan(), 1e-4) << arguments;
        EXPECT_NEAR(gaps, json.number("dispatch/gaps_us"), 1e-4) << arguments;
    }
    double makespan() const {
        return json.number("makespan_us");
    }
    // The path of the first advice with that cause, or nothing.
    string find(const string &cause) const {
        for (size_t i = 0; i < json.size("advice"); i++) {
            string path = "advice/" + std::to_string(i) + "/";
            if (json.text(path + "cause") == cause) return path;
        }
        return "";
    }
};

// A workload that has a cause, and one that differs only in not having it.
struct Case {
    const char *cause;
    string with, without;
    const char *says;
    double us;   // that the advice must claim, to a tenth; 0 if there is no simple figure
    double gain; // the least by which the second must be quicker
};

void expect_advice(const std::vector<Case> &cases) {
    for (const Case &it : cases) {
        const Advised with(it.with), without(it.without);
        const string path = with.find(it.cause);
        ASSERT_NE(path, "") << it.cause << " was not found in " << file_content(it.with);
        const string words = with.json.text(path + "text") + " " + with.json.text(path + "remedy");
        EXPECT_TRUE(contains(words, it.says));
        const double us = with.json.number(path + "us");
        EXPECT_TRUE(it.us == 0 || std::abs(us - it.us) < 0.1 * it.us) << words << " " << us;
        EXPECT_EQ(without.find(it.cause), "") << it.cause;
        EXPECT_GE(with.makespan() - without.makespan(), it.gain) << it.cause;
    }
}

const string A = "'cta_us':100,", B = "'cta_us':100,'stream':1,'grid':132,";
const string ONE_EACH = A + "'grid':132,'block':256", FULL = A + "'grid':1056,'block':256";
constexpr double NONE = -1e9;

TEST(Advice, NamesTheResourceAndWhoHoldsIt) {
    const auto pair = [](const string &a, const string &b) { return workload({A + a, B + b}); };
    const string small = "'block':32,'carveout':0";
    expect_advice({
        {"shared", pair("'grid':132,'block':64,'smem':150000", "'block':64,'smem':100000"),
         pair("'grid':132,'block':64,'smem':150000,'carveout':100", "'block':64,'smem':60000"),
         "b waits for shared memory held by a, for 100 us. A CTA needs 98.75 KiB", 100, 90},
        {"registers", pair("'grid':132,'block':512,'regs':128", "'block':256,'carveout':0"),
         pair("'grid':132,'block':512,'regs':96", "'block':256,'carveout':0"),
         "b waits for registers held by a", 100, 90},
        {"warps", pair("'grid':264,'block':1024,'regs':16", "'block':256,'regs':16,'carveout':0"),
         pair("'grid':264,'block':512,'regs':16", "'block':256,'regs':16,'carveout':0"),
         "b waits for warp slots held by a", 100, 90},
        {"slots", pair("'grid':4224,'block':32", small), pair("'grid':2112,'block':64", small),
         "b waits for CTA slots held by a", 100, 90},
        {"barriers", pair("'grid':528,'block':64,'barriers':16", small),
         pair("'grid':528,'block':64,'barriers':8", small), "b waits for barriers held by a", 100,
         90},
        {"carveout", pair("'grid':132,'block':256", "'block':256,'smem':160000"),
         pair("'grid':132,'block':256,'carveout':72", "'block':256,'smem':160000"),
         "Give a a carve-out of 72% or more", 100, 90},
        {"cluster_slots",
         pair("'grid':1056,'block':32,'cluster':2,'carveout':100", "'block':32,'cluster':2"),
         pair("'grid':528,'block':64,'cluster':2,'carveout':100", "'block':32,'cluster':2"),
         "b waits for cluster slots held by a", 100, 90},
    });
}

TEST(Advice, BlamesTheHolderAndNotABystander) {
    const Advised run(
        workload({A + "'grid':132,'block':512,'carveout':100", B + "'block':32,'smem':150000",
                  A + "'stream':2,'grid':132,'block':32,'smem':100000"}));
    const string path = run.find("shared");
    ASSERT_NE(path, "");
    EXPECT_TRUE(contains(run.json.text(path + "text"), "c waits for shared memory held by b"));
    EXPECT_EQ(run.json.number(path + "kernel") * 10 + run.json.number(path + "other_kernel"), 21);
}

TEST(Advice, TellsOfTheQueueAndTheMechanisms) {
    const string waves = A + "'grid':396,'block':256,'smem':150000,'carveout':100";
    const string hog = A + "'grid':120,'block':1024,'regs':64";
    const string clusters = A + "'stream':1,'grid':8,'block':1024,'regs':64,'cluster':";
    const string alone = workload({FULL}), uneven = workload({"'grid':4224,'block':1024,'cta_us':"
                                                              "[100,1,1,1,1,1,1,1,1,1,1,1]"});
    std::vector<string> many(24, A + "'grid':1,'block':32,'stream':");
    for (size_t i = 0; i < many.size(); i++) many[i] += std::to_string(i);
    const string table = workload(many);
    expect_advice({
        {"queue", workload({waves, B + "'block':64"}),
         workload({waves, B + "'block':64,'priority':-1,'carveout':100"}),
         "b waits in the queue behind a, which is older", 200, NONE},
        {"priority", workload({waves + ",'priority':-1", B + "'block':64"}),
         workload({waves, B + "'block':64"}), "behind a, which is more urgent", 200, NONE},
        {"cluster", workload({hog, clusters + "8"}), workload({hog, clusters + "1"}),
         "no GPC has 8 of them", 100, 90},
        {"throttle", alone + " --set throttle=static --set throttle.limit=4",
         alone + " --set throttle=static --set throttle.limit=8", "a is held back by the throttle",
         50, 90},
        {"credits", uneven + " --set credits=on", uneven, "a is out of credits", 0, 0},
        {"kernel_table", table + " " + table, table, "The model holds 32 kernels", 1600, 90},
    });
    const Advised queue(workload({waves, B + "'block':64"}));
    EXPECT_TRUE(
        contains(queue.json.text(queue.find("queue") + "text"), "SMs had room for the one"));
}

TEST(Advice, TellsOfStreamsEventsCopiesAndTheHost) {
    const string other = ONE_EACH + ",'stream':1", copy = "'copy':'to_device','bytes':5000000";
    const std::vector<string> chain(20, "'grid':1056,'block':256,'cta_us':5");
    expect_advice({
        {"stream", workload({ONE_EACH, ONE_EACH}), workload({ONE_EACH, other}),
         "b waits for a, which is before it in the same stream", 100, 90},
        {"stream", workload({ONE_EACH, ONE_EACH}), workload({FULL, ONE_EACH}), "another stream", 0,
         NONE},
        {"stream", workload({ONE_EACH, ONE_EACH + ",'launch_us':60"}),
         workload({ONE_EACH, ONE_EACH + ",'launch_us':150"}), "same stream", 40, NONE},
        {"stream", workload({ONE_EACH, ONE_EACH + ",'smem':200000"}),
         workload({ONE_EACH + ",'smem':50000", ONE_EACH + ",'smem':200000"}), "overlap by", 0,
         NONE},
        {"event", workload({ONE_EACH, other + ",'after':'a'"}), workload({ONE_EACH, other}),
         "b waits for an event after a", 100, 90},
        {"sync", workload({ONE_EACH, other + ",'sync':true"}), workload({ONE_EACH, other}),
         "b waits for the host, which synchronizes with a", 100, 90},
        {"stream", workload({FULL, ONE_EACH + ",'sync':true", ONE_EACH + ",'launch_us':70"}),
         workload({ONE_EACH, ONE_EACH + ",'sync':true"}), "c waits for b", 30, NONE},
        {"host", workload({FULL, FULL + ",'launch_us':300"}),
         workload({FULL, FULL + ",'launch_us':50"}), "b waits for the host to launch it", 200, 190},
        {"copy", workload({copy, FULL}), workload({copy + ",'stream':1", FULL}),
         "b waits for the copy a", 95, 85},
        {"copy", workload({FULL, "'copy':'to_host','bytes':5000000"}), workload({FULL}),
         "The run waits for the copy b after a has ended", 95, 85},
        {"latency", workload(chain), workload({FULL}), "the worst of 19 such cases", 0, 30},
    });
}

TEST(Advice, TellsWhyATailIsLong) {
    const auto grid = [](const string &ctas, const string &us) {
        return workload({"'block':256,'grid':" + ctas + ",'cta_us':" + us});
    };
    expect_advice({
        {"partial_wave", grid("1320", "100"), grid("1056", "125"),
         "A grid of 1056 CTAs, each with 25% more work, or of 2112", 75, 70},
        {"partial_wave", grid("1320", "100"), grid("53064", "100,'spread':0.5"), "1.25 waves", 0,
         NONE},
        {"partial_wave", grid("1320", "100"),
         workload(
             {A + "'block':256,'grid':1320", "'stream':1,'block':256,'grid':9504,'cta_us':25"}),
         "a ends on a partial wave", 0, NONE},
        {"partial_wave", grid("1320", "100"), grid("1010", "100"), "the last has only 264", 0,
         NONE},
        {"small_grid", grid("33", "320"), grid("1056", "10"), "at least 99 of 132 SMs get none",
         310, 300},
        {"uneven_ctas", grid("1056", "[20,20,20,340]"), grid("1056", "100"),
         "the longest takes 340 us and the mean 100 us", 240, 230},
        {"tail", grid("10560", "100,'spread':0.2"), grid("10560", "100"), "a drains", 0, 30},
        {"short_ctas", grid("42240", "1"),
         grid("10560", "4,'spread':0.3") + " --set throttle=static --set throttle.limit=2",
         "too short", 0, NONE},
        {"short_ctas", grid("42240", "1"), grid("1056", "40"), "a has CTAs too short", 0, 8},
    });
}

// The terminal's report, as one line.
string report_of(const std::vector<string> &members) {
    std::istringstream words(run_ctas("run --advice " + workload(members)).out);
    string line;
    for (string word; words >> word;) line += word + " ";
    return line;
}

TEST(Advice, SaysWhyKernelsTakeTurnsEvenWhereNothingIsLost) {
    const string other = FULL + ",'stream':1", beside = ONE_EACH + ",'stream':1";
    const std::vector<std::pair<std::vector<string>, const char *>> cases = {
        {{FULL, FULL},
         "all 2 are in one stream, where each waits for the one before. The SMs are 99% full"},
        {{ONE_EACH, beside}, "overlap for 99.4% of the time in which any runs. advice"},
        {{ONE_EACH, beside + ",'launch_us':40"},
         "overlap for 42.9% of the time in which any runs. advice"},
        {{ONE_EACH, beside + ",'launch_us':90"},
         "b follows a, because the host launches it too late."},
        {{FULL, other}, "b follows a, because it was ready, but had to wait for room"},
        {{FULL, other + ",'sync':true"}, "b follows a, because the host synchronizes"},
        {{FULL, other + ",'after':'a','launch_us':500"},
         "b follows a, because it waits for an event"},
        {{ONE_EACH, "'copy':'to_device','bytes':5000000,'stream':1", beside},
         "c follows a, because it waits for a copy."},
        {{FULL, other, other, other + ",'launch_us':900"},
         "same stream. That holds for 2 launches. b follows a"},
    };
    for (const auto &[members, says] : cases) EXPECT_TRUE(contains(report_of(members), says));
    EXPECT_FALSE(contains(report_of({FULL}), "overlap"));
}

TEST(Advice, GivesWhatItTakesToActOnIt) {
    const string tiles = A + "'grid':132,'block':256,'regs':200,'smem':150000";
    const string waves = A + "'grid':3168,'block':256", thin = A + "'grid':1057,'block':256";
    const std::vector<std::pair<std::vector<string>, const char *>> cases = {
        {{tiles, tiles + ",'stream':1"}, "free. They are also short of shared memory. They can"},
        {{waves, waves + ",'stream':1"}, "so that kernel would wait instead"},
        {{thin, FULL + ",'launch_us':2e7"}, "no kernel runs for 20.0 s."},
        {{thin, FULL + ",'launch_us':2e7"},
         "a ends on a partial wave: its 1057 CTAs are 1.0009 waves"},
        {{A + "'grid':128,'block':64,'smem':150000,'cluster':8"}, "must lie within one GPC"},
    };
    for (const auto &[members, says] : cases) EXPECT_TRUE(contains(report_of(members), says));
}

TEST(Advice, PointsToALaunchThatItsNameDoesNotFind) {
    const auto text_for = [](const string &name) {
        const string kernel = R"({"name": ")" + name + R"(", "block": 256, "cta_us": 9, "grid": )";
        const string file =
            scratch_file("named.json", R"({"kernels": [)" + kernel + "1056}," + kernel + "16}]}");
        const Advised run(file);
        const string path = run.find("small_grid");
        return run.json.text(path + "text") + " " + run.json.text(path + "remedy");
    };
    EXPECT_TRUE(contains(text_for("twice"), "It is launch @1. Split"));
    for (const char *blank : {"", "  ", "void "})
        EXPECT_TRUE(contains(text_for(blank), "(unnamed) is too small"));
    EXPECT_FALSE(contains(text_for("ncclDevKernel_AllReduce"), "Split"));
    EXPECT_FALSE(contains(report_of({ONE_EACH}), "launch @"));
}

TEST(Advice, IsSilentOnAFullGpuAndInTheReportOnlyIfAskedFor) {
    const string full = workload({A + "'grid':3168,'block':256"});
    EXPECT_TRUE(contains(run_ctas("run --advice " + full).out, "advice      none"));
    const string example = "run docs/examples/blocked.json";
    EXPECT_TRUE(contains(run_ctas(example + " --html " + scratch_path("advised.html")).out,
                         "advice 1    attention waits for shared memory held by gemm"));
    EXPECT_FALSE(contains(run_ctas(example + " --json").out, "advice"));
}

// ---- The trace ----

struct Slice {
    long pid, tid, start_ns, end_ns, kernel, cta, ctas;
    string category, name;
};

struct Trace {
    std::vector<Slice> slices;
    std::map<std::pair<long, string>, std::map<long, double>> counters; // by process, name and time
    string said;

    explicit Trace(const string &arguments) {
        const string path = scratch_path("trace.json");
        const Outcome outcome = run_ctas("run --trace " + path + " " + arguments);
        said = outcome.err;
        const Json json(Outcome{outcome.status, file_content(path), outcome.err});
        for (size_t i = 0; i < json.size("traceEvents"); i++)
            add(json, "traceEvents/" + std::to_string(i) + "/");
    }

    void add(const Json &json, const string &at) {
        const auto whole = [&](const char *key, double scale = 1) {
            return json.has(at + key) ? std::lround(json.number(at + key) * scale) : -1;
        };
        const string kind = json.text(at + "ph"), name = json.text(at + "name");
        const long pid = whole("pid"), start = whole("ts", 1000);
        if (kind == "X")
            slices.push_back({pid, whole("tid"), start, start + whole("dur", 1000),
                              whole("args/kernel"), whole("args/cta"), whole("args/ctas"),
                              json.text(at + "cat"), name});
        for (const char *unit : {"args/CTAs", "args/local", "args/global"})
            if (kind == "C" && json.has(at + unit))
                counters[{pid, name}][start] = json.number(at + unit);
    }

    // Perfetto knows a thread by its id alone, and drops what is before 0 or does not nest.
    bool opens_whole() const {
        std::map<long, std::set<std::tuple<long, long, long>>> threads;
        for (const Slice &it : slices) threads[it.tid].insert({it.start_ns, it.end_ns, it.pid});
        for (const auto &[tid, spans] : threads) {
            long free_ns = 0;
            for (const auto &[start, end, pid] : spans) {
                if (start < free_ns || pid != std::get<2>(*spans.begin())) return false;
                free_ns = end;
            }
        }
        return true;
    }

    string as_table() const {
        string table;
        for (const Slice &it : slices)
            if (it.category == "cta")
                table += std::to_string(it.kernel) + "," + std::to_string(it.cta) + "," +
                         std::to_string(it.pid - 1000) + "," + std::to_string(it.start_ns) + "," +
                         std::to_string(it.end_ns) + "\n";
        return table;
    }

    long resident(long pid, long ns) const {
        long count = 0;
        for (const Slice &it : slices)
            count += it.pid == pid && it.start_ns <= ns && ns < it.end_ns;
        return count;
    }
};

std::multiset<string> lines_of(const string &text) {
    std::multiset<string> lines;
    std::istringstream in(text);
    for (string line; std::getline(in, line);) lines.insert(line);
    return lines;
}

const string WORK = "'block':256,'work':{'compute_us':1,'bytes':1572864,'footprint':65536}";

string mixed_workload() {
    return workload({"'grid':300,'block':256,'cta_us':[0,7,30],'spread':0.5",
                     "'stream':1,'grid':100,'persistent':2," + WORK,
                     "'stream':2,'grid':600," + WORK,
                     "'grid':40,'block':64,'cta_us':50,'gap_us':-20"}) +
           " --set gpu.sms=8";
}

TEST(TraceFile, HasEveryCtaOnceInLanesAndTheResidencyThatTheyMake) {
    const string table = scratch_path("traced.csv");
    for (const char *keys : {"", "--policy round-robin --set slices=on --set sim.check=off"}) {
        Trace trace(mixed_workload() + " --ctas " + table + " " + keys);
        EXPECT_TRUE(lines_of("kernel,cta,sm,start_ns,end_ns\n" + trace.as_table()) ==
                    lines_of(file_content(table)));
        EXPECT_EQ(trace.said, "");
        size_t changes = 0, wrong = 0;
        for (const auto &[ns, count] : trace.counters[{1003, "residency"}]) {
            changes++;
            wrong += std::lround(count) != trace.resident(1003, ns);
        }
        EXPECT_TRUE(changes > 100 && wrong == 0) << wrong << " of " << changes;
        EXPECT_TRUE(trace.opens_whole());
        for (Slice &it : trace.slices) it.tid = it.pid; // the fault that lanes are there to avoid
        EXPECT_FALSE(trace.opens_whole());
    }
}

TEST(TraceFile, ShowsLimitsAndCreditsAndChangesNothingOnAnyBackend) {
    const string run = workload({"'grid':1280," + WORK}) +
                       " --set gpu.sms=8 --set credits=on --set throttle=contention --json";
    Trace trace(run);
    const auto &limits = trace.counters[{1000, "limit"}],
               &local = trace.counters[{1000, "credits"}];
    ASSERT_TRUE(limits.size() > 2 && local.size() > 100) << limits.size() << " " << local.size();
    EXPECT_TRUE(limits.begin()->second == 32 && std::next(limits.begin())->second == 1);
    EXPECT_TRUE(local.begin()->second >= 159 && local.rbegin()->second == 0);
    for (const Slice &it : trace.slices) {
        if (it.pid != 1000 || it.start_ns < 1000) continue;
        // It was placed a moment before it started, and a limit shows once that is done.
        const double limit = std::max(std::prev(limits.upper_bound(it.start_ns - 1000))->second,
                                      std::prev(limits.upper_bound(it.start_ns + 20))->second);
        ASSERT_LE(trace.resident(1000, it.start_ns), limit) << it.start_ns;
    }
    const string path = scratch_path("trace.json"), on_c = file_content(path);
    SKIP_WITHOUT(built_path("libctas_rtl.so"));
    for (const char *backend : {" --backend rtl", " --backend lockstep"}) {
        const string line = "run " + run + backend;
        EXPECT_EQ(run_ctas(line).out, run_ctas(line + " --trace " += path).out);
        EXPECT_TRUE(file_content(path) == on_c) << backend;
    }
}

TEST(TraceFile, ChangesNoRunUnderAnyMechanism) {
    const string table = scratch_path("watched.csv");
    for (const char *keys :
         {"throttle=dyncta", "throttle=dyncta --policy docs/examples/share_sms.c",
          "throttle=lcs --set slices=on",
          "throttle=contention --set backfill=on --set credits=on"}) {
        const string run = mixed_workload() + " --ctas " + table + " --set " + keys;
        EXPECT_EQ(run_ctas("run " + run).status, 0);
        const string plain = file_content(table);
        const Advised watched(run + " --trace " + scratch_path("watched.json"));
        EXPECT_TRUE(file_content(table) == plain) << keys;
    }
}

TEST(TraceFile, KeepsACopyThatComesBeforeTheFirstCta) {
    const Trace trace(workload({"'copy':'to_device','bytes':5000000", ONE_EACH}));
    const Slice &copy = trace.slices.end()[-2], &kernel = trace.slices.back();
    EXPECT_TRUE(trace.opens_whole() && copy.category == "copy" && kernel.category == "launch");
    EXPECT_TRUE(copy.start_ns == 0 && copy.end_ns > 90000 && kernel.start_ns > copy.end_ns);
}

TEST(TraceFile, OfALargeRunIsThinnedAloudAndStillCountsEveryCta) {
    const Trace trace(workload({"'grid':400001,'block':256,'cta_us':5"}) + " --set gpu.sms=2");
    long ctas = 0;
    for (const Slice &it : trace.slices) ctas += it.category == "cta" ? std::max(1L, it.ctas) : 0;
    EXPECT_TRUE(ctas == 400001 && trace.slices.size() < 100 && trace.opens_whole()) << ctas;
    EXPECT_TRUE(contains(trace.said, "joined into one slice"));
}

TEST(TraceFile, KeepsANameAsText) {
    const string name = R"(</script>\"\\\u001b\n{other}%s)" + string(5000, 'x');
    const string file = scratch_file(
        "hostile.json",
        R"([{"ph": "X", "cat": "kernel", "name": ")" + name +
            R"(", "ts": 0, "dur": 9, "args": {"grid": [1, 1, 1], "block": [1, 1, 1], "stream": 0}}])");
    EXPECT_EQ(Trace(file).slices.back().name, "</script>\"\\\x1b\n{other}%s" + string(5000, 'x'));
    EXPECT_TRUE(contains(Advised(file).json.text("advice/0/text"), "</script>\"\\??{other}%sxxx"));
}

// ---- Files ----

TEST(ViewFiles, AreRefusedBeforeTheRunAndNeverReplaceAnInputOrAGoodFile) {
    const string endless = "run " + workload({"'grid':4000000000,'block':32,'cta_us':1"});
    const string input = workload({FULL}), gpu = scratch_file("view_gpu.json", R"({"base": "t4"})");
    const string kept = scratch_file("kept.html", "good"), page = " --html " + kept;
    for (const string flag : {" --html ", " --trace "}) {
        const string run = "run " + input;
        expect_refusal(endless + flag + scratch_path("no/such"), 2, "cannot write");
        expect_refusal(run + flag += input, 2, "is an input");
        expect_refusal((run + flag += gpu) + " --gpu " += gpu, 2, "is an input");
        expect_refusal(run + flag + "/dev/full", 1, "No space left");
        expect_refusal((run + flag += kept) + " --set gpu.warps_per_sm=4", 2, "can never run");
    }
    expect_refusal(endless + " --versus " + input + " --html " + input, 2, "is an input");
    expect_refusal(endless + " --trace " + scratch_path("./twice") + " --ctas " +
                       scratch_path("twice"),
                   2, "two outputs");
    expect_refusal(endless + page + " --versus slice=on", 2, "did you mean");
    expect_refusal(endless + page + " --versus absent.json", 2, "--versus: absent.json");
    expect_refusal(endless + " --versus slices=on", 2, "needs --html");
    expect_refusal("compare docs/examples" + page, 2, "not a folder");
    expect_refusal("compare " + input + " " + kept + page, 2, "is an input");
    EXPECT_EQ(file_content(kept), "good");
}

TEST(ViewFiles, ASecondRunTakesKeysAGpuOrAnotherWorkload) {
    const string run = "run " + workload({FULL}) + " --html " + scratch_path("two.html");
    EXPECT_TRUE(contains(run_ctas(run + " --versus gpu.sms=66").out, "versus      200."));
    EXPECT_TRUE(contains(run_ctas("run " + workload({ONE_EACH, ONE_EACH}) + " --html " +
                                  scratch_path("two.html") + " --versus stream=b=1")
                             .out,
                         "versus      10"));
    EXPECT_TRUE(contains(run_ctas(run + " --versus gpu=t4").out, "versus      70"));
    EXPECT_TRUE(contains(run_ctas(run + " --versus " + workload({FULL, FULL, FULL})).out,
                         "versus      30"));
}

} // namespace
