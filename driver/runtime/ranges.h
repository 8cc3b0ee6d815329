/* A set of bytes, as sorted ranges that neither overlap nor touch. All zeros is the empty set. */
#ifndef CTAS_RUNTIME_RANGES_H
#define CTAS_RUNTIME_RANGES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t begin, end; /* empty unless begin < end */
} byte_range;

typedef struct {
    byte_range *items;
    size_t count, capacity;
} range_set;

/* After this, one addition or removal needs no memory. False without memory. */
bool ranges_reserve(range_set *set);

/* Without memory, both return false and change nothing. */
bool ranges_add(range_set *set, byte_range range);
bool ranges_remove(range_set *set, byte_range range);

/* Whether the set has bytes `within`, and in `first`, unless that is NULL, the first run of them.
 */
bool ranges_find(const range_set *set, byte_range within, byte_range *first);

void ranges_free(range_set *set);

#endif
