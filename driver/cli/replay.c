/* `ctas replay`: one failure again, shrunk, with its waves. */
#include "cli/cli.h"
#include "cli/verify.h"
#include "verify/shrink.h"
#include "verify/wave.h"

#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas replay FILE [options]\n"
    "\n"
    "Drives the inputs in FILE, which `ctas verify` left. If they still fail, it shrinks them and\n"
    "exits with 1. For NAME.replay it writes:\n"
    "\n"
    "  NAME.min.replay  the fewest inputs that it found to fail at the same port or rule\n"
    "  NAME.fst         their wave: the inputs, and the outputs of both sides\n"
    "  NAME.rtl.fst     every signal of the RTL, after `make build/libctas_traced_SIZE.so`\n"
    "\n"
    "  -o, --output NAME  another NAME for those\n"
    "  --no-shrink        the wave of the failure as it is\n"
    "  --dut LIB.so       the design, if it was not the RTL\n"
    "\n"
    "example:\n"
    "  ctas replay docs/examples/one_cta.replay -o one_cta\n";

typedef struct {
    char *input;
    const char *dut, *output;
    bool keep;
} replay_options;

typedef struct {
    replay_options options;
    verify_design design;
    verify_script script;
    verify_verdict verdict;
    FILE *results; /* standard output, which the design does not share */
} replay;

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    (void)error;
    replay_options *options = user;
    if (option == 'd') options->dut = value;
    if (option == 'o') options->output = value;
    if (option == 'n') options->keep = true;
    return CTAS_OK;
}

/* A file never names a library to load, since it may come from anyone. */
static ctas_status load_design(replay *r, ctas_error *error) {
    const verify_script *script = &r->script;
    if (r->options.dut == NULL && script->named)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s was made with --dut: give the same here",
                         r->options.input);
    const ctas_status status =
        r->options.dut != NULL
            ? cli_find_dut(&r->design, r->options.dut, script->checker_only, error)
            : cli_find_rtl(&r->design, script->size, false, script->checker_only, error);
    if (status != CTAS_OK || verify_same_size(r->design.size, script->size)) return status;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s is for the size %s, but %s is %s", r->options.input,
                     verify_name_size(script->size).text, r->design.path,
                     verify_name_size(r->design.size).text);
}

static size_t less_ending(const char *name, size_t length, const char *ending) {
    const size_t size = strlen(ending);
    return length > size && strncmp(name + length - size, ending, size) == 0 ? length - size
                                                                             : length;
}

static ctas_status output_path(replay *r, const char *ending, char path[PATH_MAX],
                               ctas_error *error) {
    const char *name = r->options.output != NULL ? r->options.output : r->options.input;
    const size_t length = less_ending(name, less_ending(name, strlen(name), ".gz"), ".replay");
    if (snprintf(path, PATH_MAX, "%.*s%s", (int)length, name, ending) >= PATH_MAX)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the path is too long", name);
    return cli_spare((cli_outputs){{path}}, r->options.input, error);
}

static void print_extent(const char *what, const replay *r) {
    fprintf(r->results, "%s %zu cycles with %zu inputs: ", what, r->script.steps.count,
            verify_count_events(&r->script));
    if (r->verdict.failed)
        cli_print_verdict(&r->verdict, r->results);
    else
        fputs("passed\n", r->results);
    fflush(r->results);
}

static ctas_status shrink(replay *r, ctas_error *error) {
    char path[PATH_MAX];
    ctas_status status = output_path(r, ".min.replay", path, error);
    if (status == CTAS_OK) status = verify_shrink(&r->script, &r->design, &r->verdict, error);
    if (status != CTAS_OK) return status;
    print_extent("shrunk to", r);
    status = verify_script_save(&r->script, path, error);
    if (status == CTAS_OK) fprintf(r->results, "wrote %s\n", path);
    return status;
}

static ctas_status write_port_wave(replay *r, ctas_error *error) {
    char path[PATH_MAX], writer[PATH_MAX];
    ctas_status status = output_path(r, ".fst", path, error);
    if (status == CTAS_OK) status = cli_part_path("libctas_wave.so", writer, sizeof writer, error);
    if (status == CTAS_OK) status = verify_wave_ports(&r->script, &r->design, writer, path, error);
    if (status == CTAS_OK) fprintf(r->results, "wrote %s\n", path);
    return status;
}

static ctas_status write_inside_wave(replay *r, ctas_error *error) {
    verify_design traced = r->design;
    if (!traced.named &&
        cli_find_rtl(&traced, traced.size, true, traced.checker_only, error) != CTAS_OK)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "for a wave of every signal, run make build/libctas_traced_%s.so first",
                         verify_name_size(r->design.size).text);
    if (traced.library->trace == NULL) return CTAS_OK;
    char path[PATH_MAX];
    ctas_status status = output_path(r, ".rtl.fst", path, error);
    if (status == CTAS_OK)
        status = verify_wave_inside(&r->script, &traced, &r->verdict, path, error);
    if (status == CTAS_OK) fprintf(r->results, "wrote %s\n", path);
    return status;
}

/* A missing tool costs a wave, but not the verdict. */
static ctas_status excuse_missing_tool(const replay *r, ctas_status status,
                                       const ctas_error *error) {
    if (status != CTAS_UNAVAILABLE) return status;
    fflush(r->results);
    cli_say("%s", error->message);
    return CTAS_OK;
}

static ctas_status run_replay(replay *r, ctas_error *error) {
    ctas_status status = load_design(r, error);
    if (status == CTAS_OK)
        status = verify_script_play(&r->script, &r->design, NULL, NULL, &r->verdict, error);
    if (status != CTAS_OK) return status;
    if (r->verdict.failed && r->verdict.cycle < r->script.steps.count)
        r->script.steps.count = r->verdict.cycle + 1;
    print_extent("replayed", r);
    if (r->script.failure[0] != '\0' && strcmp(r->script.failure, r->verdict.message) != 0)
        cli_say("when the file was made, the failure was \"%s\"", r->script.failure);

    if (r->verdict.failed && !r->options.keep) status = shrink(r, error);
    if (status == CTAS_OK) status = excuse_missing_tool(r, write_port_wave(r, error), error);
    if (status == CTAS_OK) status = excuse_missing_tool(r, write_inside_wave(r, error), error);
    if (status != CTAS_OK || !r->verdict.failed) return status;
    return ctas_fail(error, CTAS_FAILED, "%s fails", r->options.input);
}

ctas_status cli_replay(int argc, char **argv, ctas_error *error) {
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"no-shrink", no_argument, NULL, 'n'},
                                          {"dut", required_argument, NULL, 'd'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    replay r = {0};
    cli_operands operands;
    ctas_status status = cli_parse(argc, argv, known, help, take, &r.options, &operands, error);
    if (status != CTAS_OK || operands.helped) return status;
    if (operands.count != 1)
        return ctas_fail(error, CTAS_BAD_INPUT, "replay takes one file; see --help");
    r.options.input = operands.words[0];
    status = verify_script_read(&r.script, r.options.input, error);
    if (status != CTAS_OK) return status;

    const int saved = cli_divert_stdout();
    r.results = fdopen(dup(saved), "w");
    status = r.results != NULL ? run_replay(&r, error)
                               : ctas_fail(error, CTAS_FAILED, "cannot write the results");
    if (r.results != NULL) fclose(r.results);
    cli_restore_stdout(saved);
    verify_script_free(&r.script);
    return status;
}
