/* Runs a workload on a simulated GPU (docs/simulator.md). A run repeats bit for bit. */
#ifndef CTAS_RUN_H
#define CTAS_RUN_H

#include <ctas/dispatcher.h>
#include <ctas/settings.h>
#include <ctas/table.h>
#include <ctas/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start from zeros; every member is optional. */
typedef struct {
    ctas_dispatcher *dispatcher; /* borrowed, and reset first; NULL for the C model */
    ctas_row_fn on_row;          /* gets every CTA, as soon as its end is known */
    void *row_user;
    void (*on_progress)(void *user, uint64_t ctas_started, uint64_t ctas_in_all);
    void *progress_user;
} ctas_hooks;

/* Times count from the start of the run's first CTA. */
typedef struct {
    double ready_us; /* when its stream and `after` let it start */
    double start_us;
    double end_us;
    uint32_t ctas_per_sm;
    const char *limited_by; /* as in ctas_occupancy, or "persistent" */
} ctas_kernel_result;

/* Likewise, so a copy before the first CTA has negative times. */
typedef struct {
    double ready_us;
    double start_us; /* when its engine took it */
    double end_us;
} ctas_copy_result;

typedef struct {
    uint64_t ctas;
    double busy_us; /* holding at least one CTA */
} ctas_sm_result;

/* What the dispatcher was doing. The parts add up to the makespan. */
typedef struct {
    double issuing_us;
    double no_room_us;  /* a CTA waited for resources */
    double throttle_us; /* a CTA had room, but the throttle held it */
    double credits_us;  /* a CTA had room, but no credit */
    double tails_us;    /* CTAs ran, and none waited */
    double gaps_us;     /* no kernel ran */
} ctas_dispatch_time;

typedef struct {
    double makespan_us; /* from the first start to the last end, of CTAs and unrecorded copies */
    uint64_t ctas;
    uint64_t cycles;        /* that were clocked rather than skipped */
    uint64_t late_launches; /* kernels that had to wait for a free kernel id */
    double occupancy;       /* the mean share of all warp slots in use */
    ctas_dispatch_time time;
    size_t kernel_count;
    ctas_kernel_result *kernels; /* by position in the workload */
    size_t sm_count;
    ctas_sm_result *sms;
    size_t copy_count;
    ctas_copy_result *copies; /* by position among the copies */
} ctas_result;

/* CTAS_BAD_INPUT if a kernel can never fit. CTAS_FAILED, naming the cycle, if the run is stuck,
   the checker objects or a lockstep pair disagrees. `hooks` may be NULL. The result needs none of
   the arguments any more, and is NULL on failure. */
ctas_status ctas_run(const ctas_workload *workload, const ctas_settings *settings,
                     const ctas_hooks *hooks, ctas_result **result, ctas_error *error);
void ctas_result_free(ctas_result *result); /* NULL is safe */

/* The factor, within 1 +- spread, on the time or work of one CTA. It depends on nothing else, so
   every policy, and a real GPU, faces the same work. */
double ctas_cta_scale(uint64_t seed, uint32_t kernel, uint32_t cta, double spread);

#ifdef __cplusplus
}
#endif
#endif
