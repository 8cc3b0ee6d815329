/* What the planner knows of a batch, and how long a CTA takes in given company. */
#ifndef CTAS_PLAN_MODEL_H
#define CTAS_PLAN_MODEL_H

#include "plan/plan.h"

/* What the host and the GPU's front end take, in microseconds, as measured on an H100. */
static const double plan_launch_us = 4.5; /* the host's, for one launch */
static const double plan_node_us = 1.1;   /* for one node of a graph */
static const double plan_graph_us = 6;    /* until a graph's first node starts */
static const double plan_lane_us = 1.5;   /* to fork or join one more stream */

/* A smaller speed-up is within the model's error, and the answer is then "leave it alone". */
static const double plan_clear_gain = 1.03;

/* Whether the method's launches are ordinary ones, which the GPU's own scheduler mixes. */
static inline bool plan_by_hardware(plan_method method) {
    return method >= PLAN_STREAMS && method <= PLAN_SCUDA;
}

/* cCUDA's mix intensity: threads' instructions for each 32 bytes of global memory. */
enum { PLAN_TRANSACTION_BYTES = 32 };
double plan_mix_intensity(double warp_instructions, double bytes);
double plan_intensity(const ctas_gpu *gpu, const plan_kernel *kernel);

typedef struct {
    ctas_occupancy need; /* at the kernel's own carve-out */
    bool thrashes;       /* its CTAs outgrow L1 in a plain launch */
    double scale;        /* its measured time over the model's */
    double plain_us;     /* alone, without the launch */
    uint32_t carveouts;  /* bit i is set if the driver can be made to give it gpu->carveouts[i] */
} plan_facts;

typedef struct {
    const ctas_gpu *gpu;
    const plan_kernel *kernels;
    uint32_t count;
    uint32_t ports; /* into the interconnect */
    bool rival;     /* see plan_rival */
    plan_facts *facts;
    struct plan_memo *memos;
} plan_model;

/* Borrows the batch. CTAS_BAD_INPUT if it is empty or a kernel cannot run. */
ctas_status plan_model_open(plan_model *model, const plan_batch *batch, ctas_error *error);
void plan_model_close(plan_model *model);

/* Another reading of the same profiles, which borrows from `model`. A kernel's own runs cannot tell
   which of an SM's pipes it fills, nor a cache-sensitive kernel's whether a stream slows it by
   taking DRAM or by sweeping L1. The rival takes the side that the fit does not. It is no more
   accurate, but splits that are good in both are good on silicon more often. */
static inline plan_model plan_rival(const plan_model *model) {
    plan_model rival = *model;
    rival.rival = true;
    return rival;
}

static const double plan_rival_weight = 0.6; /* where one time has to stand for both */

typedef enum {
    PLAN_ORDINARY,   /* a CTA for each block */
    PLAN_PERSISTENT, /* the first kernel's warps are the older */
    PLAN_RULED       /* persistent, and it asks a rule before each block */
} plan_manner;

/* What the GPU holds at one time. */
typedef struct {
    plan_manner manner;
    uint32_t carveout_bytes;
    uint32_t count;
    uint32_t kernels[PLAN_MOST_STREAMS];
    double ctas[PLAN_MOST_STREAMS]; /* on the whole chip; above 0 */
} plan_load;

/* For each kernel of the load, the time from one block's start to the next in the same place. */
void plan_block_us(const plan_model *model, const plan_load *load, double *us);

/* A kernel that has the GPU to itself. */
typedef struct {
    uint32_t kernel;
    plan_manner manner;
    uint32_t limit; /* CTAs per SM */
    uint32_t carveout_bytes;
} plan_solo;

double plan_solo_block_us(const plan_model *model, const plan_solo *solo, double ctas);
double plan_solo_us(const plan_model *model, const plan_solo *solo, uint32_t blocks);

/* The most CTAs of the kernel on an SM with this carve-out; 0 if none fits. */
uint32_t plan_occupancy(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes);

/* The same, but no more than its grid can fill. */
uint32_t plan_useful_limit(const plan_model *model, uint32_t kernel, uint32_t carveout_bytes);

/* The most CTAs of `second` that are sure to fit on an SM beside `limit` of `first`. */
uint32_t plan_room_beside(const plan_model *model, uint32_t first, uint32_t limit, uint32_t second,
                          uint32_t carveout_bytes);

static inline ctas_status plan_no_memory(ctas_error *error) {
    ctas_fail(error, CTAS_FAILED, "out of memory");
    return CTAS_FAILED;
}

#endif
