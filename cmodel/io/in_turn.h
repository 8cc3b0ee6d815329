#ifndef CTAS_IO_IN_TURN_H
#define CTAS_IO_IN_TURN_H

#include <ctas/workload.h>

/* The same kernels as ordinary launches, back to back on one stream. Free it before `whole`. NULL
   without memory. */
ctas_workload *ctas_workload_in_turn(const ctas_workload *whole);

#endif
