/* A growing array. All zeros is an empty one; every call on it passes the same item size. */
#ifndef CTAS_BASE_VECTOR_H
#define CTAS_BASE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

#define CTAS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    void *items;
    size_t count;
    size_t capacity;
} ctas_vector;

/* Makes room for `count` more items. False without memory. */
bool ctas_vector_reserve(ctas_vector *vector, size_t count, size_t item_size);

/* Adds `count` uninitialised items, at least one, and returns the first, or NULL without memory.
   The items already there may move. Inline, because the JSON reader calls it for every token. */
static inline void *ctas_vector_grow(ctas_vector *vector, size_t count, size_t item_size) {
    const bool fits = vector->items && count <= vector->capacity - vector->count;
    if (!fits && !ctas_vector_reserve(vector, count, item_size)) return NULL;
    void *first = (char *)vector->items + vector->count * item_size;
    vector->count += count;
    return first;
}

void ctas_vector_free(ctas_vector *vector);

#endif
