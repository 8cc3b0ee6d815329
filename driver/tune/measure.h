/* Checks the variants of a kernel against the original on a GPU, and times them. */
#ifndef CTAS_TUNE_MEASURE_H
#define CTAS_TUNE_MEASURE_H

#include "gpu/device.h"
#include "tune/entry.h"

typedef enum {
    TUNE_UNTRIED,
    TUNE_REFUSED, /* by repacking */
    TUNE_UNFIT,   /* the factor does not divide the size, or nvcc or the GPU will not take it */
    TUNE_DIFFERS,
    TUNE_EQUAL
} tune_verdict;

typedef struct {
    tune_variant variant;
    tune_verdict verdict;
    ctas_error why;    /* unless it is untried or equal */
    const void *image; /* these two must be set if it is untried */
    tune_entry entry;

    cuda_launch shape;
    int regs;
    double median_us;
    double spread; /* the interquartile range over the median */
} tune_candidate;

/* Gives every untried candidate a verdict, and times the equal ones `runs` times each, which may be
   0. The first must be the original. They take turns, and each run starts from the same inputs and
   a cold L2. Fails if the original does not repeat its own results, or has none. */
ctas_status tune_measure(const gpu_device *device, const tune_launch *launch,
                         tune_candidate *candidates, size_t count, uint32_t runs,
                         ctas_error *error);

/* The quickest, if it beats the original by more than either's spread; otherwise the original. */
const tune_candidate *tune_best(const tune_candidate *candidates, size_t count);

/* "refused", "unfit", "differs" or "equal". */
const char *tune_verdict_name(tune_verdict verdict);

#endif
