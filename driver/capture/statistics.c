#include "capture/statistics.h"

#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

sample_summary summarise(double *values, size_t count) {
    if (count == 0) return (sample_summary){0};
    qsort(values, count, sizeof *values, ascending);
    const double median = (values[(count - 1) / 2] + values[count / 2]) / 2;
    const double range = values[count - 1 - count / 4] - values[count / 4];
    return (sample_summary){median, median > 0 ? range / median : 0};
}
