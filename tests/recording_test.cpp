// The rules for CTA tables, each shown a planted fault, and the two measures of agreement.
#include "support.h"

#include <ctas/recording.h>

#include <filesystem>
#include <memory>

namespace {

using Rows = std::vector<ctas_row>;
using Table = std::unique_ptr<ctas_recording, decltype(&ctas_recording_free)>;

class Recording : public testing::Test {
  protected:
    void read_workload(const std::string &path) {
        ASSERT_EQ(ctas_gpu_load(&gpu, "h100", &error), CTAS_OK);
        workload.reset(ctas_workload_new());
        ASSERT_EQ(ctas_workload_read(workload.get(), path.c_str(), &gpu, &error), CTAS_OK)
            << error.message;
    }

    void use(const std::string &kernels) {
        read_workload(scratch_file("recorded.json", "{\"kernels\": [" + kernels + "]}"));
    }

    Table table_of(const Rows &rows) {
        Table table(ctas_recording_new(workload.get(), &gpu), ctas_recording_free);
        for (const ctas_row &row : rows)
            EXPECT_EQ(ctas_recording_add(table.get(), &row, &error), CTAS_OK) << error.message;
        return table;
    }

    // "" if the rows obey the rules.
    std::string offence(const Rows &rows) {
        const ctas_status status = ctas_recording_check(table_of(rows).get(), &error);
        EXPECT_TRUE(status == CTAS_OK || status == CTAS_FAILED);
        return status == CTAS_OK ? "" : error.message;
    }

    std::string offence_in_files(const std::string &stem) {
        read_workload(stem + ".json");
        const Table table = table_of({});
        const bool obeys = ctas_table_read((stem + ".csv.gz").c_str(), ctas_recording_add,
                                           table.get(), &error) == CTAS_OK &&
                           ctas_recording_check(table.get(), &error) == CTAS_OK;
        return obeys ? "" : error.message;
    }

    // `fit` CTAs of one kernel fill SM 7. One more, of a second kernel of that shape, may start the
    // moment that the first of them ends, and no sooner.
    void expect_sm_holds(uint32_t fit, const std::string &shape, const std::string &complaint) {
        const std::string rest = shape + R"(, "cta_us": 1})";
        use(R"({"grid": )" + std::to_string(fit) + ", " + rest + R"(, {"grid": 1, "stream": 1, )" +
            rest);
        Rows rows = {{1, 0, 7, 1000, 2000}};
        for (uint32_t cta = 0; cta < fit; cta++) rows.push_back({0, cta, 7, cta, 1000 + cta});
        EXPECT_EQ(offence(rows), "");
        rows[0].start_ns--;
        EXPECT_TRUE(contains(offence(rows), "at 999 ns, SM 7 needs " + complaint));
    }

    ctas_gpu gpu{};
    std::unique_ptr<ctas_workload, decltype(&ctas_workload_free)> workload{nullptr,
                                                                           ctas_workload_free};
    ctas_error error{};
};

TEST_F(Recording, ARowThatCannotBelongIsBadInput) {
    use(R"({"grid": 2, "block": 32, "cta_us": 1})");
    const std::pair<ctas_row, const char *> cases[] = {{{1, 0, 0, 0, 1}, "kernel is 1"},
                                                       {{0, 2, 0, 0, 1}, "cta is 2"},
                                                       {{0, 0, 132, 0, 1}, "sm is 132"},
                                                       {{0, 0, 0, 2, 1}, "before start_ns"}};
    for (const auto &[row, cause] : cases) {
        EXPECT_EQ(ctas_recording_add(table_of({}).get(), &row, &error), CTAS_BAD_INPUT);
        EXPECT_TRUE(contains(error.message, cause));
    }
}

TEST_F(Recording, EachCtaRunsExactlyOnce) {
    use(R"({"name": "a", "grid": 3, "block": 32, "cta_us": 1})");
    EXPECT_EQ(offence({{0, 2, 0, 0, 9}, {0, 0, 131, 0, 9}, {0, 1, 2, 5, 5}}), "");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 9}, {0, 2, 1, 0, 9}}),
                         "CTA 1 of kernel 0 (a) never ran; 2 of its 3 did"));
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 9}, {0, 2, 1, 0, 9}, {0, 2, 2, 0, 9}}),
                         "CTA 2 of kernel 0 (a) ran more than once"));
    EXPECT_TRUE(contains(offence({}), "CTA 0 of kernel 0 (a) never ran"));
}

TEST_F(Recording, NoResourceOfAnSmIsOverCommitted) {
    expect_sm_holds(32, R"("block": 32)", "33 CTA slots");
    expect_sm_holds(2, R"("block": 1024, "regs": 16)", "96 warps");
    expect_sm_holds(2, R"("block": 256, "regs": 128)", "98304 registers");
    expect_sm_holds(2, R"("block": 32, "smem": 77000)", "234240 bytes of shared memory");
    expect_sm_holds(4, R"("block": 32, "barriers": 16)", "80 barriers");
}

TEST_F(Recording, RegistersThatFitTheSmButNotItsPartitionsAreAnOffence) {
    use(R"({"grid": 3, "block": 224, "regs": 92, "cta_us": 1})");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 9}, {0, 1, 0, 0, 9}, {0, 2, 0, 0, 9}}),
                         "21 places for that kernel's warps in the register partitions"));
}

TEST_F(Recording, AKernelThatCannotFitCannotHaveRun) {
    use(R"({"grid": 1, "block": 512, "regs": 156, "cta_us": 1})");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 9}}), "cannot have run"));
}

TEST_F(Recording, AStreamOverlapsOnlyAsFarAsANegativeGapPermits) {
    const std::string kernel = R"({"grid": 1, "block": 32, "cta_us": 1)";
    use(kernel + "}," + kernel + R"(, "stream": 1},)" + kernel + "}");
    EXPECT_EQ(offence({{0, 0, 0, 0, 5000}, {1, 0, 0, 0, 9000}, {2, 0, 1, 5000, 6000}}), "");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 5000}, {1, 0, 0, 0, 9000}, {2, 0, 1, 4999, 6000}}),
                         "before it in its stream, ends at 5000 ns"));
    use(kernel + "}," + kernel + R"(, "gap_us": -2})");
    EXPECT_EQ(offence({{0, 0, 0, 0, 5000}, {1, 0, 1, 3000, 6000}}), "");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 5000}, {1, 0, 1, 2990, 6000}}), "in its stream"));
}

TEST_F(Recording, AKernelStartsAfterTheLastCtaOfOneThatItWaitsFor) {
    use(R"({"name": "a", "grid": 2, "block": 32, "cta_us": 1},
           {"grid": 1, "block": 32, "cta_us": 1, "stream": 1, "after": ["a"]})");
    EXPECT_EQ(offence({{0, 0, 0, 0, 20}, {0, 1, 1, 0, 10}, {1, 0, 2, 20, 30}}), "");
    EXPECT_TRUE(contains(offence({{0, 0, 0, 0, 20}, {0, 1, 1, 0, 10}, {1, 0, 2, 19, 30}}),
                         "which it is \"after\""));
}

TEST_F(Recording, AgreementIsByLastEndsAndByCountsPerSm) {
    use(R"({"grid": 3, "block": 32, "cta_us": 1}, {"grid": 1, "block": 32, "cta_us": 1})");
    const Table model =
        table_of({{0, 0, 0, 0, 900}, {0, 1, 0, 0, 500}, {0, 2, 1, 0, 500}, {1, 0, 1, 900, 2600}});
    const Table recorded = table_of(
        {{0, 0, 1, 70, 570}, {0, 1, 1, 70, 1070}, {0, 2, 0, 70, 570}, {1, 0, 0, 1070, 2070}});
    EXPECT_DOUBLE_EQ(ctas_recording_end_us(recorded.get(), 1), 2);
    const ctas_agreement agreement = ctas_recording_compare(model.get(), recorded.get());
    EXPECT_DOUBLE_EQ(agreement.finish_error, (0.1 + 0.3) / 2);
    EXPECT_DOUBLE_EQ(agreement.placement, 0.5);
}

TEST_F(Recording, TheExampleFromAnH100ObeysTheRules) {
    EXPECT_EQ(offence_in_files("docs/examples/h100_streams"), "");
}

TEST_F(Recording, EveryReferenceRecordingFromAnH100ObeysTheRules) {
    const std::string folder = shared_path("h100/placement");
    SKIP_WITHOUT(folder);
    int checked = 0;
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() != ".gz") continue;
        EXPECT_EQ(offence_in_files(entry.path().parent_path() / entry.path().stem().stem()), "")
            << entry.path();
        checked++;
    }
    EXPECT_EQ(checked, 144);
}

} // namespace
