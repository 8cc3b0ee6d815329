// Three kernels in one launch: x goes to the GPU once, and what passes between them stays there
// (docs/coalescing.md).
#include <ctas/coalesce.cuh>

constexpr unsigned blocks = 256, threads = 128, count = blocks * threads;

struct Scale {
    const float *in;
    float *out, factor;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        const unsigned i = cta.block().x * cta.threads().x + cta.thread().x;
        out[i] = factor * in[i];
    }
};

// Reverses each block's part, through shared memory.
struct Mirror {
    const float *in;
    float *out;

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        float *tile = static_cast<float *>(cta.shared());
        const unsigned t = cta.thread().x, first = cta.block().x * cta.threads().x;
        tile[t] = in[first + t];
        cta.sync();
        out[first + t] = tile[cta.threads().x - 1 - t];
    }
};

static ctas_error error;

static void check(ctas_status status) {
    if (status != CTAS_OK) throw std::runtime_error(error.message);
}

static float *device(ctas_buffer *buffer) {
    return static_cast<float *>(ctas_buffer_device(buffer));
}

static float *host(ctas_buffer *buffer, ctas_access access) {
    check(ctas_buffer_on_host(buffer, access, 0, CTAS_ALL, &error));
    return static_cast<float *>(ctas_buffer_host(buffer));
}

int main() try {
    ctas_buffer *x, *t, *y, *z;
    for (ctas_buffer **buffer : {&x, &t, &y, &z})
        check(ctas_buffer_open(buffer, count * sizeof(float), &error));
    float *input = host(x, CTAS_OVERWRITE);
    for (unsigned i = 0; i < count; i++) input[i] = static_cast<float>(i);

    ctas::Kernel<Scale> twice{{device(x), device(t), 2}, blocks, threads};
    ctas::Kernel<Mirror> mirror{{device(t), device(y)}, blocks, threads, threads * sizeof(float)};
    ctas::Kernel<Scale> halve{{device(x), device(z), 0.5F}, blocks / 2, threads * 2};

    auto all = ctas::coalesce(ctas::step(twice).reads(x).overwrites(t, CTAS_PER_THREAD),
                              ctas::step(mirror).reads(t, CTAS_PER_BLOCK).overwrites(y),
                              ctas::step(halve).reads(x).overwrites(z));
    all.launch();

    const float y0 = host(y, CTAS_READ)[0], z9 = host(z, CTAS_READ)[9];
    std::printf("%s: y[0] = %g, z[9] = %g\n", ctas_coalesce_method_name(all.plan().method), y0, z9);
    std::printf("copies of x: %d, of t: %d\n", static_cast<int>(ctas_buffer_traffic(x).copies),
                static_cast<int>(ctas_buffer_traffic(t).copies));
    try {
        all.use(CTAS_THREAD_LEVEL);
    } catch (const ctas::Coalesced::Refusal &refusal) {
        std::printf("not at thread level: %s\n", refusal.what());
    }
    for (ctas_buffer *buffer : {x, t, y, z}) ctas_buffer_close(buffer);
    return y0 == 254 && z9 == 4.5F ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
