// Traces side by side (docs/applications.md).
#include "sim_support.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

namespace {

// Kernels of 256 threads, of which an SM of the H100 holds 8.
struct Launch {
    double ts, dur;
    int ctas;
};

std::string trace(const std::string &name, const std::vector<Launch> &launches) {
    std::ostringstream text;
    for (const Launch &launch : launches)
        text << (&launch == launches.data() ? '[' : ',')
             << R"({"cat": "kernel", "name": "k", "ts": )" << launch.ts << R"(, "dur": )"
             << launch.dur << R"(, "args": {"stream": 7, "grid": [)" << launch.ctas
             << R"(], "block": [256]}})";
    return scratch_file(name, text.str() + "]");
}

double duration_us(const Simulated &run, size_t kernel) {
    return run.kernels.at(kernel).end_us - run.kernels.at(kernel).start_us;
}

TEST(Traces, ACtaSlowsWithTheLoadOfTheOtherTraceForAsLongAsItIsThere) {
    const std::string small = trace("small.json", {{0, 100, 1}});
    const std::string wide = trace("wide.json", {{0, 100, 132}});
    const Simulated run = simulate_files({small, wide}, "traces.queueing_percent=100");
    // The small one runs at half speed for 100 us, and then alone. The wide one hardly feels it.
    EXPECT_NEAR(duration_us(run, 0), 150, 1);
    EXPECT_NEAR(duration_us(run, 1), 100, 1);
    EXPECT_NEAR(simulate_files({wide, wide}, "traces.queueing_percent=100").totals.makespan_us, 150,
                1);
    EXPECT_NEAR(simulate_files({wide, wide}, "traces.queueing_percent=0").totals.makespan_us, 100,
                1);
}

TEST(Traces, LongGapsCanBeCutButAWorkloadFilesCannot) {
    const std::string stalled = trace("stalled.json", {{0, 10, 1}, {12, 10, 1}, {222, 10, 1}});
    EXPECT_NEAR(simulate_file(stalled).totals.makespan_us, 232, 0.1);
    EXPECT_NEAR(simulate_file(stalled, "traces.max_gap_us=5").totals.makespan_us, 37, 0.1);
    const std::string gap = R"({"grid": 1, "block": 32, "cta_us": 1, "gap_us": 50})";
    EXPECT_NEAR(simulate(gap + "," + gap, "traces.max_gap_us=5").totals.makespan_us, 52, 0.1);
}

TEST(Traces, TracesThatNeverMeetKeepTheirTimesAndTheirNegativeGaps) {
    const std::string early = trace("early.json", {{0, 30, 3000}, {27, 10, 50}, {38, 5, 1100}});
    const std::string late = trace("late.json", {{0, 0, 1}, {100, 10, 500}});
    const Simulated alone = simulate_file(early), together = simulate_files({early, late});
    for (size_t k = 0; k < 3; k++) {
        EXPECT_NEAR(together.kernels[k].start_us, alone.kernels[k].start_us, 0.01) << k;
        EXPECT_NEAR(together.kernels[k].end_us, alone.kernels[k].end_us, 0.01) << k;
    }
    EXPECT_NEAR(duration_us(together, 4), 10, 0.01);
}

TEST(Traces, FixedDurationsStayFixedBesideThem) {
    const std::string wide = trace("wide.json", {{0, 100, 132}});
    const std::string fixed =
        scratch_file("fixed.json", R"({"kernels": [{"grid": 1, "block": 32, "cta_us": 70}]})");
    const Simulated run = simulate_files({wide, wide, fixed});
    EXPECT_GT(duration_us(run, 0), 140);
    EXPECT_NEAR(duration_us(run, 2), 70, 0.001);
}

TEST(Traces, SkippingIdleCyclesChangesNothing) {
    const std::vector<std::string> files = {
        trace("a.json", {{0, 9, 2500}, {8, 3, 40}, {12, 6, 700}}),
        trace("b.json", {{0, 2, 5}, {2.5, 7, 300}, {10, 4, 1500}})};
    for (const std::string &keys : every_combination()) {
        const Simulated skipping = simulate_files(files, keys);
        ASSERT_EQ(skipping.rows.size(), 5045U) << skipping.message;
        EXPECT_TRUE(skipping.table() == simulate_files(files, keys + "sim.skip=off").table())
            << keys;
    }
}

TEST(Traces, ATimeThatSharingStretchesPastTheLimitIsRefused) {
    const std::string ages = trace("ages.json", {{0, 5e11, 132}});
    EXPECT_TRUE(contains(simulate_files({ages, ages}).message, "past the limit"));
}

using Names = std::set<std::string>;

// The mean error of the time together over the sum of the times alone, in percent.
double pair_error(const std::string &recordings, const Names &left_out = {},
                  const std::string &keys = "") {
    const std::string folder = "docs/results/" + recordings + "/";
    const auto span_us = [&](std::vector<std::string> models) {
        for (std::string &model : models) model.insert(0, folder).append(".json.gz");
        return simulate_files(models, keys + " sim.check=off", nullptr, false).totals.makespan_us;
    };
    std::string table = file_content(folder + "pairs.csv");
    std::replace(table.begin(), table.end(), ',', ' ');
    std::istringstream rows(table.substr(table.find('\n') + 1));
    std::map<std::string, double> alone_us;
    double sum = 0, pairs = 0, a_us = 0, b_us = 0, together_us = 0;
    for (std::string a, b, rest; rows >> a >> b >> a_us >> b_us >> together_us;
         std::getline(rows, rest)) {
        if (left_out.count(a) + left_out.count(b) > 0) continue;
        for (const std::string &model : {a, b})
            if (alone_us.count(model) == 0) alone_us[model] = span_us({model});
        const double predicted = span_us({a, b}) / (alone_us[a] + alone_us[b]);
        sum += std::abs(predicted / (together_us / (a_us + b_us)) - 1);
        pairs++;
    }
    return 100 * sum / pairs;
}

// The bounds are the published figures, rounded up.
TEST(RecordedPairs, FourModelsOnAnH100AreWithinTheTargetButOnlyWithQueueing) {
    EXPECT_LT(pair_error("h100/four_models"), 1.8);
    EXPECT_GT(pair_error("h100/four_models", {}, "traces.queueing_percent=0"), 3.5);
}

// Both miss the target of 3.5.
TEST(RecordedPairs, PairsOfNewModelsKeepTheirPublishedError) {
    std::istringstream names(file_content("docs/results/fitted_models.txt"));
    const Names fitted{std::istream_iterator<std::string>(names), {}};
    EXPECT_LT(pair_error("h100/blind_models", fitted), 3.6);
    EXPECT_LT(pair_error("h200/blind_models", fitted), 5.2);
}

} // namespace
