/* What libctas_wave.so offers. It holds the FST writer that comes with Verilator. */
#ifndef CTAS_VERIFY_WAVE_LIBRARY_H
#define CTAS_VERIFY_WAVE_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *scope; /* the signals of one scope lie together */
    char name[40];
    uint32_t bits; /* up to 32 */
} verify_signal;

typedef struct {
    const verify_signal *signals;
    size_t signal_count;
    const uint32_t *values; /* a row of every signal for each moment */
    size_t moments;
    uint64_t start_ns, step_ns;
} verify_wave;

/* False if the file could not be written. */
typedef bool verify_wave_writer(const verify_wave *wave, const char *path);
#define VERIFY_WAVE_SYMBOL "ctas_write_fst"

#endif
