/* Chooses which plan to time next. The model errs alike on plans that are alike, so the logarithm
   of its error is taken to be a Gaussian process over the plans, and the next trial is the one with
   the greatest expected improvement. A plan that disappoints takes its neighbours down with it. */
#include "plan/model.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HEARD = 16 };

/* Standard deviations of the logarithm. */
static const double timing_noise = 0.01;
static const double error_alone = 0.04;
static const double error_shared = 0.08;
static const double error_of_sharing = 0.05;
static const double error_of_weight = 0.4; /* of the rival's */

/* A trial has to promise this part of the best time so far. */
static const double least_promise = 0.002;

/* How a plan runs one kernel. */
typedef struct {
    int family;                            /* plans of different families have nothing in common */
    double limit, partner_limit, carveout; /* logarithms */
    double rank;                           /* 1 for the older of a pair, and -1 for the younger */
    double error;
    bool shares;
} treatment;

static void describe(const plan_batch *batch, const plan *it, treatment *kernels) {
    const bool by_hardware = plan_by_hardware(it->method);
    for (const plan_step *step = it->steps; step < it->steps + it->step_count; step++) {
        if (step->helpers != 0 || step->first != 0) continue;
        treatment *own = &kernels[step->kernel];
        *own = (treatment){.family = 2 * (int)it->method, .shares = by_hardware};
        if (step->limit == 0 && !by_hardware) continue;
        /* A profile that fits its own runs badly predicts others no better. */
        const double misfit = batch->kernels[step->kernel].profile.fit_error;
        own->error = hypot(by_hardware ? error_shared : error_alone, misfit / 2);
        own->limit = log(step->limit != 0 ? step->limit : step->blocks);
        own->carveout = log(2 + step->carveout);
        own->rank = by_hardware && step == it->steps;
        if (by_hardware || step->stream == 0) continue;
        treatment *older = &kernels[step[-1].kernel];
        own->family = older->family = own->family + 1;
        own->error = older->error = hypot(error_shared, hypot(own->error, older->error) / 2);
        own->partner_limit = older->limit;
        older->partner_limit = own->limit;
        own->shares = older->shares = true;
        older->rank = 1;
        own->rank = -1;
    }
}

static double squared(double x) {
    return x * x;
}

static double covariance(const treatment *a, const treatment *b, size_t kernels) {
    double sum = 0;
    for (size_t k = 0; k < kernels; k++) {
        /* Whether two kernels get on at all shows in any plan that has them share. */
        if (a[k].shares && b[k].shares) sum += squared(error_of_sharing);
        if (a[k].family != b[k].family) continue;
        const double distance = squared((a[k].limit - b[k].limit) / 0.6) +
                                squared((a[k].partner_limit - b[k].partner_limit) / 0.6) +
                                squared((a[k].rank - b[k].rank) / 2) +
                                squared((a[k].carveout - b[k].carveout) / 2);
        sum += a[k].error * b[k].error * (0.3 + 0.7 * exp(-distance / 2));
    }
    return sum / (double)kernels;
}

/* What is believed of one plan's time. */
typedef struct {
    const treatment *kernels;
    double dispute;              /* the logarithm of the rival's prediction over the model's */
    double mean, variance;       /* of the logarithm */
    double loadings[MOST_HEARD]; /* its row of the Cholesky factor of the trials' covariance */
} belief;

static double prior_covariance(const belief *a, const belief *b, size_t kernels) {
    return covariance(a->kernels, b->kernels, kernels) +
           squared(error_of_weight) * a->dispute * b->dispute;
}

static void hear(belief *all, size_t plans, size_t kernels, size_t timed, double us, size_t heard) {
    const belief source = all[timed];
    const double deviation = sqrt(source.variance + squared(timing_noise));
    for (belief *it = all; it < all + plans; it++) {
        double shared = prior_covariance(it, &source, kernels);
        for (size_t i = 0; i < heard; i++) shared -= it->loadings[i] * source.loadings[i];
        it->loadings[heard] = shared / deviation;
        it->mean += it->loadings[heard] * (log(us) - source.mean) / deviation;
        it->variance = fmax(it->variance - squared(it->loadings[heard]), 0);
    }
}

static double expected_gain(const belief *it, double best_us) {
    const double deviation = sqrt(it->variance) + 1e-9;
    const double z = (log(best_us) - it->mean) / deviation;
    return deviation * (z * erfc(-z / M_SQRT2) / 2 + exp(-z * z / 2) / sqrt(2 * M_PI));
}

static size_t choose(const plan_batch *batch, const plan_list *list, const double *measured_us,
                     belief *beliefs) {
    double scale = 1, best_us = INFINITY;
    for (size_t i = 0; i < list->count; i++) {
        const plan *it = &list->plans[i];
        if (it->method != PLAN_PLAIN) continue;
        best_us = measured_us[i] > 0 ? measured_us[i] : it->predicted_us;
        scale = best_us / it->predicted_us;
    }
    for (size_t i = 0; i < list->count; i++) {
        const plan *it = &list->plans[i];
        beliefs[i].dispute = it->rival_us > 0 ? log(it->rival_us / it->predicted_us) : 0;
        beliefs[i].mean = log(scale * it->predicted_us) + plan_rival_weight * beliefs[i].dispute;
        beliefs[i].variance = prior_covariance(&beliefs[i], &beliefs[i], batch->count);
    }
    for (size_t i = 0, heard = 0; i < list->count; i++) {
        if (measured_us[i] <= 0) continue;
        best_us = fmin(best_us, measured_us[i]);
        if (heard < MOST_HEARD)
            hear(beliefs, list->count, batch->count, i, measured_us[i], heard++);
    }
    size_t next = list->count;
    double promise = least_promise;
    for (size_t i = 0; i < list->count; i++) {
        if (measured_us[i] > 0 || list->plans[i].method == PLAN_PLAIN) continue;
        const double gain = expected_gain(&beliefs[i], best_us);
        if (gain <= promise) continue;
        promise = gain;
        next = i;
    }
    return next;
}

size_t plan_next_trial(const plan_batch *batch, const plan_list *list, const double *measured_us) {
    if (list->count == 0) return 0;
    belief *beliefs = calloc(list->count, sizeof *beliefs);
    treatment *treatments = calloc(list->count * batch->count, sizeof *treatments);
    size_t next = list->count;
    if (beliefs != NULL && treatments != NULL) {
        for (size_t i = 0; i < list->count; i++) {
            describe(batch, &list->plans[i], treatments + i * batch->count);
            beliefs[i].kernels = treatments + i * batch->count;
        }
        next = choose(batch, list, measured_us, beliefs);
    }
    free(beliefs);
    free(treatments);
    return next;
}
