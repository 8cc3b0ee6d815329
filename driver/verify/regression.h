/* Many runs, side by side. Each has a process of its own, so a design need not be thread-safe, and
   one that crashes fails one run. The results do not depend on how many run at once. */
#ifndef CTAS_VERIFY_REGRESSION_H
#define CTAS_VERIFY_REGRESSION_H

#include "verify/random_run.h"

#include <stdio.h>

typedef struct {
    verify_run run;
    uint64_t cycles, ctas, kernels;
    double seconds;          /* of CPU time */
    verify_verdict *failure; /* NULL if it passed */
    bool crashed;
    char *replay; /* the file that repeats the failure, or NULL */
} verify_result;

typedef struct {
    verify_result *results; /* the caller fills in each `run`, and zeroes the rest */
    size_t count;
    uint32_t jobs;
    bool fail_fast;            /* `count` is cut to end with the first run that fails */
    verify_coverage *coverage; /* to add every run's to, or NULL */
    FILE *progress;            /* a terminal, or NULL */
} verify_regression;

ctas_status verify_regression_run(verify_regression *regression, ctas_error *error);
void verify_regression_free(verify_regression *regression);

/* Sums over the runs of one design, or over all if it is NULL. */
typedef struct {
    uint64_t runs, failures, cycles, ctas, kernels;
    uint64_t mismatches; /* the failures in which the model and the RTL differ */
    double seconds;
} verify_totals;
verify_totals verify_regression_sum(const verify_regression *regression,
                                    const verify_design *design);

#endif
