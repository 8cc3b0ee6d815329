#include "view/waits.h"

#include "check/gauges.h"
#include "sim/settings.h"

#include <stdlib.h>

/* A look costs about as much as simulating thirty CTAs, each of which makes several stretches. */
enum { STRETCHES_PER_LOOK = 1024, SHORT_STRETCH = 16 };

_Static_assert((int)VIEW_CARVEOUT == (int)CTAS_LACKS_CARVEOUT, "a lack is a cause");

bool view_waits_open(view_waits *waits, const view_steps *steps, view_findings *findings) {
    waits->steps = steps;
    waits->findings = findings;
    waits->launched_us = calloc(steps->kernel_count, sizeof *waits->launched_us);
    waits->crowded_us = calloc(steps->kernel_count, sizeof *waits->crowded_us);
    for (uint32_t id = 0; id < CTAS_MAX_KERNELS; id++) waits->waiters[id].kernel = VIEW_NO_STEP;
    return waits->launched_us != NULL && waits->crowded_us != NULL;
}

void view_waits_close(view_waits *waits) {
    free(waits->launched_us);
    free(waits->crowded_us);
}

/* Each SM without room votes for what it lacks and who holds that. Returns the SMs with room. */
static uint32_t poll_sms(const view_waits *waits, const ctas_checker *checker, uint32_t id,
                         view_look *look) {
    struct {
        uint32_t count, need, free, lacks;
    } * vote, votes[CTAS_LACKS_NOTHING][CTAS_MAX_KERNELS] = {0};
    uint32_t roomy = 0, most = 0;
    for (uint32_t sm = 0; sm < waits->steps->gpu->sms; sm++) {
        const ctas_obstacle it = ctas_gauge_obstacle(checker, id, sm);
        roomy += it.lack == CTAS_LACKS_NOTHING;
        /* A kernel that has ended holds its room only until its last retires come. */
        if (it.holder == id || !(look->running >> it.holder & 1)) continue;
        vote = &votes[it.lack][it.holder];
        if (it.need > vote->need) vote->need = it.need;
        if (it.free > vote->free) vote->free = it.free;
        vote->lacks = vote->count == 0 ? it.lacks : vote->lacks & it.lacks;
        if (++vote->count <= most) continue;
        most++;
        look->cause = (view_cause)it.lack;
        look->other = it.holder;
        look->need = vote->need;
        look->free = vote->free;
        look->lacks = vote->lacks;
    }
    return roomy;
}

/* The kernel that it must let go first, or its own id. Under slices, equals take turns, and
   under a policy that chooses kernels there is no line. */
static uint32_t first_in_line(const view_waits *waits, const ctas_checker *checker, uint32_t id) {
    if (waits->steps->settings->plugin.choose_kernel != NULL) return id;
    for (;;) {
        const ctas_kernel_gauge gauge = ctas_gauge_kernel(checker, id);
        const uint32_t ahead = waits->steps->settings->slices ? gauge.more_urgent : gauge.ahead;
        if (ahead == 0) return id;
        id = (uint32_t)__builtin_ctz(ahead);
    }
}

static void look_again(const view_waits *waits, const ctas_stretch *stretch, uint32_t id,
                       view_look *look) {
    const uint32_t first = first_in_line(waits, stretch->checker, id);
    const uint32_t cluster =
        ctas_workload_kernel(waits->steps->workload, stretch->kernels[id])->cluster;
    const uint32_t roomy = look->refused ? poll_sms(waits, stretch->checker, id, look) : 0;
    look->fits = roomy >= cluster && stretch->why == CTAS_WHY_RESOURCES;
    if (first != id) {
        const bool urgent = ctas_gauge_kernel(stretch->checker, id).more_urgent >> first & 1;
        look->cause = urgent ? VIEW_PRIORITY : VIEW_QUEUE;
        look->other = first;
    } else if (roomy >= cluster && stretch->why != CTAS_WHY_RESOURCES) {
        look->cause = stretch->why == CTAS_WHY_THROTTLE ? VIEW_THROTTLE : VIEW_CREDITS;
        look->other = id;
    } else if (roomy >= cluster && look->cause != VIEW_CAUSES) {
        look->cause = cluster > 1 ? VIEW_CLUSTER : VIEW_CAUSES;
    }
}

static void settle(view_waits *waits, view_debt *debt) {
    view_findings_add(waits->findings, debt->finding);
    *debt = (view_debt){0};
}

static void settle_all(view_waits *waits, view_waiter *waiter) {
    for (; waiter->creditors != 0; waiter->creditors &= waiter->creditors - 1)
        for (size_t cause = 0; cause < VIEW_KERNEL_TABLE; cause++)
            settle(waits, &waiter->debts[__builtin_ctz(waiter->creditors)][cause]);
}

static void charge(view_waits *waits, view_waiter *waiter, uint32_t other, double us) {
    const view_look *look = &waiter->look;
    view_debt *debt = &waiter->debts[look->other][look->cause];
    view_finding *finding = &debt->finding;
    if (other == waiter->kernel) other = VIEW_NO_STEP;
    if (finding->other != other) settle(waits, debt);
    waiter->creditors |= 1u << look->other;
    if (look->running >> (waiter - waits->waiters) & 1) waits->crowded_us[waiter->kernel] += us;
    finding->us += us;
    finding->fits_us += look->fits ? us : 0;
    if (us <= debt->longest_us) return;
    debt->longest_us = us;
    *finding = (view_finding){look->cause, waiter->kernel,   other,      finding->us, look->need,
                              look->free,  finding->fits_us, look->lacks};
}

static bool is_refusal(const ctas_stretch *stretch) {
    return stretch->quiet &&
           (stretch->why == CTAS_WHY_RESOURCES || stretch->why == CTAS_WHY_THROTTLE ||
            stretch->why == CTAS_WHY_CREDITS);
}

static bool same_kernels(const view_look *a, const view_look *b) {
    return a->running == b->running && a->ready == b->ready;
}

/* The SMs tell nothing while a CTA is being placed. Otherwise, a stretch that is long beside those
   before it always gets a look of its own. */
static bool is_stale(const view_look *look, const view_look *now) {
    if (!same_kernels(look, now)) return true;
    return now->refused &&
           (!look->refused || look->why != now->why || look->since_us < now->since_us ||
            now->stretch >= look->stretch + STRETCHES_PER_LOOK);
}

static void follow(view_waits *waits, const ctas_stretch *stretch, uint32_t id,
                   const view_look *now) {
    view_waiter *waiter = &waits->waiters[id];
    if (waiter->kernel != stretch->kernels[id]) {
        settle_all(waits, waiter);
        waiter->kernel = stretch->kernels[id];
        waiter->look = (view_look){0};
        waits->launched_us[waiter->kernel] = stretch->from_us;
    }
    const bool alone = (now->running | now->ready) == 1u << id;
    if (alone && now->why != CTAS_WHY_THROTTLE && now->why != CTAS_WHY_CREDITS) return;
    view_look *look = &waiter->look;
    const bool queued = look->cause == VIEW_QUEUE || look->cause == VIEW_PRIORITY;
    if (!now->refused && !queued && same_kernels(look, now)) return;

    const ctas_kernel_gauge gauge = ctas_gauge_kernel(stretch->checker, id);
    const uint32_t unended = gauge.left + gauge.in_flight;
    const uint32_t wave = waits->steps->at[waiter->kernel].wave;
    const uint32_t wanted = unended < wave ? unended : wave;
    if (gauge.in_flight >= wanted) return;
    if (is_stale(look, now)) {
        const double since_us = same_kernels(look, now) ? look->since_us / SHORT_STRETCH : 0;
        *look = *now;
        look->since_us = since_us;
        look_again(waits, stretch, id, look);
    }
    look->since_us += now->since_us;
    if (look->cause == VIEW_CAUSES) return;
    charge(waits, waiter, stretch->kernels[look->other],
           now->since_us * (wanted - gauge.in_flight) / wanted);
}

void view_waits_pass(view_waits *waits, const ctas_stretch *stretch, uint32_t running) {
    const view_look now = {.cause = VIEW_CAUSES,
                           .running = running,
                           .ready = ctas_gauge_ready(stretch->checker),
                           .why = stretch->why,
                           .refused = is_refusal(stretch),
                           .stretch = ++waits->stretches,
                           .since_us = stretch->to_us - stretch->from_us};
    for (uint32_t rest = now.ready; rest != 0; rest &= rest - 1)
        follow(waits, stretch, (uint32_t)__builtin_ctz(rest), &now);
}

void view_waits_finish(view_waits *waits, const ctas_result *result) {
    for (uint32_t id = 0; id < CTAS_MAX_KERNELS; id++) settle_all(waits, &waits->waiters[id]);
    if (result->late_launches == 0) return;
    for (uint32_t k = 0; k < result->kernel_count; k++) {
        const double ready_us = result->kernels[k].ready_us;
        if (waits->launched_us[k] == 0) continue;
        view_findings_add(waits->findings, (view_finding){.cause = VIEW_KERNEL_TABLE,
                                                          .kernel = k,
                                                          .other = VIEW_NO_STEP,
                                                          .us = waits->launched_us[k] - ready_us});
    }
}
