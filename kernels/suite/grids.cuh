// Kernels over arrays of two and three dimensions.
#pragma once

#include "problem.cuh"

namespace suite {

// One step of heat flow on a 7-point stencil. Each thread walks 16 cells along z. The input has a
// plane of padding at each end, and rows and planes run on into their neighbours.
struct Stencil : Checked {
    static constexpr int side = 512, plane = side * side, wide = 64, tall = 4, deep = 16;

    struct Body {
        float *next;
        const float *cells;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t first = cta.block().z * deep * plane +
                                   (cta.block().y * tall + cta.thread().y) * side +
                                   cta.block().x * wide + cta.thread().x;

            float below = __ldg(cells + first), here = __ldg(cells + plane + first);
#pragma unroll 4
            for (int z = 0; z < deep; z++) {
                // Stepping one pointer instead sends the compiler of CUDA 13.0 into an endless
                // loop.
                const float *at = cells + plane + (first + z * plane);
                const float above = __ldg(at + plane);
                const float around =
                    __ldg(at - 1) + __ldg(at + 1) + __ldg(at - side) + __ldg(at + side);
                next[first + z * plane] = 0.4F * here + 0.1F * (around + below + above);
                below = here;
                here = above;
            }
        }
    };

    static constexpr Noise cell_at{16};
    Array<float> cells{output.count() + 2 * plane, cell_at};
    ctas::Kernel<Body, 32> kernel{{output.get(), cells.get()},
                                  dim3(side / wide, side / tall, output.count() / plane / deep),
                                  dim3(wide, tall)};

    explicit Stencil(double size)
        : Checked(size_t{scaled(20, size)} * deep * plane, many_samples, 1e-6) {}

    double expected(size_t index) override {
        const size_t i = index + plane;
        double sum = 0.4 * cell_at(i);
        for (const int step : {1, side, plane})
            sum += 0.1 * cell_at(i - step) + 0.1 * cell_at(i + step);
        return sum;
    }
};

// A matrix of 8,192 columns, transposed through padded tiles of 32 by 32, four to a block.
struct Transpose : Checked {
    static constexpr uint32_t columns = 8192, side = 32, tall = 8, tiles = 4;

    struct Body {
        float *turned;
        const float *matrix;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            auto *tile = static_cast<float(*)[side + 1]>(cta.shared());
            const uint32_t x = cta.thread().x, y = cta.thread().y;
            const uint32_t rows = cta.grid().y * tiles * side, left = cta.block().x * side;
#pragma unroll 1
            for (uint32_t t = 0; t < tiles; t++) {
                const uint32_t top = (cta.block().y * tiles + t) * side;
                if (t > 0) cta.sync();
#pragma unroll
                for (uint32_t r = 0; r < side; r += tall)
                    tile[y + r][x] = __ldg(matrix + (top + y + r) * columns + left + x);
                cta.sync();
#pragma unroll
                for (uint32_t r = 0; r < side; r += tall)
                    turned[(left + y + r) * rows + top + x] = tile[x][y + r];
            }
        }
    };

    static constexpr Noise cell_at{17};
    size_t rows = output.count() / columns;
    Array<float> matrix{output.count(), cell_at};
    ctas::Kernel<Body, 32> kernel{{output.get(), matrix.get()},
                                  dim3(columns / side, rows / side / tiles),
                                  dim3(side, tall),
                                  side *(side + 1) * sizeof(float)};

    explicit Transpose(double size)
        : Checked(size_t{scaled(95, size)} * tiles * side * columns, many_samples, 0) {}

    double expected(size_t index) override {
        return cell_at(index % rows * columns + index / rows);
    }
};

} // namespace suite
