/* What the parts of `ctas tune` share. */
#ifndef CTAS_CLI_TUNE_H
#define CTAS_CLI_TUNE_H

#include "tune/measure.h"

typedef struct {
    const char *gpu;
    uint32_t runs;
    const tune_candidate *candidates;
    size_t count;
} cli_tune_result;

void cli_tune_print(const cli_tune_result *result);
ctas_status cli_tune_print_json(const cli_tune_result *result, ctas_error *error);

#endif
