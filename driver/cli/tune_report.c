/* The results of `ctas tune`. */
#include "cli/print.h"
#include "cli/tune.h"

#include <stdio.h>

static double speedup(const cli_tune_result *result, const tune_candidate *candidate) {
    return result->candidates[0].median_us / candidate->median_us;
}

void cli_tune_print(const cli_tune_result *result) {
    printf("measured on %s: median of %u runs, cold L2\n\n", result->gpu, result->runs);
    printf("%-11s %10s %7s %9s %5s\n", "variant", "time, us", "spread", "speed-up", "regs");
    for (size_t i = 0; i < result->count; i++) {
        const tune_candidate *row = &result->candidates[i];
        printf("%-11s ", tune_variant_name(row->variant).text);
        if (row->verdict == TUNE_EQUAL)
            printf("%10.2f %6.1f%% %8.2fx %5d\n", row->median_us, 100 * row->spread,
                   speedup(result, row), row->regs);
        else
            printf("%s: %s\n", tune_verdict_name(row->verdict), row->why.message);
    }
    const tune_candidate *best = tune_best(result->candidates, result->count);
    const cuda_launch *shape = &best->shape;
    printf("\nbest: %s; launch it with <<<dim3(%u, %u, %u), dim3(%u, %u, %u), %u>>>\n",
           tune_variant_name(best->variant).text, shape->grid[0], shape->grid[1], shape->grid[2],
           shape->block[0], shape->block[1], shape->block[2], shape->shared_bytes);
}

static void print_sizes(yajl_gen json, const char *key, const unsigned *sizes) {
    cli_json_array(json, key);
    for (int i = 0; i < 3; i++) cli_json_whole(json, NULL, sizes[i]);
    yajl_gen_array_close(json);
}

static void print_candidate(yajl_gen json, const char *key, const cli_tune_result *result,
                            const tune_candidate *row) {
    cli_json_object(json, key);
    cli_json_text(json, "name", tune_variant_name(row->variant).text);
    cli_json_text(json, "verdict", tune_verdict_name(row->verdict));
    if (row->verdict == TUNE_EQUAL) {
        cli_json_real(json, "median_us", row->median_us);
        cli_json_real(json, "spread", row->spread);
        cli_json_real(json, "speedup", speedup(result, row));
        cli_json_whole(json, "regs", (uint64_t)row->regs);
        print_sizes(json, "grid", row->shape.grid);
        print_sizes(json, "block", row->shape.block);
        cli_json_whole(json, "shared", row->shape.shared_bytes);
    } else {
        cli_json_text(json, "why", row->why.message);
    }
    yajl_gen_map_close(json);
}

ctas_status cli_tune_print_json(const cli_tune_result *result, ctas_error *error) {
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    cli_json_text(json, "gpu", result->gpu);
    cli_json_whole(json, "runs", result->runs);
    print_candidate(json, "best", result, tune_best(result->candidates, result->count));
    cli_json_array(json, "variants");
    for (size_t i = 0; i < result->count; i++)
        print_candidate(json, NULL, result, &result->candidates[i]);
    yajl_gen_array_close(json);
    cli_json_end(json);
    return CTAS_OK;
}
