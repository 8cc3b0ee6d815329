#include "emulator.h"

#include "fibre.h"

#include <algorithm>
#include <link.h>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;
EMULATOR_DEFINE_DYNAMIC_SHARED;

namespace emulator {
namespace {

constexpr int barrier_ids = 16;

enum class State { ready, at_block, at_named, at_warp, returned };

struct Thread {
    Fibre fibre;
    State state = State::ready;
    size_t rank = 0;   // its place in the order
    int line = 0;      // where it waits; the id of a named barrier
    unsigned mask = 0; // of the warp operation that it waits in
    uint64_t offer = 0;
    Offers offers{};
};

struct NamedBarrier {
    int threads = 0;
    std::vector<size_t> warps; // that have arrived
};

uint3 position(size_t linear, dim3 size) {
    return {static_cast<unsigned>(linear % size.x), static_cast<unsigned>(linear / size.x % size.y),
            static_cast<unsigned>(linear / size.x / size.y)};
}

size_t volume(dim3 size) {
    return size_t{size.x} * size.y * size.z;
}

// The thread-local storage of a module, which has the dynamic shared memory somewhere inside.
struct Storage {
    unsigned char *dynamic, *begin, *end;
};

int find_storage(dl_phdr_info *module, size_t, void *found) {
    auto &storage = *static_cast<Storage *>(found);
    storage.begin = storage.end = static_cast<unsigned char *>(module->dlpi_tls_data);
    for (int i = 0; i < module->dlpi_phnum && storage.begin != nullptr; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS) storage.end += module->dlpi_phdr[i].p_memsz;
    return storage.begin <= storage.dynamic && storage.dynamic < storage.end;
}

class Block {
  public:
    Block(const Launch &launch, const std::function<void()> &body, Storage shared)
        : launch(launch), body(body), shared(shared), count(volume(launch.block)),
          random(launch.seed) {
        while (pool().size() < count) pool().push_back(std::make_unique<Thread>());
    }

    std::vector<size_t> ordered(size_t items) {
        std::vector<size_t> order(items);
        std::iota(order.begin(), order.end(), 0);
        if (launch.order == Order::reverse) std::reverse(order.begin(), order.end());
        if (launch.order == Order::seeded) std::shuffle(order.begin(), order.end(), random);
        return order;
    }

    void run() {
        start();
        for (size_t passed = 0; live > 0 && fault.empty();) {
            current = order[cursor];
            cursor = (cursor + 1) % count;
            if (self().state != State::ready) {
                if (++passed > count) fault = "deadlock:" + waiters();
                continue;
            }
            passed = 0;
            threadIdx = position(current, launch.block);
            self().fibre.enter();
        }
        const unsigned char *past = shared.dynamic + launch.shared_bytes;
        if (fault.empty() && (past[0] != poison || memcmp(past, past + 1, watched_bytes - 1) != 0))
            fault = "a write past the dynamic shared memory";
        if (!fault.empty())
            throw Fault("block (" + std::to_string(blockIdx.x) + ", " + std::to_string(blockIdx.y) +
                        ", " + std::to_string(blockIdx.z) + "): " + fault);
    }

    Tally block_barrier(bool predicate, int line) {
        self().state = State::at_block;
        self().line = line;
        if (arriving.threads > 0 && line != barrier_line) fail("barrier divergence:" + waiters());
        barrier_line = line;
        arriving.threads++;
        arriving.holding += predicate;
        release_block();
        self().fibre.leave();
        return released;
    }

    void named_barrier(int id, int threads) {
        if (id < 0 || id >= barrier_ids || threads <= 0 || threads % warpSize != 0)
            fail("bar.sync " + std::to_string(id) + ", " + std::to_string(threads) +
                 " needs an id below 16, and whole warps");
        NamedBarrier &barrier = named[id & (barrier_ids - 1)];
        if (barrier.threads != 0 && barrier.threads != threads)
            fail("threads disagree on the count of named barrier " + std::to_string(id));
        if (id == 0 && arriving.threads > 0) fail("named barrier 0 is in use by __syncthreads");
        barrier.threads = threads;
        self().state = State::at_named;
        self().line = id;
        if (fault.empty()) release_named();
        self().fibre.leave();
    }

    const Offers &warp_exchange(unsigned mask, uint64_t value, int line) {
        Thread &thread = self();
        if ((mask >> lane() & 1U) == 0)
            fail("line " + std::to_string(line) + ": a lane is not in its own mask");
        thread.state = State::at_warp;
        thread.line = line;
        thread.mask = mask;
        thread.offer = value;
        release_lanes(mask);
        thread.fibre.leave();
        return thread.offers;
    }

    int lane() const {
        return static_cast<int>(current % warpSize);
    }

    unsigned live_lanes() const {
        return lanes[current / warpSize];
    }

    unsigned dynamic_shared_bytes() const {
        return static_cast<unsigned>(launch.shared_bytes);
    }

    void yield() {
        self().fibre.leave();
    }

    // The block stops at this thread's next wait. Stopping here would leak the caller's strings.
    void fail(const std::string &why) {
        if (fault.empty()) fault = why;
    }

    static inline Block *running = nullptr;

  private:
    // Stacks are kept from launch to launch, since mapping them costs more than most kernels do.
    static std::vector<std::unique_ptr<Thread>> &pool() {
        static std::vector<std::unique_ptr<Thread>> threads;
        return threads;
    }

    static Thread &at(size_t index) {
        return *pool()[index];
    }

    Thread &self() const {
        return at(current);
    }

    static void entry() {
        running->self().fibre.entered();
        running->body();
        running->retire();
    }

    void start() {
        std::fill(shared.begin, shared.dynamic + launch.shared_bytes + watched_bytes, poison);
        std::fill(shared.dynamic + sizeof emulator_dynamic_shared, shared.end, poison);
        order = ordered(count);
        for (size_t rank = 0; rank < count; rank++) {
            Thread &thread = at(order[rank]);
            thread.fibre.reset(entry);
            thread.state = State::ready;
            thread.rank = rank;
            lanes[rank / warpSize] |= 1U << rank % warpSize;
        }
        live = count;
        cursor = 0;
    }

    void wake(Thread &thread) {
        thread.state = State::ready;
        cursor = std::min(cursor, thread.rank);
    }

    template <class Visit> void each_lane(size_t warp, unsigned mask, Visit visit) {
        for (mask &= lanes[warp]; mask != 0; mask &= mask - 1)
            visit(at(warp * warpSize + __builtin_ctz(mask)), __builtin_ctz(mask));
    }

    // The others may have been waiting for this thread alone.
    void retire() {
        self().state = State::returned;
        live--;
        lanes[current / warpSize] &= ~(1U << lane());
        release_block();
        bool was_awaited = false;
        each_lane(current / warpSize, ~0U, [&](Thread &other, int) {
            if (other.state == State::at_warp) release_lanes(other.mask);
            was_awaited |= other.state == State::at_named;
        });
        if (was_awaited) release_named();
        for (;;) yield();
    }

    void release_block() {
        if (live == 0 || static_cast<size_t>(arriving.threads) < live) return;
        if (launch.all_reach_barriers && live < count)
            fail("barrier divergence: some threads have returned, and" + waiters());
        released = arriving;
        arriving = {};
        for (size_t i = 0; i < count; i++)
            if (at(i).state == State::at_block) wake(at(i));
    }

    void release_named() {
        const size_t warp = current / warpSize;
        const int id = at(warp * warpSize + __builtin_ctz(lanes[warp])).line;
        bool whole = true;
        each_lane(warp, ~0U, [&](Thread &thread, int) {
            whole &= thread.state == State::at_named && thread.line == id;
        });
        if (!whole) return;
        NamedBarrier &barrier = named[id];
        barrier.warps.push_back(warp);
        if (static_cast<int>(barrier.warps.size()) * warpSize < barrier.threads) return;
        for (const size_t arrived : barrier.warps)
            each_lane(arrived, ~0U, [&](Thread &thread, int) { wake(thread); });
        barrier = {};
    }

    void release_lanes(unsigned mask) {
        const size_t warp = current / warpSize;
        Offers offers;
        memset(&offers, poison, sizeof offers);
        offers.present = 0;
        each_lane(warp, mask, [&](Thread &thread, int lane) {
            if (thread.state != State::at_warp || thread.mask != mask) return;
            offers.present |= 1U << lane;
            offers.value[lane] = thread.offer;
        });
        if (offers.present != (mask & lanes[warp])) return;
        each_lane(warp, mask, [&](Thread &thread, int) {
            thread.offers = offers;
            wake(thread);
        });
    }

    // The first thread at each place where some wait.
    std::string waiters() const {
        std::string text;
        for (size_t i = 0; i < count; i++) {
            const State state = at(i).state;
            if (state == State::ready || state == State::returned) continue;
            const std::string place = (state == State::at_named   ? " at named barrier "
                                       : state == State::at_block ? " at the barrier of line "
                                                                  : " for its warp on line ") +
                                      std::to_string(at(i).line) + ";";
            if (text.find(place) == std::string::npos)
                text += " thread " + std::to_string(i) + " waits" + place;
        }
        return text;
    }

    const Launch &launch;
    const std::function<void()> &body;
    const Storage shared;
    const size_t count;
    std::mt19937_64 random;
    std::vector<size_t> order;
    size_t cursor = 0, current = 0, live = 0;
    unsigned lanes[1024 / warpSize] = {}; // of each warp, that have not returned
    Tally arriving{}, released{};
    int barrier_line = 0;
    NamedBarrier named[barrier_ids];
    std::string fault;
};

} // namespace

void run(const Launch &launch, const std::function<void()> &thread) {
    const size_t threads = volume(launch.block);
    if (threads == 0 || threads > 1024 || volume(launch.grid) == 0 ||
        launch.shared_bytes > most_shared_bytes)
        throw Fault("no GPU takes this launch");
    Storage shared{emulator_dynamic_shared, nullptr, nullptr};
    if (launch.library != nullptr)
        shared.dynamic =
            static_cast<unsigned char *>(dlsym(launch.library, "emulator_dynamic_shared"));
    if (dl_iterate_phdr(find_storage, &shared) == 0)
        throw Fault("compile.sh did not make this library");
    Block block(launch, thread, shared);
    Block::running = &block;
    gridDim = launch.grid;
    blockDim = launch.block;
    for (const size_t index : block.ordered(volume(launch.grid))) {
        blockIdx = position(index, launch.grid);
        block.run();
    }
}

Tally block_barrier(bool predicate, int line) {
    return Block::running->block_barrier(predicate, line);
}

const Offers &warp_exchange(unsigned mask, uint64_t value, int line) {
    return Block::running->warp_exchange(mask, value, line);
}

int lane() {
    return Block::running->lane();
}

unsigned live_lanes() {
    return Block::running->live_lanes();
}

unsigned dynamic_shared_bytes() {
    return Block::running->dynamic_shared_bytes();
}

void yield() {
    Block::running->yield();
}

void trap(const char *why) {
    Block::running->fail(why);
    for (;;) yield();
}

} // namespace emulator

void emulator_named_barrier(int id, int threads) {
    emulator::Block::running->named_barrier(id, threads);
}
