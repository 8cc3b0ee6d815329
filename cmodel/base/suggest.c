#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 64, SHORTEST_PART = 3 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits from one to the other, where letter case is free and a swap of neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) edits[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) edits[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = least(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = least(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            const bool swapped = i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                                 same_letter(a[i - 2], b[j - 1]);
            edits[i][j] = swapped ? least(best, edits[i - 2][j - 2] + 1) : best;
        }
    }
    return edits[a_length][b_length];
}

void ctas_suggest_consider(ctas_suggestion *suggestion, const char *name) {
    const char *word = suggestion->word;
    const size_t word_length = strlen(word);
    const size_t name_length = strlen(name);
    if (word_length > LONGEST_WORD || name_length > LONGEST_WORD) return;

    const size_t distance = edit_distance(word, word_length, name, name_length);
    const size_t shorter = least(word_length, name_length);
    const size_t longer = word_length + name_length - shorter;
    const bool is_part = shorter >= SHORTEST_PART && (strstr(name, word) || strstr(word, name));
    /* Every letter of the shorter is in the longer, in order: "regs" for "registers". */
    const bool abbreviates = shorter > SHORTEST_PART && distance == longer - shorter;
    const bool near = distance <= (longer + 1) / 3 || is_part || abbreviates;
    if (!near || (suggestion->hint[0] != '\0' && distance >= suggestion->distance)) return;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?", name);
}

const char *ctas_suggest_hint(const ctas_suggestion *suggestion) {
    return suggestion->hint;
}
