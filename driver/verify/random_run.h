/* One seed on one design: random inputs, then a drain. */
#ifndef CTAS_VERIFY_RANDOM_RUN_H
#define CTAS_VERIFY_RANDOM_RUN_H

#include "verify/script.h"

/* Leaves room in a script for the drain. */
enum { VERIFY_MOST_CYCLES = 10000000 };

typedef struct {
    const verify_design *design;
    uint32_t seed;
    uint32_t cycles; /* before the drain */
} verify_run;

typedef struct {
    uint64_t cycles, ctas, kernels; /* clocked, taken and finished; kept up to date throughout */
    verify_verdict verdict;
} verify_outcome;

/* A failed verdict is an outcome, and no error. It adds to `coverage`, unless that is NULL. */
ctas_status verify_random_run(const verify_run *run, verify_outcome *outcome,
                              verify_coverage *coverage, ctas_error *error);

/* Repeats a run that failed, and keeps its inputs. The caller frees the script, even on failure. */
ctas_status verify_record_run(const verify_run *run, const verify_verdict *failure,
                              verify_script *script, ctas_error *error);

#endif
