/* `ctas gpu bench throttle`: what the dispatcher's mechanisms do for one kernel on silicon. */
#include "cli/bench.h"
#include "cli/print.h"
#include "runtime/context.h"

enum { PLAIN, STATIC, THROTTLE, FULL, CREDITS, WAYS };

/* A kernel counts as cache-sensitive if some limit makes it this much faster. */
static const double sensitive_gain = 1.1;

typedef struct {
    bench_ratios cost, credits;
} summary;

static ctas_status time_ways(bench_entry *entry, heat_result *results, ctas_error *error) {
    ctas_occupancy need;
    ctas_status status = ctas_occupancy_of(&runtime_context_of(entry->race.runtime)->gpu,
                                           &entry->race.jobs[0].shape, &need, error);
    char full[32], credits[32];
    snprintf(full, sizeof full, "limits 0:%u", need.ctas_per_sm);
    snprintf(credits, sizeof credits, "credits 0:%u", need.ctas_per_sm);
    if (status == CTAS_OK) status = bench_time(entry, "plain", "plain", &results[PLAIN], error);
    if (status == CTAS_OK)
        status = bench_time(entry, "throttle", "throttle", &results[THROTTLE], error);
    if (status == CTAS_OK) status = bench_time(entry, "full", full, &results[FULL], error);
    if (status == CTAS_OK) status = bench_time(entry, "credits", credits, &results[CREDITS], error);
    if (status == CTAS_OK) status = bench_time(entry, "planned", "auto", &results[STATIC], error);
    if (status == CTAS_OK && entry->field->searches)
        status = bench_search(entry, true, &results[STATIC], error);
    return status;
}

static void note(const bench_entry *entry, const heat_result *results, summary *all) {
    double us[WAYS];
    fprintf(entry->field->csv, "%s", entry->name);
    cli_print_name(entry->name, 14);
    for (int way = 0; way < WAYS; way++) {
        us[way] = results[way].us.median;
        fprintf(entry->field->csv, ",%.1f", us[way]);
        printf(" %8.1f", us[way]);
    }
    fputs("\n", entry->field->csv);
    printf(" %6.1f%%  %s", 100 * entry->worst_spread, results[STATIC].plan);
    bench_add(&all->credits, us[FULL] / us[CREDITS]);
    if (us[PLAIN] < sensitive_gain * us[STATIC]) {
        bench_add(&all->cost, us[THROTTLE] / us[PLAIN]);
        puts("");
        return;
    }
    const double share = (us[PLAIN] / us[THROTTLE] - 1) / (us[PLAIN] / us[STATIC] - 1);
    printf("; the throttle gets %.0f%% of its gain\n", 100 * share);
}

static ctas_status run_throttle(const bench_field *field, ctas_error *error) {
    fputs("kernel,plain_us,static_us,throttle_us,full_us,credits_us\n", field->csv);
    printf(
        "Measured on %s, in microseconds. Medians of %u runs.\n"
        "kernel            plain   static throttle     full  credits  spread  best static plan\n",
        field->device->name, field->rules.runs);
    summary all = {0};
    ctas_status status = CTAS_OK;
    for (uint32_t k = 0; k < field->count && status == CTAS_OK; k++) {
        bench_entry entry;
        heat_result results[WAYS] = {0};
        status = bench_enter(&entry, field, &k, 1, error);
        if (status == CTAS_OK) status = time_ways(&entry, results, error);
        if (status == CTAS_OK) note(&entry, results, &all);
        heat_close(&entry.race);
    }
    if (status != CTAS_OK) return status;
    puts("\nGeometric mean (and range):");
    bench_print("throttle's time over plain, where no limit helps", &all.cost);
    bench_print("speed-up of credits at full occupancy", &all.credits);
    return CTAS_OK;
}

ctas_status cli_bench_throttle(int argc, char **argv, ctas_error *error) {
    return bench_main(
        argc, argv,
        "Times each kernel plain, under its best static limit, under the throttle, which starts\n"
        "afresh in every run, and persistent at full occupancy without credits and with them.\n",
        run_throttle, error);
}
