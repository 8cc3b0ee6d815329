// What the suite's problems share: inputs that are functions of their index, so that the CPU
// reference needs no copy of them, and an output that is checked against that reference.
#pragma once

#include <ctas/buffer.h>
#include <ctas/kernel.cuh>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

namespace suite {

constexpr unsigned whole_warp = 0xffffffff;

// 32 well-mixed bits, a different sequence for each seed.
struct Bits {
    uint32_t seed;

    __host__ __device__ uint32_t operator()(size_t index) const {
        uint32_t x = static_cast<uint32_t>(index) * 0x9e3779b1U + seed * 0x632be5abU;
        x = (x ^ x >> 16) * 0x85ebca6bU;
        x = (x ^ x >> 13) * 0xc2b2ae35U;
        return x ^ x >> 16;
    }
};

// Uniform in [0, 1), and exactly the same on the host and the device.
struct Noise {
    uint32_t seed;

    __host__ __device__ float operator()(size_t index) const {
        return static_cast<float>(Bits{seed}(index) >> 8) * 0x1p-24F;
    }
};

inline uint32_t scaled(uint32_t count, double size) {
    return static_cast<uint32_t>(std::max(1L, std::lround(count * size)));
}

constexpr unsigned sweep_blocks = 2048, sweep_threads = 256;

template <class T, class Source> __global__ void fill(T *items, size_t count, Source source) {
    for (size_t i = blockIdx.x * sweep_threads + threadIdx.x; i < count;
         i += sweep_blocks * sweep_threads)
        items[i] = source(i);
}

// On the device alone: the inputs and outputs are too large to pin a copy of.
template <class T> class Array {
  public:
    explicit Array(size_t count) : count_(count) {
        ctas::require(cudaMalloc(&items_, count * sizeof(T)), "allocate memory on the GPU");
    }

    template <class Source> Array(size_t count, Source source) : Array(count) {
        fill<<<sweep_blocks, sweep_threads>>>(items_, count, source);
        ctas::require(cudaGetLastError(), "fill an array");
    }

    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;
    ~Array() {
        cudaFree(items_);
    }

    size_t count() const {
        return count_;
    }
    template <class As = T> As *get() const {
        return reinterpret_cast<As *>(items_);
    }

    void set_bytes(int byte) {
        ctas::require(cudaMemset(items_, byte, count_ * sizeof(T)), "clear an array");
    }

    std::vector<T> to_host() const {
        std::vector<T> copy(count_);
        ctas::require(cudaMemcpy(copy.data(), items_, count_ * sizeof(T), cudaMemcpyDeviceToHost),
                      "copy an array from the GPU");
        return copy;
    }

  private:
    size_t count_;
    T *items_ = nullptr;
};

// Makes a call of the library, and throws its error.
template <class Call, class... Arguments> void insist(Call call, Arguments... arguments) {
    ctas_error error;
    if (call(arguments..., &error) != CTAS_OK) throw std::runtime_error(error.message);
}

// An array that the host and the device both use.
template <class T> class Mirrored {
  public:
    explicit Mirrored(size_t count) {
        ctas_buffer *opened = nullptr;
        insist(ctas_buffer_open, &opened, count * sizeof(T));
        buffer_.reset(opened);
    }

    size_t count() const {
        return ctas_buffer_size(buffer_.get()) / sizeof(T);
    }
    T *on_host(ctas_access access) {
        insist(ctas_buffer_on_host, buffer_.get(), access, 0, CTAS_ALL);
        return static_cast<T *>(ctas_buffer_host(buffer_.get()));
    }
    T *on_device(ctas_access access, cudaStream_t stream = nullptr) {
        insist(ctas_buffer_on_device, buffer_.get(), access, 0, CTAS_ALL, stream);
        return static_cast<T *>(ctas_buffer_device(buffer_.get()));
    }

  private:
    std::unique_ptr<ctas_buffer, void (*)(ctas_buffer *)> buffer_{nullptr, ctas_buffer_close};
};

// A reset fills the output with NaN. The check wants every element overwritten, and about `samples`
// of them, evenly spaced, within `tolerance` times the larger of 1 and the CPU's value.
class Checked {
  public:
    void reset() {
        output.set_bytes(0xff);
    }
    void check();

  protected:
    Checked(size_t count, size_t samples, double tolerance);
    virtual ~Checked() = default;
    virtual double expected(size_t index) = 0;

    Array<float> output;

  private:
    size_t stride_;
    double tolerance_;
    Mirrored<float> samples_;
    Mirrored<unsigned long long> first_unwritten_;
    std::vector<double> reference_; // worked out by the first check
};

constexpr size_t many_samples = 65536, few_samples = 2048;

__device__ inline float warp_sum(float value, int lanes = 32) {
    for (int step = lanes / 2; step > 0; step /= 2)
        value += __shfl_xor_sync(whole_warp, value, step);
    return value;
}

} // namespace suite
