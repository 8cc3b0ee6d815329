// A kernel and its repacked variants, as `ctas tune --prepare` leaves them in a folder that has the
// kernel's name. The kernel's comments say how to launch it, in the words of `ctas tune`: "check:"
// starts a small launch, "time:" a realistic one, and "instance:" the arguments of a template.
#pragma once

extern "C" {
#include "scratch/save.h"
#include "scratch/scratch.h"
#include "tune/variants.h"
}

#include <stdexcept>
#include <string>
#include <vector>

struct Case {
    std::string folder, kernel;
    std::vector<tune_candidate> candidates; // the original first

    std::string path(const tune_candidate &candidate) const;
    std::string comment(const std::string &key) const; // all such lines, joined
};

// Launch(one, "check") holds that launch's data.
struct Launch : tune_launch {
    Launch(const Case &one, const std::string &key);
    Launch(const Launch &) = delete;
    ~Launch();
};

// One variant. A compiler takes many at once, to share the cost of starting.
struct Part {
    Case *of;
    tune_candidate *candidate;
    void *library = nullptr; // once it is built for the emulator

    std::string name() const; // of its kernel in a batch
};
using Batch = std::vector<Part>;

Case read_case(const std::string &folder);
Batch untried(Case &one);
// `epilogue` gives what follows each part, in the scope of its file.
std::string batch_source(const Batch &batch, std::string (*epilogue)(const Part &) = nullptr);
std::string read_file(const std::string &path);
void write_file(const std::string &path, const std::string &text);
void require(ctas_status status, const ctas_error &error);
void condemn(tune_candidate &candidate, tune_verdict verdict, const std::string &why);

// These give every untried candidate a verdict.
void emulate(std::vector<Case> &cases, const std::string &scratch);
void run_on_gpu(std::vector<Case> &cases, const std::string &scratch, const std::string &key);

// This only condemns what nvcc refuses.
void compile_for_gpu(std::vector<Case> &cases, const std::string &scratch);

// A file with a race-free kernel called `name`.
std::string random_kernel(const std::string &name, uint64_t seed);
