// How a kernel is described to ctas/coalesce.cuh.
#pragma once

#include <ctas/buffer.h>
#include <ctas/coalesce_device.cuh>
#include <ctas/kernel.cuh>

#include <vector>

namespace ctas {
namespace detail {

struct BufferUse {
    ctas_buffer *buffer;
    ctas_access access;
};

// One kernel of a Coalesced, without its type.
struct Member {
    const void *body, *alone; // the arguments, and the __global__ function that runs only them
    uint32_t body_bytes;
    const dim3 *grid, *block;
    const uint32_t *shared_bytes;
    const char *name = nullptr;
    double instructions = 0, bytes = 0; // of a thread
    std::vector<ctas_data_use> uses = {};
    std::vector<BufferUse> buffers = {};
};

// Keeps one use of each buffer. What a later kernel reads of an overwritten one is not from the
// host.
inline void add_use(std::vector<BufferUse> &uses, BufferUse use, bool is_later) {
    for (BufferUse &known : uses) {
        if (known.buffer != use.buffer) continue;
        if (known.access != use.access && !(is_later && known.access == CTAS_OVERWRITE))
            known.access = CTAS_UPDATE;
        return;
    }
    uses.push_back(use);
}

template <class Body, int MaxRegs>
__global__ void __maxnreg__(MaxRegs) alone(const __grid_constant__ Body body) {
    body(Cta(blockIdx, gridDim));
}

} // namespace detail

// A kernel, and what the planner needs to know of it. Data that no kernel declares is taken to
// carry no dependence.
template <class Body, int MaxRegs> class Step {
  public:
    explicit Step(const Kernel<Body, MaxRegs> &kernel)
        : member_{&kernel.body,  reinterpret_cast<const void *>(detail::alone<Body, MaxRegs>),
                  sizeof(Body),  &kernel.grid,
                  &kernel.block, &kernel.shared_bytes} {}

    // A launch brings to the device whichever of these buffers it needs and are stale there.
    Step &reads(ctas_buffer *buffer, ctas_reach reach = CTAS_WHOLE_GRID) {
        return touches(buffer, CTAS_READ, reach);
    }
    // It may also read it, or leave some of it as it was.
    Step &writes(ctas_buffer *buffer, ctas_reach reach = CTAS_WHOLE_GRID) {
        return touches(buffer, CTAS_UPDATE, reach);
    }
    // All of it, so that what it held need not be copied.
    Step &overwrites(ctas_buffer *buffer, ctas_reach reach = CTAS_WHOLE_GRID) {
        return touches(buffer, CTAS_OVERWRITE, reach);
    }

    // The same for `count` items of device memory that you manage.
    template <class T>
    Step &reads(const T *device, size_t count, ctas_reach reach = CTAS_WHOLE_GRID) {
        return touches(device, count * sizeof(T), false, reach);
    }
    template <class T> Step &writes(T *device, size_t count, ctas_reach reach = CTAS_WHOLE_GRID) {
        return touches(device, count * sizeof(T), true, reach);
    }

    // Roughly, for one thread. Without it the kernel is taken to be light, and to move its declared
    // data once.
    Step &costs(double instructions, double bytes = 0) {
        member_.instructions = instructions;
        member_.bytes = bytes;
        return *this;
    }

    // For a body that goes beyond ctas/kernel.cuh, and lets threads return while others have a
    // cta.sync() to come. Its barriers become slower. Without this, such a launch may never end.
    [[nodiscard]] Step<detail::Leaving<Body>, MaxRegs> returns_before_sync() const {
        return Step<detail::Leaving<Body>, MaxRegs>(member_);
    }

    // For messages. The text must outlive the Coalesced.
    Step &named(const char *name) {
        member_.name = name;
        return *this;
    }

  private:
    friend class Coalesced;
    template <class, int> friend class Step;

    explicit Step(const detail::Member &member) : member_(member) {}

    Step &touches(const void *device, size_t bytes, bool writes, ctas_reach reach) {
        member_.uses.push_back({reinterpret_cast<uintptr_t>(device), bytes, writes, reach});
        return *this;
    }

    Step &touches(ctas_buffer *buffer, ctas_access access, ctas_reach reach) {
        detail::add_use(member_.buffers, {buffer, access}, false);
        return touches(ctas_buffer_device(buffer), ctas_buffer_size(buffer), access != CTAS_READ,
                       reach);
    }

    detail::Member member_;
};

// The kernel must outlive the Coalesced and stay where it is: each launch reads it anew.
template <class Body, int MaxRegs> Step<Body, MaxRegs> step(const Kernel<Body, MaxRegs> &kernel) {
    return Step<Body, MaxRegs>(kernel);
}
template <class Body, int MaxRegs> void step(const Kernel<Body, MaxRegs> &&) = delete;
template <class Body, int MaxRegs> Step<Body, MaxRegs> step(const Step<Body, MaxRegs> &already) {
    return already;
}

} // namespace ctas
