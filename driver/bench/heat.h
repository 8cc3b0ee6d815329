/* Times a batch of a library's kernels through the public runtime, as a program would run it. */
#ifndef CTAS_BENCH_HEAT_H
#define CTAS_BENCH_HEAT_H

#include "capture/rig.h"
#include "runtime/stopwatch.h"

#include <ctas/runtime.h>

enum { HEAT_MOST_KERNELS = 8, HEAT_MOST_RUNS = 101, HEAT_TEXT_BYTES = 256 };

typedef struct {
    const ctas_gpu *gpu; /* or NULL for the device's preset */
    uint32_t runs;       /* of which a time is the median */
    bool measures;       /* profile every kernel as if it were unknown */
} heat_rules;

typedef struct {
    char plan[HEAT_TEXT_BYTES];
    double predicted_us;
    sample_summary us;
} heat_result;

/* What the runs before a plan settled cost. */
typedef struct {
    uint32_t runs, trials;
    double wall_us;
} heat_learning;

typedef struct {
    heat_rules rules;
    size_t count;
    const rig_kernel *kernels[HEAT_MOST_KERNELS];
    ctas_job jobs[HEAT_MOST_KERNELS];
    ctas_runtime *runtime; /* a fresh one, which knows nothing of these kernels */
    stopwatch watch;
    heat_learning learning; /* of the latest heat_time */
} heat;

/* Close it even after a failure. */
ctas_status heat_open(heat *self, heat_rules rules, const rig_kernel *const *kernels, size_t count,
                      ctas_error *error);
void heat_close(heat *self);

/* Runs the batch under the "plan" option `text` until that has settled, then times it. Checks the
   outputs of every run but the timed ones before the last, and audits one further run's log. */
ctas_status heat_time(heat *self, const char *text, heat_result *result, ctas_error *error);

typedef void (*heat_listener)(void *user, const heat_result *result);

/* After a heat_time of "auto": times every plan that the planner can make, or with `only` just the
   plain ones and those with limits and no graph, and then the quickest few with care. */
ctas_status heat_search(heat *self, bool only_limits, heat_listener listen, void *user,
                        heat_result *best, ctas_error *error);

#endif
