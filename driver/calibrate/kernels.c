/* Each kernel's profile, from its runs alone and beside the stressors. The stressors come first,
   all together and from their runs with each other. */
#include "calibrate/stages.h"

#include "base/vector.h"
#include "gpu/profiles.h"

#include <ctas/run.h>

#include <stdlib.h>
#include <string.h>

enum { STARTS = 6, STRESSORS = 4 };

static const double whole_gpu_weight = 3; /* of the runs that are most like a kernel's real use */
static const double outlier = 0.1;        /* a larger residual counts by its size, not its square */
static const double pull = 0.02;

/* One slow resource explains a kernel's time as well as three would, and only the one is real. So
   every use of a resource costs the fit a little. */
static const double thrift = 0.05;

/* Rates are in blocks per microsecond. */
typedef struct {
    steady_run run;
    uint32_t sides;
    double rates[2];
    double floors[2]; /* added to both the model's rate and the measured one */
    double weight;
} observation;

typedef struct {
    fitting *work;
    observation *observations;
    size_t count;
} evidence;

bool calibrate_is_stressor(const ctas_profile *profile) {
    return strncmp(profile->name, "stress_", strlen("stress_")) == 0;
}

/* A starved stressor does next to nothing, and by what factor hardly matters. */
static double partner_floor(const captured *capture, uint32_t kernel) {
    double best = 0;
    for (const timed_run *run = capture->runs; run < capture->runs + capture->run_count; run++)
        if (run->side_count == 1 && run->sides[0].kernel == kernel)
            best = fmax(best, run->sides[0].blocks / run->sides[0].us);
    return 0.2 * best;
}

static observation observe(const captured *capture, const timed_run *timed) {
    const ctas_gpu *gpu = &capture->gpu;
    const bool usual = timed->side_count == 1 && timed->sms == gpu->sms && timed->carveout_kib >= 0;
    observation seen = {.run = {.sms = timed->sms, .gpcs = steady_gpcs(gpu, timed->sms)},
                        .sides = timed->side_count,
                        .weight = usual ? whole_gpu_weight : 1};
    for (uint32_t side = 0; side < timed->side_count; side++) {
        const run_side *it = &timed->sides[side];
        ctas_occupancy occupancy;
        ctas_error unused; /* every kernel was found to fit when it was read */
        ctas_occupancy_of(gpu, &gpu->profiles[it->kernel].shape, &occupancy, &unused);
        seen.run.profiles[side] = &gpu->profiles[it->kernel];
        seen.run.counts[side] = it->limit > 0 ? it->limit : occupancy.ctas_per_sm;
        seen.run.carveout_bytes = timed->carveout_kib < 0 ? occupancy.carveout_bytes
                                                          : 1024 * (uint32_t)timed->carveout_kib;
        const double half_done = side == 1 ? 0.5 * seen.run.counts[side] * timed->sms : 0;
        seen.rates[side] = (it->blocks + half_done) / timed->sides[0].us;
        seen.floors[side] = side == 1 ? partner_floor(capture, it->kernel) : 0;
    }
    return seen;
}

/* The runs whose first kernel is in the mask. Returns the number of rates in them. */
static size_t gather(evidence *all, uint64_t kernels) {
    const captured *capture = &all->work->fitted->capture;
    size_t rates = 0;
    all->count = 0;
    for (const timed_run *run = capture->runs; run < capture->runs + capture->run_count; run++) {
        if (!(kernels >> run->sides[0].kernel & 1)) continue;
        all->observations[all->count++] = observe(capture, run);
        rates += run->side_count;
    }
    return rates;
}

static void misses_of(const evidence *all, const observation *it, double misses[2]) {
    double rates[2];
    steady_rates(&all->work->model, all->work->gpu, &it->run, rates);
    for (uint32_t side = 0; side < it->sides; side++)
        misses[side] =
            fit_residual(rates[side] + it->floors[side], it->rates[side] + it->floors[side]);
}

static void run_residuals(void *user, double *residuals) {
    const evidence *all = user;
    for (const observation *it = all->observations; it < all->observations + all->count; it++) {
        misses_of(all, it, residuals);
        for (uint32_t side = 0; side < it->sides; side++, residuals++)
            *residuals *= it->weight / sqrt(hypot(1, *residuals / outlier));
    }
}

static double mean_error(evidence *all, uint32_t kernel) {
    const size_t rates = gather(all, 1ull << kernel);
    double sum = 0;
    for (const observation *it = all->observations; it < all->observations + all->count; it++) {
        double misses[2] = {0};
        misses_of(all, it, misses);
        sum += fabs(expm1(misses[0])) + fabs(expm1(misses[1]));
    }
    return sum / (double)rates;
}

static void add_use(fit_problem *problem, double *value, double guess, double cost) {
    fit_add(problem, value, guess, pull);
    problem->unknowns[problem->unknown_count - 1].thrift = cost;
}

/* The guesses are on the kernel's own scale: its quickest block, and the SM time and DRAM bytes
   that its best rates leave room for. */
static void add_unknowns(fit_problem *problem, const evidence *all, ctas_profile *p, bool rereads) {
    const ctas_gpu *gpu = all->work->gpu;
    double alone_us = INFINITY, sm_us = INFINITY, chip_us = INFINITY;
    for (const observation *it = all->observations; it < all->observations + all->count; it++) {
        if (it->sides > 1 || it->run.profiles[0] != p) continue;
        alone_us = fmin(alone_us, it->run.counts[0] * it->run.sms / it->rates[0]);
        sm_us = fmin(sm_us, it->run.sms / it->rates[0]);
        chip_us = fmin(chip_us, 1 / it->rates[0]);
    }
    const double bytes = chip_us * 1000 * gpu->dram_gbps;
    const double trips = 0.3 * alone_us * 1000 / gpu->dram_latency_ns;
    fit_add(problem, &p->latency_us, 0.3 * alone_us, pull);
    add_use(problem, &p->issue_us, 0.4 * sm_us, thrift);
    fit_add(problem, &p->issue_wait_us, 0.05 * alone_us, pull);
    add_use(problem, &p->l1_us, 0.3 * sm_us, thrift);
    fit_add(problem, &p->l1_wait_us, 0.03 * alone_us, pull);
    add_use(problem, &p->l2_bytes, 0.5 * bytes, thrift * gpu->dram_gbps / gpu->l2_gbps);
    add_use(problem, &p->dram_bytes, 0.3 * bytes, thrift);
    fit_add(problem, &p->trips, trips, pull);
    fit_add(problem, &p->loaded_ns, 200, pull);

    /* A kernel that reads nothing twice keeps in the caches only what is on its way. */
    p->l1_set = p->l2_set = ceil(p->shape.threads / 32.0) * gpu->warp_bytes_in_flight;
    if (!rereads) return;
    fit_add(problem, &p->reread_bytes, 0.5 * bytes, pull);
    fit_add(problem, &p->reread_trips, 0.5 * trips, pull);
    fit_add(problem, &p->l1_set, 2 * p->l1_set, pull);
    fit_add(problem, &p->l2_set, 2 * p->l2_set, pull);
    fit_add(problem, &p->cliff, 2, 5 * pull);
}

/* The surface has many valleys, so the fit starts from several places near the guesses. */
static ctas_status fit_from_many_starts(const fitting *work, fit_problem *problem,
                                        ctas_error *error) {
    double best[FIT_MOST_UNKNOWNS], least_cost = INFINITY;
    const size_t count = problem->unknown_count;
    for (size_t i = 0; i < count; i++) best[i] = *problem->unknowns[i].value;
    for (uint32_t start = 0; start < STARTS; start++) {
        for (size_t i = 0; i < count && start > 0; i++) {
            const fit_unknown *unknown = &problem->unknowns[i];
            *unknown->value =
                unknown->guess * exp(1.5 * (ctas_cta_scale(1, start, (uint32_t)i, 1) - 1));
        }
        const ctas_status status = fit_solve(&work->solver, problem, error);
        if (status != CTAS_OK) return status;
        for (size_t i = 0; i < count && problem->cost < least_cost; i++)
            best[i] = *problem->unknowns[i].value;
        least_cost = fmin(least_cost, problem->cost);
    }
    for (size_t i = 0; i < count; i++) *problem->unknowns[i].value = best[i];
    problem->cost = least_cost;
    return CTAS_OK;
}

/* Five more figures always fit a little better, so a kernel counts as cache-sensitive only if they
   halve the cost. */
static ctas_status fit_kernel(evidence *all, uint32_t kernel, ctas_error *error) {
    ctas_profile *profile = &all->work->gpu->profiles[kernel];
    fit_problem problem = {
        .residual_count = gather(all, 1ull << kernel), .residuals = run_residuals, .user = all};
    add_unknowns(&problem, all, profile, false);
    ctas_status status = fit_from_many_starts(all->work, &problem, error);
    const ctas_profile simpler = *profile;
    const double simpler_cost = problem.cost;
    problem.unknown_count = 0;
    add_unknowns(&problem, all, profile, true);
    if (status == CTAS_OK) status = fit_from_many_starts(all->work, &problem, error);
    if (problem.cost > simpler_cost / 2) *profile = simpler;
    return status;
}

/* What each stressor does in a block, by its making: docs/capture.md. */
typedef struct {
    const char *name;
    double figures[5]; /* in the order of `known` below */
} stressor;

static const stressor stressors[STRESSORS] = {{"stress_dram", {32768, 32768, 2}},
                                              {"stress_l2", {65536, 100, 4}},
                                              {"stress_fp32", {1, 1, 0.5}},
                                              {"stress_l1", {16384, 100, 1, 23 * 16384, 16384}}};

static void add_stressor(fit_problem *problem, const evidence *all, ctas_profile *p,
                         const stressor *made) {
    const double *const known[] = {&p->l2_bytes, &p->dram_bytes, &p->trips, &p->reread_bytes,
                                   &p->l1_set};
    const size_t first = problem->unknown_count;
    add_unknowns(problem, all, p, made->figures[3] > 0);
    for (fit_unknown *it = problem->unknowns + first;
         it < problem->unknowns + problem->unknown_count; it++) {
        for (size_t i = 0; i < CTAS_COUNT_OF(known); i++) {
            if (it->value != known[i]) continue;
            *it->value = made->figures[i];
            *it = (fit_unknown){it->value, made->figures[i], 5 * pull, 0};
        }
    }
}

static ctas_status fit_stressors(evidence *all, uint64_t mask, ctas_error *error) {
    ctas_gpu *gpu = all->work->gpu;
    fit_problem problem = {
        .residual_count = gather(all, mask), .residuals = run_residuals, .user = all};
    fit_add(&problem, &gpu->oldest_first, 3, 0.05);
    for (const stressor *made = stressors; made < stressors + STRESSORS; made++) {
        const uint32_t k = ctas_profile_index(gpu, made->name);
        if (k == gpu->profile_count || __builtin_popcountll(mask) != STRESSORS)
            return ctas_fail(
                error, CTAS_BAD_INPUT,
                "%s/kernels.csv: the four stressors, and no other kernel, must have names "
                "that begin with stress_",
                all->work->folder);
        add_stressor(&problem, all, &gpu->profiles[k], made);
    }
    return fit_solve(&all->work->solver, &problem, error);
}

static ctas_status check_runs(const fitting *work, uint64_t stressor_mask, ctas_error *error) {
    const captured *capture = &work->fitted->capture;
    uint64_t alone = 0;
    for (const timed_run *run = capture->runs; run < capture->runs + capture->run_count; run++) {
        if (run->side_count == 1) alone |= 1ull << run->sides[0].kernel;
        if (run->side_count == 2 && !(stressor_mask >> run->sides[1].kernel & 1))
            return ctas_fail(
                error, CTAS_BAD_INPUT,
                "%s/runs.csv: it has a run beside %s, but a fit may see only stressors as partners",
                work->folder, work->gpu->profiles[run->sides[1].kernel].name);
    }
    for (uint32_t k = 0; k < work->gpu->profile_count; k++)
        if (!(alone >> k & 1))
            return ctas_fail(error, CTAS_BAD_INPUT, "%s/runs.csv: it has no good run of %s alone",
                             work->folder, work->gpu->profiles[k].name);
    return CTAS_OK;
}

ctas_status calibrate_kernels(fitting *work, ctas_error *error) {
    ctas_gpu *gpu = work->gpu;
    uint64_t stressor_mask = 0;
    for (uint32_t k = 0; k < gpu->profile_count; k++)
        stressor_mask |= (uint64_t)calibrate_is_stressor(&gpu->profiles[k]) << k;
    ctas_status status = check_runs(work, stressor_mask, error);
    if (status != CTAS_OK) return status;

    evidence all = {work, calloc(work->fitted->capture.run_count + 1, sizeof *all.observations), 0};
    if (all.observations == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    status = fit_stressors(&all, stressor_mask, error);
    for (uint32_t k = 0; k < gpu->profile_count && status == CTAS_OK; k++) {
        if (!(stressor_mask >> k & 1)) status = fit_kernel(&all, k, error);
        gpu->profiles[k].fit_error = mean_error(&all, k);
    }
    free(all.observations);
    return status;
}
