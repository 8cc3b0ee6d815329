#include "base/vector.h"

#include <stdlib.h>

bool ctas_vector_reserve(ctas_vector *vector, size_t count, size_t item_size) {
    const size_t capacity = vector->capacity * 2 + count;
    size_t bytes;
    if (__builtin_mul_overflow(capacity, item_size, &bytes)) return false;
    void *items = realloc(vector->items, bytes);
    if (!items) return false;
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

void ctas_vector_free(ctas_vector *vector) {
    free(vector->items);
    *vector = (ctas_vector){0};
}
