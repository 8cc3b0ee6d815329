#include "base/intern.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { FIRST_CAPACITY = 64 };

/* A CRC is linear, so keys that count up would crowd together without the multiplication. */
static uint32_t hash_of(const void *key, size_t size) {
    return (uint32_t)((crc32_z(0, key, size) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

/* Where the key is, or the empty slot where it belongs. */
static ctas_interned *slot_of(const ctas_interner *set, const ctas_interned *wanted) {
    for (size_t probe = wanted->hash;; probe++) {
        ctas_interned *slot = &set->slots[probe & (set->capacity - 1)];
        if (!slot->key) return slot;
        if (slot->hash == wanted->hash && slot->size == wanted->size &&
            memcmp(slot->key, wanted->key, wanted->size) == 0) {
            return slot;
        }
    }
}

static bool enlarge(ctas_interner *set) {
    ctas_interner larger = *set;
    larger.capacity = set->capacity ? set->capacity * 2 : FIRST_CAPACITY;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (size_t i = 0; i < set->capacity; i++) {
        if (set->slots[i].key) *slot_of(&larger, &set->slots[i]) = set->slots[i];
    }
    free(set->slots);
    *set = larger;
    return true;
}

const ctas_interned *ctas_intern(ctas_interner *set, const void *key, size_t size) {
    if (set->count >= set->capacity / 2 && !enlarge(set)) return NULL;
    ctas_interned entry = {key, size, hash_of(key, size), set->count};
    ctas_interned *slot = slot_of(set, &entry);
    if (slot->key) return slot;
    entry.key = ctas_arena_copy(set->arena, key, size);
    if (!entry.key) return NULL;
    *slot = entry;
    set->count++;
    return slot;
}

void ctas_interner_free(ctas_interner *set) {
    free(set->slots);
    *set = (ctas_interner){.arena = set->arena};
}
