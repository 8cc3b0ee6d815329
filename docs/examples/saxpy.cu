// A kernel of your own, made ready for `ctas gpu check` and `ctas gpu capture` (docs/suite.md).
#include <ctas/kernel.cuh>

#include <vector>

struct Saxpy {
    struct Body {
        float a, *y;
        const float *x;

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const size_t first = size_t{cta.block().x} * 2048; // not blockIdx
            for (size_t i = cta.thread().x; i < 2048; i += cta.threads().x)
                y[first + i] += a * x[first + i];
        }
    };

    ctas::Kernel<Body> kernel;
    size_t count;
    float *memory = nullptr; // x, then y

    explicit Saxpy(double size) {
        kernel.grid = static_cast<unsigned>(8192 * size);
        kernel.block = 256;
        count = size_t{kernel.grid.x} * 2048;
        ctas::require(cudaMalloc(&memory, 2 * count * sizeof(float)), "allocate x and y");
        kernel.body = {2, memory + count, memory};
    }

    ~Saxpy() {
        cudaFree(memory);
    }

    // Four bytes of 0x3f are the float 0.747.
    void reset() {
        ctas::require(cudaMemset(memory, 0x3f, 2 * count * sizeof(float)), "reset");
    }

    void check() {
        std::vector<float> y(count);
        ctas::require(cudaMemcpy(y.data(), kernel.body.y, count * sizeof(float), cudaMemcpyDefault),
                      "read y");
        for (size_t i = 0; i < count; i++)
            if (y[i] < 2.24F || y[i] > 2.25F)
                throw std::runtime_error("y[" + std::to_string(i) + "] is wrong");
    }
};

CTAS_KERNELS(ctas::entry<Saxpy>("saxpy"));
