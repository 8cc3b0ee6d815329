// The CPU block emulator, the faults that it must find, and repacked kernels run on it.
#include "support.h"

#include "emulator/emulator.h"

namespace emulated {

using emulator::Launch;
using emulator::Order;

EMULATOR_DYNAMIC_SHARED(int, dynamic);

template <class T> __global__ void mirror(T *data, bool with_barrier) {
    extern __shared__ int dynamic[];
    const unsigned t = threadIdx.y * blockDim.x + threadIdx.x, n = blockDim.x * blockDim.y;
    dynamic[t] = data[blockIdx.x * n + t];
    if (with_barrier) __syncthreads();
    data[blockIdx.x * n + t] = dynamic[n - 1 - t];
}

std::vector<int> mirrored(Order order, bool with_barrier, size_t shared_bytes = 16) {
    std::vector<int> data{0, 1, 2, 3, 4, 5, 6, 7};
    emulator::run({2, {2, 2}, shared_bytes, order}, [&] { mirror(data.data(), with_barrier); });
    return data;
}

std::string fault_of(const Launch &launch, const std::function<void()> &thread) {
    try {
        emulator::run(launch, thread);
        return "";
    } catch (const emulator::Fault &fault) {
        return fault.what();
    }
}

TEST(Emulator, OnlyAMissingBarrierMakesTheOrderMatter) {
    for (const Order order : {Order::forward, Order::reverse, Order::seeded})
        EXPECT_EQ(mirrored(order, true), std::vector<int>({3, 2, 1, 0, 7, 6, 5, 4}));
    EXPECT_EQ(mirrored(Order::forward, false), std::vector<int>({-1, -1, 1, 0, -1, -1, 5, 4}));
    EXPECT_EQ(mirrored(Order::reverse, false), std::vector<int>({3, 2, -1, -1, 7, 6, -1, -1}));
}

TEST(Emulator, EveryBlockStartsWithPoisonedSharedMemory) {
    std::vector<int> seen;
    emulator::run({3, 1}, [&] {
        __shared__ int kept;
        seen.push_back(kept);
        kept = 7;
    });
    EXPECT_EQ(seen, std::vector<int>(3, -1));
    EXPECT_THROW(mirrored(Order::forward, true, 12), emulator::Fault);
}

TEST(Emulator, BarriersCountTheThreadsThatHaveNotReturned) {
    int sum = 0;
    const auto kernel = [&] {
        if (threadIdx.x >= 40) return;
        const int count = __syncthreads_count(threadIdx.x % 4 == 0);
        const int all = __syncthreads_and(threadIdx.x < 40);
        atomicAdd(&sum, count + 100 * all + 1000 * __syncthreads_or(threadIdx.x == 50));
    };
    Launch launch{1, 64};
    emulator::run(launch, kernel);
    EXPECT_EQ(sum, 40 * 110);
    launch.all_reach_barriers = true;
    EXPECT_TRUE(contains(fault_of(launch, kernel), "some threads have returned"));
}

TEST(Emulator, DivergenceAndDeadlockNameTheThreads) {
    const auto two_barriers = [] {
        if (threadIdx.x < 5) __syncthreads();
        __syncthreads();
    };
    EXPECT_TRUE(contains(fault_of({1, 64}, two_barriers), "thread 5 waits at the barrier of"));
    const auto half_a_warp = [] { threadIdx.x < 16 ? __syncwarp() : __syncthreads(); };
    EXPECT_TRUE(contains(fault_of({1, 32}, half_a_warp), "deadlock: thread 0 waits for its warp"));
    EXPECT_TRUE(contains(fault_of({1, 64}, [] { emulator_named_barrier(3, 96); }),
                         "deadlock: thread 0 waits at named barrier 3"));
    EXPECT_TRUE(contains(fault_of({1, 2048}, [] {}), "no GPU takes"));
}

TEST(Emulator, NamedBarriersHoldOnlyTheirOwnWarps) {
    for (const Order order : {Order::forward, Order::reverse, Order::seeded}) {
        int arrived[2] = {}, early = 0;
        emulator::run({1, 128, 0, order}, [&] {
            const int group = threadIdx.x >= 64, members = group ? 40 : 64;
            if (threadIdx.x >= 104) return;
            for (int round = 1; round <= 2 + group; round++) {
                arrived[group]++;
                emulator_named_barrier(1 + group, 64);
                early += arrived[group] < round * members;
            }
        });
        EXPECT_EQ(early, 0);
        EXPECT_EQ(arrived[1], 120);
    }
}

TEST(Emulator, WarpsShuffleAndVote) {
    std::vector<std::vector<int>> got(64);
    emulator::run({1, 64, 0, Order::seeded}, [&] {
        const int t = static_cast<int>(threadIdx.x);
        got[t] = {__shfl_sync(~0U, t, 3, 8),          __shfl_up_sync(~0U, t, 2),
                  __shfl_down_sync(~0U, t, 4, 16),    __shfl_xor_sync(~0U, t, 1),
                  __popc(__ballot_sync(~0U, t < 35)), __all_sync(~0U, t < 35),
                  __reduce_add_sync(~0U, t % 2)};
    });
    EXPECT_EQ(got[1], std::vector<int>({3, 1, 5, 0, 32, 1, 16}));
    EXPECT_EQ(got[45], std::vector<int>({43, 43, 45, 44, 3, 0, 16}));
}

Outcome judge(const std::string &cases) {
    return run_shell(built_path("repack_judge") + " emulate " + cases);
}

TEST(RepackJudge, FindsEachPlantedWrongTransform) {
    const auto kernel = [](const std::string &loop, const std::string &between) {
        const std::string each = "for (int t = threadIdx.x; t < 8; t += " + loop + ") ";
        return "// check: --grid 2 --block 8 i32:16=index\n"
               "__global__ void flip(int *x) { __shared__ int s[8]; x += 8 * blockIdx.x;\n" +
               each + "s[t] = x[t];\n" + between + each + "x[t] = s[7 - t]; }\n";
    };
    const std::string right = kernel("blockDim.x", "__syncthreads();");
    const struct {
        std::string file, text, row;
    } variants[] = {
        {"original.cu", right, "original,equal"},
        {"threads2.cu", right, "threads2,equal"},
        {"threads4.cu", kernel("blockDim.x", ""), "threads4,differs"},
        {"threads8.cu", kernel("1", "__builtin_trap();"),
         "threads8,differs,,,,,\"it crashes or never ends"},
        {"blocks2.cu", right, "blocks2,differs,,,,,\"in argument 1, element 8 is 8, not 15"},
        {"blocks4.cu", "not CUDA", "blocks4,unfit"},
        {"blocks8.cu.refused", "a reason", "blocks8,refused,,,,,\"a reason"}};
    run_shell("mkdir " + scratch_path("flip"));
    for (const auto &variant : variants) scratch_file("flip/" + variant.file, variant.text);
    const Outcome outcome = judge(scratch_path("flip"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.err, "1 variants equal, 3 differ, 1 unfit, 1 refused"));
    for (const auto &variant : variants) EXPECT_TRUE(contains(outcome.out, variant.row));
}

// `counts` is the judge's summary, so a new refusal fails as a wrong result does.
void expect_repacked_equal(const std::string &name, const std::string &inputs,
                           const std::string &counts) {
    SKIP_WITHOUT(built_path("libctas_repack.so"));
    const Outcome prepared = run_shell("tests/repack/prepare.sh " + built_path("") + " " +
                                       scratch_path(name) + " " + inputs);
    ASSERT_EQ(prepared.status, 0) << prepared.err;
    const Outcome outcome = judge(scratch_path(name) + "/cases/*");
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_TRUE(contains(outcome.err, counts)) << outcome.out;
}

TEST(RepackJudge, TheCorpusGivesTheSameResultsRepacked) {
    expect_repacked_equal("corpus", "0:0 tests/repack/corpus/*.cu",
                          "35 kernels: 206 variants equal");
}

TEST(RepackJudge, RandomKernelsGiveTheSameResultsRepacked) {
    expect_repacked_equal("random", "0:8", "8 kernels: 48 variants equal");
}

} // namespace emulated
