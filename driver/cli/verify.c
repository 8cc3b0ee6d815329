/* `ctas verify`: the random regression. */
#include "cli/verify.h"

#include "cli/cli.h"
#include "workers/workers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas verify [--seeds A:B] [options]\n"
    "\n"
    "Drives the RTL with seeded random inputs, in lockstep with the C model and under the "
    "checker,\n"
    "and then demands that every kernel finishes. Each seed runs once at each size.\n"
    "\n"
    "  --seeds A:B      from A to B, both included, or one seed (default 1:10)\n"
    "  --size SIZE      1, 3, 15, 132 or SMSxSLOTSxKERNELS[xOMIT]; may repeat (default: those "
    "four)\n"
    "  --cycles N       per run, before the drain (default: 100000 a seed, shared among the four)\n"
    "  --dut LIB.so     another design in place of the RTL, at its own size\n"
    "  --checker-only   no lockstep: for a design with its own latency or choices\n"
    "  -j, --jobs N     runs at once (default: one for each core)\n"
    "  --shard I/N      only every Nth seed, starting with the Ith; I is from 1 to N\n"
    "  --fail-fast      stop after the first run that fails\n"
    "  --replays DIR    where failures leave their files for `ctas replay` (default .)\n"
    "  --cover FILE     measure functional coverage: write each bin's hits as CSV, and list the "
    "holes\n"
    "  --junit FILE     write JUnit XML\n"
    "  --json           print JSON\n"
    "\n"
    "examples:\n"
    "  ctas verify --seeds 1:2 --size 3\n"
    "  ctas verify --seeds 7 --size 15 --cycles 5000 --junit report.xml\n";

/* The sizes that `make` builds. A cycle costs more on a large chip, so small ones get most. */
static const struct {
    ctas_size size;
    uint32_t cycles;
} usual[] = {
    {{1, 1, 1, 0}, 5000}, {{3, 4, 3, 0}, 40000}, {{15, 8, 8, 0}, 35000}, {{132, 6, 4, 0}, 20000}};
enum { USUAL_SIZES = sizeof usual / sizeof *usual, OTHER_SIZES_CYCLES = 30000 };

enum { MOST_SIZES = 16, MOST_SEEDS = 1000000 };

typedef struct {
    uint32_t first_seed, last_seed, shard, shards, jobs;
    uint32_t cycles; /* 0 for each size's own */
    ctas_size sizes[MOST_SIZES];
    size_t size_count;
    const char *dut, *junit, *cover, *replays;
    bool checker_only, fail_fast, json;
} verify_options;

static ctas_status take_size(verify_options *options, const char *text, ctas_error *error) {
    ctas_size size;
    bool known = verify_parse_size(text, &size);
    uint32_t sms = 0;
    if (!known && cli_number("--size", text, CTAS_MAX_SMS, &sms, error) != CTAS_OK) sms = 0;
    for (size_t i = 0; i < USUAL_SIZES && !known; i++) {
        size = usual[i].size;
        known = size.sms == sms;
    }
    if (!known)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--size is \"%s\", but must be 1, 3, 15, 132, or SMSxSLOTSxKERNELS up to "
                         "%dx%dx%d",
                         text, CTAS_MAX_SMS, CTAS_MAX_SLOTS, CTAS_MAX_KERNELS);
    for (size_t i = 0; i < options->size_count; i++)
        if (verify_same_size(options->sizes[i], size)) return CTAS_OK;
    if (options->size_count == MOST_SIZES)
        return ctas_fail(error, CTAS_BAD_INPUT, "there can be at most %d sizes", MOST_SIZES);
    options->sizes[options->size_count++] = size;
    return CTAS_OK;
}

static ctas_status take_cycles(verify_options *options, const char *text, ctas_error *error) {
    if (cli_number("--cycles", text, VERIFY_MOST_CYCLES, &options->cycles, error) == CTAS_OK &&
        options->cycles != 0)
        return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "--cycles is \"%s\", but must be from 1 to %d; for more, add seeds", text,
                     VERIFY_MOST_CYCLES);
}

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    verify_options *options = user;
    switch (option) {
    case 's': return cli_seeds(value, &options->first_seed, &options->last_seed, error);
    case 'z': return take_size(options, value, error);
    case 'c': return take_cycles(options, value, error);
    case 'j': return cli_jobs(value, &options->jobs, error);
    case 'p': return cli_shard(value, &options->shard, &options->shards, error);
    case 'd': options->dut = value; break;
    case 'k': options->checker_only = true; break;
    case 'f': options->fail_fast = true; break;
    case 'r': options->replays = value; break;
    case 'v': options->cover = value; break;
    case 'u': options->junit = value; break;
    default: options->json = true; break;
    }
    return CTAS_OK;
}

static ctas_status load_designs(const verify_options *options, verify_design *designs,
                                size_t *count, ctas_error *error) {
    if (options->dut != NULL) {
        if (options->size_count != 0)
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "--size cannot go with --dut, which has its own");
        *count = 1;
        return cli_find_dut(designs, options->dut, options->checker_only, error);
    }
    *count = options->size_count != 0 ? options->size_count : USUAL_SIZES;
    ctas_status status = CTAS_OK;
    for (size_t i = 0; i < *count && status == CTAS_OK; i++)
        status =
            cli_find_rtl(&designs[i], options->size_count != 0 ? options->sizes[i] : usual[i].size,
                         false, options->checker_only, error);
    return status;
}

static uint32_t cycles_at(ctas_size size) {
    for (size_t i = 0; i < USUAL_SIZES; i++)
        if (verify_same_size(usual[i].size, size)) return usual[i].cycles;
    return OTHER_SIZES_CYCLES;
}

/* Seed by seed, so that every size runs early. */
static ctas_status plan(const verify_options *options, const cli_verified *verified,
                        verify_regression *regression, ctas_error *error) {
    const uint64_t first = (uint64_t)options->first_seed + options->shard;
    const uint64_t seeds =
        first > options->last_seed ? 0 : (options->last_seed - first) / options->shards + 1;
    if (seeds > MOST_SEEDS)
        return ctas_fail(error, CTAS_BAD_INPUT, "one command runs at most %d seeds; use --shard",
                         MOST_SEEDS);
    regression->results = calloc(seeds * verified->design_count + 1, sizeof(verify_result));
    if (regression->results == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (uint64_t i = 0; i < seeds; i++) {
        for (size_t d = 0; d < verified->design_count; d++) {
            const verify_design *design = &verified->designs[d];
            regression->results[regression->count++].run =
                (verify_run){design, (uint32_t)(first + i * options->shards),
                             options->cycles != 0 ? options->cycles : cycles_at(design->size)};
        }
    }
    return CTAS_OK;
}

static ctas_status save_replay(verify_result *result, const char *folder, ctas_error *error) {
    char path[PATH_MAX];
    if ((size_t)snprintf(
            path, sizeof path, "%s%s%s-seed%" PRIu32 ".replay", folder, *folder != '\0' ? "/" : "",
            verify_name_size(result->run.design->size).text, result->run.seed) >= sizeof path)
        return ctas_fail(error, CTAS_BAD_INPUT, "the path is too long");
    if (*folder != '\0' && mkdir(folder, 0777) != 0 && errno != EEXIST)
        return ctas_fail(error, CTAS_FAILED, "%s: %s", folder, strerror(errno));
    verify_script script;
    ctas_status status = verify_record_run(&result->run, result->failure, &script, error);
    if (status == CTAS_OK) status = verify_script_save(&script, path, error);
    verify_script_free(&script);
    if (status == CTAS_OK) result->replay = strdup(path);
    return status;
}

/* A replay that cannot be saved must not hide its failure. */
static void save_replays(verify_regression *regression, const char *folder) {
    size_t failures = 0;
    for (size_t i = 0; i < regression->count; i++) {
        verify_result *result = &regression->results[i];
        if (result->failure == NULL || ++failures > CLI_FAILURES_IN_FULL || result->crashed)
            continue;
        ctas_error error;
        if (save_replay(result, folder, &error) != CTAS_OK)
            cli_say("no replay file for seed %" PRIu32 ": %s", result->run.seed, error.message);
    }
}

static ctas_status report(const verify_options *options, const cli_verified *verified,
                          ctas_error *error) {
    ctas_status status = CTAS_OK;
    if (options->json)
        status = cli_verify_json(verified, error);
    else
        cli_verify_table(verified);
    if (status == CTAS_OK && options->junit != NULL)
        status = cli_save(options->junit, cli_verify_junit, verified, error);
    if (status == CTAS_OK && options->cover != NULL)
        status = cli_save(options->cover, cli_cover_csv, verified->regression->coverage, error);
    const verify_totals totals = verify_regression_sum(verified->regression, NULL);
    if (status != CTAS_OK || totals.failures == 0) return status;
    fflush(stdout);
    return ctas_fail(error, CTAS_FAILED, "%" PRIu64 " of %" PRIu64 " runs failed", totals.failures,
                     totals.runs);
}

static ctas_status verify(const verify_options *options, ctas_error *error) {
    verify_design designs[MOST_SIZES];
    verify_coverage coverage = {0};
    verify_regression regression = {.coverage = options->cover != NULL ? &coverage : NULL,
                                    .jobs = options->jobs,
                                    .fail_fast = options->fail_fast,
                                    .progress = isatty(STDERR_FILENO) ? stderr : NULL};
    cli_verified verified = {.regression = &regression, .designs = designs};
    const int results = cli_divert_stdout();
    ctas_status status = load_designs(options, designs, &verified.design_count, error);
    if (status == CTAS_OK) status = plan(options, &verified, &regression, error);
    if (status == CTAS_OK) status = verify_regression_run(&regression, error);
    if (status == CTAS_OK) save_replays(&regression, options->replays);
    cli_restore_stdout(results);
    if (status == CTAS_OK) status = report(options, &verified, error);
    verify_regression_free(&regression);
    return status;
}

ctas_status cli_verify(int argc, char **argv, ctas_error *error) {
    static const struct option known[] = {
        {"seeds", required_argument, NULL, 's'},   {"size", required_argument, NULL, 'z'},
        {"cycles", required_argument, NULL, 'c'},  {"dut", required_argument, NULL, 'd'},
        {"checker-only", no_argument, NULL, 'k'},  {"jobs", required_argument, NULL, 'j'},
        {"shard", required_argument, NULL, 'p'},   {"fail-fast", no_argument, NULL, 'f'},
        {"replays", required_argument, NULL, 'r'}, {"cover", required_argument, NULL, 'v'},
        {"junit", required_argument, NULL, 'u'},   {"json", no_argument, NULL, 'J'},
        {"help", no_argument, NULL, 'h'},          {0}};
    verify_options options = {
        .first_seed = 1, .last_seed = 10, .shards = 1, .jobs = workers_cores(), .replays = ""};
    cli_operands operands;
    const ctas_status status = cli_parse(argc, argv, known, help, take, &options, &operands, error);
    if (status != CTAS_OK || operands.helped) return status;
    if (operands.count != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "unexpected \"%s\"; see --help", operands.words[0]);
    if (options.cover != NULL && options.fail_fast)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--cover needs every run, so it cannot go with --fail-fast");
    const cli_outputs outputs = {{options.junit, options.cover}};
    if (cli_keep_apart(outputs, error) != CTAS_OK ||
        cli_spare(outputs, options.dut, error) != CTAS_OK)
        return CTAS_BAD_INPUT;
    return verify(&options, error);
}
