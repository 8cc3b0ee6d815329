// Kernels whose blocks read their own data several times, and count on L1 to keep it.
#pragma once

#include "problem.cuh"

namespace suite {

// The assignment step of k-means on row-major points: each one's nearest centre, and the squared
// distance to it.
struct Kmeans : Checked {
    static constexpr uint32_t threads = 256, features = 34, clusters = 5;

    struct Body {
        float2 *assigned;
        const float2 *points, *centres;
        uint32_t pairs, centre_count; // pairs of features

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t point = cta.block().x * threads + cta.thread().x;
            float2 best = {0, INFINITY};
            for (uint32_t centre = 0; centre < centre_count; centre++) {
                float distance = 0;
#pragma unroll 4
                for (uint32_t f = 0; f < pairs; f++) {
                    const float2 p = __ldg(points + point * pairs + f);
                    const float2 c = __ldg(centres + centre * pairs + f);
                    distance = fmaf(p.x - c.x, p.x - c.x, fmaf(p.y - c.y, p.y - c.y, distance));
                }
                if (distance < best.y) best = {static_cast<float>(centre), distance};
            }
            assigned[point] = best;
        }
    };

    static constexpr Noise point_at{23}, centre_at{24};
    Array<float> points{output.count() / 2 * features, point_at};
    Array<float> centres{clusters * features, centre_at};
    ctas::Kernel<Body, 32> kernel{
        {output.get<float2>(), points.get<float2>(), centres.get<float2>(), features / 2, clusters},
        output.count() / 2 / threads,
        threads};

    explicit Kmeans(double size)
        : Checked(size_t{scaled(7680, size)} * threads * 2, many_samples / 4, 0) {}

    // Rounds as the GPU does, so that near ties fall the same way.
    double expected(size_t index) override {
        float distances[clusters] = {};
        for (size_t centre = 0; centre < clusters; centre++) {
            for (size_t f = 0; f < features; f++) {
                const float apart = point_at(index / 2 * features + (f ^ 1)) -
                                    centre_at(centre * features + (f ^ 1));
                distances[centre] = std::fma(apart, apart, distances[centre]);
            }
        }
        const float *best = std::min_element(distances, distances + clusters);
        return index % 2 == 0 ? static_cast<float>(best - distances) : *best;
    }
};

// The circular autocorrelation of each 48 KiB frame of a signal, at 12 lags that are 128 apart.
struct Correlate : Checked {
    static constexpr uint32_t threads = 256, warps = threads / 32, lags = 12, lag_step = 128;
    static constexpr uint32_t frame = 12288, quads = frame / 4;

    struct Body {
        float *sums;
        const float4 *signal;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            auto *partial = static_cast<float(*)[warps]>(cta.shared());
            const uint32_t thread = cta.thread().x;
            const float4 *mine = signal + cta.block().x * quads;
#pragma unroll 1
            for (uint32_t lag = 0; lag < lags; lag++) {
                float sum = 0;
#pragma unroll 2
                for (uint32_t i = thread; i < quads; i += threads) {
                    const uint32_t j = i + lag * (lag_step / 4);
                    const float4 a = __ldg(mine + i), b = __ldg(mine + (j < quads ? j : j - quads));
                    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
                }
                sum = warp_sum(sum);
                if (thread % 32 == 0) partial[lag][thread / 32] = sum;
            }
            cta.sync();
            if (thread >= lags) return;
            float sum = 0;
            for (uint32_t warp = 0; warp < warps; warp++) sum += partial[thread][warp];
            sums[cta.block().x * lags + thread] = sum;
        }
    };

    static constexpr Noise sample_at{25};
    Array<float> signal{output.count() / lags * frame, sample_at};
    ctas::Kernel<Body, 32> kernel{{output.get(), signal.get<float4>()},
                                  output.count() / lags,
                                  threads,
                                  lags *warps * sizeof(float)};

    explicit Correlate(double size)
        : Checked(size_t{scaled(4480, size)} * lags, few_samples, 1e-5) {}

    double expected(size_t index) override {
        const size_t first = index / lags * frame, lag = index % lags * lag_step;
        double sum = 0;
        for (size_t i = 0; i < frame; i++)
            sum += double{sample_at(first + i)} * sample_at(first + (i + lag) % frame);
        return sum;
    }
};

} // namespace suite
