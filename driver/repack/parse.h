/* libclang: parsing, and the few questions that every pass asks of a cursor. */
#ifndef CTAS_REPACK_PARSE_H
#define CTAS_REPACK_PARSE_H

#include "repack/job.h"

typedef LIST(CXCursor) cursors;

typedef struct {
    CXFile file;
    unsigned first, end; /* bytes; a macro counts as the place of its use */
} extent;

typedef struct {
    extent at;
    const char *message;
} parse_error;

/* A parsed file. Host code is expected to have errors, as it is read without its headers. */
typedef struct {
    CXTranslationUnit unit;
    LIST(parse_error) errors;
    cursors functions; /* definitions outside the prelude, members and templates included */
    cursors methods;   /* the prelude's */
    cursors invalid;   /* declarations that did not parse: their uses vanish without an error */
} program;

/* Parses `text`, or the file itself if NULL, as the request's file. Replaces `*owner`. */
program parse(job *j, const char *text, CXTranslationUnit *owner);

/* Makes later parses leave to the user the names that clashed with the prelude's, such as a struct
   cuComplex in a file without that header. Returns whether there were any. */
bool yield_names(job *j, const program *p);

/* "define NAME VALUE" for the argument of a -D. */
const char *definition_for(job *j, const char *define);

/* The first error inside `where`, or NULL. */
const parse_error *error_within(const program *p, extent where);

cursors children_of(job *j, CXCursor parent);
extent extent_of(CXCursor cursor);
unsigned offset_of(CXCursor cursor); /* of a declaration's name */
place place_of(job *j, CXCursor cursor);
place place_in(job *j, const program *p, extent at);
const char *name_of(job *j, CXCursor cursor);

/* "a::b::" for a declaration in namespace a::b, "" at file scope, NULL in a class or function. */
const char *namespace_of(job *j, CXCursor declaration);

/* The word that the prelude attached to a declaration, or "". */
const char *annotation_of(job *j, CXCursor declaration);
bool annotated(job *j, CXCursor declaration, const char *word);

bool in_prelude(CXCursor declaration);
bool is_function(CXCursor cursor);
bool is_local(CXCursor declaration);

CXType type_of(CXCursor cursor); /* canonical */
bool is_array_type(CXType type);
bool is_reference_type(CXType type);
bool is_constant_type(CXType type); /* const, or an array of const */

/* The value of an integer constant expression. */
bool constant_value(CXCursor expression, long long *value);

#endif
