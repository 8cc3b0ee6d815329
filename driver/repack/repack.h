/* Parallel repacking: rewrites one CUDA kernel so that a thread does the work of several.
   The code is in libctas_repack.so, which needs libclang and so loads at run time. */
#ifndef CTAS_REPACK_H
#define CTAS_REPACK_H

#include <ctas/error.h>

#include <stdbool.h>

#define CTAS_REPACK_LIBRARY "libctas_repack.so"
#define CTAS_REPACK_SYMBOL "ctas_repacker"
#define CTAS_REPACK_ABI "repack 2"

enum { CTAS_REPACK_MOST = 64 };

typedef struct {
    const char *path;
    const char *kernel;         /* plain, or qualified by its namespaces */
    bool blocks;                /* merge blocks, not threads */
    unsigned factor;            /* 1 to CTAS_REPACK_MOST */
    unsigned block_x;           /* blockDim.x of the original launch; 0 if unknown */
    bool assume_uniform;        /* a block's threads agree on every condition around a barrier */
    const char *const *folders; /* as for -I */
    int folder_count;
    const char *const *defines; /* as for -D: NAME or NAME=VALUE */
    int define_count;
    const char *output; /* where the result will go, if known; it may not be one of the headers */
} ctas_repack_request;

/* The caller frees both. They are NULL on failure. */
typedef struct {
    char *text;  /* the whole file, with the kernel rewritten */
    char *notes; /* what the user should know or do, a line each */
} ctas_repack_result;

typedef struct {
    const char *abi;
    /* CTAS_BAD_INPUT is a refusal: "file:line: reason". */
    ctas_status (*repack)(const ctas_repack_request *request, ctas_repack_result *result,
                          ctas_error *error);
} ctas_repack_library;

#endif
