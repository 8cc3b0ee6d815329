/* Plans one launch that does the work of several kernels (docs/coalescing.md). Needs no GPU.
   CUDA programs use it through ctas/coalesce.cuh. */
#ifndef CTAS_COALESCE_H
#define CTAS_COALESCE_H

#include <ctas/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CTAS_COALESCE_MOST_KERNELS = 64,

    /* For the device code, and no stable interface. */
    CTAS_COALESCE_MOST_WARPS = 32,
    CTAS_COALESCE_NAMED_BARRIERS = 16,
    CTAS_COALESCE_PARAMETER_BYTES = 32764 /* since CUDA 12.1; 4,096 before */
};

typedef enum {
    CTAS_SEPARATE_LAUNCHES,
    CTAS_BLOCK_LEVEL,
    CTAS_THREAD_LEVEL,
    CTAS_MULTI_CLOCK_CYCLE,
    CTAS_WARP_INTERLEAVING,
    CTAS_BEST_METHOD /* whichever of the above the model favours */
} ctas_coalesce_method;

/* "separate", "block-level", "thread-level", "multi-clock-cycle", "warp-interleaving" or "best". */
const char *ctas_coalesce_method_name(ctas_coalesce_method method);

/* How a kernel divides some data. "Its own" must mean the same part in every kernel that says it.
 */
typedef enum {
    CTAS_WHOLE_GRID, /* any thread may touch any of it */
    CTAS_PER_BLOCK,  /* each block touches only its own part */
    CTAS_PER_THREAD  /* each thread touches only its own part */
} ctas_reach;

/* Device memory that a kernel reads or writes. */
typedef struct {
    uint64_t address, bytes;
    bool writes;
    ctas_reach reach;
} ctas_data_use;

typedef struct {
    const char *name; /* for messages; NULL gives its position */
    uint32_t grid[3], block[3];
    uint32_t regs;                          /* per thread, compiled alone */
    uint32_t static_shared, dynamic_shared; /* bytes */
    uint32_t argument_bytes;

    const ctas_data_use *uses;
    size_t use_count;

    /* For one block. With zeros it is a light one, which moves its share of `uses` once. */
    double compute_us; /* the time it needs of an SM's arithmetic */
    double bytes;      /* that it reads and writes */
    double least_us;   /* how long it takes on an idle GPU */
} ctas_coalesce_kernel;

/* Kernels whose effect is to be that of launching them in order on one stream. */
typedef struct {
    const ctas_coalesce_kernel *kernels;
    size_t count;

    /* Each method's kernel as compiled. Where `regs` is 0 the planner estimates them. */
    struct {
        uint32_t regs, static_shared, barriers;
    } compiled[CTAS_BEST_METHOD];
} ctas_coalesce_batch;

/* Where one kernel runs in the launch. This and ctas_coalesced_warp are for the device code, and no
   stable interface. */
typedef struct {
    uint32_t blocks, grid_x;
    uint32_t first_cta, ctas; /* its CTAs, which take its blocks in turn */
    uint16_t grid_y, grid_z;
    uint16_t threads, block_x, block_y, block_z;
    uint16_t shared_at; /* in units of 16 bytes */
    uint16_t last_warp; /* in multi-clock-cycle, the warp that plays its last one */
} ctas_coalesced_part;

/* Likewise private: the parameter space of one kernel, with room to align its arguments. */
#define CTAS_COALESCED_BYTES(argument_bytes) (sizeof(ctas_coalesced_part) + (argument_bytes) + 15)

/* What a warp of the CTA does. `part` and `plays` are for kernels that run side by side. */
typedef struct {
    uint8_t lanes; /* the others exit at once, so that no shuffle or barrier waits for them */
    uint8_t part;
    uint8_t plays; /* which warp of that kernel's block */
    uint8_t unused;
} ctas_coalesced_warp;

typedef struct {
    ctas_coalesce_method method;
    double predicted_us; /* in a busy stream, with the cost of launching */

    /* The launch; zeros for separate launches. */
    uint32_t ctas, threads, dynamic_shared;
    uint32_t turns; /* the most blocks of one kernel that a CTA takes */
    uint32_t ctas_per_sm;

    /* For the device code, and no stable interface. */
    ctas_coalesced_warp warps[CTAS_COALESCE_MOST_WARPS];
    ctas_coalesced_part parts[CTAS_COALESCE_MOST_KERNELS];
} ctas_coalescing;

/* `turns` is the most blocks of one kernel that a CTA may take, and 0 leaves that to the model.
   CTAS_BAD_INPUT, with the reason, if the method cannot honour a dependence or a size.
   CTAS_BEST_METHOD fails only where separate launches would. On failure `plan` is unchanged. */
ctas_status ctas_coalesce_plan(const ctas_gpu *gpu, const ctas_coalesce_batch *batch,
                               ctas_coalesce_method method, uint32_t turns, ctas_coalescing *plan,
                               ctas_error *error);

#ifdef __cplusplus
}
#endif
#endif
