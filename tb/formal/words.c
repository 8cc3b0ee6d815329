#include "words.h"

#include <stdlib.h>
#include <string.h>

static bool is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

literal both(gates *graph, literal a, literal b) {
    return gates_choose(graph, a, b, FALSE_LITERAL);
}

static literal differ(gates *graph, literal a, literal b) {
    return gates_choose(graph, a, -b, b);
}

/* Past its ends a word is 0. */
static literal bit_of(word value, int i) {
    return i >= 0 && i < value.width ? value.bits[i] : FALSE_LITERAL;
}

/* a + b, or a - b, into `out`, which may be `a` or have no bits. Returns the carry. */
static literal add(gates *graph, word a, word b, bool subtract, word out) {
    literal carry = subtract ? TRUE_LITERAL : FALSE_LITERAL;
    for (int i = 0; i < b.width; i++) {
        literal left = bit_of(a, i);
        literal odd = differ(graph, left, subtract ? -b.bits[i] : b.bits[i]);
        if (i < out.width) out.bits[i] = differ(graph, odd, carry);
        carry = gates_choose(graph, odd, carry, left);
    }
    return carry;
}

static void multiply(gates *graph, word a, word b, word out) {
    word row = {out.width, allocate((size_t)out.width, sizeof(literal))};
    for (int i = 0; i < out.width; i++) out.bits[i] = FALSE_LITERAL;
    for (int j = 0; j < out.width; j++) {
        for (int i = 0; i < out.width; i++) row.bits[i] = both(graph, a.bits[j], bit_of(b, i - j));
        add(graph, out, row, false, out);
    }
    free(row.bits);
}

static void shift(gates *graph, word value, word by, bool left, word out) {
    memcpy(out.bits, value.bits, (size_t)out.width * sizeof(literal));
    for (int j = 0; j < by.width; j++) {
        int step = j < 30 ? 1 << j : out.width;
        for (int n = 0; n < out.width; n++) {
            int i = left ? out.width - 1 - n : n;
            literal moved = bit_of(out, left ? i - step : i + step);
            out.bits[i] = gates_choose(graph, by.bits[j], moved, out.bits[i]);
        }
    }
}

/* With `b` of no bits: whether every bit of `a`, times `sign`, is 0. */
static literal equal(gates *graph, word a, int sign, word b) {
    literal same = TRUE_LITERAL;
    for (int i = 0; i < a.width; i++)
        same = both(graph, same, -differ(graph, sign * a.bits[i], bit_of(b, i)));
    return same;
}

static literal at_least(gates *graph, word a, word b, bool is_signed) {
    literal result = add(graph, a, b, true, (word){0});
    if (!is_signed) return result;
    return differ(graph, result, differ(graph, a.bits[a.width - 1], b.bits[b.width - 1]));
}

/* The operators that give one bit; 0 for any other. */
static literal predicate(gates *graph, const char *name, word a, word b) {
    if (is(name, "eq")) return equal(graph, a, 1, b);
    if (is(name, "neq") || is(name, "redor")) return -equal(graph, a, 1, b);
    if (is(name, "redand")) return equal(graph, a, -1, b);
    if (name[0] != 'u' && name[0] != 's') return 0;
    if (is(name + 1, "gte")) return at_least(graph, a, b, name[0] == 's');
    if (is(name + 1, "lte")) return at_least(graph, b, a, name[0] == 's');
    if (is(name + 1, "lt")) return -at_least(graph, a, b, name[0] == 's');
    if (is(name + 1, "gt")) return -at_least(graph, b, a, name[0] == 's');
    return 0;
}

/* Bit i of an operator whose bits do not depend on each other; 0 for any other. */
static literal bitwise(gates *graph, const char *name, const word in[3], int low, int i) {
    literal a = bit_of(in[0], i);
    literal b = bit_of(in[1], i);
    if (is(name, "concat")) return i < in[1].width ? b : bit_of(in[0], i - in[1].width);
    if (is(name, "slice")) return bit_of(in[0], low + i);
    if (is(name, "uext")) return a;
    if (is(name, "sext")) return i < in[0].width ? a : bit_of(in[0], in[0].width - 1);
    if (is(name, "ite")) return gates_choose(graph, bit_of(in[0], 0), b, bit_of(in[2], i));
    if (is(name, "not")) return -a;
    if (is(name, "and")) return both(graph, a, b);
    if (is(name, "or")) return -both(graph, -a, -b);
    if (is(name, "xor")) return differ(graph, a, b);
    return 0;
}

bool words_apply(gates *graph, const char *name, const word in[3], int low, word out) {
    if (is(name, "add") || is(name, "sub"))
        add(graph, in[0], in[1], is(name, "sub"), out);
    else if (is(name, "neg"))
        add(graph, (word){0}, in[0], true, out);
    else if (is(name, "mul"))
        multiply(graph, in[0], in[1], out);
    else if (is(name, "sll") || is(name, "srl"))
        shift(graph, in[0], in[1], is(name, "sll"), out);
    else
        out.bits[0] = predicate(graph, name, in[0], in[1]);
    if (out.bits[0]) return true;
    for (int i = 0; i < out.width; i++) out.bits[i] = bitwise(graph, name, in, low, i);
    return out.bits[0] != 0;
}
