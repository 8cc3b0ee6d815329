/* What the views know of a workload before it runs. Kernels and copies are both steps: a kernel's
   number is its position, and the copies follow. */
#ifndef CTAS_VIEW_STEPS_H
#define CTAS_VIEW_STEPS_H

#include "base/arena.h"
#include "base/vector.h"

#include <ctas/run.h>

#define VIEW_NO_STEP UINT32_MAX

typedef struct {
    const char *whole;
    const char *brief; /* without what all C++ kernels share, and cut to fit in a sentence */
    uint32_t uses;     /* by kernels and copies */
} view_name;

typedef struct {
    uint32_t name; /* index; equal names have one */
    uint32_t stream, source;
    uint64_t stream_id;
    /* Of kernels only. */
    uint32_t ctas_per_sm;
    uint32_t wave;               /* the CTAs that the whole GPU holds of it */
    uint32_t launched;           /* its CTAs: fewer than its blocks if it is persistent */
    uint32_t warps;              /* of a CTA */
    uint32_t regs, shared_bytes; /* likewise */
    const char *limited_by;
} view_step;

typedef struct {
    const ctas_workload *workload;
    const ctas_settings *settings;
    const ctas_gpu *gpu;
    uint32_t kernel_count, count;
    uint64_t blocks, launched; /* in all */
    view_step *at;
    ctas_vector names; /* of view_name */
    ctas_arena arena;
} view_steps;

/* Fails as ctas_run does if a kernel can never run. Close it even then. */
ctas_status view_steps_open(view_steps *steps, const ctas_workload *workload,
                            const ctas_settings *settings, ctas_error *error);
void view_steps_close(view_steps *steps);

static inline const view_name *view_name_of(const view_steps *steps, uint32_t step) {
    return (const view_name *)steps->names.items + steps->at[step].name;
}

/* The CTAs of a kernel that the whole GPU holds. */
uint32_t view_wave_of(const ctas_gpu *gpu, uint32_t ctas_per_sm, uint32_t cluster);

/* Whether its brief name fails to lead a user to it. Then they need "@N", as --stream takes it. */
bool view_needs_position(const view_steps *steps, uint32_t kernel);

typedef struct {
    double ready_us, start_us, end_us;
} view_times;

view_times view_times_of(const ctas_result *result, uint32_t step);

static inline ctas_status view_no_memory(ctas_error *error) {
    ctas_fail(error, CTAS_FAILED, "out of memory");
    return CTAS_FAILED;
}

#endif
