#include "cli/plan_report.h"

#include "cli/cli.h"
#include "cli/plan_coalescing.h"
#include "cli/print.h"
#include "plan/model.h"

#include <string.h>

enum { MOST_ROWS = 20, WIDEST_NAME = 40, WIDEST_PLAN = 100 };

static const ctas_kernel *kernel_at(const plan_advice *advice, size_t position) {
    return ctas_workload_kernel(advice->batches.workload, position);
}

static size_t kernel_count(const plan_advice *advice) {
    return ctas_workload_size(advice->batches.workload);
}

/* Negative for a kernel that has only a duration. */
static double intensity_of(const plan_advice *advice, size_t position) {
    const plan_kernel *kernel = &advice->kernels[position];
    if (kernel->intensity == 0 && kernel_at(advice, position)->cta_us_count > 0) return -1;
    return plan_intensity(advice->batches.gpu, kernel);
}

static plan_method method_of(const ctas_choice *choice) {
    plan_method method = PLAN_PLAIN;
    while (strcmp(plan_method_name(method), choice->method) != 0) method++;
    return method;
}

/* The first choice's plan for one batch. */
static const char *batch_plan(const plan_advice *advice, size_t batch) {
    const ctas_choice *best = &advice->ranking->choices[0];
    if (advice->batches.count == 1) return best->text;
    const char *text = advice->picks[batch][method_of(best)].text;
    return text != NULL ? text : "plain";
}

void cli_plan_notes(const plan_advice *advice) {
    const size_t count = kernel_count(advice);
    bool traced = false, fixed = false, clustered = false;
    for (size_t k = 0; k < count; k++) {
        traced |= advice->kernels[k].traced;
        fixed |= !advice->kernels[k].traced && kernel_at(advice, k)->cta_us_count > 0;
        clustered |= kernel_at(advice, k)->cluster > 1;
    }
    if (count > 1 && ctas_workload_streams(advice->batches.workload) == 1)
        cli_say("all %zu kernels are on one stream, so each waits for the one before and none can "
                "share the GPU. %s",
                count,
                traced ? "Give the traces of independent jobs together, or launch independent "
                         "kernels on different streams"
                       : "Give independent kernels different values of \"stream\"");
    else if (count > 1 && advice->batches.count == count)
        cli_say("no two kernels can be run as a batch: stream order, \"after\"%s launch times keep "
                "them apart",
                clustered ? ", clusters or" : " or");
    if (traced)
        cli_say("a trace has no bytes or arithmetic, so gains from caches or unlike needs do not "
                "show; for those, calibrate the kernels (docs/contention.md)");
    if (fixed)
        cli_say("kernels given as cta_us take as long whatever runs beside them, which flatters "
                "sharing; \"work\" and \"profile\" feel contention");
    if (!advice->simulated)
        cli_say("there are too many CTAs to simulate quickly, so all times are the planner's "
                "estimates");
}

static void print_kernels(const plan_advice *advice, size_t most) {
    const size_t count = kernel_count(advice), shown = count < most ? count : most;
    int width = (int)strlen("kernel");
    for (size_t k = 0; k < shown; k++) {
        const int own = cli_name_width(advice->kernels[k].name);
        if (own > width) width = own < WIDEST_NAME ? own : WIDEST_NAME;
    }
    printf("%5s  %-*s %10s %10s %14s\n", "", width, "kernel", "blocks", "alone us",
           "mix intensity");
    for (size_t k = 0; k < shown; k++) {
        const plan_kernel *kernel = &advice->kernels[k];
        printf("%5zu  ", k);
        cli_print_name(kernel->name, width);
        printf(" %10u %10.1f ", kernel->blocks, kernel->plain_us);
        const double intensity = intensity_of(advice, k);
        if (intensity < 0)
            printf("%14s\n", "unknown");
        else
            printf("%14.1f%s\n", intensity, kernel->intensity > 0 ? "  counted" : "");
    }
    if (shown < count) printf("%5s  and %zu more; --all lists them\n", "", count - shown);
}

static void print_plan(const char *text, bool whole) {
    const bool cut = !whole && strlen(text) > WIDEST_PLAN;
    printf("%.*s%s\n", cut ? WIDEST_PLAN - 3 : (int)strlen(text), text, cut ? "..." : "");
}

static void print_ranking(const plan_advice *advice, bool all) {
    printf("\n%12s %9s  %s\n", "predicted us", "speed-up", "plan");
    bool seen[PLAN_METHOD_COUNT] = {false};
    for (size_t i = 0; i < advice->ranking->count; i++) {
        const ctas_choice *choice = &advice->ranking->choices[i];
        if (seen[method_of(choice)] && !all) continue;
        seen[method_of(choice)] = true;
        printf("%12.1f %9.2f  ", choice->predicted_us, advice->plain_us / choice->predicted_us);
        print_plan(choice->text, all);
    }
}

static void print_batches(const plan_advice *advice, size_t most, bool all) {
    const plan_batches *batches = &advice->batches;
    printf("\nOf its %zu batches, these change. A plan numbers its batch's kernels from 0.\n",
           batches->count);
    size_t changed = 0;
    for (size_t b = 0; b < batches->count; b++) {
        const char *text = batch_plan(advice, b);
        if (strcmp(text, "plain") == 0 || changed++ >= most) continue;
        fputs(batches->starts[b + 1] - batches->starts[b] > 1 ? "  kernels" : "  kernel", stdout);
        for (uint32_t i = batches->starts[b]; i < batches->starts[b + 1]; i++)
            printf(" %u", batches->order[i]);
        fputs(": ", stdout);
        print_plan(text, all);
    }
    if (changed > most) printf("  and %zu more; --all lists them\n", changed - most);
}

void cli_plan_table(const plan_advice *advice, bool all) {
    const ctas_choice *best = &advice->ranking->choices[0];
    const size_t most = all ? SIZE_MAX : MOST_ROWS;
    print_kernels(advice, most);
    print_ranking(advice, all);
    if (!plan_advises_change(advice)) {
        printf("\nLeave it alone: as written it takes %.1f us on %s, and no plan is clearly "
               "quicker.\n",
               advice->written_us, advice->batches.gpu->name);
        return;
    }
    printf("\nUse %s: %.2f times as fast as the %.1f us that it takes on %s as written.\n",
           best->method, advice->written_us / best->predicted_us, advice->written_us,
           advice->batches.gpu->name);
    if (advice->batches.count > 1 && method_of(best) != PLAN_PLAIN)
        print_batches(advice, most, all);
}

static void json_kernels(yajl_gen json, const plan_advice *advice) {
    cli_json_array(json, "kernels");
    for (size_t k = 0; k < kernel_count(advice); k++) {
        const plan_kernel *kernel = &advice->kernels[k];
        cli_json_object(json, NULL);
        cli_json_text(json, "name", kernel->name);
        cli_json_whole(json, "ctas", kernel->blocks);
        cli_json_real(json, "alone_us", kernel->plain_us);
        if (intensity_of(advice, k) >= 0) {
            cli_json_real(json, "intensity", intensity_of(advice, k));
            cli_json_text(json, "intensity_from", kernel->intensity > 0 ? "ncu" : "model");
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void json_plans(yajl_gen json, const plan_advice *advice) {
    cli_json_array(json, "plans");
    for (size_t i = 0; i < advice->ranking->count; i++) {
        const ctas_choice *choice = &advice->ranking->choices[i];
        cli_json_object(json, NULL);
        cli_json_text(json, "method", choice->method);
        cli_json_text(json, "plan", choice->text);
        cli_json_real(json, "predicted_us", choice->predicted_us);
        cli_json_real(json, "speedup", advice->plain_us / choice->predicted_us);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void json_batches(yajl_gen json, const plan_advice *advice) {
    const plan_batches *batches = &advice->batches;
    cli_json_array(json, "batches");
    for (size_t b = 0; b < batches->count; b++) {
        cli_json_object(json, NULL);
        cli_json_array(json, "kernels");
        for (uint32_t i = batches->starts[b]; i < batches->starts[b + 1]; i++)
            cli_json_whole(json, NULL, batches->order[i]);
        yajl_gen_array_close(json);
        cli_json_text(json, "plan", batch_plan(advice, b));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

ctas_status cli_plan_json(const plan_advice *advice, ctas_reach depends, ctas_error *error) {
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    cli_json_text(json, "advice",
                  plan_advises_change(advice) ? advice->ranking->choices[0].method
                                              : "leave it alone");
    cli_json_real(json, "as_written_us", advice->written_us);
    cli_json_real(json, "plain_us", advice->plain_us);
    cli_json_object(json, "gpu");
    cli_json_text(json, "name", advice->batches.gpu->name);
    cli_json_whole(json, "sms", advice->batches.gpu->sms);
    yajl_gen_map_close(json);
    json_plans(json, advice);
    json_kernels(json, advice);
    json_batches(json, advice);
    cli_coalescing_json(json, advice, depends);
    cli_json_end(json);
    return CTAS_OK;
}
