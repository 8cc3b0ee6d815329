/* `ctas gpu bench pairs` and `batches`: each way of sharing the GPU, against serial launches. */
#include "cli/bench.h"

#include <ctas/run.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SERIAL, TUNED, STREAMS, CCUDA, SCUDA, PLANNED, BEST, WAYS };
enum { BATCHES_OF_EACH_SIZE = 8 };

static const char *const roles[WAYS] = {"serial", "serial_tuned", "streams", "ccuda",
                                        "scuda",  "planned",      "best"};

typedef struct {
    size_t count;
    bench_ratios gains[WAYS], over_tuned, over_ccuda, over_best;
    double *spreads, *costs_us, *paybacks;
    size_t left_alone, paying;
    uint32_t most_trials, most_runs;
} summary;

/* Each kernel's quickest way alone, as the words of a plan that follow its position. */
typedef char tuning[HEAT_TEXT_BYTES];

static ctas_status tune(const bench_field *field, tuning *tunings, ctas_error *error) {
    static const char prefix[] = "limits 0";
    ctas_status status = CTAS_OK;
    for (uint32_t k = 0; k < field->count && status == CTAS_OK; k++) {
        bench_entry entry;
        heat_result best = {0};
        status = bench_enter(&entry, field, &k, 1, error);
        if (status == CTAS_OK) status = bench_time(&entry, "planned", "auto", &best, error);
        if (status == CTAS_OK) status = bench_search(&entry, true, &best, error);
        if (strncmp(best.plan, prefix, strlen(prefix)) == 0)
            snprintf(tunings[k], sizeof tunings[k], "%.20s", best.plan + strlen(prefix));
        heat_close(&entry.race);
    }
    return status;
}

static void note(summary *all, const bench_entry *entry, const heat_result *results,
                 heat_learning learning) {
    double us[WAYS];
    for (int way = 0; way < WAYS; way++) us[way] = results[way].us.median;
    for (int way = TUNED; way < WAYS; way++)
        if (us[way] > 0) bench_add(&all->gains[way], us[SERIAL] / us[way]);
    bench_add(&all->over_tuned, us[TUNED] / us[PLANNED]);
    bench_add(&all->over_ccuda, us[CCUDA] / us[PLANNED]);
    if (us[BEST] > 0) bench_add(&all->over_best, us[PLANNED] / us[BEST]);
    const double cost_us = fmax(learning.wall_us - learning.runs * us[SERIAL], 0);
    all->spreads[all->count] = entry->worst_spread;
    all->costs_us[all->count++] = cost_us;
    if (learning.trials > all->most_trials) all->most_trials = learning.trials;
    if (learning.runs > all->most_runs) all->most_runs = learning.runs;
    if (strncmp(results[PLANNED].plan, "plain", strlen("plain")) == 0)
        all->left_alone++;
    else if (us[PLANNED] < us[SERIAL])
        all->paybacks[all->paying++] = learning.runs + ceil(cost_us / (us[SERIAL] - us[PLANNED]));
}

static void write_row(const bench_entry *entry, const heat_result *results) {
    const bool pair = entry->race.count == 2;
    FILE *csv = entry->field->csv;
    if (pair)
        fprintf(csv, "%s,%s", entry->race.jobs[0].name, entry->race.jobs[1].name);
    else
        fprintf(csv, "%zu,%s", entry->race.count, entry->name);
    for (int way = 0; way < (pair ? WAYS : BEST); way++)
        fprintf(csv, results[way].us.median > 0 ? ",%.1f" : ",", results[way].us.median);
    fputs("\n", csv);
    printf("%7.0f", results[SERIAL].us.median);
    for (int way = TUNED; way < WAYS; way++)
        printf(results[way].us.median > 0 ? " %7.2f" : "       -",
               results[SERIAL].us.median / results[way].us.median);
    printf(" %6.1f%%  %s: %s\n", 100 * entry->worst_spread, entry->name, results[PLANNED].plan);
    fflush(stdout);
}

/* The planned runs come straight after the serial ones, while the runtime knows nothing. */
static ctas_status measure(const bench_field *field, const uint32_t *kernels, size_t count,
                           tuning *tunings, summary *all, ctas_error *error) {
    char tuned[HEAT_TEXT_BYTES] = "limits";
    for (size_t k = 0; k < count; k++)
        snprintf(tuned + strlen(tuned), sizeof tuned - strlen(tuned), " %zu%.20s", k,
                 tunings[kernels[k]]);
    bench_entry entry;
    heat_result results[WAYS] = {0};
    ctas_status status = bench_enter(&entry, field, kernels, count, error);
    if (status == CTAS_OK)
        status = bench_time(&entry, roles[SERIAL], "plain", &results[SERIAL], error);
    if (status == CTAS_OK)
        status = bench_time(&entry, roles[PLANNED], "auto", &results[PLANNED], error);
    const heat_learning learning = entry.race.learning;
    for (int way = TUNED; way < PLANNED && status == CTAS_OK; way++)
        status =
            bench_time(&entry, roles[way], way == TUNED ? tuned : roles[way], &results[way], error);
    if (status == CTAS_OK && field->searches && count == 2) {
        status = bench_search(&entry, false, &results[BEST], error);
        for (int way = 0; way < BEST; way++)
            if (results[way].us.median < results[BEST].us.median) results[BEST] = results[way];
    }
    if (status == CTAS_OK) {
        write_row(&entry, results);
        note(all, &entry, results, learning);
    }
    heat_close(&entry.race);
    return status;
}

static void print_summary(summary *all, const char *what) {
    printf("\nGeometric mean (and range) over %zu %s:\n", all->count, what);
    bench_print("serial with each kernel at its best limit", &all->gains[TUNED]);
    bench_print("streams", &all->gains[STREAMS]);
    bench_print("cCUDA (published: 1.28)", &all->gains[CCUDA]);
    bench_print("sCUDA (published: 1.2 times cCUDA)", &all->gains[SCUDA]);
    bench_print("planned", &all->gains[PLANNED]);
    bench_print("exhaustive search", &all->gains[BEST]);
    bench_print("planned, over serial at the best limits", &all->over_tuned);
    bench_print("planned, over cCUDA", &all->over_ccuda);
    bench_print("time of the plan over the search's best", &all->over_best);
    printf("A batch's widest spread is %.1f%% at the median. %zu were left alone.\n",
           100 * summarise(all->spreads, all->count).median, all->left_alone);
    printf("Planning took up to %u runs, %u of them trials, and cost %.1f ms at the median.\n",
           all->most_runs, all->most_trials, summarise(all->costs_us, all->count).median / 1000);
    if (all->paying == 0) return;
    const double median = summarise(all->paybacks, all->paying).median;
    printf("It has paid after %.0f runs at the median, and after %.0f at most.\n", median,
           all->paybacks[all->paying - 1]);
}

/* `members` holds `batches` lists of `size` kernels. */
static ctas_status measure_all(const bench_field *field, const uint32_t *members, size_t size,
                               size_t batches, ctas_error *error) {
    tuning *tunings = calloc(field->count, sizeof *tunings);
    double *figures = calloc(3 * batches, sizeof *figures);
    ctas_status status = CTAS_FAILED;
    if (tunings == NULL || figures == NULL) {
        ctas_fail(error, status, "out of memory");
    } else {
        summary all = {
            .spreads = figures, .costs_us = figures + batches, .paybacks = figures + 2 * batches};
        printf("Measured on %s: serial time, and speed-ups over it. Medians of %u runs.\n"
               "     us   tuned streams   cCUDA   sCUDA planned    best  spread  kernels: plan\n",
               field->device->name, field->rules.runs);
        status = tune(field, tunings, error);
        for (size_t i = 0; i < batches && status == CTAS_OK; i++)
            status = measure(field, members + i * size, size, tunings, &all, error);
        if (status == CTAS_OK) print_summary(&all, size == 2 ? "pairs" : "batches");
    }
    free(tunings);
    free(figures);
    return status;
}

static ctas_status run_pairs(const bench_field *field, ctas_error *error) {
    if (field->count < 2) return ctas_fail(error, CTAS_BAD_INPUT, "pairs need two kernels or more");
    uint32_t *members = calloc(field->count * field->count, sizeof *members);
    if (members == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    size_t pairs = 0;
    for (uint32_t a = 0; a < field->count; a++) {
        for (uint32_t b = a + 1; b < field->count; b++, pairs++) {
            members[2 * pairs] = a;
            members[2 * pairs + 1] = b;
        }
    }
    fputs("a,b,serial_us,serial_tuned_us,streams_us,ccuda_us,scuda_us,planned_us,best_us\n",
          field->csv);
    const ctas_status status = measure_all(field, members, 2, pairs, error);
    free(members);
    return status;
}

/* The same on every machine: each kernel in turn joins with the chance that is left for it. */
static void draw(const bench_field *field, uint32_t size, uint32_t batch, uint32_t *members) {
    for (uint32_t k = 0, taken = 0; taken < size; k++) {
        const double chance = ctas_cta_scale(size, batch, k, 1) / 2;
        if (chance * (double)(field->count - k) <= size - taken) members[taken++] = k;
    }
}

static ctas_status run_batches(const bench_field *field, ctas_error *error) {
    if (field->count < 4)
        return ctas_fail(error, CTAS_BAD_INPUT, "batches need four kernels or more");
    fputs("size,kernels,serial_us,serial_tuned_us,streams_us,ccuda_us,scuda_us,planned_us\n",
          field->csv);
    ctas_status status = CTAS_OK;
    for (uint32_t size = 4; size <= HEAT_MOST_KERNELS && size <= field->count && status == CTAS_OK;
         size *= 2) {
        uint32_t members[BATCHES_OF_EACH_SIZE * HEAT_MOST_KERNELS];
        const uint32_t batches = size == field->count ? 1 : BATCHES_OF_EACH_SIZE;
        for (uint32_t i = 0; i < batches; i++) draw(field, size, i, members + (size_t)i * size);
        if (size > 4) puts("");
        status = measure_all(field, members, size, batches, error);
    }
    return status;
}

ctas_status cli_bench_pairs(int argc, char **argv, ctas_error *error) {
    return bench_main(
        argc, argv,
        "Times every pair of kernels one after the other, on two streams, by cCUDA and sCUDA,\n"
        "as the runtime plans it, and under every plan there is. Outputs and logs are checked.\n",
        run_pairs, error);
}

ctas_status cli_bench_batches(int argc, char **argv, ctas_error *error) {
    return bench_main(
        argc, argv,
        "Times seeded batches of 4 and of 8 kernels one after the other, on a stream each, by\n"
        "cCUDA and sCUDA, and as the runtime plans them. Outputs and logs are checked.\n",
        run_batches, error);
}
