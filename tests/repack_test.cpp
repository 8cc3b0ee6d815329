// `ctas repack`: what it refuses, what it says, and how its output reads. That the output computes
// the same is for the judge in tests/repack.
#include "cli_support.h"

#include <cstdio>

namespace {

class Repack : public testing::Test {
  protected:
    void SetUp() override {
        SKIP_WITHOUT(built_path("libctas_repack.so"));
    }

    // Repacks kernel `k` of the file. The outcome's `out` is the new file.
    static Outcome repack(const std::string &text, const std::string &flags) {
        const std::string output = scratch_path("out.cu");
        std::remove(output.c_str());
        Outcome outcome = run_ctas("repack " + scratch_file("in.cu", text) + " --kernel k " +
                                   flags + " -o " + output);
        EXPECT_EQ(exists(output), outcome.status == 0) << outcome.err;
        if (exists(output)) outcome.out = file_content(output);
        return outcome;
    }

    static std::string accepted(const std::string &text, const std::string &flags) {
        const Outcome outcome = repack(text, flags);
        EXPECT_EQ(outcome.status, 0) << text << outcome.err;
        return outcome.out;
    }

    static void refused(const std::string &text, const std::string &flags, int line,
                        const std::string &reason) {
        const Outcome outcome = repack(text, flags);
        EXPECT_EQ(outcome.status, 2) << text;
        EXPECT_TRUE(contains(outcome.err, "in.cu:" + std::to_string(line) + ": "));
        EXPECT_TRUE(contains(outcome.err, reason));
    }

    // The body starts on line 2.
    static std::string kernel(const std::string &body) {
        return "__global__ void k(int *p, int n) {\n" + body + "\n}\n";
    }
};

TEST_F(Repack, MergedBlocksWarnOfTheAlignmentOfDynamicSharedMemory) {
    const Outcome outcome = repack(kernel("extern __shared__ int s[]; s[threadIdx.x] = n; "
                                          "__syncthreads(); p[blockIdx.x] = s[0];"),
                                   "--blocks 2");
    EXPECT_TRUE(contains(outcome.err, "a multiple of the widest type"));
    EXPECT_TRUE(contains(outcome.out, "a multiple of the widest type"));
}

TEST_F(Repack, OutputKeepsCommentsMacrosAndTheRestOfTheFile) {
    const Outcome outcome = repack(R"(#include <stdio.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
__global__ void __launch_bounds__(256) k(int *p) {
    __shared__ int s[256];
    int t = threadIdx.x, best = p[t]; // mine
    /* A tree. */
    #pragma unroll
    for (int d = 128; d > 0; d /= 2) {
        s[t] = best;
        __syncthreads();
        if (t < d) best = MAX(best, s[t + d]);
        __syncthreads();
    }
}
int main( ) { k<<<1, 256>>>(0); }
)",
                                   "--threads 4");
    EXPECT_EQ(outcome.out, R"(#include <stdio.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// Repacked by ctas: each thread does the work of 4 threads of the original.
// Launch with blockDim.x / 4; 4 must divide blockDim.x.
__global__ void __launch_bounds__(64) k(int *p) {
    __shared__ int s[256];
    int best[4];
    #pragma unroll
    for (int j = 0; j < 4; ++j) {
        int t = threadIdx.x + j * blockDim.x;
        best[j] = p[t]; // mine
    }
    /* A tree. */
    #pragma unroll
    for (int d = 128; d > 0; d /= 2) {
        #pragma unroll
        for (int j = 0; j < 4; ++j) {
            int t = threadIdx.x + j * blockDim.x;
            s[t] = best[j];
        }
        __syncthreads();
        #pragma unroll
        for (int j = 0; j < 4; ++j) {
            int t = threadIdx.x + j * blockDim.x;
            if (t < d) best[j] = MAX(best[j], s[t + d]);
        }
        __syncthreads();
    }
}
int main( ) { k<<<1, 256>>>(0); }
)");
    EXPECT_TRUE(contains(outcome.err, "in.cu:15: change this launch to blockDim.x / 4"));
}

TEST_F(Repack, AHelperStaysAsItIsForOtherKernels) {
    const std::string others = "__device__ int swap(int *s) {\n"
                               "    s[threadIdx.x] = 1; // publish\n"
                               "    __syncthreads();\n"
                               "    return s[0];\n"
                               "}\n"
                               "__global__ void other(int *p) { p[1] = swap(p); }\n";
    const std::string out = accepted(others + kernel("n = swap(p);"), "--threads 2");
    EXPECT_EQ(out.substr(0, others.size()), others);
    EXPECT_TRUE(contains(out, "s[threadIdx.x + j * blockDim.x] = 1; // publish"));
}

TEST_F(Repack, HostCodeNeedsNoHeaders) {
    const std::string host = "#include <vector>\nvoid fill(std::vector<int> &v) { v.resize(9); }\n";
    EXPECT_EQ(accepted(host + kernel("p[threadIdx.x] = n;"), "--threads 2").substr(0, host.size()),
              host);
}

TEST_F(Repack, AllCopiesLoadBeforeAnyStores) {
    const std::string out = accepted(
        kernel("int i = blockIdx.x * blockDim.x + threadIdx.x;\nif (i < n) p[i] += p[i + n];"),
        "--blocks 4");
    const size_t load = out.find("= p[i + n];"), store = out.find("p[i] =");
    ASSERT_NE(store, std::string::npos) << out;
    EXPECT_LT(out.find("for (int j", load), store) << out;
}

TEST_F(Repack, ThreadsOfAWarpKernelMergeOnlyAsWholeWarps) {
    const std::string shuffle = kernel("p[threadIdx.x] = __shfl_xor_sync(~0u, n, 1);");
    refused(shuffle, "--threads 2", 2, "__shfl_xor_sync works on a warp");
    refused(shuffle, "--threads 4 --block-x 64", 2, "64 threads merged by 4 are not whole warps");
    EXPECT_TRUE(contains(accepted(shuffle, "--threads 2 --block-x 64"), "% 32 != 0) __trap();"));
    refused(kernel("volatile int *v = p;\nv[threadIdx.x] += v[threadIdx.x + 16];"), "--threads 2",
            3, "lanes running in step");
}

TEST_F(Repack, BlocksMergeUnlessPartOfAWarpReachesAnIntrinsic) {
    accepted(kernel("if (threadIdx.x < 32) p[0] = __shfl_down_sync(~0u, n, 1);"), "--blocks 2");
    refused(kernel("if (blockIdx.x * blockDim.x + threadIdx.x >= n) return;\n"
                   "p[0] = __ballot_sync(~0u, n);"),
            "--blocks 2", 3, "only some lanes of a warp may reach __ballot_sync");
    refused(kernel("p[0] = __activemask();"), "--blocks 2", 2,
            "which lanes of a warp run together");
}

TEST_F(Repack, WaitingForAnotherThreadIsRefusedButRetryingIsNot) {
    refused(kernel("while (atomicCAS(p, 0, 1) != 0) {}"), "--blocks 2", 2, "waits for another");
    refused(kernel("int seen;\ndo seen = *(volatile int *)p; while (!seen);"), "--threads 2", 3,
            "waits for another");
    accepted(kernel("int old = *p, guess;\n"
                    "do old = atomicCAS(p, guess = old, old * 3); while (old != guess);"),
             "--threads 2");
}

TEST_F(Repack, ThreadsMustNotWaitAtDifferentBarriers) {
    const std::string uneven =
        kernel("for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();\n"
               "__syncthreads();");
    refused(uneven, "--threads 2", 2, "this `for` depends on threadIdx");
    accepted(uneven, "--threads 2 --assume-uniform");
    refused(kernel("if (threadIdx.x & 1) __syncthreads();\nelse __syncthreads();"), "--blocks 2", 2,
            "this `if` depends on threadIdx");
}

TEST_F(Repack, CodeThatCannotBeFollowedIsRefused) {
    refused(kernel(R"(asm("mov.u32 %0, %%tid.x;" : "=r"(n));)"), "--threads 2", 2, "inline asm");
    refused("__device__ int f();\n" + kernel("p[0] = f();"), "--threads 2", 3,
            "without a definition");
    refused(kernel("again: __syncthreads();\nif (--n) goto again;"), "--threads 2", 3, "goes back");
    refused("__device__ int a(int); __device__ int b(int n) { return a(n) + threadIdx.x; }\n"
            "__device__ int a(int n) { return n ? b(n - 1) : 0; }\n" +
                kernel("p[0] = a(n);"),
            "--threads 2", 4, "it calls itself");
    refused("struct At { int i = threadIdx.x; };\n" + kernel("At at;\np[at.i] = 1;"), "--threads 2",
            3, "a constructor");
    refused(kernel("cooperative_groups::this_grid().sync();"), "--blocks 2", 2,
            "cooperative group");
}

TEST_F(Repack, ARefusalInAHelperNamesTheHelpersLine) {
    refused("#define SUM(v) __shfl_down_sync(~0u, v, 1)\n"
            "__device__ int sum(int v) {\n"
            "    return v + SUM(v);\n"
            "}\n" +
                kernel("p[0] = sum(n);"),
            "--threads 2", 3, "__shfl_down_sync");
}

TEST_F(Repack, MergedBlocksMustFitInStaticSharedMemory) {
    refused(kernel("__shared__ int s[2048];\ns[0] = n;"), "--blocks 8", 2, "65536 bytes");
}

TEST_F(Repack, BothBranchesOfAnIfDirectiveAreKeptOrTheOtherIsGuarded) {
    const std::string both = accepted(
        kernel("#ifdef FAST\np[threadIdx.x] = 1;\n#else\n__syncthreads();\n#endif"), "--threads 2");
    EXPECT_TRUE(contains(both, "#ifdef FAST\n"));
    EXPECT_TRUE(contains(both, "p[threadIdx.x + j * blockDim.x] = 1;"));
    const std::string one =
        accepted(kernel("#ifdef WIDE\nlong v = 1;\n#else\nint v = 2;\n#endif\np[0] = v;"),
                 "--threads 2 -DWIDE");
    EXPECT_TRUE(contains(one, "#ifdef WIDE\n#else\n#error"));
    EXPECT_FALSE(contains(one, "int v = 2"));
}

TEST_F(Repack, HeadersAndMacrosComeFromTheCommandLine) {
    run_shell("mkdir " + scratch_path("include"));
    scratch_file("include/sizes.h", "#define ME (threadIdx.x + T)\n");
    const std::string text = "#include <sizes.h>\n" + kernel("p[ME] = 1;");
    refused(text, "--threads 2", 3, "undeclared identifier 'ME'");
    EXPECT_TRUE(contains(accepted(text, "--threads 2 -D T=3 -I" + scratch_path("include")),
                         "p[(threadIdx.x + j * blockDim.x + T)] = 1;"));
}

TEST_F(Repack, BadRequestsAreExplained) {
    const std::string file = scratch_file("a.cu", kernel("")), out = " -o " + scratch_path("b.cu");
    const std::string start = "repack " + file + " --kernel k ";
    expect_refusal("repack " + file + " --kernel x --threads 2" + out, 2, "there is k");
    expect_refusal(start + out, 2, "needs --threads or --blocks");
    expect_refusal(start + "--threads 0" + out, 2, "must be from 1 to 64");
    expect_refusal(start + "--threads 2 --blocks 2" + out, 2, "only one of");
    expect_refusal(start + "--threads 2 -o " + file, 2, "would be overwritten");
    expect_refusal("repack absent.cu --kernel k --threads 2" + out, 2, "absent.cu: No such file");
}

TEST_F(Repack, TheOutputNeverReplacesAHeader) {
    const std::string text = "void host(Unknown u) {}\n", inner = scratch_file("inner.h", text);
    scratch_file("outer.h", "#pragma once\n#include \"inner.h\"\n");
    const std::string file = scratch_file("a.cu", "#include \"outer.h\"\n" + kernel(""));
    expect_refusal("repack " + file + " --kernel k --threads 2 -o " + inner, 2,
                   "outer.h:2: " + inner + " is included here");
    EXPECT_EQ(file_content(inner), text);
}

TEST(RepackWithoutLibclang, SaysWhatToInstall) {
    const std::string alone = scratch_path("ctas_alone");
    const Outcome outcome =
        run_shell("cp " + built_path("ctas") + " " + alone + " && " + alone + " repack " +
                  scratch_file("a.cu", "") + " --kernel k --threads 2 -o " + scratch_path("b.cu"));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_TRUE(contains(outcome.err, "libclang-dev"));
}

} // namespace
