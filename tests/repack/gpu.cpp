// The judge's runs on a real GPU, through the code of `ctas tune`.
#include "judge.h"

extern "C" {
#include "tune/nvcc.h"
}

#include <csignal>
#include <unistd.h>

namespace {

constexpr unsigned most_check_seconds = 5, most_time_seconds = 60; // for one case
constexpr uint32_t timed_runs = 21;
constexpr uint32_t h100_arch = 90;

// Owns the images that the candidates point to.
class Compiled {
  public:
    Compiled(std::vector<Case> &cases, const std::string &scratch, uint32_t arch) {
        std::vector<Batch> batches;
        batches.reserve(cases.size());
        for (Case &one : cases) batches.push_back(untried(one));
        while (!batches.empty()) batches = compile(batches, scratch, arch);
    }
    Compiled(const Compiled &) = delete;
    ~Compiled() {
        for (tune_binary &binary : binaries) tune_binary_free(&binary);
    }

  private:
    // Returns the parts of the batches that failed, each by itself.
    std::vector<Batch> compile(const std::vector<Batch> &batches, const std::string &scratch,
                               uint32_t arch) {
        const size_t first = binaries.size();
        for (const Batch &batch : batches) {
            tune_path &source = binaries.emplace_back().source;
            source = tune_path_of("%s/%s.cu", scratch.c_str(), batch[0].name().c_str());
            write_file(source.text, batch_source(batch));
        }
        const char *flags[] = {"-std=c++17", nullptr};
        ctas_error error;
        require(tune_compile(&binaries[first], batches.size(), arch, flags, &error), error);
        std::vector<Batch> again;
        for (size_t i = 0; i < batches.size(); i++) {
            const tune_binary &binary = binaries[first + i];
            for (const Part &part : batches[i])
                if (binary.image != nullptr)
                    attach(part, binary);
                else if (batches[i].size() > 1)
                    again.push_back({part});
                else
                    condemn(*part.candidate, TUNE_UNFIT, binary.refusal.message);
        }
        return again;
    }

    static void attach(const Part &part, const tune_binary &binary) {
        const Launch launch(*part.of, "check");
        tune_candidate &candidate = *part.candidate;
        candidate.image = binary.image;
        if (tune_find_entry(binary.ptx, part.name().c_str(), &launch, &candidate.entry,
                            &candidate.why))
            candidate.verdict = TUNE_UNFIT;
    }

    std::vector<tune_binary> binaries;
};

const Case *running = nullptr;

// Only ending the process stops a kernel. A candidate has a verdict from when it is launched.
extern "C" void give_up(int) {
    tune_variant last{};
    for (const tune_candidate &candidate : running->candidates)
        if (candidate.verdict == TUNE_EQUAL) last = candidate.variant;
    dprintf(STDERR_FILENO, "%s never ends, at %s\n", running->kernel.c_str(),
            tune_variant_name(last).text);
    _exit(1);
}

} // namespace

void compile_for_gpu(std::vector<Case> &cases, const std::string &scratch) {
    const Compiled compiled(cases, scratch, h100_arch);
}

void run_on_gpu(std::vector<Case> &cases, const std::string &scratch, const std::string &key) {
    cuda_calls cuda;
    gpu_device device;
    ctas_error error;
    require(cuda_calls_load(&cuda, "libcuda.so.1", &error), error);
    require(gpu_device_open(&device, &cuda, &error), error);
    std::fprintf(stderr, "on %s\n", device.name);
    const Compiled compiled(cases, scratch, device.arch);
    signal(SIGALRM, give_up);
    for (Case &one : cases) {
        if (one.candidates[0].verdict != TUNE_UNTRIED) continue;

        const bool timed = key == "time";
        const Launch launch(one, key);
        running = &one;
        alarm(timed ? most_time_seconds : most_check_seconds);
        if (tune_measure(&device, &launch, one.candidates.data(), one.candidates.size(),
                         timed ? timed_runs : 0, &error) != CTAS_OK)
            condemn(one.candidates[0], TUNE_DIFFERS, error.message);
    }
    alarm(0);
    gpu_device_close(&device);
}
