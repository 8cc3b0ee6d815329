// Kernels over compressed sparse rows.
#pragma once

#include "problem.cuh"

namespace suite {

// Rows of `mean` entries, give or take a half, whose columns lie in a band to the right of the row.
struct Pattern {
    uint32_t mean, band;

    struct Start {
        uint32_t mean;
        __host__ __device__ uint32_t operator()(size_t row) const {
            return static_cast<uint32_t>(row) * mean + Bits{18}(row) % (mean / 2);
        }
    };

    struct Column {
        uint32_t mean, band;
        __host__ __device__ uint32_t operator()(size_t entry) const {
            return static_cast<uint32_t>(entry / mean) + Bits{19}(entry) % band;
        }
    };

    constexpr Start start() const {
        return {mean};
    }
    constexpr Column column() const {
        return {mean, band};
    }
    size_t entries(size_t rows) const {
        return (rows + 1) * mean;
    }
    size_t columns(size_t rows) const {
        return rows + band;
    }
};

// y = Ax with a thread for each row. A warp's rows share cache lines only from one step to the
// next.
struct Spmv : Checked {
    static constexpr uint32_t threads = 128;

    struct Body {
        float *y;
        const uint32_t *starts, *columns;
        const float *values, *x;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t row = cta.block().x * threads + cta.thread().x;
            float sum = 0;
#pragma unroll 4
            for (uint32_t i = __ldg(starts + row), end = __ldg(starts + row + 1); i < end; i++)
                sum += __ldg(values + i) * __ldg(x + __ldg(columns + i));
            y[row] = sum;
        }
    };

    static constexpr Pattern pattern{32, 512};
    static constexpr Noise value_at{20}, x_at{21};
    size_t rows = output.count();
    Array<uint32_t> starts{rows + 1, pattern.start()},
        columns{pattern.entries(rows), pattern.column()};
    Array<float> values{pattern.entries(rows), value_at}, x{pattern.columns(rows), x_at};
    ctas::Kernel<Body, 32> kernel{
        {output.get(), starts.get(), columns.get(), values.get(), x.get()},
        rows / threads,
        threads};

    explicit Spmv(double size)
        : Checked(size_t{scaled(10240, size)} * threads, many_samples / 4, 1e-5) {}

    double expected(size_t row) override {
        double sum = 0;
        for (size_t i = pattern.start()(row); i < pattern.start()(row + 1); i++)
            sum += double{value_at(i)} * x_at(pattern.column()(i));
        return sum;
    }
};

// One step of PageRank: eight lanes gather the shares that a vertex's neighbours send it.
struct Pagerank : Checked {
    static constexpr uint32_t threads = 192, lanes = 8, rounds = 8;
    static constexpr uint32_t per_round = threads / lanes, per_block = per_round * rounds;
    static constexpr float damping = 0.85F;

    struct Body {
        float *ranks;
        const uint32_t *starts, *neighbours;
        const float *shares; // a vertex's rank over its out-degree

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t lane = cta.thread().x % lanes;
            uint32_t vertex = cta.block().x * per_block + cta.thread().x / lanes;
#pragma unroll 1
            for (uint32_t round = 0; round < rounds; round++, vertex += per_round) {
                const uint32_t end = __ldg(starts + vertex + 1);
                float sum = 0;
#pragma unroll 1
                for (uint32_t i = __ldg(starts + vertex) + lane; i < end; i += lanes)
                    sum += __ldg(shares + __ldg(neighbours + i));
                sum = warp_sum(sum, lanes);
                if (lane == 0) ranks[vertex] = 1 - damping + damping * sum;
            }
        }
    };

    static constexpr Pattern pattern{16, 1 << 20};
    static constexpr Noise share_at{22};
    size_t vertices = output.count();
    Array<uint32_t> starts{vertices + 1, pattern.start()};
    Array<uint32_t> neighbours{pattern.entries(vertices), pattern.column()};
    Array<float> shares{pattern.columns(vertices), share_at};
    ctas::Kernel<Body, 32> kernel{{output.get(), starts.get(), neighbours.get(), shares.get()},
                                  vertices / per_block,
                                  threads};

    explicit Pagerank(double size)
        : Checked(size_t{scaled(12800, size)} * per_block, many_samples / 4, 1e-5) {}

    double expected(size_t vertex) override {
        double sum = 0;
        for (size_t i = pattern.start()(vertex); i < pattern.start()(vertex + 1); i++)
            sum += share_at(pattern.column()(i));
        return 1 - damping + damping * sum;
    }
};

} // namespace suite
