/* The numbers of a GPU by name, for the GPU file. Indices are those of ctas_gpu_key. */
#ifndef CTAS_GPU_KEYS_H
#define CTAS_GPU_KEYS_H

#include <ctas/gpu.h>

enum {
    CTAS_GPU_KEYS = 37,
    /* The dispatcher counts shared memory in 12 bits of 128-byte units. */
    CTAS_SHARED_GRAIN = 128,
    CTAS_MOST_SHARED = 4095 * CTAS_SHARED_GRAIN
};

const char *ctas_key_name(size_t index);

/* Reads a value for the key and checks it against the key's own range. */
ctas_status ctas_key_parse(size_t index, const char *text, double *value, ctas_error *error);

/* Stores a value that ctas_key_parse gave. */
void ctas_key_store(ctas_gpu *gpu, size_t index, double value);

/* The rules that tie several keys together. */
ctas_status ctas_keys_check(const ctas_gpu *gpu, ctas_error *error);

#endif
