// Stressors, and probes of the memory system and the topology. See instruments.h.
#include "instruments.h"
#include "suite/problem.cuh"

namespace {

using namespace suite;

constexpr uint32_t threads = 256, in_flight = 4, chunk_quads = threads * in_flight;
static_assert(chunk_quads * sizeof(float4) == STREAM_CHUNK_BYTES);

// Blocks share this many results, so that a longer run needs no more memory.
constexpr uint32_t most_results = 1024;

uint32_t attribute(cudaDeviceAttr which) {
    int device = 0, value = 0;
    ctas::require(cudaGetDevice(&device), "find the GPU");
    ctas::require(cudaDeviceGetAttribute(&value, which, device), "query the GPU");
    return static_cast<uint32_t>(value);
}

uint32_t l2_chunks() {
    return attribute(cudaDevAttrL2CacheSize) / STREAM_CHUNK_BYTES;
}

// A reader's result is the sum that thread 0 finds in the first chunk of the block.
template <stream_operation Operation> struct StreamBody {
    float4 *output;
    const float4 *input;
    uint32_t chunks, rounds, advance; // `advance` is 0 to re-read

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t block = cta.block().x;
        uint32_t chunk = block * (advance == 0 ? 1 : rounds) % chunks;
        float first = 0, all = 0;
#pragma unroll 1
        for (uint32_t round = 0; round < rounds; round++) {
            const uint32_t at = chunk * chunk_quads + cta.thread().x;
            float4 v[in_flight];
#pragma unroll
            for (uint32_t i = 0; i < in_flight; i++) v[i] = load(at + i * threads);
#pragma unroll
            for (uint32_t i = 0; i < in_flight; i++) {
                if (Operation >= STREAM_COPY) output[at + i * threads] = v[i];
                all += (v[i].x + v[i].y) + (v[i].z + v[i].w);
            }
            if (round == 0) first = all;
            chunk = chunk + advance == chunks ? 0 : chunk + advance;
        }
        // No sum is negative, but the compiler must keep every load to find that out.
        if (Operation < STREAM_COPY && ((cta.thread().x == 0 && block < most_results) || all < 0))
            reinterpret_cast<float *>(output)[block % most_results] = first;
    }

    __device__ float4 load(uint32_t i) const {
        if (Operation == STREAM_WRITE) return {1, 1, 1, 1};
        return Operation == STREAM_READ_PAST_L1 ? __ldcg(input + i) : __ldg(input + i);
    }
};

// Stands in for a ctas::Kernel, and picks one by the operation.
struct StreamKernel {
    stream_spec spec;
    float4 *output;
    const float4 *input;

    template <stream_operation Operation> ctas::Kernel<StreamBody<Operation>, 32> as() const {
        return {{output, input, spec.chunks, spec.rounds, spec.rereads ? 0U : 1U},
                spec.blocks,
                threads};
    }

    template <class Action> auto with_kernel(Action action) const {
        switch (spec.operation) {
        case STREAM_READ: return action(as<STREAM_READ>());
        case STREAM_READ_PAST_L1: return action(as<STREAM_READ_PAST_L1>());
        case STREAM_COPY: return action(as<STREAM_COPY>());
        default: return action(as<STREAM_WRITE>());
        }
    }

    ctas_job job() const {
        ctas_job made = with_kernel([](const auto &kernel) { return kernel.job(); });
        made.arguments = made.kernel = this;
        made.argument_bytes = sizeof *this;
        made.launch = [](const void *self, const ctas_launch *how, ctas_error *error) {
            return ctas::guarded(error, [&] {
                static_cast<const StreamKernel *>(self)->with_kernel(
                    [&](const auto &kernel) { kernel.launch(*how); });
            });
        };
        return made;
    }
};

struct Stream : Checked {
    static constexpr Noise value_at{26};
    static constexpr size_t chunk_floats = chunk_quads * 4;
    Array<float> input;
    StreamKernel kernel;

    static size_t results(const stream_spec &spec) {
        if (spec.operation < STREAM_COPY) return std::min(spec.blocks, most_results);
        return std::min(size_t{spec.chunks}, size_t{spec.blocks} * spec.rounds) * chunk_floats;
    }

    explicit Stream(stream_spec spec)
        : Checked(results(spec), few_samples, 1e-6),
          input(spec.operation == STREAM_WRITE ? 1 : spec.chunks * chunk_floats, value_at),
          kernel{spec, output.get<float4>(), input.get<float4>()} {}

    // 1 GiB read once, whatever the size of L2.
    explicit Stream(double size) : Stream({STREAM_READ, 65536, 2, false, scaled(32768, size)}) {}

    double expected(size_t index) override {
        const stream_spec &spec = kernel.spec;
        if (spec.operation >= STREAM_COPY)
            return spec.operation == STREAM_COPY ? value_at(index) : 1;
        const size_t chunk = index * (spec.rereads ? 1 : spec.rounds) % spec.chunks;
        double sum = 0;
        for (size_t i = 0; i < in_flight * 4; i++)
            sum += value_at(chunk * chunk_floats + i / 4 * threads * 4 + i % 4);
        return sum;
    }
};

// A sixth of L2 stays there even where each half of the cache keeps its own copy.
struct L2Stress : Stream {
    explicit L2Stress(double size)
        : Stream({STREAM_READ_PAST_L1, l2_chunks() / 6, 4, false, scaled(30720, size)}) {}
};

// Each block holds 16 KiB of L1, and reads it 24 times.
struct L1Stress : Stream {
    explicit L1Stress(double size)
        : Stream({STREAM_READ, l2_chunks() / 6, 24, true, scaled(25600, size)}) {}
};

// Four chains of FMAs in each thread, and no loads.
struct Fp32Stress : Checked {
    static constexpr uint32_t steps = 256;

    struct Body {
        float *results;
        float factor;

        __host__ __device__ float chains(uint32_t start) const {
            float x[4];
            for (uint32_t i = 0; i < 4; i++) x[i] = static_cast<float>(start + i);
#ifdef __CUDA_ARCH__
#pragma unroll 64
#endif
            for (uint32_t step = 0; step < steps; step++)
                for (float &value : x) value = fmaf(value, factor, 1);
            return (x[0] + x[1]) + (x[2] + x[3]);
        }

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t block = cta.block().x;
            const float sum = chains(block + cta.thread().x);
            if ((cta.thread().x == 0 && block < most_results) || sum < 0)
                results[block % most_results] = sum;
        }
    };

    ctas::Kernel<Body, 32> kernel;

    explicit Fp32Stress(double size)
        : Checked(std::min(scaled(40960, size), most_results), few_samples, 0),
          kernel{{output.get(), 0.999F}, scaled(40960, size), threads} {}

    double expected(size_t block) override {
        return kernel.body.chains(static_cast<uint32_t>(block));
    }
};

constexpr uint32_t line_words = 32, timed_hops = 256;

// A full-period linear congruence: one cycle through every line, in no order that can be
// prefetched.
struct Successor {
    uint32_t lines;
    __device__ uint32_t operator()(size_t word) const {
        return (static_cast<uint32_t>(word / line_words) * 1664525U + 1013904223U) % lines *
               line_words;
    }
};

// One CTA on each SM, of which number `chosen` walks on from where the last left off.
__global__ void chase(const uint32_t *next, uint32_t warm_lines, uint32_t chosen, uint32_t *at,
                      unsigned long long *total_ns) {
    if (blockIdx.x != chosen) return;
    uint32_t seen = 0;
    for (uint32_t line = threadIdx.x; line < warm_lines; line += blockDim.x)
        seen |= __ldg(next + line * line_words);
    if (__syncthreads_or(seen == UINT32_MAX) || threadIdx.x != 0) return;
    uint32_t word = __ldg(next + *at);
    if (word == UINT32_MAX) return; // never, but the clock is now read after the load
    const uint64_t start_ns = ctas::detail::now_ns();
#pragma unroll 8
    for (uint32_t hop = 0; hop < timed_hops; hop++) word = __ldg(next + word);
    if (word == UINT32_MAX) return;
    *total_ns += ctas::detail::now_ns() - start_ns;
    *at = word;
}

ctas_status latency(uint32_t lines, bool cold, double *ns, ctas_error *error) {
    return ctas::guarded(error, [&] {
        const Array<uint32_t> next(size_t{lines} * line_words, Successor{lines});
        const Array<float> flush(cold ? attribute(cudaDevAttrL2CacheSize) : 1, Noise{0});
        Array<uint32_t> at(1);
        Array<unsigned long long> total_ns(1);
        at.set_bytes(0);
        total_ns.set_bytes(0);
        const uint32_t sms = attribute(cudaDevAttrMultiProcessorCount);
        for (uint32_t chosen = 0; chosen < sms; chosen++)
            chase<<<sms, 1024>>>(next.get(), cold ? 0 : lines, chosen, at.get(), total_ns.get());
        ctas::require(cudaGetLastError(), "launch the latency probe");
        *ns = static_cast<double>(total_ns.to_host()[0]) / sms / timed_hops;
    });
}

// Stays a while, so that the clusters spread over every SM that they can use.
__global__ void report_sm(uint32_t *sms) {
    if (threadIdx.x == 0) sms[blockIdx.x] = ctas::detail::sm_id();
    const uint64_t until_ns = ctas::detail::now_ns() + 3000 + Bits{27}(blockIdx.x) % 4000;
    while (ctas::detail::now_ns() < until_ns) {
    }
}

ctas_status clusters(uint32_t size, uint32_t ctas, uint32_t *sms, ctas_error *error) {
    return ctas::guarded(error, [&] {
        const Array<uint32_t> found(ctas);
        cudaLaunchAttribute cluster = {};
        cluster.id = cudaLaunchAttributeClusterDimension;
        cluster.val.clusterDim = {size, 1, 1};
        const cudaLaunchConfig_t config = {ctas, 512, 0, nullptr, &cluster, 1};
        ctas::require(cudaLaunchKernelEx(&config, report_sm, found.get()), "launch clusters");
        const std::vector<uint32_t> copy = found.to_host();
        std::copy(copy.begin(), copy.end(), sms);
    });
}

int driver_version() {
    int version = 0;
    return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

} // namespace

extern "C" __attribute__((visibility("default"))) const capture_instruments ctas_instruments = {
    INSTRUMENTS_VERSION,
    {ctas::entry<Stream>("stress_dram"), ctas::entry<L2Stress>("stress_l2"),
     ctas::entry<Fp32Stress>("stress_fp32"), ctas::entry<L1Stress>("stress_l1")},
    ctas::entry<Stream>("stream"),
    ctas::setup<Stream, stream_spec>,
    latency,
    clusters,
    driver_version};
