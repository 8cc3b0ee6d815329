// Kernels that are bound by arithmetic.
#pragma once

#include "problem.cuh"

namespace suite {

// A Chebyshev series of 512 terms at many points, by Clenshaw's recurrence.
struct Chebyshev : Checked {
    static constexpr uint32_t threads = 128, points = 4, terms = 512;

    struct Body {
        float4 *values;
        const float4 *xs;
        float coefficient[terms];

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const uint32_t i = cta.block().x * threads + cta.thread().x;
            const float4 x = __ldg(xs + i);
            const float twice[points] = {2 * x.x, 2 * x.y, 2 * x.z, 2 * x.w};
            float b[points] = {}, older[points] = {};
#pragma unroll 32
            for (int k = terms - 1; k >= 0; k--) {
#pragma unroll
                for (uint32_t p = 0; p < points; p++) {
                    const float next = fmaf(twice[p], b[p], coefficient[k] - older[p]);
                    older[p] = b[p];
                    b[p] = next;
                }
            }
            values[i] = {b[0] - x.x * older[0], b[1] - x.y * older[1], b[2] - x.z * older[2],
                         b[3] - x.w * older[3]};
        }
    };

    static constexpr Noise x_at{10};
    Array<float> xs{output.count(), x_at};
    ctas::Kernel<Body, 32> kernel{
        {output.get<float4>(), xs.get<float4>(), {}}, output.count() / points / threads, threads};

    explicit Chebyshev(double size)
        : Checked(size_t{scaled(20480, size)} * threads * points, few_samples, 1e-3) {
        for (uint32_t k = 0; k < terms; k++)
            kernel.body.coefficient[k] = (Noise{11}(k)-0.5F) / static_cast<float>(k + 1);
    }

    double expected(size_t i) override {
        const double angle = std::acos(double{x_at(i)});
        double sum = 0;
        for (uint32_t k = 0; k < terms; k++)
            sum += kernel.body.coefficient[k] * std::cos(k * angle);
        return sum;
    }
};

// The pull of 512 masses on many particles, with the masses staged in shared memory.
struct Nbody : Checked {
    static constexpr uint32_t threads = 256, masses = 512;
    static constexpr float softening = 0.01F;

    struct Body {
        float4 *pulls;                     // the potential is in w
        const float4 *particles, *sources; // a source's mass is in w

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            float4 *tile = static_cast<float4 *>(cta.shared());
            const uint32_t i = cta.block().x * threads + cta.thread().x;
            const float4 me = __ldg(particles + i);
            float4 pull = {};
            for (uint32_t first = 0; first < masses; first += threads) {
                if (first > 0) cta.sync();
                tile[cta.thread().x] = __ldg(sources + first + cta.thread().x);
                cta.sync();
#pragma unroll 8
                for (uint32_t j = 0; j < threads; j++) {
                    const float4 s = tile[j];
                    const float x = s.x - me.x, y = s.y - me.y, z = s.z - me.z;
                    const float near = rsqrtf(softening + x * x + y * y + z * z);
                    const float potential = s.w * near, force = potential * near * near;
                    pull = {pull.x + force * x, pull.y + force * y, pull.z + force * z,
                            pull.w + potential};
                }
            }
            pulls[i] = pull;
        }
    };

    static constexpr Noise particle_at{12}, source_at{13};
    Array<float> particles{output.count(), particle_at}, sources{masses * 4, source_at};
    ctas::Kernel<Body, 40> kernel{
        {output.get<float4>(), particles.get<float4>(), sources.get<float4>()},
        output.count() / 4 / threads,
        threads,
        threads * sizeof(float4)};

    explicit Nbody(double size)
        : Checked(size_t{scaled(6400, size)} * threads * 4, few_samples, 2e-3) {}

    double expected(size_t index) override {
        const size_t part = index % 4;
        double sum = 0;
        for (size_t j = 0; j < masses; j++) {
            double apart[3], squared = softening;
            for (size_t axis = 0; axis < 3; axis++) {
                apart[axis] = source_at(4 * j + axis) - particle_at(index - part + axis);
                squared += apart[axis] * apart[axis];
            }
            const double potential = source_at(4 * j + 3) / std::sqrt(squared);
            sum += part == 3 ? potential : potential * apart[part] / squared;
        }
        return sum;
    }
};

// C = A'B in tiles of 64 by 64, with 4 by 4 results in each thread. A and B are stored by rows of
// k.
struct Matmul : Checked {
    static constexpr uint32_t side = 16, tile = 4 * side, depth = 256, columns = 4096;

    struct Body {
        float4 *c;
        const float4 *a, *b;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            auto *a_tile = static_cast<float4(*)[side]>(cta.shared());
            auto *b_tile = a_tile + side;
            const uint32_t x = cta.thread().x, y = cta.thread().y;
            float4 sum[4] = {};
#pragma unroll 1
            for (uint32_t first = 0; first < depth; first += side) {
                const float4 a_part =
                    __ldg(a + ((first + y) * cta.grid().y + cta.block().y) * side + x);
                const float4 b_part =
                    __ldg(b + (first + y) * (columns / 4) + cta.block().x * side + x);
                cta.sync();
                a_tile[y][x] = a_part;
                b_tile[y][x] = b_part;
                cta.sync();
#pragma unroll
                for (uint32_t k = 0; k < side; k++) {
                    const float4 u = a_tile[k][y], v = b_tile[k][x];
                    const float by[] = {u.x, u.y, u.z, u.w};
#pragma unroll
                    for (int r = 0; r < 4; r++)
                        sum[r] = {sum[r].x + by[r] * v.x, sum[r].y + by[r] * v.y,
                                  sum[r].z + by[r] * v.z, sum[r].w + by[r] * v.w};
                }
            }
#pragma unroll
            for (uint32_t r = 0; r < 4; r++)
                c[(cta.block().y * tile + 4 * y + r) * (columns / 4) + cta.block().x * side + x] =
                    sum[r];
        }
    };

    static constexpr Noise a_at{14}, b_at{15};
    size_t rows = output.count() / columns;
    Array<float> a{depth * rows, a_at}, b{depth * columns, b_at};
    ctas::Kernel<Body, 64> kernel{{output.get<float4>(), a.get<float4>(), b.get<float4>()},
                                  dim3(columns / tile, rows / tile),
                                  dim3(side, side),
                                  2 * side *side * sizeof(float4)};

    explicit Matmul(double size)
        : Checked(size_t{scaled(100, size)} * tile * columns, many_samples / 4, 1e-5) {}

    double expected(size_t index) override {
        double sum = 0;
        for (size_t k = 0; k < depth; k++)
            sum += double{a_at(k * rows + index / columns)} * b_at(k * columns + index % columns);
        return sum;
    }
};

} // namespace suite
