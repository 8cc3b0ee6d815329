/* Code as a list of tokens. Every pass reads one list and writes another. A token carries its
   comments and its place in the user's files, so both survive whatever moves it. */
#ifndef CTAS_REPACK_TOKENS_H
#define CTAS_REPACK_TOKENS_H

#include "repack/job.h"

typedef enum { WORD, LITERAL, PUNCTUATOR, DIRECTIVE } token_kind;

/* The white space before a token. GAP_KEPT is only for `put_range`. */
typedef enum { GAP_NONE, GAP_SPACE, GAP_LINE, GAP_BLANK, GAP_KEPT } gap;

/* Copies of a token share its comments, which are printed with the first. */
typedef struct {
    const char *text;
    unsigned column;
    bool printed;
} comment;

typedef struct {
    const char *text; /* empty if the token only carries comments */
    token_kind kind;
    gap gap;
    place place;
    unsigned offset; /* in its file */
    comment *above, *beside;
    const char *pragma;          /* the #pragma lines before it */
    const char *shown;           /* printed in place of `text`, if not NULL: see conditionals.c */
    const struct macro_use *use; /* the outermost macro that produced it, or NULL */
    int use_index;               /* its position in that expansion */
    int argument;                /* its position in the macro's call, or 0 if from the body */
} token;

typedef LIST(token) tokens;

typedef struct macro_use {
    tokens call, expansion;
    bool quotes; /* uses # or ##, so the spelling of the arguments matters */
} macro_use;

tokens lex(job *j, const char *text, const char *file);

/* Would the two read as something else without a space between them? */
bool would_fuse(const char *left, const char *right);

/* The text of a token; empty outside the list. */
const char *text_at(const tokens *list, int at);

/* Is the token one of the space-separated `choices`? */
bool is(const tokens *list, int at, const char *choices);

/* A word that is not a member or the tail of a qualified name. */
bool is_plain_word(const tokens *list, int at);

/* The bracket that closes the one at `open`, or the end of the list. `<` counts only if `open` is.
 */
int closing(const tokens *list, int open);

/* The first of `choices` in [first, end) outside any brackets, or `end`. */
int find_outside(const tokens *list, int first, int end, const char *choices);

/* The first of `choices` in [first, end), or `end`. */
int find(const tokens *list, int first, int end, const char *choices);

/* The next comma in a list of parameters or template arguments, or `end`. */
int next_comma(const tokens *list, int first, int end);

/* The place of the token, or of the nearest one that has a place. */
place place_at(const tokens *list, int at);

/* [first, end) on one line. */
const char *spelled(job *j, const tokens *list, int first, int end);

/* Appends generated code. Its white space, comments and pragmas count as in a file. */
void put(job *j, tokens *out, const char *format, ...) FORMAT(3);

/* Appends [first, end), with `before` as the first gap. GAP_LINE keeps a blank line. */
void put_range(job *j, tokens *out, const tokens *list, int first, int end, gap before);

/* Appends only the comments of [first, end). */
void put_comments(job *j, tokens *out, const tokens *list, int first, int end);

/* Gives each _Pragma("...") and each token that only carries comments to the next token. */
tokens compacted(job *j, const tokens *in);

#endif
