// Kernels that pass over their data once.
#pragma once

#include "problem.cuh"

namespace suite {

// a = b + 3c
struct Triad : Checked {
    static constexpr uint32_t threads = 256, rounds = 4, per_block = threads * rounds * 4;

    struct Body {
        float4 *a;
        const float4 *b, *c;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t first = cta.block().x * threads * rounds + cta.thread().x;
#pragma unroll 2
            for (uint32_t round = 0; round < rounds; round++) {
                const uint32_t i = first + round * threads;
                const float4 x = __ldg(b + i), y = __ldg(c + i);
                a[i] = {x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
            }
        }
    };

    static constexpr Noise b_at{1}, c_at{2};
    Array<float> b{output.count(), b_at}, c{output.count(), c_at};
    ctas::Kernel<Body, 32> kernel{{output.get<float4>(), b.get<float4>(), c.get<float4>()},
                                  output.count() / per_block,
                                  threads};

    explicit Triad(double size)
        : Checked(size_t{scaled(20480, size)} * per_block, many_samples, 1e-6) {}

    double expected(size_t i) override {
        return b_at(i) + 3.0 * c_at(i);
    }
};

// The sum of each 64 KiB segment.
struct Reduce : Checked {
    static constexpr uint32_t threads = 512, warps = threads / 32, rounds = 8;
    static constexpr uint32_t per_block = threads * rounds * 4;

    struct Body {
        float *sums;
        const float4 *values;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            float *partial = static_cast<float *>(cta.shared());
            const uint32_t thread = cta.thread().x;
            const float4 *mine = values + cta.block().x * threads * rounds + thread;
            float sum = 0;
#pragma unroll 4
            for (uint32_t round = 0; round < rounds; round++) {
                const float4 v = __ldg(mine + round * threads);
                sum += (v.x + v.y) + (v.z + v.w);
            }
            sum = warp_sum(sum);
            if (thread % 32 == 0) partial[thread / 32] = sum;
            cta.sync();
            if (thread >= 32) return;
            sum = warp_sum(thread < warps ? partial[thread] : 0);
            if (thread == 0) sums[cta.block().x] = sum;
        }
    };

    static constexpr Noise value_at{3};
    Array<float> values{output.count() * per_block, value_at};
    ctas::Kernel<Body, 32> kernel{
        {output.get(), values.get<float4>()}, output.count(), threads, warps * sizeof(float)};

    explicit Reduce(double size) : Checked(scaled(16384, size), few_samples, 2e-6) {}

    double expected(size_t segment) override {
        double sum = 0;
        for (size_t i = 0; i < per_block; i++) sum += value_at(segment * per_block + i);
        return sum;
    }
};

// 256 bins of bytes, counted in shared memory and then added to the whole.
struct Histogram : Checked {
    static constexpr uint32_t threads = 384, rounds = 8, bins = 256;
    static constexpr uint32_t words_per_block = threads * rounds * 4;

    struct Body {
        float *counts; // exact up to 2^24
        const uint4 *bytes;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            uint32_t *local = static_cast<uint32_t *>(cta.shared());
            const uint32_t thread = cta.thread().x;
            if (thread < bins) local[thread] = 0;
            cta.sync();
            const uint4 *mine = bytes + cta.block().x * threads * rounds + thread;
#pragma unroll 2
            for (uint32_t round = 0; round < rounds; round++) {
                const uint4 v = __ldg(mine + round * threads);
                const uint32_t words[] = {v.x, v.y, v.z, v.w};
#pragma unroll
                for (uint32_t i = 0; i < 16; i++)
                    atomicAdd(local + (words[i / 4] >> i % 4 * 8) % bins, 1);
            }
            cta.sync();
            if (thread < bins) atomicAdd(counts + thread, static_cast<float>(local[thread]));
        }
    };

    static constexpr Bits word_at{4};
    Array<uint32_t> words;
    ctas::Kernel<Body, 32> kernel{{output.get(), words.get<uint4>()},
                                  words.count() / words_per_block,
                                  threads,
                                  bins * sizeof(uint32_t)};
    std::vector<uint32_t> counted;

    explicit Histogram(double size)
        : Checked(bins, bins, 0), words(size_t{scaled(15360, size)} * words_per_block, word_at) {}

    void reset() {
        output.set_bytes(0);
    }

    double expected(size_t bin) override {
        if (!counted.empty()) return counted[bin];
        counted.resize(bins);
        for (size_t i = 0; i < words.count(); i++) {
            const uint32_t word = word_at(i);
            for (const int shift : {0, 8, 16, 24}) counted[(word >> shift) % bins]++;
        }
        return counted[bin];
    }
};

// For each of 12 places, the distance to the nearest of each warp's 2,048 records.
struct Nearest : Checked {
    static constexpr uint32_t threads = 128, warps = threads / 32, rounds = 32, places = 12;
    static constexpr uint32_t per_warp = 32 * rounds * 2;

    struct Body {
        float *distances;
        const float4 *records; // two in each
        float2 place[places];

        __device__ static float squared(float x, float y) {
            return x * x + y * y;
        }

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t warp = cta.block().x * warps + cta.thread().x / 32;
            const uint32_t lane = cta.thread().x % 32;
            float best[places];
            for (float &b : best) b = INFINITY;
#pragma unroll 2
            for (uint32_t round = 0; round < rounds; round++) {
                const float4 r = __ldg(records + (warp * rounds + round) * 32 + lane);
#pragma unroll
                for (uint32_t p = 0; p < places; p++)
                    best[p] = fminf(best[p], fminf(squared(r.x - place[p].x, r.y - place[p].y),
                                                   squared(r.z - place[p].x, r.w - place[p].y)));
            }
            float mine = 0;
#pragma unroll
            for (uint32_t p = 0; p < places; p++) {
                for (int step = 16; step > 0; step /= 2)
                    best[p] = fminf(best[p], __shfl_xor_sync(whole_warp, best[p], step));
                if (lane == p) mine = best[p];
            }
            if (lane < places) distances[warp * places + lane] = sqrtf(mine);
        }
    };

    static constexpr Noise record_at{5}, place_at{6};
    Array<float> records{output.count() / places * per_warp * 2, record_at};
    ctas::Kernel<Body, 48> kernel{
        {output.get(), records.get<float4>(), {}}, output.count() / places / warps, threads};

    explicit Nearest(double size)
        : Checked(size_t{scaled(12800, size)} * warps * places, few_samples, 1e-6) {
        for (uint32_t p = 0; p < places; p++)
            kernel.body.place[p] = {place_at(2 * p), place_at(2 * p + 1)};
    }

    double expected(size_t index) override {
        const float2 place = kernel.body.place[index % places];
        double best = INFINITY;
        for (size_t i = index / places * per_warp, end = i + per_warp; i < end; i++) {
            const double x = record_at(2 * i) - place.x, y = record_at(2 * i + 1) - place.y;
            best = std::min(best, x * x + y * y);
        }
        return std::sqrt(best);
    }
};

// European calls and puts by the Black-Scholes formula.
struct BlackScholes : Checked {
    static constexpr uint32_t threads = 128, rounds = 16, per_block = threads * rounds;
    static constexpr float rate = 0.02F, volatility = 0.3F;

    // Prices are from 1 to 2, and so are the years to expiry.
    struct Term {
        uint32_t seed;
        __host__ __device__ float operator()(size_t i) const {
            return 1 + Noise{seed}(i);
        }
    };

    struct Body {
        float2 *prices;
        const float *spots, *strikes, *years;

        __device__ static float normal(float x) {
            return 0.5F + 0.5F * erff(x * 0.70710678F);
        }

        template <class Cta> __device__ void operator()(const Cta &cta) const {
#pragma unroll 4
            for (uint32_t round = 0; round < rounds; round++) {
                const uint32_t i = cta.block().x * per_block + round * threads + cta.thread().x;
                const float spot = __ldg(spots + i), t = __ldg(years + i);
                const float owed = __ldg(strikes + i) * __expf(-rate * t);
                const float width = volatility * t * rsqrtf(t);
                const float d = __fdividef(__logf(__fdividef(spot, owed)), width) + width / 2;
                const float call = spot * normal(d) - owed * normal(d - width);
                prices[i] = {call, call - spot + owed};
            }
        }
    };

    static constexpr Term spot_at{7}, strike_at{8}, years_at{9};
    size_t options = output.count() / 2;
    Array<float> spots{options, spot_at}, strikes{options, strike_at}, years{options, years_at};
    ctas::Kernel<Body, 40> kernel{{output.get<float2>(), spots.get(), strikes.get(), years.get()},
                                  options / per_block,
                                  threads};

    explicit BlackScholes(double size)
        : Checked(size_t{scaled(20480, size)} * per_block * 2, many_samples, 2e-5) {}

    double expected(size_t index) override {
        const double spot = spot_at(index / 2), t = years_at(index / 2);
        const double owed = strike_at(index / 2) * std::exp(-rate * t);
        const double width = volatility * std::sqrt(t),
                     d = std::log(spot / owed) / width + width / 2;
        const double sign = index % 2 == 0 ? 1 : -1;
        const auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
        return sign * (spot * normal(sign * d) - owed * normal(sign * (d - width)));
    }
};

} // namespace suite
