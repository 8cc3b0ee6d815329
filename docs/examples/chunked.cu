// A weighted blur whose copies overlap its kernel (docs/transfers.md).
//     nvcc -std=c++17 -O2 chunked.cu $(pkg-config --cflags --libs ctas) -o chunked
#include <ctas/kernel.cuh>
#include <ctas/pipeline.h>

#include <cstdlib>

constexpr uint32_t width = 4096, height = 2048, tile = 16;

struct Blur {
    float *out;
    const float *in, *weights;

    __host__ __device__ float at(uint32_t x, uint32_t y) const {
        const float above = y > 0 ? in[(y - 1) * width + x] : 0;
        const float below = y + 1 < height ? in[(y + 1) * width + x] : 0;
        return weights[0] * above + weights[1] * in[y * width + x] + weights[2] * below;
    }

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint32_t x = cta.block().x * tile + cta.thread().x;
        const uint32_t y = cta.block().y * tile + cta.thread().y;
        out[y * width + x] = at(x, y);
    }
};

static ctas_error error;

static void check(ctas_status status) {
    if (status == CTAS_OK) return;
    std::fprintf(stderr, "%s\n", error.message);
    std::exit(status);
}

static float *on_host(ctas_buffer *buffer, ctas_access access) {
    check(ctas_buffer_on_host(buffer, access, 0, CTAS_ALL, &error));
    return static_cast<float *>(ctas_buffer_host(buffer));
}

static float *device(const ctas_buffer *buffer) {
    return static_cast<float *>(ctas_buffer_device(buffer));
}

int main() {
    constexpr size_t row = width * sizeof(float);
    ctas_runtime *runtime;
    ctas_buffer *in, *out, *weights;
    check(ctas_runtime_open(&runtime, nullptr, &error));
    check(ctas_buffer_open(&in, height * row, &error));
    check(ctas_buffer_open(&out, height * row, &error));
    check(ctas_buffer_open(&weights, 3 * sizeof(float), &error));

    const ctas::Kernel<Blur> kernel{
        {device(out), device(in), device(weights)}, {width / tile, height / tile}, {tile, tile}};
    const ctas_job job = kernel.job("blur");

    // A row of blocks covers `tile` rows of the image, and reads one more on each side.
    const ctas_footprint parts[] = {{in, CTAS_READ, tile * row, 0, width / tile, row, row},
                                    {weights, CTAS_READ},
                                    {out, CTAS_OVERWRITE, tile * row, 0, width / tile}};
    ctas_pipeline *pipeline;
    check(ctas_pipeline_open(&pipeline, runtime, &job, parts, 3, &error));

    size_t wrong = 0;
    for (uint32_t frame = 0; frame < 3; frame++) {
        float *pixels = on_host(in, CTAS_OVERWRITE), *taps = on_host(weights, CTAS_OVERWRITE);
        for (uint32_t i = 0; i < width * height; i++)
            pixels[i] = static_cast<float>((i + frame) % 251);
        for (uint32_t i = 0; i < 3; i++) taps[i] = static_cast<float>(i + frame);

        check(ctas_pipeline_run(pipeline, nullptr, &error));

        const Blur cpu{on_host(out, CTAS_READ), on_host(in, CTAS_READ),
                       on_host(weights, CTAS_READ)};
        for (uint32_t i = 0; i < width * height; i++)
            wrong += cpu.out[i] != cpu.at(i % width, i / width);
        const ctas_pipeline_report report = ctas_pipeline_latest(pipeline);
        std::printf("frame %u: %u chunks on %u streams, %zu wrong pixels\n", frame, report.chunks,
                    report.streams, wrong);
    }

    ctas_pipeline_close(pipeline);
    for (ctas_buffer *buffer : {in, out, weights}) ctas_buffer_close(buffer);
    ctas_runtime_close(runtime);
    return wrong != 0;
}
