// Runs several ctas::Kernels in one launch, with the effect of launching them in order
// (docs/coalescing.md).
//
//     auto both = ctas::coalesce(ctas::step(scale).reads(x).overwrites(t, CTAS_PER_THREAD),
//                                ctas::step(shift).reads(t, CTAS_PER_THREAD).overwrites(y));
//     both.launch(stream);
//
// Failures throw std::runtime_error.
#pragma once

#include <ctas/coalesce_device.cuh>
#include <ctas/coalesce_step.cuh>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace ctas {

// Belongs to the GPU that was current when it was made, and to one host thread at a time.
class Coalesced {
  public:
    template <class... Body, int... MaxRegs>
    explicit Coalesced(const Step<Body, MaxRegs> &...steps) : members_{steps.member_...} {
        constexpr size_t count = sizeof...(Body);
        using Tables = detail::Layout<count>;
        static_assert(count >= 2 && count <= CTAS_COALESCE_MOST_KERNELS,
                      "coalesce 2 to 64 kernels");
        static_assert(offsetof(ctas_coalescing, parts) - offsetof(ctas_coalescing, warps) ==
                      offsetof(Tables, parts));

        // What would not compile is left out, and the planner refuses it for the same reason.
        constexpr int regs = std::max({MaxRegs...});
        if constexpr (sizeof plan_.warps + (CTAS_COALESCED_BYTES(sizeof(Body)) + ...) <=
                      CTAS_COALESCE_PARAMETER_BYTES) {
            functions_[CTAS_BLOCK_LEVEL] =
                reinterpret_cast<const void *>(detail::block_level<regs, Tables, Body...>);
            functions_[CTAS_MULTI_CLOCK_CYCLE] =
                reinterpret_cast<const void *>(detail::multi_clock_cycle<regs, Tables, Body...>);
            if constexpr (count <= CTAS_COALESCE_NAMED_BARRIERS)
                functions_[CTAS_THREAD_LEVEL] = functions_[CTAS_WARP_INTERLEAVING] =
                    reinterpret_cast<const void *>(detail::side_by_side<regs, Tables, Body...>);
        }
        for (const detail::Member &member : members_)
            for (const detail::BufferUse &each : member.buffers)
                detail::add_use(buffers_, each, true);
        use(CTAS_BEST_METHOD);
    }

    // Insists on a method, and with `turns` on the most blocks of a kernel that one CTA takes. If
    // that is refused, it throws the reason and changes nothing.
    void use(ctas_coalesce_method method, uint32_t turns = 0) {
        std::vector<ctas_coalesce_kernel> kernels;
        for (const detail::Member &member : members_) kernels.push_back(describe(member));
        ctas_coalesce_batch batch = {kernels.data(), kernels.size(), {}};
        for (size_t m = 0; m < functions_.size(); m++) {
            if (functions_[m] == nullptr) continue;
            const cudaFuncAttributes compiled = attributes(functions_[m]);
            batch.compiled[m] = {static_cast<uint32_t>(compiled.numRegs),
                                 static_cast<uint32_t>(compiled.sharedSizeBytes),
                                 barriers(functions_[m])};
        }
        ctas_error error;
        if (ctas_coalesce_plan(&gpu_, &batch, method, turns, &plan_, &error) != CTAS_OK)
            throw Refusal(error.message);
        asked_ = method;
        asked_turns_ = turns;
        planned_ = sizes();
        if (plan_.method != CTAS_SEPARATE_LAUNCHES)
            return allow_shared(functions_[plan_.method], plan_.dynamic_shared);
        for (const detail::Member &member : members_)
            allow_shared(member.alone, *member.shared_bytes);
    }

    const ctas_coalescing &plan() const {
        return plan_;
    }

    // Returns without waiting. If a kernel's sizes have changed, it plans again first.
    void launch(cudaStream_t stream = nullptr) {
        if (!is_current()) use(asked_, asked_turns_);
        bring_buffers(stream);
        if (plan_.method == CTAS_SEPARATE_LAUNCHES) {
            for (detail::Member &member : members_)
                start(member.alone, *member.grid, *member.block, &member.body, *member.shared_bytes,
                      stream);
            return;
        }
        const void *arguments[1 + CTAS_COALESCE_MOST_KERNELS];
        arguments[0] = plan_.warps;
        for (size_t k = 0; k < members_.size(); k++) arguments[1 + k] = members_[k].body;
        start(functions_[plan_.method], plan_.ctas, plan_.threads, arguments, plan_.dynamic_shared,
              stream);
    }

    struct Refusal : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

  private:
    using Sizes = std::array<uint32_t, 7>;

    static Sizes sizes_of(const detail::Member &member) {
        const dim3 grid = *member.grid, block = *member.block;
        return {grid.x, grid.y, grid.z, block.x, block.y, block.z, *member.shared_bytes};
    }

    std::vector<Sizes> sizes() const {
        std::vector<Sizes> all;
        for (const detail::Member &member : members_) all.push_back(sizes_of(member));
        return all;
    }

    bool is_current() const {
        for (size_t k = 0; k < members_.size(); k++)
            if (sizes_of(members_[k]) != planned_[k]) return false;
        return true;
    }

    ctas_coalesce_kernel describe(const detail::Member &member) const {
        const cudaFuncAttributes compiled = attributes(member.alone);
        const dim3 grid = *member.grid, block = *member.block;
        const double threads = 1.0 * block.x * block.y * block.z;
        const double warp_instructions_per_us = gpu_.partitions * gpu_.clock_mhz;
        return {member.name,
                {grid.x, grid.y, grid.z},
                {block.x, block.y, block.z},
                static_cast<uint32_t>(compiled.numRegs),
                static_cast<uint32_t>(compiled.sharedSizeBytes),
                *member.shared_bytes,
                member.body_bytes,
                member.uses.data(),
                member.uses.size(),
                member.instructions * std::ceil(threads / 32) / warp_instructions_per_us,
                member.bytes * threads,
                0};
    }

    void bring_buffers(cudaStream_t stream) {
        ctas_error error;
        for (const detail::BufferUse &use : buffers_)
            if (ctas_buffer_on_device(use.buffer, use.access, 0, CTAS_ALL, stream, &error) !=
                CTAS_OK)
                throw std::runtime_error(error.message);
    }

    static cudaFuncAttributes attributes(const void *function) {
        cudaFuncAttributes compiled;
        require(cudaFuncGetAttributes(&compiled, function), "load the kernel");
        return compiled;
    }

    // No attribute gives them, but they show in how many of the smallest CTAs fit on an SM.
    uint32_t barriers(const void *function) const {
        int ctas;
        require(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&ctas, function, 1, 0),
                "find the kernel's occupancy");
        return gpu_.barriers_per_sm / std::max(ctas, 1);
    }

    // Never lowered, since another Coalesced of the same types has the same function.
    static void allow_shared(const void *function, uint32_t bytes) {
        if (static_cast<int>(bytes) <= attributes(function).maxDynamicSharedSizeBytes) return;
        require(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(bytes)),
                "set the kernel's shared memory");
    }

    static void start(const void *function, dim3 grid, dim3 block, const void **arguments,
                      uint32_t shared_bytes, cudaStream_t stream) {
        require(cudaLaunchKernel(function, grid, block, const_cast<void **>(arguments),
                                 shared_bytes, stream),
                "launch the kernels");
    }

    static ctas_gpu current_gpu() {
        int device;
        cudaDeviceProp about;
        require(cudaGetDevice(&device), "find the GPU");
        require(cudaGetDeviceProperties(&about, device), "describe the GPU");
        ctas_gpu gpu;
        ctas_error error;
        if (ctas_gpu_identify(&gpu, about.name, about.major * 10 + about.minor,
                              about.multiProcessorCount, &error) != CTAS_OK)
            throw std::runtime_error(error.message);
        return gpu;
    }

    std::vector<detail::Member> members_;
    std::vector<detail::BufferUse> buffers_;
    std::array<const void *, CTAS_BEST_METHOD> functions_ = {};
    ctas_gpu gpu_ = current_gpu();
    ctas_coalesce_method asked_ = CTAS_BEST_METHOD;
    uint32_t asked_turns_ = 0;
    std::vector<Sizes> planned_;
    ctas_coalescing plan_;
};

// Each argument is a Kernel that depends on no other, or a step() of one.
template <class... Each> Coalesced coalesce(Each &&...each) {
    return Coalesced(step(std::forward<Each>(each))...);
}

} // namespace ctas
