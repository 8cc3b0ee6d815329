// Kernel coalescing: the device code on the block emulator, the planner, and the commands.
#include "cli_support.h"

#include "emulator/emulator.h"

#include "coalesce/kernels.cuh"

#include <array>

namespace coalesced {

EMULATOR_DYNAMIC_SHARED(uint4, dynamic);

// Faults to plant in what stands for the hardware.
enum class Planted { nothing, no_barriers, no_waiting_for_others, one_named_barrier };
Planted planted = Planted::nothing;

std::array<int, CTAS_COALESCE_NAMED_BARRIERS> votes;

} // namespace coalesced

namespace ctas::detail {

template <int Barrier> void named_barrier(uint32_t threads) {
    if (coalesced::planted == coalesced::Planted::no_barriers) return;
    const bool one = coalesced::planted == coalesced::Planted::one_named_barrier;
    emulator_named_barrier(one ? 15 : Barrier, static_cast<int>(threads));
}

template <int Barrier> bool any_at_barrier(bool vote, uint32_t threads) {
    if (coalesced::planted == coalesced::Planted::no_waiting_for_others && !vote) return false;
    int &votes = coalesced::votes[Barrier];
    votes += vote;
    named_barrier<Barrier>(threads);
    const bool any = votes > 0;
    named_barrier<Barrier>(threads);
    votes -= vote;
    return any;
}

inline uint4 *dynamic_shared() {
    return coalesced::dynamic;
}

} // namespace ctas::detail

#include <ctas/coalesce_device.cuh>

namespace coalesced {
namespace {

using namespace awkward;
using emulator::Order;
using Outputs = std::vector<std::vector<uint32_t>>;

constexpr ctas_coalesce_method methods[] = {CTAS_BLOCK_LEVEL, CTAS_THREAD_LEVEL,
                                            CTAS_MULTI_CLOCK_CYCLE, CTAS_WARP_INTERLEAVING};

const ctas_gpu &h100() {
    static const ctas_gpu gpu = [] {
        ctas_gpu loaded;
        ctas_error error;
        if (ctas_gpu_load(&loaded, "h100", &error) != CTAS_OK) throw std::runtime_error("no h100");
        return loaded;
    }();
    return gpu;
}

// What the planner is told of some shapes. Kernel k's output is at address k << 32.
struct Request {
    explicit Request(const Shapes &shapes) : uses(shapes.size()) {
        for (size_t k = 0; k < shapes.size(); k++) {
            const Shape &shape = shapes[k];
            const uint64_t bytes = 4ULL * volume(shape.grid) * volume(shape.block);
            uses[k] = {{uint64_t{k} << 32, bytes, true, CTAS_PER_THREAD},
                       {static_cast<uint64_t>(shape.source) << 32, bytes, false, shape.reach}};
            ctas_coalesce_kernel kernel = {};
            memcpy(kernel.grid, &shape.grid, sizeof kernel.grid);
            memcpy(kernel.block, &shape.block, sizeof kernel.block);
            kernel.regs = 32;
            kernel.dynamic_shared = shape.shared_bytes();
            kernel.uses = uses[k].data();
            kernel.use_count = shape.source < 0 ? 1 : 2;
            kernels.push_back(kernel);
        }
        batch.kernels = kernels.data();
        batch.count = kernels.size();
    }

    // The reason, or nothing if `made` is now the plan.
    std::string refusal(ctas_coalesce_method method, uint32_t turns = 0) {
        ctas_error error;
        const ctas_status status =
            ctas_coalesce_plan(&h100(), &batch, method, turns, &made, &error);
        return status == CTAS_OK ? "" : error.message;
    }

    ctas_coalescing plan(ctas_coalesce_method method, uint32_t turns = 0) {
        const std::string why = refusal(method, turns);
        if (!why.empty()) throw std::runtime_error(why);
        return made;
    }

    std::vector<std::vector<ctas_data_use>> uses;
    std::vector<ctas_coalesce_kernel> kernels;
    ctas_coalesce_batch batch = {};
    ctas_coalescing made = {};
};

// What a body sees in a launch of its own.
struct PlainCta {
    static uint3 block() {
        return blockIdx;
    }
    static uint3 grid() {
        return gridDim;
    }
    static uint3 thread() {
        return threadIdx;
    }
    static uint3 threads() {
        return blockDim;
    }
    static void sync() {
        __syncthreads();
    }
    static void *shared() {
        return dynamic;
    }
};

template <class Body> Body with(const Data &data) {
    Body body;
    static_cast<Data &>(body) = data;
    return body;
}

template <class... Body> class Emulated {
  public:
    explicit Emulated(Shapes shapes) : shapes(std::move(shapes)) {
        separate = outputs_of([&](const Body &...body) {
            const Shape *shape = this->shapes.data();
            ((emulator::run({shape->grid, shape->block, shape->shared_bytes()},
                            [&] { body(PlainCta()); }),
              shape++),
             ...);
        });
    }

    // What goes wrong, or nothing.
    std::string fault(const ctas_coalescing &plan, Order order, uint64_t seed = 0) const {
        using Tables = ctas::detail::Layout<sizeof...(Body)>;
        Tables tables;
        memcpy(tables.warps, plan.warps, sizeof tables.warps);
        memcpy(tables.parts, plan.parts, sizeof tables.parts);
        const auto thread = [&](const Body &...body) {
            if (plan.method == CTAS_BLOCK_LEVEL)
                ctas::detail::block_level<64>(tables, body...);
            else if (plan.method == CTAS_MULTI_CLOCK_CYCLE)
                ctas::detail::multi_clock_cycle<64>(tables, body...);
            else
                ctas::detail::side_by_side<64>(tables, body...);
        };
        votes = {};
        try {
            const Outputs outputs = outputs_of([&](const Body &...body) {
                emulator::run({plan.ctas, plan.threads, plan.dynamic_shared, order, seed},
                              [&] { thread(body...); });
            });
            return outputs == separate ? "" : "the outputs differ";
        } catch (const emulator::Fault &found) {
            return found.what();
        }
    }

    std::string fault_in_any_order(const ctas_coalescing &plan) const {
        return fault(plan, Order::forward) + fault(plan, Order::reverse) +
               fault(plan, Order::seeded);
    }

  private:
    template <class Run> Outputs outputs_of(Run run) const {
        return outputs_of(run, std::index_sequence_for<Body...>());
    }

    template <class Run, size_t... K> Outputs outputs_of(Run run, std::index_sequence<K...>) const {
        Outputs outputs = {std::vector<uint32_t>(shapes[K].words())...};
        const std::vector<uint32_t *> addresses = {outputs[K].data()...};
        run(with<Body>(data_of(shapes, K, addresses))...);
        return outputs;
    }

    const Shapes shapes;
    Outputs separate;
};

using Five = Emulated<Stamp, Relay<false>, Sum, ctas::detail::Leaving<Relay<true>>, Sum>;

const Shapes unequal = {{{3, 2, 2}, {5, 3, 2}}, {7, 100}, {{2, 3}, {16, 5}}, {4, {32, 2}}, {9, 33}};

TEST(Coalescing, EveryMethodGivesWhatSeparateLaunchesGive) {
    const Five kernels(unequal);
    for (const ctas_coalesce_method method : methods)
        for (const uint32_t turns : {1, 2, 100})
            EXPECT_EQ(kernels.fault_in_any_order(Request(unequal).plan(method, turns)), "")
                << ctas_coalesce_method_name(method) << ", " << turns << " turns";
}

TEST(Coalescing, SoDoRandomShapesAndDependences) {
    int ran[CTAS_BEST_METHOD] = {}, with_dependences = 0;
    for (uint32_t seed = 0; seed < 60; seed++) {
        const Shapes shapes = random_shapes(seed, 5, 6, seed % 10 == 0 ? 1024 : 130);
        const Five kernels(shapes);
        Request request(shapes);
        for (const ctas_coalesce_method method : methods) {
            if (!request.refusal(method, 1 + seed % 4).empty()) continue;
            EXPECT_EQ(kernels.fault(request.made, static_cast<Order>(seed / 3 % 3), seed), "")
                << ctas_coalesce_method_name(method) << ", seed " << seed;
            ran[method]++;
        }
        with_dependences += !request.refusal(CTAS_BLOCK_LEVEL).empty();
    }
    for (const ctas_coalesce_method method : methods) EXPECT_GE(ran[method], 30);
    EXPECT_GE(with_dependences, 15);
    EXPECT_GT(ran[CTAS_MULTI_CLOCK_CYCLE], ran[CTAS_BLOCK_LEVEL] + 10);
}

TEST(Coalescing, TheCheckFindsPlantedFaults) {
    const Five kernels(unequal);
    Request request(unequal);
    for (const Planted fault : {Planted::no_barriers, Planted::no_waiting_for_others}) {
        planted = fault;
        for (const ctas_coalesce_method method : methods)
            EXPECT_NE(kernels.fault_in_any_order(request.plan(method, 2)), "") << method;
    }
    planted = Planted::one_named_barrier;
    EXPECT_NE(kernels.fault_in_any_order(request.plan(CTAS_THREAD_LEVEL)), "");
    planted = Planted::nothing;

    ctas_coalescing plan = request.plan(CTAS_WARP_INTERLEAVING);
    plan.parts[3].shared_at = plan.parts[1].shared_at;
    EXPECT_TRUE(contains(kernels.fault_in_any_order(plan), "the outputs differ"));

    plan = request.plan(CTAS_MULTI_CLOCK_CYCLE);
    plan.parts[2].last_warp = plan.parts[1].last_warp;
    EXPECT_NE(kernels.fault_in_any_order(plan), "");

    Shapes chained = unequal;
    chained[1] = {chained[0].grid, 100, 0, CTAS_PER_BLOCK};
    Request undeclared(chained);
    undeclared.kernels[1].use_count = 1;
    EXPECT_NE(Five(chained).fault_in_any_order(undeclared.plan(CTAS_THREAD_LEVEL)), "");
    EXPECT_EQ(Five(chained).fault_in_any_order(Request(chained).plan(CTAS_MULTI_CLOCK_CYCLE)), "");
}

std::string warp_owners(const ctas_coalescing &plan) {
    std::string owners;
    for (uint32_t w = 0; w < plan.threads / 32; w++) owners += std::to_string(plan.warps[w].part);
    return owners;
}

TEST(CoalescingPlan, EachMethodHasItsLaunch) {
    Request request({{10, 96}, {{2, 2}, 64}, {7, 40}});
    const auto launch = [&](ctas_coalesce_method method, uint32_t turns = 1) {
        const ctas_coalescing plan = request.plan(method, turns);
        return std::vector<uint32_t>{plan.ctas, plan.threads, plan.dynamic_shared};
    };
    EXPECT_EQ(launch(CTAS_BLOCK_LEVEL), (std::vector<uint32_t>{21, 96, 384}));
    EXPECT_EQ(launch(CTAS_BLOCK_LEVEL, 4), (std::vector<uint32_t>{3 + 1 + 2, 96, 384}));
    EXPECT_EQ(launch(CTAS_MULTI_CLOCK_CYCLE), (std::vector<uint32_t>{10, 96 + 32, 384}));
    EXPECT_EQ(launch(CTAS_THREAD_LEVEL), (std::vector<uint32_t>{10, 224, 384 + 256 + 160}));
    EXPECT_EQ(warp_owners(request.made), "0001122");
    EXPECT_EQ(warp_owners(request.plan(CTAS_WARP_INTERLEAVING)), "0120120");
}

TEST(CoalescingPlan, ADependenceIsKeptOrRefusedWithItsReason) {
    Request request({{8, 64}, {8, 64, 0, CTAS_PER_THREAD}});
    request.kernels[1].name = "shift";
    EXPECT_EQ(request.refusal(CTAS_BLOCK_LEVEL), "kernel 1 (shift) reads what kernel 0 writes, and "
                                                 "their blocks would run in no fixed order");
    EXPECT_TRUE(contains(request.refusal(CTAS_THREAD_LEVEL), "side by side"));
    EXPECT_TRUE(contains(request.refusal(CTAS_WARP_INTERLEAVING), "side by side"));
    EXPECT_EQ(request.plan(CTAS_BEST_METHOD).method, CTAS_MULTI_CLOCK_CYCLE);

    ctas_data_use &early = request.uses[0][0], &late = request.uses[1][1];
    request.kernels[1].block[0] = 32;
    EXPECT_TRUE(contains(request.refusal(CTAS_MULTI_CLOCK_CYCLE), "their blocks differ"));
    late.reach = CTAS_PER_BLOCK;
    EXPECT_EQ(request.refusal(CTAS_MULTI_CLOCK_CYCLE), "");
    request.kernels[1].grid[1] = 2;
    EXPECT_TRUE(contains(request.refusal(CTAS_MULTI_CLOCK_CYCLE), "their grids differ"));
    late.address = early.bytes - 1;
    EXPECT_TRUE(contains(request.refusal(CTAS_MULTI_CLOCK_CYCLE), "do not line up"));

    early = {0, early.bytes, false, CTAS_WHOLE_GRID};
    EXPECT_EQ(request.refusal(CTAS_BLOCK_LEVEL), "") << "both only read";
    late.writes = true;
    for (const ctas_coalesce_method method : methods)
        EXPECT_TRUE(contains(request.refusal(method),
                             "overwrites what kernel 0 reads, and that dependence spans the grid"));
    EXPECT_EQ(request.plan(CTAS_BEST_METHOD).method, CTAS_SEPARATE_LAUNCHES);
    late.address++;
    EXPECT_EQ(request.refusal(CTAS_BLOCK_LEVEL), "") << "the ranges only touch";
}

TEST(CoalescingPlan, ASizeIsRefusedWithItsReason) {
    const auto side_by_side = [](const Shapes &shapes) {
        return Request(shapes).refusal(CTAS_THREAD_LEVEL);
    };
    EXPECT_EQ(side_by_side(Shapes(16, {1, 64})), "");
    EXPECT_TRUE(
        contains(side_by_side(Shapes(17, {1, 32})), "17 kernels need a named barrier each"));
    EXPECT_TRUE(contains(side_by_side({{1, 1000}, {1, 24}}), "add up to 1056 threads"));
    EXPECT_TRUE(contains(side_by_side({{1, 32}}), "from 2 to 64 kernels, not 1"));
    EXPECT_TRUE(contains(side_by_side({{1, 32}, {0, 32}}), "kernel 1: a grid has from 1"));
    EXPECT_TRUE(contains(side_by_side({{1, {32, 33}}, {1, 32}}), "kernel 0: a block has from 1"));
    EXPECT_TRUE(contains(Request({{1, 1024}, {1, 1000}}).refusal(CTAS_MULTI_CLOCK_CYCLE),
                         "partial warp needs a warp of its own"));

    Request huge({{INT32_MAX, 1}, {INT32_MAX, 1}});
    huge.kernels[0].use_count = 0;
    EXPECT_TRUE(contains(huge.refusal(CTAS_BLOCK_LEVEL, 1), "add up to 4294967294 blocks"));
    EXPECT_GE(huge.plan(CTAS_BLOCK_LEVEL).turns, 3U);

    Request pair({{1, 512}, {1, 512}});
    pair.kernels[0].regs = 72;
    EXPECT_TRUE(contains(pair.refusal(CTAS_THREAD_LEVEL), "registers"));
    pair.batch.compiled[CTAS_THREAD_LEVEL] = {64, 128, 2};
    EXPECT_EQ(pair.refusal(CTAS_THREAD_LEVEL), "");
    pair.kernels[0].static_shared = pair.kernels[1].static_shared = 128;
    EXPECT_TRUE(contains(pair.refusal(CTAS_THREAD_LEVEL), "one __shared__ variable"));
    pair.batch.compiled[CTAS_THREAD_LEVEL].static_shared = 256;
    pair.kernels[0].dynamic_shared = pair.kernels[1].dynamic_shared = 120000;
    EXPECT_TRUE(contains(pair.refusal(CTAS_THREAD_LEVEL), "bytes of shared memory"));
    EXPECT_EQ(pair.plan(CTAS_MULTI_CLOCK_CYCLE).dynamic_shared, 120000U);
    pair.kernels[0].argument_bytes = pair.kernels[1].argument_bytes = 20000;
    EXPECT_TRUE(contains(pair.refusal(CTAS_BLOCK_LEVEL), "has room for 32764"));
    EXPECT_EQ(pair.made.method, CTAS_MULTI_CLOCK_CYCLE) << "a refusal leaves the plan as it was";
    EXPECT_EQ(pair.plan(CTAS_BEST_METHOD).method, CTAS_SEPARATE_LAUNCHES);
}

TEST(CoalescingPlan, ItCoalescesAndLoopsOnlyWhereThatPays) {
    Request light(Shapes(8, {128, 128}));
    const double separate_us = light.plan(CTAS_SEPARATE_LAUNCHES).predicted_us;
    EXPECT_LT(light.plan(CTAS_BEST_METHOD).predicted_us, separate_us / 3);
    EXPECT_EQ(light.plan(CTAS_THREAD_LEVEL).turns, 1U);
    EXPECT_GT(Request(Shapes(2, {200000, 32})).plan(CTAS_BLOCK_LEVEL).turns, 1U);

    Request crowded({{100000, 256}, {132, 256}});
    crowded.kernels[1].dynamic_shared = 200000;
    EXPECT_EQ(crowded.plan(CTAS_BEST_METHOD).method, CTAS_SEPARATE_LAUNCHES);
}

TEST(CoalescingCommands, TheBenchmarkHasHelpAndRefusesOperands) {
    EXPECT_TRUE(contains(run_ctas("gpu bench coalescing --help").out, "--csv FILE"));
    expect_refusal("gpu bench coalescing now", 2, "takes no \"now\"");
}

TEST(CoalescingCommands, PlanListsEachMethodOrItsRefusal) {
    const std::string small = R"({"grid": 64, "block": 128, "cta_us": 0.5})";
    const std::string chain =
        scratch_file("chain.json", R"({"kernels": [)" + small + "," + small + "," + small + "]}");
    const Json across(run_ctas("plan --json " + chain));
    EXPECT_EQ(across.text("coalescing/choice"), "separate");
    EXPECT_TRUE(contains(across.text("coalescing/methods/3/refused"), "spans the grid"));

    const Json within(run_ctas("plan --json --depends thread " + chain));
    EXPECT_EQ(within.text("coalescing/choice"), "multi-clock-cycle");
    EXPECT_GT(within.number("coalescing/methods/3/speedup"), 1.5);
    EXPECT_TRUE(contains(run_ctas("plan --depends block " + chain).out,
                         "multi-clock-cycle: 64 CTAs of 128 threads (the choice)"));

    const std::string one = scratch_file("one.json", R"({"kernels": [)" + small + "]}");
    EXPECT_TRUE(contains(run_ctas("plan " + one + " " + one).out, "block-level: 128 CTAs"));
    EXPECT_FALSE(contains(run_ctas("plan " + one).out, "Coalesced"));
    expect_refusal("plan --depends warp " + chain, 2, "--depends takes grid, block or thread");
}

} // namespace
} // namespace coalesced
