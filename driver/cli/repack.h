/* The repacker, for the commands that use it. */
#ifndef CTAS_CLI_REPACK_H
#define CTAS_CLI_REPACK_H

#include "repack/repack.h"

/* Loads it. `*library` is NULL on failure. */
ctas_status cli_repacker(const ctas_repack_library **library, ctas_error *error);

#endif
