#include "tune/launch.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to `most` whole numbers, between commas or x's. */
static ctas_status read_numbers(const char *key, const char *value, unsigned least, int most,
                                unsigned *numbers, ctas_error *error) {
    const char *text = value;
    for (int i = 0; i < most; i++) numbers[i] = 1;
    for (int i = 0; i < most && isdigit((unsigned char)*text); i++) {
        char *end = NULL;
        const unsigned long long number = strtoull(text, &end, 10);
        if (number < least || number > INT_MAX) break;
        numbers[i] = (unsigned)number;
        if (*end == '\0') return CTAS_OK;
        if (*end != ',' && *end != 'x') break;
        text = end + 1;
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "--%s is \"%s\", but must be %s from %u to %d", key,
                     value, most > 1 ? "X, X,Y or X,Y,Z, each" : "a whole number", least, INT_MAX);
}

static ctas_status add_data(tune_launch *launch, const char *word, ctas_error *error) {
    if (launch->count == TUNE_MOST_DATA)
        return ctas_fail(error, CTAS_BAD_INPUT, "more than %d arguments", TUNE_MOST_DATA);
    const ctas_status status =
        tune_data_parse(&launch->data[launch->count], word, launch->count, error);
    if (status == CTAS_OK) launch->count++;
    return status;
}

static ctas_status add_symbol(tune_launch *launch, const char *value, ctas_error *error) {
    const size_t length = strcspn(value, "=");
    if (length == 0 || length >= sizeof launch->data->symbol || value[length] == '\0')
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--symbol is \"%s\", but must be like mask=f32:25=random", value);
    const ctas_status status = add_data(launch, value + length + 1, error);
    if (status != CTAS_OK) return status;
    memcpy(launch->data[launch->count - 1].symbol, value, length);
    launch->data[launch->count - 1].is_buffer = true;
    return CTAS_OK;
}

static ctas_status set_tolerance(tune_launch *launch, const char *value, ctas_error *error) {
    char *end = NULL;
    launch->tolerance = strtod(value, &end);
    if (end != value && *end == '\0' && launch->tolerance >= 0 && launch->tolerance < 1)
        return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "--tolerance is \"%s\", but must be from 0 to under 1",
                     value);
}

static ctas_status set_unchecked(tune_launch *launch, const char *value, ctas_error *error) {
    unsigned position = 0;
    const ctas_status status = read_numbers("unchecked", value, 1, 1, &position, error);
    if (status != CTAS_OK) return status;
    if (position > TUNE_MOST_DATA)
        return ctas_fail(error, CTAS_BAD_INPUT, "--unchecked: there is no argument %u", position);
    launch->unchecked |= UINT64_C(1) << (position - 1);
    return CTAS_OK;
}

ctas_status tune_launch_set(tune_launch *launch, const char *key, const char *value,
                            ctas_error *error) {
    cuda_launch *shape = &launch->shape;
    if (key == NULL) return add_data(launch, value, error);
    if (!strcmp(key, "grid")) return read_numbers(key, value, 1, 3, shape->grid, error);
    if (!strcmp(key, "block")) return read_numbers(key, value, 1, 3, shape->block, error);
    if (!strcmp(key, "shared")) return read_numbers(key, value, 0, 1, &shape->shared_bytes, error);
    if (!strcmp(key, "tolerance")) return set_tolerance(launch, value, error);
    if (!strcmp(key, "unchecked")) return set_unchecked(launch, value, error);
    if (!strcmp(key, "symbol")) return add_symbol(launch, value, error);
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown option --%s", key);
}

ctas_status tune_launch_finish(tune_launch *launch, ctas_error *error) {
    if (launch->shape.grid[0] == 0 || launch->shape.block[0] == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "give the launch's --grid and --block");
    uint64_t unchecked = launch->unchecked;
    for (tune_data *data = launch->data; data < launch->data + launch->count; data++) {
        if (data->symbol[0] != '\0') continue;
        data->unchecked = unchecked & 1;
        unchecked >>= 1;
    }
    if (unchecked != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "--unchecked names an argument past the last");
    return CTAS_OK;
}

void tune_launch_free(tune_launch *launch) {
    while (launch->count > 0) free(launch->data[--launch->count].values);
}

ctas_status tune_launch_compare(const tune_launch *launch, size_t index, const void *expected,
                                const void *got, ctas_error *error) {
    const tune_data *data = &launch->data[index];
    char where[128];
    if (tune_data_agree(data, expected, got, launch->tolerance, where, sizeof where))
        return CTAS_OK;
    if (data->symbol[0] != '\0')
        return ctas_fail(error, CTAS_FAILED, "in %s, %s", data->symbol, where);
    size_t position = 1;
    for (size_t i = 0; i < index; i++) position += launch->data[i].symbol[0] == '\0';
    return ctas_fail(error, CTAS_FAILED, "in argument %zu, %s", position, where);
}

ctas_status tune_variant_shape(const tune_launch *launch, tune_variant variant, cuda_launch *shape,
                               ctas_error *error) {
    *shape = launch->shape;
    if (variant.merges == TUNE_ORIGINAL) return CTAS_OK;
    const bool blocks = variant.merges == TUNE_BLOCKS;
    unsigned *size = blocks ? shape->grid : shape->block;
    if (*size % variant.factor != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%u does not divide %s.x, which is %u",
                         variant.factor, blocks ? "gridDim" : "blockDim", *size);
    if (blocks && shape->shared_bytes > INT_MAX / variant.factor)
        return ctas_fail(error, CTAS_BAD_INPUT, "it needs too much shared memory");
    *size /= variant.factor;
    if (blocks) shape->shared_bytes *= variant.factor;
    return CTAS_OK;
}

tune_name tune_variant_name(tune_variant variant) {
    tune_name name = {"original"};
    if (variant.merges != TUNE_ORIGINAL)
        snprintf(name.text, sizeof name.text, "%s%u",
                 variant.merges == TUNE_BLOCKS ? "blocks" : "threads", variant.factor);
    return name;
}
