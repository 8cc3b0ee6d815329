/* BTOR2's operators on words, built from gates. Bit 0 comes first. */
#ifndef CTAS_TB_FORMAL_WORDS_H
#define CTAS_TB_FORMAL_WORDS_H

#include "gates.h"

typedef struct {
    int width;
    literal *bits;
} word;

literal both(gates *graph, literal a, literal b);

/* Fills `out`, whose width is set. `low` is where a slice begins. False for an unknown operator. */
bool words_apply(gates *graph, const char *name, const word in[3], int low, word out);

#endif
