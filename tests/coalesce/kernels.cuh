// Awkward kernels and seeded batches of them, for both the emulator and a real GPU. Every thread
// adds to a word of its own, so that a block that runs twice shows.
#pragma once

#include <ctas/coalesce.h>

#include <random>
#include <vector>

namespace awkward {

__host__ __device__ inline uint32_t volume(uint3 size) {
    return size.x * size.y * size.z;
}

__device__ inline uint32_t linear(uint3 at, uint3 size) {
    return at.x + size.x * (at.y + size.y * at.z);
}

__device__ inline uint32_t mix(uint32_t a, uint32_t b) {
    return (a ^ a >> 15) * 0x9e3779b1U + b;
}

struct Data {
    uint32_t *out;
    const uint32_t *in;  // an earlier kernel's `out`, or null
    uint32_t in_threads; // if not 0, that kernel's block size, and its block is read backwards

    template <class Cta> __device__ uint32_t first(const Cta &cta) const {
        const uint32_t b = linear(cta.block(), cta.grid()), t = linear(cta.thread(), cta.threads());
        if (in == nullptr) return mix(b, t);
        if (in_threads == 0) return in[b * volume(cta.threads()) + t];
        return in[b * in_threads + in_threads - 1 - t % in_threads];
    }

    template <class Cta> __device__ void finish(const Cta &cta, uint32_t value) const {
        out[linear(cta.block(), cta.grid()) * volume(cta.threads()) +
            linear(cta.thread(), cta.threads())] += value;
    }
};

// Depends on every index and size.
struct Stamp : Data {
    template <class Cta> __device__ void operator()(const Cta &cta) const {
        uint32_t value = first(cta);
        const uint3 seen[] = {cta.block(), cta.grid(), cta.thread(), cta.threads()};
        for (const uint3 each : seen) value = mix(mix(mix(value, each.x), each.y), each.z);
        finish(cta, value);
    }
};

// Passes values round the block in dynamic shared memory, a word a thread. No barrier follows the
// last read, and some threads return before it. With `Early`, single threads and a whole warp also
// return while the others have barriers to come.
template <bool Early> struct Relay : Data {
    template <class Cta> __device__ void operator()(const Cta &cta) const {
        uint32_t *slots = static_cast<uint32_t *>(cta.shared());
        const uint32_t t = linear(cta.thread(), cta.threads()), n = volume(cta.threads());
        const uint32_t rounds = 1 + linear(cta.block(), cta.grid()) % 3;
        uint32_t value = first(cta);
        for (uint32_t round = 0; round < rounds; round++) {
            if (round > 0) cta.sync();
            slots[t] = value;
            if (Early && (t % 7 == round + 2 || (t / 32 == 1 && round == 1))) break;
            cta.sync();
            if (round + 1 == rounds && t % 5 == 0) return finish(cta, ~value);
            value = mix(value, slots[(t + 37) % n]);
        }
        finish(cta, value);
    }
};

// Sums the block with shuffles that name all 32 lanes, even in a partial warp, and static shared
// memory.
struct Sum : Data {
    template <class Cta> __device__ void operator()(const Cta &cta) const {
        __shared__ uint32_t of_warp[32];
        const uint32_t t = linear(cta.thread(), cta.threads()), n = volume(cta.threads());
        uint32_t sum = first(cta);
        for (uint32_t step = 16; step > 0; step /= 2) {
            const uint32_t other = __shfl_down_sync(~0U, sum, step);
            if (t % 32 + step < 32 && t + step < n) sum += other;
        }
        const uint32_t lanes = __ballot_sync(~0U, 1);
        if (t % 32 == 0) of_warp[t / 32] = sum;
        cta.sync();
        sum = lanes;
        for (uint32_t warp = 0; warp * 32 < n; warp++) sum = mix(sum, of_warp[warp]);
        finish(cta, sum);
    }
};

struct Shape {
    dim3 grid, block;
    int source = -1; // the kernel whose output it reads
    ctas_reach reach = CTAS_PER_THREAD;

    uint32_t words() const {
        return volume(grid) * volume(block);
    }
    uint32_t shared_bytes() const {
        return volume(block) * sizeof(uint32_t);
    }
};

using Shapes = std::vector<Shape>;

inline Data data_of(const Shapes &shapes, size_t k, const std::vector<uint32_t *> &outputs) {
    const Shape &shape = shapes[k];
    if (shape.source < 0) return {outputs[k], nullptr, 0};
    return {outputs[k], outputs[shape.source],
            shape.reach == CTAS_PER_BLOCK ? volume(shapes[shape.source].block) : 0};
}

// In every third batch some kernels read an earlier one's output.
inline Shapes random_shapes(uint32_t seed, size_t count, uint32_t most_blocks,
                            uint32_t most_threads) {
    std::mt19937 random(seed);
    const auto up_to = [&](uint32_t most) { return static_cast<uint32_t>(1 + random() % most); };
    const auto size = [&](uint32_t most) {
        const uint32_t dimensions = up_to(3);
        const uint32_t z = dimensions > 2 ? up_to(2) : 1, y = dimensions > 1 ? up_to(3) : 1;
        return dim3(up_to(most / y / z), y, z);
    };
    Shapes shapes;
    for (size_t k = 0; k < count; k++) {
        Shape shape{size(most_blocks), size(most_threads)};
        if (up_to(4) == 1) shape.block = 32 * up_to(most_threads / 32);
        if (seed % 3 == 0 && k > 0 && up_to(3) > 1) {
            shape.source = static_cast<int>(up_to(k)) - 1;
            shape.reach = up_to(2) == 1 ? CTAS_PER_THREAD : CTAS_PER_BLOCK;
            shape.grid = shapes[shape.source].grid;
            if (shape.reach == CTAS_PER_THREAD) shape.block = shapes[shape.source].block;
        }
        shapes.push_back(shape);
    }
    return shapes;
}

} // namespace awkward
