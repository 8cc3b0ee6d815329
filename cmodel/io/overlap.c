/* A recorded duration holds what other streams did to the kernel. The simulator will do that again,
   so it is taken out here, by the simulator's own rules on a fluid of CTAs. */
#include "io/spans.h"
#include "sim/traced.h"

#include <math.h>
#include <stdlib.h>

enum { SLOTS, WARPS, REGS, SHARED, RESOURCES };

typedef struct {
    ctas_span *span;
    double needs[RESOURCES]; /* one CTA's, as parts of an SM */
    double wanted;           /* CTAs that are resident when it is alone */
    double resident;         /* those that are now */
    double cramped_ns;       /* of its time alone, the part done with only some of those */
} runner;

/* The kernels that run at `now_ns`, in the order of their claim to room. More than the dispatcher
   holds are left out. */
typedef struct {
    const ctas_gpu *gpu;
    runner kernels[CTAS_MAX_KERNELS];
    size_t count;
    int64_t now_ns;
    bool overlapped;
} running;

/* How a stream's kernels fared beside wide kernels of others. */
typedef struct {
    size_t overtook, overtaken;
} record;

static double waves_of(const ctas_gpu *gpu, const ctas_span *span) {
    return ceil(span->ctas / ((double)span->ctas_per_sm * gpu->sms));
}

static runner runner_of(const ctas_gpu *gpu, ctas_span *span) {
    const ctas_traced_work *work = span->work;
    const ctas_shape shape = {(uint32_t)(work->block[0] * work->block[1] * work->block[2]),
                              work->regs, work->smem, work->barriers, work->carveout};
    ctas_occupancy fit;
    ctas_error unused; /* it is known to fit */
    ctas_occupancy_of(gpu, &shape, &fit, &unused);
    return (runner){
        .span = span,
        .needs = {[SLOTS] = 1.0 / gpu->ctas_per_sm,
                  [WARPS] = (double)fit.warps / gpu->warps_per_sm,
                  [REGS] = (double)fit.warps * fit.regs_per_warp / gpu->regs_per_sm,
                  [SHARED] = fit.shared_bytes / fmax(1, gpu->carveouts[gpu->carveout_count - 1])},
        .wanted = fmin(span->ctas, (double)span->ctas_per_sm * gpu->sms)};
}

/* The CTAs of `kernel` that fit beside the first `ahead` kernels, which are spread evenly. */
static double room_for(const running *now, const runner *kernel, size_t ahead) {
    double used[RESOURCES] = {0}, others = 0;
    for (const runner *it = now->kernels; it < now->kernels + ahead; it++) {
        if (it->span->stream == kernel->span->stream) continue;
        others += it->resident;
        for (size_t r = 0; r < RESOURCES; r++) used[r] += it->resident * it->needs[r];
    }
    if (others == 0) return kernel->wanted;
    const double busy_sms = fmin(others, now->gpu->sms);
    double beside = kernel->span->ctas_per_sm;
    for (size_t r = 0; r < RESOURCES; r++)
        if (kernel->needs[r] > 0)
            beside = fmin(beside, floor(fmax(0, 1 - used[r] / busy_sms) / kernel->needs[r] + 1e-9));
    return fmin(kernel->wanted,
                busy_sms * beside + (now->gpu->sms - busy_sms) * kernel->span->ctas_per_sm);
}

static double load_of(const running *now, const runner *kernel, double ctas) {
    return ctas / ctas_traced_places(kernel->span->ctas, kernel->span->ctas_per_sm, now->gpu->sms);
}

/* Its speed, where 1 is its speed alone. */
static double speed_of(const running *now, const runner *kernel) {
    double load = 0;
    for (const runner *it = now->kernels; it < now->kernels + now->count; it++)
        if (it == kernel || it->span->stream != kernel->span->stream)
            load += load_of(now, it, it->resident);
    return kernel->resident / kernel->wanted /
           ctas_traced_stretch(CTAS_QUEUEING_PERCENT / 100.0, load,
                               load_of(now, kernel, kernel->wanted));
}

static void share_room(running *now) {
    for (size_t i = 0; i < now->count; i++)
        now->kernels[i].resident = room_for(now, &now->kernels[i], i);
}

/* CTAs are no fluid in a kernel of one wave: its last CTA takes its whole time, however many others
   have had a head start. */
static void finish(const ctas_gpu *gpu, const runner *kernel) {
    ctas_span *span = kernel->span;
    if (waves_of(gpu, span) == 1)
        span->alone_ns = fmax(kernel->cramped_ns, span->alone_ns - kernel->cramped_ns);
}

/* Moves on to the next end, or to `limit_ns` if that is sooner. */
static void step(running *now, int64_t limit_ns) {
    int64_t until_ns = limit_ns;
    for (size_t i = 0; i < now->count; i++)
        if (now->kernels[i].span->end_ns < until_ns) until_ns = now->kernels[i].span->end_ns;
    for (size_t i = 0; i < now->count && until_ns > now->now_ns; i++) {
        const double speed = speed_of(now, &now->kernels[i]);
        now->kernels[i].span->alone_ns -= (double)(until_ns - now->now_ns) * (1 - speed);
        if (now->kernels[i].resident < now->kernels[i].wanted)
            now->kernels[i].cramped_ns += (double)(until_ns - now->now_ns) * speed;
        now->overlapped = now->overlapped || speed < 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < now->count; i++) {
        if (now->kernels[i].span->end_ns > until_ns)
            now->kernels[kept++] = now->kernels[i];
        else
            finish(now->gpu, &now->kernels[i]);
    }
    const bool changed = kept < now->count;
    now->count = kept;
    now->now_ns = until_ns;
    if (changed) share_room(now);
}

/* Whether the kernel has CTAs yet to place, to which a more urgent one goes first. */
static bool gives_way(const ctas_gpu *gpu, const ctas_span *older, const ctas_span *newcomer) {
    return older->priority > newcomer->priority && waves_of(gpu, older) > 1;
}

/* An older kernel holds a newcomer back until it has placed all its CTAs, and then while it leaves
   no room. */
static int64_t crowded_since(const running *now, const runner *newcomer) {
    const bool no_room = room_for(now, newcomer, now->count) < newcomer->wanted / 2;
    int64_t since_ns = CTAS_UNKNOWN_NS;
    for (const runner *it = now->kernels; it < now->kernels + now->count; it++) {
        const bool holds = no_room || waves_of(now->gpu, it->span) > 1;
        if (holds && it->span->stream != newcomer->span->stream && it->span->start_ns > since_ns)
            since_ns = it->span->start_ns;
    }
    return since_ns;
}

/* A start shows that the kernels which go before it have placed all their CTAs, so that only their
   last waves are left. */
static void expose_last_waves(running *now, const ctas_span *newcomer) {
    for (runner *it = now->kernels; it < now->kernels + now->count; it++)
        if (it->span->stream != newcomer->stream && it->span->priority <= newcomer->priority)
            it->wanted = (it->span->ctas - 1) % (it->span->ctas_per_sm * now->gpu->sms) + 1;
}

static void arrive(running *now, ctas_span *span) {
    const runner newcomer = runner_of(now->gpu, span);
    span->crowded_since_ns = crowded_since(now, &newcomer);
    expose_last_waves(now, span);
    if (now->count == CTAS_MAX_KERNELS) return;
    size_t place = now->count++;
    for (; place > 0 && gives_way(now->gpu, now->kernels[place - 1].span, span); place--)
        now->kernels[place] = now->kernels[place - 1];
    now->kernels[place] = newcomer;
    share_room(now);
}

/* At equal priority, a kernel cannot start before the last wave of an older one. The margins allow
   for waves of unequal length. */
static bool overtakes(const ctas_gpu *gpu, const ctas_span *span, const ctas_span *wide) {
    const double duration = (double)(wide->end_ns - wide->start_ns);
    const double left = (double)(wide->end_ns - span->start_ns);
    const double ahead = (double)(span->start_ns - wide->start_ns);
    return span->stream != wide->stream && ahead > gpu->stream_ns &&
           left > duration * (0.25 + 2 / waves_of(gpu, wide)) + gpu->stream_ns;
}

static void keep_records(const ctas_spans *all, record *records) {
    const ctas_span *wide =
        NULL; /* the latest kernel of many waves that was not itself overtaking */
    for (const ctas_span *span = all->spans; span < all->spans + all->count; span++) {
        if (span->ctas == 0) continue;
        if (wide && overtakes(all->gpu, span, wide)) {
            records[span->stream].overtook++;
            records[wide->stream].overtaken++;
        } else if (waves_of(all->gpu, span) > 2) {
            wide = span;
        }
    }
}

/* Profilers seldom record priorities, but a stream that keeps overtaking has a high one. */
static void find_priorities(ctas_spans *all) {
    for (uint32_t i = 0; i < all->count; i++)
        if (all->spans[i].priority != 0) return;
    record *records = ctas_source_need(all->source, calloc(all->streams, sizeof *records));
    if (!records) return;
    keep_records(all, records);
    size_t urgent = 0;
    const ctas_span *first = NULL;
    for (ctas_span *span = all->spans; span < all->spans + all->count; span++) {
        const record *own = &records[span->stream];
        if (span->ctas == 0 || own->overtook < 2 + 4 * own->overtaken) continue;
        span->priority = -1;
        if (urgent++ == 0) first = span;
    }
    free(records);
    if (first)
        ctas_source_note(
            all->source,
            "the trace gives no priorities, but %zu kernels, the first in stream %llu, are "
            "given -1 because their streams overtook older kernels",
            urgent, (unsigned long long)first->work->stream);
}

void ctas_spans_find_overlap(ctas_spans *all) {
    if (all->streams > 1) find_priorities(all);
    running now = {.gpu = all->gpu};
    for (ctas_span *span = all->spans; span < all->spans + all->count; span++) {
        span->alone_ns = (double)(span->end_ns - span->start_ns);
        span->crowded_since_ns = CTAS_UNKNOWN_NS;
        if (span->ctas == 0 || all->streams == 1) continue;
        while (now.now_ns < span->start_ns) step(&now, span->start_ns);
        if (span->end_ns > span->start_ns) arrive(&now, span);
    }
    while (now.count > 0) step(&now, INT64_MAX);
    if (now.overlapped)
        ctas_source_note(all->source, "kernels of different streams overlap; what each would take "
                                      "alone is estimated from their times");
}
