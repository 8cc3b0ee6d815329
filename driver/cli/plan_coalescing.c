#include "cli/plan_coalescing.h"

#include "cli/print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST = CTAS_COALESCE_MOST_KERNELS };

/* Beyond this mean time of a kernel, its launch is a few percent of it. */
static const double small_us = 100;

typedef struct {
    ctas_status status;
    ctas_error refusal;
    ctas_coalescing plan;
} verdict;

ctas_status cli_coalescing_reach(const char *text, ctas_reach *reach, ctas_error *error) {
    static const char *const names[] = {
        [CTAS_WHOLE_GRID] = "grid", [CTAS_PER_BLOCK] = "block", [CTAS_PER_THREAD] = "thread"};
    for (*reach = CTAS_WHOLE_GRID; *reach <= CTAS_PER_THREAD; ++*reach)
        if (strcmp(text, names[*reach]) == 0) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "--depends takes grid, block or thread, not \"%.80s\"",
                     text);
}

static bool applies(const plan_advice *advice) {
    const size_t count = ctas_workload_size(advice->batches.workload);
    double all_us = 0;
    for (size_t k = 0; k < count; k++) {
        if (ctas_workload_kernel(advice->batches.workload, k)->cluster > 1) return false;
        all_us += advice->kernels[k].plain_us;
    }
    return count >= 2 && count <= MOST && all_us <= small_us * (double)count;
}

static bool waits_for(const ctas_kernel *kernel, const ctas_kernel *earlier, size_t position) {
    for (size_t i = 0; i < kernel->after_count; i++)
        if (kernel->after[i] == position) return true;
    return kernel->stream == earlier->stream;
}

/* A workload names no data, so each kernel writes one byte, which those that wait for it read. */
static ctas_coalesce_kernel describe(const plan_advice *advice, size_t k, ctas_reach reach,
                                     ctas_data_use *uses) {
    const ctas_workload *workload = advice->batches.workload;
    const ctas_kernel *kernel = ctas_workload_kernel(workload, k);
    const ctas_profile *profile = &advice->kernels[k].profile;
    ctas_coalesce_kernel made = {.name = kernel->name,
                                 .regs = kernel->shape.regs,
                                 .dynamic_shared = kernel->shape.smem,
                                 .uses = uses,
                                 .compute_us = profile->issue_us,
                                 .bytes = profile->dram_bytes,
                                 .least_us = profile->latency_us};
    memcpy(made.grid, kernel->grid, sizeof made.grid);
    memcpy(made.block, kernel->block, sizeof made.block);
    for (size_t i = 0; i <= k; i++)
        if (waits_for(kernel, ctas_workload_kernel(workload, i), i))
            uses[made.use_count++] = (ctas_data_use){i, 1, i == k, reach};
    return made;
}

/* Fills in a verdict for each method, and returns the best. */
static ctas_coalesce_method judge(const plan_advice *advice, ctas_reach reach,
                                  verdict verdicts[CTAS_BEST_METHOD + 1]) {
    ctas_data_use uses[MOST][MOST];
    ctas_coalesce_kernel kernels[MOST];
    const ctas_coalesce_batch batch = {.kernels = kernels,
                                       .count = ctas_workload_size(advice->batches.workload)};
    for (size_t k = 0; k < batch.count; k++) kernels[k] = describe(advice, k, reach, uses[k]);
    for (ctas_coalesce_method m = CTAS_SEPARATE_LAUNCHES; m <= CTAS_BEST_METHOD; m++) {
        verdicts[m].plan = (ctas_coalescing){0};
        verdicts[m].status = ctas_coalesce_plan(advice->batches.gpu, &batch, m, 0,
                                                &verdicts[m].plan, &verdicts[m].refusal);
    }
    return verdicts[CTAS_BEST_METHOD].plan.method;
}

static double speedup(const verdict *verdicts, ctas_coalesce_method method) {
    return verdicts[CTAS_SEPARATE_LAUNCHES].plan.predicted_us / verdicts[method].plan.predicted_us;
}

void cli_coalescing_table(const plan_advice *advice, ctas_reach reach) {
    if (!applies(advice)) return;
    verdict verdicts[CTAS_BEST_METHOD + 1];
    const ctas_coalesce_method best = judge(advice, reach, verdicts);
    printf(
        "\nCoalesced into one launch instead, run after run (docs/coalescing.md):\n%12s %9s  %s\n",
        "predicted us", "speed-up", "method");
    for (ctas_coalesce_method m = CTAS_SEPARATE_LAUNCHES; m < CTAS_BEST_METHOD; m++) {
        const ctas_coalescing *made = &verdicts[m].plan;
        if (verdicts[m].status != CTAS_OK) {
            const char *why = verdicts[m].refusal.message;
            printf("%12s %9s  %s: ", "refused", "", ctas_coalesce_method_name(m));
            cli_print_name(why, cli_name_width(why));
            putchar('\n');
            continue;
        }
        printf("%12.1f %9.2f  %s", made->predicted_us, speedup(verdicts, m),
               ctas_coalesce_method_name(m));
        if (m != CTAS_SEPARATE_LAUNCHES)
            printf(": %" PRIu32 " CTAs of %" PRIu32 " threads", made->ctas, made->threads);
        puts(m == best ? " (the choice)" : "");
    }
    if (reach == CTAS_WHOLE_GRID && ctas_workload_streams(advice->batches.workload) <
                                        ctas_workload_size(advice->batches.workload))
        puts("Stream order counts as a dependence across the grid; --depends says otherwise.");
}

void cli_coalescing_json(yajl_gen json, const plan_advice *advice, ctas_reach reach) {
    if (!applies(advice)) return;
    verdict verdicts[CTAS_BEST_METHOD + 1];
    cli_json_object(json, "coalescing");
    cli_json_text(json, "choice", ctas_coalesce_method_name(judge(advice, reach, verdicts)));
    cli_json_array(json, "methods");
    for (ctas_coalesce_method m = CTAS_SEPARATE_LAUNCHES; m < CTAS_BEST_METHOD; m++) {
        cli_json_object(json, NULL);
        cli_json_text(json, "method", ctas_coalesce_method_name(m));
        if (verdicts[m].status != CTAS_OK) {
            cli_json_text(json, "refused", verdicts[m].refusal.message);
        } else {
            cli_json_real(json, "predicted_us", verdicts[m].plan.predicted_us);
            cli_json_real(json, "speedup", speedup(verdicts, m));
            cli_json_whole(json, "ctas", verdicts[m].plan.ctas);
            cli_json_whole(json, "threads", verdicts[m].plan.threads);
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}
