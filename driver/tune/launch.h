/* A launch of a user's kernel as the user describes it, and its repacked variants. */
#ifndef CTAS_TUNE_LAUNCH_H
#define CTAS_TUNE_LAUNCH_H

#include "gpu/cuda_calls.h"
#include "tune/data.h"

enum { TUNE_MOST_DATA = 64 };

/* All zeros is an empty one. */
typedef struct {
    cuda_launch shape;
    double tolerance;
    uint64_t unchecked; /* a bit for each parameter */
    size_t count;
    tune_data data[TUNE_MOST_DATA]; /* parameters in their order, and symbols */
} tune_launch;

typedef struct {
    enum { TUNE_ORIGINAL, TUNE_THREADS, TUNE_BLOCKS } merges;
    uint32_t factor;
} tune_variant;

typedef struct {
    char text[24];
} tune_name;

/* The keys are the command's options: grid, block, shared, tolerance, unchecked and symbol. A NULL
   key adds a parameter. */
ctas_status tune_launch_set(tune_launch *launch, const char *key, const char *value,
                            ctas_error *error);

/* After the last tune_launch_set: refuses a launch that lacks something. */
ctas_status tune_launch_finish(tune_launch *launch, ctas_error *error);
void tune_launch_free(tune_launch *launch);

/* Compares one of the launch's data. A difference is CTAS_FAILED, and the error says where. */
ctas_status tune_launch_compare(const tune_launch *launch, size_t index, const void *expected,
                                const void *got, ctas_error *error);

/* How to launch a variant. Fails if the factor does not divide the size. */
ctas_status tune_variant_shape(const tune_launch *launch, tune_variant variant, cuda_launch *shape,
                               ctas_error *error);

/* "original", "threads4" or "blocks2". */
tune_name tune_variant_name(tune_variant variant);

#endif
