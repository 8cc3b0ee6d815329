// Files of Nsight Systems, Nsight Compute, Accel-Sim and GPGPU-Sim, and the input layer under them.
#include "cli_support.h"
#include "reading.h"

#include <ctas/table.h>

extern "C" {
#include "io/ncu.h"
#include "io/number.h"
#include "io/traceg.h"
}

#include <filesystem>
#include <sstream>

namespace {

using std::string;

string seed(const string &name) {
    return file_content("tests/fuzz/seeds/" + name);
}

string replaced(const string &text, const string &part, const string &by) {
    string result;
    size_t from = 0;
    for (size_t at; (at = text.find(part, from)) != string::npos; from = at + part.size())
        result.append(text, from, at - from).append(by);
    if (from == 0) throw std::runtime_error("no " + part);
    return result + text.substr(from);
}

// For text in ASCII or Latin-1.
string utf16(const string &text, bool big_endian = false) {
    string wide;
    for (const char c : text) wide += big_endian ? string{'\0', c} : string{c, '\0'};
    return wide;
}

// What a reader made of each kernel, a line for each.
string summary(const Reading &reading) {
    std::ostringstream text;
    for (size_t k = 0; k < reading.size(); k++) {
        const ctas_kernel &it = reading[k];
        text << it.name << ' ' << it.ctas << 'x' << it.shape.threads << " r" << it.shape.regs
             << " s" << it.shape.smem << " q" << it.stream_id << ' ' << it.recorded_us << '\n';
    }
    return text.str();
}

void expect_refusals(const Cases &cases) {
    for (const auto &[text, cause] : cases) EXPECT_TRUE(contains(refusal(text), cause));
}

void expect_like(const string &clean, const std::vector<string> &forms) {
    const string expected = summary(Reading(clean));
    for (const string &form : forms) EXPECT_EQ(summary(Reading(form)), expected) << form;
}

uint32_t fit(const Reading &reading, size_t kernel) {
    ctas_occupancy occupancy{};
    ctas_error error;
    ctas_occupancy_of(ctas_workload_gpu(reading.get()), &reading[kernel].shape, &occupancy, &error);
    return occupancy.ctas_per_sm;
}

TEST(Input, EveryFormatIsReadAsWindowsAndPackersSaveIt) {
    for (const char *name :
         {"workload-small.json", "kineto.json", "nsys.csv", "ncu-raw.csv", "traceg.txt"}) {
        const string text = seed(name), crlf = replaced(text, "\n", "\r\n");
        expect_like(text,
                    {"\xef\xbb\xbf" + crlf, replaced(text, "\n", "\r"), utf16(text),
                     "\xff\xfe" + utf16(crlf), gzipped("\xfe\xff" + utf16(text, true)),
                     "Run 3 {\"cold\"\r\n\r\n" + crlf,
                     "{'loss': 0.3}\n{\"step\": {\"n\": 1}}\n" + text, "run1.trace.csv\n" + text,
                     "[12:00:01] done\r" + replaced(text, "\n", "\r"),
                     replaced(text, "\n", "\n \n\n")});
    }
}

TEST(Input, ACharacterOrALineEndMaySpanTwoChunks) {
    const string start = R"({"kernels": [{"grid": 1, "block": 1, "cta_us": 1, "name": ")";
    const string blanks(65535 - start.size(), ' '), rocket = "\x3d\xd8\x80\xde";
    EXPECT_STREQ(Reading(utf16(blanks + start) + rocket + utf16("\"}]}"))[0].name, "🚀");
    EXPECT_TRUE(contains(refusal(string(131071, 'x') + "\r\nGrdX,\n"), "in.json:2: the header"));
}

TEST(Input, XzIsUnpackedWhereTheLibraryIsThere) {
    const string path = scratch_file("kernel-1.traceg", seed("traceg.txt"));
    if (run_shell("xz -f " + path).status != 0) GTEST_SKIP() << "xz is absent";
    Reading reading;
    if (reading.read_file(path + ".xz") == CTAS_UNAVAILABLE) GTEST_SKIP() << reading.error.message;
    EXPECT_EQ(summary(reading), summary(Reading(seed("traceg.txt"))));
    const string packed = file_content(path + ".xz");
    expect_refusals({{packed.substr(0, packed.size() - 9), "xz data is cut short"},
                     {packed.substr(0, 40) + "damage" + packed.substr(46), "xz data is damaged"}});
}

TEST(Input, WhatHasNoEndIsRefusedAtItsLimit) {
    const string header = "Start,Duration,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Name\n";
    string bomb = gzipped(header);
    const string remark = gzipped(string(8 << 20, ' ') + "#\n");
    for (int i = 0; i < 5; i++) bomb += remark;
    expect_refusals({{bomb, "unpacks to more than 900 times its size"},
                     {string(17 << 20, 'x'), "in.json:1: the line is longer than 16 MiB"},
                     {header + string(1000002, '\n'), "lines in a row are blank"},
                     {replaced(string(1000002, '\n'), "\n", "y\n"), "are no part of a table"},
                     {header + string(100001, ','), "more than 100000 cells"},
                     {"\xff\xfe" + utf16("{") + "\x01\xdc" + utf16("}"), "but is damaged"}});
}

TEST(Input, AFileOfAnotherKindIsToldWhatToGiveInstead) {
    expect_refusals({
        {"[822] p@host\n  add (1, 1, 1)x(32, 1, 1)\n    Section: Occupancy\n", "ncu with --csv"},
        {"==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM\n", "in.json:2: Nsight Compute failed"},
        {" Start (ns)  Duration (ns)  CorrId  GrdX  GrdY\n", "with --format csv"},
        {"Time (%),Total Time (ns),Instances,Name\n", "a summary of Nsight Systems"},
        {"SQLite format 3", "cuda_gpu_trace"},
        {"\x28\xb5\x2f\xfd", "unsupported"},
        {seed("gpgpusim.config"), "give it to --gpu"},
        {"kernel,cta,sm,start_ns,end_ns\n", "a CTA table"},
        {"My run\n{}", "in.json:2: no workload or trace starts the file"},
        {"[\n  {\n    \"GrdX\": 29,\n", "in.json:3: this report of Nsight Systems is JSON"},
        {"API Start (ns),API Dur (ns),GridXYZ\n", "no streams or registers"},
        {"U3w[END]NVIDIA Nsight Systems Stream", "QdstrmImporter"},
        {"My run\n\n{\"kernels\": 7}", "in.json:3:13: "},
    });
}

TEST(Number, IsReadInAnyLocaleOrRefusedAsAmbiguous) {
    const double refused = -1;
    const struct {
        ctas_notation notation;
        const char *text;
        bool whole;
        double value;
    } cases[] = {
        {{}, "1,234.5", false, 1234.5},     {{}, "1.234,5", false, 1234.5},
        {{}, "1 234,5", false, 1234.5},     {{}, "1\u202f234", true, 1234},
        {{}, "1'234'567", true, 1234567},   {{}, "12,34,567", true, 1234567},
        {{}, "0,049", false, 0.049},        {{}, "1234,567", false, 1234.567},
        {{}, "1,024", true, 1024},          {{}, "1.024", false, 1.024},
        {{}, "1.024", true, refused},       {{0, true}, "1,024", false, refused},
        {{0, true}, "1.024", true, 1024},   {{0, true}, "1.000", true, refused},
        {{',', true}, "1.000", true, 1000}, {{',', false}, "1,024", false, 1.024},
        {{}, "1,2,3", true, refused},       {{}, "1 2", true, refused},
        {{}, "1.5,000", false, refused},    {{}, "", true, refused},
    };
    for (const auto &it : cases) {
        ctas_decimal number;
        ctas_error error;
        const bool read = ctas_number_read(&it.notation, it.text, it.whole, &number, &error) == 0;
        EXPECT_EQ(read ? ctas_decimal_real(&number) : refused, it.value) << it.text;
    }
}

TEST(Table, IsFoundUnderATitleAndReadInAnyLocale) {
    const string text = "Run \"3, cold;;\n\nKernel;CTA;SM;Start ns;End ns\n# warm\n"
                        "0;1;2;1.000.000;1 000 500,00\nkernel;cta;sm;start_ns;end_ns\n"
                        "0;2;2;5.000;7.000\nTotal;2;;;\n";
    const ctas_row_fn add = [](void *sum, const ctas_row *row, ctas_error *) {
        *static_cast<uint64_t *>(sum) += row->end_ns - row->start_ns;
        return CTAS_OK;
    };
    uint64_t sum = 0;
    ctas_error error{};
    ctas_table_read(scratch_file("t.csv", "\xff\xfe" + utf16(text)).c_str(), add, &sum, &error);
    EXPECT_EQ(sum, 2500U) << error.message;
}

TEST(NsightSystems, KernelsHaveTheirShapesTimesAndTheNamedGpu) {
    const Reading reading(seed("nsys.csv"));
    // 0.167 MB is more than an A100 gives a CTA; 166,912 bytes is just that.
    EXPECT_EQ(summary(reading), "void tile<float, 4>(float *, int) 16x256 r40 s49152 q7 50\n"
                                "gemm 12x128 r128 s166912 q13 20.5\n");
    EXPECT_STREQ(ctas_workload_gpu(reading.get())->name, "a100");
    EXPECT_DOUBLE_EQ(ctas_workload_recorded_span_us(reading.get(), 0), 120.5);
    ASSERT_EQ(ctas_workload_copies(reading.get()), 2U);
    EXPECT_EQ(ctas_workload_copy(reading.get(), 0)->direction, CTAS_TO_DEVICE);
    EXPECT_EQ(ctas_workload_copy(reading.get(), 0)->bytes, 64U); // 0.000 MB, by its throughput
    EXPECT_TRUE(contains(reading.notes(), "500 bytes, which changes no kernel's occupancy"));
    EXPECT_EQ(summary(Reading(seed("nsys-gputrace.csv"))), "scan 4x128 r16 s1024 q7 12\n");
}

TEST(NsightSystems, RoundingThatMayChangeOccupancyIsCounted) {
    // Three CTAs fit up to 54,912 bytes.
    const string doubtful = replaced(seed("nsys.csv"), "0.049", "0.055");
    EXPECT_TRUE(contains(Reading(doubtful).notes(), "may change the occupancy of 1 of 2 kernels"));
    const Reading exact(replaced(
        replaced(replaced(doubtful, "SMem (MB)", "SMem (B)"), "0.055", "55000"), "0.167", "0"));
    EXPECT_EQ(exact[0].shape.smem, 55000U);
    EXPECT_FALSE(contains(exact.notes(), "rounded"));
}

TEST(NsightSystems, UnitsColumnsAndOtherOutputMayVary) {
    const string rest = ",GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Strm,Name\n";
    const string kernel = ",1200,1,1,64,1,1,20,7,k\n";
    const string header = "Start (ns),Duration (ns),StcSMem (B),DymSMem (B)" + rest;
    const string row = "2000000,1500,1024,2048" + kernel;
    expect_like(
        header + row,
        {"Start (ms),Duration (µs),StcSMem (KiB),DymSMem (KB)" + rest + "2.000,1.500,1.000,2.048" +
             kernel,
         "START (SEC),duration (usec),stcsmem (mib),DymSMem" + rest + "0.002,1.5,0.001,2048" +
             kernel,
         "Start:ts_ns,Duration:dur_ns,StcSMem:mem_B,DymSMem:mem_B" + rest + row,
         header + R"("2,000,000","1,500","1,024",2048.0)" + kernel,
         replaced("," + header + "0," + row, ",", "\t"),
         "[INFO] \"done\n" + header + "# first\n" + row + header + "Total,1500\n",
         header + row + "1 row in all\n",
         header + row + "Processing [r.sqlite] with [cuda_api_sum.py]...\n1,2,3,4,5,6,7,8,9\n",
         header + row + "5,6,,,,,,,,,,,[CUDA Unified Memory memcpy HtoD]\n"});
}

TEST(NsightSystems, AMemsetIsNoRemarkThoughItsNameComesFirst) {
    const Reading reading("Name,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Start,Duration\n"
                          "[CUDA memset],,,,,,,-5,2\n# k,1,1,1,32,1,1,0,9\nk,1,1,1,32,1,1,0,9\n");
    EXPECT_EQ(reading.size(), 1U);
    EXPECT_EQ(ctas_workload_copies(reading.get()), 1U);
}

TEST(NsightSystems, CoarseTimesAreNoted) {
    const string text = "Start (sec),Duration (us),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Name\n"
                        "0.6280,9,1,1,1,32,1,1,a\n0.6281,9,1,1,1,32,1,1,b\n";
    EXPECT_TRUE(contains(Reading(text).notes(), "Start is rounded to 100 us"));
    EXPECT_FALSE(contains(Reading(replaced(text, "6281", "628104")).notes(), "is rounded to"));
}

TEST(NsightSystems, EveryKernelOfARecordingWithThreeStreamsTakesItsTimeAgain) {
    const string path = "docs/results/h100/nsys.csv";
    Reading reading;
    ASSERT_EQ(reading.read_file(path), CTAS_OK);
    ASSERT_EQ(reading.size(), 12U);
    const Json result(run_ctas("run --json " + path));
    for (size_t k = 0; k < reading.size(); k++) {
        const string kernel = "kernels/" + std::to_string(k);
        EXPECT_NEAR(result.number(kernel + "/end_us") - result.number(kernel + "/start_us"),
                    reading[k].recorded_us, 1);
    }
}

TEST(NsightSystems, ALaterRowSettlesTheDecimalMarkOfTheFirst) {
    const string text = "Start;Duration;GrdX;GrdY;GrdZ;BlkX;BlkY;BlkZ;DymSMem (KB);Name\n"
                        "1;9;1;1;1;32;1;1;1,024;a\n20;9;1;1;1;32;1;1;0,512;b\n";
    for (const char *separator : {";", "\t"})
        EXPECT_EQ(Reading(replaced(text, ";", separator))[0].shape.smem, 1024U);
    expect_refusals({{replaced(text, "0,512", "0"), "ambiguous"}});
}

TEST(NsightSystems, ARowWithAGridIsAKernelThoughItsNameIsInBrackets) {
    EXPECT_STREQ(Reading(replaced(seed("nsys.csv"), "gemm", "[step]/gemm"))[1].name, "[step]/gemm");
}

TEST(Kineto, ACategoryMayBeInAListAndALaunchWithoutOneIsNoted) {
    const string launch =
        R"("name": "k", "ts": 1, "dur": 9, "args": {"grid": [1], "block": [32], "stream": 7}})";
    string text = "[{" + launch;
    for (const string names : {" kernel ", "gpu,Kernel", "kernel, gpu", "kernels", "cpu kernel"})
        text.append(R"(, {"cat": ")").append(names).append("\", ").append(launch);
    const Reading reading(text + "]");
    EXPECT_EQ(reading.size(), 3U);
    EXPECT_TRUE(contains(reading.notes(), "1 events have a grid but no \"cat\""));
}

TEST(Kineto, KeysHaveAnyLetterCaseAndABareListMayHaveATitle) {
    const string events = R"([{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 9, "args":
        {"grid": [3], "block": [32], "stream": 7, "shared memory": 64}}])";
    expect_like(events, {"Run 3\n" + events, "{\"step\": 1}\n[\n" + events.substr(1),
                         "Run 3\n{\"TraceEvents\": " + events + "}",
                         replaced(replaced(events, "shared m", "Shared M"), "args", "ARGS")});
}

TEST(NsightSystems, AFaultNamesItsLineAndColumn) {
    const string text = seed("nsys.csv");
    expect_refusals({
        {text.substr(0, text.size() - 9), "in.json:7: the row ends before its Name"},
        {replaced(text, "20500", "2o500"), "in.json:7: Duration must be a number"},
        {replaced(text, "1100000", "#VALUE!"), "in.json:7: Start must be a number"},
        {replaced(text, "20500", "-1"), "Duration must be from 0"},
        {replaced(text, "1100000", "1.1E+06"), "may have lost digits"},
        {replaced(text, "13,12,1", "13,,1"), "kernel \"gemm\" has no grid"},
        {replaced(text, "13,12,1", "13,0,1"), "grid or block is empty"},
        {replaced(text, "13,12,1,1", "13,65536,65535,2"), "8589803520 CTAs"},
        {replaced(text, "gemm", "f<a, b>"), "has 22 cells, but the header has 21"},
        {replaced(text, "GrdY", "Y"), "no column \"GrdY\", so the trace lacks its kernels' grids"},
        {replaced(text, "Start (ns)", "Start (MB)"), "no unit of time"},
        {text.substr(0, text.find("1000000,")), "no kernels"},
    });
}

TEST(NsightCompute, TheRawPageGivesKernelsInTurnWithAllThatBoundsThem) {
    const Reading reading(seed("ncu-raw.csv"));
    EXPECT_EQ(summary(reading), "carved(float *, int) 20x64 r16 s8192 q13 1008.06\n"
                                "clustered 16x128 r24 s2048 q13 2.944\n");
    EXPECT_STREQ(ctas_workload_gpu(reading.get())->name, "h100");
    EXPECT_EQ(fit(reading, 0), 7U);
    EXPECT_EQ(reading[1].shape.carveout, CTAS_CARVEOUT_DEFAULT);
    EXPECT_EQ(reading[1].shape.barriers, 3U);
    EXPECT_EQ(reading[1].cluster, 4U);
    EXPECT_TRUE(contains(reading.notes(), "one kernel at a time"));
    const Json run(run_ctas("run --json tests/fuzz/seeds/ncu-raw.csv"));
    EXPECT_NEAR(run.number("makespan_us"), 1008.064 + 2.944, 0.5);
}

TEST(NsightCompute, WhatTheDetailsPageLacksIsAssumedAloud) {
    const Reading reading(seed("ncu-details.csv"));
    EXPECT_EQ(summary(reading), "big 12x1024 r32 s232448 q7 1024.5\nsmall 4x64 r32 s0 q7 10\n");
    EXPECT_EQ(fit(reading, 1), 8U);
    for (const char *note : {"does not name its GPU", "1 of 2 kernels have no duration",
                             "1 of 2 kernels lack their registers", "rounded, by up to 5 bytes"})
        EXPECT_TRUE(contains(reading.notes(), note));
    const Reading older(replaced(seed("ncu-details.csv"), "# SMs", "Threads"));
    EXPECT_TRUE(contains(older.notes(), "the SM count is assumed to be that of h100"));
}

TEST(NsightCompute, LocalesUnitsAndTheGraphicalExportAgree) {
    const string names =
        "ID,Kernel Name,launch__grid_size,launch__block_size,gpu__time_duration.sum,"
        "launch__shared_mem_per_block_static\n";
    expect_like(names + ",,,,ns,byte/block\n0,k,1200,64,1500,2048\n",
                {names + ",,,,usecond,Kbyte\n0,k,\"1,200\",64.00,1.50,2.05\nbye\n",
                 replaced(names, ",", ";") + ";;;;ms;Kbyte/block\n0;k;1.200;64;0,0015;2,048\n",
                 "ID,Function Name,Grid Size,Block Size,Duration [us],Static Shared Memory Per "
                 "Block [byte/block]\n0,k,\"600,  2,  1\",\"64,  1,  1\",1.50,\"2,048\"\n"});
    const string details = seed("ncu-details.csv");
    EXPECT_EQ(Reading(details + details).size(), 4U);
    expect_refusals({
        {replaced(names, ",", ";") + ";;;;us;\n0;k;1;64;1,500;0\n", "in.json:3: gpu__time_duration"
                                                                    ".sum is \"1,500\", which is"},
        {details + "0,big,7,0,9.0,S,Threads,,1\n",
         "in.json:13: this launch's rows are not together"},
        {names + "0,k,1,64,1500,0\n", "in.json:2: the duration has no unit"},
        {replaced(details, "9.0", "nine"), "CC must be a compute capability"},
        {replaced(details, "Grid Size\"", "Size\""), "in.json:2: the launch has no grid size"},
        {replaced(details, "\"32\"", "\"x\""), "Registers Per Thread must be a number"},
        {replaced(seed("ncu-raw.csv"), "(16,", "(18,"), "does not divide the grid"},
    });
}

// Kernels that warps, shared memory, a carve-out and barriers bound, on a real H100.
TEST(NsightCompute, BothPagesOfARecordingGiveItsOwnOccupancyLimits) {
    const ctas_ncu_fn least_limit = [](void *limits, const ctas_ncu_launch *launch, ctas_error *) {
        double least = 1e9, limit = 0;
        for (const string bound : {"blocks", "warps", "registers", "shared_mem", "barriers"})
            if (ctas_ncu_number(launch, ("launch__occupancy_limit_" + bound).c_str(), "block",
                                &limit))
                least = std::min(least, limit);
        static_cast<Positions *>(limits)->push_back(static_cast<uint32_t>(least));
        return CTAS_OK;
    };
    const string raw = "docs/results/h100/ncu/raw.csv.gz";
    Positions limits;
    ctas_input input;
    ctas_error error;
    ASSERT_EQ(ctas_input_open(&input, raw.c_str(), &error), CTAS_OK);
    EXPECT_EQ(ctas_ncu_read(&input, least_limit, &limits, &error), CTAS_OK);
    ctas_input_close(&input);
    for (const string &path : {raw, replaced(raw, "raw", "details")}) {
        const Reading reading(file_content(path));
        Positions found;
        for (size_t k = 0; k < reading.size(); k++) found.push_back(fit(reading, k));
        EXPECT_EQ(found, limits) << path;
        EXPECT_EQ(reading[2].shape.smem, 115712U) << path; // "115.71" in the details
    }
}

TEST(AccelSim, ACtaTakesTheTimeOfItsLongestWarp) {
    const string text = seed("traceg.txt");
    const Reading reading(text);
    EXPECT_EQ(summary(reading), "_Z4scanPf 2x40 r18 s512 q140669595547776 -1\n");
    ASSERT_EQ(reading[0].cta_us_count, 2U);
    EXPECT_DOUBLE_EQ(reading[0].cta_us[0], 16 / 1980.0);
    EXPECT_DOUBLE_EQ(reading[0].cta_us[1], 3 * 16 / 1980.0);
    EXPECT_EQ(Reading(replaced(text, "140669595547776", "-96"))[0].stream_id, 0 - uint64_t{96});
    const Reading part(
        replaced(text.substr(0, text.rfind("#BEGIN")), "(1,2,1)", "(65535,65535,1)"));
    EXPECT_EQ(part[0].cta_us_count, 1U);
    EXPECT_TRUE(contains(part.notes(), "lack some of their grid's blocks"));
    EXPECT_EQ(Reading(text.substr(0, text.rfind("warp = 0")) + "#END_TB")[0].cta_us[0], 0);
}

TEST(AccelSim, TheCursorGivesEachInstructionWithItsLine) {
    const string text = seed("traceg.txt");
    ctas_input input = ctas_input_of_text("t", text.c_str());
    ctas_traceg trace;
    ctas_error error;
    string walked;
    ctas_traceg_open(&trace, &input, &error);
    while (ctas_traceg_next_block(&trace))
        while (ctas_traceg_next_warp(&trace))
            if (const char *first = ctas_traceg_next_instruction(&trace))
                walked += std::to_string(trace.cta) + "." + std::to_string(trace.warp) + "@" +
                          std::to_string(input.line.number) + string(first).substr(4, 10);
    EXPECT_EQ(ctas_traceg_close(&trace), CTAS_OK);
    ctas_input_close(&input);
    EXPECT_EQ(walked, "1.0@19 ffffffff 1.1@22 000000ff 0.0@31 ffffffff ");
}

TEST(AccelSim, ABrokenTraceIsRefusedAtItsLine) {
    const string text = seed("traceg.txt");
    expect_refusals({
        {text.substr(0, text.rfind("#END")), "in.json:31: the trace is cut short"},
        {replaced(text, "insts = 3", "insts = 4"), "in.json:25: warp 1 has insts = 4"},
        {replaced(text, "insts = 3", "insts = 2"), "in.json:24: expected \"warp = N\""},
        {replaced(text, "warp = 1", "warp = 2"), "warp must be a whole number from 0 to 1"},
        {replaced(text, "0,1,0", "1,0,0"), "outside the grid"},
        {replaced(text, "0,1,0", "0,0,0"), "block 0 twice"},
        {replaced(text, "(1,2,1)", "(65536,65535,2)"), "from 1 to 4294967295"},
        {replaced(text, "-block dim", "-blocks"), "the header has no -block dim"},
        {text.substr(0, text.find("#BEGIN")), "has no blocks"},
        {text.substr(0, text.find("#BEGIN")) + "0 0 0 0 0000 ffffffff", "post-traces-processing"},
    });
}

TEST(AccelSim, AListIsFollowedInItsOwnOrder) {
    scratch_file("kernel-9.traceg", seed("traceg.txt"));
    scratch_file("kernel-10-ctx_0x55.traceg",
                 gzipped(replaced(seed("traceg.txt"), "scan", "sort")));
    const string list = "Kernels of run 3\nMemcpyHtoD,0x7f00,64\n\nkernel-9.traceg\t\r\n"
                        "#kernel-8.traceg\nkernel-10-ctx_0x55.traceg\n";
    const Reading reading(list);
    ASSERT_EQ(reading.size(), 2U);
    EXPECT_STREQ(reading[1].name, "_Z4sortPf");
    EXPECT_TRUE(contains(reading.notes(), "copies have no stream, and are left out: 1"));
    std::filesystem::create_directory(scratch_path("kernel-folder"));
    scratch_file("kernelslist.g", "kernelslist.g\n");
    expect_refusals({
        {list + "kernel-1.traceg\nkernel-2.traceg\n",
         "in.json:7: " + scratch_path("kernel-1.traceg")},
        {list + "kernel-folder\n", "a folder"},
        {"kernelslist.g\n", "kernelslist.g:1: this is no trace of a kernel"},
        {"kernel-1.tracez\n", "unsupported"},
        {"MemcpyHtoD,0x7f00,64\n", "names no kernels"},
    });
}

struct Config {
    ctas_gpu gpu{};
    ctas_error error{};
    ctas_status status;
    explicit Config(const string &text)
        : status(ctas_gpu_load(&gpu, scratch_file("a.config", text).c_str(), &error)) {}
};

TEST(GpgpuSim, AConfigIsFollowedAndTheRestComesFromItsCapability) {
    const Config config(seed("gpgpusim.config") + "-trace_opcode_latency_initiation_int 2,2\n");
    ASSERT_EQ(config.status, CTAS_OK) << config.error.message;
    const ctas_gpu &gpu = config.gpu;
    EXPECT_EQ((Positions{gpu.sms, gpu.ctas_per_sm, gpu.warps_per_sm, gpu.shared_reserved,
                         gpu.gpc[3], gpu.gpc[4]}),
              (Positions{6, 32, 48, 1024, 0, 1}));
    EXPECT_EQ(Positions(gpu.carveouts, gpu.carveouts + gpu.carveout_count),
              (Positions{0, 32768, 102400}));
    EXPECT_EQ(gpu.stream_ns, 4000);
    EXPECT_EQ(Config(seed("gpgpusim.config") + "-gpgpu_n_clusters 5").gpu.sms, 10U);
    const Outcome outcome = run_ctas("occupancy --json --block 32 --smem 60000 --gpu "
                                     "tests/fuzz/seeds/gpgpusim.config");
    EXPECT_EQ(Json(outcome).number("ctas_per_wave"), 6);
    EXPECT_TRUE(contains(outcome.err, "32 CTA slots and not 16"));
}

TEST(GpgpuSim, ATitleInBracketsIsNoJson) {
    EXPECT_EQ(Config("[my card]\n-gpgpu_n_clusters 5 -gpgpu_n_cores_per_cluster 1\n").gpu.sms, 5U);
}

TEST(GpgpuSim, DefaultsAndContradictionsAreNoted) {
    const Config old("-gpgpu_ptx_force_max_capability 13\n-gpgpu_n_clusters 10");
    EXPECT_EQ(old.gpu.sms, 30U);
    EXPECT_TRUE(contains(old.gpu.notes, "2.0, the nearest known to 1.3"));
    EXPECT_TRUE(contains(old.gpu.notes, "-gpgpu_shmem_size 16384"));
    const Config odd(seed("gpgpusim.config") +
                     "-gpgpu_shmem_size 65536 -gpgpu_occupancy_sm_number 70 -gpgpu_n_clusters 4");
    for (const char *note : {"ends at 100 KiB", "_sm_number is 70", "adds up to 6 SMs"})
        EXPECT_TRUE(contains(odd.gpu.notes, note));
}

TEST(GpgpuSim, AFaultNamesItsLineAndOption) {
    const Cases cases = {
        {"-gpgpu_n_clusters X", "a.config:21: this is a template: the value of -gpgpu_n_clusters"},
        {"-gpgpu_n_mem XX", "-gpgpu_n_mem is X"},
        {"-gpgpu_shader_registers 65 536", "a.config:21: -gpgpu_shader_registers 65 536: expected"},
        {"-gpgpu_n_clusters\n-gpgpu_n_mem 8", "a.config:21: -gpgpu_n_clusters has no value"},
        {"-gpgpu_n_clusters=4", "a space must part"},
        {"-gpgpu_n_clusters 200", "from 1 to 256, not 400"},
        {"-gpgpu_shader_core_pipeline 2048:64", "only warps of 32"},
        {"-gpgpu_dram_timing_opt \"a # b\"\n", "never closed"},
    };
    for (const auto &[last, cause] : cases)
        EXPECT_TRUE(contains(Config(seed("gpgpusim.config") + last).error.message, cause));
    EXPECT_TRUE(contains(Config("-specialized_unit_1 1,4").error.message, "A trace.config has"));
}

TEST(Commands, SayEachNoteOnceThoughAFileIsReadAgain) {
    const string config = scratch_file("g.config", seed("gpgpusim.config"));
    const string input = " tests/fuzz/seeds/nsys.csv --stream gemm=9 --gpu " + config;
    for (const string &command :
         {"run --html " + scratch_path("p.html") + " --versus stream=@0=5",
          string("convert tests/fuzz/seeds/nsys.csv"), string("sweep --axis slices=on,off")}) {
        const string said = run_ctas(command + input).err;
        for (const char *note : {"is rounded", "units of allocation", "yours to judge"}) {
            EXPECT_TRUE(contains(said, note));
            EXPECT_EQ(said.find(note), said.rfind(note)) << command << ": " << note;
        }
    }
    const string said = run_ctas("sweep --axis gpu=a100,h100 tests/fuzz/seeds/nsys.csv").err;
    EXPECT_TRUE(contains(said, "is rounded"));
    EXPECT_EQ(said.find("is rounded"), said.rfind("is rounded"));
}

TEST(Commands, DoNotOverwriteTheirGpuFile) {
    const string config = scratch_file("g.config", seed("gpgpusim.config"));
    const string rest = config + " docs/examples/pair.json --gpu " + config;
    for (const char *command : {"run --ctas ", "convert -o ", "sweep --seeds 1:2 -o "})
        expect_refusal(command + rest, 2, "would be overwritten");
}

TEST(RealFiles, GiveTheirKernelsAndCtas) {
    const std::tuple<const char *, size_t, uint64_t> files[] = {
        {"nsys/l20_vllm_3streams_cuda_gpu_trace.csv", 135, 27139},
        {"ncu/raw_l20_modern.csv", 1, 128},
        {"ncu/details_sm100_cublaslt.log", 1, 288},
        {"accelsim/vectoradd/kernelslist.g", 1, 196},
        {"accelsim/vectoradd/kernel-1.traceg", 1, 196},
        {"accelsim/v6/kernel-1.traceg", 1, 1},
        {"accelsim/pytorch/kernel-7.traceg", 1, 1},
        {"accelsim/pytorch/kernel-8.traceg", 1, 1}};
    SKIP_WITHOUT(shared_path("formats"));
    for (const auto &[name, kernels, ctas] : files) {
        Reading reading;
        EXPECT_EQ(reading.read_file(shared_path("formats/") + name), 0) << reading.error.message;
        uint64_t sum = 0;
        for (size_t k = 0; k < reading.size(); k++) sum += reading[k].ctas;
        EXPECT_EQ(std::pair(reading.size(), sum), std::pair(kernels, ctas)) << name;
    }
    expect_refusal("run " + shared_path("formats/accelsim/pytorch/kernelslist.g"), 2,
                   "kernel-1.traceg: No such file");
}

// With one bound lifted after another, each of ncu's limits that can show does.
TEST(RealFiles, OccupancyIsWhatNsightComputeGives) {
    const std::pair<const char *, Positions> files[] = {{"raw_l20_modern.csv", {9, 12, 24}},
                                                        {"details_sm100_cublaslt.log", {1, 5, 9}}};
    SKIP_WITHOUT(shared_path("formats"));
    for (const auto &[name, limits] : files) {
        Reading reading;
        ASSERT_EQ(reading.read_file(shared_path("formats/ncu/") + name), CTAS_OK);
        ctas_shape shape = reading[0].shape;
        Positions found = {fit(reading, 0)};
        shape.regs = shape.smem = 0;
        for (const uint32_t threads : {shape.threads, 32U}) {
            shape.threads = threads;
            ctas_occupancy it{};
            ctas_occupancy_of(ctas_workload_gpu(reading.get()), &shape, &it, &reading.error);
            found.push_back(it.ctas_per_sm);
        }
        EXPECT_EQ(found, limits) << name;
    }
}

TEST(RealFiles, ConfigsGiveTheirSmsOrAreRefused) {
    const std::pair<string, Positions> folders[] = {{"SM2_GTX480", {15, 8, 48}},
                                                    {"SM7_QV100", {80, 32, 64}},
                                                    {"SM7_TITANV", {80, 32, 64}},
                                                    {"SM86_RTX3070", {46, 32, 48}},
                                                    {"fork_H100_ClusterSim", {132, 32, 64}}};
    const string root = shared_path("formats/gpgpusim/");
    SKIP_WITHOUT(root);
    for (const auto &[folder, figures] : folders) {
        const string extra = root + folder + "/trace.config";
        const string second = exists(extra) ? file_content(extra) : "";
        const string first = file_content(replaced(extra, "trace.config", "gpgpusim.config"));
        const ctas_gpu gpu = Config(first + second).gpu;
        EXPECT_EQ((Positions{gpu.sms, gpu.ctas_per_sm, gpu.warps_per_sm}), figures) << folder;
        EXPECT_EQ(Config(second).status, CTAS_BAD_INPUT);
    }
    expect_refusal("occupancy --block 32 --gpu " + root + "tuner_template/gpgpusim.config", 2,
                   "-gpgpu_n_clusters (line 23)");
}

} // namespace
