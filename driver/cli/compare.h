/* What `ctas compare` finds, and the ways to show it. */
#ifndef CTAS_CLI_COMPARE_H
#define CTAS_CLI_COMPARE_H

#include "cli/setup.h"

#include <ctas/recording.h>

typedef struct {
    char *name;
    double model_us, recorded_us; /* when its last CTA ends */
} cli_finish;

/* One workload against its recording. */
typedef struct {
    char *name;
    char *family; /* the name without a final number: "room_07" is of "room" */
    ctas_agreement agreement;
    size_t kernel_count;
    cli_finish *kernels;
} cli_comparison;

/* Comparisons of one family must be adjacent. A single one is shown kernel by kernel. */
void cli_compare_table(const cli_comparison *comparisons, size_t count, bool folder);
ctas_status cli_compare_json(const cli_comparison *comparisons, size_t count, bool folder,
                             ctas_error *error);

/* Predicted against measured finish times, as SVG. */
ctas_status cli_compare_plot(const cli_comparison *comparisons, size_t count, const char *path,
                             ctas_error *error);

/* The whole command, for a folder from `ctas gpu capture --held-out`. `plot_path` may be NULL. */
ctas_status cli_compare_heldout(const char *folder, const cli_setup *setup, const char *plot_path,
                                bool json, ctas_error *error);

#endif
