/* Sorting for what a trace lists almost in order already. */
#ifndef CTAS_BASE_SORT_H
#define CTAS_BASE_SORT_H

#include <stdlib.h>
#include <string.h>

/* As qsort, to which it leaves the items once they prove far out of order. `spare` has room for
   one. Inline, so that `compare` and the moves are too. */
static inline void ctas_sort_nearly_sorted(void *items, size_t count, size_t size, void *spare,
                                           int (*compare)(const void *, const void *)) {
    enum { MOVES_PER_ITEM = 4 };
    char *const first = (char *)items;
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        char *place = first + i * size;
        if (compare(place - size, place) <= 0) continue;
        if (moves > MOVES_PER_ITEM * count) {
            qsort(items, count, size, compare);
            return;
        }
        memcpy(spare, place, size);
        for (; place > first && compare(place - size, spare) > 0; place -= size, moves++)
            memcpy(place, place - size, size);
        memcpy(place, spare, size);
    }
}

#endif
