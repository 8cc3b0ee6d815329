/* A growing array. All zeros is an empty one; every call on it passes the same item size. */
#ifndef CTAS_BASE_VECTOR_H
#define CTAS_BASE_VECTOR_H

#include <stddef.h>

#define CTAS_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    void *items;
    size_t count;
    size_t capacity;
} ctas_vector;

/* Adds `count` uninitialised items, at least one, and returns the first, or NULL without memory.
   The items already there may move. */
void *ctas_vector_grow(ctas_vector *vector, size_t count, size_t item_size);

void ctas_vector_free(ctas_vector *vector);

#endif
