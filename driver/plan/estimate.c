#include "plan/estimate.h"

#include "plan/steady.h"

#include <math.h>
#include <stdlib.h>

enum { WAVES = 3, THIN_SMS = 8, MOST_FIGURES = 10, MOST_ROUNDS = 60 };

static const double pull = 0.02;        /* the cost of a figure that is e times off its guess */
static const double cache_cliff = 1.07; /* fewer CTAs that are so much faster show a cache */
static const double usual_loaded_ns = 500;

static ctas_occupancy need_of(const ctas_gpu *gpu, const plan_kernel *kernel) {
    ctas_occupancy need;
    ctas_error unused; /* the kernel has run, so it fits */
    ctas_occupancy_of(gpu, &kernel->shape, &need, &unused);
    return need;
}

/* Whole waves, so that no SM ends with a part of one. */
static size_t add_probe(plan_probe *to, const plan_kernel *kernel, probe_kind kind, uint32_t limit,
                        uint32_t sms) {
    const uint32_t waves = kernel->blocks / (limit * sms);
    *to = (plan_probe){kind, limit, sms, (waves < WAVES ? waves : WAVES) * limit * sms, 0, -1};
    return waves > 0;
}

size_t plan_probes_for(const ctas_gpu *gpu, const plan_kernel *kernel, plan_probe *probes) {
    probes[0] = (plan_probe){PROBE_SLICE, 0, gpu->sms, plan_slice_blocks(gpu, kernel), 0, -1};
    size_t count = 1;
    uint32_t full = need_of(gpu, kernel).ctas_per_sm;
    if (full > kernel->blocks / gpu->sms) full = kernel->blocks / gpu->sms;
    if (full == 0) return count;
    for (uint32_t limit = full; limit > 0 && count + 3 < PLAN_MOST_PROBES; limit -= (limit + 2) / 3)
        count += add_probe(probes + count, kernel, PROBE_WHOLE, limit, gpu->sms);
    if (gpu->sms < 2 * THIN_SMS) return count;
    count += add_probe(probes + count, kernel, PROBE_THIN, full, THIN_SMS);
    if (full > 1) count += add_probe(probes + count, kernel, PROBE_THIN, 1, THIN_SMS);
    return count +
           add_probe(probes + count, kernel, PROBE_BALLAST, (full + 1) / 2, gpu->sms / 4 * 2);
}

typedef struct {
    double *value;
    double guess, pull;
} figure;

typedef struct {
    const ctas_gpu *gpu;
    const plan_probe *probes;
    size_t probe_count;
    uint32_t carveout_bytes;
    ctas_profile *profile;
    figure figures[MOST_FIGURES];
    size_t figure_count;
    steady_model model;
} estimator;

static void add_figure(estimator *self, double *value, double guess, double strength) {
    *value = guess;
    self->figures[self->figure_count++] = (figure){value, guess, strength};
}

static bool is_rate(const plan_probe *probe) {
    return (probe->kind == PROBE_WHOLE || probe->kind == PROBE_THIN) && probe->us > 0;
}

static double misfit(estimator *self, size_t *rates) {
    double sum = 0;
    *rates = 0;
    for (const plan_probe *it = self->probes; it < self->probes + self->probe_count; it++) {
        if (!is_rate(it)) continue;
        const steady_run run = {{self->profile},
                                {it->limit},
                                it->sms,
                                steady_gpcs(self->gpu, it->sms),
                                self->carveout_bytes};
        double predicted[2];
        steady_rates(&self->model, self->gpu, &run, predicted);
        sum += pow(log(predicted[0] * it->us / it->blocks), 2);
        ++*rates;
    }
    return sum;
}

static double cost(estimator *self) {
    size_t rates;
    double sum = misfit(self, &rates);
    for (const figure *it = self->figures; it < self->figures + self->figure_count; it++)
        sum += pow(it->pull * log(*it->value / it->guess), 2);
    return sum;
}

/* A compass search over the figures' logarithms, each with a step of its own. */
static void search(estimator *self) {
    double steps[MOST_FIGURES] = {0}, least = cost(self), largest = 1;
    for (size_t i = 0; i < self->figure_count; i++) steps[i] = 0.4;
    for (int round = 0; round < MOST_ROUNDS && largest > 0.02; round++) {
        largest = 0;
        for (size_t i = 0; i < self->figure_count; i++) {
            double *value = self->figures[i].value;
            const double before = *value;
            *value *= exp(steps[i]);
            const double tried = cost(self);
            if (tried >= least) *value = before;
            steps[i] *= tried < least ? 1.5 : -0.6;
            least = fmin(least, tried);
            largest = fmax(largest, fabs(steps[i]));
        }
    }
}

/* The least times for a block that the probes saw. */
typedef struct {
    double alone_us, sm_us, chip_us, fullest_us;
    uint32_t best_limit;
    double dram_us; /* negative if unknown */
} extremes;

static extremes extremes_of(const plan_probe *probes, size_t count) {
    extremes seen = {INFINITY, INFINITY, INFINITY, 0, 0, -1};
    for (const plan_probe *it = probes; it < probes + count; it++) {
        const double us = it->us / it->blocks;
        if (it->kind == PROBE_BALLAST && it->dram_part >= 0) seen.dram_us = it->dram_part * us;
        if (!is_rate(it)) continue;
        seen.alone_us = fmin(seen.alone_us, us * it->limit * it->sms);
        seen.sm_us = fmin(seen.sm_us, us * it->sms);
        if (it->kind != PROBE_WHOLE) continue;
        if (seen.fullest_us == 0) seen.fullest_us = us;
        if (us < seen.chip_us) seen.best_limit = it->limit;
        seen.chip_us = fmin(seen.chip_us, us);
    }
    return seen;
}

/* The ballast tells DRAM's share to within some percent of the whole, however small the share. */
static void add_figures(estimator *self, const extremes *seen) {
    const ctas_gpu *gpu = self->gpu;
    ctas_profile *p = self->profile;
    const double most_bytes = seen->chip_us * 1000 * gpu->dram_gbps;
    const double share =
        seen->dram_us < 0 ? 0.3 : fmin(fmax(seen->dram_us / seen->chip_us, 0.01), 1);
    const double trips = (0.05 + 0.5 * share) * seen->alone_us * 1000 / gpu->dram_latency_ns;
    add_figure(self, &p->dram_bytes, share * most_bytes,
               seen->dram_us < 0 ? pull : 0.1 + 0.5 * share);
    add_figure(self, &p->issue_us, 0.7 * seen->sm_us, pull);
    add_figure(self, &p->latency_us, 0.3 * seen->alone_us, pull);
    add_figure(self, &p->issue_wait_us, 0.05 * seen->alone_us, pull);
    add_figure(self, &p->trips, trips, pull);
    add_figure(self, &p->l2_bytes, 1.1 * share * most_bytes, pull);
    p->loaded_ns = usual_loaded_ns;
    p->l1_set = p->l2_set = ceil(p->shape.threads / 32.0) * gpu->warp_bytes_in_flight;
    if (seen->fullest_us < cache_cliff * seen->chip_us) return;
    p->l2_set *= 2;
    add_figure(self, &p->l1_set,
               (double)(gpu->l1_bytes - self->carveout_bytes) / (seen->best_limit + 0.5), 5 * pull);
    add_figure(self, &p->reread_bytes, 3 * most_bytes, pull);
    add_figure(self, &p->reread_trips, trips, pull);
    add_figure(self, &p->cliff, 2, 5 * pull);
}

bool plan_estimate(const ctas_gpu *gpu, const plan_probe *probes, size_t count,
                   plan_kernel *kernel) {
    ctas_profile *profile = &kernel->profile;
    *profile = (ctas_profile){.ctas = kernel->blocks, .shape = kernel->shape, .cliff = 2};
    const extremes seen = extremes_of(probes, count);
    if (seen.best_limit == 0) { /* the grid is too small to show more than its time */
        profile->latency_us = kernel->plain_us;
        return true;
    }
    estimator *self = calloc(1, sizeof *self);
    if (self == NULL) return false;
    self->gpu = gpu;
    self->probes = probes;
    self->probe_count = count;
    self->carveout_bytes = need_of(gpu, kernel).carveout_bytes;
    self->profile = profile;
    add_figures(self, &seen);
    search(self);
    size_t rates;
    const double squares = misfit(self, &rates);
    profile->fit_error = 0.1 + sqrt(squares / (double)rates); /* it never met a partner */
    free(self);
    return true;
}
