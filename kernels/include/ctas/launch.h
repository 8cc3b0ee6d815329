/* What passes between the runtime and the device code of ctas/kernel.cuh. Programs have no need of
   it, and it is no stable interface: build both sides from one release. */
#ifndef CTAS_LAUNCH_H
#define CTAS_LAUNCH_H

#include <ctas/gpu.h>

enum {
    CTAS_GATE_PATIENCE_NS = 2000000,
    CTAS_MOST_BLOCKS = 0x7fffffff,
    CTAS_BALLAST_BLOCK_BYTES = 32768,
    CTAS_THROTTLE_MOST_ARMS = 14,
    CTAS_LOG_MOST_VERDICTS = 1024
};

/* Bit s % 32 of word s / 32 stands for the SM whose %smid is s. */
typedef struct {
    uint32_t words[CTAS_GPU_MAX_SMS / 32];
} ctas_sm_mask;

/* What one SM did in a launch. Starts are complemented, so that zeroed memory means "never" and one
   atomic maximum serves both ends. */
typedef struct {
    uint64_t not_start_ns, end_ns;       /* %globaltimer, which all SMs share */
    uint64_t not_start_clock, end_clock; /* %clock64; persistent launches only */
    uint32_t seated;                     /* persistent CTAs that hold a seat now */
    uint32_t blocks;                     /* logical blocks finished */
    uint32_t claims;                     /* blocks asked for under credits or a mix */
    uint32_t unused[5];
} ctas_sm_tally;

/* The device memory of one kernel's run, zeroed before it. Busy counters have a cache line each. */
typedef struct {
    uint32_t tickets; /* logical blocks handed out */
    uint32_t unused_a[31];
    uint32_t finished;         /* logical blocks; persistent launches only */
    uint32_t partner_finished; /* the partner's `finished` when this launch ended */
    uint32_t departures;       /* CTAs that have left, not counting helpers */
    uint32_t global_claims;    /* global credits asked for */
    uint32_t unused_b[28];
    uint32_t verdict; /* the throttle's: see ctas/throttle.h */
    uint32_t unused_c[31];
    uint64_t arms[CTAS_THROTTLE_MOST_ARMS]; /* the throttle's samples */
    uint64_t unused_d[16 - CTAS_THROTTLE_MOST_ARMS];
    ctas_sm_tally sm[CTAS_GPU_MAX_SMS];
} ctas_launch_state;

/* Device memory, zeroed, at which the persistent CTAs of one or more launches start together. They
   wait for CTAS_GATE_PATIENCE_NS at most, so a CTA that is not resident holds up nobody. */
typedef struct {
    uint64_t open_ns;
    uint32_t seated;
    uint32_t gave_up; /* not 0 if the seats were not all taken at once */
} ctas_gate;

/* Why and where one logical block ran. */
typedef struct {
    uint64_t start_ns, end_ns;
    uint64_t start_clock, end_clock; /* the SM's own, which orders its blocks exactly */
    uint32_t runs;                   /* 1, if all is well */
    uint16_t sm;
    uint8_t limit;     /* in force when it was taken; 0 in a plain launch */
    uint8_t overdraft; /* 1 if the kernel's last CTA took it, whatever the rules said */
} ctas_block_record;

/* One judgement of the throttle, with the samples that it saw. */
typedef struct {
    uint64_t arms[CTAS_THROTTLE_MOST_ARMS];
    uint32_t verdict;
    uint32_t unused;
} ctas_verdict_record;

/* Device memory, zeroed. A ctas_block_record for each block of the grid follows it. */
typedef struct {
    uint32_t verdict_count; /* made; only the first CTAS_LOG_MOST_VERDICTS are kept */
    uint32_t unused;
    ctas_verdict_record verdicts[CTAS_LOG_MOST_VERDICTS];
} ctas_launch_log;

/* How to run a kernel. Addresses are on the device. All zeros, with `carveout` at
   CTAS_CARVEOUT_DEFAULT, is an ordinary launch. */
typedef struct {
    void *stream;
    int32_t carveout;     /* as in ctas_shape */
    uint32_t first;       /* a slice: `blocks` logical blocks from this linear index */
    uint32_t blocks;      /* 0 is all the rest */
    uint32_t grid_blocks; /* that the caller takes the grid to have, or 0 */
    uint64_t state;       /* a ctas_launch_state; optional if `limit` is 0 */
    uint64_t log;         /* a ctas_launch_log, or 0; needs `state` */

    /* 0 gives each logical block a CTA, and the members below must then be 0. Otherwise `ctas` CTAs
       are launched. Up to `limit` on each SM of `sms` get a seat and take logical blocks; the
       others leave. The last to leave first runs whatever blocks remain. */
    uint32_t limit;
    uint32_t ctas;
    ctas_sm_mask sms;
    uint32_t seats; /* `limit` times the SMs in `sms` */
    uint32_t helps; /* if not 0, the CTAs join an earlier launch with the same `state` */

    /* At most one of credits, the throttle and a mix. */
    uint32_t local_credits; /* of each SM; 0 is no credits */
    uint32_t reserve;       /* the last so many of those also cost a global one */
    uint32_t global_credits;
    uint32_t throttles;          /* if not 0, the limit is sought, from `limit` down */
    uint32_t turn, partner_turn; /* blocks per round on each SM; 0 is no mix */

    uint64_t gate;         /* a ctas_gate, or 0 */
    uint32_t gate_seats;   /* the sum of `seats` over the launches that use it */
    uint64_t partner;      /* another launch's `state`, or 0 */
    uint32_t stop_partner; /* if not 0, the partner gets no more blocks once this launch ends */
} ctas_launch;

#endif
