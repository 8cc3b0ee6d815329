#include "warp/params.h"

#include "base/decimal.h"
#include "base/suggest.h"
#include "base/value.h"
#include "base/vector.h"

#include <math.h>
#include <string.h>

static const char *const SCHEDULERS[] = {"lrr", "gto", "two-level", "saws", NULL};
static const char *const THROTTLES[] = {"off", "stalls", "dyncta", NULL};
static const char *const SWITCHES[] = {"off", "on", NULL};

enum { FERMI, HOPPER, FAMILIES };

/* Where a default comes from. docs/warp.md names the sources. */
typedef enum { CHOSEN, PUBLISHED, MEASURED, ASSUMED } origin;

typedef struct {
    const char *name;
    size_t offset;
    bool real; /* a double, and else a uint32_t */
    const char *const *words;
    double least, most;
    struct {
        double value; /* 0 where ctas_warp_params_of takes it from the GPU */
        origin origin;
    } defaults[FAMILIES];
    const char *help;
} warp_key;

/* clang-format off */
#define WHOLE(member, least, most) offsetof(ctas_warp_params, member), false, NULL, least, most
#define REAL(member, least, most) offsetof(ctas_warp_params, member), true, NULL, least, most
#define WORD(member, words) offsetof(ctas_warp_params, member), false, words, 0, 0
#define CYCLES(member) WHOLE(member, 1, 1e6)
#define ALWAYS(value) {{value, CHOSEN}, {value, CHOSEN}}

static const warp_key KEYS[] = {
    {"scheduler", WORD(scheduler, SCHEDULERS), ALWAYS(CTAS_WARP_GTO), "lrr, gto, two-level or saws"},
    {"scheduler.group", WHOLE(group, 1, CTAS_WARP_SLOTS), ALWAYS(4), "warps in a group of two-level"},
    {"scheduler.limit", WHOLE(warp_limit, 0, CTAS_WARP_SLOTS), ALWAYS(0), "a fixed cap on each scheduler's warps; 0 is none"},
    {"throttle", WORD(throttle, THROTTLES), ALWAYS(CTAS_WARP_UNTHROTTLED), "what steers the CTA limit: off, stalls or dyncta"},
    {"throttle.limit", WHOLE(cta_limit, 0, CTAS_WARP_CTA_SLOTS), ALWAYS(0), "a fixed limit on resident CTAs; 0 is none"},
    {"stalls.window", CYCLES(window), ALWAYS(CTAS_WARP_WINDOW), "cycles between two steps of saws and throttle=stalls"},
    {"stalls.threshold", WHOLE(threshold, 0, 100), ALWAYS(CTAS_WARP_THRESHOLD), "percent of the issue slots that makes them step"},
    {"mix.ctas", WHOLE(mix_ctas, 0, 1 << 24), ALWAYS(0), "CTAs of a mix; 0 is its own number"},
    {"trace.every", WHOLE(trace_every, 1, 1e9), ALWAYS(1), "runs one of this many blocks of a trace"},
    {"skip", WORD(skip, SWITCHES), ALWAYS(1), "skips idle cycles, which changes no result"},

    {"sm.clock_mhz", REAL(clock_mhz, 0.1, 1e5), {{0, PUBLISHED}, {0, MEASURED}}, "turns cycles into time, and changes nothing else"},
    {"sm.schedulers", WHOLE(schedulers, 1, CTAS_WARP_MOST_SCHEDULERS), {{2, PUBLISHED}, {4, PUBLISHED}}, "each issues one instruction a cycle"},
    {"sm.refill", WHOLE(refill, 0, 1e9), {{0, ASSUMED}, {0, MEASURED}}, "cycles from a CTA's end to its replacement"},
    {"alu.latency", CYCLES(units[CTAS_OP_ALU].latency), {{11, PUBLISHED}, {4, MEASURED}}, "cycles from issue until the result can be used"},
    {"alu.interval", CYCLES(units[CTAS_OP_ALU].interval), {{1, PUBLISHED}, {1, MEASURED}}, "cycles between two of one scheduler"},
    {"fp64.latency", CYCLES(units[CTAS_OP_FP64].latency), {{22, ASSUMED}, {8, MEASURED}}, "likewise for double precision"},
    {"fp64.interval", CYCLES(units[CTAS_OP_FP64].interval), {{8, PUBLISHED}, {2, MEASURED}}, "likewise for double precision"},
    {"sfu.latency", CYCLES(units[CTAS_OP_SFU].latency), {{20, ASSUMED}, {17, MEASURED}}, "likewise for special functions"},
    {"sfu.interval", CYCLES(units[CTAS_OP_SFU].interval), {{8, ASSUMED}, {8, MEASURED}}, "likewise for special functions"},
    {"tensor.latency", CYCLES(units[CTAS_OP_TENSOR].latency), {{24, ASSUMED}, {24, MEASURED}}, "likewise for a warp's matrix product"},
    {"tensor.interval", CYCLES(units[CTAS_OP_TENSOR].interval), {{6, ASSUMED}, {6, MEASURED}}, "likewise for a warp's matrix product"},
    {"shared.latency", CYCLES(shared_latency), {{26, PUBLISHED}, {23, MEASURED}}, "of shared memory, without a bank conflict"},
    {"barrier.latency", CYCLES(barrier_latency), {{14, ASSUMED}, {14, MEASURED}}, "cycles from the last arrival until the warps go on"},
    {"l1.queue", WHOLE(load_queue, 1, CTAS_WARP_MOST_QUEUE), {{4, ASSUMED}, {16, ASSUMED}}, "instructions that the load queue holds"},
    {"l1.misses", WHOLE(miss_registers, 1, 65536), {{64, PUBLISHED}, {1024, MEASURED}}, "miss registers"},
    {"l1.merges", WHOLE(miss_merges, 1, 65536), {{8, PUBLISHED}, {8, ASSUMED}}, "loads that can wait for one line"},
    {"l1.bytes", WHOLE(l1_bytes, 0, 1 << 28), {{0, PUBLISHED}, {0, MEASURED}}, "0 is gpu.l1_bytes less the kernel's carve-out"},
    {"l1.ways", WHOLE(l1_ways, 1, 64), {{4, PUBLISHED}, {8, ASSUMED}}, "lines of 128 bytes in a set"},
    {"l1.sectors", WORD(l1_sectors, SWITCHES), {{0, PUBLISHED}, {1, PUBLISHED}}, "a miss fetches only the 32-byte sectors that it needs"},
    {"l1.latency", CYCLES(l1_latency), {{35, PUBLISHED}, {39, MEASURED}}, "of a hit"},
    {"l2.bytes", WHOLE(l2_bytes, 0, 1 << 28), {{0, PUBLISHED}, {0, MEASURED}}, "this SM's share; 0 sends everything to DRAM"},
    {"l2.latency", CYCLES(l2_latency), {{0, ASSUMED}, {0, MEASURED}}, "of an unloaded hit, in all"},
    {"l2.bytes_per_cycle", REAL(l2_bytes_per_cycle, 0.01, 1e6), {{0, ASSUMED}, {0, MEASURED}}, "this SM's share"},
    {"dram.latency", CYCLES(dram_latency), {{0, ASSUMED}, {0, MEASURED}}, "of an unloaded miss, in all"},
    {"dram.bytes_per_cycle", REAL(dram_bytes_per_cycle, 0.01, 1e6), {{0, ASSUMED}, {0, MEASURED}}, "this SM's share"},
};
/* clang-format on */
_Static_assert(CTAS_COUNT_OF(KEYS) <= 64, "`changed` has a bit for each key");

static size_t family_of(const ctas_gpu *gpu) {
    return gpu->arch < 50 ? FERMI : HOPPER;
}

static void store(ctas_warp_params *params, const warp_key *key, double value) {
    void *field = (char *)params + key->offset;
    if (key->real)
        *(double *)field = value;
    else
        *(uint32_t *)field = (uint32_t)value;
}

/* A GPU file can hold figures that lie outside a key's range. */
static void derive(ctas_warp_params *params, size_t offset, double value) {
    const warp_key *key = KEYS;
    while (key->offset != offset) key++;
    store(params, key, fmin(fmax(key->real ? value : round(value), key->least), key->most));
}

ctas_warp_params ctas_warp_params_of(const ctas_gpu *gpu) {
    ctas_warp_params params = {.gpu = gpu};
    for (const warp_key *key = KEYS; key < KEYS + CTAS_COUNT_OF(KEYS); key++)
        store(&params, key, key->defaults[family_of(gpu)].value);

    /* Fermi's schedulers run at half the clock of its cores. */
    const double ghz = gpu->clock_mhz / (gpu->arch < 30 ? 2000 : 1000);
    const double l2_gbps = fmin(gpu->sm_gbps, gpu->l2_gbps / gpu->sms);
    const double dram_gbps = gpu->dram_gbps / gpu->sms;
    derive(&params, offsetof(ctas_warp_params, clock_mhz), 1000 * ghz);
    derive(&params, offsetof(ctas_warp_params, refill), gpu->refill_ns * ghz);
    derive(&params, offsetof(ctas_warp_params, l2_bytes), gpu->l2_bytes / gpu->sms);
    derive(&params, offsetof(ctas_warp_params, l2_latency), gpu->l2_latency_ns * ghz);
    derive(&params, offsetof(ctas_warp_params, dram_latency), gpu->dram_latency_ns * ghz);
    derive(&params, offsetof(ctas_warp_params, l2_bytes_per_cycle), l2_gbps / ghz);
    derive(&params, offsetof(ctas_warp_params, dram_bytes_per_cycle), dram_gbps / ghz);
    return params;
}

static ctas_status parse_word(const warp_key *key, const char *text, double *value,
                              ctas_error *error) {
    uint32_t index = 0;
    const ctas_status status = ctas_value_word(key->name, text, key->words, &index, error);
    *value = index;
    return status;
}

static ctas_status parse_number(const warp_key *key, const char *text, double *value,
                                ctas_error *error) {
    ctas_decimal number;
    if (ctas_decimal_parse(&number, text)) {
        *value = ctas_decimal_real(&number);
        const bool in_range = *value >= key->least && *value <= key->most;
        if (in_range && (key->real || *value == floor(*value))) return CTAS_OK;
    }
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "%s must be a %snumber from %.13g to %.13g, not \"%.64s\"", key->name,
                     key->real ? "" : "whole ", key->least, key->most, text);
}

ctas_status ctas_warp_set(ctas_warp_params *params, const char *key, const char *value,
                          ctas_error *error) {
    ctas_suggestion suggestion = {.word = key};
    for (size_t i = 0; i < CTAS_COUNT_OF(KEYS); i++) {
        ctas_suggest_consider(&suggestion, KEYS[i].name);
        if (strcmp(KEYS[i].name, key) != 0) continue;
        double number = 0;
        const ctas_status status = KEYS[i].words ? parse_word(&KEYS[i], value, &number, error)
                                                 : parse_number(&KEYS[i], value, &number, error);
        if (status != CTAS_OK) return status;
        store(params, &KEYS[i], number);
        params->changed |= UINT64_C(1) << i;
        return CTAS_OK;
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown key \"%s\"%s", key,
                     ctas_suggest_hint(&suggestion));
}

/* Only the two GPUs that the table describes have figures that were not assumed. */
static const char *origin_of(const ctas_warp_params *params, size_t index) {
    static const char *const names[] = {"", "published", "measured", "assumed"};
    static const char *const described[FAMILIES] = {"gtx480", "h100"};
    if (params->changed >> index & 1) return "set";
    const size_t family = family_of(params->gpu);
    const origin stated = KEYS[index].defaults[family].origin;
    const bool borrowed = stated != CHOSEN && strcmp(params->gpu->name, described[family]) != 0;
    return names[borrowed ? ASSUMED : stated];
}

bool ctas_warp_key_at(const ctas_warp_params *params, size_t index, ctas_warp_key *key) {
    if (index >= CTAS_COUNT_OF(KEYS)) return false;
    const warp_key *row = &KEYS[index];
    const void *field = (const char *)params + row->offset;
    *key =
        (ctas_warp_key){.name = row->name, .help = row->help, .origin = origin_of(params, index)};
    key->number = row->real ? *(const double *)field : *(const uint32_t *)field;
    if (row->words != NULL) key->word = row->words[(size_t)key->number];
    return true;
}
