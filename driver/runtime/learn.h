/* Takes a batch one run further on its way from plain launches to a settled plan. */
#ifndef CTAS_RUNTIME_LEARN_H
#define CTAS_RUNTIME_LEARN_H

#include "runtime/batch.h"

ctas_status learn_and_run(const lesson *now, ctas_runtime_report *report);

#endif
