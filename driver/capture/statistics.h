#ifndef CTAS_CAPTURE_STATISTICS_H
#define CTAS_CAPTURE_STATISTICS_H

#include <stddef.h>

typedef struct {
    double median;
    double spread; /* the interquartile range over the median; the whole range, of under 4 values */
} sample_summary;

/* Sorts the values. No values give zeros. */
sample_summary summarise(double *values, size_t count);

#endif
