#include "base/decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 100000 }; /* far past any double; it keeps sums of exponents in range */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool take_sign(const char **text) {
    const bool negative = **text == '-';
    if (negative || **text == '+') ++*text;
    return negative;
}

/* False if there is no digit. */
static bool take_digits(ctas_decimal *number, const char **text) {
    bool any = false;
    bool in_fraction = false;
    bool full = false;
    for (; is_digit(**text) || (**text == '.' && !in_fraction); ++*text) {
        if (**text == '.') {
            in_fraction = true;
            continue;
        }
        const uint64_t digit = (uint64_t)(**text - '0');
        any = true;
        full = full || number->digits > (UINT64_MAX - digit) / 10;
        if (full) {
            number->inexact = number->inexact || digit != 0;
            number->exponent += !in_fraction;
        } else {
            number->digits = number->digits * 10 + digit;
            number->exponent -= in_fraction;
        }
    }
    return any;
}

static bool take_exponent(ctas_decimal *number, const char **text) {
    if (**text != 'e' && **text != 'E') return true;
    ++*text;
    const bool negative = take_sign(text);
    if (!is_digit(**text)) return false;
    int32_t exponent = 0;
    for (; is_digit(**text); ++*text) {
        if (exponent < LARGEST_EXPONENT) exponent = exponent * 10 + (**text - '0');
    }
    number->exponent += negative ? -exponent : exponent;
    return true;
}

bool ctas_decimal_parse(ctas_decimal *number, const char *text) {
    ctas_decimal read = {.negative = take_sign(&text)}; /* a local can stay in registers */
    const bool is_number = take_digits(&read, &text) && take_exponent(&read, &text);
    *number = read.digits != 0 ? read : (ctas_decimal){0};
    return is_number && *text == '\0';
}

double ctas_decimal_real(const ctas_decimal *number) {
    /* With both operands exact, one operation rounds correctly. */
    static const double POWERS[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    if (number->digits < (uint64_t)1 << 53 && number->exponent <= 0 && number->exponent >= -9) {
        const double quotient = (double)number->digits / POWERS[-number->exponent];
        return number->negative ? -quotient : quotient;
    }
    /* strtod rounds correctly, and without a decimal point the locale cannot matter. */
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%" PRId32, number->digits, number->exponent);
    const double magnitude = strtod(text, NULL);
    return number->negative ? -magnitude : magnitude;
}

/* Multiplies by 10^exponent, rounding half up. False on overflow. */
static bool shift(uint64_t *value, int32_t exponent, bool *rounded) {
    for (; exponent > 0 && *value != 0; exponent--) {
        if (__builtin_mul_overflow(*value, 10, value)) return false;
    }
    for (; exponent < 0 && *value != 0; exponent++) {
        const uint64_t dropped = *value % 10;
        *rounded = *rounded || dropped != 0;
        *value = *value / 10 + (exponent == -1 && dropped >= 5);
    }
    return true;
}

bool ctas_decimal_whole(const ctas_decimal *number, uint64_t *value) {
    bool rounded = number->inexact;
    *value = number->digits;
    return shift(value, number->exponent, &rounded) && !rounded && !number->negative;
}

bool ctas_decimal_scaled(const ctas_decimal *number, int32_t places, int64_t *value) {
    bool rounded = false;
    uint64_t magnitude = number->digits;
    if (!shift(&magnitude, number->exponent + places, &rounded) || magnitude > INT64_MAX) {
        return false;
    }
    *value = number->negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}
