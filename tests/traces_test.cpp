// Waits, copies and the host in traces; `ctas convert`; and what if.
#include "cli_support.h"

#include "base/sort.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace {

using std::string;
using std::to_string;

const string RECORDED = "docs/results/h100/what_if/";

// A Kineto trace, written in the order of the host's calls. Times are in microseconds.
class Recorder {
  public:
    // The host launches it at `host`, or in no recorded call if that is negative.
    Recorder &kernel(const string &name, int stream, int host, int start, int end, int ctas = 1) {
        launch("cudaLaunchKernel", host);
        return event("kernel", name, start, end,
                     on(stream) + R"(, "registers per thread": 32, "shared memory": 0, "grid": [)" +
                         to_string(ctas) + R"(], "block": [256])");
    }
    Recorder &copy(const string &name, int stream, int host, int start, int end, int64_t bytes) {
        launch("cudaMemcpyAsync", host);
        return event("gpu_memcpy", name, start, end,
                     on(stream) + R"(, "bytes": )" + to_string(bytes));
    }
    Recorder &call(const string &name, int start, int end) {
        correlation++;
        return event("cuda_runtime", name, start, end, R"("cbid": 1)");
    }
    // For an event that the previous call recorded.
    Recorder &wait(int stream, int on_stream, const string &kind = "Stream Wait Event") {
        correlation += kind == "Stream Wait Event" ? 2 : 0;
        return event("cuda_sync", kind, 0, 0,
                     on(stream) + R"(, "wait_on_stream": )" + to_string(on_stream) +
                         R"(, "wait_on_cuda_event_record_corr_id": )" + to_string(correlation - 1));
    }
    Recorder &on_device(int id) {
        device = id;
        return *this;
    }
    string save(const string &gpu = R"("deviceProperties": [{"name": "NVIDIA H100"}], )") const {
        return scratch_file("trace.json", "{" + gpu + R"("traceEvents": [)" + events + "]}");
    }

  private:
    string on(int stream) const {
        return R"("device": )" + to_string(device) + R"(, "stream": )" + to_string(stream);
    }
    void launch(const string &name, int host) {
        if (host >= 0)
            call(name, host - 1, host);
        else
            correlation++;
    }
    Recorder &event(const string &category, const string &name, int start, int end,
                    const string &args) {
        events += string(events.empty() ? "" : ",\n") + R"({"ph": "X", "cat": ")" + category +
                  R"(", "name": ")" + name + R"(", "ts": )" + to_string(start) + R"(, "dur": )" +
                  to_string(end - start) + R"(, "args": {"correlation": )" +
                  to_string(correlation) + ", " + args + "}}";
        return *this;
    }
    string events;
    int correlation = 0, device = 0;
};

Json run(const string &arguments) {
    return Json(run_ctas("run --json " + arguments));
}

// Within the latencies of a stream.
void expect_starts(const string &arguments, const std::vector<double> &starts, double slack = 5) {
    const Json result = run(arguments);
    ASSERT_EQ(result.size("kernels"), starts.size()) << arguments;
    for (size_t k = 0; k < starts.size(); k++)
        EXPECT_NEAR(result.number("kernels/" + to_string(k) + "/start_us"), starts[k], slack)
            << "kernel " << k << " of " << arguments;
}

// The input as a workload file, after `sed`.
string edited(const string &input, const string &script) {
    const string path = scratch_file("plain.json", run_ctas("convert " + input).out);
    return scratch_file("edited.json", run_shell("sed -E '" + script + "' " + path).out);
}

// Gives kernel "a" another duration.
string with_a_taking(const string &input, int us) {
    return edited(input, R"(/"name": "a"/s/"cta_us": [0-9.]+/"cta_us": )" + to_string(us) + "/");
}

// All from the kernels on, less which input each came from.
string outcome_of(const string &arguments) {
    const Outcome outcome = run_ctas("run --json " + arguments + " | grep -v '\"workload\":'");
    const size_t from = outcome.out.find("\"kernels\"");
    return from != string::npos ? outcome.out.substr(from) : "failed: " + arguments + outcome.err;
}

TEST(TraceWaits, ARecordedWaitHoldsThoughItDidNotDelayAnythingInTheTrace) {
    Recorder free, waiting;
    free.kernel("a", 7, 0, 0, 100).kernel("b", 8, 300, 300, 310);
    waiting.kernel("a", 7, 0, 0, 100).wait(8, 7).kernel("b", 8, 300, 300, 310);
    expect_starts(with_a_taking(free.save(), 1000), {0, 300});
    expect_starts(waiting.save(), {0, 300}, 0.01);
    expect_starts(with_a_taking(waiting.save(), 1000), {0, 1000});
}

TEST(TraceWaits, AWaitCoversWhatCameBeforeItsEventAndPassesThroughAnIdleStream) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 100).wait(9, 7).wait(8, 9);
    trace.kernel("later", 7, 5, 102, 900).kernel("b", 8, 10, 103, 110);
    expect_starts(trace.save(), {0, 102, 103}, 0.01);
    expect_starts(with_a_taking(trace.save(), 40), {0, 42, 43}, 0.1);
}

TEST(TraceWaits, OneThatIsNotSpelledOutIsEstimatedAloud) {
    Recorder silent, blind;
    silent.kernel("a", 7, 0, 0, 100).kernel("b", 8, 5, 102, 110);
    blind.kernel("a", 7, 0, 0, 100).wait(8, -1).kernel("b", 8, 300, 300, 310);
    for (const Recorder *trace : {&silent, &blind}) {
        EXPECT_TRUE(contains(run_ctas("run " + trace->save()).err,
                             "1 waits between streams are estimated"));
        expect_starts(with_a_taking(trace->save(), 1000), {0, 1000});
    }
    Recorder impossible;
    impossible.kernel("a", 7, 0, 0, 100).wait(8, 7).kernel("b", 8, 20, 20, 30);
    EXPECT_TRUE(
        contains(run_ctas("run " + impossible.save()).err, "1 recorded waits are left out"));
    expect_starts(impossible.save(), {0, 20}, 0.01);
}

TEST(TraceHost, ALateHostAbsorbsASlowerKernelButOneThatWaitedFollowsIt) {
    Recorder late, waited, unknown;
    late.kernel("a", 7, 0, 0, 100).kernel("b", 7, 500, 500, 510);
    waited.kernel("a", 7, 0, 0, 100)
        .call("cudaDeviceSynchronize", 5, 104)
        .kernel("b", 7, 500, 500, 510);
    unknown.kernel("a", 7, -1, 0, 100).kernel("b", 7, -1, 500, 510);
    expect_starts(with_a_taking(late.save(), 300), {0, 500});
    for (const Recorder *trace : {&waited, &unknown}) {
        expect_starts(with_a_taking(trace->save(), 300), {0, 700});
        expect_starts(with_a_taking(trace->save(), 10), {0, 410});
    }
    for (const Recorder *trace : {&late, &waited})
        expect_starts(trace->save() + " --set traces.max_gap_us=5", {0, 105}, 0.1);
}

TEST(TraceHost, ItsWaitForOneEventOrdersTheStreamsButItsQueryDoesNot) {
    for (const string call : {"cudaEventSynchronize", "cudaEventQuery"}) {
        Recorder trace;
        trace.kernel("a", 7, 0, 0, 100).kernel("busy", 9, 1, 1, 5000).call("cudaEventRecord", 2, 3);
        trace.call(call, 4, 104).wait(-1, 7, "Event Sync").kernel("b", 8, 200, 200, 210);
        expect_starts(with_a_taking(trace.save(), 400),
                      {0, 1, call == "cudaEventQuery" ? 200.0 : 400}, 10);
    }
}

TEST(TraceCopies, TheyTakeTheirRecordedTimeAndTimeZeroIsTheFirstCta) {
    Recorder trace;
    trace.copy("Memcpy HtoD (Pageable -> Device)", 7, 0, 0, 400, 1000).kernel("a", 7, 5, 403, 500);
    trace.copy("Memset (Device)", 7, 6, 502, 520, 64).copy("Memcpy DtoH", 7, 7, 523, 600, 8);
    const Json result = run(trace.save());
    ASSERT_EQ(result.size("kernels"), 1U);
    EXPECT_EQ(result.number("kernels/0/start_us"), 0);
    EXPECT_NEAR(result.number("copies/0/start_us"), -403, 0.01);
    EXPECT_NEAR(result.number("copies/2/end_us"), 197, 0.01);
    EXPECT_EQ(result.text("copies/0/copy") + result.text("copies/1/copy") +
                  result.text("copies/2/copy"),
              "to_deviceon_deviceto_host");
    for (const char *span : {"makespan_us", "workloads/0/span_us", "workloads/0/recorded_span_us"})
        EXPECT_NEAR(result.number(span), 97, 0.01) << span;
    const string table = run_ctas("run " + trace.save()).out;
    EXPECT_TRUE(contains(table, "copies begin 403.0 us before that, and end 100.0 us after"));
    EXPECT_TRUE(contains(table, "(+0.00%)"));
}

TEST(TraceCopies, TheNamesOfCopiesAndCallsMayHaveAnyLetterCase) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 100).copy("MEMCPY DTOH", 7, 5, 103, 200, 8);
    trace.call("cudadevicesynchronize", 6, 204).kernel("b", 7, 500, 500, 510);
    const Json workload(run_ctas("convert " + trace.save()));
    EXPECT_EQ(workload.text("kernels/1/copy"), "to_host");
    expect_starts(with_a_taking(trace.save(), 300), {0, 700});
}

TEST(TraceCopies, OneTooLargeToWriteOutIsRefused) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 100).copy("Memcpy DtoH", 7, 5, 103, 600, 2000000000000000);
    expect_refusal("run " + trace.save(), 2, "moves 2e+15 bytes, but the limit is 1e+15");
}

TEST(TraceCopies, TwoThatAreMadeToOverlapShareTheLink) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 1).copy("HtoD one", 7, 0, 3, 1003, 55200000);
    trace.copy("HtoD two", 7, 0, 1004, 2004, 55200000);
    const Json result = run(trace.save() + " --stream '*two=8'");
    EXPECT_NEAR(std::fmax(result.number("copies/0/end_us"), result.number("copies/1/end_us")), 2000,
                5);
}

TEST(TraceCopies, APlanKeepsTheirTimeAndTheHostsAsGaps) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 100).copy("Memcpy DtoH", 7, 5, 103, 600, 8);
    trace.call("cudaStreamSynchronize", 6, 604).kernel("b", 7, 900, 900, 1000);
    EXPECT_NEAR(Json(run_ctas("plan --json " + trace.save())).number("as_written_us"), 1000, 5);
    expect_refusal("plan " + edited(trace.save(), R"(/"b"/s/"recorded_us": [0-9]+, //)"), 2,
                   "follows a \"sync\"");
}

TEST(TraceDevices, AnyCanBeChosen) {
    Recorder trace;
    trace.kernel("short", 7, 0, 0, 10).on_device(3).kernel("long", 8, 0, 0, 90);
    EXPECT_TRUE(
        contains(run_ctas("run " + trace.save()).err, "devices 0, 3; only the busiest, device 3"));
    const Outcome chosen = run_ctas("run --json --device 0 " + trace.save());
    EXPECT_EQ(chosen.err, "");
    EXPECT_EQ(Json(chosen).text("kernels/0/name"), "short");
    expect_refusal("run --device 1 " + trace.save(), 2, "no kernel ran on device 1, only on 0, 3");
}

TEST(TraceDevices, EarlyTracesHaveOtherKeysAndAStreamOnlyInTheirTrack) {
    const Json result = run(scratch_file("early.json", R"({"computeProperties": [
        {"id": 0, "name": "Quadro", "major": 7, "minor": 5, "multiProcessorCount": 48}], "traceEvents": [
        {"ph": "X", "cat": "Memcpy", "name": "Memcpy HtoD", "tid": "stream 7", "ts": 1, "dur": 2},
        {"ph": "X", "cat": "Kernel", "name": "k", "tid": "stream 7", "ts": 5, "dur": 9,
         "args": {"grid": [1, 1, 1], "block": [32, 1, 1]}}]})"));
    EXPECT_EQ(result.number("gpu/sms"), 48);
    EXPECT_EQ(result.number("streams"), 1);
    EXPECT_EQ(result.size("copies"), 1U);
}

TEST(TraceOverlap, AStreamThatKeepsOvertakingIsGivenPriority) {
    Recorder trace;
    trace.kernel("wide", 7, 0, 0, 1000, 10560)
        .kernel("x", 8, 100, 100, 200)
        .kernel("y", 8, 101, 202, 300);
    EXPECT_TRUE(
        contains(run_ctas("run " + trace.save()).err, "the first in stream 8, are given -1"));
    EXPECT_LT(run(trace.save()).number("kernels/2/end_us"), 500);
    EXPECT_GT(run(trace.save() + " --priority '*=0'").number("kernels/2/end_us"), 900);
}

TEST(TraceOverlap, RecordedForksAndGraphsTakeTheirRecordedTime) {
    for (const char *name : {"fork", "fork_sync", "graph", "scan_moved"}) {
        const Json result = run(RECORDED + name + ".json.gz");
        EXPECT_NEAR(result.number("makespan_us") / result.number("workloads/0/recorded_span_us"), 1,
                    0.01)
            << name;
    }
}

TEST(Convert, RunningItsOutputGivesExactlyTheResultOfItsInput) {
    Recorder odd;
    odd.kernel(R"(same \"\\ \u202e)", 7, 0, 0, 100).kernel("same", 7, 1, 102, 200).wait(8, 7);
    odd.kernel("same", 7, 2, 202, 900).kernel("same", 8, 3, 203, 300);
    const string traced = odd.save(R"("deviceProperties": [{"name": "NVIDIA L4"}], )");
    const string written = scratch_file("written.json", R"({"kernels": [
        {"grid": [3, 5], "block": 64, "cta_us": [0.1, 0.30000000000000004], "stream": -1},
        {"profile": "triad", "grid": 9, "smem": 0, "sync": true, "launch_us": 1e-7}]})");
    const string out = scratch_path("out.json.gz"), convert = "convert -o " + out + " ";
    const string several = traced + " " + written + " " + traced + " --gpu h100";
    for (const string &input :
         {traced, written, "--gpu h200 " + written, several, string("tests/stored/workload.json"),
          string("tests/fuzz/seeds/nsys.csv"), string("tests/fuzz/seeds/ncu-raw.csv"),
          traced + " --stream @1=3 --priority @3=-1"}) {
        ASSERT_EQ(run_ctas(convert + input).status, 0) << input;
        EXPECT_EQ(outcome_of(out), outcome_of(input));
        EXPECT_EQ(run_ctas("convert " + out).out, run_shell("gzip -dc " + out).out) << input;
    }
}

TEST(Convert, ItWritesOneEntryALineAndAFailureLosesNothing) {
    const string text = run_ctas("convert docs/examples/resnet18.json.gz").out;
    EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 122);
    const string kept = scratch_file("kept.json", text);
    expect_refusal("convert " + kept + " -o " + kept, 2, "would be overwritten");
    expect_refusal("convert docs/examples/pair.json --stream x=1 -o " + kept, 2, "matches nothing");
    EXPECT_EQ(file_content(kept), text);
    expect_refusal("convert", 2, "needs an input");
}

TEST(WhatIf, AMovedKernelWaitsForItsLaunchAndDropsItsOldGap) {
    Recorder trace;
    trace.kernel("a", 7, 0, 0, 500).kernel("b", 7, 40, 800, 900).kernel("c", 7, 50, 902, 950);
    expect_starts(trace.save(), {0, 800, 902}, 0.01);
    for (const string what : {"b", "@1"})
        expect_starts(trace.save() + " --stream " + what + "=9", {0, 40, 502});
    expect_starts(trace.save() + " --stream @1-2=9 --stream b=7", {0, 800, 50});
    EXPECT_EQ(outcome_of(trace.save() + " --stream stream:7=9"), outcome_of(trace.save()));
}

TEST(WhatIf, ANameMayBeCopiedFromTheReport) {
    Recorder trace;
    trace.kernel("", 7, 0, 0, 500).kernel("void at::native::add<c10::Half>(int)", 7, 40, 502, 600);
    const string table = run_ctas("run " + trace.save()).out;
    EXPECT_TRUE(contains(table, "\n(unnamed) ") && contains(table, "\nadd<Half> "));
    for (const string pattern : {"add<Half>", "add*", "void at::native::add<c10::Half>(int)"})
        expect_starts(trace.save() + " --stream '" + pattern + "=9'", {0, 40});
}

TEST(WhatIf, WaitsThatAStreamsOrderImpliedSurviveItsSplitting) {
    Recorder trace;
    trace.kernel("long", 7, 0, 0, 500).kernel("short", 7, 1, 502, 510).wait(8, 7);
    trace.kernel("first", 8, 2, 512, 600).kernel("second", 8, 3, 602, 700);
    expect_starts(trace.save() + " --stream short=9", {0, 1, 502, 592}, 10);
    for (const string moved : {"first", "second"})
        expect_starts(trace.save() + " --stream " + moved + "=9", {0, 502, 512, 512});
}

TEST(WhatIf, EditingTheFileIsTheSameAsTheFlagAndTheUserIsToldOnce) {
    const string trace = RECORDED + "fork_sync.json.gz";
    const string file = edited(trace, R"(/cos_kernel/s/"stream": [0-9]+/"stream": 99/)");
    EXPECT_EQ(run_ctas("convert " + file).out,
              run_ctas("convert --stream '*cos_kernel*=99' " + trace).out);
    for (const string &arguments :
         {file, file + " --stream @0=5", trace + " --stream @0=5 --stream @1=6"}) {
        const string said = run_ctas("convert " + arguments).err;
        EXPECT_TRUE(contains(said, "yours to judge"));
        EXPECT_EQ(said.find("yours to judge"), said.rfind("yours to judge"));
    }
}

TEST(WhatIf, ItPredictsWhatTheH100DidWithTheMoveReallyMade) {
    for (const auto &[name, move] : {std::pair{"scan", "*scan*"}, {"copy", "Memcpy*"}}) {
        const string path = RECORDED + name;
        const double predicted =
            run(path + ".json.gz --stream '" + move + "=9'").number("makespan_us");
        const double measured = run(path + "_moved.json.gz").number("workloads/0/recorded_span_us");
        EXPECT_NEAR(predicted / measured, 1, 0.08) << name;
    }
}

TEST(WhatIf, ABadPatternOrValueIsRefused) {
    const string pair = "run docs/examples/pair.json ";
    expect_refusal(pair + "--stream a", 2, "expected PATTERN=ID");
    expect_refusal(pair + "--stream a=x", 2, "no whole number");
    expect_refusal(pair + "--priority a=2147483648", 2, "of 32 bits");
    expect_refusal(pair + "--priority '[a]=1'", 2, "matches nothing");
    expect_refusal(pair + "--stream stream:77=1", 2, "matches nothing");
    expect_refusal(pair + "--stream @1-9=1", 2, "positions 0 to 1");
    expect_refusal(pair + "--stream @1-0=1", 2, "@FIRST-LAST");
}

string workload_file(const std::vector<string> &entries, const string &top = "") {
    string text;
    for (const string &entry : entries)
        text += (text.empty() ? "" : ",\n") + (R"({"grid": 1, "block": 32, )" + entry + "}");
    return scratch_file("entries.json", "{" + top + R"("kernels": [)" + text + "]}");
}

TEST(WorkloadKeys, AnIdIsOneEntryAndSetsOfRepeatedNamesAreAllOfThem) {
    expect_starts(
        workload_file({R"("name": "a", "cta_us": 100, "id": 5)",
                       R"("name": "a", "cta_us": 300, "stream": 1)",
                       R"("name": "b", "cta_us": 10, "stream": 2, "after": 5, "gap_us": 20)",
                       R"("cta_us": 1, "stream": 3, "after": ["b", "a"])",
                       R"("name": "b", "cta_us": 600, "stream": 4)",
                       R"("cta_us": 1, "stream": 5, "after": ["a", "b", "a"])"}),
        {0, 0, 120, 302, 0, 602}, 1);
}

TEST(WorkloadKeys, ASyncHoldsOnlyItsOwnApplication) {
    expect_starts(workload_file({R"("cta_us": 100)",
                                 R"("cta_us": 9, "stream": 1, "sync": true, "launch_us": 7)",
                                 R"("cta_us": 9, "stream": 2)",
                                 R"("cta_us": 9, "application": 1, "launch_us": 3)"}),
                  {0, 107, 100, 3}, 1);
}

TEST(WorkloadKeys, BadOnesAreRefused) {
    const string timed = R"("cta_us": 1, )";
    expect_refusal("run " + workload_file({timed + R"("id": 1)", timed + R"("id": 1)"}), 2,
                   "the id 1 too");
    expect_refusal("run " + workload_file({timed + R"("sync": 1)"}), 2, "true or false");
    expect_refusal(
        "run " + workload_file({timed + R"("application": 2)", timed + R"("application": 1)"}), 2,
        "from 2 to");
    expect_refusal("run " + workload_file({R"("cta_us": 1)"}, R"("gpu": "h10", )"), 2,
                   "unknown gpu");
    expect_refusal("run " + workload_file({R"("cta_us": 1)"}, R"("gpu": {"sms": 4}, )"), 2,
                   "needs \"arch\"");
}

// With a list for each kernel, these would be 800 million waits.
TEST(WorkloadKeys, RepeatedNamesInAfterCostNoMoreThanTheirKernels) {
    std::vector<string> entries = {R"("name": "a", "cta_us": 1)", R"("name": "b", "cta_us": 1)"};
    for (int k = 0; k < 40000; k++)
        entries.emplace_back(R"("name": "a", "cta_us": 1, "after": ["a", "b"])");
    EXPECT_TRUE(contains(run_ctas("run " + workload_file(entries)).out, "40002 launches"));
}

TEST(TraceOrder, IsFoundHoweverFarItemsAreOutOfPlaceAndInFewSteps) {
    static size_t steps;
    const auto compare = [](const void *left, const void *right) {
        steps++;
        return *static_cast<const int *>(left) - *static_cast<const int *>(right);
    };
    std::vector<int> sorted(6000);
    std::iota(sorted.begin(), sorted.end(), 0);
    for (const int run : {1, 3, 100, 6000}) {
        std::vector<int> items = sorted;
        for (auto it = items.begin(); it < items.end(); it += run) std::reverse(it, it + run);
        int spare = 0;
        steps = 0;
        ctas_sort_nearly_sorted(items.data(), items.size(), sizeof spare, &spare, compare);
        EXPECT_EQ(items, sorted) << run;
        EXPECT_LT(steps, (run <= 3 ? 3 : 30) * items.size()) << run;
    }
}

} // namespace
