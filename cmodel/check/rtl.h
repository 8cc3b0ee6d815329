/* The parts of ctas_rtl_open and of lockstep, for a bench that needs them one by one. */
#ifndef CTAS_CHECK_RTL_H
#define CTAS_CHECK_RTL_H

#include "check/rtl_library.h"

/* Random bits, and the same in every run. */
enum { CTAS_RTL_USUAL_NOISE = 2 };

/* The library stays loaded for the life of the process. */
ctas_status ctas_rtl_load(const ctas_rtl_library **entry, const char *library, ctas_error *error);

/* Fails with "PORT: model X, rtl Y" for the first port that differs. */
ctas_status ctas_rtl_compare(const ctas_outputs *model, const ctas_outputs *rtl, ctas_error *error);

#endif
