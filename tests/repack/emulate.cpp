// The judge's runs on the CPU block emulator.
#include "judge.h"

#include "../emulator/emulator.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using emulator::Order;
using Bytes = std::vector<unsigned char>;

constexpr size_t parts_per_batch = 70; // every block poisons the shared memory of them all
constexpr size_t margin_bytes = 4096;  // on each side of a buffer, to catch stray writes
constexpr unsigned most_cpu_seconds = 10;

// A GPU faults on it, and this processor may not.
const char trap_misalignment[] = "-fsanitize=alignment -fsanitize-undefined-trap-on-error";

// Calls a kernel with parameters as the driver takes them: a pointer to each.
const char caller[] = R"(
template <size_t...> struct JudgeIndices {};
template <class... P, size_t... I>
void judge_call(void (*kernel)(P...), void **parameters, JudgeIndices<I...>) {
    kernel(*static_cast<P *>(parameters[I])...);
}
template <class... P> void judge_call(void (*kernel)(P...), void **parameters) {
    judge_call(kernel, parameters, JudgeIndices<__integer_pack(sizeof...(P))...>());
}
)";

std::vector<Bytes> run(const Part &part, const Launch &launch, Order order) {
    cuda_launch shape;
    ctas_error error;
    require(tune_variant_shape(&launch, part.candidate->variant, &shape, &error), error);
    std::vector<Bytes> buffers(launch.count);
    std::vector<void *> pointers(launch.count), parameters;
    for (size_t i = 0; i < launch.count; i++) {
        const tune_data &data = launch.data[i];
        buffers[i].assign(data.bytes + 2 * margin_bytes, emulator::poison);
        pointers[i] = memcpy(&buffers[i][margin_bytes], data.values, data.bytes);
        parameters.push_back(data.is_buffer ? &pointers[i] : pointers[i]);
    }
    const auto kernel =
        reinterpret_cast<void (*)(void **)>(dlsym(part.library, ("run_" + part.name()).c_str()));
    emulator::Launch how{{shape.grid[0], shape.grid[1], shape.grid[2]},
                         {shape.block[0], shape.block[1], shape.block[2]},
                         shape.shared_bytes,
                         order};
    how.library = part.library;
    emulator::run(how, [&] { kernel(parameters.data()); });
    const Bytes margin(margin_bytes, emulator::poison);
    for (const Bytes &buffer : buffers)
        if (!std::equal(margin.begin(), margin.end(), buffer.begin()) ||
            !std::equal(margin.rbegin(), margin.rend(), buffer.rbegin()))
            throw std::runtime_error("a write outside a buffer");
    return buffers;
}

// Throws unless every order gives the expected buffers.
void compare(const Part &part, const Launch &launch, const std::vector<Bytes> &expected) {
    for (const Order order : {Order::forward, Order::reverse, Order::seeded}) {
        const std::vector<Bytes> got = run(part, launch, order);
        ctas_error error;
        for (size_t i = 0; i < launch.count; i++)
            require(tune_launch_compare(&launch, i, &expected[i][margin_bytes],
                                        &got[i][margin_bytes], &error),
                    error);
    }
}

std::vector<Bytes> original_results(const Part &original, const Launch &launch) {
    std::vector<Bytes> results = run(original, launch, Order::forward);
    for (size_t i = 0; i < launch.count; i++)
        if (memcmp(&results[i][margin_bytes], launch.data[i].values, launch.data[i].bytes) != 0)
            return results;
    throw std::runtime_error("the original changes no buffer");
}

// In a process of its own, which a wrong transform may crash or hang. Stops if the original fails.
void judge_in_turn(const Batch &parts, tune_candidate *verdicts) {
    const Launch launch(*parts[0].of, "check");
    std::vector<Bytes> expected;
    for (size_t i = 0; i < parts.size() && verdicts[0].verdict != TUNE_DIFFERS; i++) {
        if (i > 0 && verdicts[i].verdict != TUNE_UNTRIED) continue;
        condemn(verdicts[i], TUNE_DIFFERS, "it crashes or never ends");
        const itimerval limit{{}, {most_cpu_seconds, 0}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        try {
            if (i == 0) expected = original_results(parts[0], launch);
            compare(parts[i], launch, expected);
            verdicts[i].verdict = TUNE_EQUAL;
        } catch (const std::runtime_error &thrown) {
            condemn(verdicts[i], TUNE_DIFFERS, thrown.what());
        }
    }
}

// The parts are of one case, the original first.
void judge_parts(const Batch &parts) {
    const size_t bytes = parts.size() * sizeof(tune_candidate);
    auto *verdicts = static_cast<tune_candidate *>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    if (verdicts == MAP_FAILED) throw std::bad_alloc();
    for (size_t i = 0; i < parts.size(); i++) verdicts[i] = *parts[i].candidate;
    for (int outcome = 1; outcome != 0;) {
        const pid_t child = fork();
        if (child == 0) {
            judge_in_turn(parts, verdicts);
            _exit(0);
        }
        if (child < 0 || waitpid(child, &outcome, 0) < 0 || verdicts[0].verdict == TUNE_UNTRIED)
            throw std::runtime_error("cannot run " + parts[0].name());
    }
    for (size_t i = 0; i < parts.size(); i++) *parts[i].candidate = verdicts[i];
    munmap(verdicts, bytes);
}

// NULL if it does not build, and then `why` has the compiler's first error.
void *build(const Batch &batch, const std::string &scratch, std::string &why) {
    std::string text = caller + batch_source(batch, [](const Part &part) {
                           return "extern \"C\" void run_" + part.name() +
                                  "(void **p) { judge_call(" + part.name() +
                                  part.of->comment("instance") + ", p); }\n";
                       });
    const std::string stem =
        scratch + "/" + batch[0].name() + "_of_" + std::to_string(batch.size());
    write_file(stem + ".cu", text);
    const std::string command = "tests/emulator/compile.sh " + stem + ".cu " + stem + ".so " +
                                trap_misalignment + " 2>" + stem + ".log";
    if (std::system(command.c_str()) != 0) { // NOLINT(cert-env33-c): the paths are our own
        const std::string log = read_file(stem + ".log");
        why = log.substr(log.rfind('\n', log.find("rror: ")) + 1);
        return nullptr;
    }
    void *library = dlopen((stem + ".so").c_str(), RTLD_NOW);
    if (library == nullptr) why = dlerror();
    return library;
}

void judge_built_apart(const Batch &group, const std::string &scratch) {
    Batch built;
    for (Part part : group) {
        std::string why;
        part.library = build({part}, scratch, why);
        if (part.library != nullptr)
            built.push_back(part);
        else
            condemn(*part.candidate, TUNE_UNFIT, why);
    }
    if (group[0].candidate->verdict == TUNE_UNTRIED) judge_parts(built);
    for (const Part &part : built) dlclose(part.library);
}

// A group is a case's parts, the original first. What does not build together is built apart.
void judge_groups(std::vector<Batch> groups, const std::string &scratch) {
    Batch all;
    for (const Batch &group : groups) all.insert(all.end(), group.begin(), group.end());
    std::string why;
    void *library = build(all, scratch, why);
    for (Batch &group : groups) {
        for (Part &part : group) part.library = library;
        if (library != nullptr)
            judge_parts(group);
        else if (groups.size() > 1)
            judge_groups({group}, scratch);
        else
            judge_built_apart(group, scratch);
    }
    if (library != nullptr) dlclose(library);
}

} // namespace

void emulate(std::vector<Case> &cases, const std::string &scratch) {
    std::vector<Batch> groups;
    size_t parts = 0;
    for (Case &one : cases) {
        parts += groups.emplace_back(untried(one)).size();
        if (parts < parts_per_batch && &one != &cases.back()) continue;
        judge_groups(groups, scratch);
        groups.clear();
        parts = 0;
    }
}
