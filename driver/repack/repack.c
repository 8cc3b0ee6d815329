/* The library's entry: runs the passes, and puts the new kernel back into the user's file. */
#include "repack/kernel.h"
#include "repack/layout.h"

#include <stdlib.h>
#include <string.h>

static const char *how_to_launch(job *j, const kernel *k) {
    const ctas_repack_request *request = j->request;
    const unsigned f = request->factor;
    if (!request->blocks)
        return text_of(j, "blockDim.x / %u; %u must divide blockDim.x", f,
                       k->needs_warps ? 32 * f : f);
    return text_of(
        j, "gridDim.x / %u and %u times the dynamic shared memory; %u must divide gridDim.x", f, f,
        f);
}

static const char *header_comment(job *j, const kernel *k) {
    const char *unit = j->request->blocks ? "block" : "thread";
    const bool divides = k->divides_shared;
    const char *alignment =
        "one block's dynamic shared memory must be a multiple of the widest type in it";
    if (divides) note(j, place_at(&k->code, 0), "%s, or the next block's is misaligned", alignment);
    return text_of(j,
                   "// Repacked by ctas: each %s does the work of %u %ss of the original.\n"
                   "// Launch with %s.\n%s",
                   unit, j->request->factor, unit, how_to_launch(j, k),
                   divides ? text_of(j, "// Also, %s.\n", alignment) : "");
}

/* The text up to the body, with __launch_bounds__ adapted. */
static const char *signature(job *j, const kernel *k, int open) {
    const source_file *file = k->span.file;
    const tokens *code = &file->code;
    const int bounds = find(code, k->span.first, open, "__launch_bounds__");
    const char *text = file->text;
    const int first = (int)k->first, end = (int)code->items[open].offset;
    if (bounds == open || !is(code, bounds + 1, "("))
        return text_of(j, "%.*s", end - first, text + first);
    const int close = closing(code, bounds + 1), comma = find_outside(code, bounds + 2, close, ",");
    const char *threads = spelled(j, code, bounds + 2, comma),
               *rest = spelled(j, code, comma, close);
    const unsigned factor = j->request->factor;
    char *digits_end = NULL;
    const unsigned long number = strtoul(threads, &digits_end, 10);
    const macro *named = macro_at(k->source, threads, k->source->kernel_begins);
    if (j->request->blocks)
        rest = ""; /* as many blocks to an SM would starve the copies of registers */
    else if (*digits_end == '\0')
        threads = text_of(j, "%lu", (number + factor - 1) / factor);
    else if (named == NULL ||
             find_outside(&named->body, 0, named->body.count, ",") == named->body.count)
        threads = text_of(j, "((%s) + %u) / %u", threads, factor - 1, factor);
    const int from = (int)code->items[bounds + 1].offset + 1, to = (int)code->items[close].offset;
    return text_of(j, "%.*s%s%s%.*s", from - first, text + first, threads, rest, end - to,
                   text + to);
}

/* That of the body's first line. */
static const char *indentation(job *j, const source_file *file, int open) {
    const char *first = file->text + file->code.items[open + 1].offset, *line = first;
    while (line > file->text && (line[-1] == ' ' || line[-1] == '\t')) line--;
    const bool alone = line > file->text && line[-1] == '\n' && first > line && first - line <= 4;
    return alone ? text_part(j, line, (size_t)(first - line)) : "    ";
}

static void note_launches(job *j, const kernel *k) {
    const char *name = strrchr(j->request->kernel, ':');
    name = name != NULL ? name + 1 : j->request->kernel;
    for (int f = 0; f < k->source->files.count; f++) {
        const source_file *file = k->source->files.items[f];
        const tokens *code = &file->code;
        for (int at = 0; at < code->count; at++) {
            const token *t = &code->items[at];
            const bool in_macro =
                t->kind == DIRECTIVE && strstr(t->text, name) && strstr(t->text, "<<<");
            if (!in_macro && (!same(t->text, name) || is(code, at - 1, "void . ->") ||
                              (file == k->span.file && at >= k->span.first && at < k->span.end)))
                continue;
            const int next = is(code, at + 1, "<") ? closing(code, at + 1) + 1 : at + 1;
            if (in_macro || is(code, next, "<<"))
                note(j, t->place, "change this launch to %s", how_to_launch(j, k));
            else if (is(code, next, ", ) ;"))
                note(j, t->place, "if this launches %s, use %s", name, how_to_launch(j, k));
        }
    }
}

/* A last defence: the output has to be valid C++. */
static void check_output(job *j, kernel *k, const tokens *body) {
    tokens whole = {0};
    put_range(j, &whole, &k->code, 0, k->body->first, GAP_KEPT);
    put_range(j, &whole, body, 0, body->count, GAP_KEPT);
    place at;
    const char *error = compile_error(k, &whole, &at);
    if (error != NULL) refuse(j, at, "this would not compile once repacked: %s", error);
}

static const char *with_line_ends_of(job *j, const char *file, const char *text) {
    if (strstr(file, "\r\n") == NULL) return text;
    char *converted = NEW(j, char, 2 * strlen(text) + 1), *end = converted;
    for (; *text != '\0'; *end++ = *text++)
        if (*text == '\n' && (end == converted || end[-1] != '\r')) *end++ = '\r';
    return converted;
}

static const char *repacked_file(job *j) {
    source *s = read_source(j);
    for (int i = 0; i < s->missing.count; i++)
        note(j, (place){0}, "cannot find %s; if the kernel depends on it, give its folder with -I",
             s->missing.items[i]);
    kernel *k = find_kernel(j, s);
    simplify(k);
    plan(k);
    check_hazards(k);
    const tokens body = emit(k);
    check_output(j, k, &body);
    note_launches(j, k);

    const source_file *file = k->span.file;
    const int open = find_outside(&file->code, k->span.first, k->span.end, "{");
    /* Above the whole line, which may start with `extern "C"` or a macro. */
    int line = (int)k->first;
    while (line > 0 && strchr("\n/;{}\xBF", file->text[line - 1]) == NULL) line--;
    const char *kernel_text =
        text_of(j, "%s%s%s%s%.*s%s%s%s%s", line > 0 && file->text[line - 1] != '\n' ? "\n" : "",
                text_joined(j, &s->guards, "\n"), s->guards.count > 0 ? "\n" : "",
                header_comment(j, k), (int)k->first - line, file->text + line,
                signature(j, k, open), lay_out(j, &body, indentation(j, file, open)),
                kernel_macros(k), *kernel_macros(k) ? "\n" : "");
    return text_of(j, "%.*s%s%s", line, file->text, with_line_ends_of(j, file->text, kernel_text),
                   file->text + k->end);
}

static void keep(job *j, const char *text, ctas_repack_result *result) {
    result->notes = strdup(text_joined(j, &j->notes, "\n"));
    result->text = result->notes != NULL ? strdup(text) : NULL;
    if (result->text != NULL) return;
    free(result->notes);
    result->notes = NULL;
    job_fail(j, CTAS_FAILED, "out of memory");
}

static void run(job *j, ctas_repack_result *result) {
    if (setjmp(j->escape) == 0) keep(j, without_fences(j, repacked_file(j)), result);
}

static ctas_status attempt(job *j, ctas_repack_result *result) {
    j->index = clang_createIndex(0, 0);
    run(j, result);
    clang_disposeTranslationUnit(j->current);
    clang_disposeTranslationUnit(j->original);
    clang_disposeIndex(j->index);
    ctas_arena_free(&j->arena);
    return j->status;
}

static ctas_status repack(const ctas_repack_request *request, ctas_repack_result *result,
                          ctas_error *error) {
    *result = (ctas_repack_result){0};
    bool every_branch = true, for_speed = request->factor > 1;
    /* Neither may cost a refusal: reordering needs more copies of variables, and an inactive branch
       need not even parse. */
    for (;;) {
        job j = {.request = request,
                 .error = error,
                 .every_branch = every_branch,
                 .for_speed = for_speed};
        if (attempt(&j, result) != CTAS_BAD_INPUT) return j.status;
        if (j.used_speed)
            for_speed = false;
        else if (j.used_every_branch)
            every_branch = false, for_speed = request->factor > 1;
        else
            return j.status;
    }
}

__attribute__((visibility("default")))
const ctas_repack_library ctas_repacker = {CTAS_REPACK_ABI, repack};
