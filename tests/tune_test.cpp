// `ctas tune`, against stand-ins for nvcc and the NVIDIA driver.
#include "cli_support.h"

extern "C" {
#include "tune/entry.h"
}

#include <set>
#include <sys/stat.h>

namespace {

// A source's "scripted" line becomes its image (see fake_cuda.h), and all have the same PTX.
const char fake_nvcc[] = R"(#!/bin/sh
grep -o 'scripted.*' "$1" >"$3" || { echo "$1(1): error: no script"; exit 1; }
echo '.entry _Z5scalePfi(.param .u64 a, .param .u32 b)' >"$5/$(basename "$1" .cu).ptx"
)";

const std::string launch = " --kernel scale --grid 12,2 --block 64 --shared 100 f32:4=0 i32=1 ";

Outcome tune(const std::string &arguments, const std::string &environment = "") {
    const std::string nvcc = scratch_file("nvcc", fake_nvcc);
    chmod(nvcc.c_str(), 0700);
    return run_shell("NVCC=" + nvcc + " LD_LIBRARY_PATH=" + built_path("fake_cuda") + " " +
                     environment + " " + built_path("ctas") + " tune " + arguments);
}

std::string variants(const std::string &name,
                     std::initializer_list<std::pair<const char *, const char *>> files) {
    mkdir(scratch_path(name).c_str(), 0700);
    for (const auto &[file, text] : files) scratch_file(name + "/" + file, text);
    return scratch_path(name);
}

std::string two_variants() {
    return variants("two",
                    {{"original.cu", "scripted 8000 1"}, {"threads2.cu", "scripted 9000 1"}});
}

void expect_failure(const Outcome &outcome, int status, const std::string &cause) {
    EXPECT_EQ(outcome.status, status) << cause;
    EXPECT_TRUE(contains(outcome.err, cause));
}

// A scripted kernel slows down when it meets its own output, so these times need fresh inputs.
TEST(Tune, KeepsTheQuickestVariantThatGivesTheSameResults) {
    const std::string folder = variants("all", {{"original.cu", "scripted 8000 1"},
                                                {"threads2.cu", "scripted 1000 1.001"},
                                                {"threads4.cu", "no script"},
                                                {"threads16.cu.refused", "a.cu:3: a shuffle"},
                                                {"blocks2.cu", "scripted 5000 1"},
                                                {"blocks4.cu", "scripted 4000 1"},
                                                {"blocks8.cu", "scripted 100 1"}});
    const std::string best = scratch_path("best.cu");
    const Outcome outcome = tune(folder + launch + "--json -o " + best);
    expect_failure(outcome, 1, "threads2 gives other results");
    EXPECT_EQ(file_content(best), "scripted 4000 1");
    const Json json(outcome);
    EXPECT_NEAR(json.number("variants/0/median_us"), 8, 1e-3);
    EXPECT_TRUE(contains(json.text("variants/1/why"), "argument 1, element 0 is 1.001"));
    EXPECT_TRUE(contains(json.text("variants/2/why"), "error: no script"));
    EXPECT_EQ(json.text("variants/3/why"), "a.cu:3: a shuffle");
    EXPECT_EQ(json.text("variants/6/why"), "8 does not divide gridDim.x, which is 12");
    EXPECT_NEAR(json.number("best/speedup"), 2, 1e-3);

    EXPECT_TRUE(contains(tune(folder + launch + "--tolerance 1e-4").out,
                         "best: blocks4; launch it with <<<dim3(3, 2, 1), dim3(64, 1, 1), 400>>>"));
    const Outcome tolerant = tune(folder + launch + "--tolerance 0.01");
    EXPECT_EQ(tolerant.status, 0) << tolerant.err;
    EXPECT_TRUE(
        contains(tolerant.out, "threads2; launch it with <<<dim3(12, 2, 1), dim3(32, 1, 1), 100"));
}

TEST(Tune, KeepsTheOriginalWhenNothingBeatsIt) {
    const std::string best = scratch_path("best.cu");
    EXPECT_EQ(tune(two_variants() + launch + "-o " + best).status, 0);
    EXPECT_EQ(file_content(best), "scripted 8000 1");
}

TEST(Tune, ResultsThatCouldNotDifferAreRefused) {
    const std::string cause = "changes no checked buffer";
    expect_failure(tune(two_variants() + launch + "--unchecked 1"), 2, cause);
    expect_failure(tune(two_variants() + launch + "--symbol symbol=f32=-1"), 2, cause);
}

TEST(Tune, SaysWhatIsMissing) {
    expect_failure(tune(two_variants() + launch, "FAKE_CUDA_HAS_NO_DEVICE=1"), 3, "NO_DEVICE");
    expect_failure(tune(two_variants() + launch, "NVCC=" + scratch_path("absent")), 3, "set NVCC");
}

TEST(Tune, NamesTheCauseOfBadInput) {
    const std::string start = two_variants() + " --kernel scale --grid 8 --block 64 ";
    const std::pair<std::string, const char *> cases[] = {
        {"f32:4=0", "has 2 parameters, but the launch gives 1"},
        {"f32:4=0 i64=1", "parameter 2 of scale has 4 bytes, but its argument is a value of 8"},
        {"f32:4=0 i32=1 --kernel cale", "no kernel called cale"},
        {"f32:4=0 i32=1 --symbol absent=f32=1", "no device variable called absent"},
        {"f32:4=0 i32=1 --symbol symbol=f32:2=1", "symbol has 4 bytes, but is given 8"},
        {"f32:4=0 i32=1 --unchecked 3", "past the last"},
        {"float:4=0", "neither TYPE=VALUE nor"},
        {"f32:0=0", "neither TYPE=VALUE nor"},
        {"u8=256", "numbers that u8 can hold"},
        {"i32=1.5", "numbers that i32 can hold"},
        {"i32:2=1,2,3", "numbers that i32 can hold"},
        {"i32:2=random:5:5", "random:LOW:HIGH"},
        {"i32:2=@" + scratch_file("short", "1234567"), "fewer than the 8 bytes"},
        {"--grid 1,2,3,4", "X, X,Y or X,Y,Z"},
        {"--factors 1", "numbers from 2"},
        {"--tolerance nan", "from 0 to under 1"}};
    for (const auto &[words, cause] : cases) expect_failure(tune(start + words), 2, cause);
    expect_failure(tune(variants("none", {}) + launch), 2, "has no original.cu");
}

TEST(Tune, RepacksAFileOrPreparesAFolderForAnotherHost) {
    SKIP_WITHOUT(built_path("libctas_repack.so"));
    const std::string source = scratch_file("scale.cu", R"(// scripted 3000 1
        __global__ void scale(float *x, int by) { x[blockIdx.x * blockDim.x + threadIdx.x] *= by; })");
    const Json direct(tune(source + launch + "--factors 2 --json"));
    EXPECT_EQ(direct.size("variants"), 3U);
    EXPECT_EQ(direct.text("variants/2/verdict"), "equal");

    const std::string folder = variants("stale", {{"blocks8.cu", "old"}, {"mine.cu", "kept"}});
    EXPECT_EQ(run_ctas("tune " + source + " --kernel scale --factors 4 --prepare " + folder).status,
              0);
    EXPECT_EQ(Json(tune(folder + launch + "--json")).text("variants/2/name"), "blocks4");
    EXPECT_FALSE(exists(folder + "/blocks8.cu"));
    EXPECT_TRUE(exists(folder + "/mine.cu"));
    expect_failure(tune(source + launch + "-o " + source), 2, "would be overwritten");
    expect_failure(tune(source + launch + "--kernel absent"), 2, "no variant to try");

    const std::string header = scratch_file("scale.h", "");
    scratch_file("scale.cu", "#include \"scale.h\"\n" + file_content(source));
    expect_failure(tune(source + launch + "-o " + header), 2, "would be overwritten");
    EXPECT_EQ(file_content(header), "");
}

template <class T> std::vector<T> values_of(const std::string &word) {
    tune_data data;
    ctas_error error;
    if (tune_data_parse(&data, word.c_str(), 0, &error) != CTAS_OK)
        throw std::runtime_error(error.message);
    std::vector<T> values(static_cast<T *>(data.values),
                          static_cast<T *>(data.values) + data.count);
    free(data.values);
    return values;
}

TEST(Tune, BuffersHoldWhatTheirWordsSay) {
    EXPECT_EQ(values_of<int16_t>("i16:5=-1,7"), std::vector<int16_t>({-1, 7, -1, 7, -1}));
    EXPECT_EQ(values_of<double>("f64:2x2=index:0.5"), std::vector<double>({0, 0.5, 1, 1.5}));
    EXPECT_EQ(values_of<uint64_t>("u64=18446744073709551615,0x10"),
              std::vector<uint64_t>({~0ULL, 16}));
    EXPECT_EQ(values_of<char>("i8:2=@" + scratch_file("raw", "ab")), std::vector<char>({'a', 'b'}));
    const std::vector<int> drawn = values_of<int>("i32:99=random:-2:1");
    EXPECT_EQ(std::set<int>(drawn.begin(), drawn.end()), std::set<int>({-2, -1, 0}));
}

TEST(Tune, FindsAKernelByItsNameInTheSource) {
    const char *ptx = ".entry plain()\n.entry _ZN2ns5innerEv()\n.entry _ZL6hiddenv()\n"
                      ".entry _Z4manyILi1EEvv()\n.entry _Z4manyILi2EEvv()\n";
    const auto find = [&](const char *name) {
        const tune_launch none{};
        tune_entry entry;
        ctas_error error;
        return std::string(tune_find_entry(ptx, name, &none, &entry, &error) ? error.message
                                                                             : entry.text);
    };
    EXPECT_EQ(find("plain"), "plain");
    EXPECT_EQ(find("inner"), "_ZN2ns5innerEv");
    EXPECT_EQ(find("ns::inner"), "_ZN2ns5innerEv");
    EXPECT_EQ(find("hidden"), "_ZL6hiddenv");
    EXPECT_EQ(find("_Z4manyILi2EEvv"), "_Z4manyILi2EEvv");
    EXPECT_TRUE(contains(find("many"), "choose one with --entry"));
    EXPECT_TRUE(contains(find("ns"), "no kernel called ns"));
}

} // namespace
