// `make check-coalescing`: on a real GPU, every method must give what separate launches give.
// usage: coalesce_check [SEED...]
// Seeds are for compute-sanitizer: it then runs only those, with no return before a barrier.
#include "kernels.cuh"

#include <ctas/coalesce.cuh>

#include <cstdlib>
#include <tuple>

using namespace awkward;

namespace {

struct Tally {
    int ran[CTAS_BEST_METHOD + 1] = {}, refused[CTAS_BEST_METHOD + 1] = {}, wrong = 0;
};

template <class Step> Step marked(const Step &step) {
    return step;
}
auto marked(const ctas::Step<Relay<true>, 64> &step) {
    return step.returns_before_sync();
}

// The kernels of one batch with their outputs, which lie end to end.
template <class... Body> class Batch {
  public:
    explicit Batch(const Shapes &shapes) : shapes_(shapes) {
        for (const Shape &shape : shapes) words_ += shape.words();
        ctas::require(cudaMalloc(&memory_, words_ * sizeof *memory_), "allocate the outputs");
        uint32_t *next = memory_;
        for (const Shape &shape : shapes) {
            outputs_.push_back(next);
            next += shape.words();
        }
    }
    ~Batch() {
        cudaFree(memory_);
    }

    template <size_t... K> ctas::Coalesced coalesce(std::index_sequence<K...>) {
        return ctas::coalesce(marked(step(std::get<K>(kernels), K))...);
    }

    std::vector<uint32_t> outputs_of(ctas::Coalesced &all) {
        std::vector<uint32_t> words(words_);
        ctas::require(cudaMemset(memory_, 0, words_ * sizeof *memory_), "clear the outputs");
        all.launch();
        ctas::require(
            cudaMemcpy(words.data(), memory_, words_ * sizeof *memory_, cudaMemcpyDeviceToHost),
            "run the kernels");
        return words;
    }

    std::tuple<ctas::Kernel<Body>...> kernels;

  private:
    template <class Kernel> auto step(Kernel &kernel, size_t k) {
        const Shape &shape = shapes_[k];
        static_cast<Data &>(kernel.body) = data_of(shapes_, k, outputs_);
        kernel.grid = shape.grid;
        kernel.block = shape.block;
        kernel.shared_bytes = shape.shared_bytes();
        auto made = ctas::step(kernel).writes(outputs_[k], shape.words(), CTAS_PER_THREAD);
        if (shape.source < 0) return made;
        return made.reads(outputs_[shape.source], shapes_[shape.source].words(), shape.reach);
    }

    const Shapes shapes_;
    size_t words_ = 0;
    uint32_t *memory_ = nullptr;
    std::vector<uint32_t *> outputs_;
};

// `extra_shared` is added after planning, which a launch has to notice.
template <class... Body>
void check(const std::string &name, const Shapes &shapes, Tally &tally, uint32_t extra_shared = 0) {
    Batch<Body...> batch(shapes);
    ctas::Coalesced all = batch.coalesce(std::index_sequence_for<Body...>());
    all.use(CTAS_SEPARATE_LAUNCHES);
    std::get<1>(batch.kernels).shared_bytes += extra_shared;
    const std::vector<uint32_t> expected = batch.outputs_of(all);
    for (int m = CTAS_BLOCK_LEVEL; m <= CTAS_BEST_METHOD; m++) {
        const auto method = static_cast<ctas_coalesce_method>(m);
        try {
            for (const uint32_t turns : {1, 3, 0}) {
                all.use(method, turns);
                if (batch.outputs_of(all) == expected) continue;
                std::printf("%s differs: %s, %u turns\n", name.c_str(),
                            ctas_coalesce_method_name(method), turns);
                tally.wrong++;
            }
            tally.ran[m]++;
        } catch (const ctas::Coalesced::Refusal &refusal) {
            if (tally.refused[m]++ == 0 || name.rfind("seed", 0) != 0)
                std::printf("%s: no %s: %s\n", name.c_str(), ctas_coalesce_method_name(method),
                            refusal.what());
        }
    }
}

template <size_t Bytes> struct Bulky : Data {
    uint32_t table[Bytes / 4];

    template <class Cta> __device__ void operator()(const Cta &cta) const {
        finish(cta, first(cta) + table[cta.block().x]);
    }
};

// Its __shared__ array is in a function that both kernels would have in common.
struct Careless : Data {
    __device__ static uint32_t *slots() {
        __shared__ uint32_t all[64];
        return all;
    }
    template <class Cta> __device__ void operator()(const Cta &cta) const {
        slots()[cta.thread().x] = first(cta);
        cta.sync();
        finish(cta, slots()[cta.threads().x - 1 - cta.thread().x]);
    }
};

template <size_t... K> void check_relays(std::index_sequence<K...>, Tally &tally) {
    check<std::enable_if_t<K + 1 != 0, Relay<false>>...>(std::to_string(sizeof...(K)) + " kernels",
                                                         Shapes(sizeof...(K), {200, 50}), tally);
}

template <bool Early> void check_seed(uint32_t seed, Tally &tally) {
    check<Stamp, Relay<false>, Sum, Relay<Early>, Sum>(
        "seed " + std::to_string(seed),
        random_shapes(seed, 5, seed % 10 == 9 ? 3000 : 40, seed % 4 == 0 ? 1024 : 200), tally);
}

void check_limits(Tally &tally) {
    check_relays(std::make_index_sequence<16>(), tally);
    check_relays(std::make_index_sequence<17>(), tally);
    check<Bulky<3000>, Bulky<3000>>("6 KB of arguments", {{9, 33}, {5, 64}}, tally);
    check<Bulky<20000>, Bulky<20000>>("40 KB of arguments", {{9, 33}, {5, 64}}, tally);
    check<Careless, Careless>("one __shared__ array", {{9, 64}, {5, 40}}, tally);
    check<Sum, Relay<false>>("1,024 threads", {{300, 1024}, {{7, 9}, {32, 32}}}, tally);
    check<Sum, Relay<false>>("100 KB of shared memory", {{300, 100}, {400, 200}}, tally, 100000);
}

} // namespace

int main(int argc, char **argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Tally tally;
    for (int i = 1; i < argc; i++) check_seed<false>(std::strtoul(argv[i], nullptr, 10), tally);
    for (uint32_t seed = 0; seed < 300 && argc == 1; seed++) check_seed<true>(seed, tally);
    if (argc == 1) check_limits(tally);
    for (int m = CTAS_BLOCK_LEVEL; m <= CTAS_BEST_METHOD; m++)
        std::printf("%-18s %d batches run, %d refused\n",
                    ctas_coalesce_method_name(static_cast<ctas_coalesce_method>(m)), tally.ran[m],
                    tally.refused[m]);
    std::printf("%d launches differ from separate ones\n", tally.wrong);
    return tally.wrong == 0 ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
