// Kernels that stand in for a workload's own, and record where and when each CTA ran.
//
// They are built as PTX with two blanks, CTAS_BALLAST_COUNT and CTAS_LAST_BARRIER. The host fills
// those in before the driver compiles them, so one source gives every register and barrier count.
#include "probe.h"

namespace {

constexpr int most_registers = 255;
constexpr int loop_slots = 4;

// A waiting CTA naps, to leave the SM's issue slots to others. A nap can last twice as long as was
// asked, so the last stretch is spent awake.
constexpr uint32_t nap_ns = 1000;
constexpr uint32_t wakeful_ns = 5000;

__device__ uint64_t now_ns() {
    uint64_t ns; // %clock64 is finer, but differs between SMs
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)::"memory");
    return ns;
}

__device__ uint32_t cta_index() {
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ uint32_t thread_index() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ float cta_factor(const probe_args &args) {
    if (args.factor_count == 0) return 1;
    return __ldg(reinterpret_cast<const float *>(args.factors) + cta_index() % args.factor_count);
}

__device__ probe_record *cta_record(const probe_args &args) {
    return reinterpret_cast<probe_record *>(args.records) + cta_index();
}

__device__ uint64_t with_sm(uint64_t end_ns) {
    uint32_t sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return end_ns << PROBE_SM_BITS | sm;
}

// Never runs. It makes the compiler allocate registers and barriers: volatile accesses keep their
// order, so every value is live between the last load and the first store.
__device__ void ballast(uint64_t address) {
    int count;
    asm("mov.u32 %0, CTAS_BALLAST_COUNT;" : "=r"(count));
    uint32_t live[most_registers];
    address += threadIdx.x * sizeof(uint32_t); // or the values would go in uniform registers
#pragma unroll
    for (int i = 0; i < most_registers; i++) {
        asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p ld.volatile.global.u32 %0, [%1]; }"
                     : "=r"(live[i])
                     : "l"(address), "r"(i), "r"(count));
    }
    asm volatile("bar.sync CTAS_LAST_BARRIER;");
#pragma unroll
    for (int i = 0; i < most_registers; i++) {
        asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, %3; @p st.volatile.global.u32 [%1], %0; }"
                     :
                     : "r"(live[i]), "l"(address), "r"(i), "r"(count));
    }
}

// Four independent chains hide the latency of an FMA even with one warp on a scheduler.
__device__ void compute(float (&chains)[4], uint32_t bursts) {
#pragma unroll 1
    for (; bursts > 0; bursts--) {
#pragma unroll
        for (int i = 0; i < PROBE_BURST_SLOTS - loop_slots; i++) {
            chains[i % 4] = fmaf(chains[i % 4], chains[i % 4], 0.25F);
        }
    }
}

// A thread's walk round its CTA's footprint. Neighbouring threads read neighbouring words.
struct Walk {
    const uint4 *region;
    uint32_t position, step, words; // position and step are below words

    __device__ uint4 next() {
        const uint4 word = __ldg(region + position);
        position += step;
        position = min(position, position - words); // wraps: the difference is huge if negative
        return word;
    }
};

// Deals the bursts out among the reads, so that the two overlap. Returns a digest of both.
__device__ uint32_t read_and_compute(Walk walk, uint32_t reads, uint32_t bursts) {
    float chains[4] = {0.1F, 0.2F, 0.3F, 0.4F};
    uint32_t digest = 0;
    const uint32_t bursts_per_round = bursts / max(reads / PROBE_LOADS_IN_FLIGHT, 1U);
#pragma unroll 1
    for (; reads >= PROBE_LOADS_IN_FLIGHT; reads -= PROBE_LOADS_IN_FLIGHT) {
        uint4 words[PROBE_LOADS_IN_FLIGHT];
#pragma unroll
        for (uint4 &word : words) word = walk.next();
#pragma unroll
        for (const uint4 &word : words) digest ^= word.x ^ word.y ^ word.z ^ word.w;
        compute(chains, bursts_per_round);
        bursts -= bursts_per_round;
    }
#pragma unroll 1
    for (; reads > 0; reads--) {
        const uint4 word = walk.next();
        digest ^= word.x ^ word.y ^ word.z ^ word.w;
    }
    compute(chains, bursts);
    return digest | (chains[0] + chains[1] + chains[2] + chains[3] < 0);
}

} // namespace

// A CTA of fixed duration. One thread watches the clock; the rest hold their warps at the barrier.
extern "C" __global__ void probe_spin(const probe_args args) {
    const uint64_t start_ns = now_ns();
    if (args.ballast != 0) return ballast(args.ballast);
    if (thread_index() == 0) {
        probe_record *record = cta_record(args);
        __stcg(&record->start_ns, start_ns);
        const uint64_t due_ns = start_ns + __float2ull_rn(args.ns * cta_factor(args));
        uint64_t end_ns = now_ns();
        for (; end_ns < due_ns; end_ns = now_ns()) {
            if (end_ns + wakeful_ns < due_ns) __nanosleep(nap_ns);
        }
        __stcg(&record->end_and_sm, with_sm(end_ns));
    }
    __syncthreads();
}

// A CTA that reads and computes, and so feels its neighbours.
extern "C" __global__ void probe_work(const probe_args args) {
    const uint64_t start_ns = now_ns();
    if (args.ballast != 0) return ballast(args.ballast);
    if (thread_index() == 0) __stcg(&cta_record(args)->start_ns, start_ns);
    const uint32_t threads = blockDim.x * blockDim.y * blockDim.z;
    const float factor = cta_factor(args);
    const uint32_t words = __float2uint_rn(args.words * factor);
    const Walk walk = {reinterpret_cast<const uint4 *>(args.data) +
                           uint64_t{cta_index() % args.regions} * args.region_words,
                       thread_index() % args.footprint_words, threads % args.footprint_words,
                       args.footprint_words};
    const uint32_t digest = read_and_compute(walk, (words + threads - 1 - thread_index()) / threads,
                                             __float2uint_rn(args.bursts * factor));
    // The data is all zero, so every digest is too. The vote keeps the work from being dropped.
    const bool spoilt = __syncthreads_or(digest != 0);
    if (thread_index() == 0 && !spoilt) __stcg(&cta_record(args)->end_and_sm, with_sm(now_ns()));
    __syncthreads(); // no warp leaves before the end that was recorded
}
