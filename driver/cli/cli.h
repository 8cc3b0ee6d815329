/* The commands of `ctas`, and what they share. */
#ifndef CTAS_CLI_H
#define CTAS_CLI_H

#include "cli/spare.h"

#include <ctas/workload.h>

#include <getopt.h>
#include <stdio.h>

/* Each gets its own name as argv[0]. `main` prints the error and exits with the status. */
ctas_status cli_run(int argc, char **argv, ctas_error *error);
ctas_status cli_convert(int argc, char **argv, ctas_error *error);
ctas_status cli_occupancy(int argc, char **argv, ctas_error *error);
ctas_status cli_compare(int argc, char **argv, ctas_error *error);
ctas_status cli_calibrate(int argc, char **argv, ctas_error *error);
ctas_status cli_plan(int argc, char **argv, ctas_error *error);
ctas_status cli_sweep(int argc, char **argv, ctas_error *error);
ctas_status cli_study(int argc, char **argv, ctas_error *error);
ctas_status cli_warp(int argc, char **argv, ctas_error *error);
ctas_status cli_list(int argc, char **argv, ctas_error *error);
ctas_status cli_verify(int argc, char **argv, ctas_error *error);
ctas_status cli_replay(int argc, char **argv, ctas_error *error);
ctas_status cli_repack(int argc, char **argv, ctas_error *error);
ctas_status cli_gpu(int argc, char **argv, ctas_error *error);
ctas_status cli_tune(int argc, char **argv, ctas_error *error);

/* Takes one option: the `val` of its row in the table, and its value or NULL. */
typedef ctas_status (*cli_option_fn)(void *user, int option, const char *value, ctas_error *error);

typedef struct {
    char **words; /* what is no option, in order */
    int count;
    bool helped; /* --help was given and has been answered: the command should just return */
} cli_operands;

/* Parses a command line, once per process. `options` holds {"help", no_argument, NULL, 'h'} and
   ends with a row of zeros. The only short options are -h, -o for "output", -j for "jobs",
   -I for "include" and -D for "define". */
ctas_status cli_parse(int argc, char **argv, const struct option *options, const char *help,
                      cli_option_fn take, void *user, cli_operands *operands, ctas_error *error);

/* A whole number from 0 to `most`, given as the value of `flag`. */
ctas_status cli_number(const char *flag, const char *text, uint32_t most, uint32_t *number,
                       ctas_error *error);

/* The value of -j, which is at least 1. */
ctas_status cli_jobs(const char *text, uint32_t *jobs, ctas_error *error);

/* The value of --seeds: A:B, both included, or one seed. */
ctas_status cli_seeds(const char *text, uint32_t *first, uint32_t *last, ctas_error *error);

/* The value of --shard: I/N, with I from 1 to N. `index` counts from 0. */
ctas_status cli_shard(const char *text, uint32_t *index, uint32_t *count, ctas_error *error);

/* What was assumed of a file; and ctas_gpu_load, which also says that. */
void cli_say_gpu_notes(const ctas_gpu *gpu, const char *path);
ctas_status cli_load_gpu(ctas_gpu *gpu, const char *name_or_path, ctas_error *error);

/* Reads the files side by side and prints each of the readers' notes once, unless `told` has it.
   That may be NULL, and so may `device`, for a trace's busiest. The caller frees the workload,
   which is NULL on failure. */
ctas_status cli_read_workloads(char **paths, int count, const ctas_gpu *assumed,
                               const uint32_t *device, const ctas_workload *told,
                               ctas_workload **workload, ctas_error *error);

/* One line on stderr, after "ctas: ", with control characters made harmless. */
void cli_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Saves what `write` prints, whole or not at all. */
ctas_status cli_save(const char *path, void (*write)(const void *what, FILE *file),
                     const void *what, ctas_error *error);

/* Where a part that loads at run time lies: beside the command, or in ../lib/ctas if installed. */
ctas_status cli_part_path(const char *name, char *path, size_t size, ctas_error *error);

#endif
