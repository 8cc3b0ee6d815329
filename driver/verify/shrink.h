/* Makes a failing script as short and plain as it can, while it fails at the same port or rule. */
#ifndef CTAS_VERIFY_SHRINK_H
#define CTAS_VERIFY_SHRINK_H

#include "verify/script.h"

/* Replaces the script and its verdict. The work is bounded in cycles, so the result repeats. */
ctas_status verify_shrink(verify_script *script, const verify_design *design,
                          verify_verdict *verdict, ctas_error *error);

/* How many resets, accesses, launches, retires and samples it holds. */
size_t verify_count_events(const verify_script *script);

#endif
