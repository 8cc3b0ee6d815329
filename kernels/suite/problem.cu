#include "problem.cuh"

namespace suite {
namespace {

__global__ void inspect(const float *output, size_t count, size_t stride, float *samples,
                        unsigned long long *first_unwritten) {
    const size_t first = blockIdx.x * sweep_threads + threadIdx.x;
    const size_t step = sweep_blocks * sweep_threads;
    for (size_t i = first; i * stride < count; i += step) samples[i] = output[i * stride];
    for (size_t i = first; i < count; i += step) {
        if (!isnan(output[i])) continue;
        atomicMin(first_unwritten, i);
        return;
    }
}

// Shares no factor with a block size, so that the samples fall on every thread.
size_t stride_for(size_t count, size_t samples) {
    size_t stride = std::max<size_t>(count / samples, 1);
    while (stride % 2 == 0 || stride % 3 == 0) stride++;
    return stride;
}

} // namespace

Checked::Checked(size_t count, size_t samples, double tolerance)
    : output(count), stride_(stride_for(count, samples)), tolerance_(tolerance),
      samples_((count + stride_ - 1) / stride_), first_unwritten_(1) {}

void Checked::check() {
    *first_unwritten_.on_host(CTAS_OVERWRITE) = output.count();
    inspect<<<sweep_blocks, sweep_threads>>>(output.get(), output.count(), stride_,
                                             samples_.on_device(CTAS_OVERWRITE),
                                             first_unwritten_.on_device(CTAS_UPDATE));
    ctas::require(cudaGetLastError(), "inspect the output");
    while (reference_.size() < samples_.count())
        reference_.push_back(expected(reference_.size() * stride_));

    const size_t unwritten = *first_unwritten_.on_host(CTAS_READ);
    if (unwritten < output.count())
        throw std::runtime_error("output " + std::to_string(unwritten) + " was never written");
    const float *found = samples_.on_host(CTAS_READ);
    for (size_t i = 0; i < samples_.count(); i++) {
        const double allowed = tolerance_ * std::max(1.0, std::fabs(reference_[i]));
        if (std::fabs(found[i] - reference_[i]) <= allowed) continue;
        char message[128];
        std::snprintf(message, sizeof message, "output %zu is %.9g, but the CPU gives %.9g",
                      i * stride_, found[i], reference_[i]);
        throw std::runtime_error(message);
    }
}

} // namespace suite
