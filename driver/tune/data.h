/* One argument of a user's kernel, made from a word such as `i32=7` or `f32:64x64=random:-1:1`. */
#ifndef CTAS_TUNE_DATA_H
#define CTAS_TUNE_DATA_H

#include <ctas/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    size_t size;
    enum { TUNE_SIGNED, TUNE_UNSIGNED, TUNE_FLOAT } kind;
} tune_type;

typedef struct {
    const tune_type *type;
    bool is_buffer; /* the kernel gets a pointer to the values, not the values */
    bool unchecked;
    char symbol[128]; /* if not empty, the values go to this variable and are no parameter */
    size_t count, bytes;
    void *values;     /* owned */
    const char *file; /* the part of the word that names the values' file, or NULL */
} tune_data;

/* The same word and seed always give the same values. On failure there is nothing to free. */
ctas_status tune_data_parse(tune_data *data, const char *word, uint64_t seed, ctas_error *error);

/* Whether two results for `data` agree; if not, `where` gets the first difference. With a
   tolerance, a float may be off by that share of its size, or of the buffer's mean size. */
bool tune_data_agree(const tune_data *data, const void *expected, const void *got, double tolerance,
                     char *where, size_t where_size);

#endif
