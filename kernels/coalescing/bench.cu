// libctas_coalescing.so: the rows of `ctas gpu bench coalescing`.
#include "problems.cuh"
#include "ways.cuh"

namespace coalescing {
namespace {

struct Row {
    const char *name;
    void (*make)(Problem &, uint32_t items);
    uint32_t items;
    bool transfers = false;
};

constexpr uint32_t rodinia_records = 42764;

// The model's constants come from other sizes, but for Rodinia's.
const Row rows[] = {
    {"light-apart", lights<Data::apart>, 16384},
    {"light-apart", lights<Data::apart>, 131072},
    {"light-apart", lights<Data::apart>, 2097152},
    {"light-shared", lights<Data::shared>, 16384},
    {"light-shared", lights<Data::shared>, 131072},
    {"light-shared", lights<Data::shared>, 2097152},
    {"light-chain", lights<Data::chained>, 16384},
    {"light-chain", lights<Data::chained>, 2097152},
    {"sums-shared", statistics, 131072},
    {"sums-shared", statistics, 2097152},
    {"sums-shared", statistics, 16777216},
    {"neighbours", neighbours, rodinia_records},
    {"neighbours", neighbours, 524288},
    {"neighbours", neighbours, 8388608},
    {"compute+memory", compute_and_memory<384>, 524288},
    {"compute+memory", compute_and_memory<384>, 16777216},
    {"heavier+memory", compute_and_memory<1536>, 16777216},
    {"unequal", unequal<>, 262144},
    {"unequal", unequal<>, 4194304},
    {"big-tile", unequal<46000>, 9437184},

    {"light-apart", lights<Data::apart>, 16384, true},
    {"light-apart", lights<Data::apart>, 524288, true},
    {"light-shared", lights<Data::shared>, 16384, true},
    {"light-shared", lights<Data::shared>, 524288, true},
    {"sums-shared", statistics, 16384, true},
    {"sums-shared", statistics, 524288, true},
    {"sums-shared", statistics, 4194304, true},
    {"light-chain", lights<Data::chained>, 16384, true},
    {"light-chain", lights<Data::chained>, 524288, true},
};

// The ways take turns, so that a drift of the clock or the host falls on all alike.
void measure(const Row &asked, coalescing_row &row) {
    Problem problem;
    asked.make(problem, asked.items);
    row = {asked.name, asked.items, asked.transfers, problem.coalesced->plan().method, {}};
    Ways ways(problem, asked.transfers);
    for (int way = 0; way < WAY_COUNT; way++) {
        if (!ways.prepare(way)) continue;
        if (!ways.gives_the_outputs(way))
            throw std::runtime_error(std::string(asked.name) + ": " + coalescing_way_name(way) +
                                     " differs from separate launches");
        row.ways[way].ran = true;
        if (way > CTAS_BEST_METHOD) continue;
        row.ways[way].predicted_us = problem.coalesced->plan().predicted_us;
        row.ways[way].turns = problem.coalesced->plan().turns;
    }
    for (int sample = 0; sample < COALESCING_SAMPLES; sample++)
        for (int way = 0; way < WAY_COUNT; way++)
            if (row.ways[way].ran && ways.prepare(way))
                row.ways[way].us[sample] = ways.time_us(way);
}

} // namespace
} // namespace coalescing

extern "C" __attribute__((visibility("default"))) const coalescing_bench ctas_coalescing_bench = {
    COALESCING_BENCH_VERSION, std::size(coalescing::rows),
    [](uint32_t index, coalescing_row *row, ctas_error *error) {
        return ctas::guarded(error, [&] { coalescing::measure(coalescing::rows[index], *row); });
    }};
