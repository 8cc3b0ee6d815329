// Holds repacked kernels against their originals. See docs/repack-results.md.
#include "judge.h"

#include <cstdio>
#include <cstring>
#include <sstream>

static const char usage[] =
    "usage: repack_judge random FOLDER FIRST END  writes the kernels of those seeds\n"
    "       repack_judge emulate CASE...          compares on the CPU\n"
    "       repack_judge nvcc CASE...             only compiles\n"
    "       repack_judge check CASE...            compares on the GPU\n"
    "       repack_judge time CASE...             compares and times there, at realistic sizes\n"
    "A case is a folder from `ctas tune --prepare`. Prints a CSV row for each variant.\n";

void require(ctas_status status, const ctas_error &error) {
    if (status != CTAS_OK) throw std::runtime_error(error.message);
}

void condemn(tune_candidate &candidate, tune_verdict verdict, const std::string &why) {
    candidate.verdict = verdict;
    ctas_fail(&candidate.why, CTAS_FAILED, "%s", why.substr(0, why.find('\n')).c_str());
}

std::string read_file(const std::string &path) {
    char *bytes = nullptr;
    ctas_error error;
    require(tune_read_file(path.c_str(), &bytes, nullptr, &error), error);
    std::string text = bytes;
    free(bytes);
    return text;
}

void write_file(const std::string &path, const std::string &text) {
    ctas_error error;
    require(ctas_file_save(path.c_str(), text.data(), text.size(), &error), error);
}

// What follows `prefix` on each line that starts with it.
static std::vector<std::string> lines_after(const std::string &path, const std::string &prefix) {
    std::vector<std::string> found;
    std::istringstream text(read_file(path));
    for (std::string line; std::getline(text >> std::ws, line);)
        if (line.rfind(prefix, 0) == 0) found.push_back(line.substr(prefix.size()));
    return found;
}

std::string Case::path(const tune_candidate &candidate) const {
    return tune_variant_path(folder.c_str(), candidate.variant).text;
}

std::string Case::comment(const std::string &key) const {
    std::string joined;
    for (const std::string &line : lines_after(path(candidates[0]), "// " + key + ":"))
        joined += line;
    return joined;
}

Launch::Launch(const Case &one, const std::string &key) : tune_launch{} {
    std::istringstream words(one.comment(key));
    ctas_error error;
    for (std::string word, value; words >> word;) {
        const bool option = word[0] == '-' && words >> value;
        require(tune_launch_set(this, option ? word.c_str() + 2 : nullptr,
                                (option ? value : word).c_str(), &error),
                error);
    }
    require(tune_launch_finish(this, &error), error);
}

Launch::~Launch() {
    tune_launch_free(this);
}

Case read_case(const std::string &folder) {
    char whole[PATH_MAX];
    if (realpath(folder.c_str(), whole) == nullptr) throw std::runtime_error("no " + folder);
    Case one{whole, strrchr(whole, '/') + 1, std::vector<tune_candidate>(TUNE_MOST_CANDIDATES)};
    size_t count = 0;
    ctas_error error;
    require(tune_variants_read(whole, one.candidates.data(), &count, &error), error);
    one.candidates.resize(count);
    return one;
}

Batch untried(Case &one) {
    Batch batch;
    for (tune_candidate &candidate : one.candidates)
        if (candidate.verdict == TUNE_UNTRIED) batch.push_back({&one, &candidate});
    return batch;
}

std::string Part::name() const {
    return of->kernel + "_" + tune_variant_name(candidate->variant).text;
}

// Each file goes in as it stands. Its headers come first, to stay out of its namespace, and its
// kernel is renamed in case it is extern "C". A file by itself gets no namespace, so `::x` works.
std::string batch_source(const Batch &batch, std::string (*epilogue)(const Part &)) {
    std::string headers, text;
    for (const Part &part : batch) {
        const std::string path = part.of->path(*part.candidate);
        for (const std::string &header : lines_after(path, "#include <"))
            headers += "#include <" + header + "\n";
        if (batch.size() > 1) text += "namespace " + part.name() + "_file {\n";
        text += "#define " + part.of->kernel + " " + part.name() + "\n#include \"" + path +
                "\"\n#undef " + part.of->kernel + "\n";
        if (epilogue != nullptr) text += epilogue(part);
        if (batch.size() > 1) text += "}\n";
        for (const std::string &macro : lines_after(path, "#define "))
            text += "#undef " + macro.substr(0, macro.find_first_of(" (")) + "\n";
    }
    return headers + text;
}

// A refusal is counted and listed. It is neither a pass nor a failure.
static int report(const std::vector<Case> &cases) {
    int counts[TUNE_EQUAL + 1] = {};
    std::puts("kernel,variant,verdict,regs,median_us,spread,speedup,why");
    for (const Case &one : cases)
        for (const tune_candidate &row : one.candidates) {
            if (row.variant.merges != tune_variant::TUNE_ORIGINAL || row.verdict == TUNE_UNFIT ||
                row.verdict == TUNE_DIFFERS)
                counts[row.verdict]++;
            std::printf("%s,%s,%s,", one.kernel.c_str(), tune_variant_name(row.variant).text,
                        tune_verdict_name(row.verdict));
            if (row.median_us > 0)
                std::printf("%d,%.2f,%.4f,%.3f", row.regs, row.median_us, row.spread,
                            one.candidates[0].median_us / row.median_us);
            std::string why = row.verdict == TUNE_EQUAL ? "" : row.why.message;
            for (char &c : why) c = c == '"' ? '\'' : c;
            std::printf("%s,\"%s\"\n", row.median_us > 0 ? "" : ",,,", why.c_str());
        }
    std::fprintf(stderr,
                 "%zu kernels: %d variants equal, %d differ, %d unfit, %d refused, %d not run\n",
                 cases.size(), counts[TUNE_EQUAL], counts[TUNE_DIFFERS], counts[TUNE_UNFIT],
                 counts[TUNE_REFUSED], counts[TUNE_UNTRIED]);
    return counts[TUNE_DIFFERS] + counts[TUNE_UNFIT] > 0;
}

struct Scratch : scratch_folder {
    Scratch() : scratch_folder{} {
        ctas_error error;
        require(scratch_make(this, &error), error);
    }
    ~Scratch() {
        scratch_remove(this);
    }
};

static int judge(const std::string &how, const std::vector<std::string> &words) {
    if (how == "random" && words.size() == 3) {
        for (uint64_t seed = std::stoull(words[1]); seed < std::stoull(words[2]); seed++) {
            const std::string name = "random_" + std::to_string(seed);
            write_file(words[0] + "/" + name + ".cu", random_kernel(name, seed));
        }
        return 0;
    }
    if (how != "emulate" && how != "nvcc" && how != "check" && how != "time")
        throw std::runtime_error(usage);
    std::vector<Case> cases;
    cases.reserve(words.size());
    for (const std::string &folder : words) cases.push_back(read_case(folder));
    const Scratch scratch;
    if (how == "emulate")
        emulate(cases, scratch.path);
    else if (how == "nvcc")
        compile_for_gpu(cases, scratch.path);
    else
        run_on_gpu(cases, scratch.path, how);
    return report(cases);
}

int main(int argc, char **argv) try {
    if (argc < 3) throw std::runtime_error(usage);
    return judge(argv[1], {argv + 2, argv + argc});
} catch (const std::exception &thrown) {
    std::fprintf(stderr, "%s\n", thrown.what());
    return 2;
}
