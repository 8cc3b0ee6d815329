/* An output never replaces an input, nor another output. Each refusal is bad input. */
#ifndef CTAS_CLI_SPARE_H
#define CTAS_CLI_SPARE_H

#include <ctas/workload.h>

enum { CLI_MOST_OUTPUTS = 3 };

/* The files that a command will write. Any may be NULL. */
typedef struct {
    const char *paths[CLI_MOST_OUTPUTS];
} cli_outputs;

ctas_status cli_keep_apart(cli_outputs outputs, ctas_error *error);

/* `input` may be NULL, or no file at all, like the name of a preset. */
ctas_status cli_spare(cli_outputs outputs, const char *input, ctas_error *error);
ctas_status cli_spare_each(cli_outputs outputs, char *const *inputs, int count, ctas_error *error);

/* The files of its kernels, which a kernelslist.g names and the command line does not. */
ctas_status cli_spare_kernels(cli_outputs outputs, const ctas_workload *workload,
                              ctas_error *error);

/* What `ctas gpu capture` left in the folder. A GPU file or a plot may lie beside that. */
ctas_status cli_spare_capture(cli_outputs outputs, const char *folder, ctas_error *error);

#endif
