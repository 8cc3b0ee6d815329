/* Many small allocations that never move and are freed together. All zeros is an empty arena. */
#ifndef CTAS_BASE_ARENA_H
#define CTAS_BASE_ARENA_H

#include <stddef.h>

typedef struct {
    struct ctas_arena_block *newest;
} ctas_arena;

/* Uninitialised, and aligned for a double or a pointer. NULL without memory. */
void *ctas_arena_alloc(ctas_arena *arena, size_t size);

/* A copy with a zero byte after it, so that text becomes a string. NULL without memory. */
void *ctas_arena_copy(ctas_arena *arena, const void *bytes, size_t size);

void ctas_arena_free(ctas_arena *arena);

#endif
