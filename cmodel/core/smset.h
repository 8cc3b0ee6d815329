/* A set of SMs, one bit per id. */
#ifndef CTAS_CORE_SMSET_H
#define CTAS_CORE_SMSET_H

#include <ctas/ports.h>

enum { SMSET_WORD_BITS = 64, SMSET_WORDS = CTAS_MAX_SMS / SMSET_WORD_BITS };

typedef struct {
    uint64_t word[SMSET_WORDS];
} ctas_smset;

/* Which word an SM falls in is as good as random, so these functions do not branch on it. */
_Static_assert(SMSET_WORDS == 4, "the functions below spell out four words");

static inline void smset_put(ctas_smset *set, uint32_t sm, bool member) {
    uint64_t *word = &set->word[sm / SMSET_WORD_BITS];
    uint32_t bit = sm % SMSET_WORD_BITS;
    *word = (*word & ~(UINT64_C(1) << bit)) | ((uint64_t)member << bit);
}

static inline bool smset_empty(ctas_smset set) {
    return (set.word[0] | set.word[1] | set.word[2] | set.word[3]) == 0;
}

static inline ctas_smset smset_and(ctas_smset a, ctas_smset b) {
    return (ctas_smset){{a.word[0] & b.word[0], a.word[1] & b.word[1], a.word[2] & b.word[2],
                         a.word[3] & b.word[3]}};
}

static inline ctas_smset smset_without(ctas_smset a, ctas_smset b) {
    return smset_and(a, (ctas_smset){{~b.word[0], ~b.word[1], ~b.word[2], ~b.word[3]}});
}

/* The SMs with ids below `count`. */
static inline ctas_smset smset_below(uint32_t count) {
    uint32_t last = count / SMSET_WORD_BITS;
    uint64_t part = (UINT64_C(1) << count % SMSET_WORD_BITS) - 1;
    ctas_smset set;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SMSET_WORDS; i++) {
        set.word[i] = -(uint64_t)(i < last) | (part & -(uint64_t)(i == last));
    }
    return set;
}

/* The lowest id of a set that is not empty. */
static inline uint32_t smset_first(const ctas_smset *set) {
    uint32_t past0 = set->word[0] == 0;
    uint32_t past1 = past0 & (set->word[1] == 0);
    uint32_t past2 = past1 & (set->word[2] == 0);
    uint32_t index = past0 + past1 + past2;
    return index * SMSET_WORD_BITS + (uint32_t)__builtin_ctzll(set->word[index]);
}

/* Whether a set that is not empty has just one member. */
static inline bool smset_single(const ctas_smset *set) {
    const uint64_t *word = set->word;
    uint64_t folded = word[0] | word[1] | word[2] | word[3];
    int words_in_use = (word[0] != 0) + (word[1] != 0) + (word[2] != 0) + (word[3] != 0);
    return ((folded & (folded - 1)) | (uint64_t)(words_in_use - 1)) == 0;
}

static inline bool smset_has_at_least(ctas_smset set, uint32_t count) {
    for (uint32_t i = 0; i < SMSET_WORDS; i++) {
        for (uint64_t bits = set.word[i]; bits != 0 && count > 0; bits &= bits - 1) count--;
    }
    return count == 0;
}

#endif
