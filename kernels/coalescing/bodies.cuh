// The kernels of `ctas gpu bench coalescing`. They know nothing of coalescing.
#pragma once

#include <cstdint>

namespace coalescing {

template <class Cta> __device__ uint32_t global_thread(const Cta &cta) {
    return cta.block().x * cta.threads().x + cta.thread().x;
}

// Eight different functions of a few instructions, which keep [0, 1] within itself.
template <int Which> __device__ float light_function(float x) {
    if (Which == 0) return 0.75F * x;
    if (Which == 1) return fmaf(x, 0.5F, 0.25F);
    if (Which == 2) return x * x;
    if (Which == 3) return sqrtf(x);
    if (Which == 4) return fminf(fmaxf(x, 0.1F), 0.9F);
    if (Which == 5) return __expf(-x);
    if (Which == 6) return fabsf(x - 0.5F);
    return 1 / (1 + x);
}

struct Arrays {
    const float *in;
    float *out;
    uint32_t count;
};

template <int Which> struct Light : Arrays {
    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t i = global_thread(cta);
        if (i < count) out[i] = light_function<Which>(in[i]);
    }
};

// Each block's sum of a light function: a word out for many in. Blocks are of whole warps.
template <int Which> struct Statistic : Arrays {
    static constexpr uint32_t items_per_thread = 8;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        __shared__ float of_warp[32];
        const uint32_t t = cta.thread().x, threads = cta.threads().x;
        float sum = 0;
#pragma unroll
        for (uint32_t item = 0; item < items_per_thread; item++) {
            const uint32_t i = (cta.block().x * items_per_thread + item) * threads + t;
            sum = __fadd_rn(sum, light_function<Which>(in[min(i, count - 1)]));
        }
        for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
        if (t % 32 == 0) of_warp[t / 32] = sum;
        cta.sync();
        if (t != 0) return;
        for (uint32_t warp = 1; warp < threads / 32; warp++) sum += of_warp[warp];
        out[cta.block().x] = sum;
    }
};

// The distance from each record's latitude and longitude to one place, which is the work of the
// nearest-neighbour search in Rodinia.
struct Neighbour : Arrays {
    float2 place;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t i = global_thread(cta);
        if (i >= count) return;
        const float2 record = reinterpret_cast<const float2 *>(in)[i];
        const float north = record.x - place.x, east = record.y - place.y;
        out[i] = sqrtf(fmaf(north, north, east * east));
    }
};

// Four chains of multiply-adds.
struct Arithmetic : Arrays {
    uint32_t rounds; // a multiple of 32

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t i = global_thread(cta);
        const float x = in[i];
        float chains[4] = {0, 0.25F, 0.5F, 0.75F};
        for (uint32_t round = 0; round < rounds; round += 32) {
#pragma unroll
            for (int step = 0; step < 32; step++)
                for (float &chain : chains) chain = fmaf(chain, x, 0.125F);
        }
        out[i] = (chains[0] + chains[1]) + (chains[2] + chains[3]);
    }
};

// Scales an array, 64 bytes to a thread.
struct Stream : Arrays {
    static constexpr uint32_t quads = 4, items_per_thread = 4 * quads;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t first = cta.block().x * cta.threads().x * quads + cta.thread().x;
        float4 held[quads];
        for (uint32_t q = 0; q < quads; q++)
            held[q] = reinterpret_cast<const float4 *>(in)[first + q * cta.threads().x];
        for (uint32_t q = 0; q < quads; q++)
            reinterpret_cast<float4 *>(out)[first + q * cta.threads().x] = {
                held[q].x / 2, held[q].y / 2, held[q].z / 2, held[q].w / 2};
    }
};

// Of a square of side `count`, through a tile in dynamic shared memory, with blocks 32 wide.
struct Transpose : Arrays {
    static constexpr uint32_t side = 32, shared_bytes = side * (side + 1) * sizeof(float);

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        auto *tile = static_cast<float(*)[side + 1]>(cta.shared());
        const uint32_t x = cta.thread().x, left = cta.block().x * side, top = cta.block().y * side;
        for (uint32_t y = cta.thread().y; y < side; y += cta.threads().y)
            tile[y][x] = in[(top + y) * count + left + x];
        cta.sync();
        for (uint32_t y = cta.thread().y; y < side; y += cta.threads().y)
            out[(left + y) * count + top + x] = tile[x][y];
    }
};

} // namespace coalescing
