/* The user's files as tokens, and the macros in force at each of them.

   libclang cannot say where inside a macro an expression lies. So the kernel's macros are expanded
   here, and the passes parse the result. */
#ifndef CTAS_REPACK_SOURCE_H
#define CTAS_REPACK_SOURCE_H

#include "repack/parse.h"
#include "repack/tokens.h"

/* Time counts the #define and #undef lines in the order that the preprocessor meets them. */
typedef struct {
    const char *name;
    bool defined; /* false for #undef */
    bool takes_arguments, variadic;
    words parameters;
    tokens body;
} macro;

typedef struct {
    const char *name, *text;
    tokens code;
    int *time;    /* of each token */
    int *skipped; /* which range that #if skipped holds it, with its two directives; or 0 */
} source_file;

typedef struct {
    job *job;
    program program;
    LIST(source_file *) files;      /* the request's file is the first */
    LIST(macro) macros;             /* by time */
    int kernel_begins, kernel_ends; /* times */
    words guards;                   /* lines that stop a build for which the output is not valid */
    words missing;                  /* headers named in quotes and not found */
} source;

typedef struct {
    const source_file *file;
    int first, end;
} span;

source *read_source(job *j);

/* Takes out what `read_source` put into the files to help libclang past host code. */
const char *without_fences(job *j, const char *text);

/* The tokens of a declaration from any parse. Offsets after the kernel are less by `shift`. */
span span_of(const source *s, CXCursor declaration, int shift);

/* The word after the #. */
const char *directive_name(job *j, const token *directive);

/* NULL if there is none at that time. */
const macro *macro_at(const source *s, const char *name, int time);

/* The tokens without directives, and with all macros expanded but plain constants and types. */
tokens preprocessed(source *s, span part);

/* Appends [first, end) of a file, which holds no directive, with its macros expanded. */
void put_expanded(source *s, tokens *out, span part);

#endif
