// Runs a workload file on the example platform.
#include "platform.h"

#include <cinttypes>
#include <cstdio>

namespace {

const char usage[] =
    "usage: ctas_platform RTL_LIBRARY WORKLOAD [KEY=VALUE]...\n"
    "Runs the workload in SystemC on the C model and on the RTL, such as build/libctas_rtl.so, "
    "and\n"
    "compares them in every cycle. The GPU is the one that a trace names, or else h100.\n"
    "`ctas list keys` shows the keys.\n";

void set(ctas_settings *settings, const std::string &pair) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos)
        ctas::call([&](ctas_error *error) {
            return ctas_fail(error, CTAS_BAD_INPUT, "%s: expected KEY=VALUE", pair.c_str());
        });
    ctas::call(ctas_settings_set, settings, pair.substr(0, equals).c_str(), &pair[equals + 1]);
}

int report(const Platform &platform) {
    if (!platform.mismatch.empty()) throw std::runtime_error(platform.mismatch);
    for (const Gpu *gpu : {&platform.model, &platform.rtl}) {
        if (gpu->status != CTAS_OK) throw ctas::Error(gpu->status, gpu->error);
        std::printf("%-5s  %" PRIu64 " CTAs in %.3f us, %" PRIu64 " cycles clocked\n",
                    gpu->basename(), gpu->result->ctas, gpu->result->makespan_us,
                    gpu->result->cycles);
    }
    std::puts("They agree on every output in every cycle.");
    return CTAS_OK;
}

int run(int argc, char **argv) {
    ctas_gpu assumed;
    ctas::call(ctas_gpu_load, &assumed, "h100");
    const Workload workload(ctas_workload_new(), ctas_workload_free);
    if (!workload) throw std::bad_alloc();
    ctas::call(ctas_workload_read, workload.get(), argv[2], &assumed);
    const ctas_gpu *traced = ctas_workload_gpu(workload.get());
    const Settings settings(ctas_settings_new(traced != nullptr ? traced : &assumed),
                            ctas_settings_free);
    if (!settings) throw std::bad_alloc();
    for (int i = 3; i < argc; i++) set(settings.get(), argv[i]);

    ctas::Rtl rtl("rtl", argv[1]);
    ctas::Model model("model", rtl.size());
    Platform platform("platform", model, rtl, workload.get(), settings.get());
    platform.run();
    return report(platform);
}

} // namespace

int sc_main(int argc, char **argv) {
    const bool help = argc > 1 && std::strcmp(argv[1], "--help") == 0;
    if (help || argc < 3) {
        std::fputs(usage, help ? stdout : stderr);
        return help ? CTAS_OK : CTAS_BAD_INPUT;
    }
    try {
        return run(argc, argv);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ctas_platform: %s\n", error.what());
        const auto *ours = dynamic_cast<const ctas::Error *>(&error);
        return ours != nullptr ? ours->status : CTAS_FAILED;
    }
}
