/* The benchmarks of `ctas gpu bench`, and what those of the co-scheduling runtime share. */
#ifndef CTAS_CLI_BENCH_H
#define CTAS_CLI_BENCH_H

#include "bench/heat.h"
#include "cli/gpu.h"

ctas_status cli_bench(int argc, char **argv, ctas_error *error);
ctas_status cli_bench_pairs(int argc, char **argv, ctas_error *error);
ctas_status cli_bench_batches(int argc, char **argv, ctas_error *error);
ctas_status cli_bench_throttle(int argc, char **argv, ctas_error *error);
ctas_status cli_bench_transfers(int argc, char **argv, ctas_error *error);
ctas_status cli_bench_coalescing(int argc, char **argv, ctas_error *error);

/* A library's kernels, set up on the GPU, and the files that the results go to. */
typedef struct {
    const gpu_device *device;
    heat_rules rules;
    bool searches;
    size_t count;
    rig_kernel *kernels;
    FILE *csv, *details; /* in memory until the end */
} bench_field;

typedef ctas_status (*bench_fn)(const bench_field *field, ctas_error *error);

/* Parses the options that these benchmarks share, which `about` precedes in the help. */
ctas_status bench_main(int argc, char **argv, const char *about, bench_fn run, ctas_error *error);

/* One batch of a field. Every time that it takes goes into the details. */
typedef struct {
    const bench_field *field;
    heat race;
    char name[HEAT_TEXT_BYTES];
    const char *role;
    double worst_spread;
} bench_entry;

/* Close `race` even after a failure. */
ctas_status bench_enter(bench_entry *entry, const bench_field *field, const uint32_t *kernels,
                        size_t count, ctas_error *error);
ctas_status bench_time(bench_entry *entry, const char *role, const char *plan, heat_result *result,
                       ctas_error *error);
ctas_status bench_search(bench_entry *entry, bool only_limits, heat_result *best,
                         ctas_error *error);

/* Gathers ratios. Start from zeros. */
typedef struct {
    size_t count;
    double logs, least, most;
} bench_ratios;

void bench_add(bench_ratios *ratios, double ratio);

/* A line with the geometric mean and the range. */
void bench_print(const char *label, const bench_ratios *ratios);

#endif
