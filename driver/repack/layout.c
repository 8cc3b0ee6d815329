#include "repack/layout.h"

#include <string.h>

/* Carries changes to the expansion's tokens over to the call. False if the call cannot say them. */
static bool fold_changes(job *j, const token *run, tokens *call) {
    const macro_use *use = run->use;
    const char **settled = NEW(j, const char *, call->count);
    for (int i = 0; i < use->expansion.count; i++) {
        const token *t = &run[i];
        if (t->use != use || t->use_index != i) return false;
        const bool changed = !same(t->text, use->expansion.items[i].text);
        if (changed && (t->argument == 0 || use->quotes)) return false;
        if (t->argument == 0) continue;
        if (settled[t->argument] != NULL && !same(settled[t->argument], t->text)) return false;
        settled[t->argument] = call->items[t->argument].text = t->text;
    }
    return true;
}

static tokens fold_macros(job *j, const tokens *code) {
    tokens out = {0};
    for (int i = 0; i < code->count; i++) {
        const token *t = &code->items[i];
        tokens call = {0};
        if (t->use != NULL && t->use_index == 0 && i + t->use->expansion.count <= code->count)
            put_range(j, &call, &t->use->call, 0, t->use->call.count, t->gap);
        if (call.count > 0 && fold_changes(j, t, &call)) {
            call.items[0].gap = t->gap;
            call.items[0].pragma = t->pragma;
            put_range(j, &out, &call, 0, call.count, GAP_KEPT);
            i += t->use->expansion.count - 1;
        } else {
            PUSH(j, out, *t);
        }
    }
    return out;
}

/* An open brace. */
typedef struct {
    int level;   /* of the line that holds it */
    int parens;  /* open around it */
    bool block;  /* holds statements, not initialisers */
    bool broken; /* a line ended inside it */
} brace;

typedef struct {
    job *job;
    const char *indent;
    words text;
    LIST(brace) braces;
    LIST(int) ifs; /* levels of the `if`s that an `else` may still follow */
    const token *previous;
    int parens;
    int level;       /* of the current line */
    int clause;      /* level of the last line that began a statement or clause */
    bool must_break; /* after a line comment or a directive */
    bool in_label;
} page;

static void write(page *p, const char *text) {
    PUSH(p->job, p->text, text);
}

static void new_line(page *p, bool blank, int level) {
    write(p, blank ? "\n\n" : "\n");
    for (int i = 0; i < level; i++) write(p, p->indent);
    if (p->braces.count > 0) p->braces.items[p->braces.count - 1].broken = true;
    p->must_break = false;
}

static brace innermost(const page *p) {
    return p->braces.count > 0 ? p->braces.items[p->braces.count - 1] : (brace){.level = -1};
}

/* Later lines of a comment keep their position relative to its first. */
static void write_lines(page *p, const char *text, unsigned column, int level) {
    for (const char *end; (end = strchr(text, '\n')) != NULL;) {
        write(p, text_part(p->job, text, (size_t)(end - text) - (end > text && end[-1] == '\r')));
        const size_t margin = strspn(end + 1, " \t");
        text = end + 1 + (margin < column ? margin : column);
        new_line(p, false, level);
    }
    write(p, text);
}

static bool waiting(const comment *c) {
    return c != NULL && !c->printed;
}

static bool after(const page *p, const char *choices) {
    return p->previous != NULL && among(p->previous->text, choices);
}

static bool between_statements(const page *p) {
    return p->parens == 0 && (after(p, "; { }") || (after(p, ":") && p->in_label));
}

static int level_for(page *p, const token *t) {
    const int base = innermost(p).level + 1;
    if (same(t->text, "}")) return base - 1;
    if (same(t->text, "else") && p->ifs.count > 0) return p->ifs.items[p->ifs.count - 1];
    if (among(t->text, "case default")) return base - 1;
    if (between_statements(p) || (p->parens == 0 && !innermost(p).block)) return base;
    if (p->parens == 0 && after(p, ") else do")) return p->clause + !same(t->text, "{");
    return p->clause + 2;
}

/* Statements out of a macro have no line breaks of their own. */
static bool needs_line(const page *p, const token *t) {
    if (p->must_break || t->gap >= GAP_LINE || t->pragma != NULL || waiting(t->above)) return true;
    if (p->previous == NULL || p->parens > 0 || !innermost(p).block) return false;
    if (same(t->text, "}") && innermost(p).broken) return true;
    return (t->use != NULL || p->previous->use != NULL) && after(p, "; { }") &&
           !(after(p, "}") && among(t->text, "else while ; , ) ("));
}

static void start_line(page *p, const token *t) {
    bool blank = t->gap == GAP_BLANK && !after(p, "{");
    const int level = level_for(p, t), inner = level + same(t->text, "}");
    if (waiting(t->above)) {
        new_line(p, blank, inner);
        write_lines(p, t->above->text, t->above->column, inner);
        t->above->printed = true;
        blank = false;
    }
    if (t->pragma != NULL) {
        new_line(p, blank, inner);
        write_lines(p, t->pragma, 0, inner);
        blank = false;
    }
    if (*t->text == '\0' && !waiting(t->beside)) {
        p->must_break = true;
        return;
    }
    const bool directive = t->shown != NULL || t->kind == DIRECTIVE;
    new_line(p, blank && !same(t->text, "}"), directive ? 0 : level);
    p->level = level;
    if (p->parens == 0 && (between_statements(p) || after(p, ") else do"))) p->clause = level;
}

static void track(page *p, const token *t) {
    const bool starts = between_statements(p);
    if (starts) p->in_label = among(t->text, "case default") || t->kind == WORD;
    if (among(t->text, "? = (")) p->in_label = p->in_label && same(t->text, "(");
    if (starts && !among(t->text, "else }"))
        while (p->ifs.count > 0 && p->ifs.items[p->ifs.count - 1] > innermost(p).level)
            p->ifs.count--;
    if (same(t->text, "if")) PUSH(p->job, p->ifs, p->level);
    if (same(t->text, "else") && p->ifs.count > 0) p->ifs.count--;
    p->parens += among(t->text, "( [") - among(t->text, ") ]");
    if (same(t->text, "{")) {
        const bool block = p->previous == NULL || after(p, ") else do : ; }") ||
                           (after(p, "{") && innermost(p).block);
        PUSH(p->job, p->braces,
             (brace){p->parens > 0 ? p->level : p->clause, p->parens, block, false});
        p->parens = 0;
    } else if (same(t->text, "}") && p->braces.count > 0) {
        const brace closed = p->braces.items[--p->braces.count];
        p->parens = closed.parens;
        p->clause = closed.level;
        while (p->ifs.count > 0 && p->ifs.items[p->ifs.count - 1] > closed.level) p->ifs.count--;
    }
    p->previous = t;
}

static void write_token(page *p, const token *t) {
    const char *text = t->shown != NULL ? t->shown : t->text;
    if (*text == '\0' && !waiting(t->above) && !waiting(t->beside)) return;
    if (p->previous != NULL && needs_line(p, t))
        start_line(p, t);
    else if (p->previous != NULL && (t->gap != GAP_NONE || would_fuse(p->previous->text, text)))
        write(p, " ");
    write(p, text);
    if (t->shown != NULL || t->kind == DIRECTIVE)
        p->must_break = true;
    else if (*text != '\0')
        track(p, t);
    if (!waiting(t->beside)) return;
    if (*text != '\0') write(p, " ");
    write_lines(p, t->beside->text, t->beside->column, p->level);
    t->beside->printed = true;
    p->must_break |= strstr(t->beside->text, "//") != NULL;
}

const char *lay_out(job *j, const tokens *code, const char *indent) {
    const tokens folded = fold_macros(j, code);
    page p = {.job = j, .indent = indent};
    for (int i = 0; i < folded.count; i++) write_token(&p, &folded.items[i]);
    return text_joined(j, &p.text, "");
}
