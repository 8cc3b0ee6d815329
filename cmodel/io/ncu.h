/* The launches in a Nsight Compute CSV export, one at a time. The raw page, with a row for each
   launch, and the details page, with a row for each metric, look the same from here. */
#ifndef CTAS_IO_NCU_H
#define CTAS_IO_NCU_H

#include "io/input.h"

#include <stdbool.h>

/* Valid during the call that gets it. */
typedef struct ctas_ncu_launch ctas_ncu_launch;

typedef ctas_status (*ctas_ncu_fn)(void *user, const ctas_ncu_launch *launch, ctas_error *error);

/* Skips whatever the profiled program printed before the table. A failure of `take` ends the read,
   and gets the launch's file and line before its message. A file without launches is bad input. */
ctas_status ctas_ncu_read(ctas_input *input, ctas_ncu_fn take, void *user, ctas_error *error);

/* A column, such as "Kernel Name" (which every launch has), or a metric as it is written. NULL if
   there is none. */
const char *ctas_ncu_text(const ctas_ncu_launch *launch, const char *name);

/* A metric's value in `unit`, which has no prefix: "byte", "byte/s", "s", "%" and so on. False if
   no metric has that name, that kind of unit and a number. With a NULL unit any will do. */
bool ctas_ncu_number(const ctas_ncu_launch *launch, const char *name, const char *unit,
                     double *value);

#endif
