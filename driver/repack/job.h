/* One attempt to repack a kernel: its memory, and the way out when it must refuse.

   A refusal can come from deep inside any pass, so it jumps straight back to repack.c. All memory
   is in the job's arena and libclang's handles are in the job, so the jump leaks nothing. Nothing
   may refuse or allocate inside a libclang callback. */
#ifndef CTAS_REPACK_JOB_H
#define CTAS_REPACK_JOB_H

#include "base/arena.h"
#include "base/vector.h"
#include "repack/repack.h"

#include <clang-c/Index.h>

#include <setjmp.h>
#include <stdarg.h>

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        int count, capacity;                                                                       \
    }

#define PUSH(job, list, ...)                                                                       \
    ((list).items =                                                                                \
         job_room(job, (list).items, (list).count, &(list).capacity, sizeof *(list).items),        \
     (list).items[(list).count++] = __VA_ARGS__)

#define NEW(job, type, count) ((type *)job_zeros(job, (size_t)(count) * sizeof(type)))
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

#define FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

typedef LIST(const char *) words;

typedef struct {
    const char *file; /* NULL in generated code */
    unsigned line;
} place;

typedef struct {
    const ctas_repack_request *request;
    ctas_arena arena;
    jmp_buf escape;
    ctas_status status;
    ctas_error *error;
    CXIndex index;
    CXTranslationUnit original; /* the user's file */
    CXTranslationUnit current;  /* the same, with the kernel as the last pass left it */
    bool every_branch;          /* repack the inactive branches of #if too */
    bool for_speed;             /* reorder the copies, so that their loads overlap */
    bool used_every_branch, used_speed;
    words own_names;                  /* the prelude declares them, but so does the user */
    words fenced_names, fenced_texts; /* files that libclang gets with fences in them */
    words notes;
} job;

_Noreturn void job_fail(job *j, ctas_status status, const char *message);
_Noreturn void refuse(job *j, place at, const char *format, ...) FORMAT(3);

/* Tells the user something, once. */
void note(job *j, place at, const char *format, ...) FORMAT(3);

void *job_zeros(job *j, size_t size);
void *job_room(job *j, void *items, int count, int *capacity, size_t item_size);

const char *text_of(job *j, const char *format, ...) FORMAT(2);
const char *text_from(job *j, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
const char *text_part(job *j, const char *start, size_t length);
const char *text_joined(job *j, const words *parts, const char *between);

/* Copies a string of libclang's, and disposes of it. */
const char *text_taken(job *j, CXString string);

bool same(const char *a, const char *b);
bool starts_with(const char *text, const char *start);

/* Is `word` one of the space-separated `choices`? */
bool among(const char *word, const char *choices);
bool listed(const words *list, const char *word);

#endif
