// Two kernels of a time step, run through the ctas runtime (docs/runtime.md).
//
//     ./share [KEY=VALUE]...    # for ctas_runtime_set; also steps=N
//
// Both update their data in place, so a block that ran twice, or never, would show at the end.
#include <ctas/kernel.cuh>
#include <ctas/runtime.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <vector>

// Bound by memory: a 3-D field relaxes toward a target.
struct Relax {
    float4 *field;
    const float4 *target;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const uint3 block = cta.block(), grid = cta.grid(); // blockIdx and gridDim
        const size_t tile = block.x + grid.x * (block.y + grid.y * block.z);
        const size_t first = tile * 1024 + cta.thread().y * 64 + cta.thread().x;
        for (size_t i = first; i < first + 1024; i += 256) {
            const float4 f = field[i], t = target[i];
            field[i] = {f.x + (t.x - f.x) / 64, f.y + (t.y - f.y) / 64, f.z + (t.z - f.z) / 64,
                        f.w + (t.w - f.w) / 64};
        }
    }
};

// Bound by arithmetic: each particle feels every source, and those are staged in shared memory.
struct Pull {
    float *speeds;
    const float2 *sources;
    unsigned source_count;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        auto *staged = static_cast<float2 *>(cta.shared()); // extern __shared__
        for (unsigned i = cta.thread().x; i < source_count; i += cta.threads().x)
            staged[i] = sources[i];
        cta.sync(); // __syncthreads()
        const unsigned particle = cta.block().x * cta.threads().x + cta.thread().x;
        float force = 0;
#pragma unroll 8
        for (unsigned i = 0; i < source_count; i++) {
            const float apart = fmaf(static_cast<float>(particle), -1e-6F, staged[i].x);
            force = fmaf(staged[i].y * apart, rsqrtf(fmaf(apart, apart, 0.01F)), force);
        }
        speeds[particle] += force;
    }
};

constexpr size_t cells = size_t{32} * 32 * 20 * 4096, particles = 12800 * 128, sources = 512;

static float *on_device(size_t count, float step) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++) values[i] = static_cast<float>(i % 1000) * step;
    float *copy = nullptr;
    ctas::require(cudaMalloc(&copy, count * sizeof(float)), "allocate");
    ctas::require(cudaMemcpy(copy, values.data(), count * sizeof(float), cudaMemcpyDefault),
                  "copy in");
    return copy;
}

struct World {
    float *field = on_device(cells, 0), *target = on_device(cells, 1);
    float *speeds = on_device(particles, 0), *masses = on_device(2 * sources, 0.001F);
    ctas::Kernel<Relax, 32> relax{
        {reinterpret_cast<float4 *>(field), reinterpret_cast<float4 *>(target)},
        dim3(32, 32, 20),
        dim3(64, 4)};
    ctas::Kernel<Pull, 32> pull{{speeds, reinterpret_cast<float2 *>(masses), sources},
                                particles / 128,
                                128,
                                sources * sizeof(float2)};

    ~World() {
        for (float *array : {field, target, speeds, masses}) cudaFree(array);
    }

    std::vector<float> state() const {
        std::vector<float> all(cells + particles);
        ctas::require(cudaMemcpy(all.data(), field, cells * sizeof(float), cudaMemcpyDefault),
                      "copy out");
        ctas::require(cudaMemcpy(&all[cells], speeds, particles * sizeof(float), cudaMemcpyDefault),
                      "copy out");
        return all;
    }
};

template <class Step> static double milliseconds(int steps, Step step) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < steps; i++) step();
    ctas::require(cudaDeviceSynchronize(), "run the steps");
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

static bool compare(ctas_runtime *runtime, int steps) {
    const World before, after;
    const double plain_ms = milliseconds(steps, [&] {
        before.relax.launch();
        before.pull.launch();
    });

    const ctas_job jobs[] = {after.relax.job("relax"), after.pull.job("pull")};
    const double planned_ms = milliseconds(steps, [&] {
        ctas_error error;
        if (ctas_runtime_run(runtime, jobs, 2, nullptr, &error) != CTAS_OK)
            throw std::runtime_error(error.message);
    });

    const bool same = before.state() == after.state();
    std::printf("%d steps: %.1f ms in turn, %.1f ms by \"%s\", learning included; results %s\n",
                steps, plain_ms, planned_ms, ctas_runtime_latest(runtime).plan,
                same ? "equal" : "DIFFER");
    return same;
}

int main(int argc, char **argv) {
    ctas_runtime *runtime = nullptr;
    ctas_error error;
    ctas_status status = ctas_runtime_open(&runtime, nullptr, &error);
    int steps = 1000;
    for (int i = 1; i < argc && status == CTAS_OK; i++) {
        const std::string key(argv[i], std::strcspn(argv[i], "="));
        const char *value = argv[i] + key.size() + (argv[i][key.size()] != '\0');
        if (key == "steps")
            steps = std::atoi(value);
        else
            status = ctas_runtime_set(runtime, key.c_str(), value, &error);
    }
    if (status == CTAS_OK)
        status = ctas::guarded(&error, [&] {
            if (!compare(runtime, steps)) throw std::runtime_error("the results differ");
        });
    if (status != CTAS_OK) std::fprintf(stderr, "share: %s\n", error.message);
    ctas_runtime_close(runtime);
    return status;
}
