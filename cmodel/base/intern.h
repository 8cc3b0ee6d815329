/* A hash set of byte strings that keeps one copy of each and numbers them from 0 as they come. */
#ifndef CTAS_BASE_INTERN_H
#define CTAS_BASE_INTERN_H

#include "base/arena.h"

#include <stdint.h>

typedef struct {
    const char *key; /* in the arena, with a zero byte after it */
    size_t size;
    uint32_t hash;
    uint32_t number;
} ctas_interned;

/* Start with `arena` set and the rest zero. The keys outlive the set. */
typedef struct {
    ctas_arena *arena;
    ctas_interned *slots; /* open addressing; at most half are used */
    size_t capacity;      /* a power of two */
    uint32_t count;
} ctas_interner;

/* The key's entry, added if it is new, and valid until the next call. NULL without memory. */
const ctas_interned *ctas_intern(ctas_interner *set, const void *key, size_t size);

void ctas_interner_free(ctas_interner *set);

#endif
