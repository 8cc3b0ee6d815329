#include "gpu/keys.h"

#include "base/decimal.h"
#include "base/suggest.h"
#include "base/vector.h"
#include "gpu/arch.h"
#include "gpu/topology.h"

#include <math.h>
#include <string.h>

/* What the dispatcher's counters hold. */
enum {
    MOST_SLOTS = 32,
    MOST_WARPS = 127,
    MOST_BARRIERS = 127,
    MOST_PARTITIONS = 4,
    REG_GRAIN = 64,
    MOST_PARTITION_REGS = 511 * REG_GRAIN
};

typedef struct {
    const char *name;
    size_t offset;
    uint32_t step; /* a uint32_t field is a multiple of this; 0 marks a double */
    double least;
    double most;
    const char *help;
} gpu_key;

#define FIELD(name) #name, offsetof(ctas_gpu, name)

static const gpu_key KEYS[] = {
    {FIELD(arch), 1, 10, 999, "compute capability times ten; it changes no limit"},
    {FIELD(sms), 1, 1, CTAS_GPU_MAX_SMS, "SMs on the chip"},
    {FIELD(clock_mhz), 0, 1, 1e4, "clock of the SMs and the dispatcher"},
    {FIELD(ctas_per_sm), 1, 1, MOST_SLOTS, "CTA slots of an SM"},
    {FIELD(warps_per_sm), 1, 1, MOST_WARPS, "warp slots of an SM"},
    {FIELD(partitions), 1, 1, MOST_PARTITIONS, "parts that share an SM's registers: 1, 2 or 4"},
    {FIELD(regs_per_sm), REG_GRAIN, REG_GRAIN, (MOST_PARTITIONS * MOST_PARTITION_REGS),
     "32-bit registers of an SM"},
    {FIELD(reg_unit), REG_GRAIN, REG_GRAIN, MOST_PARTITION_REGS,
     "a warp's registers are rounded up to this"},
    {FIELD(max_regs_per_thread), 1, 1, 1022, "most registers of one thread"},
    {FIELD(max_threads_per_cta), 1, 1, (MOST_WARPS * CTAS_WARP_THREADS), "most threads of one CTA"},
    {FIELD(shared_unit), CTAS_SHARED_GRAIN, CTAS_SHARED_GRAIN, CTAS_MOST_SHARED,
     "a CTA's shared bytes are rounded up to this"},
    {FIELD(shared_reserved), 1, 0, CTAS_MOST_SHARED, "shared bytes that the driver adds to a CTA"},
    {FIELD(barriers_per_sm), 1, 0, MOST_BARRIERS, "barriers of an SM; 0 if they limit nothing"},
    {FIELD(issue_ns), 0, 0, 1e6, "least mean time between two CTAs; 0 is one per clock"},
    {FIELD(refill_ns), 0, 0, 1e9, "from a CTA's end to the start of its replacement"},
    {FIELD(distance_ns), 0, 0, 1e6, "what one step of an SM's distance adds to its refill"},
    {FIELD(switch_ns), 0, 0, 1e6, "least time from a kernel's last CTA to any other's next"},
    {FIELD(stream_ns), 0, 0, 1e9, "from a kernel's end to the start of the next in its stream"},
    {FIELD(l1_bytes), 1, 1, 1 << 30, "L1 and shared memory of an SM, together"},
    {FIELD(l2_bytes), 0, 1, 1e12, "size of the L2 cache"},
    {FIELD(l1_bytes_per_clock), 0, 0.001, 1e6, "bandwidth of an SM's L1"},
    {FIELD(gpc_gbps), 0, 0.001, 1e9, "bandwidth of one GPC's link to L2, GB/s"},
    {FIELD(l2_gbps), 0, 0.001, 1e9, "bandwidth of L2, GB/s"},
    {FIELD(dram_gbps), 0, 0.001, 1e9, "sustained bandwidth of DRAM, GB/s"},
    {FIELD(l2_latency_ns), 0, 0.001, 1e6, "latency of an unloaded L2 hit"},
    {FIELD(dram_latency_ns), 0, 0.001, 1e6, "latency of an unloaded L2 miss, in all"},
    {FIELD(warp_bytes_in_flight), 0, 1, 1e9, "bytes that one warp keeps outstanding"},
    {FIELD(sm_gbps), 0, 0.001, 1e9, "bandwidth of one SM's link to its GPC, GB/s"},
    {FIELD(sm_wait_ns), 0, 0.001, 1e6, "a load's wait for its SM's link, when that is half busy"},
    {FIELD(l2_wait_ns), 0, 0.001, 1e6, "likewise for its GPC's link, and for L2"},
    {FIELD(dram_wait_ns), 0, 0.001, 1e6, "likewise for DRAM"},
    {FIELD(oldest_first), 0, 0.01, 100, "how many times less an SM's oldest warps wait for it"},
    {FIELD(copy_engines), 1, 1, 2, "2 copy to and from the host at once; 1 does so in turn"},
    {FIELD(host_gbps), 0, 0.001, 1e9, "bandwidth of the link to the host, one way, GB/s"},
    {FIELD(host_both_gbps), 0, 0.001, 1e9, "the sum of both ways at once, GB/s"},
    {FIELD(copy_setup_ns), 0, 0, 1e9, "for which a copy holds its engine before bytes move"},
    {FIELD(copy_handoff_ns), 0, 0, 1e9,
     "from an end to the start that waits for it, if one is a copy"},
};
_Static_assert(CTAS_COUNT_OF(KEYS) == CTAS_GPU_KEYS, "CTAS_GPU_KEYS counts the rows of KEYS");

const char *ctas_key_name(size_t index) {
    return KEYS[index].name;
}

const char *ctas_gpu_key(const ctas_gpu *gpu, size_t index, double *value, const char **help) {
    if (index >= CTAS_GPU_KEYS) return NULL;
    const gpu_key *key = &KEYS[index];
    if (value) {
        const void *field = (const char *)gpu + key->offset;
        *value = key->step ? *(const uint32_t *)field : *(const double *)field;
    }
    if (help) *help = key->help;
    return key->name;
}

ctas_status ctas_key_parse(size_t index, const char *text, double *value, ctas_error *error) {
    const gpu_key *key = &KEYS[index];
    ctas_decimal number;
    *value = ctas_decimal_parse(&number, text) ? ctas_decimal_real(&number) : NAN;
    if (!(*value >= key->least && *value <= key->most) || (key->step && *value != floor(*value))) {
        return ctas_fail(error, CTAS_BAD_INPUT, "%s must be a %s from %.13g to %.13g, not %.64s",
                         key->name, key->step ? "whole number" : "number", key->least, key->most,
                         text[0] != '\0' ? text : "empty");
    }
    if (key->step && (uint32_t)*value % key->step != 0) {
        return ctas_fail(error, CTAS_BAD_INPUT, "%s must be a multiple of %u, not %.64s", key->name,
                         key->step, text);
    }
    return CTAS_OK;
}

void ctas_key_store(ctas_gpu *gpu, size_t index, double value) {
    const gpu_key *key = &KEYS[index];
    void *field = (char *)gpu + key->offset;
    if (field == &gpu->sms) {
        ctas_topology_resize(gpu, (uint32_t)value);
    } else if (key->step) {
        *(uint32_t *)field = (uint32_t)value;
    } else {
        *(double *)field = value;
    }
}

static ctas_status check_partitions(const ctas_gpu *gpu, ctas_error *error) {
    if (MOST_PARTITIONS % gpu->partitions != 0) {
        return ctas_fail(error, CTAS_BAD_INPUT, "partitions must be 1, 2 or 4, not %u",
                         gpu->partitions);
    }
    if (gpu->warps_per_sm % gpu->partitions != 0) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "warps_per_sm is %u, which does not divide among %u partitions",
                         gpu->warps_per_sm, gpu->partitions);
    }
    if (gpu->regs_per_sm / gpu->partitions > MOST_PARTITION_REGS) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "regs_per_sm / partitions is %u, but the dispatcher counts at most %d",
                         gpu->regs_per_sm / gpu->partitions, MOST_PARTITION_REGS);
    }
    return CTAS_OK;
}

ctas_status ctas_keys_check(const ctas_gpu *gpu, ctas_error *error) {
    const uint32_t most_shared = gpu->carveouts[gpu->carveout_count - 1];
    if (gpu->l1_bytes < most_shared) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "l1_bytes is %u, but it includes shared memory, which is up to %u",
                         gpu->l1_bytes, most_shared);
    }
    if (gpu->dram_latency_ns < gpu->l2_latency_ns) {
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "dram_latency_ns is %g, but it includes l2_latency_ns, which is %g",
                         gpu->dram_latency_ns, gpu->l2_latency_ns);
    }
    return check_partitions(gpu, error);
}

static ctas_status set_key(ctas_gpu *gpu, size_t index, const char *text, ctas_error *error) {
    double value;
    ctas_status status = ctas_key_parse(index, text, &value, error);
    if (status != CTAS_OK) return status;
    ctas_gpu changed = *gpu;
    ctas_key_store(&changed, index, value);
    status = ctas_keys_check(&changed, error);
    if (status == CTAS_OK) *gpu = changed;
    return status;
}

ctas_status ctas_gpu_set(ctas_gpu *gpu, const char *key, const char *value, ctas_error *error) {
    ctas_suggestion suggestion = {.word = key};
    for (size_t index = 0; index < CTAS_GPU_KEYS; index++) {
        if (strcmp(KEYS[index].name, key) == 0) return set_key(gpu, index, value, error);
        ctas_suggest_consider(&suggestion, KEYS[index].name);
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown GPU key \"%s\"%s", key,
                     ctas_suggest_hint(&suggestion));
}
