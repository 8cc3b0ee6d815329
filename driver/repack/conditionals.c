/* The directives inside a function.

   An #if whose branches are whole statements becomes `if (ctas_branch) { } else { }`, whose tokens
   are shown as the directives again. The passes then treat every branch, without knowing of #if.
   Any other #if gives way to its active branch, and a guard stops a build that takes another. */
#include "repack/source.h"

#include <string.h>

typedef LIST(int) positions;

static void put_lines(source *s, tokens *out, span part);

static bool is_directive(job *j, const source_file *file, int at, const char *names) {
    const token *t = &file->code.items[at];
    return t->kind == DIRECTIVE && among(directive_name(j, t), names);
}

/* The #if at `part.first`, and its #elif, #else and #endif. */
static positions directives_of(job *j, span part) {
    positions found = {0};
    int depth = 0;
    for (int i = part.first; i < part.end; i++) {
        const bool opens = is_directive(j, part.file, i, "if ifdef ifndef");
        const bool closes = is_directive(j, part.file, i, "endif");
        depth += opens;
        if (depth == 1 && (opens || closes || is_directive(j, part.file, i, "elif else")))
            PUSH(j, found, i);
        depth -= closes;
        if (depth == 0 && found.count > 1) return found;
    }
    refuse(j, part.file->code.items[part.first].place, "this #if does not end in the function");
}

static bool is_literal_choice(job *j, const token *directive) {
    const tokens line = lex(j, directive->text + 1, NULL);
    return line.count == 2 && line.items[1].kind == LITERAL;
}

static bool holds_statements(job *j, const tokens *out, const source_file *file, positions at) {
    const tokens *code = &file->code;
    int open = 0, last = out->count - 1;
    while (last > 0 && *text_at(out, last) == '\0') last--;
    for (int i = 0; i < out->count; i++) open += is(out, i, "(") - is(out, i, ")");
    if (open > 0 || !is(out, last, "; { }")) return false;
    if (is(code, at.items[at.count - 1] + 1, "else")) return false;
    for (int b = 1; b < at.count; b++) {
        const int first = at.items[b - 1] + 1, end = at.items[b];
        int depth = 0;
        for (int i = first; i < end && depth >= 0; i++) {
            depth += is(code, i, "{") - is(code, i, "}");
            if (is_directive(j, file, i, "define undef error include")) return false;
            if (depth == 0 && is(code, i, "case default")) return false;
        }
        if (depth != 0 || code->items[end].pragma != NULL) return false;
        if (end > first && !is(code, end - 1, "; }") && code->items[end - 1].kind != DIRECTIVE)
            return false;
    }
    return true;
}

static void put_disguised(job *j, tokens *out, const token *directive, const char *code) {
    const int first = out->count;
    put(j, out, "\n%s", code);
    for (int i = first; i < out->count; i++) out->items[i].shown = "";
    out->items[first].shown = directive->text;
    out->items[first].place = directive->place;
}

static void put_every_branch(source *s, tokens *out, const source_file *file, positions at) {
    s->job->used_every_branch = true;
    for (int b = 0; b < at.count; b++) {
        const char *code = b == 0              ? "if (ctas_branch) {"
                           : b == at.count - 1 ? "}"
                           : is_directive(s->job, file, at.items[b], "else")
                               ? "} else {"
                               : "} else if (ctas_branch) {";
        if (b > 0) put_comments(s->job, out, &file->code, at.items[b], at.items[b] + 1);
        put_disguised(s->job, out, &file->code.items[at.items[b]], code);
        if (b + 1 < at.count) put_lines(s, out, (span){file, at.items[b] + 1, at.items[b + 1]});
    }
}

static void add_guard(source *s, const source_file *file, positions at, int active) {
    job *j = s->job;
    const char *error = text_of(j, "#error \"%s was repacked with this condition the other way\"",
                                j->request->kernel);
    const bool has_else = is_directive(j, file, at.items[at.count - 2], "else");
    words lines = {0};
    for (int b = 0; b + 1 < at.count; b++) {
        PUSH(j, lines, file->code.items[at.items[b]].text);
        if (b != active) PUSH(j, lines, error);
    }
    if (!has_else && active >= 0) PUSH(j, lines, text_of(j, "#else\n%s", error));
    PUSH(j, lines, "#endif");
    const char *guard = text_joined(j, &lines, "\n");
    /* nvcc also reads the kernel when it compiles for the host. */
    if (strstr(guard, "__CUDA_ARCH__") != NULL)
        guard = text_of(j, "#ifdef __CUDA_ARCH__\n%s\n#endif", guard);
    if (!listed(&s->guards, guard)) PUSH(j, s->guards, guard);
    note(j, file->code.items[at.items[0]].place,
         "only the active branch of this #if is repacked, and the output builds only with it");
}

static void put_active_branch(source *s, tokens *out, const source_file *file, positions at) {
    int active = -1;
    for (int b = 0; b + 1 < at.count; b++) {
        const int range = file->skipped[at.items[b]];
        if (range == 0 || range != file->skipped[at.items[b + 1]]) active = b;
    }
    if (!is_literal_choice(s->job, &file->code.items[at.items[0]])) add_guard(s, file, at, active);
    if (active >= 0) put_lines(s, out, (span){file, at.items[active] + 1, at.items[active + 1]});
}

/* Returns the position after the directive, or after its #endif. */
static int put_directive(source *s, tokens *out, span rest) {
    job *j = s->job;
    const token *t = &rest.file->code.items[rest.first];
    put_comments(j, out, &rest.file->code, rest.first, rest.first + 1);
    if (is_directive(j, rest.file, rest.first, "define undef")) return rest.first + 1;
    if (!is_directive(j, rest.file, rest.first, "if ifdef ifndef"))
        refuse(j, t->place, "#%s inside a function cannot be repacked", directive_name(j, t));
    const positions at = directives_of(j, rest);
    if (j->every_branch && !is_literal_choice(j, t) && holds_statements(j, out, rest.file, at))
        put_every_branch(s, out, rest.file, at);
    else
        put_active_branch(s, out, rest.file, at);
    return at.items[at.count - 1] + 1;
}

static void put_lines(source *s, tokens *out, span part) {
    for (int first = part.first; first < part.end;) {
        int end = first;
        while (end < part.end && part.file->code.items[end].kind != DIRECTIVE) end++;
        put_expanded(s, out, (span){part.file, first, end});
        first = end < part.end ? put_directive(s, out, (span){part.file, end, part.end}) : end;
    }
}

tokens preprocessed(source *s, span part) {
    tokens out = {0};
    put_lines(s, &out, part);
    return compacted(s->job, &out);
}
