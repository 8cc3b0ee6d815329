/* Uniform noise never fills an SM or lets the throttle settle, so a run is a series of phases, each
   with a mood of its own. A phase may wait for the GPU to empty and rebuild it; it then sets the
   policies, and runs for a time that grows with the size.

   No expression here draws twice where C leaves the order open, so that a seed means the same run
   under every compiler. */
#include "check/stimulus.h"

#include "check/checker_design.h"

#include <stdlib.h>

enum { ALWAYS = 1024 }; /* rates are chances per cycle, out of this */
enum { MAX_WRITES = 3 * CTAS_MAX_SMS + SHADOW_ROWS, SLOT_BITS = 5 };

typedef enum { GRID_TINY, GRID_WAVE, GRID_LONG, GRID_MIXED } grid_style;
typedef enum { PICK_ANY, PICK_NEWEST, PICK_FULLEST, PICK_OFFERED_SM } retire_style;
typedef enum { CURVE_PEAK, CURVE_FLAT, CURVE_RISING, CURVE_NOISE } progress_curve;

typedef struct {
    uint32_t launch, ready, retire, sample, read, write, illegal; /* rates */
    uint32_t clusters, credits, waits;                            /* rates per launch */
    uint32_t priorities;                                          /* how many levels */
    grid_style grids;
    retire_style retires;
    bool throttling; /* one long kernel at a time, so that the search is not restarted */
    bool gusty;      /* droughts and bursts of retires, and idle stretches */
    bool patient;    /* inputs mostly wait for `quiet`, as a simulator's do */
    bool garbage;    /* on the payload of a channel that is not valid */
    bool reckless;   /* launches kernels that cannot finish */
    progress_curve curve;
    uint32_t knee;  /* an SM stalls when it holds more CTAs than this */
    uint32_t speed; /* an SM's busy count at best */
} mood;

typedef struct {
    uint16_t address;
    uint32_t data;
} queued_write;

struct ctas_stimulus {
    uint64_t random;
    ctas_inputs in;
    ctas_shadow shadow;
    ctas_design design;
    mood mood;
    uint32_t phase_left, drought_left, burst_left, idle_left; /* cycles */
    bool draining;                                            /* at the caller's wish */
    bool emptying;                                            /* before the GPU is rebuilt */
    bool doomed;                                              /* only a reset can empty the GPU */
    bool rebuilding;  /* IDLE registers are queued, so launches wait */
    uint32_t backlog; /* CTAs launched and not yet taken; meaningless while doomed */
    uint32_t write_count, writes_done;
    queued_write writes[MAX_WRITES];
    uint32_t running_count;
    uint16_t running[CTAS_MAX_SMS * CTAS_MAX_SLOTS]; /* SM << SLOT_BITS | slot */
};

/* ---- Random numbers ---- */

/* SplitMix64. */
static uint32_t random32(ctas_stimulus *s) {
    uint64_t z = s->random += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((z ^ z >> 31) >> 32);
}

static uint32_t between(ctas_stimulus *s, uint32_t least, uint32_t most) {
    return least + (uint32_t)(random32(s) * ((uint64_t)most - least + 1) >> 32);
}

static bool one_in(ctas_stimulus *s, uint32_t n) {
    return between(s, 1, n) == 1;
}

static bool at_rate(ctas_stimulus *s, uint32_t rate) {
    return rate != 0 && random32(s) % ALWAYS < rate;
}

/* Half of the time, at or next to an end of the range. */
static uint32_t edgy(ctas_stimulus *s, uint32_t least, uint32_t most) {
    if (least == most || one_in(s, 2)) return between(s, least, most);
    uint32_t inset = one_in(s, 3);
    return one_in(s, 2) ? least + inset : most - inset;
}

static uint32_t any_of_width(ctas_stimulus *s, uint32_t bits) {
    return edgy(s, 0, UINT32_MAX >> (32 - bits));
}

#define ONE_OF(s, ...)                                                                             \
    ((const uint32_t[]){__VA_ARGS__}[between(                                                      \
        s, 0, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t) - 1)])

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t reg(const ctas_stimulus *s, uint32_t address) {
    return s->shadow.reg[address];
}

static uint32_t resident(const ctas_stimulus *s, uint32_t sm) {
    return (uint32_t)__builtin_popcount(s->shadow.taken[sm]);
}

/* ---- Phases ---- */

static void queue(ctas_stimulus *s, uint32_t address, uint32_t data) {
    s->writes[s->write_count++] = (queued_write){(uint16_t)address, data};
}

/* Mostly the usual value, which leaves room for deep states; else any legal one. */
static void queue_row(ctas_stimulus *s, uint32_t row, uint32_t usual) {
    shadow_register r = ctas_shadow_row(s->shadow.size, row);
    queue(s, r.address, one_in(s, 5) ? edgy(s, r.least, r.most) : usual);
}

static void queue_groups(ctas_stimulus *s) {
    uint32_t groups = ONE_OF(s, 1, 2, 3, 8, CTAS_MAX_GROUPS);
    uint32_t first = edgy(s, 0, CTAS_MAX_GROUPS - groups);
    bool scattered = one_in(s, 2);
    for (uint32_t sm = 0; sm < s->shadow.size.sms; sm++) {
        uint32_t group = scattered ? between(s, 0, groups - 1) : sm * groups / s->shadow.size.sms;
        queue(s, CTAS_REG_SM_GROUP + sm, first + group);
    }
}

static void queue_capacities(ctas_stimulus *s) {
    ctas_size size = s->shadow.size;
    queue_row(s, SHADOW_ROW_SM_COUNT, one_in(s, 4) ? lesser(size.sms, 6) : size.sms);
    queue_row(s, SHADOW_ROW_SLOT_COUNT, one_in(s, 4) ? lesser(size.slots, 4) : size.slots);
    queue_row(s, SHADOW_ROW_PARTITIONS_LOG2, ONE_OF(s, 0, 1, 2, 2));
    queue_row(s, SHADOW_ROW_PARTITION_WARPS, ONE_OF(s, 3, 12, 16, 16, 127));
    queue_row(s, SHADOW_ROW_PARTITION_REGS, ONE_OF(s, 20, 256, 256, 511));
    queue_row(s, SHADOW_ROW_SHARED, ONE_OF(s, 12, 384, 1824, 4095));
    queue_row(s, SHADOW_ROW_BARRIERS, ONE_OF(s, 6, 24, 64, 127));
    queue_row(s, SHADOW_ROW_CLUSTER_SLOTS, ONE_OF(s, 1, 2, 8, 32));
    if (one_in(s, 2)) queue_groups(s);
}

static void queue_ranks_and_enables(ctas_stimulus *s) {
    uint32_t top_rank = ONE_OF(s, 0, 1, 3, 255);
    bool ranks = one_in(s, 4);
    uint32_t disabled = ONE_OF(s, 0, 0, 0, 0, 100, 600);
    for (uint32_t sm = 0; sm < s->shadow.size.sms; sm++) {
        if (ranks) queue(s, CTAS_REG_SM_RANK + sm, edgy(s, 0, top_rank));
        uint32_t enable = !at_rate(s, disabled);
        if (enable != reg(s, CTAS_REG_SM_ENABLE + sm)) queue(s, CTAS_REG_SM_ENABLE + sm, enable);
    }
}

static void queue_policies(ctas_stimulus *s) {
    queue_ranks_and_enables(s);
    queue(s, CTAS_REG_PLACEMENT, between(s, 0, 1));
    queue(s, CTAS_REG_SLICES, between(s, 0, 1));
    queue_row(s, SHADOW_ROW_BYPASS_LIMIT, ONE_OF(s, 0, 1, 2, 8, 255));
    queue(s, CTAS_REG_STATIC_LIMIT, edgy(s, 1, s->shadow.size.slots));
    if (one_in(s, 2)) {
        for (uint32_t row = SHADOW_ROW_MEMORY_LOW; row <= SHADOW_ROW_INTERCONNECT_LOW; row += 2) {
            queue_row(s, row, between(s, 1, 600));
            queue_row(s, row + 1, between(s, 600, 2000));
        }
        for (uint32_t row = SHADOW_ROW_BETTER_SHIFT; row <= SHADOW_ROW_DRIFT_SHIFT; row++)
            queue_row(s, row, between(s, 2, 5));
    }
    queue(s, CTAS_REG_STEP_SHIFT, ONE_OF(s, 1, 2, 7));
    queue(s, CTAS_REG_WARMUP, ONE_OF(s, 0, 0, 1, 8));
    queue(s, CTAS_REG_THROTTLE, s->mood.throttling ? CTAS_THROTTLE_CONTENTION : between(s, 0, 2));
}

static void choose_mood(ctas_stimulus *s) {
    mood *m = &s->mood;
    m->launch = ONE_OF(s, 16, 64, 256, ALWAYS);
    m->ready = ONE_OF(s, 128, 512, 960, ALWAYS, ALWAYS, ALWAYS);
    m->retire = ONE_OF(s, 64, 200, 400, 700, ALWAYS);
    m->sample = ONE_OF(s, 0, 8, 64, 256);
    m->read = ONE_OF(s, 0, 16, 256);
    m->write = ONE_OF(s, 0, 0, 8, 128);
    m->illegal = ONE_OF(s, 0, 0, 8, 128);
    m->clusters = ONE_OF(s, 0, 0, 256, ALWAYS);
    m->credits = ONE_OF(s, 0, 0, 400, ALWAYS);
    m->waits = ONE_OF(s, 0, 256, 800);
    m->priorities = ONE_OF(s, 1, 1, 2, 3, 256);
    m->grids = (grid_style)between(s, GRID_TINY, GRID_MIXED);
    m->retires = (retire_style)between(s, PICK_ANY, PICK_OFFERED_SM);
    m->gusty = one_in(s, 2);
    m->patient = one_in(s, 3);
    m->garbage = one_in(s, 2);
    m->reckless = one_in(s, 12) && (s->design.features & CTAS_HAS_FAULTS);
    m->curve =
        (progress_curve)ONE_OF(s, CURVE_PEAK, CURVE_PEAK, CURVE_FLAT, CURVE_RISING, CURVE_NOISE);
    m->knee = between(s, 0, s->shadow.size.slots / 2 + 1);
    m->speed = ONE_OF(s, 3, 40, 2000, UINT16_MAX);
    m->throttling = one_in(s, 4);
    if (m->throttling) {
        m->grids = GRID_LONG;
        m->retires = PICK_FULLEST;
        m->retire = ONE_OF(s, 256, 512);
        m->ready = ALWAYS;
        m->sample = ONE_OF(s, 64, 256);
        m->read = 128;
        m->write = m->write / 16;
        m->credits = m->credits / 8;
    }
}

static void begin_phase(ctas_stimulus *s, bool rebuild) {
    choose_mood(s);
    s->write_count = s->writes_done = 0;
    s->rebuilding = rebuild;
    if (rebuild) queue_capacities(s);
    queue_policies(s);
    ctas_size size = s->shadow.size;
    uint32_t usual = 400 + size.sms * (8 + size.slots / 2);
    s->phase_left = s->write_count + between(s, usual / 8, usual) * (s->mood.throttling ? 3 : 1);
}

static void forget_everything(ctas_stimulus *s) {
    ctas_shadow_reset(&s->shadow, s->shadow.size);
    ctas_design_preset(&s->design, &s->shadow);
    s->running_count = s->backlog = 0;
    s->doomed = s->emptying = false;
    begin_phase(s, !one_in(s, 4));
}

/* Returns whether the phase ends in a reset. */
static bool advance_phase(ctas_stimulus *s) {
    if (s->draining) return s->doomed;
    if (s->emptying) {
        s->emptying = s->shadow.live != 0;
        if (!s->emptying) begin_phase(s, true);
    } else if (--s->phase_left == 0) {
        if (s->doomed || one_in(s, 24)) return true;
        s->emptying = one_in(s, 2);
        if (!s->emptying) begin_phase(s, false);
    }
    return false;
}

/* ---- Launches ---- */

static uint32_t largest_group(const ctas_stimulus *s) {
    uint32_t sizes[CTAS_MAX_GROUPS] = {0};
    uint32_t largest = 0;
    for (uint32_t sm = 0; sm < reg(s, CTAS_REG_SM_COUNT); sm++)
        if (++sizes[reg(s, CTAS_REG_SM_GROUP + sm)] > largest) largest++;
    return largest;
}

/* A need that lets `share` CTAs fit, and often not one more. */
static uint32_t need(ctas_stimulus *s, uint32_t capacity, uint32_t share, uint32_t widest) {
    return edgy(s, 0, lesser(capacity / share, widest));
}

/* A footprint that fits an empty SM. */
static void choose_footprint(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t slots = reg(s, CTAS_REG_SLOT_COUNT);
    uint32_t share = s->mood.throttling ? between(s, slots / 2 + 1, slots) : edgy(s, 1, slots);
    uint32_t partitions = 1U << reg(s, CTAS_REG_PARTITIONS_LOG2);
    uint32_t warps = need(s, partitions * reg(s, CTAS_REG_PARTITION_WARPS), share, 63);
    in->launch_warps = (uint8_t)(warps == 0 ? 1 : warps);
    uint32_t in_partition = (share * in->launch_warps + partitions - 1) / partitions;
    in->launch_regs = (uint16_t)need(s, reg(s, CTAS_REG_PARTITION_REGS), in_partition, 511);
    uint32_t shared = reg(s, CTAS_REG_SHARED);
    in->launch_carveout = (uint16_t)(one_in(s, 2) ? shared : edgy(s, 0, shared));
    in->launch_shared = (uint16_t)need(s, in->launch_carveout, share, 4095);
    in->launch_barriers = (uint8_t)need(s, reg(s, CTAS_REG_BARRIERS), share, 31);
    in->launch_cluster = one_in(s, 2);
    if (reg(s, CTAS_REG_CLUSTER_SLOTS) != 0 && at_rate(s, s->mood.clusters)) {
        uint32_t widest = lesser(largest_group(s), ONE_OF(s, 2, 4, 8, 31));
        in->launch_cluster = (uint8_t)edgy(s, lesser(2, widest), widest);
    }
}

static uint32_t choose_grid(ctas_stimulus *s) {
    uint32_t sms = reg(s, CTAS_REG_SM_COUNT);
    uint32_t full = sms * reg(s, CTAS_REG_SLOT_COUNT);
    grid_style style = s->mood.grids;
    if (style == GRID_MIXED) style = (grid_style)between(s, GRID_TINY, GRID_LONG);
    if (style == GRID_TINY) return between(s, 1, 4);
    if (style == GRID_WAVE) return between(s, 1, 3 * sms + 4);
    return between(s, full / 2 + 8, full + full / 2 + 40) + (s->mood.throttling ? 200 : 0);
}

static void choose_credits(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t sms = reg(s, CTAS_REG_SM_COUNT);
    uint32_t each = (in->launch_ctas - 1) / sms + 1;
    in->launch_credits = at_rate(s, s->mood.credits);
    if (one_in(s, 2)) { /* the formula, with an active and a loose level */
        uint32_t active = between(s, 1, 3);
        uint32_t loose = between(s, 0, 2);
        in->launch_local = each + loose;
        in->launch_global = (in->launch_ctas - 1) % sms + 1 + (active - 1) * sms;
        in->launch_reserve = (uint16_t)(active + loose);
    } else {
        in->launch_local = one_in(s, 6) ? any_of_width(s, 32) : edgy(s, 0, each + 1);
        in->launch_global = one_in(s, 6) ? any_of_width(s, 32) : edgy(s, 0, 2 * sms);
        in->launch_reserve = (uint16_t)(one_in(s, 6) ? any_of_width(s, 16) : between(s, 0, 3));
    }
}

/* The id is live if none is free. */
static void choose_launch(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    uint32_t kernels = s->shadow.size.kernels;
    uint32_t id = between(s, 0, kernels - 1);
    for (uint32_t i = 0; i < kernels && (s->shadow.live >> id & 1); i++) id = (id + 1) % kernels;
    in->launch_valid = true;
    in->launch_kernel = (uint8_t)id;
    choose_footprint(s);
    in->launch_ctas = choose_grid(s);
    if (in->launch_cluster > 1 && !one_in(s, 3))
        in->launch_ctas = (in->launch_ctas / in->launch_cluster + 1) * in->launch_cluster;
    in->launch_after = 0;
    if (at_rate(s, s->mood.waits))
        in->launch_after = one_in(s, 2) ? any_of_width(s, 32) : 1U << between(s, 0, kernels - 1);
    in->launch_priority = (uint8_t)edgy(s, 0, s->mood.priorities - 1);
    in->launch_turn = one_in(s, 8) ? any_of_width(s, 32) : ONE_OF(s, 0, 1, 2, 3, 5, 16);
    choose_credits(s);
}

/* Legal, but liable to fit no SM or never to end. */
static void make_launch_reckless(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    switch (between(s, 0, 4)) {
    case 0: in->launch_ctas = edgy(s, UINT16_MAX, UINT32_MAX); break;
    case 1: in->launch_warps = (uint8_t)edgy(s, 1, 63); break;
    case 2: in->launch_regs = (uint16_t)any_of_width(s, 9); break;
    case 3: in->launch_barriers = (uint8_t)any_of_width(s, 5); break;
    default: in->launch_cluster = (uint8_t)any_of_width(s, 5); break;
    }
    s->doomed = true;
}

/* A choice that this size or state does not allow leaves the launch legal. */
static void make_launch_illegal(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    switch (between(s, 0, 5)) {
    case 0: in->launch_kernel = (uint8_t)between(s, 0, s->shadow.size.kernels - 1); break;
    case 1: in->launch_kernel = (uint8_t)edgy(s, lesser(s->shadow.size.kernels, 31), 31); break;
    case 2: in->launch_ctas = 0; break;
    case 3: in->launch_warps = 0; break;
    case 4:
        in->launch_carveout = (uint16_t)edgy(s, lesser(reg(s, CTAS_REG_SHARED) + 1, 4095), 4095);
        break;
    default:
        in->launch_shared = (uint16_t)edgy(s, lesser(in->launch_carveout + 1U, 4095), 4095);
        break;
    }
}

static void drive_launch(ctas_stimulus *s) {
    const mood *m = &s->mood;
    uint32_t enough = reg(s, CTAS_REG_SM_COUNT) * reg(s, CTAS_REG_SLOT_COUNT) * 2 + 100;
    bool id_is_free = (uint32_t)__builtin_popcount(s->shadow.live) < s->shadow.size.kernels;
    bool wanted = m->throttling ? s->backlog == 0 : s->backlog < enough;
    if (at_rate(s, m->illegal / 2)) {
        choose_launch(s);
        make_launch_illegal(s);
        s->in.launch_valid = wanted || !shadow_launch_is_legal(&s->shadow, &s->in);
    } else if (id_is_free && (wanted || s->doomed) && at_rate(s, m->launch)) {
        choose_launch(s);
        if (m->reckless && one_in(s, 4)) make_launch_reckless(s);
    }
}

/* ---- Retires ---- */

/* The best of a few draws, which is near enough and takes constant time. */
static uint32_t choose_running(ctas_stimulus *s, const ctas_outputs *out) {
    uint32_t last = s->running_count - 1;
    retire_style style = one_in(s, 8) ? PICK_ANY : s->mood.retires;
    if (style == PICK_NEWEST) return last;
    uint32_t best = between(s, 0, last);
    for (int draw = 0; style != PICK_ANY && draw < 8; draw++) {
        uint32_t other = between(s, 0, last);
        uint32_t sm = s->running[other] >> SLOT_BITS;
        if (style == PICK_FULLEST ? resident(s, sm) > resident(s, s->running[best] >> SLOT_BITS)
                                  : sm == out->issue_sm)
            best = other;
    }
    return best;
}

static void retire_one(ctas_stimulus *s, const ctas_outputs *out) {
    if (s->running_count == 0) return;
    uint32_t chosen = choose_running(s, out);
    s->in.retire_valid = true;
    s->in.retire_sm = (uint8_t)(s->running[chosen] >> SLOT_BITS);
    s->in.retire_slot = s->running[chosen] % CTAS_MAX_SLOTS;
    s->running[chosen] = s->running[--s->running_count];
}

/* The CTA on offer, an empty slot, or one that this size lacks. */
static void retire_illegally(ctas_stimulus *s, const ctas_outputs *out) {
    ctas_inputs *in = &s->in;
    in->retire_sm = out->issue_sm;
    in->retire_slot = out->issue_slot;
    if (one_in(s, 2)) in->retire_sm = (uint8_t)any_of_width(s, between(s, 1, 8));
    if (one_in(s, 2)) in->retire_slot = (uint8_t)any_of_width(s, between(s, 1, SLOT_BITS));
    in->retire_valid = !shadow_retire_is_legal(&s->shadow, in);
}

static void drive_retire(ctas_stimulus *s, const ctas_outputs *out) {
    uint32_t full = reg(s, CTAS_REG_SM_COUNT) * reg(s, CTAS_REG_SLOT_COUNT);
    if (s->drought_left != 0) { /* it ends soon after the GPU has filled */
        s->drought_left = lesser(s->drought_left - 1, out->quiet ? 8 : UINT32_MAX);
    } else if (s->burst_left != 0) {
        s->burst_left--;
        retire_one(s, out);
    } else if (s->mood.gusty && one_in(s, 100)) {
        uint32_t *gust = one_in(s, 2) ? &s->drought_left : &s->burst_left;
        *gust = between(s, 4, full + 16);
    } else if (at_rate(s, s->mood.illegal / 2)) {
        retire_illegally(s, out);
    } else if (at_rate(s, s->mood.retire)) {
        retire_one(s, out);
    }
}

/* ---- Samples ---- */

static uint16_t busy_count(ctas_stimulus *s, uint32_t held) {
    const mood *m = &s->mood;
    switch (m->curve) {
    case CURVE_PEAK:
        return (uint16_t)(held <= m->knee ? m->speed * (held + 1) / (m->knee + 1)
                                          : m->speed * (m->knee + 1) / (held + 1));
    case CURVE_FLAT: return (uint16_t)m->speed;
    case CURVE_RISING: return (uint16_t)(m->speed * held / s->shadow.size.slots);
    default: return (uint16_t)edgy(s, 0, m->speed);
    }
}

/* Above HIGH, below LOW or between them, and often just so. HIGH is at the address after LOW. */
static uint16_t stall_count(ctas_stimulus *s, uint32_t low_address, bool high, bool low) {
    uint32_t below = reg(s, low_address);
    uint32_t above = reg(s, low_address + 1);
    if (high) return (uint16_t)edgy(s, lesser(above + 1, UINT16_MAX), UINT16_MAX);
    if (low) return (uint16_t)edgy(s, 0, below == 0 ? 0 : below - 1);
    return (uint16_t)(one_in(s, 2) ? below : above);
}

static void drive_sample(ctas_stimulus *s) {
    ctas_inputs *in = &s->in;
    in->sample_valid = true;
    if (one_in(s, 24)) { /* the kernel changes its behaviour, which ends a hold */
        s->mood.speed = edgy(s, s->mood.speed / 2 + 1, lesser(s->mood.speed * 2, UINT16_MAX));
        s->mood.knee = between(s, 0, s->shadow.size.slots);
    }
    for (uint32_t sm = 0; sm < s->shadow.size.sms; sm++) {
        bool erratic = sm >= reg(s, CTAS_REG_SM_COUNT) || s->mood.curve == CURVE_NOISE;
        uint32_t held = erratic ? between(s, 0, s->shadow.size.slots) : resident(s, sm);
        bool high = held > s->mood.knee;
        bool low = held < s->mood.knee;
        uint32_t which = between(s, 1, 3); /* a bit for each signal that is not low */
        in->sample_busy[sm] = busy_count(s, held);
        in->sample_memory[sm] =
            stall_count(s, CTAS_REG_MEMORY_LOW, high && (which & 1), low || !(which & 1));
        in->sample_interconnect[sm] =
            stall_count(s, CTAS_REG_INTERCONNECT_LOW, high && (which & 2), low || !(which & 2));
    }
}

/* ---- Register accesses ---- */

static void access_register(ctas_stimulus *s, bool write, uint32_t address, uint32_t data) {
    s->in.reg_valid = true;
    s->in.reg_write = write;
    s->in.reg_address = address & 0xfff;
    s->in.reg_data = data;
}

static shadow_register any_register(ctas_stimulus *s) {
    return ctas_shadow_row(s->shadow.size, between(s, 0, SHADOW_ROWS - 1));
}

static void read_register(ctas_stimulus *s) {
    shadow_register r = any_register(s);
    if (one_in(s, 2))
        r = ctas_shadow_row(s->shadow.size, ONE_OF(s, SHADOW_ROW_SM_LIMIT, SHADOW_ROW_SM_LIMIT,
                                                   SHADOW_ROW_SM_RESIDENT, SHADOW_ROW_KERNEL_TURN));
    uint32_t address = r.address + edgy(s, 0, r.count - 1);
    access_register(s, false, address, random32(s));
}

static void write_register(ctas_stimulus *s, const ctas_outputs *out) {
    shadow_register r;
    do r = any_register(s);
    while (r.access != SHADOW_ANY);
    uint32_t index = edgy(s, 0, r.count - 1);
    if (one_in(s, 4)) { /* aimed at what the dispatcher is working on */
        bool turn = one_in(s, 2);
        r = ctas_shadow_row(s->shadow.size, turn ? SHADOW_ROW_KERNEL_TURN : SHADOW_ROW_SM_ENABLE);
        index = turn ? (s->in.launch_valid ? s->in.launch_kernel : out->issue_kernel)
                     : out->issue_sm + between(s, 0, 1);
        r.most = lesser(r.most, 4);
    }
    access_register(s, true, r.address + index % r.count, edgy(s, r.least, r.most));
}

/* At or past the edges of what is legal, on either side. */
static void access_wildly(ctas_stimulus *s) {
    shadow_register r = any_register(s);
    uint32_t address = r.address + ONE_OF(s, 0, 0, r.count - 1, r.count);
    if (one_in(s, 4)) address ^= 1U << between(s, 0, 11);
    uint32_t data = ONE_OF(s, r.least - 1, r.least, r.most, r.most + 1, UINT32_MAX);
    if (one_in(s, 4)) data ^= 1U << between(s, 0, 31);
    access_register(s, !one_in(s, 4), address, data);
}

static void drive_access(ctas_stimulus *s, const ctas_outputs *out) {
    if (out->fault != CTAS_FAULT_NONE && one_in(s, 8))
        access_register(s, true, CTAS_REG_FAULT, 0);
    else if (at_rate(s, s->mood.illegal))
        access_wildly(s);
    else if (at_rate(s, s->mood.write))
        write_register(s, out);
    else if (at_rate(s, s->mood.read))
        read_register(s);
}

/* Kernels were chosen to fit with every SM enabled. */
static void enable_an_sm_if_stopped(ctas_stimulus *s, const ctas_outputs *out) {
    if (!out->quiet || out->issue_valid || s->shadow.live == 0 || s->running_count != 0 ||
        s->in.retire_valid)
        return;
    for (uint32_t sm = 0; sm < reg(s, CTAS_REG_SM_COUNT); sm++) {
        if (reg(s, CTAS_REG_SM_ENABLE + sm)) continue;
        access_register(s, true, CTAS_REG_SM_ENABLE + sm, 1);
        return;
    }
}

/* ---- One cycle ---- */

static void scribble(ctas_stimulus *s) {
    uint32_t sm = between(s, 0, s->shadow.size.sms - 1);
#define NOISE(bits) (random32(s) & UINT32_MAX >> (32 - (bits)))
#define SCRIBBLE(name, bits) s->in.name = NOISE(bits);
#define SCRIBBLE_SM(name, bits) s->in.name[sm] = NOISE(bits);
    CTAS_INPUT_PORTS(SCRIBBLE)
    CTAS_SM_INPUT_PORTS(SCRIBBLE_SM)
}

static void drive_by_mood(ctas_stimulus *s, const ctas_outputs *out) {
    const mood *m = &s->mood;
    bool queued = s->writes_done < s->write_count;
    s->in.issue_ready = at_rate(s, m->ready);
    if (s->idle_left != 0 && !queued) {
        s->idle_left--;
        return;
    }
    if (m->gusty && one_in(s, 200)) s->idle_left = between(s, 2, 2 * s->shadow.size.kernels + 20);
    if (m->patient && !out->quiet && !queued && !one_in(s, 16)) return;
    if (!(queued && s->rebuilding)) drive_launch(s);
    drive_retire(s, out);
    if (at_rate(s, m->sample)) drive_sample(s);
    if (queued) {
        queued_write write = s->writes[s->writes_done++];
        access_register(s, true, write.address, write.data);
    } else {
        drive_access(s, out);
        if (!s->in.reg_valid && one_in(s, 4)) enable_an_sm_if_stopped(s, out);
    }
}

static void drive_to_empty(ctas_stimulus *s, const ctas_outputs *out) {
    s->in.issue_ready = true;
    retire_one(s, out);
    /* None once the GPU is empty, so that a dispatcher that hangs is left without input. */
    if (s->running_count != 0 && at_rate(s, s->mood.sample / 8)) drive_sample(s);
    enable_an_sm_if_stopped(s, out);
}

/* Brings the shadow to what the coming edge will make of these inputs. */
static void remember(ctas_stimulus *s, const ctas_outputs *out) {
    const ctas_inputs *in = &s->in;
    ctas_shadow *shadow = &s->shadow;
    if (in->reg_valid && in->reg_write && ctas_shadow_access_is_legal(shadow, in))
        shadow->reg[in->reg_address] = in->reg_data;
    if (in->launch_valid && shadow_launch_is_legal(shadow, in)) {
        shadow->live |= 1U << in->launch_kernel;
        s->backlog += in->launch_ctas;
    }
    if (in->retire_valid) shadow->taken[in->retire_sm] &= ~(1U << in->retire_slot);
    /* A faulty dispatcher may offer a slot twice; it is listed once, so the list cannot overflow.
     */
    uint32_t slot = out->issue_slot % CTAS_MAX_SLOTS;
    if (out->issue_valid && in->issue_ready && !(shadow->taken[out->issue_sm] >> slot & 1)) {
        shadow->taken[out->issue_sm] |= 1U << slot;
        s->running[s->running_count++] = (uint16_t)((uint32_t)out->issue_sm << SLOT_BITS | slot);
        s->backlog--;
    }
}

const ctas_inputs *ctas_stimulus_next(ctas_stimulus *s, const ctas_outputs *out) {
    ctas_inputs *in = &s->in;
    if (out->finish_valid) s->shadow.live &= ~(1U << out->finish_kernel % CTAS_MAX_KERNELS);
    bool reset = advance_phase(s);
    if (s->mood.garbage || reset) scribble(s);
    in->reset = reset;
    if (reset) { /* it must override whatever is on the other ports */
        forget_everything(s);
        return in;
    }
    in->reg_valid = in->launch_valid = in->retire_valid = in->sample_valid = false;
    if (s->draining || s->emptying)
        drive_to_empty(s, out);
    else
        drive_by_mood(s, out);
    ctas_design_restrict(&s->design, &s->shadow, in);
    remember(s, out);
    return in;
}

void ctas_stimulus_drain(ctas_stimulus *stimulus, bool on) {
    stimulus->draining = on;
}

bool ctas_stimulus_drained(const ctas_stimulus *stimulus) {
    return stimulus->shadow.live == 0;
}

ctas_status ctas_stimulus_open(ctas_stimulus **stimulus, ctas_size size, uint64_t seed,
                               ctas_error *error) {
    ctas_status status = ctas_shadow_check_size(size, error);
    if (status != CTAS_OK) return status;
    ctas_stimulus *s = calloc(1, sizeof *s);
    if (s == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for the stimulus");
    s->random = seed;
    s->shadow.size = size;
    s->design = CTAS_WHOLE_CONTRACT;
    forget_everything(s);
    *stimulus = s;
    return CTAS_OK;
}

void ctas_stimulus_describe(ctas_stimulus *stimulus, const ctas_design *design) {
    stimulus->design = *design;
    forget_everything(stimulus);
}

void ctas_stimulus_close(ctas_stimulus *stimulus) {
    free(stimulus);
}
