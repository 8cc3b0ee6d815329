/* A set of SMs, one bit per id. */
#ifndef CTAS_CORE_SMSET_H
#define CTAS_CORE_SMSET_H

#include <ctas/ports.h>

enum { SMSET_WORD_BITS = 64, SMSET_WORDS = CTAS_MAX_SMS / SMSET_WORD_BITS };

typedef uint64_t smset_half __attribute__((vector_size(2 * sizeof(uint64_t))));

/* Sets are written by halves and may be read by words. A processor stalls on the reverse: a wide
   read just after a narrow write. */
typedef union {
    uint64_t word[SMSET_WORDS];
    smset_half half[2];
} ctas_smset;

/* Which word an SM falls in is as good as random, so these functions do not branch on it. */
_Static_assert(SMSET_WORDS == 4, "the functions below spell out four words");

static inline bool smset_empty(ctas_smset set) {
    smset_half folded = set.half[0] | set.half[1];
    return (folded[0] | folded[1]) == 0;
}

static inline ctas_smset smset_and(ctas_smset a, ctas_smset b) {
    return (ctas_smset){.half = {a.half[0] & b.half[0], a.half[1] & b.half[1]}};
}

static inline ctas_smset smset_without(ctas_smset a, ctas_smset b) {
    return (ctas_smset){.half = {a.half[0] & ~b.half[0], a.half[1] & ~b.half[1]}};
}

static inline ctas_smset smset_or(ctas_smset a, ctas_smset b) {
    return (ctas_smset){.half = {a.half[0] | b.half[0], a.half[1] | b.half[1]}};
}

/* The set of one SM. */
static inline ctas_smset smset_of(uint32_t sm) {
    static const ctas_smset whole_word[SMSET_WORDS] = {{{UINT64_MAX, 0, 0, 0}},
                                                       {{0, UINT64_MAX, 0, 0}},
                                                       {{0, 0, UINT64_MAX, 0}},
                                                       {{0, 0, 0, UINT64_MAX}}};
    const smset_half *mask = whole_word[sm / SMSET_WORD_BITS].half;
    uint64_t bit = UINT64_C(1) << sm % SMSET_WORD_BITS;
    return (ctas_smset){.half = {mask[0] & bit, mask[1] & bit}};
}

static inline void smset_put(ctas_smset *set, uint32_t sm, bool member) {
    *set = member ? smset_or(*set, smset_of(sm)) : smset_without(*set, smset_of(sm));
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

static inline bool smset_has_at_least(ctas_smset set, uint32_t count) {
    for (uint32_t i = 0; i < SMSET_WORDS; i++) {
        for (uint64_t bits = set.word[i]; bits != 0 && count > 0; bits &= bits - 1) count--;
    }
    return count == 0;
}

#endif
