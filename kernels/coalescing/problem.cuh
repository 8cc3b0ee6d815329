// A few kernels with their data, ready to be run separately or coalesced.
#pragma once

#include "bodies.cuh"

#include <ctas/coalesce.cuh>

#include <functional>
#include <memory>
#include <optional>

namespace coalescing {

// Throws the error of a call of the C library.
template <class... Parameter, class... Argument>
void call(ctas_status (*function)(Parameter...), Argument... arguments) {
    ctas_error error;
    if (function(arguments..., &error) != CTAS_OK) throw std::runtime_error(error.message);
}

inline float *on_device(const ctas_buffer *buffer) {
    return static_cast<float *>(ctas_buffer_device(buffer));
}

inline float *on_host(const ctas_buffer *buffer) {
    return static_cast<float *>(ctas_buffer_host(buffer));
}

// One kernel, as a program without ctas would launch it.
struct Task {
    std::function<void(cudaStream_t)> launch;
    ctas_buffer *in, *out;
};

struct Problem {
    std::vector<Task> tasks;
    std::vector<ctas_buffer *> inputs, results; // without what only passes between kernels
    std::optional<ctas::Coalesced> coalesced;

    bool is_chain() const {
        return results.size() < tasks.size();
    }

    ctas_buffer *array(size_t count) {
        ctas_buffer *buffer;
        call(ctas_buffer_open, &buffer, count * sizeof(float));
        owned_.emplace_back(buffer, ctas_buffer_close);
        return buffer;
    }

    // Values in [0, 1).
    ctas_buffer *input(size_t count) {
        ctas_buffer *buffer = inputs.emplace_back(array(count));
        call(ctas_buffer_on_host, buffer, CTAS_OVERWRITE, 0, CTAS_ALL);
        float *values = on_host(buffer);
        const uint32_t stride = 0x9e3779b1U * static_cast<uint32_t>(2 * inputs.size() + 1);
        for (uint32_t i = 0; i < count; i++)
            values[i] = static_cast<float>(i * stride >> 8) * 0x1p-24F;
        return buffer;
    }

    ctas_buffer *result(size_t count) {
        return results.emplace_back(array(count));
    }

    template <class Body>
    ctas::Step<Body, 64> add(ctas::Kernel<Body> kernel, ctas_buffer *in, ctas_buffer *out,
                             ctas_reach reach = CTAS_WHOLE_GRID) {
        kernel.body.in = on_device(in);
        kernel.body.out = on_device(out);
        const auto launch = [kernel](cudaStream_t stream) {
            ctas::detail::alone<Body, 64>
                <<<kernel.grid, kernel.block, kernel.shared_bytes, stream>>>(kernel.body);
        };
        tasks.push_back({launch, in, out});
        const auto kept = std::make_shared<ctas::Kernel<Body>>(kernel);
        owned_.push_back(kept);
        return ctas::step(*kept).reads(in, reach).overwrites(out, reach);
    }

  private:
    std::vector<std::shared_ptr<void>> owned_;
};

} // namespace coalescing
