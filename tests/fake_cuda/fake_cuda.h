// A stand-in for libcuda.so.1. It says that it is an H100, keeps "device" memory on the host, and
// runs each launch at once, one CTA to an SM, on a clock that only streams and events move.
//
// A module whose text is "scripted NS STEP" stands for a user's kernel. With x the first float of
// its first buffer, it takes NS * (1 + x) nanoseconds and adds STEP, and the variable `symbol`, to
// x.
#pragma once

extern "C" {
#include "../../kernels/probe.h"
#include "gpu/cuda_calls.h"
}

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

struct FakeFunction {
    std::string ptx;
    std::string name;
    std::map<int, int> attributes;
};

struct FakeLaunch {
    FakeFunction function;
    std::array<unsigned, 3> grid, block, cluster;
    unsigned shared_bytes;
    int priority; // its own, or else its stream's
    probe_args args;
    std::chrono::steady_clock::time_point submitted;
};

struct FakeCuda {
    // What a test may set. FAKE_CUDA_LOSES_A_CTA and FAKE_CUDA_HAS_NO_DEVICE, in the environment,
    // plant those faults in another process.
    int major = 9;
    int failing_call = -1; // counted among the calls that can fail
    int ctas_per_sm = 8;

    // What it may read.
    float symbol = 0;
    int calls = 0;
    int live_handles = 0;
    int modules_loaded = 0;
    int graphs_made = 0;
    size_t allocated_bytes = 0;
    cuda_address memory = 0;
    std::vector<FakeLaunch> launches; // since memory was last cleared: those of the run that counts
    std::vector<FakeLaunch> earlier_launches;
};

constexpr int fake_sms = 132;
constexpr int small_sms = 16; // with FAKE_CUDA_IS_SMALL in the environment
constexpr int fake_l2_bytes = 1 << 20;
constexpr uintptr_t own_thread = 3; // no stream: see threaded_device.h
constexpr uint64_t fake_stream_ns = 1800;
constexpr uint64_t fake_copy_ns = 3000;
constexpr uint64_t fake_link_gbps = 40;

extern "C" FakeCuda *fake_cuda();

// Does `work` now, or at each launch of the graph that is being captured. It returns the
// nanoseconds by which the stream's clock moves.
extern "C" void fake_enqueue(cuda_stream stream, const std::function<uint64_t()> &work);
