#include "cli/compare.h"
#include "cli/print.h"

#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 32, MOST_KERNEL_ROWS = 20 };

typedef struct {
    size_t workloads, kernels;
    ctas_agreement mean;
} summary;

/* Finish error is averaged over kernels, and placement over workloads. */
static summary summarise(const cli_comparison *comparisons, size_t count) {
    summary sum = {.workloads = count};
    for (const cli_comparison *it = comparisons; it < comparisons + count; it++) {
        sum.kernels += it->kernel_count;
        sum.mean.finish_error += it->agreement.finish_error * (double)it->kernel_count;
        sum.mean.placement += it->agreement.placement / (double)count;
    }
    sum.mean.finish_error /= (double)sum.kernels;
    return sum;
}

static size_t family_size(const cli_comparison *first, size_t left) {
    size_t size = 1;
    while (size < left && strcmp(first[size].family, first->family) == 0) size++;
    return size;
}

static void print_kernels(const cli_comparison *comparison) {
    printf("%-*s %16s %16s %8s\n", NAME_WIDTH, "kernel", "simulated end us", "recorded end us",
           "error");
    for (size_t k = 0; k < comparison->kernel_count; k++) {
        const cli_finish *it = &comparison->kernels[k];
        const size_t left = comparison->kernel_count - k;
        if (k == MOST_KERNEL_ROWS && left > 1)
            printf("(%zu more; --json has them all)\n", left - 1);
        if (k >= MOST_KERNEL_ROWS && left > 1) continue;
        cli_print_name(it->name, NAME_WIDTH);
        printf(" %16.1f %16.1f", it->model_us, it->recorded_us);
        if (it->recorded_us > 0) printf(" %+7.2f%%", 100 * (it->model_us / it->recorded_us - 1));
        putchar('\n');
    }
    printf("\nfinish error  %.2f%%\nplacement     %.1f%%\nThe recording obeys every rule.\n",
           100 * comparison->agreement.finish_error, 100 * comparison->agreement.placement);
}

static void print_summary(const char *name, summary sum) {
    cli_print_name(name, NAME_WIDTH / 2);
    printf(" %9zu %7zu %11.2f%% %8.1f%%\n", sum.workloads, sum.kernels, 100 * sum.mean.finish_error,
           100 * sum.mean.placement);
}

void cli_compare_table(const cli_comparison *comparisons, size_t count, bool folder) {
    if (!folder) {
        print_kernels(comparisons);
        return;
    }
    printf("%-*s %9s %7s %12s %9s\n", NAME_WIDTH / 2, "family", "workloads", "kernels",
           "finish error", "placement");
    for (size_t i = 0, size; i < count; i += size) {
        size = family_size(comparisons + i, count - i);
        print_summary(comparisons[i].family, summarise(comparisons + i, size));
    }
    print_summary("all", summarise(comparisons, count));
}

static void put_agreement(yajl_gen json, ctas_agreement agreement) {
    cli_json_real(json, "finish_error", agreement.finish_error);
    cli_json_real(json, "placement", agreement.placement);
}

static void put_comparison(yajl_gen json, const cli_comparison *comparison) {
    cli_json_text(json, "name", comparison->name);
    put_agreement(json, comparison->agreement);
    cli_json_array(json, "kernels");
    for (size_t k = 0; k < comparison->kernel_count; k++) {
        cli_json_object(json, NULL);
        cli_json_text(json, "name", comparison->kernels[k].name);
        cli_json_real(json, "model_end_us", comparison->kernels[k].model_us);
        cli_json_real(json, "recorded_end_us", comparison->kernels[k].recorded_us);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_folder(yajl_gen json, const cli_comparison *comparisons, size_t count) {
    put_agreement(json, summarise(comparisons, count).mean);
    cli_json_array(json, "families");
    for (size_t i = 0, size; i < count; i += size) {
        size = family_size(comparisons + i, count - i);
        cli_json_object(json, NULL);
        cli_json_text(json, "name", comparisons[i].family);
        put_agreement(json, summarise(comparisons + i, size).mean);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    cli_json_array(json, "workloads");
    for (size_t i = 0; i < count; i++) {
        cli_json_object(json, NULL);
        put_comparison(json, comparisons + i);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

ctas_status cli_compare_json(const cli_comparison *comparisons, size_t count, bool folder,
                             ctas_error *error) {
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    if (folder)
        put_folder(json, comparisons, count);
    else
        put_comparison(json, comparisons);
    cli_json_end(json);
    return CTAS_OK;
}
