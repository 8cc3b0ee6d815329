/* The CTAs whose end is known, in the order in which they retire: by cycle, then SM, then slot. */
#ifndef CTAS_SIM_RETIRES_H
#define CTAS_SIM_RETIRES_H

#include "sim/clock.h"

#include <ctas/ports.h>
#include <stddef.h>

enum { CTAS_PLACES = CTAS_MAX_SMS * CTAS_MAX_SLOTS, CTAS_PLACE_BITS = 13 };

/* Equal CTAs end in the order in which they began, so a key that is the latest so far joins a
   sorted ring at no cost. Only the others need the heap. */
typedef struct {
    ctas_cycle next;             /* of the first, or CTAS_NEVER */
    size_t ring_first, ring_end; /* they only grow, and are taken modulo the ring's size */
    size_t heap_count;
    uint64_t ring[2 * CTAS_PLACES]; /* with CTAS_NO_RETIRE at its end */
    uint64_t heap[CTAS_PLACES + 2]; /* from index 1, with CTAS_NO_RETIRE after the last */
} ctas_retires;

#define CTAS_NO_RETIRE (CTAS_NEVER << CTAS_PLACE_BITS)
#define CTAS_IN_RING(r, index) (r)->ring[(index) % (2 * (size_t)CTAS_PLACES)]

/* `r` must be all zeros. */
static inline void ctas_retires_init(ctas_retires *r) {
    r->next = CTAS_NEVER;
    r->ring[0] = r->heap[1] = CTAS_NO_RETIRE;
}

/* The 0 at index 0 ends the climb. */
static inline void ctas_retires_rise(uint64_t *heap, size_t hole, uint64_t key) {
    for (; heap[hole / 2] > key; hole /= 2) heap[hole] = heap[hole / 2];
    heap[hole] = key;
}

/* `place` is SM x CTAS_MAX_SLOTS + slot, and `cycle` is before CTAS_NEVER. */
static inline void ctas_retires_add(ctas_retires *r, ctas_cycle cycle, uint32_t place) {
    const uint64_t key = cycle << CTAS_PLACE_BITS | place;
    r->next = ctas_earlier(r->next, cycle);
    if (r->ring_end == r->ring_first || CTAS_IN_RING(r, r->ring_end - 1) < key) {
        CTAS_IN_RING(r, r->ring_end++) = key;
        CTAS_IN_RING(r, r->ring_end) = CTAS_NO_RETIRE;
    } else {
        const size_t count = ++r->heap_count;
        r->heap[count + 1] = CTAS_NO_RETIRE;
        ctas_retires_rise(r->heap, count, key);
    }
}

/* Removes the first, and returns its place. */
static inline uint32_t ctas_retires_take(ctas_retires *r) {
    uint64_t *heap = r->heap;
    uint64_t key = CTAS_IN_RING(r, r->ring_first);
    if (key < heap[1]) {
        r->ring_first++;
    } else {
        /* The hole sinks to a leaf without a branch that is hard to predict. */
        const size_t end = r->heap_count--;
        const uint64_t last = heap[end];
        key = heap[1];
        heap[end] = CTAS_NO_RETIRE;
        size_t hole = 1;
        for (size_t child; (child = 2 * hole) < end; hole = child) {
            child += heap[child + 1] < heap[child];
            heap[hole] = heap[child];
        }
        if (end > 1) ctas_retires_rise(heap, hole, last);
    }
    r->next = ctas_earlier(CTAS_IN_RING(r, r->ring_first), heap[1]) >> CTAS_PLACE_BITS;
    return key % CTAS_PLACES;
}

#endif
