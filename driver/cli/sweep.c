/* `ctas sweep` */
#include "sweep/journal.h"
#include "sweep/merge.h"
#include "sweep/origin.h"
#include "sweep/row.h"
#include "sweep/runs.h"
#include "workers/workers.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas sweep WORKLOAD... --axis KEY=A,B,C... [options]\n"
    "       ctas sweep --merge FILE... [-o FILE]\n\n"
    "Simulates every combination of the axes' values, and prints a row of CSV for each.\n\n"
    "  --axis KEY=A,B,C  any key of `ctas list keys`, or gpu; may be repeated\n" CLI_SETUP_HELP
    "  --seeds A:B       run each combination on the same seeds, both included, for means and\n"
    "                    95% confidence intervals\n"
    "  --baseline KEY=A  speed-ups are over the row that differs only in having this value; may\n"
    "                    be repeated; default: over the first row\n"
    "  -j, --jobs N      runs at a time; default: one for each core\n"
    "  --shard I/N       only every Nth combination from the Ith, with I from 1 to N\n"
    "  --merge           join the shards' files into what one run would have printed\n"
    "  --json            JSON in place of CSV, as with -o FILE.json\n"
    "  -o, --output FILE write there; the same command goes on after an interruption\n\n"
    "examples:\n"
    "  ctas sweep docs/examples/thrash.json --set throttle=static --axis throttle.limit=8,4,2\n"
    "  ctas sweep docs/examples/uneven.json --axis credits=off,on --seeds 1:10\n"
    "  ctas sweep docs/examples/pair.json --axis gpu=a100,h100 --axis slices=off,on \\\n"
    "      --baseline slices=off\n";

typedef struct {
    sweep_grid grid;
    const char *baselines[SWEEP_MOST_AXES];
    uint32_t baseline_count;
    uint32_t jobs, shard, shards;
    bool json, merge;
    bool describes_runs; /* some option was given that --merge has no use for */
    const char *output;
} sweep_options;

static ctas_status take_seeds(sweep_grid *grid, const char *text, ctas_error *error) {
    uint32_t last = 0;
    const ctas_status status = cli_seeds(text, &grid->first_seed, &last, error);
    if (status != CTAS_OK) return status;
    grid->seeds = last - grid->first_seed + 1;
    if (last - grid->first_seed < SWEEP_MOST_SEEDS) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "--seeds %s: a sweep has at most %d seeds", text,
                     SWEEP_MOST_SEEDS);
}

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    sweep_options *options = user;
    options->describes_runs |= strchr("moJ", option) == NULL;
    switch (option) {
    case 'a': return sweep_grid_add_axis(&options->grid, value, error);
    case 's': return take_seeds(&options->grid, value, error);
    case 'j': return cli_jobs(value, &options->jobs, error);
    case 'p': return cli_shard(value, &options->shard, &options->shards, error);
    case 'b':
        if (options->baseline_count == SWEEP_MOST_AXES)
            return ctas_fail(error, CTAS_BAD_INPUT, "--baseline can be given once for each axis");
        options->baselines[options->baseline_count++] = value;
        break;
    case 'm': options->merge = true; break;
    case 'J': options->json = true; break;
    case 'o': options->output = value; break;
    default: return cli_setup_take(&options->grid.setup, option, value, error);
    }
    return CTAS_OK;
}

static bool wants_json(const sweep_options *options) {
    const char *suffix = options->output != NULL ? strrchr(options->output, '.') : NULL;
    return options->json || (suffix != NULL && strcmp(suffix, ".json") == 0);
}

static ctas_status merge(const sweep_options *options, sweep_sheet *sheet, ctas_error *error) {
    if (options->describes_runs)
        return ctas_fail(error, CTAS_BAD_INPUT, "--merge takes only the shards' files, and -o");
    const ctas_status status =
        sweep_merge(sheet, options->grid.paths, options->grid.path_count, error);
    if (status != CTAS_OK) return status;
    if (wants_json(options) && !sweep_sheet_is_json(sheet))
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "the shards are CSV, and merge only to CSV; run them with --json");
    if (options->output != NULL) return cli_save(options->output, sweep_sheet_print, sheet, error);
    sweep_sheet_print(sheet, stdout);
    return CTAS_OK;
}

/* Intervals of no width would look like certainty. */
static void warn_of_idle_seeds(const sweep_grid *grid) {
    const ctas_workload *workload = grid->jobs[0].workload;
    for (size_t k = 0; k < ctas_workload_size(workload); k++)
        if (ctas_workload_kernel(workload, k)->spread > 0) return;
    if (grid->seeds > 1) cli_say("no kernel has a `spread`, so every seed gives the same work");
}

typedef struct {
    const sweep_sheet *sheet;
    uint32_t printed;
} printer;

static ctas_status print_rows(void *user, const char *row, ctas_error *error) {
    (void)row; /* it may have to wait for earlier ones */
    printer *out = user;
    sweep_sheet_print_more(out->sheet, &out->printed, stdout);
    if (fflush(stdout) == 0) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED, "cannot write the results: %s", strerror(errno));
}

static ctas_status run_to_stdout(sweep_work work, ctas_error *error) {
    printer out = {work.sheet, 0};
    work.on_row = print_rows;
    work.user = &out;
    if (isatty(STDOUT_FILENO)) work.progress = NULL;
    const ctas_status status = print_rows(&out, NULL, error);
    return status == CTAS_OK ? sweep_runs(&work, error) : status;
}

static ctas_status record_row(void *journal, const char *row, ctas_error *error) {
    return sweep_journal_add(journal, row, error);
}

static ctas_status run_to_file(sweep_work work, const char *path, ctas_error *error) {
    sweep_journal journal = {.path = path};
    work.on_row = record_row;
    work.user = &journal;
    ctas_status status = sweep_journal_open(&journal, work.sheet, error);
    uint32_t done = 0;
    for (uint32_t c = 0; c < work.sheet->combinations; c++)
        done += work.sheet->lines[c].text != NULL;
    if (status == CTAS_OK && done > 0)
        cli_say("resuming %s, which has %" PRIu32 " row%s", path, done, done == 1 ? "" : "s");
    if (status == CTAS_OK) status = sweep_runs(&work, error);
    if (status == CTAS_OK) status = cli_save(path, sweep_sheet_print, work.sheet, error);
    sweep_journal_close(&journal);
    return status;
}

static ctas_status run(sweep_options *options, sweep_sheet *sheet, ctas_error *error) {
    sweep_grid *grid = &options->grid;
    ctas_status status = CTAS_OK;
    for (uint32_t i = 0; i < options->baseline_count && status == CTAS_OK; i++)
        status = sweep_grid_add_baseline(grid, options->baselines[i], error);
    if (status == CTAS_OK) status = sweep_grid_open(grid, error);
    if (status != CTAS_OK) return status;
    warn_of_idle_seeds(grid);
    *sheet = (sweep_sheet){.header = sweep_row_header(grid, wants_json(options)),
                           .origin = sweep_origin_of(grid),
                           .combinations = grid->combinations,
                           .shard = options->shard,
                           .shards = options->shards};
    status = sweep_sheet_allocate(sheet, error);
    if (status != CTAS_OK) return status;
    const sweep_work work = {.grid = grid,
                             .sheet = sheet,
                             .jobs = options->jobs,
                             .progress = isatty(STDERR_FILENO) ? stderr : NULL};
    return options->output != NULL ? run_to_file(work, options->output, error)
                                   : run_to_stdout(work, error);
}

static ctas_status sweep(sweep_options *options, cli_operands files, ctas_error *error) {
    if (files.count == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "sweep needs %s; see --help",
                         options->merge ? "the shards' files" : "a workload");
    if (!options->merge && options->grid.axis_count == 0 && options->grid.seeds == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "sweep needs an --axis or --seeds; see --help");
    options->grid.paths = files.words;
    options->grid.path_count = files.count;
    sweep_sheet sheet = {0};
    options->grid.setup.outputs = (cli_outputs){{options->output}};
    ctas_status status =
        cli_spare_each(options->grid.setup.outputs, files.words, files.count, error);
    if (status == CTAS_OK)
        status = options->merge ? merge(options, &sheet, error) : run(options, &sheet, error);
    if (status == CTAS_OK) status = sweep_sheet_verdict(&sheet, error);
    sweep_sheet_free(&sheet);
    return status;
}

ctas_status cli_sweep(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {CLI_SETUP_OPTIONS,
                                          {"axis", required_argument, NULL, 'a'},
                                          {"seeds", required_argument, NULL, 's'},
                                          {"baseline", required_argument, NULL, 'b'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"shard", required_argument, NULL, 'p'},
                                          {"merge", no_argument, NULL, 'm'},
                                          {"json", no_argument, NULL, 'J'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    sweep_options options = {.jobs = workers_cores(), .shards = 1};
    cli_operands files;
    ctas_status status = cli_parse(argc, argv, table, help, take, &options, &files, error);
    if (status == CTAS_OK && !files.helped) status = sweep(&options, files, error);
    sweep_grid_close(&options.grid);
    return status;
}
