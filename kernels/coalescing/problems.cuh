// The problems of `ctas gpu bench coalescing`.
#pragma once

#include "problem.cuh"

namespace coalescing {

using Eight = std::make_integer_sequence<int, 8>;

// Eight such blocks just fit in one, so that every method applies.
constexpr uint32_t light_threads = 128;

inline uint32_t blocks_for(uint32_t items, uint32_t per_block) {
    return (items + per_block - 1) / per_block;
}

enum class Data { apart, shared, chained };

template <int... K>
void lights(Problem &problem, uint32_t count, Data data, std::integer_sequence<int, K...>) {
    ctas_buffer *in = problem.input(count);
    const auto add = [&](auto body, int k) {
        const bool passes_on = data == Data::chained && k + 1 < int{sizeof...(K)};
        if (k > 0 && data == Data::apart) in = problem.input(count);
        if (k > 0 && data == Data::chained) in = problem.tasks.back().out;
        body.count = count;
        return problem.add<decltype(body)>(
            {body, blocks_for(count, light_threads), light_threads}, in,
            passes_on ? problem.array(count) : problem.result(count), CTAS_PER_THREAD);
    };
    problem.coalesced = ctas::Coalesced{add(Light<K>{}, K)...};
}

template <Data data> void lights(Problem &problem, uint32_t count) {
    lights(problem, count, data, Eight());
}

template <int K> auto add_statistic(Problem &problem, ctas_buffer *in, uint32_t threads) {
    const auto count = static_cast<uint32_t>(ctas_buffer_size(in) / sizeof(float));
    const uint32_t blocks = blocks_for(count, threads * Statistic<K>::items_per_thread);
    return problem
        .add<Statistic<K>>({{{nullptr, nullptr, count}}, blocks, threads}, in,
                           problem.result(blocks))
        .costs(150);
}

template <int... K>
void statistics(Problem &problem, ctas_buffer *in, std::integer_sequence<int, K...>) {
    problem.coalesced = ctas::Coalesced{add_statistic<K>(problem, in, light_threads)...};
}

inline void statistics(Problem &problem, uint32_t count) {
    statistics(problem, problem.input(count), Eight());
}

inline void neighbours(Problem &problem, uint32_t count) {
    ctas_buffer *records = problem.input(2 * size_t{count});
    const auto search = [&](float2 place) {
        return problem.add<Neighbour>(
            {{{nullptr, nullptr, count}, place}, blocks_for(count, 256), 256}, records,
            problem.result(count));
    };
    problem.coalesced = ctas::Coalesced{search({0.3F, 0.9F}), search({0.6F, 0.1F})};
}

// `count` is of the stream's items, in whole blocks. Both kernels have as many threads.
template <uint32_t Rounds> void compute_and_memory(Problem &problem, uint32_t count) {
    const uint32_t threads = count / Stream::items_per_thread, blocks = threads / 256;
    problem.coalesced = ctas::Coalesced{
        problem
            .add<Arithmetic>({{{}, Rounds}, blocks, 256}, problem.input(threads),
                             problem.result(threads))
            .costs(4.2 * Rounds),
        problem.add<Stream>({{}, blocks, 256}, problem.input(count), problem.result(count))};
}

// Grids, blocks and shared memory all differ. `count` is the square of a multiple of 32. A tile
// that takes far more shared memory than it needs costs the others their occupancy.
template <uint32_t TileBytes = Transpose::shared_bytes>
void unequal(Problem &problem, uint32_t count) {
    const auto side = static_cast<uint32_t>(std::lround(std::sqrt(count)));
    const dim3 tiles(side / Transpose::side, side / Transpose::side);
    problem.coalesced = ctas::Coalesced{
        problem
            .add<Transpose>({{{nullptr, nullptr, side}}, tiles, {32, 8}, TileBytes},
                            problem.input(count), problem.result(count))
            .costs(100),
        add_statistic<2>(problem, problem.input(count), 512),
        problem.add<Light<3>>({{{nullptr, nullptr, count}}, blocks_for(count, 200), 200},
                              problem.input(count), problem.result(count))};
}

} // namespace coalescing
