#include "repack/tokens.h"

#include <string.h>

const char *text_at(const tokens *list, int at) {
    return at >= 0 && at < list->count ? list->items[at].text : "";
}

bool is(const tokens *list, int at, const char *choices) {
    return among(text_at(list, at), choices);
}

bool is_plain_word(const tokens *list, int at) {
    return at >= 0 && at < list->count && list->items[at].kind == WORD &&
           !is(list, at - 1, ". -> ::");
}

static int closing_angle(const tokens *list, int open) {
    int depth = 0;
    for (int i = open; i < list->count && !is(list, i, "; { } )"); i++) {
        if (is(list, i, "( [")) i = closing(list, i);
        depth += is(list, i, "<") - is(list, i, ">") - 2 * is(list, i, ">>");
        if (depth <= 0) return i;
    }
    return list->count;
}

int closing(const tokens *list, int open) {
    if (is(list, open, "<")) return closing_angle(list, open);
    int depth = 0;
    for (int i = open; i < list->count; i++) {
        depth += is(list, i, "( [ {") - is(list, i, ") ] }");
        if (depth <= 0) return i;
    }
    return list->count;
}

int find_outside(const tokens *list, int first, int end, const char *choices) {
    for (int i = first; i < end; i++) {
        if (is(list, i, choices)) return i;
        if (is(list, i, "( [ {")) i = closing(list, i);
    }
    return end;
}

int find(const tokens *list, int first, int end, const char *choices) {
    for (int i = first; i < end; i++)
        if (is(list, i, choices)) return i;
    return end;
}

int next_comma(const tokens *list, int first, int end) {
    int at = find_outside(list, first, end, ", <");
    while (at < end && is(list, at, "<")) {
        const int close = closing(list, at);
        at = find_outside(list, (close < end ? close : at) + 1, end, ", <");
    }
    return at;
}

place place_at(const tokens *list, int at) {
    for (int distance = 0; distance <= list->count; distance++)
        for (int i = at + distance; i >= at - distance; i -= 2 * distance + (distance == 0))
            if (i >= 0 && i < list->count && list->items[i].place.file != NULL)
                return list->items[i].place;
    return (place){0};
}

const char *spelled(job *j, const tokens *list, int first, int end) {
    words parts = {0};
    for (int i = first; i < end; i++) {
        const token *t = &list->items[i];
        if (i > first && (t->gap != GAP_NONE || would_fuse(t[-1].text, t->text)))
            PUSH(j, parts, " ");
        PUSH(j, parts, t->text);
    }
    return text_joined(j, &parts, "");
}

void put(job *j, tokens *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const tokens code = lex(j, text_from(j, format, arguments), NULL);
    va_end(arguments);
    put_range(j, out, &code, 0, code.count, GAP_KEPT);
}

void put_range(job *j, tokens *out, const tokens *list, int first, int end, gap before) {
    for (int i = first; i < end; i++) {
        token t = list->items[i];
        if (i == first && before != GAP_KEPT && !(before == GAP_LINE && t.gap == GAP_BLANK))
            t.gap = before;
        PUSH(j, *out, t);
    }
}

void put_comments(job *j, tokens *out, const tokens *list, int first, int end) {
    for (int i = first; i < end; i++) {
        const token *t = &list->items[i];
        if (t->above == NULL && t->beside == NULL) continue;
        PUSH(j, *out,
             (token){.text = "",
                     .kind = PUNCTUATOR,
                     .gap = t->gap == GAP_BLANK ? GAP_BLANK : GAP_LINE,
                     .above = t->above,
                     .beside = t->beside});
    }
}

static const char *joined_lines(job *j, const char *first, const char *second) {
    return first == NULL || second == NULL ? (first ? first : second)
                                           : text_of(j, "%s\n%s", first, second);
}

static void add_comment(job *j, comment **to, comment *more) {
    if (more == NULL || *to == NULL) {
        *to = *to != NULL ? *to : more;
        return;
    }
    comment *both = NEW(j, comment, 1);
    *both = (comment){joined_lines(j, (*to)->text, more->text), more->column, false};
    *to = both;
}

tokens compacted(job *j, const tokens *in) {
    tokens out = {0};
    token held = {0};
    for (int i = 0; i < in->count; i++) {
        token t = in->items[i];
        const bool pragma = is(in, i, "_Pragma") && strlen(text_at(in, i + 2)) >= 2;
        if (pragma) {
            const char *quoted = text_at(in, i + 2);
            t.pragma = text_of(j, "#pragma %.*s", (int)strlen(quoted) - 2, quoted + 1);
            i += 3;
        }
        held.pragma = joined_lines(j, held.pragma, t.pragma);
        add_comment(j, &held.above, t.above);
        if (*t.text == '\0') add_comment(j, &held.above, t.beside);
        if (pragma || *t.text == '\0') continue;
        t.pragma = held.pragma;
        t.above = held.above;
        PUSH(j, out, t);
        held = (token){0};
    }
    return out;
}
