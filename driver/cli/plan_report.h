/* What `ctas plan` prints. */
#ifndef CTAS_CLI_PLAN_REPORT_H
#define CTAS_CLI_PLAN_REPORT_H

#include "plan/advice.h"

#include <ctas/coalesce.h>

/* What the predictions rest on, and why kernels cannot share, on stderr. */
void cli_plan_notes(const plan_advice *advice);

void cli_plan_table(const plan_advice *advice, bool all);
ctas_status cli_plan_json(const plan_advice *advice, ctas_reach depends, ctas_error *error);

#endif
