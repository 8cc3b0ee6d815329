/* A __device__ function's text, made ready to stand inside the kernel at one call. */
#ifndef CTAS_REPACK_HELPER_H
#define CTAS_REPACK_HELPER_H

#include "repack/rewrite.h"

typedef struct {
    int first, end; /* tokens of the helper */
    int name;       /* its token, or -1 */
    node *argument; /* NULL for the default */
} parameter;

typedef struct {
    kernel *kernel;
    job *job;
    const node *call;
    const char *name;
    const char *object; /* the variable that a member is called on, or NULL */
    CXCursor cursor;    /* as called: an instance, if the call says which */
    CXCursor pattern;   /* as written */
    tokens code;
    int type, name_at, body; /* where its return type, its name and its { are */
    LIST(parameter) parameters;
    words locals;   /* the names that it declares */
    words from, to; /* what its names become in the kernel; the last entry for a name counts */
} helper;

/* Refuses a function that cannot be moved into the kernel. */
helper find_helper(kernel *k, const node *call);

void rename_word(helper *h, const char *from, const char *to);

/* Gives new names to those of its own names that the kernel uses too. */
void rename_locals(helper *h);

/* Appends its tokens [first, end), renamed. */
void put_renamed(const helper *h, tokens *out, const tokens *code, int first, int end, gap before);

/* Declares its template parameters for this call, and returns their values. `anywhere`: not in
 * terms of the call's scope. */
const char *put_template_arguments(helper *h, tokens *out, bool anywhere);

#endif
