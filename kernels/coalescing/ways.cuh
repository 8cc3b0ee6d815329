// Runs, checks and times one problem in each way.
#pragma once

#include "bench.h"
#include "problem.cuh"

#include <chrono>
#include <cstring>

namespace coalescing {

class Ways {
  public:
    Ways(Problem &problem, bool transfers) : problem_(problem), transfers_(transfers) {
        ctas::require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "make a stream");
        for (ctas_buffer *in : problem.inputs)
            call(ctas_buffer_on_device, in, CTAS_READ, 0, CTAS_ALL, stream_);
        chain_ = record(false);
        if (!problem.is_chain()) branches_ = record(true);
        run_afresh(CTAS_SEPARATE_LAUNCHES);
        for (ctas_buffer *out : problem.results) {
            const float *first = on_host(out), *end = first + ctas_buffer_size(out) / sizeof(float);
            if (std::any_of(first, end, [](float value) { return std::isnan(value); }))
                throw std::runtime_error("separate launches left an output unset");
            expected_.emplace_back(first, end);
        }
    }
    Ways(const Ways &) = delete;
    ~Ways() {
        cudaGraphExecDestroy(chain_);
        if (branches_ != nullptr) cudaGraphExecDestroy(branches_);
        cudaStreamDestroy(stream_);
    }

    // Comes before the two below. False if the way does not apply.
    bool prepare(int way, uint32_t turns = 0) {
        if (way == WAY_GRAPH_BRANCHES) return branches_ != nullptr;
        if (way == WAY_COPIES_FOR_EACH) return transfers_;
        if (way == WAY_GRAPH_CHAIN) return true;
        try {
            problem_.coalesced->use(static_cast<ctas_coalesce_method>(way), turns);
            return true;
        } catch (const ctas::Coalesced::Refusal &) {
            return false;
        }
    }

    bool gives_the_outputs(int way) {
        run_afresh(way);
        return std::equal(expected_.begin(), expected_.end(), problem_.results.begin(),
                          [](const std::vector<float> &values, const ctas_buffer *out) {
                              return std::memcmp(values.data(), on_host(out),
                                                 ctas_buffer_size(out)) == 0;
                          });
    }

    // Of one run, among as many in a row as take about a millisecond.
    double time_us(int way) {
        const double guess_us = mean_us(way, 2);
        return mean_us(way, static_cast<int>(std::clamp(1500 / guess_us, 2.0, 400.0)));
    }

  private:
    static bool uses_ctas(int way) {
        return way != CTAS_SEPARATE_LAUNCHES && way <= CTAS_BEST_METHOD;
    }

    double mean_us(int way, int runs) {
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs; run++) transfers_ ? round_trip(way) : launch(way);
        wait();
        const auto taken = std::chrono::steady_clock::now() - start;
        return std::chrono::duration<double, std::micro>(taken).count() / runs;
    }

    void launch(int way) {
        if (uses_ctas(way)) return problem_.coalesced->launch(stream_);
        if (way == CTAS_SEPARATE_LAUNCHES) {
            for (const Task &task : problem_.tasks) task.launch(stream_);
            return;
        }
        ctas::require(cudaGraphLaunch(way == WAY_GRAPH_CHAIN ? chain_ : branches_, stream_),
                      "launch the graph");
    }

    // The baselines copy by hand, from the same pinned memory, and wait only at the end.
    void round_trip(int way) {
        if (way == WAY_COPIES_FOR_EACH) {
            for (const Task &task : problem_.tasks) {
                copy(task.in, cudaMemcpyHostToDevice);
                task.launch(stream_);
                copy(task.out, cudaMemcpyDeviceToHost);
            }
        } else if (uses_ctas(way)) {
            for (ctas_buffer *in : problem_.inputs)
                call(ctas_buffer_on_host, in, CTAS_UPDATE, 0, CTAS_ALL);
            launch(way);
            for (ctas_buffer *out : problem_.results)
                call(ctas_buffer_fetch, out, 0, CTAS_ALL, stream_);
            for (ctas_buffer *out : problem_.results)
                call(ctas_buffer_on_host, out, CTAS_READ, 0, CTAS_ALL);
            return;
        } else {
            for (ctas_buffer *in : problem_.inputs) copy(in, cudaMemcpyHostToDevice);
            launch(way);
            for (ctas_buffer *out : problem_.results) copy(out, cudaMemcpyDeviceToHost);
        }
        wait();
    }

    // Runs once, with NaN in all that it should produce, and leaves the results on the host.
    void run_afresh(int way) {
        for (const Task &task : problem_.tasks) {
            spoil(task.out);
            if (!transfers_) continue;
            spoil(task.in);
            std::memset(on_host(task.out), 0xff, ctas_buffer_size(task.out));
        }
        mean_us(way, 1);
        if (transfers_) return;
        for (ctas_buffer *out : problem_.results) copy(out, cudaMemcpyDeviceToHost);
        wait();
    }

    void spoil(ctas_buffer *buffer) {
        ctas::require(cudaMemsetAsync(on_device(buffer), 0xff, ctas_buffer_size(buffer), stream_),
                      "clear an array");
    }

    void copy(ctas_buffer *buffer, cudaMemcpyKind kind) {
        float *to = on_device(buffer), *from = on_host(buffer);
        if (kind == cudaMemcpyDeviceToHost) std::swap(to, from);
        ctas::require(cudaMemcpyAsync(to, from, ctas_buffer_size(buffer), kind, stream_), "copy");
    }

    void wait() {
        ctas::require(cudaGetLastError(), "launch a kernel");
        ctas::require(cudaStreamSynchronize(stream_), "run the kernels");
    }

    // The kernels as a chain of nodes, or as nodes without edges.
    cudaGraphExec_t record(bool without_edges) {
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        ctas::require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "capture");
        launch(CTAS_SEPARATE_LAUNCHES);
        ctas::require(cudaStreamEndCapture(stream_, &graph), "end the capture");
        if (without_edges) remove_edges(graph);
        ctas::require(cudaGraphInstantiateWithFlags(&ready, graph, 0), "instantiate the graph");
        cudaGraphDestroy(graph);
        return ready;
    }

    void remove_edges(cudaGraph_t graph) const {
        size_t edges = problem_.tasks.size() - 1;
        std::vector<cudaGraphNode_t> from(edges), to(edges);
#if CUDART_VERSION >= 13000
        ctas::require(cudaGraphGetEdges(graph, from.data(), to.data(), nullptr, &edges),
                      "find edges");
        ctas::require(cudaGraphRemoveDependencies(graph, from.data(), to.data(), nullptr, edges),
                      "remove edges");
#else
        ctas::require(cudaGraphGetEdges(graph, from.data(), to.data(), &edges), "find edges");
        ctas::require(cudaGraphRemoveDependencies(graph, from.data(), to.data(), edges),
                      "remove edges");
#endif
    }

    Problem &problem_;
    const bool transfers_;
    cudaStream_t stream_ = nullptr;
    cudaGraphExec_t chain_ = nullptr, branches_ = nullptr;
    std::vector<std::vector<float>> expected_;
};

} // namespace coalescing
