/* What the commands under `ctas gpu` share. */
#ifndef CTAS_CLI_GPU_H
#define CTAS_CLI_GPU_H

#include "cli/cli.h"
#include "gpu/device.h"

ctas_status cli_gpu_capture(int argc, char **argv, ctas_error *error);
ctas_status cli_gpu_random(int argc, char **argv, ctas_error *error);
ctas_status cli_gpu_check(int argc, char **argv, ctas_error *error);

typedef ctas_status (*cli_gpu_fn)(const gpu_device *device, const char *ptx, const void *user,
                                  ctas_error *error);

/* Calls `action` with the first visible GPU open and the probe kernels read. */
ctas_status cli_on_first_gpu(cli_gpu_fn action, const void *user, ctas_error *error);

/* For gpu_notes. */
void cli_say_note(void *user, const char *sentence);

#endif
