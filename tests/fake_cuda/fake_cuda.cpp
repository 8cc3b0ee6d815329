#include "fake_cuda.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <sstream>

// Each definition below must then match the table's own signature.
#define DECLARE(member, symbol, ...) extern "C" cuda_result symbol(__VA_ARGS__);
CUDA_CALLS(DECLARE)

namespace {

constexpr cuda_result planted_error = 999;
constexpr cuda_result no_device = 100;

// Just short of a multiple of 2^48, so that every run crosses the wrap in a record's end.
constexpr uint64_t boot_ns = (uint64_t{6000} << 48) - 21000000;

struct Timeline { // a stream or an event
    int priority = 0;
    uint64_t ns = boot_ns;
};

// While a graph is captured, every stream records into it.
using Graph = std::vector<std::pair<cuda_stream, std::function<void(cuda_stream)>>>;

FakeCuda state;
uint64_t idle_ns = boot_ns;
uint64_t synchronized_ns = boot_ns;
Timeline default_stream;
std::optional<Graph> capture;

Timeline &timeline(cuda_stream stream) {
    return stream != nullptr ? *static_cast<Timeline *>(stream) : default_stream;
}

template <typename Action> cuda_result unless_it_fails(Action action) {
    if (state.calls++ == state.failing_call) return planted_error;
    action();
    return 0;
}

template <typename T> cuda_result create(void **handle, const T &value) {
    return unless_it_fails([&] {
        *handle = new T(value);
        state.live_handles++;
    });
}

template <typename T> cuda_result destroy(void *handle) {
    delete static_cast<T *>(handle);
    state.live_handles--;
    return 0;
}

template <typename T> T *at(cuda_address address) {
    return reinterpret_cast<T *>(address); // NOLINT(performance-no-int-to-ptr)
}

void run_ctas(const probe_args &args, uint32_t ctas, Timeline &stream) {
    std::vector<uint64_t> free_ns(fake_sms, std::max(stream.ns, synchronized_ns) + fake_stream_ns);
    for (uint32_t cta = 0; cta < ctas; cta++) {
        if (cta == 1 && std::getenv("FAKE_CUDA_LOSES_A_CTA") != nullptr) continue;
        const float factor =
            args.factor_count > 0 ? at<float>(args.factors)[cta % args.factor_count] : 1;
        const uint32_t sm = cta % fake_sms;
        const uint64_t start_ns = free_ns[sm];
        free_ns[sm] += std::llround((args.ns + args.bursts) * factor);
        at<probe_record>(args.records)[cta] = {start_ns, free_ns[sm] << PROBE_SM_BITS | sm};
    }
    stream.ns = *std::max_element(free_ns.begin(), free_ns.end());
    idle_ns = std::max(idle_ns, stream.ns);
}

cuda_result copy_in_turn(void *to, const void *from, size_t bytes, cuda_stream stream) {
    return unless_it_fails([&] {
        fake_enqueue(stream, [=] {
            std::memcpy(to, from, bytes);
            return fake_copy_ns + bytes / fake_link_gbps;
        });
    });
}

FakeLaunch describe(const cuda_launch &config, const FakeFunction &function, void **parameters) {
    FakeLaunch launch = {function,
                         {config.grid[0], config.grid[1], config.grid[2]},
                         {config.block[0], config.block[1], config.block[2]},
                         {1, 1, 1},
                         config.shared_bytes,
                         timeline(config.stream).priority,
                         *static_cast<probe_args *>(parameters[0]),
                         std::chrono::steady_clock::now()};
    for (unsigned i = 0; i < config.attribute_count; i++) {
        const cuda_launch_attribute &attribute = config.attributes[i];
        if (attribute.id == CUDA_LAUNCH_PRIORITY) launch.priority = attribute.value.priority;
        if (attribute.id == CUDA_LAUNCH_CLUSTER)
            std::copy_n(attribute.value.cluster, 3, launch.cluster.begin());
    }
    return launch;
}

// Runs the module if it is "scripted NS STEP"; see fake_cuda.h.
bool run_script(const cuda_launch &launch, const FakeFunction &function, void **parameters) {
    std::istringstream script(function.ptx);
    std::string word;
    float ns = 0, step = 0;
    if (!(script >> word >> ns >> step) || word != "scripted") return false;
    float &first = *at<float>(*static_cast<cuda_address *>(parameters[0]));
    static_cast<Timeline *>(launch.stream)->ns += std::llround(ns * (1 + first));
    first += step + state.symbol;
    return true;
}

} // namespace

FakeCuda *fake_cuda() {
    return &state;
}

void fake_enqueue(cuda_stream stream, const std::function<uint64_t()> &work) {
    const auto run = [work](cuda_stream on) {
        uint64_t &ns = timeline(on).ns;
        ns = std::max(ns, synchronized_ns) + work();
        idle_ns = std::max(idle_ns, ns);
    };
    if (capture)
        capture->emplace_back(stream, run);
    else
        run(stream);
}

cuda_result cuInit(unsigned) {
    if (std::getenv("FAKE_CUDA_HAS_NO_DEVICE") != nullptr) return no_device;
    return unless_it_fails([] { idle_ns = synchronized_ns = default_stream.ns = boot_ns; });
}

cuda_result cuGetErrorName(cuda_result result, const char **name) {
    *name = result == no_device ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
    return 0;
}

cuda_result cuGetErrorString(cuda_result, const char **text) {
    *text = "a planted fault";
    return 0;
}

cuda_result cuDeviceGet(int *device, int ordinal) {
    return unless_it_fails([&] { *device = ordinal; });
}

cuda_result cuDeviceGetName(char *name, int size, int) {
    return unless_it_fails([&] { std::snprintf(name, size, "NVIDIA H100 80GB HBM3"); });
}

cuda_result cuDeviceGetAttribute(int *value, int attribute, int) {
    const std::map<int, int> values = {
        {CUDA_DEVICE_COPY_ENGINES, 3},
        {CUDA_DEVICE_MAJOR, state.major},
        {CUDA_DEVICE_MINOR, 0},
        {CUDA_DEVICE_SMS, std::getenv("FAKE_CUDA_IS_SMALL") != nullptr ? small_sms : fake_sms},
        {CUDA_DEVICE_CLOCK_KHZ, 1980000},
        {CUDA_DEVICE_L2_BYTES, fake_l2_bytes}};
    return unless_it_fails([&] { *value = values.at(attribute); });
}

cuda_result cuDevicePrimaryCtxRetain(cuda_context *, int) {
    return unless_it_fails([] { state.live_handles++; });
}

cuda_result cuDevicePrimaryCtxRelease_v2(int) {
    state.live_handles--;
    return 0;
}

cuda_result cuCtxSetCurrent(cuda_context) {
    return unless_it_fails([] {});
}

cuda_result cuCtxGetCurrent(cuda_context *context) {
    return unless_it_fails([&] { *context = nullptr; });
}

cuda_result cuCtxGetDevice(int *device) {
    return unless_it_fails([&] { *device = 0; });
}

cuda_result cuCtxSynchronize() {
    return unless_it_fails([] { synchronized_ns = idle_ns; });
}

cuda_result cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    *least = 0;
    return unless_it_fails([&] { *greatest = -5; });
}

// A module stands for the one function that is taken from it.
cuda_result cuModuleLoadDataEx(cuda_module *module, const void *image, unsigned count, int *options,
                               void **values) {
    FakeFunction function = {static_cast<const char *>(image), "", {}};
    for (unsigned i = 0; i < count; i++)
        if (options[i] == CUDA_JIT_MAX_REGISTERS)
            function.attributes[CUDA_FUNCTION_REGISTERS] =
                static_cast<int>(reinterpret_cast<size_t>(values[i]));
    function.attributes.emplace(CUDA_FUNCTION_REGISTERS, 32);
    state.modules_loaded++;
    return create(module, function);
}

cuda_result cuModuleUnload(cuda_module module) {
    return destroy<FakeFunction>(module);
}

cuda_result cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name) {
    static_cast<FakeFunction *>(module)->name = name;
    return unless_it_fails([&] { *function = module; });
}

cuda_result cuModuleGetGlobal_v2(cuda_address *address, size_t *bytes, cuda_module,
                                 const char *name) {
    if (std::strcmp(name, "symbol") != 0) return planted_error;
    *address = reinterpret_cast<cuda_address>(&state.symbol);
    return unless_it_fails([&] { *bytes = sizeof state.symbol; });
}

cuda_result cuFuncGetAttribute(int *value, int attribute, cuda_function function) {
    return unless_it_fails(
        [&] { *value = static_cast<FakeFunction *>(function)->attributes.at(attribute); });
}

cuda_result cuFuncSetAttribute(cuda_function function, int attribute, int value) {
    return unless_it_fails(
        [&] { static_cast<FakeFunction *>(function)->attributes[attribute] = value; });
}

cuda_result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *ctas, cuda_function, int, size_t) {
    return unless_it_fails([&] { *ctas = state.ctas_per_sm; });
}

cuda_result cuMemAlloc_v2(cuda_address *address, size_t bytes) {
    return unless_it_fails([&] {
        *address = state.memory = reinterpret_cast<cuda_address>(new char[bytes]);
        state.allocated_bytes = bytes;
        state.live_handles++;
    });
}

cuda_result cuMemFree_v2(cuda_address address) {
    delete[] at<char>(address);
    state.live_handles--;
    return 0;
}

cuda_result cuMemsetD8_v2(cuda_address address, unsigned char value, size_t bytes) {
    state.earlier_launches = std::move(state.launches);
    state.launches = {};
    return unless_it_fails([&] { std::memset(at<char>(address), value, bytes); });
}

cuda_result cuMemsetD8Async(cuda_address address, unsigned char value, size_t bytes,
                            cuda_stream stream) {
    return unless_it_fails([&] {
        fake_enqueue(stream, [=] {
            std::memset(at<char>(address), value, bytes);
            return uint64_t{0};
        });
    });
}

cuda_result cuMemcpyHtoD_v2(cuda_address to, const void *from, size_t bytes) {
    return unless_it_fails([&] { std::memcpy(at<char>(to), from, bytes); });
}

cuda_result cuMemcpyDtoH_v2(void *to, cuda_address from, size_t bytes) {
    return unless_it_fails([&] { std::memcpy(to, at<char>(from), bytes); });
}

cuda_result cuMemcpyDtoDAsync_v2(cuda_address to, cuda_address from, size_t bytes, cuda_stream) {
    return unless_it_fails([&] { std::memcpy(at<char>(to), at<char>(from), bytes); });
}

cuda_result cuStreamCreateWithPriority(cuda_stream *stream, unsigned, int priority) {
    return create(stream, Timeline{priority});
}

cuda_result cuStreamDestroy_v2(cuda_stream stream) {
    return destroy<Timeline>(stream);
}

cuda_result cuStreamWaitEvent(cuda_stream stream, cuda_event event, unsigned) {
    uint64_t &ns = timeline(stream).ns;
    return unless_it_fails([&] { ns = std::max(ns, static_cast<Timeline *>(event)->ns); });
}

cuda_result cuStreamSynchronize(cuda_stream stream) {
    return unless_it_fails(
        [&] { synchronized_ns = std::max(synchronized_ns, timeline(stream).ns); });
}

cuda_result cuStreamIsCapturing(cuda_stream, int *capturing) {
    return unless_it_fails([&] { *capturing = capture.has_value(); });
}

cuda_result cuStreamBeginCapture_v2(cuda_stream, int) {
    return unless_it_fails([] { capture.emplace(); });
}

cuda_result cuStreamEndCapture(cuda_stream, cuda_graph *graph) {
    const Graph recorded = capture.value_or(Graph{});
    capture.reset();
    return create(graph, recorded);
}

cuda_result cuGraphInstantiateWithFlags(cuda_graph_exec *exec, cuda_graph graph,
                                        unsigned long long) {
    state.graphs_made++;
    return create(exec, *static_cast<Graph *>(graph));
}

cuda_result cuGraphDestroy(cuda_graph graph) {
    return destroy<Graph>(graph);
}

cuda_result cuGraphUpload(cuda_graph_exec, cuda_stream) {
    return unless_it_fails([] {});
}

// The nodes that were recorded on one stream run in turn, and the streams side by side.
cuda_result cuGraphLaunch(cuda_graph_exec exec, cuda_stream stream) {
    return unless_it_fails([&] {
        std::map<cuda_stream, Timeline> branches;
        for (const auto &[on, run] : *static_cast<Graph *>(exec))
            run(&branches.try_emplace(on, timeline(stream)).first->second);
        for (const auto &branch : branches)
            timeline(stream).ns = std::max(timeline(stream).ns, branch.second.ns);
    });
}

cuda_result cuGraphExecDestroy(cuda_graph_exec exec) {
    return destroy<Graph>(exec);
}

cuda_result cuEventCreate(cuda_event *event, unsigned) {
    return create(event, Timeline{});
}

cuda_result cuEventDestroy_v2(cuda_event event) {
    return destroy<Timeline>(event);
}

cuda_result cuEventRecord(cuda_event event, cuda_stream stream) {
    return unless_it_fails(
        [&] { timeline(event).ns = std::max(timeline(stream).ns, synchronized_ns); });
}

cuda_result cuEventSynchronize(cuda_event event) {
    return cuStreamSynchronize(event);
}

cuda_result cuEventElapsedTime(float *ms, cuda_event start, cuda_event end) {
    return unless_it_fails(
        [&] { *ms = static_cast<float>(timeline(end).ns - timeline(start).ns) / 1e6F; });
}

cuda_result cuEventQuery(cuda_event) {
    return unless_it_fails([] {});
}

cuda_result cuCtxPushCurrent_v2(cuda_context) {
    return unless_it_fails([] {});
}

cuda_result cuCtxPopCurrent_v2(cuda_context *) {
    return 0;
}

cuda_result cuMemAllocHost_v2(void **address, size_t bytes) {
    return unless_it_fails([&] {
        *address = new char[bytes];
        state.live_handles++;
    });
}

cuda_result cuMemFreeHost(void *address) {
    return cuMemFree_v2(reinterpret_cast<cuda_address>(address));
}

cuda_result cuMemcpyHtoDAsync_v2(cuda_address to, const void *from, size_t bytes,
                                 cuda_stream stream) {
    return copy_in_turn(at<char>(to), from, bytes, stream);
}

cuda_result cuMemcpyDtoHAsync_v2(void *to, cuda_address from, size_t bytes, cuda_stream stream) {
    return copy_in_turn(to, at<char>(from), bytes, stream);
}

// A texture is the address of its resource.
cuda_result cuTexObjectCreate(uint64_t *texture, const cuda_resource *resource,
                              const cuda_sampling *, const void *) {
    void *handle = nullptr;
    const cuda_result result = create(&handle, *resource);
    *texture = reinterpret_cast<uint64_t>(handle);
    return result;
}

cuda_result cuTexObjectDestroy(uint64_t texture) {
    return destroy<cuda_resource>(at<cuda_resource>(texture));
}

cuda_result cuLaunchKernelEx(const cuda_launch *launch, cuda_function function, void **parameters,
                             void **) {
    return unless_it_fails([&] {
        if (run_script(*launch, *static_cast<FakeFunction *>(function), parameters)) return;
        state.launches.push_back(
            describe(*launch, *static_cast<FakeFunction *>(function), parameters));
        run_ctas(state.launches.back().args, launch->grid[0] * launch->grid[1] * launch->grid[2],
                 timeline(launch->stream));
    });
}
