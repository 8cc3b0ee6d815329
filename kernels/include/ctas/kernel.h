/* What a host program in C sees of kernels written against ctas/kernel.cuh (docs/suite.md). */
#ifndef CTAS_KERNEL_H
#define CTAS_KERNEL_H

#include <ctas/error.h>
#include <ctas/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bit s % 32 of word s / 32 stands for the SM whose %smid is s. */
typedef struct {
    uint32_t words[CTAS_GPU_MAX_SMS / 32];
} ctas_sm_mask;

/* What one SM did in a launch. Starts are complemented, so that zeroed memory means "never" and one
   atomic maximum serves both ends. */
typedef struct {
    uint64_t not_start_ns, end_ns;       /* %globaltimer, which all SMs share */
    uint64_t not_start_clock, end_clock; /* %clock64; persistent launches only */
    uint32_t arrivals;                   /* persistent CTAs, whether they got a seat or not */
    uint32_t blocks;                     /* logical blocks finished */
    uint32_t unused[6];
} ctas_sm_tally;

/* The device memory of one launch, zeroed before it. Busy counters have a cache line each. */
typedef struct {
    uint32_t tickets; /* logical blocks handed out */
    uint32_t unused_a[31];
    uint32_t finished;         /* logical blocks; persistent launches only */
    uint32_t partner_finished; /* the partner's `finished` when this launch ended */
    uint64_t roll;             /* CTAs that have arrived, plus those seated << 32 */
    uint32_t departures;       /* CTAs that have left */
    uint32_t unused_b[27];
    ctas_sm_tally sm[CTAS_GPU_MAX_SMS];
} ctas_launch_state;

/* Device memory, zeroed, at which the persistent CTAs of one or more launches start together. They
   wait for CTAS_GATE_PATIENCE_NS at most, so a CTA that is not resident holds up nobody. */
typedef struct {
    uint64_t open_ns;
    uint32_t seated;
    uint32_t gave_up; /* not 0 if the seats were not all taken at once */
} ctas_gate;

enum { CTAS_GATE_PATIENCE_NS = 2000000, CTAS_MOST_BLOCKS = 0x7fffffff };

/* How to run a kernel. Addresses are on the device. All zeros, with `carveout` at
   CTAS_CARVEOUT_DEFAULT, is an ordinary launch. */
typedef struct {
    void *stream;
    int32_t carveout; /* as in ctas_shape */
    uint64_t state;   /* a ctas_launch_state; optional if `limit` is 0 */

    /* 0 gives each logical block a CTA. Otherwise `ctas` CTAs are launched, the first `limit` to
       reach each SM of `sms` take logical blocks until none is left, and the others leave. If none
       gets a seat, the last to arrive does all the work where it is. */
    uint32_t limit;
    uint32_t ctas;
    ctas_sm_mask sms;
    uint32_t seats;  /* `limit` times the SMs in `sms` */
    uint32_t blocks; /* only this many logical blocks run, from the first; 0 is all */

    uint64_t gate;         /* a ctas_gate, or 0 */
    uint32_t gate_seats;   /* the sum of `seats` over the launches that use it */
    uint64_t partner;      /* another launch's `state`, or 0 */
    uint32_t stop_partner; /* if not 0, the partner gets no more blocks once this launch ends */
} ctas_launch;

/* A kernel that is set up at one problem size. */
typedef struct {
    void *handle; /* the library's own */
    uint32_t grid[3];
    uint32_t block[3];
    ctas_shape shape; /* as compiled */
} ctas_problem;

typedef struct {
    const char *name; /* letters, digits, '_' and '-' */

    /* `size` scales the number of logical blocks and leaves the work of each as it is; 1 is the
       usual problem. After a failure there is nothing to tear down. */
    ctas_status (*setup)(double size, ctas_problem *problem, ctas_error *error);

    /* Undoes a run, on the default stream. The caller synchronises before it launches. */
    ctas_status (*reset)(void *handle, ctas_error *error);

    /* Returns without waiting. */
    ctas_status (*launch)(void *handle, const ctas_launch *launch, ctas_error *error);

    /* After one whole run since the reset: CTAS_FAILED, saying where, if the output is wrong. */
    ctas_status (*check)(void *handle, ctas_error *error);

    void (*teardown)(void *handle);
} ctas_kernel_entry;

enum { CTAS_KERNEL_LIBRARY_VERSION = 1 };

/* A shared library of kernels exports one of these, named `ctas_kernels`. */
typedef struct {
    uint32_t version;
    uint32_t count;
    const ctas_kernel_entry *entries;
} ctas_kernel_library;

#ifdef __cplusplus
}
#endif
#endif
