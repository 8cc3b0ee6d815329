/* Compiling CUDA files with the user's nvcc. */
#ifndef CTAS_TUNE_NVCC_H
#define CTAS_TUNE_NVCC_H

#include "tune/files.h"

#include <stdint.h>

enum { TUNE_MOST_FLAGS = 64 };

/* Start from zeros and a source. */
typedef struct {
    tune_path source;
    char *image; /* the cubin; NULL if nvcc refused the file */
    char *ptx;
    ctas_error refusal; /* nvcc's first error */
} tune_binary;

/* Compiles the files for sm_<arch>, one on each core. `flags` ends with NULL. The compiler is
   $NVCC, or else nvcc on the PATH or under $CUDA_HOME. A file that it refuses is no failure. */
ctas_status tune_compile(tune_binary *binaries, size_t count, uint32_t arch,
                         const char *const *flags, ctas_error *error);
void tune_binary_free(tune_binary *binary);

#endif
