#include "base/vector.h"

#include <stdlib.h>

void *ctas_vector_grow(ctas_vector *vector, size_t count, size_t item_size) {
    if (count > vector->capacity - vector->count) {
        const size_t capacity = vector->capacity * 2 + count;
        size_t bytes;
        if (__builtin_mul_overflow(capacity, item_size, &bytes)) return NULL;
        void *items = realloc(vector->items, bytes);
        if (!items) return NULL;
        vector->items = items;
        vector->capacity = capacity;
    }
    void *first = (char *)vector->items + vector->count * item_size;
    vector->count += count;
    return first;
}

void ctas_vector_free(ctas_vector *vector) {
    free(vector->items);
    *vector = (ctas_vector){0};
}
