#include "tune/data.h"

#include "base/scramble.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const tune_type types[] = {{"i8", 1, TUNE_SIGNED},  {"u8", 1, TUNE_UNSIGNED},
                                  {"i16", 2, TUNE_SIGNED}, {"u16", 2, TUNE_UNSIGNED},
                                  {"i32", 4, TUNE_SIGNED}, {"u32", 4, TUNE_UNSIGNED},
                                  {"i64", 8, TUNE_SIGNED}, {"u64", 8, TUNE_UNSIGNED},
                                  {"f32", 4, TUNE_FLOAT},  {"f64", 8, TUNE_FLOAT}};

static const uint64_t most_elements = UINT64_C(1) << 40;

/* A float type uses `real`; an integer type the low bytes of `whole`, in two's complement. */
typedef struct {
    double real;
    uint64_t whole;
} number;

static void store(const tune_data *data, size_t i, number value) {
    const bool real = data->type->kind == TUNE_FLOAT;
    if (real && data->type->size == sizeof(float))
        ((float *)data->values)[i] = (float)value.real;
    else if (real)
        ((double *)data->values)[i] = value.real;
    else /* little-endian, as every CUDA host is */
        memcpy((char *)data->values + i * data->type->size, &value.whole, data->type->size);
}

static long double load(const tune_type *type, const void *values, size_t i) {
    if (type->kind == TUNE_FLOAT)
        return type->size == sizeof(float) ? ((const float *)values)[i]
                                           : ((const double *)values)[i];
    uint64_t whole = 0;
    memcpy(&whole, (const char *)values + i * type->size, type->size);
    const int bits = 8 * (int)type->size;
    const bool negative = type->kind == TUNE_SIGNED && whole >> (bits - 1);
    return (long double)whole - (negative ? ldexpl(1, bits) : 0);
}

/* Reads a number that the type can hold, or up to `beyond` more, and moves past it. */
static bool read_number(const tune_type *type, const char **text, int beyond, number *value) {
    char *end = NULL;
    const long double read = strtold(*text, &end);
    if (end == *text) return false;
    *text = end;
    *value = (number){(double)read, 0};
    if (type->kind == TUNE_FLOAT)
        return !isfinite(read) || (type->size == 4 ? isfinite((float)read) : isfinite(value->real));
    const long double limit = ldexpl(1, 8 * (int)type->size - (type->kind == TUNE_SIGNED));
    if (read != floorl(read) || read < (type->kind == TUNE_SIGNED ? -limit : 0) ||
        read >= fminl(limit + beyond, 0x1p64L))
        return false;
    value->whole = read < 0 ? (uint64_t)(int64_t)read : (uint64_t)read;
    return true;
}

static bool skip(const char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found) *text += strlen(prefix);
    return found;
}

static bool fill_random(const tune_data *data, const char *text, uint64_t seed) {
    number low = {0, 0}, high = {1, 0};
    if (*text != '\0' && !(skip(&text, ":") && read_number(data->type, &text, 0, &low) &&
                           skip(&text, ":") && read_number(data->type, &text, 1, &high)))
        return false;
    if (*text != '\0' || !(low.real < high.real)) return false;
    const uint64_t span = high.whole - low.whole; /* 0 stands for every value */
    const uint64_t first = ctas_hash(seed);
    for (size_t i = 0; i < data->count; i++) {
        const uint64_t bits = ctas_hash(first + i);
        store(data, i,
              (number){low.real + (high.real - low.real) * (double)(bits >> 40) * 0x1p-24,
                       low.whole + (span != 0 ? bits % span : bits)});
    }
    return true;
}

static bool fill_index(const tune_data *data, const char *text) {
    number step = {1, 1};
    if (skip(&text, ":") && !read_number(data->type, &text, 0, &step)) return false;
    for (size_t i = 0; i < data->count; i++)
        store(data, i, (number){step.real * (double)i, step.whole * i});
    return *text == '\0';
}

/* A list that is shorter than the buffer repeats. */
static bool fill_list(const tune_data *data, const char *text) {
    size_t listed = 0;
    do {
        number value;
        if (listed == data->count || !read_number(data->type, &text, 0, &value)) return false;
        store(data, listed++, value);
    } while (skip(&text, ","));
    for (size_t done = listed * data->type->size; done < data->bytes; done *= 2)
        memcpy((char *)data->values + done, data->values,
               done < data->bytes - done ? done : data->bytes - done);
    return *text == '\0';
}

static ctas_status fill_from_file(tune_data *data, const char *path, ctas_error *error) {
    data->file = path;
    FILE *file = fopen(path, "rb");
    if (file == NULL) return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, strerror(errno));
    const size_t read = fread(data->values, 1, data->bytes, file);
    const bool exact = read == data->bytes && fgetc(file) == EOF;
    fclose(file);
    if (exact) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s has %s than the %zu bytes of %zu raw %s values",
                     path, read < data->bytes ? "fewer" : "more", data->bytes, data->count,
                     data->type->name);
}

/* A product such as 64x64; 0 if it is none, or too large. */
static size_t read_count(const char **text) {
    uint64_t count = 1;
    do {
        char *end = NULL;
        const uint64_t factor = strtoull(*text, &end, 10);
        if (!isdigit((unsigned char)**text) || factor == 0 || factor > most_elements / count)
            return 0;
        count *= factor;
        *text = end;
    } while (skip(text, "x"));
    return count;
}

static ctas_status fill(tune_data *data, const char *word, const char *text, uint64_t seed,
                        ctas_error *error) {
    if (data->is_buffer && skip(&text, "@")) return fill_from_file(data, text, error);
    const bool filled = data->is_buffer && skip(&text, "random")  ? fill_random(data, text, seed)
                        : data->is_buffer && skip(&text, "index") ? fill_index(data, text)
                                                                  : fill_list(data, text);
    if (filled) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "\"%s\": after = come numbers that %s can hold%s", word,
                     data->type->name,
                     data->is_buffer ? ", random, random:LOW:HIGH, index, index:STEP or @FILE"
                                     : "");
}

ctas_status tune_data_parse(tune_data *data, const char *word, uint64_t seed, ctas_error *error) {
    *data = (tune_data){.count = 1};
    const char *text = word;
    for (size_t i = 0; i < sizeof types / sizeof *types && data->type == NULL; i++)
        if (skip(&text, types[i].name)) data->type = &types[i];
    data->is_buffer = skip(&text, ":");
    if (data->is_buffer) data->count = read_count(&text);
    if (data->type == NULL || data->count == 0 || !skip(&text, "="))
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "\"%s\" is neither TYPE=VALUE nor TYPE:COUNT=FILL, with a type from i8 "
                         "to i64, u8 to u64, f32 or f64",
                         word);
    for (const char *c = text; !data->is_buffer && *c != '\0'; c++) data->count += *c == ',';
    data->bytes = data->count * data->type->size;
    data->values = malloc(data->bytes);
    if (data->values == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for %s", word);
    const ctas_status status = fill(data, word, text, seed, error);
    if (status != CTAS_OK) free(data->values);
    return status;
}

static long double mean_size(const tune_data *data, const void *values) {
    long double sum = 0;
    for (size_t i = 0; i < data->count; i++) {
        const long double value = load(data->type, values, i);
        if (isfinite(value)) sum += fabsl(value);
    }
    return sum / data->count;
}

bool tune_data_agree(const tune_data *data, const void *expected, const void *got, double tolerance,
                     char *where, size_t where_size) {
    if (data->unchecked || memcmp(expected, got, data->bytes) == 0) return true;
    const size_t size = data->type->size;
    const bool loose = tolerance > 0 && data->type->kind == TUNE_FLOAT;
    const long double least_scale = loose ? mean_size(data, expected) : 0;
    for (size_t i = 0; i < data->count; i++) {
        if (memcmp((const char *)expected + i * size, (const char *)got + i * size, size) == 0)
            continue;
        const long double a = load(data->type, expected, i), b = load(data->type, got, i);
        if (loose && isfinite(a) && fabsl(a - b) <= tolerance * fmaxl(fabsl(a), least_scale))
            continue;
        const int digits = data->type->kind == TUNE_FLOAT && size == sizeof(float) ? 9 : 20;
        snprintf(where, where_size, "element %zu is %.*Lg, not %.*Lg", i, digits, b, digits, a);
        return false;
    }
    return true;
}
