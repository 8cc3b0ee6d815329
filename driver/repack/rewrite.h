/* The rewrites that come before planning. Each keeps the meaning of the original kernel, except
   that shared.c already divides shared memory among the copies. They run in rounds: every pass
   proposes edits against the same parse, and one that overlaps an earlier edit waits for the next
   round. */
#ifndef CTAS_REPACK_REWRITE_H
#define CTAS_REPACK_REWRITE_H

#include "repack/kernel.h"

typedef struct {
    int first, end;
    tokens with;
} edit;

typedef struct {
    kernel *kernel;
    job *job;
    LIST(edit *) edits;
} rewrite;

/* The list to fill with what replaces [first, end), or NULL if that has to wait. Comments that the
   replacement lacks are kept before it. */
tokens *replace(rewrite *r, int first, int end);

/* The list to fill with what goes at the start of the kernel's body. */
tokens *at_top(rewrite *r);

/* Appends the kernel's tokens of `n`. */
void put_node(const rewrite *r, tokens *out, const node *n, gap before);

/* hoist.c: gives each barrier, and each call of a helper that merging concerns, its own statement.
 */
void hoist_calls(rewrite *r);

/* Moves the first part of a `for`, an `if` or a `switch` out in front of it. */
void hoist_init(rewrite *r, const node *loop);

/* Replaces a statement: `open_statement`, what has to come before it, then `close_statement`, which
   writes the statement with `value` in place of `part`, or drops it if `part` is all of it. */
tokens *open_statement(rewrite *r, const node *statement);
void close_statement(rewrite *r, tokens *out, node *statement, const node *part, const char *value);

/* inline.c */

/* Replaces the call by the helper's expression, if it is only that. */
bool inline_expression(rewrite *r, const node *call);

/* Appends the helper's body, and returns the expression that then has the call's value. */
const char *inline_body(rewrite *r, tokens *out, const node *call);

/* shared.c: gives each merged block its own shared memory. */
void divide_shared_memory(rewrite *r);

/* overlap.c: names the loads that the copies can have in flight together. */
void name_loads(rewrite *r);

#endif
