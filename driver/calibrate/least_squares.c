#include "calibrate/least_squares.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 60 };

/* No figure strays more than e^this from its guess, which keeps every one finite. */
static const double farthest = 12;

ctas_status minpack_open(minpack *solver, ctas_error *error) {
    *solver = (minpack){.library = dlopen("libcminpack.so.1", RTLD_NOW | RTLD_LOCAL)};
    void *symbol = solver->library != NULL ? dlsym(solver->library, "lmdif") : NULL;
    if (symbol == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "fitting needs cminpack (on Debian, apt-get install libcminpack1): %s",
                         dlerror());
    memcpy((void *)&solver->lmdif, (void *)&symbol, sizeof symbol);
    return CTAS_OK;
}

void minpack_close(minpack *solver) {
    if (solver->library != NULL) dlclose(solver->library);
}

void fit_add(fit_problem *problem, double *value, double guess, double pull) {
    *value = guess;
    problem->unknowns[problem->unknown_count++] = (fit_unknown){value, guess, pull, 0};
}

/* x is the logarithm of value over guess, plus this: MINPACK steps in proportion to x, so it must
   keep clear of 0. */
static const double offset = 20;

static int evaluate(void *user, int m, int n, const double *x, double *residuals, int flag) {
    (void)m, (void)flag;
    const fit_problem *problem = user;
    for (int i = 0; i < n; i++) {
        const fit_unknown *unknown = &problem->unknowns[i];
        *unknown->value = unknown->guess * exp(fmin(fmax(x[i] - offset, -farthest), farthest));
        residuals[i] = unknown->pull * (x[i] - offset);
        residuals[n + i] = unknown->thrift * *unknown->value / unknown->guess;
    }
    problem->residuals(problem->user, residuals + 2 * (size_t)n);
    return 0;
}

ctas_status fit_solve(const minpack *solver, fit_problem *problem, ctas_error *error) {
    const size_t n = problem->unknown_count, m = 2 * n + problem->residual_count;
    double *residuals = calloc(m * (n + 2), sizeof *residuals);
    if (residuals == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    double x[FIT_MOST_UNKNOWNS], scale[FIT_MOST_UNKNOWNS], work[4][FIT_MOST_UNKNOWNS];
    int pivots[FIT_MOST_UNKNOWNS], evaluations = 0;
    for (size_t i = 0; i < n; i++) {
        x[i] = offset + log(*problem->unknowns[i].value / problem->unknowns[i].guess);
        scale[i] = 1;
    }
    /* Differences over about 0.2% of a figure, and a first step of at most a factor of e or so. */
    solver->lmdif(evaluate, problem, (int)m, (int)n, x, residuals, 1e-4, 1e-6, 0,
                  MOST_ITERATIONS * ((int)n + 1), 1e-8, scale, 2, 0.02, 0, &evaluations,
                  residuals + 2 * m, (int)m, pivots, work[0], work[1], work[2], work[3],
                  residuals + m);
    evaluate(problem, (int)m, (int)n, x, residuals, 0);
    problem->cost = 0;
    for (size_t i = 0; i < m; i++) problem->cost += residuals[i] * residuals[i];
    free(residuals);
    return CTAS_OK;
}
