#include "repack/source.h"

#include <string.h>

static tokens directive_tokens(job *j, const token *directive) {
    return lex(j, directive->text + 1, NULL);
}

const char *directive_name(job *j, const token *directive) {
    const tokens line = directive_tokens(j, directive);
    return text_at(&line, 0);
}

const macro *macro_at(const source *s, const char *name, int time) {
    for (int i = time - 1; i >= 0; i--)
        if (same(s->macros.items[i].name, name))
            return s->macros.items[i].defined ? &s->macros.items[i] : NULL;
    return NULL;
}

/* `line` is "define NAME ..." or "undef NAME". */
static void record_macro(source *s, const tokens *line) {
    macro m = {.name = text_at(line, 1), .defined = is(line, 0, "define")};
    int body = 2;
    if (is(line, 2, "(") && line->items[2].gap == GAP_NONE) {
        m.takes_arguments = true;
        body = closing(line, 2) + 1;
        for (int i = 3; i < body - 1; i++) {
            m.variadic |= is(line, i, "...");
            if (line->items[i].kind == WORD) PUSH(s->job, m.parameters, line->items[i].text);
            if (is(line, i, "...") && is(line, i - 1, "( ,"))
                PUSH(s->job, m.parameters, "__VA_ARGS__");
        }
    }
    for (int i = body; i < line->count; i++) {
        const token *t = &line->items[i];
        PUSH(s->job, m.body,
             (token){.text = t->text, .kind = t->kind, .gap = t->gap ? GAP_SPACE : GAP_NONE});
    }
    PUSH(s->job, s->macros, m);
}

static const source_file *file_named(const source *s, const char *name) {
    for (int i = 0; i < s->files.count; i++)
        if (same(s->files.items[i]->name, name)) return s->files.items[i];
    return NULL;
}

static void mark_skipped(const source *s, CXFile handle, source_file *file) {
    CXSourceRangeList *ranges = clang_getSkippedRanges(s->program.unit, handle);
    for (unsigned r = 0; r < ranges->count; r++) {
        unsigned first = 0, end = 0;
        clang_getFileLocation(clang_getRangeStart(ranges->ranges[r]), NULL, NULL, NULL, &first);
        clang_getFileLocation(clang_getRangeEnd(ranges->ranges[r]), NULL, NULL, NULL, &end);
        for (int i = 0; i < file->code.count; i++)
            if (file->code.items[i].offset >= first && file->code.items[i].offset < end)
                file->skipped[i] = (int)r + 1;
    }
    clang_disposeSourceRangeList(ranges);
}

static void read_file(source *s, CXFile handle);

static void follow_include(source *s, CXFile from, const token *directive, const tokens *line) {
    const CXCursor cursor = clang_getCursor(
        s->program.unit, clang_getLocationForOffset(s->program.unit, from, directive->offset));
    CXFile included =
        cursor.kind == CXCursor_InclusionDirective ? clang_getIncludedFile(cursor) : NULL;
    const char *name = text_at(line, 1), *output = s->job->request->output;
    if (included != NULL && output != NULL &&
        clang_File_isEqual(included, clang_getFile(s->program.unit, output)))
        refuse(s->job, directive->place, "%s is included here, and would be overwritten", output);
    if (included != NULL)
        read_file(s, included);
    else if (name[0] == '"' && !starts_with(name, "\"cuda") && !starts_with(name, "\"device_") &&
             !starts_with(name, "\"std") && !among(name, "\"math.h\" \"string.h\""))
        PUSH(s->job, s->missing, name);
}

static void read_file(source *s, CXFile handle) {
    job *j = s->job;
    const char *name = text_taken(j, clang_getFileName(handle));
    size_t size = 0;
    const char *bytes = clang_getFileContents(s->program.unit, handle, &size);
    if (file_named(s, name) != NULL) return;
    if (bytes == NULL || memchr(bytes, '\0', size) != NULL)
        refuse(j, (place){name, 1}, "this is not a text file");
    source_file *file = NEW(j, source_file, 1);
    file->name = name;
    file->text = text_part(j, bytes, size);
    file->code = lex(j, file->text, name);
    file->time = NEW(j, int, file->code.count);
    file->skipped = NEW(j, int, file->code.count);
    PUSH(j, s->files, file);
    mark_skipped(s, handle, file);
    for (int i = 0; i < file->code.count; i++) {
        const token *t = &file->code.items[i];
        file->time[i] = s->macros.count;
        if (t->kind != DIRECTIVE || file->skipped[i]) continue;
        const tokens line = directive_tokens(j, t);
        if (is(&line, 0, "define undef")) record_macro(s, &line);
        if (is(&line, 0, "include")) follow_include(s, handle, t, &line);
    }
}

/* A host function whose parameters have unknown types reads as a variable, and clang then skips to
   the next semicolon, past whatever follows the function. So each gets a semicolon: a fence. The
   odd white space marks it for removal. */
#define FENCE ";\v\f\v"

static bool is_host_function(const tokens *code, int first, int open, int close) {
    const int record = find(code, first, open, "struct class union");
    return is(code, open - 1, ") const noexcept") && close < code->count &&
           !is(code, close + 1, "; , ) ( else catch") &&
           find(code, first, open, "__global__ __device__ typedef if for while switch") == open &&
           !(record < open &&
             is(code, record + 1, "__align__ __builtin_align__ __attribute__ alignas"));
}

static const char *fenced(job *j, const source_file *file) {
    const tokens *code = &file->code;
    words parts = {0};
    unsigned done = 0;
    for (int at = 0, first = 0; at < code->count; at++) {
        if (is(code, at, "{") && !is(code, at - 1, "\"C\"") &&
            find(code, first, at, "namespace") == at) {
            const int close = closing(code, at);
            if (is_host_function(code, first, at, close)) {
                PUSH(j, parts,
                     text_part(j, file->text + done, code->items[close].offset + 1 - done));
                done = code->items[close].offset + 1;
            }
            at = close;
        }
        if (is(code, at, "; { }")) first = at + 1;
    }
    PUSH(j, parts, file->text + done);
    return text_joined(j, &parts, FENCE);
}

const char *without_fences(job *j, const char *text) {
    words parts = {0};
    for (const char *fence; (fence = strstr(text, FENCE)) != NULL; text = fence + strlen(FENCE))
        PUSH(j, parts, text_part(j, text, (size_t)(fence - text)));
    PUSH(j, parts, text);
    return text_joined(j, &parts, "");
}

static bool add_fences(job *j, const source *s) {
    bool lost = false;
    for (int i = 0; i < s->program.errors.count; i++)
        lost |= starts_with(s->program.errors.items[i].message, "expected");
    for (int i = 0; lost && i < s->files.count; i++) {
        PUSH(j, j->fenced_names, s->files.items[i]->name);
        PUSH(j, j->fenced_texts, fenced(j, s->files.items[i]));
    }
    return lost;
}

static source *read_files(job *j) {
    source *s = NEW(j, source, 1);
    s->job = j;
    s->program = parse(j, NULL, &j->original);
    for (int i = 0; i < j->request->define_count; i++) {
        const tokens line = lex(j, definition_for(j, j->request->defines[i]), NULL);
        record_macro(s, &line);
    }
    read_file(s, clang_getFile(j->original, j->request->path));
    return s;
}

source *read_source(job *j) {
    source *s = read_files(j);
    if (add_fences(j, s)) s = read_files(j);
    return yield_names(j, &s->program) ? read_files(j) : s;
}

span span_of(const source *s, CXCursor declaration, int shift) {
    const extent e = extent_of(declaration);
    span part = {file_named(s, text_taken(s->job, clang_getFileName(e.file))), 0, 0};
    if (part.file == NULL)
        refuse(s->job, place_of(s->job, declaration), "cannot find the text of %s",
               name_of(s->job, declaration));
    const tokens *code = &part.file->code;
    while (part.first < code->count && (long)code->items[part.first].offset < (long)e.first - shift)
        part.first++;
    part.end = part.first;
    while (part.end < code->count && (long)code->items[part.end].offset < (long)e.end - shift)
        part.end++;
    /* Qualifiers that the prelude defines as nothing lie before the extent. */
    while (is(code, part.first - 1, "__host__ __device__ __global__ __shared__ __noinline__"))
        part.first--;
    return part;
}
