/* `ctas gpu bench`: finds the benchmark. */
#include "cli/bench.h"

#include <string.h>

static const struct {
    const char *name;
    ctas_status (*run)(int argc, char **argv, ctas_error *error);
    const char *summary;
} benchmarks[] = {
    {"pairs", cli_bench_pairs, "every pair of kernels: serial, streams, cCUDA, sCUDA and planned"},
    {"batches", cli_bench_batches, "the same for batches of 4 and 8 kernels"},
    {"throttle", cli_bench_throttle, "each kernel under the best limit, the throttle and credits"},
    {"transfers", cli_bench_transfers, "buffers, chunked copies and the texture pool"},
    {"coalescing", cli_bench_coalescing, "small kernels in one launch, against CUDA graphs"},
};

ctas_status cli_bench(int argc, char **argv, ctas_error *error) {
    const size_t count = sizeof benchmarks / sizeof *benchmarks;
    if (argc < 2)
        return ctas_fail(error, CTAS_BAD_INPUT, "gpu bench needs a benchmark; see --help");
    for (size_t i = 0; i < count; i++)
        if (strcmp(argv[1], benchmarks[i].name) == 0)
            return benchmarks[i].run(argc - 1, argv + 1, error);
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "there is no benchmark \"%s\"; see ctas gpu bench --help", argv[1]);
    puts("usage: ctas gpu bench NAME [options]\n\nMeasures on the first visible GPU, which should "
         "be otherwise idle.\n");
    for (size_t i = 0; i < count; i++)
        printf("  %-11s %s\n", benchmarks[i].name, benchmarks[i].summary);
    puts("\n`ctas gpu bench NAME --help` has the options.");
    return CTAS_OK;
}
