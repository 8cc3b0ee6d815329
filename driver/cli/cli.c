#include "cli/cli.h"

#include "io/entries.h"

#include "base/suggest.h"
#include "cli/print.h"
#include "scratch/save.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ctas_status refuse_option(const char *word, const struct option *options,
                                 ctas_error *error) {
    char given[64], known[64];
    snprintf(given, sizeof given, "%.*s", (int)strcspn(word, "="), word);
    ctas_suggestion suggestion = {.word = given};
    for (; options->name != NULL; options++) {
        snprintf(known, sizeof known, "--%s", options->name);
        ctas_suggest_consider(&suggestion, known);
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown option %s; see --help%s", word,
                     ctas_suggest_hint(&suggestion));
}

/* getopt_long takes the start of a name, which a flag of a later release could make ambiguous. */
static ctas_status refuse_part(const char *word, const char *name, ctas_error *error) {
    if (strcspn(word, "=") == strlen("--") + strlen(name)) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown option %s; see --help; did you mean \"--%s\"?",
                     word, name);
}

ctas_status cli_parse(int argc, char **argv, const struct option *options, const char *help,
                      cli_option_fn take, void *user, cli_operands *operands, ctas_error *error) {
    *operands = (cli_operands){0};
    static const char *const short_ones[][2] = {
        {"output", "o:"}, {"jobs", "j:"}, {"include", "I:"}, {"define", "D:"}};
    char letters[16] = ":h", *end = letters + 2;
    for (const struct option *known = options; known->name != NULL; known++)
        for (size_t i = 0; i < sizeof short_ones / sizeof *short_ones; i++)
            if (strcmp(known->name, short_ones[i][0]) == 0) end = stpcpy(end, short_ones[i][1]);
    opterr = 0;
    for (int option, row = -1; (option = getopt_long(argc, argv, letters, options, &row)) != -1;
         row = -1) {
        const char *word = argv[optind - 1];
        if (row >= 0 && refuse_part(optarg == word ? argv[optind - 2] : word, options[row].name,
                                    error) != CTAS_OK)
            return CTAS_BAD_INPUT;
        if (option == 'h') {
            fputs(help, stdout);
            operands->helped = true;
            return CTAS_OK;
        }
        if (option == ':') return ctas_fail(error, CTAS_BAD_INPUT, "%s needs a value", word);
        if (option == '?' && strncmp(word, "--", 2) != 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "unknown option -%c; see --help", optopt);
        if (option == '?') return refuse_option(word, options, error);
        if (optarg == word && optind > 1 && strncmp(word, "--", 2) == 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s needs a value before %s", argv[optind - 2],
                             word);
        const ctas_status status = take(user, option, optarg, error);
        if (status != CTAS_OK) return status;
    }
    operands->words = argv + optind;
    operands->count = argc - optind;
    return CTAS_OK;
}

ctas_status cli_number(const char *flag, const char *text, uint32_t most, uint32_t *number,
                       ctas_error *error) {
    char *end = NULL;
    const unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || value > most)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s is \"%s\", but must be a whole number from 0 to %" PRIu32, flag, text,
                         most);
    *number = (uint32_t)value;
    return CTAS_OK;
}

ctas_status cli_jobs(const char *text, uint32_t *jobs, ctas_error *error) {
    enum { MOST_JOBS = 1024 };
    if (cli_number("-j", text, MOST_JOBS, jobs, error) == CTAS_OK && *jobs != 0) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "-j is \"%s\", but must be from 1 to %d", text,
                     MOST_JOBS);
}

ctas_status cli_seeds(const char *text, uint32_t *first, uint32_t *last, ctas_error *error) {
    char start[24];
    const char *colon = strchr(text, ':');
    snprintf(start, sizeof start, "%.*s", (int)strcspn(text, ":"), text);
    if (cli_number("--seeds", start, UINT32_MAX, first, error) != CTAS_OK ||
        cli_number("--seeds", colon != NULL ? colon + 1 : text, UINT32_MAX, last, error) !=
            CTAS_OK ||
        *first > *last)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--seeds is \"%s\", but must be A:B with 0 <= A <= B <= %" PRIu32, text,
                         UINT32_MAX);
    return CTAS_OK;
}

ctas_status cli_shard(const char *text, uint32_t *index, uint32_t *count, ctas_error *error) {
    char first[12] = "", second[12] = "", more = 0;
    if (sscanf(text, "%11[0-9]/%11[0-9]%c", first, second, &more) != 2 ||
        cli_number("--shard", second, UINT32_MAX, count, error) != CTAS_OK ||
        cli_number("--shard", first, *count, index, error) != CTAS_OK || *index == 0)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--shard is \"%s\", but must be I/N with I from 1 to N", text);
    --*index;
    return CTAS_OK;
}

void cli_say(const char *format, ...) {
    char line[2 * sizeof(ctas_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs("ctas: ", stderr);
    cli_print_text(line, stderr);
    fputc('\n', stderr);
}

ctas_status cli_save(const char *path, void (*write)(const void *what, FILE *file),
                     const void *what, ctas_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (file != NULL) write(what, file);
    const ctas_status status = file != NULL && fclose(file) == 0
                                   ? ctas_file_save(path, text, size, error)
                                   : ctas_fail(error, CTAS_FAILED, "out of memory");
    free(text);
    return status;
}

ctas_status cli_part_path(const char *name, char *path, size_t size, ctas_error *error) {
    const ssize_t length = readlink("/proc/self/exe", path, size - 1);
    if (length < 0)
        return ctas_fail(error, CTAS_UNAVAILABLE, "cannot find %s: /proc/self/exe: %s", name,
                         strerror(errno));
    path[length] = '\0';
    char *file = strrchr(path, '/') + 1;
    const size_t left = size - (size_t)(file - path);
    static const char installed[] = "../lib/ctas/";
    if (sizeof installed + strlen(name) > left)
        return ctas_fail(error, CTAS_UNAVAILABLE, "cannot find %s: its path is too long", name);
    snprintf(file, left, "%s", name);
    if (access(path, F_OK) == 0) return CTAS_OK;
    snprintf(file, left, "%s", installed);
    const char *folder = access(path, F_OK) == 0 ? installed : "";
    snprintf(file, left, "%s%s", folder, name);
    return CTAS_OK;
}

void cli_say_gpu_notes(const ctas_gpu *gpu, const char *path) {
    for (const char *note = gpu->notes; *note != '\0';) {
        const size_t length = strcspn(note, "\n");
        cli_say("%s: %.*s", path, (int)length, note);
        note += length + (note[length] == '\n');
    }
}

ctas_status cli_load_gpu(ctas_gpu *gpu, const char *name_or_path, ctas_error *error) {
    const ctas_status status = ctas_gpu_load(gpu, name_or_path, error);
    if (status == CTAS_OK) cli_say_gpu_notes(gpu, name_or_path);
    return status;
}

static bool has_note(const ctas_workload *workload, size_t first, const char *note) {
    for (const char *other; (other = ctas_workload_note(workload, first)) != NULL; first++)
        if (strcmp(other, note) == 0) return true;
    return false;
}

ctas_status cli_read_workloads(char **paths, int count, const ctas_gpu *assumed,
                               const uint32_t *device, const ctas_workload *told,
                               ctas_workload **workload, ctas_error *error) {
    *workload = ctas_workload_new();
    if (*workload == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    (*workload)->has_device = device != NULL;
    (*workload)->device = device != NULL ? *device : 0;
    for (int i = 0; i < count; i++) {
        const ctas_status status = ctas_workload_read(*workload, paths[i], assumed, error);
        if (status != CTAS_OK) {
            ctas_workload_free(*workload);
            *workload = NULL;
            return status;
        }
    }
    const char *note = NULL;
    for (size_t i = 0; (note = ctas_workload_note(*workload, i)) != NULL; i++)
        if (!has_note(*workload, i + 1, note) && (told == NULL || !has_note(told, 0, note)))
            cli_say("%s", note);
    return CTAS_OK;
}
