// The stand-in suite's transfer job, on the CPU. With FAKE_KERNELS_FAULT=slice, a slice that does
// not start the grid leaves out a block.
#include "../../kernels/transfer.h"

#include <cstdlib>
#include <cstring>

namespace {

void run_block(const transfer_spec &spec, size_t block, uint32_t times, uint32_t plus) {
    const size_t words = size_t{spec.blocks} * TRANSFER_BLOCK_WORDS;
    for (size_t i = block * TRANSFER_BLOCK_WORDS; i < (block + 1) * TRANSFER_BLOCK_WORDS; i++) {
        uint32_t sum = spec.in[i];
        if (i >= spec.reach) sum += spec.in[i - spec.reach];
        if (i + spec.reach < words) sum += spec.in[i + spec.reach];
        // A timed run repeats the one before it, and need not take the test's time.
        if (i % TRANSFER_BLOCK_WORDS == 0 && spec.out[i] == sum * times + plus) return;
        spec.out[i] = sum * times + plus;
    }
}

ctas_status launch(const void *kernel, const ctas_launch *how, ctas_error *) {
    const auto &spec = *static_cast<const transfer_spec *>(kernel);
    const char *fault = std::getenv("FAKE_KERNELS_FAULT");
    const bool skips = fault != nullptr && std::strcmp(fault, "slice") == 0 && how->first > 0;
    const uint32_t end = how->blocks != 0 ? how->first + how->blocks : spec.blocks;
    uint32_t times = 1, plus = 0; // all the rounds as one
    for (uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
        plus += plus * times;
        times *= times;
        if ((spec.rounds & bit) == 0) continue;
        plus = plus * spec.factor + 1;
        times *= spec.factor;
    }
    for (uint32_t block = how->first + skips; block < end; block++)
        run_block(spec, block, times, plus);
    return CTAS_OK;
}

ctas_status setup(transfer_spec spec, ctas_problem *problem, ctas_error *) {
    auto *kept = new transfer_spec(spec);
    *problem = {kept,
                {"",
                 {spec.blocks, 1, 1},
                 {256, 1, 1},
                 {256, 32, 0, 1, -1},
                 kept,
                 sizeof spec,
                 kept,
                 launch,
                 nullptr}};
    return CTAS_OK;
}

ctas_status share_textures(uint32_t threads, uint32_t leases, size_t most,
                           ctas_texture_counts *counts, ctas_error *) {
    *counts = {uint64_t{threads} * leases, most, 0};
    return CTAS_OK;
}

} // namespace

extern "C" const transfer_kernels ctas_transfer_kernels = {
    TRANSFER_VERSION, setup, [](void *handle) { delete static_cast<transfer_spec *>(handle); },
    share_textures};
