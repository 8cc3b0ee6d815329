// Buffers, the texture pool, pipelines and the simulator's copies. tests/textures has the pool's
// test with many threads.
extern "C" {
#include "runtime/chunking.h"
#include "runtime/chunks.h"
#include "runtime/texture_spec.h"
}

#include "cli_support.h"
#include "fake_cuda/fake_cuda.h"
#include "lazy_gpu.h"

#include <dlfcn.h>

#include <numeric>

namespace {

using Bytes = std::vector<uint8_t>;
template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

char stream_names[3];
const cuda_stream streams[] = {nullptr, &stream_names[0], &stream_names[1], &stream_names[2]};

uint8_t *host_of(const Owned<ctas_buffer> &buffer) {
    return static_cast<uint8_t *>(ctas_buffer_host(buffer.get()));
}

uint8_t *device_of(const Owned<ctas_buffer> &buffer) {
    return static_cast<uint8_t *>(ctas_buffer_device(buffer.get()));
}

struct Failure {
    ctas_status status;
};

void need(ctas_status status) {
    if (status != CTAS_OK) throw Failure{status};
}

class OnFakeDriver : public testing::Test {
  protected:
    void SetUp() override {
        void *handle = dlopen(built_path("fake_cuda/libcuda.so.1").c_str(), RTLD_NOW);
        ASSERT_NE(handle, nullptr);
        fake = reinterpret_cast<decltype(&fake_cuda)>(dlsym(handle, "fake_cuda"))();
        *fake = {};
    }

    Owned<ctas_buffer> buffer(size_t bytes, LazyGpu *gpu = nullptr) {
        ctas_buffer *made = nullptr;
        need(ctas_buffer_open(&made, bytes, &error));
        if (gpu != nullptr) gpu->take_over(made->cuda);
        return {made, ctas_buffer_close};
    }

    void expect_refused(ctas_status status, const std::string &cause) {
        EXPECT_EQ(status, CTAS_BAD_INPUT) << cause;
        EXPECT_TRUE(contains(error.message, cause));
    }

    // Fails each call of `scenario` in turn. A failure in the calls that close is not reported.
    void
    expect_every_fault_reported(const std::function<void(int &calls_before_closing)> &scenario) {
        int calls = 0, unused = 0;
        scenario(calls);
        ASSERT_GT(calls, 15);
        for (int failing = 0; failing < calls; failing++) {
            *fake = {};
            fake->failing_call = failing;
            error = {};
            EXPECT_THROW(scenario(unused), Failure) << "call " << failing;
            EXPECT_TRUE(contains(error.message, "a planted fault (CUDA_ERROR_UNKNOWN)")) << failing;
            EXPECT_EQ(fake->live_handles, 0) << "call " << failing;
        }
    }

    FakeCuda *fake = nullptr;
    ctas_error error = {};
};

class Buffers : public OnFakeDriver {
  protected:
    // Random uses on the host and four streams. Counts those that saw other bytes than they would
    // in a program that waited after every step.
    int wrong_reads(unsigned seed, bool ignores_waits) {
        constexpr size_t size = 48;
        int wrong = 0;
        LazyGpu gpu(seed);
        gpu.ignores_waits = ignores_waits;
        const auto data = buffer(size, &gpu);
        Bytes truth(size);
        std::minstd_rand random(seed);
        for (int step = 0; step < 150; step++) {
            const size_t offset = random() % size, count = random() % (size - offset + 1);
            const auto access = static_cast<ctas_access>(1 + random() % 3);
            cuda_stream stream = streams[random() % 4];
            const unsigned kind = random() % 10;
            if (kind == 0) need(ctas_buffer_fetch(data.get(), offset, count, stream, &error));
            if (kind == 1) need(ctas_buffer_release(data.get(), stream, &error));
            if (kind == 1) gpu.destroy(stream);
            if (kind < 2) continue;

            const Bytes expected(truth.data() + offset, truth.data() + offset + count);
            const auto use = [=, &wrong](uint8_t *bytes) {
                if (access != CTAS_OVERWRITE)
                    wrong += !std::equal(expected.begin(), expected.end(), bytes + offset);
                if (access != CTAS_READ) std::fill_n(bytes + offset, count, step);
            };
            if (access != CTAS_READ) std::fill_n(truth.data() + offset, count, step);
            if (kind < 4) {
                need(ctas_buffer_on_host(data.get(), access, offset, count, &error));
                use(host_of(data));
            } else {
                need(ctas_buffer_on_device(data.get(), access, offset, count, stream, &error));
                gpu.enqueue(stream, [use, device = device_of(data)] { use(device); });
            }
        }
        gpu.finish_all();
        return wrong;
    }
};

TEST_F(Buffers, EveryUseSeesTheLatestBytesHoweverLateTheStreamsRun) {
    for (unsigned seed = 1; seed <= 100; seed++) ASSERT_EQ(wrong_reads(seed, false), 0) << seed;
    EXPECT_EQ(fake->live_handles, 0);
    EXPECT_GT(wrong_reads(1, true), 0) << "streams that ignore events went unnoticed";
}

TEST_F(Buffers, OnlyStaleBytesAreCopied) {
    const auto data = buffer(1000);
    const auto traffic = [&] {
        const ctas_traffic so_far = ctas_buffer_traffic(data.get());
        return std::vector<uint64_t>{so_far.copies, so_far.to_device, so_far.to_host};
    };
    need(ctas_buffer_on_device(data.get(), CTAS_READ, 0, CTAS_ALL, nullptr, &error));
    EXPECT_EQ(Bytes(device_of(data), device_of(data) + 1000), Bytes(1000));
    for (const size_t offset : {100, 110, 500})
        need(ctas_buffer_on_host(data.get(), CTAS_UPDATE, offset, 10, &error));
    for (int twice = 0; twice < 2; twice++)
        need(ctas_buffer_on_device(data.get(), CTAS_READ, 0, 505, nullptr, &error));
    EXPECT_EQ(traffic(), (std::vector<uint64_t>{2, 25, 0}));
    need(ctas_buffer_on_device(data.get(), CTAS_OVERWRITE, 400, CTAS_ALL, nullptr, &error));
    need(ctas_buffer_on_host(data.get(), CTAS_OVERWRITE, 900, CTAS_ALL, &error));
    for (int twice = 0; twice < 2; twice++)
        need(ctas_buffer_on_host(data.get(), CTAS_READ, 0, CTAS_ALL, &error));
    EXPECT_EQ(traffic(), (std::vector<uint64_t>{3, 25, 500}));
}

TEST_F(Buffers, ReadersWaitForTheCopyButNotForEachOther) {
    LazyGpu gpu(1, false);
    const auto data = buffer(100, &gpu);
    bool first_ran = false;
    need(ctas_buffer_on_host(data.get(), CTAS_OVERWRITE, 0, 50, &error));
    host_of(data)[0] = 7;
    need(ctas_buffer_on_device(data.get(), CTAS_READ, 0, 50, streams[1], &error));
    gpu.enqueue(streams[1], [&] { first_ran = true; });
    need(ctas_buffer_on_device(data.get(), CTAS_READ, 0, 50, streams[2], &error));
    need(ctas_buffer_on_host(data.get(), CTAS_READ, 0, CTAS_ALL, &error));
    need(ctas_buffer_on_host(data.get(), CTAS_UPDATE, 50, CTAS_ALL, &error));
    EXPECT_EQ(gpu.host_waits, 0);
    data->cuda.stream_synchronize(streams[2]);
    EXPECT_EQ(device_of(data)[0], 7);
    EXPECT_FALSE(first_ran);
    gpu.finish_all();
}

TEST_F(Buffers, AKernelMayBeLaunchedAfterAnUnrelatedUseIsDeclared) {
    LazyGpu gpu(1, false);
    const auto data = buffer(2, &gpu);
    uint8_t *device = device_of(data);
    need(ctas_buffer_on_device(data.get(), CTAS_OVERWRITE, 0, 2, streams[1], &error));
    gpu.enqueue(streams[1], [=] { device[0] = device[1] = 1; });
    need(ctas_buffer_on_device(data.get(), CTAS_OVERWRITE, 1, 1, streams[1], &error));
    need(ctas_buffer_on_device(data.get(), CTAS_READ, 0, 1, streams[2], &error));
    gpu.enqueue(streams[1], [=] { device[1] = 2; });
    need(ctas_buffer_fetch(data.get(), 1, 1, streams[3], &error));
    need(ctas_buffer_on_host(data.get(), CTAS_READ, 1, 1, &error));
    EXPECT_EQ(host_of(data)[1], 2);
}

TEST_F(Buffers, ALongRunKeepsFewEvents) {
    const auto data = buffer(4096);
    for (size_t step = 0; step < 4096; step++) {
        need(ctas_buffer_on_host(data.get(), CTAS_OVERWRITE, step, 1, &error));
        need(ctas_buffer_on_device(data.get(), CTAS_UPDATE, step, 1, nullptr, &error));
    }
    EXPECT_LT(fake->live_handles, 20);
}

TEST_F(Buffers, BadRangesAreRefusedAndEmptyOnesAreNot) {
    const auto data = buffer(100), empty = buffer(0);
    expect_refused(ctas_buffer_on_host(data.get(), CTAS_READ, 101, CTAS_ALL, &error),
                   "offset 101 lies outside a buffer of 100 bytes");
    expect_refused(ctas_buffer_fetch(data.get(), 90, SIZE_MAX - 1, nullptr, &error),
                   "reach outside");
    expect_refused(ctas_buffer_on_device(data.get(), ctas_access{}, 0, 1, nullptr, &error),
                   "the access is 0");
    EXPECT_EQ(ctas_buffer_on_device(empty.get(), CTAS_UPDATE, 0, CTAS_ALL, nullptr, &error),
              CTAS_OK);
    EXPECT_EQ(ctas_buffer_on_host(empty.get(), CTAS_READ, 0, CTAS_ALL, &error), CTAS_OK);
}

TEST_F(Buffers, EveryFailureOfTheDriverReachesTheCaller) {
    expect_every_fault_reported([&](int &calls) {
        const auto data = buffer(100);
        cuda_stream other = nullptr;
        need(cuda_check(&data->cuda, data->cuda.stream_create(&other, 0, 0), "test", &error));
        const std::unique_ptr<void, cuda_result (*)(void *)> owner(other,
                                                                   data->cuda.stream_destroy);
        need(ctas_buffer_on_host(data.get(), CTAS_OVERWRITE, 0, CTAS_ALL, &error));
        need(ctas_buffer_on_device(data.get(), CTAS_UPDATE, 0, CTAS_ALL, nullptr, &error));
        need(ctas_buffer_on_device(data.get(), CTAS_UPDATE, 0, 50, other, &error));
        need(ctas_buffer_fetch(data.get(), 0, 10, nullptr, &error));
        need(ctas_buffer_release(data.get(), other, &error));
        need(ctas_buffer_on_host(data.get(), CTAS_UPDATE, 0, CTAS_ALL, &error));
        calls = fake->calls;
    });
}

class Textures : public OnFakeDriver {
  protected:
    Owned<ctas_textures> pool(size_t most) {
        ctas_textures *made = nullptr;
        need(ctas_textures_open(&made, most, &error));
        return {made, ctas_textures_close};
    }
    static ctas_texture_spec floats(size_t width) {
        ctas_texture_spec spec = {};
        spec.memory = stream_names;
        spec.width = width;
        return spec;
    }
    uint64_t lease(const Owned<ctas_textures> &from, size_t width) {
        const ctas_texture_spec spec = floats(width);
        uint64_t texture = 0;
        need(ctas_textures_lease(from.get(), &spec, 1, &texture, &error));
        return texture;
    }
    void borrow(const Owned<ctas_textures> &from, size_t width) {
        need(ctas_textures_return(from.get(), lease(from, width), nullptr, &error));
    }
};

TEST_F(Textures, AFullPoolReplacesTheOneUsedLongestAgo) {
    const auto two = pool(2);
    for (const size_t width : {1, 2, 1, 3, 1, 3}) borrow(two, width);
    const ctas_texture_counts counts = ctas_textures_counts(two.get());
    EXPECT_EQ(counts.leases, 6U);
    EXPECT_EQ(counts.created, 3U);
    EXPECT_EQ(counts.destroyed, 1U);
}

TEST_F(Textures, ALeasedTextureIsSharedAndNeverTakenAway) {
    const auto one = pool(1);
    const uint64_t texture = lease(one, 5);
    EXPECT_EQ(lease(one, 5), texture);
    need(ctas_textures_return(one.get(), texture, nullptr, &error));
    need(ctas_textures_clear(one.get(), &error));
    EXPECT_THROW(lease(one, 6), Failure);
    EXPECT_TRUE(contains(error.message, "all 1 textures of the pool are in use"));
    need(ctas_textures_return(one.get(), texture, nullptr, &error));
    expect_refused(ctas_textures_return(one.get(), texture, nullptr, &error), "is not on lease");
    need(ctas_textures_clear(one.get(), &error));
    EXPECT_EQ(ctas_textures_counts(one.get()).destroyed, 1U);
}

TEST_F(Textures, SpecsAreTranslatedOrRefused) {
    ctas_texture_spec spec = {stream_names,   64,    8,    0, CTAS_TEXEL_U16, 2, false,
                              CTAS_EDGE_ZERO, false, false};
    texture_description made;
    need(texture_describe(&spec, &made, &error));
    EXPECT_EQ(made.resource.of.memory.pitch_bytes, 256U);
    EXPECT_EQ(made.sampling.flags, unsigned{CUDA_TEXTURE_AS_INTEGER});
    spec.interpolates = true;
    expect_refused(texture_describe(&spec, &made, &error), "only if it is read as floats");
    spec.edge = CTAS_EDGE_WRAP;
    expect_refused(texture_describe(&spec, &made, &error), "only with normalized coordinates");
    spec.pitch = 255;
    expect_refused(texture_describe(&spec, &made, &error), "a pitch shorter than a row");
    spec.height = 0;
    expect_refused(texture_describe(&spec, &made, &error), "needs a height");
    spec.channels = 3;
    expect_refused(texture_describe(&spec, &made, &error), "1, 2 or 4 channels");
    ctas_textures *none = nullptr;
    expect_refused(ctas_textures_open(&none, 0, &error), "from 1 to");
}

TEST_F(Textures, EveryFailureOfTheDriverReachesTheCaller) {
    expect_every_fault_reported([&](int &calls) {
        const auto one = pool(1);
        for (const size_t width : {1, 1, 2}) borrow(one, width);
        need(ctas_textures_clear(one.get(), &error));
        calls = fake->calls;
    });
}

// A kernel on the CPU. Without a lazy GPU each slice runs at once.
struct HostKernel {
    std::function<void(uint32_t block)> body;
    LazyGpu *gpu;

    ctas_job job(uint32_t columns, uint32_t rows) const {
        const auto launch = [](const void *self, const ctas_launch *how, ctas_error *) {
            const auto *kernel = static_cast<const HostKernel *>(self);
            const auto slice = [kernel, first = how->first, count = how->blocks] {
                for (uint32_t i = 0; i < count; i++) kernel->body(first + i);
            };
            kernel->gpu != nullptr ? kernel->gpu->enqueue(how->stream, slice) : slice();
            return CTAS_OK;
        };
        return {
            "test", {columns, rows, 1}, {1024, 1, 1}, {1024, 32, 0, 1, -1}, this, 0, this, launch,
            nullptr};
    }
};

class Pipelines : public OnFakeDriver {
  protected:
    Owned<ctas_runtime> runtime(LazyGpu *gpu = nullptr) {
        ctas_runtime *made = nullptr;
        need(ctas_runtime_open(&made, nullptr, &error));
        if (gpu != nullptr) gpu->take_over(runtime_context_of(made)->cuda);
        return {made, ctas_runtime_close};
    }
    Owned<ctas_pipeline> pipeline(const Owned<ctas_runtime> &on, const ctas_job &job,
                                  const std::vector<ctas_footprint> &parts) {
        ctas_pipeline *made = nullptr;
        need(ctas_pipeline_open(&made, on.get(), &job, parts.data(), parts.size(), &error));
        return {made, ctas_pipeline_close};
    }
    static ctas_footprint part(const Owned<ctas_buffer> &of, ctas_access access, size_t stride = 0,
                               uint32_t group = 0, size_t halo = 0) {
        return {of.get(), access, stride, 0, group, halo, halo, false};
    }

    // Four runs of a stencil over rows, with a whole input, a count for each block and a whole
    // output. Only part of the input changes between runs, and nothing waits until the end.
    bool stencil_is_right(LazyGpu &gpu, uint32_t stream_count, uint32_t chunks, size_t halo) {
        constexpr uint32_t columns = 3, rows = 401, blocks = columns * rows, size = blocks - 1;
        const auto on = runtime(&gpu);
        const auto in = buffer(size, &gpu), weight = buffer(1, &gpu), out = buffer(size, &gpu);
        const auto runs = buffer(blocks, &gpu), total = buffer(1, &gpu);
        const auto stencil = [halo](const uint8_t *cells, uint8_t factor, size_t i) {
            return static_cast<uint8_t>(factor * (cells[i] + cells[i > halo ? i - halo : 0] +
                                                  cells[std::min<size_t>(i + halo, size - 1)]));
        };
        const HostKernel kernel = {[&](uint32_t block) {
                                       device_of(runs)[block]++;
                                       if (block == size) return;
                                       *device_of(total) += device_of(out)[block] =
                                           stencil(device_of(in), *device_of(weight), block);
                                   },
                                   &gpu};
        const auto line = pipeline(on, kernel.job(columns, rows),
                                   {part(in, CTAS_READ, columns, columns, halo),
                                    part(weight, CTAS_READ), part(out, CTAS_OVERWRITE, 1),
                                    part(runs, CTAS_UPDATE, 1), part(total, CTAS_UPDATE)});
        need(ctas_pipeline_set(line.get(), stream_count, chunks, &error));

        Bytes expected(size);
        uint8_t expected_total = 0;
        for (size_t run = 0; run < 4; run++) {
            need(ctas_buffer_on_host(in.get(), CTAS_OVERWRITE, run * 300, CTAS_ALL, &error));
            std::iota(host_of(in) + run * 300, host_of(in) + size, run * 7);
            need(ctas_buffer_on_host(weight.get(), CTAS_OVERWRITE, 0, 1, &error));
            *host_of(weight) = 2 * run + 3;
            for (size_t i = 0; i < size; i++)
                expected_total += expected[i] = stencil(host_of(in), *host_of(weight), i);
            need(ctas_pipeline_run(line.get(), streams[run % 3], &error));
        }
        for (const auto *output : {&out, &runs, &total})
            need(ctas_buffer_on_host(output->get(), CTAS_READ, 0, CTAS_ALL, &error));
        const bool right = Bytes(host_of(out), host_of(out) + size) == expected &&
                           *host_of(total) == expected_total &&
                           Bytes(host_of(runs), host_of(runs) + blocks) == Bytes(blocks, 4);
        gpu.finish_all();
        const uint64_t stale = 4 * size - 1800, copied = ctas_buffer_traffic(in.get()).to_device;
        EXPECT_LE(copied, halo == 0 ? stale : stale + 4 * size / 16)
            << "halos were copied too often";
        EXPECT_EQ(ctas_buffer_traffic(out.get()).to_device, 0U);
        return right;
    }
};

TEST_F(Pipelines, HalosAndWholeBuffersAreRightForAnyCounts) {
    unsigned seed = 0;
    for (const uint32_t stream_count : {0, 1, 3, 16})
        for (const uint32_t chunks : {0, 1, 7, 1000})
            for (const size_t halo : {0, 2, 500}) {
                LazyGpu gpu(++seed);
                EXPECT_TRUE(stencil_is_right(gpu, stream_count, chunks, halo))
                    << stream_count << " streams, " << chunks << " chunks, halo " << halo;
            }
    EXPECT_EQ(fake->live_handles, 0);
    LazyGpu faulty(1);
    faulty.ignores_waits = true;
    EXPECT_FALSE(stencil_is_right(faulty, 3, 7, 2));
}

TEST_F(Pipelines, ARunNeverWaitsAndTheModelTakesOverOnceTheKernelIsTimed) {
    LazyGpu gpu(1, false);
    const auto on = runtime(&gpu);
    const auto data = buffer(8 << 20, &gpu);
    const HostKernel kernel = {[](uint32_t) {}, &gpu};
    const auto line = pipeline(on, kernel.job(1024, 1), {part(data, CTAS_UPDATE, 8192)});
    for (int run = 0; run < 2; run++) need(ctas_pipeline_run(line.get(), nullptr, &error));
    EXPECT_EQ(gpu.host_waits, 0);
    EXPECT_EQ(ctas_pipeline_latest(line.get()).predicted_us, 0);

    need(ctas_buffer_on_host(data.get(), CTAS_UPDATE, 0, CTAS_ALL, &error));
    need(ctas_pipeline_run(line.get(), nullptr, &error));
    const ctas_pipeline_report both_ways = ctas_pipeline_latest(line.get());
    EXPECT_GT(both_ways.chunks, 2U);
    need(ctas_pipeline_run(line.get(), nullptr, &error));
    EXPECT_LT(ctas_pipeline_latest(line.get()).predicted_us, both_ways.predicted_us);
    gpu.finish_all();
}

TEST_F(Pipelines, FootprintsThatWouldRaceAreRefused) {
    const auto on = runtime();
    const auto data = buffer(100);
    const HostKernel kernel = {[](uint32_t) {}, nullptr};
    const auto refused = [&](const std::vector<ctas_footprint> &parts, const std::string &cause) {
        EXPECT_THROW(pipeline(on, kernel.job(10, 1), parts), Failure) << cause;
        EXPECT_TRUE(contains(error.message, cause));
    };
    refused({part(data, CTAS_UPDATE, 10, 0, 1)}, "footprint 0: a halo needs CTAS_READ");
    refused({part(data, CTAS_READ, 0, 0, 1)}, "needs a stride");
    refused({part(data, CTAS_READ), part(data, CTAS_OVERWRITE, 10)},
            "footprint 1: it overlaps footprint 0");
    refused({ctas_footprint{}}, "it has no buffer");
    ctas_footprint second_half = part(data, CTAS_OVERWRITE, 5);
    second_half.offset = 50;
    const auto line = pipeline(on, kernel.job(10, 1), {part(data, CTAS_READ, 5), second_half});
    expect_refused(ctas_pipeline_set(line.get(), 17, 0, &error), "at most 16 streams");
}

TEST_F(Pipelines, EveryFailureOfTheDriverReachesTheCaller) {
    expect_every_fault_reported([&](int &calls) {
        const auto on = runtime();
        const auto in = buffer(1000), out = buffer(1000), whole = buffer(1);
        const HostKernel kernel = {[](uint32_t) {}, nullptr};
        const auto line = pipeline(
            on, kernel.job(1000, 1),
            {part(in, CTAS_READ, 1, 0, 1), part(out, CTAS_OVERWRITE, 1), part(whole, CTAS_UPDATE)});
        for (int run = 0; run < 2; run++) {
            for (const auto *input : {&in, &whole})
                need(ctas_buffer_on_host(input->get(), CTAS_UPDATE, 0, CTAS_ALL, &error));
            need(ctas_pipeline_run(line.get(), nullptr, &error));
        }
        calls = fake->calls;
    });
}

// The link moves 1,000 bytes a microsecond one way, and 1,500 both ways.
Json simulate(const std::string &entries, const std::string &more = "") {
    const std::string file = scratch_file("copies.json", "{\"kernels\": [" + entries + "]}");
    return Json(run_ctas("run " + file +
                         " --json --set gpu.host_gbps=1 --set gpu.host_both_gbps=1.5 --set "
                         "gpu.copy_setup_ns=2000 --set gpu.copy_handoff_ns=5000 " +
                         more));
}

std::string copy(const std::string &way, int bytes, const std::string &more = "") {
    return R"({"copy": "to_)" + way + R"(", "bytes": )" + std::to_string(bytes) + more + "}";
}

std::string kernel(const std::string &more = "") {
    return R"({"grid": 1, "block": 32, "cta_us": 100)" + more + "}";
}

void expect_copy(const Json &run, int index, double start_us, double end_us) {
    const std::string path = "copies/" + std::to_string(index);
    EXPECT_NEAR(run.number(path + "/start_us"), start_us, 0.01) << path;
    EXPECT_NEAR(run.number(path + "/end_us"), end_us, 0.01) << path;
}

TEST(Copies, TheyKeepTheirPlaceInAStreamAndTakeNoKernelsPosition) {
    const std::string entries = copy("device", 10000) + "," + copy("device", 20000) + "," +
                                kernel() + "," + copy("host", 30000);
    const std::string table = scratch_path("copies.csv");
    for (const char *skip : {"on", "off"}) {
        const Json run = simulate(entries, "--ctas " + table + " --set sim.skip=" + skip);
        expect_copy(run, 0, -39, -27);
        expect_copy(run, 1, -27, -5);
        expect_copy(run, 2, 105, 137);
        EXPECT_EQ(run.size("kernels"), 1U);
        EXPECT_EQ(run.number("kernels/0/start_us"), 0);
        EXPECT_NEAR(run.number("makespan_us"), 176, 0.01);
        EXPECT_NEAR(run.number("dispatch/gaps_us"), 76, 0.01);
        EXPECT_TRUE(contains(file_content(table), "end_ns\n0,0,"));
    }
}

TEST(Copies, OneDirectionTakesTurnsAndTwoShareTheLink) {
    const std::string entries = kernel() + "," + copy("device", 30000, R"(, "stream": 1)") + "," +
                                copy("device", 10000, R"(, "stream": 2)") + "," +
                                copy("host", 15000, R"(, "stream": 3)");
    const Json two_engines = simulate(entries);
    expect_copy(two_engines, 0, 0, 37);
    expect_copy(two_engines, 1, 37, 49);
    expect_copy(two_engines, 2, 0, 22);
    expect_copy(simulate(entries, "--set gpu.copy_engines=1"), 2, 44, 61);
}

TEST(Copies, AfterJoinsCopiesAndKernelsInEachFileOfARun) {
    const std::string entries =
        kernel(R"(, "name": "a")") + "," +
        copy("host", 8000, R"(, "name": "a", "stream": 1, "launch_us": 200)") + "," +
        kernel(R"(, "name": "b", "stream": 2, "after": "a")") + "," +
        copy("device", 0, R"(, "stream": 3, "after": ["a", "b"])");
    const Json alone = simulate(entries);
    EXPECT_NEAR(alone.number("kernels/1/start_us"), 215, 0.01);
    expect_copy(alone, 1, 320, 322);
    const Json twice = simulate(entries, scratch_path("copies.json"));
    EXPECT_NEAR(twice.number("workloads/1/alone_us"), 322, 0.01);
    EXPECT_NEAR(twice.number("workloads/1/together_us"), 332, 0.01);
}

TEST(Copies, BadOnesAreRefused) {
    const auto refused = [](const std::string &entries, const std::string &cause,
                            const std::string &command = "run ") {
        expect_refusal(command + scratch_file("bad.json", "{\"kernels\": [" + entries + "]}"), 2,
                       cause);
    };
    refused(copy("host", 1), "the workload has no kernels");
    refused(copy("disk", 1), R"(copy must be "to_device" or "to_host")");
    refused(copy("host", -1), "bytes must be");
    refused(copy("host", 1, R"(, "grid": 2)"), R"(a copy cannot have "grid")");
    refused(R"({"copy": "to_host"})", R"(the copy needs "bytes")");
    refused(kernel(R"(, "bytes": 5)"), R"("bytes" belongs in)");
    refused(kernel() + "," + copy("host", 1), "a plan cannot hold copies", "plan ");
    const std::string endless = R"({"copy": "to_host", "bytes": 1e15})";
    for (const std::string &entries : {kernel() + "," + endless, endless + "," + kernel()})
        refused(entries, "past the limit", "run --set gpu.host_gbps=0.001 ");
}

chunking chosen_for(double mib, double balance, chunking choice = {}) {
    static ctas_gpu gpu;
    ctas_error error;
    need(ctas_gpu_load(&gpu, "h100", &error));
    const double bytes = mib * (1 << 20), kernel_us = balance * bytes / gpu.host_gbps / 1000;
    const chunked_job job = {&gpu, 8, 1000, 16384, kernel_us, 4, {bytes, bytes}, {1, 1}, {}};
    need(chunking_choose(&job, &choice, &error));
    return choice;
}

TEST(Chunking, ASmallJobStaysWholeAndALargerOneGetsMoreChunks) {
    EXPECT_EQ(chosen_for(0.01, 1).chunks, 1U);
    const chunking large = chosen_for(256, 1);
    EXPECT_GT(large.chunks, chosen_for(16, 1).chunks);
    EXPECT_GE(large.streams, 3U);
    EXPECT_GT(chosen_for(256, 1, {1, 1, 0}).predicted_us, 2 * large.predicted_us);
    EXPECT_EQ(chosen_for(256, 1, {2, 0, 0}).streams, 2U);
    EXPECT_EQ(chosen_for(256, 1, {0, 5, 0}).chunks, 5U);
}

TEST(TransferBench, ItWritesItsTableAndNoticesAWrongOutput) {
    const std::string home = scratch_path("transfers");
    ASSERT_EQ(run_shell("mkdir " + home + " && cp " + built_path("ctas") + " " +
                        built_path("fake_cuda/lib*.so*") + " " + home)
                  .status,
              0);
    const auto bench = [&](const std::string &environment, const std::string &more) {
        return run_shell("cd " + home + " && LD_LIBRARY_PATH=. " + environment +
                         " ./ctas gpu bench transfers --mib 1 " + more);
    };
    const Outcome wrong = bench("FAKE_KERNELS_FAULT=slice", "--csv out.csv");
    EXPECT_EQ(wrong.status, 1);
    EXPECT_TRUE(contains(wrong.err, "1 MiB: word 4096 of the output is"));
    EXPECT_FALSE(exists(home + "/out.csv"));
    EXPECT_EQ(bench("FAKE_CUDA_HAS_NO_DEVICE=1", "--check").status, 3);
    EXPECT_EQ(bench("", "--csv out.csv").status, 0);
    for (const char *row : {"\n1,0,0,buffers,", "\n1,1,20000,chosen,", "\n1,4,0,sweep,16,64,"})
        EXPECT_TRUE(contains(file_content(home + "/out.csv"), row));
}

} // namespace
