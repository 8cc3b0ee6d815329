/* Splits text into tokens. libclang's own tokens would do for files, but not for generated code,
   and they keep no white space. A directive is one token, and #pragma rides on the next token. */
#include "repack/tokens.h"

#include <ctype.h>
#include <string.h>

static bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static size_t punctuator_length(const char *at) {
    static const char *const long_ones[] = {
        "<<=", ">>=", "...", "->*", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
        "!=",  "&&",  "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*"};
    for (size_t i = 0; i < CTAS_COUNT_OF(long_ones); i++)
        if (starts_with(at, long_ones[i])) return strlen(long_ones[i]);
    return 1;
}

bool would_fuse(const char *left, const char *right) {
    if (*left == '\0' || *right == '\0') return false;
    const char pair[] = {left[strlen(left) - 1], right[0], '\0'};
    return (in_word(pair[0]) && in_word(pair[1])) || punctuator_length(pair) > 1 ||
           among(pair, "// /*");
}

/* The length of a backslash that joins two lines, or 0. */
static size_t splice_length(const char *at) {
    return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0;
}

static const char *after_quoted(const char *at) {
    const char quote = *at++;
    while (*at != '\0' && *at != quote && *at != '\n') at += *at == '\\' && at[1] != '\0' ? 2 : 1;
    return at + (*at == quote);
}

static const char *after_raw_string(const char *quote) {
    const size_t tag = strcspn(quote + 1, "(");
    for (const char *at = quote; (at = strchr(at + 1, ')')) != NULL;)
        if (strncmp(at + 1, quote + 1, tag) == 0 && at[1 + tag] == '"') return at + tag + 2;
    return after_quoted(quote);
}

/* `at` itself if no comment starts there. */
static const char *after_comment(const char *at) {
    if (starts_with(at, "/*")) {
        const char *close = strstr(at + 2, "*/");
        return close != NULL ? close + 2 : at + strlen(at);
    }
    if (starts_with(at, "//"))
        while (*at != '\0' && *at != '\n' && *at != '\r')
            at += splice_length(at) > 0 ? splice_length(at) : 1;
    return at;
}

static const char *after_directive(const char *at) {
    while (*at != '\0' && *at != '\n' && *at != '\r') {
        const char *next = *at == '"' ? after_quoted(at) : after_comment(at) + splice_length(at);
        at = next > at ? next : at + 1;
    }
    return at;
}

static const char *after_number(const char *at) {
    while (in_word(*at) || *at == '.' || (*at == '\'' && in_word(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]) != NULL))
        at++;
    return at;
}

static const char *after_token(const char *at, bool starts_line, token_kind *kind) {
    *kind = LITERAL;
    if (*at == '"' || *at == '\'') return after_quoted(at);
    if (isdigit((unsigned char)at[*at == '.'])) return after_number(at);
    if (starts_with(at, "R\"")) return after_raw_string(at + 1);
    if (starts_with(at, "L\"") || starts_with(at, "L'")) return after_quoted(at + 1);
    *kind = in_word(*at) ? WORD : *at == '#' && starts_line ? DIRECTIVE : PUNCTUATOR;
    if (*kind == DIRECTIVE) return after_directive(at);
    if (*kind == PUNCTUATOR) return at + punctuator_length(at);
    while (in_word(*at)) at++;
    return at;
}

typedef struct {
    job *job;
    const char *text, *at, *line_start;
    tokens list;
    token next; /* gathers what comes before the next token */
    unsigned newlines;
} lexer;

static void advance(lexer *l, const char *to) {
    for (; l->at < to; l->at++)
        if (*l->at == '\n') l->next.place.line++, l->line_start = l->at + 1;
}

static void widen_gap(lexer *l, gap to) {
    /* Once a comment or pragma waits, the gap is the one before that. */
    if (l->next.gap < to && l->next.above == NULL && l->next.pragma == NULL) l->next.gap = to;
}

static void take_comment(lexer *l, const char *end) {
    const bool trails = l->newlines == 0 && l->list.count > 0 && l->next.above == NULL;
    comment **slot = trails ? &l->list.items[l->list.count - 1].beside : &l->next.above;
    const char *text = text_part(l->job, l->at, (size_t)(end - l->at));
    const unsigned column = (unsigned)(l->at - l->line_start);
    widen_gap(l, GAP_SPACE);
    if (*slot == NULL) {
        *slot = NEW(l->job, comment, 1);
        **slot = (comment){text, column, false};
    } else if (trails) {
        (*slot)->text = text_of(l->job, "%s %s", (*slot)->text, text);
    } else {
        (*slot)->text = text_of(l->job, "%s\n%*s%s", (*slot)->text, (int)column, "", text);
    }
    advance(l, end);
}

static void take_token(lexer *l) {
    const bool starts_line = l->newlines > 0 || (l->list.count == 0 && l->next.place.file != NULL);
    const char *end = after_token(l->at, starts_line, &l->next.kind);
    const char *text = text_part(l->job, l->at, (size_t)(end - l->at));
    if (l->next.kind == DIRECTIVE && starts_with(text + 1 + strspn(text + 1, " \t"), "pragma")) {
        l->next.pragma = l->next.pragma ? text_of(l->job, "%s\n%s", l->next.pragma, text) : text;
    } else {
        l->next.text = text;
        l->next.offset = (unsigned)(l->at - l->text);
        PUSH(l->job, l->list, l->next);
        l->next = (token){.place = l->next.place};
        l->newlines = 0;
    }
    advance(l, end);
}

tokens lex(job *j, const char *text, const char *file) {
    lexer l = {j, text, text, text, {0}, {.place = {file, 1}}, 0};
    if (starts_with(text, "\xEF\xBB\xBF")) l.at += 3;
    while (*l.at != '\0') {
        const char *comment_end = after_comment(l.at);
        if (comment_end > l.at) {
            take_comment(&l, comment_end);
        } else if (splice_length(l.at) > 0) {
            advance(&l, l.at + splice_length(l.at));
        } else if (isspace((unsigned char)*l.at)) {
            l.newlines += *l.at == '\n';
            widen_gap(&l, l.newlines > 1 ? GAP_BLANK : l.newlines > 0 ? GAP_LINE : GAP_SPACE);
            advance(&l, l.at + 1);
        } else {
            take_token(&l);
        }
    }
    return l.list;
}
