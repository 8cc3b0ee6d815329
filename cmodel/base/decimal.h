/* Decimal numbers as text gives them: exact to 64 bits, and the same in every locale. */
#ifndef CTAS_BASE_DECIMAL_H
#define CTAS_BASE_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int32_t exponent;
    bool negative;
    bool inexact; /* non-zero digits beyond 64 bits were dropped */
} ctas_decimal;

/* False unless all of `text` is one number, such as 12, -0.5 or 1e9. */
bool ctas_decimal_parse(ctas_decimal *number, const char *text);

/* Infinite if it is too large. */
double ctas_decimal_real(const ctas_decimal *number);

/* False unless the number is whole, not negative, and fits. */
bool ctas_decimal_whole(const ctas_decimal *number, uint64_t *value);

/* The number times 10^places, rounded. False if that does not fit. */
bool ctas_decimal_scaled(const ctas_decimal *number, int32_t places, int64_t *value);

#endif
