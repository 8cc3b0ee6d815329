/* What ctas_runtime_set changes. All zeros is the defaults. */
#ifndef CTAS_RUNTIME_OPTIONS_H
#define CTAS_RUNTIME_OPTIONS_H

#include <ctas/error.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *plan;   /* to follow, or NULL to choose one */
    char *memory; /* the file of choices, or NULL */
    char *log;    /* the file of decisions, or NULL */
    char *ncu;    /* the file of mix intensities, or NULL */
    bool check;
    bool measures; /* every kernel is profiled, even one that the GPU file knows */
    bool trials_given;
    uint32_t trials;
} runtime_options;

ctas_status options_set(runtime_options *options, const char *key, const char *value,
                        ctas_error *error);
uint32_t options_trials(const runtime_options *options);
void options_free(runtime_options *options);

#endif
