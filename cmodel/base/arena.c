#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_WORDS = 8192 };

struct ctas_arena_block {
    struct ctas_arena_block *older;
    size_t free_words; /* handed out from the top down */
    uint64_t words[];
};

void *ctas_arena_alloc(ctas_arena *arena, size_t size) {
    const size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    struct ctas_arena_block *block = arena->newest;
    if (!block || block->free_words < words) {
        const size_t capacity = words > BLOCK_WORDS ? words : BLOCK_WORDS;
        block = malloc(sizeof *block + capacity * sizeof(uint64_t));
        if (!block) return NULL;
        block->older = arena->newest;
        block->free_words = capacity;
        arena->newest = block;
    }
    block->free_words -= words;
    return block->words + block->free_words;
}

void *ctas_arena_copy(ctas_arena *arena, const void *bytes, size_t size) {
    char *copy = ctas_arena_alloc(arena, size + 1);
    if (!copy) return NULL;
    memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void ctas_arena_free(ctas_arena *arena) {
    while (arena->newest) {
        struct ctas_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
