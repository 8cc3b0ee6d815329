/* The sentences of the advice. Each states only what the run showed. */
#include "view/advice.h"

#include "sim/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The units of the ports (docs/contract.md). */
enum { REGISTERS_PER_UNIT = 64, BYTES_PER_UNIT = 128 };

view_cause_name view_cause_name_of(view_cause cause) {
    static const view_cause_name names[VIEW_CAUSES] = {
        [VIEW_SLOTS] = {"slots", "waits for CTA slots held by {other}"},
        [VIEW_WARPS] = {"warps", "waits for warp slots held by {other}"},
        [VIEW_REGISTERS] = {"registers", "waits for registers held by {other}"},
        [VIEW_SHARED] = {"shared", "waits for shared memory held by {other}"},
        [VIEW_BARRIERS] = {"barriers", "waits for barriers held by {other}"},
        [VIEW_CLUSTER_SLOTS] = {"cluster_slots", "waits for cluster slots held by {other}"},
        [VIEW_CARVEOUT] = {"carveout", "waits for SMs that {other} holds at a smaller carve-out"},
        [VIEW_CLUSTER] = {"cluster", "waits for {other} to leave room for a cluster in one GPC"},
        [VIEW_THROTTLE] = {"throttle", "is held back by the throttle"},
        [VIEW_CREDITS] = {"credits", "is out of credits on the SMs that have room"},
        [VIEW_QUEUE] = {"queue", "waits in the queue behind {other}, which is older"},
        [VIEW_PRIORITY] = {"priority", "waits in the queue behind {other}, which is more urgent"},
        [VIEW_KERNEL_TABLE] = {"kernel_table", "waits for a place in the dispatcher's table"},
        [VIEW_STREAM] = {"stream", "waits for {other}, which is before it in the same stream"},
        [VIEW_EVENT] = {"event", "waits for an event after {other}"},
        [VIEW_SYNC] = {"sync", "waits for the host, which synchronizes with {other}"},
        [VIEW_COPY] = {"copy", "waits for the copy {other}"},
        [VIEW_HOST] = {"host", "waits for the host"},
        [VIEW_LATENCY] = {"latency", "waits out the latency of a launch"},
        [VIEW_PARTIAL_WAVE] = {"partial_wave", "ends on a partial wave"},
        [VIEW_SMALL_GRID] = {"small_grid", "is too small to fill the GPU"},
        [VIEW_UNEVEN_CTAS] = {"uneven_ctas", "has a long tail because its CTAs are uneven"},
        [VIEW_TAIL] = {"tail", "drains with nothing to fill the room that it leaves"},
        [VIEW_SHORT_CTAS] = {"short_ctas", "has CTAs too short to keep the SMs full"}};
    return names[cause];
}

typedef struct {
    const view_steps *steps;
    const ctas_result *result;
    const view_finding *finding;
    const ctas_kernel *kernel;
    const view_step *step;
    const view_account *account;
    const view_release *release;
    view_words *words;
} subject;

__attribute__((format(printf, 2, 3))) static void add(char *sentence, const char *format, ...) {
    const size_t used = strlen(sentence);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence + used, VIEW_SENTENCE - used, format, arguments);
    va_end(arguments);
}

typedef struct {
    char text[32];
} figure;

static figure time_of(double us) {
    figure it;
    const double value = us >= 1e7 ? us / 1e6 : us >= 1e4 ? us / 1e3 : us;
    const int places = value >= 99.95 ? 0 : value >= 1 ? 1 : 2;
    snprintf(it.text, sizeof it.text, "%.*f %s", places, value,
             us >= 1e7   ? "s"
             : us >= 1e4 ? "ms"
                         : "us");
    return it;
}

static figure amount_of(view_cause cause, uint32_t units) {
    figure it;
    if (cause == VIEW_SHARED || cause == VIEW_CARVEOUT)
        snprintf(it.text, sizeof it.text, "%.4g KiB", units * BYTES_PER_UNIT / 1024.0);
    else
        snprintf(it.text, sizeof it.text, "%" PRIu32,
                 cause == VIEW_REGISTERS ? units * REGISTERS_PER_UNIT : units);
    return it;
}

/* Without this, a user would free one resource only to wait for the next. */
static void tell_other_lacks(const subject *s) {
    static const char *const nouns[] = {
        [VIEW_SLOTS] = "CTA slots",     [VIEW_WARPS] = "warp slots",
        [VIEW_REGISTERS] = "registers", [VIEW_SHARED] = "shared memory",
        [VIEW_BARRIERS] = "barriers",   [VIEW_CLUSTER_SLOTS] = "cluster slots"};
    const char *joint = " They are also short of ";
    for (uint32_t rest = s->finding->lacks & ~(1u << s->finding->cause); rest != 0;) {
        const char *noun = nouns[__builtin_ctz(rest)];
        rest &= rest - 1;
        add(s->words->what, "%s%s%s", joint, noun, rest == 0 ? "." : "");
        joint = " and ";
    }
}

static void tell_resource(const subject *s) {
    const view_finding *f = s->finding;
    const view_step *holder = &s->steps->at[f->other];
    static const char *const less[] = {[VIEW_SLOTS] = "fewer and larger CTAs",
                                       [VIEW_WARPS] = "fewer threads",
                                       [VIEW_REGISTERS] = "fewer registers (__launch_bounds__)",
                                       [VIEW_SHARED] = "less shared memory",
                                       [VIEW_BARRIERS] = "fewer named barriers",
                                       [VIEW_CLUSTER_SLOTS] = "fewer and larger CTAs"};
    add(s->words->what, ", for %s. A CTA needs %s, and those SMs have ", time_of(f->us).text,
        amount_of(f->cause, f->need).text);
    if (f->free == 0)
        add(s->words->what, "none free.");
    else
        add(s->words->what, "at most %s free%s.", amount_of(f->cause, f->free).text,
            f->free >= f->need ? ", but not in the partitions where its warps must go" : "");
    tell_other_lacks(s);
    add(s->words->remedy, "They can share an SM only if one of them takes %s%s.", less[f->cause],
        holder->ctas_per_sm > 1 && holder->launched > s->steps->gpu->sms
            ? ", or if {other} keeps fewer CTAs on each"
            : "");
}

static void tell_carveout(const subject *s) {
    const view_finding *f = s->finding;
    const ctas_gpu *gpu = s->steps->gpu;
    add(s->words->what,
        ", for %s. It would fit, but needs their shared memory set to %s or more; they are set to "
        "%s, and a busy SM cannot change.",
        time_of(f->us).text, amount_of(f->cause, f->need).text, amount_of(f->cause, f->free).text);
    if (s->kernel->recorded_us >= 0)
        add(s->words->what,
            " The trace has no carve-outs, so these are the driver's usual choice.");
    const double percent =
        ceil(100.0 * f->need * BYTES_PER_UNIT / gpu->carveouts[gpu->carveout_count - 1]);
    add(s->words->remedy,
        "Give {other} a carve-out of %.0f%%%s: \"carveout\" in a workload, "
        "cudaFuncAttributePreferredSharedMemoryCarveout in CUDA.",
        percent, percent < 100 ? " or more" : "");
}

static void tell_cluster(const subject *s) {
    add(s->words->what, ", for %s. Enough SMs have room, but no GPC has %" PRIu32 " of them.",
        time_of(s->finding->us).text, s->kernel->cluster);
    add(s->words->remedy, "Smaller clusters would start sooner.");
}

static void tell_mechanism(const subject *s) {
    const bool policy = s->finding->cause == VIEW_THROTTLE && ctas_has_plugin(s->steps->settings);
    if (policy) strcpy(s->words->what, "{kernel} is held back by the policy or the throttle");
    add(s->words->what, ", for %s.", time_of(s->finding->us).text);
    add(s->words->remedy,
        "That can be a gain, if its CTAs then run faster or more evenly: compare with %s.",
        policy                               ? "policy=hardware"
        : s->finding->cause == VIEW_THROTTLE ? "throttle=off"
                                             : "credits=off");
}

static void tell_queue(const subject *s) {
    const view_finding *f = s->finding;
    add(s->words->what,
        ", for %s: that kernel has the first claim on any room until all its CTAs are placed.",
        time_of(f->us).text);
    const bool had_room = f->fits_us > 0.05 * f->us;
    if (had_room)
        add(s->words->what, " For %.0f%% of that time, SMs had room for the one that waited.",
            100 * f->fits_us / f->us);
    add(s->words->remedy, "To start it sooner, give it a more urgent priority than {other}%s.%s",
        f->cause == VIEW_QUEUE ? ", or launch it first" : "",
        had_room ? "" : " The SMs had no room for both, so that kernel would wait instead.");
}

static void tell_kernel_table(const subject *s) {
    add(s->words->what, ", for %s.", time_of(s->finding->us).text);
    add(s->words->remedy,
        "The model holds %d kernels at once, and NVIDIA's GPUs up to 128, so a "
        "real one may not wait.",
        CTAS_MAX_KERNELS);
}

static void tell_dependency(const subject *s) {
    add(s->words->what, ", although the GPU has room for the two to overlap by %s.",
        time_of(s->finding->us).text);
    add(s->words->remedy, "If it does not need that kernel's results, %s.",
        s->finding->cause == VIEW_STREAM ? "put it in another stream"
                                         : "drop the wait, and keep the two in different streams");
}

static void tell_copy(const subject *s) {
    const view_finding *f = s->finding;
    const bool trails =
        view_times_of(s->result, f->other).end_us > view_times_of(s->result, f->kernel).end_us;
    if (trails)
        strcpy(s->words->what, "The run waits for the copy {other} after {kernel} has ended");
    add(s->words->what, ", and no kernel runs for %s of copying.", time_of(f->us).text);
    const ctas_copy *copy =
        ctas_workload_copy(s->steps->workload, f->other - s->steps->kernel_count);
    if (copy == NULL || copy->direction == CTAS_ON_DEVICE)
        add(s->words->remedy, "Leave it out, or run it in another stream beside a kernel.");
    else
        add(s->words->remedy,
            "Cut the copy and the kernel into chunks on several streams, so that one "
            "chunk is copied while another is computed. That needs pinned host memory.");
}

static void tell_host(const subject *s) {
    const bool traced = s->kernel->recorded_us >= 0;
    const bool gap = s->release->launch_us < s->result->kernels[s->finding->kernel].ready_us;
    add(s->words->what, "%s, and no kernel runs for %s.",
        !gap     ? " to launch it"
        : traced ? ", or for work that the trace does not show"
                 : ", as its gap_us says",
        time_of(s->finding->us).text);
    add(s->words->remedy, "Launch earlier: avoid synchronizing, or use a CUDA graph.%s",
        traced ? " A profiler widens such gaps." : "");
}

static void tell_latency(const subject *s) {
    add(s->words->what, ", and no kernel runs for %s.", time_of(s->finding->us).text);
    add(s->words->remedy, "Fuse short kernels, or spread independent ones over several streams.");
}

/* With the digits that tell it from a whole number. */
static figure waves_of(const view_step *step) {
    figure it;
    const double waves = (double)step->launched / step->wave, rest = fabs(waves - round(waves));
    const int places = rest == 0 || rest >= 0.005 ? 2 : (int)ceil(-log10(rest));
    snprintf(it.text, sizeof it.text, "%.*f", places, waves);
    return it;
}

static void tell_partial_wave(const subject *s) {
    const uint32_t ctas = s->step->launched, wave = s->step->wave;
    const uint64_t fewer = ctas - ctas % wave, more = fewer + wave;
    add(s->words->what,
        ": its %" PRIu32 " CTAs are %s waves of %" PRIu32 ", so the last has only %" PRIu32
        ", and %s of the GPU go unused.",
        ctas, waves_of(s->step).text, wave, ctas % wave, time_of(s->finding->us).text);
    if (wave < s->step->ctas_per_sm * s->steps->gpu->sms)
        add(s->words->what, " A wave is no larger because each cluster must lie within one GPC.");
    add(s->words->remedy,
        "A grid of %" PRIu64 " CTAs, each with %.3g%% more work, or of %" PRIu64
        ", would end on a full wave.",
        fewer, 100.0 * (double)(ctas - fewer) / (double)fewer, more);
    if (s->kernel->recorded_us >= 0)
        add(s->words->remedy,
            " A trace has no times of CTAs, so they are taken to be equal; a thin "
            "last wave often runs faster, and the gain is then smaller.");
}

static void tell_small_grid(const subject *s) {
    const uint32_t ctas = s->step->launched, sms = s->steps->gpu->sms;
    add(s->words->what, ": it has %" PRIu32 " CTA%s where %" PRIu32 " fit, ", ctas,
        ctas == 1 ? "" : "s", s->step->wave);
    if (ctas < sms)
        add(s->words->what, "at least %" PRIu32 " of %" PRIu32 " SMs get none, ", sms - ctas, sms);
    add(s->words->what, "and %s of the GPU go unused.", time_of(s->finding->us).text);
    if (strncmp(view_name_of(s->steps, s->finding->kernel)->brief, "nccl", strlen("nccl")) == 0)
        add(s->words->remedy, "By its name it is NCCL's, and waits for links and other GPUs more "
                              "than for SMs. Run independent work beside it.");
    else
        add(s->words->remedy, "Split its work into more CTAs, or run another stream beside it.%s",
            ctas < sms ? "" : " It has a CTA for every SM, so it may already keep them busy.");
}

static void tell_uneven_ctas(const subject *s) {
    add(s->words->what, ": the longest takes %s and the mean %s, and %s of the GPU go unused.",
        time_of(s->account->longest_us).text, time_of(s->account->cta_us / s->step->launched).text,
        time_of(s->finding->us).text);
    add(s->words->remedy, "Even out the work, or split the long CTAs. With several waves, give the "
                          "long ones the lowest indices, so that they start first.");
}

static void tell_tail(const subject *s) {
    add(s->words->what, ": it has %s waves of CTAs of about %s, and %s of the GPU go unused.",
        waves_of(s->step).text, time_of(s->account->cta_us / s->step->launched).text,
        time_of(s->finding->us).text);
    add(s->words->remedy,
        "Shorter CTAs would drain sooner, and another stream could fill the room.");
}

static void tell_short_ctas(const subject *s) {
    const ctas_gpu *gpu = s->steps->gpu;
    add(s->words->what,
        ": they take %s each, a place stands empty for %s or more between two, and %s of the GPU "
        "go "
        "unused.",
        time_of(s->account->cta_us / s->step->launched).text, time_of(gpu->refill_ns / 1000).text,
        time_of(s->finding->us).text);
    add(s->words->remedy, "Give each CTA more work, as `ctas repack --blocks` does.%s",
        s->kernel->recorded_us >= 0
            ? " A trace does not show if the kernel is bound by memory; then that gains nothing."
            : "");
}

static void tell(const subject *s) {
    switch (s->finding->cause) {
    case VIEW_CARVEOUT: tell_carveout(s); break;
    case VIEW_CLUSTER: tell_cluster(s); break;
    case VIEW_THROTTLE:
    case VIEW_CREDITS: tell_mechanism(s); break;
    case VIEW_QUEUE:
    case VIEW_PRIORITY: tell_queue(s); break;
    case VIEW_KERNEL_TABLE: tell_kernel_table(s); break;
    case VIEW_STREAM:
    case VIEW_SYNC:
    case VIEW_EVENT: tell_dependency(s); break;
    case VIEW_COPY: tell_copy(s); break;
    case VIEW_HOST: tell_host(s); break;
    case VIEW_LATENCY: tell_latency(s); break;
    case VIEW_PARTIAL_WAVE: tell_partial_wave(s); break;
    case VIEW_SMALL_GRID: tell_small_grid(s); break;
    case VIEW_UNEVEN_CTAS: tell_uneven_ctas(s); break;
    case VIEW_TAIL: tell_tail(s); break;
    case VIEW_SHORT_CTAS: tell_short_ctas(s); break;
    default: tell_resource(s);
    }
}

void view_advice_words(const view_ledger *ledger, const view_release *releases,
                       const ctas_result *result, const view_advice *advice, view_words *words) {
    const view_steps *steps = ledger->steps;
    const uint32_t k = advice->worst.kernel;
    words->what[0] = words->remedy[0] = '\0';
    add(words->what, "{kernel} %s", view_cause_name_of(advice->worst.cause).phrase);
    tell(&(subject){steps, result, &advice->worst, ctas_workload_kernel(steps->workload, k),
                    &steps->at[k], &ledger->accounts[k], &releases[k], words});
    if (advice->launches > 1)
        add(words->what, " That is the worst of %" PRIu32 " such cases%s, with %s in all.",
            advice->launches, advice->mixed ? " among several kernels" : "",
            time_of(advice->us).text);
    if (view_needs_position(steps, k)) add(words->what, " It is launch @%" PRIu32 ".", k);
}
