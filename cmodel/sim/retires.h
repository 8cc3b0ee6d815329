/* The CTAs whose end is known, in the order in which they retire: by cycle, then SM, then slot. */
#ifndef CTAS_SIM_RETIRES_H
#define CTAS_SIM_RETIRES_H

#include "sim/clock.h"

#include <ctas/ports.h>

enum { CTAS_PLACES = CTAS_MAX_SMS * CTAS_MAX_SLOTS, CTAS_PLACE_BITS = 13 };

/* Equal CTAs end in the order in which they began, so a key that is the latest so far joins a
   sorted ring at no cost. Only the others need the heap. Start from zeros. */
typedef struct {
    uint64_t ring[CTAS_PLACES];
    uint32_t ring_first, ring_count;
    uint64_t heap[CTAS_PLACES + 1];
    uint32_t heap_count;
} ctas_retires;

static inline uint64_t ctas_retires_first_key(const ctas_retires *r) {
    const uint64_t none = CTAS_NEVER << CTAS_PLACE_BITS;
    return ctas_earlier(r->ring_count ? r->ring[r->ring_first] : none,
                        r->heap_count ? r->heap[0] : none);
}

static inline ctas_cycle ctas_retires_next(const ctas_retires *r) {
    return ctas_retires_first_key(r) >> CTAS_PLACE_BITS;
}

static inline void ctas_retires_rise(ctas_retires *r, uint32_t hole, uint64_t key) {
    for (; hole > 0 && r->heap[(hole - 1) / 2] > key; hole = (hole - 1) / 2)
        r->heap[hole] = r->heap[(hole - 1) / 2];
    r->heap[hole] = key;
}

/* `place` is SM x CTAS_MAX_SLOTS + slot, and `cycle` is before CTAS_NEVER. */
static inline void ctas_retires_add(ctas_retires *r, ctas_cycle cycle, uint32_t place) {
    const uint64_t key = cycle << CTAS_PLACE_BITS | place;
    const uint32_t end = r->ring_first + r->ring_count;
    if (r->ring_count == 0 || r->ring[(end - 1) % CTAS_PLACES] < key) {
        r->ring[end % CTAS_PLACES] = key;
        r->ring_count++;
    } else {
        ctas_retires_rise(r, r->heap_count++, key);
    }
}

/* Removes the first, and returns its place. */
static inline uint32_t ctas_retires_take(ctas_retires *r) {
    const uint64_t key = ctas_retires_first_key(r);
    if (r->heap_count > 0 && r->heap[0] == key) {
        /* The hole sinks to a leaf without a branch that is hard to predict. */
        const uint64_t last = r->heap[--r->heap_count];
        r->heap[r->heap_count] = UINT64_MAX;
        uint32_t hole = 0;
        for (uint32_t child; (child = 2 * hole + 1) < r->heap_count; hole = child) {
            child += r->heap[child + 1] < r->heap[child];
            r->heap[hole] = r->heap[child];
        }
        ctas_retires_rise(r, hole, last);
    } else {
        r->ring_first = (r->ring_first + 1) % CTAS_PLACES;
        r->ring_count--;
    }
    return key % CTAS_PLACES;
}

#endif
