// The suite's jobs that move data: see transfer.h.
#include "../transfer.h"
#include "problem.cuh"

#include <future>

namespace suite {
namespace {

struct Transfer {
    static constexpr uint32_t threads = 256, at_once = 4;

    struct Body {
        transfer_spec spec;

        __device__ uint32_t sum_around(size_t i) const {
            const size_t words = size_t{spec.blocks} * TRANSFER_BLOCK_WORDS;
            return spec.in[i] + (i >= spec.reach ? spec.in[i - spec.reach] : 0) +
                   (i + spec.reach < words ? spec.in[i + spec.reach] : 0);
        }

        template <class Cta> __device__ void operator()(const Cta &cta) const {
            const size_t first = size_t{cta.block().x} * TRANSFER_BLOCK_WORDS + cta.thread().x;
#pragma unroll 1
            for (size_t i = first; i < first + TRANSFER_BLOCK_WORDS; i += at_once * threads) {
                uint32_t words[at_once];
                for (uint32_t w = 0; w < at_once; w++) words[w] = sum_around(i + w * threads);
#pragma unroll 4
                for (uint32_t round = 0; round < spec.rounds; round++)
                    for (uint32_t &word : words) word = word * spec.factor + 1;
                for (uint32_t w = 0; w < at_once; w++) spec.out[i + w * threads] = words[w];
            }
        }
    };

    ctas::Kernel<Body, 32> kernel;

    explicit Transfer(transfer_spec spec) : kernel{{spec}, spec.blocks, threads} {}
};

constexpr uint32_t table_texels = 4096, patience_ms = 5000;

// One warp, so that it is still reading long after its lease has ended.
__global__ void add_texels(cudaTextureObject_t table, uint32_t *sum) {
    uint32_t mine = 0;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < table_texels; i += blockDim.x)
        mine += tex1Dfetch<uint32_t>(table, static_cast<int>(i));
    atomicAdd(sum, mine);
}

struct Tables {
    Mirrored<uint32_t> texels;
    std::vector<uint32_t> sums;
    const uint32_t *on_device;

    explicit Tables(size_t count) : texels(count * table_texels), sums(count) {
        uint32_t *host = texels.on_host(CTAS_OVERWRITE);
        for (size_t i = 0; i < texels.count(); i++) sums[i / table_texels] += host[i] = Bits{1}(i);
        on_device = texels.on_device(CTAS_READ);
        ctas::require(cudaDeviceSynchronize(), "copy the tables");
    }
};

void read_tables(ctas_textures *pool, const Tables &tables, Bits choice, uint32_t leases) {
    ctas::require(cudaFree(nullptr), "enter the GPU's context");
    cudaStream_t stream = cudaStreamPerThread;
    Mirrored<uint32_t> sums(leases);
    uint32_t *on_device = sums.on_device(CTAS_UPDATE, stream);
    const auto table_of = [&](uint32_t lease) { return choice(lease) % tables.sums.size(); };
    for (uint32_t lease = 0; lease < leases; lease++) {
        ctas_texture_spec spec = {tables.on_device + table_of(lease) * table_texels, table_texels};
        spec.texel = CTAS_TEXEL_U32;
        uint64_t texture = 0;
        insist(ctas_textures_lease, pool, &spec, patience_ms, &texture);
        add_texels<<<1, 32, 0, stream>>>(texture, on_device + lease);
        insist(ctas_textures_return, pool, texture, stream);
        ctas::require(cudaGetLastError(), "read a texture");
    }
    const uint32_t *found = sums.on_host(CTAS_READ);
    for (uint32_t lease = 0; lease < leases; lease++)
        if (found[lease] != tables.sums[table_of(lease)])
            throw std::runtime_error("lease " + std::to_string(lease) + " read another texture");
}

ctas_status share_textures(uint32_t threads, uint32_t leases, size_t most,
                           ctas_texture_counts *counts, ctas_error *error) {
    return ctas::guarded(error, [&] {
        const Tables tables(2 * most);
        ctas_textures *opened = nullptr;
        insist(ctas_textures_open, &opened, most);
        const std::unique_ptr<ctas_textures, void (*)(ctas_textures *)> pool(opened,
                                                                             ctas_textures_close);
        std::vector<std::future<void>> readers;
        for (uint32_t t = 0; t < threads; t++)
            readers.push_back(std::async(std::launch::async, read_tables, opened, std::cref(tables),
                                         Bits{t + 2}, leases));
        for (std::future<void> &reader : readers) reader.get();
        *counts = ctas_textures_counts(opened);
    });
}

} // namespace
} // namespace suite

extern "C" __attribute__((visibility("default"))) const transfer_kernels ctas_transfer_kernels = {
    TRANSFER_VERSION, ctas::setup<suite::Transfer, transfer_spec>,
    [](void *self) { delete static_cast<suite::Transfer *>(self); }, suite::share_textures};
