/* Your own scheduling policy, in one C file (docs/own-policy.md):

       const ctas_policy ctas_plugin = {.version = CTAS_POLICY_VERSION, .narrow_sms = narrow};

   `ctas run --policy FILE.c` looks for that name. A program calls ctas_settings_set_policy.

   A compiled policy keeps working in later releases: these structs only grow at their ends, ctas
   reads no more of a ctas_policy than its `version` had, and never shows it an id beyond the bounds
   of that version. A policy links against nothing. */
#ifndef CTAS_POLICY_H
#define CTAS_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CTAS_POLICY_VERSION = 1,
    CTAS_POLICY_SMS = 256,    /* every SM id is below this */
    CTAS_POLICY_KERNELS = 32, /* and every kernel id; a finished kernel's id is used again */
    CTAS_POLICY_WAIT = -1     /* in place of a kernel */
};

typedef struct {
    const char *name;
    uint32_t position;    /* among the workload's kernels */
    uint32_t source;      /* which of the workloads brought it, from 0 */
    uint32_t stream;      /* numbered from 0 across the workloads */
    int32_t priority;     /* lower is more urgent */
    uint32_t warps;       /* per CTA */
    uint32_t cluster;     /* CTAs per cluster; 1 without clusters */
    uint32_t ctas_per_sm; /* that fit on an empty SM */

    uint32_t ctas;        /* to place in all */
    uint32_t placed;      /* so far */
    uint32_t resident;    /* placed and not yet retired */
    const uint8_t *on_sm; /* the same, by SM */
    bool refused;         /* it has found no SM since the latest issue, launch, retire or sample */
} ctas_policy_kernel;

typedef struct {
    uint32_t group;    /* its GPC */
    uint32_t resident; /* CTAs of all kernels */
    uint32_t warps;    /* of those CTAs */
    uint32_t limit;    /* it gets no CTA while it holds this many; `slots` at first */
    uint32_t room; /* only in narrow_sms, for the SMs listed: more CTAs of the kernel that fit */

    /* Cycles of the latest window in which it worked, and stalled on memory or the interconnect. */
    uint32_t busy, memory, interconnect;
} ctas_policy_sm;

/* All that a hook can see. The pointers hold for the whole run, but each `kernel[id]` only until
   that kernel finishes. */
typedef struct ctas_policy_gpu ctas_policy_gpu;
struct ctas_policy_gpu {
    void *state;        /* the policy's own `state_size` bytes: zeros at the start of each run */
    uint32_t parameter; /* the key policy.parameter, for the policy to interpret */
    uint32_t seed;      /* the key seed */
    uint32_t sms;
    uint32_t slots;  /* for CTAs, per SM */
    uint32_t warps;  /* per SM */
    uint32_t window; /* cycles per stall sample */
    uint64_t cycle;
    const ctas_policy_sm *const *sm;         /* by id, below `sms` */
    const ctas_policy_kernel *const *kernel; /* by id; NULL while an id is free */

    /* Evicts nothing. 0 closes the SM, but one SM must stay open. */
    void (*set_limit)(ctas_policy_gpu *gpu, uint32_t sm, uint32_t limit);
};

/* Every hook is optional. Without any, the policy is `hardware`. */
typedef struct ctas_policy {
    uint32_t version; /* CTAS_POLICY_VERSION */
    size_t state_size;

    /* Returns the one of the `ready` kernels that places the next CTA. They come by priority, then
       by age. If that finds no SM, it is marked `refused` and the hook is asked again. A refused
       kernel, or CTAS_POLICY_WAIT, means to wait for the next launch, retire or sample. */
    int (*choose_kernel)(const ctas_policy_gpu *gpu, const uint32_t *ready, uint32_t count);

    /* `sms` lists, by id, the SMs that can take the kernel's next CTA. Moves those that may to the
       front, and returns how many they are; of these, the one with the most room gets it. 0 refuses
       the kernel. A cluster needs `cluster` SMs of one group. */
    uint32_t (*narrow_sms)(const ctas_policy_gpu *gpu, uint32_t kernel, uint32_t *sms,
                           uint32_t count);

    /* These tell of what has just happened, and may set limits. */
    void (*on_launch)(ctas_policy_gpu *gpu, uint32_t kernel);
    void (*on_retire)(ctas_policy_gpu *gpu, uint32_t kernel, uint32_t sm, uint64_t cycles_run);
    void (*on_sample)(ctas_policy_gpu *gpu);
} ctas_policy;

#ifdef __cplusplus
}
/* In C++ a constant would otherwise be private to its file. */
extern "C" const ctas_policy ctas_plugin;
#endif
#endif
