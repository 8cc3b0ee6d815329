/* A GPU as the model sees it, and how many CTAs of a shape fit on one of its SMs. */
#ifndef CTAS_GPU_H
#define CTAS_GPU_H

#include <ctas/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CTAS_GPU_MAX_SMS = 256, CTAS_GPU_MAX_CARVEOUTS = 16, CTAS_GPU_MAX_PROFILES = 64 };

enum { CTAS_CARVEOUT_DEFAULT = -1 };

/* What each CTA of a kernel asks for. */
typedef struct {
    uint32_t threads;
    uint32_t regs; /* per thread */
    uint32_t smem; /* bytes, static and dynamic, without the reserved part */
    uint32_t barriers;
    int32_t carveout; /* preferred shared-memory share in percent, or CTAS_CARVEOUT_DEFAULT */
} ctas_shape;

/* A kernel as `ctas calibrate` found it. docs/contention.md says how each figure acts. */
typedef struct {
    char name[48];
    uint32_t ctas; /* of the grid that was measured */
    ctas_shape shape;

    /* For one CTA. */
    double latency_us;
    double issue_us, issue_wait_us;
    double l1_us, l1_wait_us;
    double l2_bytes, dram_bytes, trips, loaded_ns;
    double reread_bytes, reread_trips;
    double l1_set, l2_set, cliff;

    double fit_error; /* mean, as a part of the measured rates */
} ctas_profile;

/* A plain value that owns nothing. Get one from ctas_gpu_load, then change what differs. */
typedef struct {
    char name[64];
    uint32_t arch; /* compute capability times ten: 90 for Hopper */
    uint32_t sms;
    double clock_mhz;

    /* What one SM holds. */
    uint32_t ctas_per_sm; /* CTA slots; at most 32 */
    uint32_t warps_per_sm;
    uint32_t partitions; /* 1, 2 or 4; warps and registers are split evenly among them */
    uint32_t regs_per_sm;
    uint32_t reg_unit; /* a warp's registers are rounded up to this */
    uint32_t max_regs_per_thread;
    uint32_t max_threads_per_cta;
    uint32_t shared_unit;     /* bytes; a CTA's shared memory is rounded up to this */
    uint32_t shared_reserved; /* bytes that the driver adds to every CTA */
    uint32_t carveout_count;
    uint32_t carveouts[CTAS_GPU_MAX_CARVEOUTS]; /* shared-memory sizes in bytes, ascending */
    uint32_t barriers_per_sm;                   /* 0 where barriers limit nothing */

    /* Topology, by SM id. */
    uint8_t gpc[CTAS_GPU_MAX_SMS];      /* the group that can share a cluster, numbered from 0 */
    uint8_t tie_rank[CTAS_GPU_MAX_SMS]; /* among SMs with equal room, the lowest rank wins */
    uint8_t distance[CTAS_GPU_MAX_SMS]; /* from the dispatcher, in steps of `distance_ns` */
    uint8_t service[CTAS_GPU_MAX_SMS];  /* weight in the memory system's queues, in percent */

    /* Dispatch timing. */
    double issue_ns;    /* least mean time between two CTAs, chip-wide; 0 is one per clock */
    double refill_ns;   /* from a CTA's end to the start of its replacement, on the mean SM */
    double distance_ns; /* what one step of `distance` adds to that */
    double switch_ns;   /* least time from a kernel's last CTA to the next CTA of any other */
    double stream_ns;   /* from a kernel's end to the start of the next in its stream */

    /* The memory system, which only kernels given as `work` or by a profile feel. */
    uint32_t l1_bytes; /* per SM, L1 and shared memory together */
    double l2_bytes;
    double l1_bytes_per_clock;   /* per SM */
    double gpc_gbps;             /* one GPC's link to L2, GB/s */
    double l2_gbps;              /* chip-wide */
    double dram_gbps;            /* chip-wide, sustained */
    double l2_latency_ns;        /* of an unloaded L2 hit */
    double dram_latency_ns;      /* of an unloaded L2 miss, in all */
    double warp_bytes_in_flight; /* what one warp keeps outstanding */
    double sm_gbps;              /* one SM's link to its GPC */
    double sm_wait_ns, l2_wait_ns,
        dram_wait_ns;    /* that a trip waits at a queue that is half busy */
    double oldest_first; /* how many times less the oldest warps on an SM wait for it */

    /* Copies between pinned host memory and the GPU. */
    uint32_t copy_engines;  /* 2 serve a direction each; 1 serves both in turn */
    double host_gbps;       /* of the link to the host, one way */
    double host_both_gbps;  /* the sum of both ways at once */
    double copy_setup_ns;   /* for which a copy holds its engine before bytes move */
    double copy_handoff_ns; /* in place of `stream_ns`, between a copy and work on another engine */

    uint32_t profile_count;
    ctas_profile profiles[CTAS_GPU_MAX_PROFILES];

    char notes[1024]; /* what ctas_gpu_load had to assume of a file, a sentence a line */
} ctas_gpu;

/* The name of preset `index`, or NULL past the last. `*source`, unless `source` is NULL, says in a
   few words where its figures come from. */
const char *ctas_gpu_preset(size_t index, const char **source);

/* Loads a preset by name, or else a GPU file or a gpgpusim.config by path. */
ctas_status ctas_gpu_load(ctas_gpu *gpu, const char *name_or_path, ctas_error *error);

/* Changes one figure. `key` is a scalar key of the GPU file, such as "sms". A smaller "sms" keeps
   the lowest ids in their groups and tie order; a larger one adds groups at the end. On failure
   `gpu` is unchanged. */
ctas_status ctas_gpu_set(ctas_gpu *gpu, const char *key, const char *value, ctas_error *error);

/* The name of key `index` of ctas_gpu_set, or NULL past the last, with its value in `gpu` and a
   line of help. `value` and `help` may be NULL. The order of the keys may change in a release. */
const char *ctas_gpu_key(const ctas_gpu *gpu, size_t index, double *value, const char **help);

/* The preset for a device that reports this name, compute capability and SM count, adjusted to
   them. Fails if no preset has that architecture's limits. */
ctas_status ctas_gpu_identify(ctas_gpu *gpu, const char *device_name, uint32_t arch, uint32_t sms,
                              ctas_error *error);

typedef struct {
    uint32_t ctas_per_sm;
    const char *limited_by; /* "slots", "warps", "registers", "shared" or "barriers" */

    /* What one CTA takes, after rounding. */
    uint32_t warps;
    uint32_t regs_per_warp;
    uint32_t shared_bytes;
    uint32_t barriers; /* 0 where they limit nothing */

    /* The shared-memory size that the kernel asks of an SM: its preference, or else the smallest
       that gives it full occupancy. */
    uint32_t carveout_bytes;
} ctas_occupancy;

/* Fails with CTAS_BAD_INPUT if not even one CTA fits. The message then gives the resource, the need
   and the supply, and `ctas_per_sm` (0) and `limited_by` are still set. */
ctas_status ctas_occupancy_of(const ctas_gpu *gpu, const ctas_shape *shape,
                              ctas_occupancy *occupancy, ctas_error *error);

#ifdef __cplusplus
}
#endif
#endif
