/* Expands macros by the rules of the C preprocessor. Each token remembers the call that made it, so
   that layout.c can write the call again wherever repacking left the expansion alone. */
#include "repack/source.h"

#include <string.h>

enum { DEEPEST = 200, MOST_TOKENS = 200000 };

/* The macros being expanded, which do not expand again. */
typedef struct nesting {
    const macro *macro;
    const struct nesting *outer;
} nesting;

typedef struct {
    source *source;
    int time;
    place place;
    bool foldable; /* every macro met means the same throughout the kernel */
    bool quotes;
    int depth;
} expander;

static bool steady(const source *s, const macro *m) {
    return macro_at(s, m->name, s->kernel_begins) == m && macro_at(s, m->name, s->kernel_ends) == m;
}

/* A literal, a built-in type, or a parenthesised constant: it reads as one token and hides nothing.
 */
static bool is_plain(const expander *e, const macro *m, int depth) {
    const tokens *body = &m->body;
    if (m->takes_arguments || body->count == 0 || depth > 8 || !steady(e->source, m)) return false;
    const bool grouped = is(body, 0, "(") && closing(body, 0) == body->count - 1;
    for (int i = 0; i < body->count; i++) {
        const token *t = &body->items[i];
        const macro *inner = t->kind == WORD ? macro_at(e->source, t->text, e->time) : NULL;
        if (inner == NULL && is(body, i, "char short int long unsigned signed float double bool"))
            continue;
        if (!grouped && body->count > 1) return false;
        if (t->kind == WORD && !(inner != NULL && is_plain(e, inner, depth + 1))) return false;
        if (t->kind == PUNCTUATOR && (!grouped || is(body, i, "; { } ##"))) return false;
    }
    return true;
}

/* The macro that the token at `at` calls, or NULL. */
static const macro *called(const expander *e, const tokens *in, int at, const nesting *inside) {
    if (in->items[at].kind != WORD) return NULL;
    const macro *m = macro_at(e->source, in->items[at].text, e->time);
    if (m == NULL || (m->takes_arguments && !is(in, at + 1, "(")) || is_plain(e, m, 0)) return NULL;
    for (; inside != NULL; inside = inside->outer)
        if (inside->macro == m)
            refuse(e->source->job, e->place, "macro %s mentions itself, and cannot be expanded",
                   m->name);
    return m;
}

/* Only parentheses protect a comma. Returns the position after the call. */
static int read_arguments(expander *e, const macro *m, const tokens *in, int open, tokens *each) {
    int depth = 0, count = 0;
    for (int i = open; i < in->count; i++) {
        depth += is(in, i, "(") - is(in, i, ")");
        if (depth == 0) return i + 1;
        if (depth == 1 && is(in, i, ",") && count + 1 < m->parameters.count)
            count++;
        else if (i > open)
            PUSH(e->source->job, each[count], in->items[i]);
    }
    refuse(e->source->job, e->place, "the call of macro %s does not end where it began", m->name);
}

static int parameter_index(const macro *m, int at) {
    for (int i = 0; i < m->parameters.count; i++)
        if (same(m->parameters.items[i], text_at(&m->body, at))) return i;
    return -1;
}

static void put_quoted(job *j, tokens *out, const tokens *argument) {
    const char *text = spelled(j, argument, 0, argument->count);
    char *escaped = NEW(j, char, 2 * strlen(text) + 1), *end = escaped;
    for (; *text != '\0'; *end++ = *text++)
        if (*text == '"' || *text == '\\') *end++ = '\\';
    put(j, out, " \"%s\"", escaped);
}

static void expand_all(expander *e, tokens *out, const tokens *in, const nesting *inside);

static tokens substituted(expander *e, const macro *m, const tokens *arguments,
                          const nesting *inside) {
    job *j = e->source->job;
    tokens out = {0};
    bool left_is_empty = true;
    for (int i = 0; i < m->body.count; i++) {
        if (is(&m->body, i, "##")) continue;
        const bool pasted = is(&m->body, i - 1, "##");
        const gap before = m->body.items[i].gap;
        const int parameter = parameter_index(m, i);
        tokens piece = {0};
        e->quotes |= pasted || is(&m->body, i, "#");
        if (is(&m->body, i, "#") && parameter_index(m, i + 1) >= 0)
            put_quoted(j, &piece, &arguments[parameter_index(m, ++i)]);
        else if (parameter < 0)
            PUSH(j, piece, m->body.items[i]);
        else if (pasted || is(&m->body, i + 1, "##"))
            piece = arguments[parameter];
        else
            expand_all(e, &piece, &arguments[parameter], inside);

        const bool comma = pasted && is(&m->body, i - 2, ","); /* GNU's , ## __VA_ARGS__ */
        const bool joins = pasted && !comma && !left_is_empty && piece.count > 0;
        if (comma && piece.count == 0) out.count--;
        if (joins) put(j, &out, " %s%s", out.items[--out.count].text, piece.items[0].text);
        put_range(j, &out, &piece, joins, piece.count, joins ? GAP_KEPT : before);
        left_is_empty = piece.count == 0 && (!pasted || left_is_empty);
    }
    return out;
}

/* Expands the call at `at`, and returns the position after it. */
static int expand_call(expander *e, tokens *out, const tokens *in, int at, const nesting *inside) {
    job *j = e->source->job;
    const macro *m = called(e, in, at, inside);
    if (++e->depth > DEEPEST || out->count > MOST_TOKENS)
        refuse(j, e->place, "macro %s expands too far", m->name);
    e->foldable &= steady(e->source, m);
    tokens *arguments = NEW(j, tokens, m->parameters.count + 1);
    int next = m->takes_arguments ? read_arguments(e, m, in, at + 1, arguments) : at + 1;
    tokens body = substituted(e, m, arguments, inside);
    /* The expansion may end in the name of a macro whose arguments follow the call. */
    const macro *tail = macro_at(e->source, text_at(&body, body.count - 1), e->time);
    if (tail != NULL && tail->takes_arguments && is(in, next, "(")) {
        put_range(j, &body, in, next, closing(in, next) + (closing(in, next) < in->count),
                  GAP_KEPT);
        next = closing(in, next) + 1;
    }
    const int start = out->count;
    expand_all(e, out, &body, &(nesting){m, inside});
    if (out->count > start) out->items[start].gap = in->items[at].gap;
    e->depth--;
    return next;
}

static void expand_all(expander *e, tokens *out, const tokens *in, const nesting *inside) {
    for (int i = 0; i < in->count;)
        if (called(e, in, i, inside) != NULL)
            i = expand_call(e, out, in, i, inside);
        else
            PUSH(e->source->job, *out, in->items[i++]);
}

/* Expands a call that is written in the file. */
static int put_use(expander *e, tokens *out, const tokens *code, int at) {
    job *j = e->source->job;
    tokens rest = {0};
    int end = at + 1;
    while (is(code, end, "(") && closing(code, end) < code->count) end = closing(code, end) + 1;
    put_range(j, &rest, code, at, end, GAP_KEPT);
    for (int i = 0; i < rest.count; i++) rest.items[i].argument = i;

    macro_use *use = NEW(j, macro_use, 1);
    const int length = expand_call(e, &use->expansion, &rest, 0, NULL);
    put_range(j, &use->call, code, at, at + length, GAP_KEPT);
    use->quotes = e->quotes;
    /* An argument that the macro drops may name a variable that repacking moves. */
    for (int i = 1; i < length; i++) {
        bool kept =
            use->call.items[i].kind != WORD || macro_at(e->source, rest.items[i].text, e->time);
        for (int x = 0; x < use->expansion.count; x++)
            kept |= use->expansion.items[x].argument == i;
        e->foldable &= kept;
    }
    for (int i = 0; i < use->expansion.count; i++) {
        token t = use->expansion.items[i];
        t.place = e->place;
        t.use = e->foldable ? use : NULL;
        t.use_index = i;
        if (i == 0) t.above = code->items[at].above, t.pragma = code->items[at].pragma;
        if (i == use->expansion.count - 1 && t.beside == NULL)
            t.beside = code->items[at + length - 1].beside;
        PUSH(j, *out, t);
    }
    if (use->expansion.count == 0) put_comments(j, out, code, at, at + length);
    return at + length;
}

void put_expanded(source *s, tokens *out, span part) {
    const tokens code = {part.file->code.items, part.end, part.end};
    for (int i = part.first; i < part.end;) {
        const token *t = &code.items[i];
        expander e = {s, part.file->time[i], t->place, .foldable = true};
        if (called(&e, &code, i, NULL) != NULL) {
            i = put_use(&e, out, &code, i);
            continue;
        }
        const macro *later = t->kind == WORD ? macro_at(s, t->text, s->kernel_begins) : NULL;
        if (later != NULL && later != macro_at(s, t->text, e.time) &&
            (!later->takes_arguments || is(&code, i + 1, "(")))
            refuse(s->job, t->place, "%s is a macro where the kernel begins, but not here",
                   t->text);
        PUSH(s->job, *out, code.items[i++]);
    }
}
