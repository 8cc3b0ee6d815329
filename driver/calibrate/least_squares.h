/* Nonlinear least squares by cminpack, which loads at run time. */
#ifndef CTAS_CALIBRATE_LEAST_SQUARES_H
#define CTAS_CALIBRATE_LEAST_SQUARES_H

#include <ctas/error.h>
#include <stddef.h>

typedef int minpack_function(void *user, int m, int n, const double *x, double *residuals,
                             int flag);

typedef struct {
    void *library;
    int (*lmdif)(minpack_function *, void *, int m, int n, double *x, double *fvec, double ftol,
                 double xtol, double gtol, int maxfev, double epsfcn, double *diag, int mode,
                 double factor, int nprint, int *nfev, double *fjac, int ldfjac, int *ipvt,
                 double *qtf, double *wa1, double *wa2, double *wa3, double *wa4);
} minpack;

/* CTAS_UNAVAILABLE without the library. */
ctas_status minpack_open(minpack *solver, ctas_error *error);
void minpack_close(minpack *solver);

enum { FIT_MOST_UNKNOWNS = 64 };

/* A positive figure to be found. It is fitted as a logarithm, and pulled gently toward `guess`, so
   that it stays sensible where the data say nothing about it. */
typedef struct {
    double *value; /* holds the start, and gets the result */
    double guess;
    double pull;   /* the residual for being e times off the guess */
    double thrift; /* a further residual, in proportion to the value: this much at the guess */
} fit_unknown;

typedef struct {
    fit_unknown unknowns[FIT_MOST_UNKNOWNS];
    size_t unknown_count;
    size_t residual_count;
    void (*residuals)(void *user, double *residuals); /* with the values in place */
    void *user;
    double cost; /* afterwards: the sum of squares, pulls included */
} fit_problem;

/* An unknown that starts at its guess. */
void fit_add(fit_problem *problem, double *value, double guess, double pull);

ctas_status fit_solve(const minpack *solver, fit_problem *problem, ctas_error *error);

#endif
