#include "io/kernelslist.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_LINES = 10000000 };

typedef struct {
    ctas_input *list;
    ctas_traceg_fn take;
    void *user;
    ctas_error *error;
} reader;

/* Without the tabs that an editor may leave around it. */
static const char *command_of(ctas_line *line) {
    while (line->length > 0 && strchr("\t ", line->text[line->length - 1]))
        line->text[--line->length] = '\0';
    return line->text + strspn(line->text, "\t ");
}

static bool is_copy(const char *line) {
    const char *rest = ctas_text_after(line, "Memcpy");
    return rest && strnlen(rest, sizeof "HtoD,0x") == sizeof "HtoD,0x" &&
           ctas_text_after(rest + strlen("HtoD,"), "0x");
}

/* "run1.trace.csv" is a title. */
static bool has_trace_ending(const char *line) {
    static const char *const ENDINGS[] = {"", "g", "z", ".xz", "g.xz", ".gz", "g.gz"};
    for (const char *dot = line; (dot = ctas_text_find(dot, ".trace")) != NULL; dot++) {
        for (size_t i = 0; i < CTAS_COUNT_OF(ENDINGS); i++) {
            const char *rest = ctas_text_after(dot + strlen(".trace"), ENDINGS[i]);
            if (rest && rest[strspn(rest, "\t ")] == '\0') return true;
        }
    }
    return false;
}

/* One word that starts with "kernel", as Accel-Sim has it, or the path of a trace. */
static bool names_trace(const char *line) {
    if (*line == '#') return false;
    const bool one_word = line[strcspn(line, " \t,;:")] == '\0';
    if (ctas_text_after(line, "kernel")) return one_word || ctas_text_find(line, ".trace");
    return (one_word || *line == '/' || *line == '.') && ctas_text_find(line, ".trace");
}

bool ctas_kernelslist_claims(const char *line) {
    line += strspn(line, "\t ");
    return is_copy(line) ||
           (names_trace(line) && (has_trace_ending(line) || ctas_text_after(line, "kernelslist")));
}

static ctas_status read_trace(const reader *r, ctas_input *input) {
    ctas_traceg trace;
    ctas_traceg_open(&trace, input, r->error);
    const ctas_status taken =
        trace.status == CTAS_OK ? r->take(r->user, &trace, r->error) : CTAS_OK;
    const ctas_status status = ctas_traceg_close(&trace);
    return status != CTAS_OK ? status : taken;
}

static ctas_status open_named(const reader *r, const char *name, char path[PATH_MAX],
                              ctas_input *input) {
    const char *list = r->list->path, *slash = strrchr(list, '/');
    const int folder = slash && *name != '/' ? (int)(slash - list) + 1 : 0;
    if (snprintf(path, PATH_MAX, "%.*s%s", folder, list, name) >= PATH_MAX)
        return ctas_fail(r->error, CTAS_BAD_INPUT, "the path \"%.64s...\" is too long", name);
    if (ctas_text_find(name, ".tracez")) {
        return ctas_fail(r->error, CTAS_BAD_INPUT,
                         "%s: the .tracez format is unsupported; decode it with traceDsm first",
                         path);
    }
    /* A pipe or a terminal would keep the reader waiting. */
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))
        return ctas_fail(r->error, CTAS_BAD_INPUT, "%s: this is not a regular file", path);
    return ctas_input_open(input, path, r->error);
}

static ctas_status read_named(const reader *r, const char *name) {
    char path[PATH_MAX];
    ctas_input input = {0};
    ctas_status status = open_named(r, name, path, &input);
    if (status == CTAS_OK) {
        status = read_trace(r, &input);
    } else {
        ctas_input_fail(r->list, r->list->line.number, r->error, "%s", r->error->message);
    }
    ctas_input_close(&input);
    return status;
}

ctas_status ctas_kernelslist_read(ctas_input *input, ctas_traceg_fn take, void *user,
                                  uint64_t *copies, ctas_error *error) {
    const reader r = {input, take, user, error};
    bool any = false;
    ctas_status status;
    while ((status = ctas_input_next_line(input, error)) == CTAS_OK && input->line.text) {
        const char *command = command_of(&input->line);
        if (!any && ctas_traceg_claims(command)) {
            ctas_input_hold_line(input);
            return read_trace(&r, input);
        }
        if (input->line.number > MOST_LINES) {
            return ctas_input_fail(input, input->line.number, error,
                                   "the list has more than %d lines", MOST_LINES);
        }
        if (copies && is_copy(command)) ++*copies;
        if (!names_trace(command)) continue;
        any = true;
        if ((status = read_named(&r, command)) != CTAS_OK) return status;
    }
    if (status != CTAS_OK || any) return status;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s: the list names no kernels", input->path);
}
