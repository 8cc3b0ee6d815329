#include "runtime/ranges.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first range that ends at `byte` or later. */
static size_t first_reaching(const range_set *set, size_t byte) {
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (set->items[middle].end < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ranges_reserve(range_set *set) {
    if (set->count < set->capacity) return true;
    const size_t capacity = set->capacity * 2 + 2;
    byte_range *items = realloc(set->items, capacity * sizeof *items);
    if (items == NULL) return false;
    set->items = items;
    set->capacity = capacity;
    return true;
}

/* Puts `count` ranges in the place of those from index `from` up to `to`. */
static void splice(range_set *set, size_t from, size_t to, const byte_range *ranges, size_t count) {
    memmove(set->items + from + count, set->items + to, (set->count - to) * sizeof *ranges);
    memcpy(set->items + from, ranges, count * sizeof *ranges);
    set->count = set->count - (to - from) + count;
}

bool ranges_add(range_set *set, byte_range range) {
    if (range.begin >= range.end) return true;
    if (!ranges_reserve(set)) return false;
    const size_t from = first_reaching(set, range.begin);
    size_t to = from;
    for (; to < set->count && set->items[to].begin <= range.end; to++) {
        if (set->items[to].begin < range.begin) range.begin = set->items[to].begin;
        if (set->items[to].end > range.end) range.end = set->items[to].end;
    }
    splice(set, from, to, &range, 1);
    return true;
}

bool ranges_remove(range_set *set, byte_range range) {
    if (!ranges_find(set, range, NULL)) return true;
    if (!ranges_reserve(set)) return false;
    const size_t from = first_reaching(set, range.begin + 1);
    size_t to = from + 1;
    while (to < set->count && set->items[to].begin < range.end) to++;
    byte_range kept[2];
    size_t count = 0;
    if (set->items[from].begin < range.begin)
        kept[count++] = (byte_range){set->items[from].begin, range.begin};
    if (set->items[to - 1].end > range.end)
        kept[count++] = (byte_range){range.end, set->items[to - 1].end};
    splice(set, from, to, kept, count);
    return true;
}

bool ranges_find(const range_set *set, byte_range within, byte_range *first) {
    if (within.begin >= within.end) return false;
    const size_t index = first_reaching(set, within.begin + 1);
    if (index == set->count || set->items[index].begin >= within.end) return false;
    if (first == NULL) return true;
    *first = set->items[index];
    if (first->begin < within.begin) first->begin = within.begin;
    if (first->end > within.end) first->end = within.end;
    return true;
}

void ranges_free(range_set *set) {
    free(set->items);
    *set = (range_set){0};
}
