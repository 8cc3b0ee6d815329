/* Finds the kernel in the file, and parses it again whenever a pass has changed its tokens. */
#include "repack/kernel.h"

#include <string.h>

static bool is_named(job *j, CXCursor function, const char *wanted) {
    const char *name = name_of(j, function), *space = namespace_of(j, function);
    return same(name, wanted) || (space != NULL && same(text_of(j, "%s%s", space, name), wanted));
}

static _Noreturn void refuse_name(job *j, const source *s) {
    const char *wanted = j->request->kernel;
    words kernels = {0};
    for (int i = 0; i < s->program.functions.count; i++) {
        const CXCursor f = s->program.functions.items[i];
        if (is_named(j, f, wanted)) refuse(j, place_of(j, f), "%s is not __global__", wanted);
        if (annotated(j, f, "kernel")) PUSH(j, kernels, name_of(j, f));
    }
    refuse(j, (place){0}, "no kernel %s is defined here; %s%s", wanted,
           kernels.count > 0 ? "there is " : "there is none at all",
           text_joined(j, &kernels, ", "));
}

static CXCursor definition_in(job *j, const source *s) {
    cursors found = {0};
    for (int i = 0; i < s->program.functions.count; i++) {
        const CXCursor f = s->program.functions.items[i];
        if (is_named(j, f, j->request->kernel) && annotated(j, f, "kernel")) PUSH(j, found, f);
    }
    if (found.count == 0) refuse_name(j, s);
    if (found.count > 1)
        refuse(j, place_of(j, found.items[1]),
               "%s is also defined on line %u; give its namespace, or rename one of them",
               j->request->kernel, place_of(j, found.items[0]).line);
    return found.items[0];
}

kernel *find_kernel(job *j, source *s) {
    const CXCursor definition = definition_in(j, s);
    const place at = place_of(j, definition);
    kernel *k = NEW(j, kernel, 1);
    *k = (kernel){.job = j, .source = s, .span = span_of(s, definition, 0)};
    const source_file *file = k->span.file;
    if (file != s->files.items[0])
        refuse(j, at, "%s is defined in this file, so repack this file", j->request->kernel);
    const parse_error *error = error_within(&s->program, extent_of(definition));
    const int open = find_outside(&file->code, k->span.first, k->span.end, "{");
    if (error == NULL && (open == k->span.end || !is(&file->code, k->span.end - 1, "}")))
        refuse(j, at, "a macro defines %s; write the definition out", j->request->kernel);
    if (error != NULL)
        refuse(j, place_in(j, &s->program, error->at), "cannot parse the kernel: %s%s%s",
               error->message, s->missing.count > 0 ? "; -I may be needed to find " : "",
               text_joined(j, &s->missing, ", "));
    k->first = file->code.items[k->span.first].offset;
    k->end = file->code.items[k->span.end - 1].offset + 1;
    s->kernel_begins = file->time[k->span.first];
    s->kernel_ends = file->time[k->span.end - 1];
    k->code = preprocessed(s, k->span);
    return k;
}

int token_at(const kernel *k, unsigned offset) {
    int low = 0, high = k->code.count;
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (k->offsets[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

const char *kernel_macros(const kernel *k) {
    words lines = {0};
    for (int i = k->span.first; i < k->span.end; i++) {
        const token *t = &k->span.file->code.items[i];
        if (t->kind == DIRECTIVE && !k->span.file->skipped[i] &&
            among(directive_name(k->job, t), "define undef"))
            PUSH(k->job, lines, text_of(k->job, "\n%s", t->text));
    }
    return text_joined(k->job, &lines, "");
}

const char *compile_error(kernel *k, const tokens *code, place *at) {
    job *j = k->job;
    const char *file = k->span.file->text;
    words parts = {0};
    k->code = *code;
    k->offsets = NEW(j, unsigned, code->count + 1);
    k->offsets[0] = k->first;
    for (int i = 0; i < code->count; i++) {
        PUSH(j, parts, code->items[i].text);
        k->offsets[i + 1] = k->offsets[i] + (unsigned)strlen(code->items[i].text) + 1;
    }
    k->program = parse(j,
                       text_of(j, "%.*s%s %s%s", (int)k->first, file, text_joined(j, &parts, " "),
                               kernel_macros(k), file + k->end),
                       &j->current);
    const extent where = {clang_getFile(j->current, j->request->path), k->first,
                          k->offsets[code->count]};
    const parse_error *error = error_within(&k->program, where);
    if (error == NULL) return NULL;
    *at = place_at(code, token_at(k, error->at.first));
    return error->message;
}

static bool is_in_main_file(const kernel *k, extent e) {
    return clang_File_isEqual(e.file, clang_getFile(k->program.unit, k->job->request->path));
}

bool is_in_kernel(const kernel *k, CXCursor cursor) {
    const extent e = extent_of(cursor);
    return e.first >= k->first && e.first < k->offsets[k->code.count] && is_in_main_file(k, e);
}

void reparse(kernel *k) {
    place at;
    const tokens code = compacted(k->job, &k->code);
    const char *error = compile_error(k, &code, &at);
    if (error != NULL) refuse(k->job, at, "this does not compile inside the kernel: %s", error);
    k->cursor = clang_getNullCursor();
    for (int i = 0; i < k->program.functions.count; i++)
        if (is_in_kernel(k, k->program.functions.items[i]))
            k->cursor = k->program.functions.items[i];
    if (clang_Cursor_isNull(k->cursor))
        refuse(k->job, place_at(&k->code, 0), "cannot parse the kernel");
    check_parsed(k, &k->code, 0, k->code.count);
    build_tree(k);
    find_variables(k);
    find_facts(k);
}

span source_span(const kernel *k, CXCursor declaration) {
    const extent e = extent_of(declaration);
    const int shift = (int)(k->offsets[k->code.count] + strlen(kernel_macros(k))) - (int)k->end;
    return span_of(k->source, declaration, e.first > k->first && is_in_main_file(k, e) ? shift : 0);
}

static bool is_taken(const kernel *k, const char *name) {
    for (int at = 0; at < k->code.count; at++)
        if (*k->code.items[at].text == *name && same(k->code.items[at].text, name)) return true;
    return listed(&k->made_names, name) ||
           macro_at(k->source, name, k->source->kernel_begins) != NULL;
}

const char *fresh_name(kernel *k, const char *wish) {
    int number = 1;
    for (int i = 0; i < k->wishes.count; i++) number += same(k->wishes.items[i], wish);
    const char *name = number > 1 ? text_of(k->job, "%s_%d", wish, number) : wish;
    for (; is_taken(k, name); name = text_of(k->job, "%s_%d", wish, ++number))
        PUSH(k->job, k->wishes, wish);
    PUSH(k->job, k->wishes, wish);
    PUSH(k->job, k->made_names, name);
    return name;
}

place place_of_node(const kernel *k, const node *n) {
    return place_at(&k->code, n->first);
}
