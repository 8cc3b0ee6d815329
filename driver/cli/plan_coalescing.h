/* What `ctas plan` says of coalescing a workload's kernels into one launch. */
#ifndef CTAS_CLI_PLAN_COALESCING_H
#define CTAS_CLI_PLAN_COALESCING_H

#include "plan/advice.h"

#include <ctas/coalesce.h>
#include <yajl/yajl_gen.h>

/* The value of --depends. */
ctas_status cli_coalescing_reach(const char *text, ctas_reach *reach, ctas_error *error);

/* Both write nothing unless the workload is of 2 to 64 small kernels. `reach` is that of every
   dependence, by stream order or "after". */
void cli_coalescing_table(const plan_advice *advice, ctas_reach reach);
void cli_coalescing_json(yajl_gen json, const plan_advice *advice, ctas_reach reach);

#endif
