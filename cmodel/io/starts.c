/* A start is written as its cause: the host, another stream, or a gap. It then moves as that cause
   does, when the GPU, the policy or a stream is changed. */
#include "io/spans.h"

#include "base/sort.h"

#include <stdlib.h>

enum {
    LATENCY_NS = 5000,   /* a gap up to this needs no cause: the GPU takes so long to go on */
    HANDOVER_NS = 20000, /* the most from a cause to the start that it brings about */
    REACH = 256,         /* the ends that are searched for a cause */
    FULL_QUEUE = 512     /* a host this many launches ahead is held back by the GPU */
};

typedef struct {
    int64_t end_ns;
    uint32_t span;
} ending;

typedef struct {
    int64_t end_ns;    /* the latest so far, or CTAS_UNKNOWN_NS */
    int64_t launch_ns; /* of its latest span, on the spans' clock */
} stream_state;

typedef struct {
    ctas_spans *all;
    ending *endings; /* in order */
    stream_state *streams;
    int64_t sync_ns; /* the end of all before the latest sync */
    int64_t idle_ns; /* the end of all so far */
    size_t guesses;
} finder;

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int by_end(const void *left, const void *right) {
    const ending *a = left, *b = right;
    return a->end_ns != b->end_ns ? CTAS_COMPARE(a->end_ns, b->end_ns)
                                  : CTAS_COMPARE(a->span, b->span);
}

/* Of the spans of other streams that were submitted before correlation `call`, the one that ended
   last, after `from_ns` and by `to_ns`. */
static uint32_t last_to_end(const finder *self, const ctas_span *span, uint64_t call,
                            int64_t from_ns, int64_t to_ns) {
    size_t low = 0, high = self->all->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (self->endings[middle].end_ns <= to_ns)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t seen = 0; low-- > 0 && seen < REACH && self->endings[low].end_ns > from_ns;
         seen++) {
        const ctas_span *other = &self->all->spans[self->endings[low].span];
        if (other < span && other->stream != span->stream && other->work->correlation <= call)
            return self->endings[low].span;
    }
    return CTAS_NO_SPAN;
}

/* The end of the last thing that it is known to have waited for. */
static int64_t free_since(const finder *self, const ctas_span *span) {
    const ctas_spans *all = self->all;
    int64_t ns = self->streams[span->stream].end_ns;
    for (uint32_t i = 0; i < span->wait_count; i++)
        ns = later(ns,
                   all->spans[((const uint32_t *)all->awaited.items)[span->first_wait + i]].end_ns);
    return span->guessed != CTAS_NO_SPAN ? later(ns, all->spans[span->guessed].end_ns) : ns;
}

static bool is_within(int64_t from_ns, int64_t to_ns, int64_t most_ns) {
    return from_ns != CTAS_UNKNOWN_NS && to_ns - from_ns <= most_ns;
}

/* When the dispatcher got it. A trace shows only the start, which a lack of room puts off. */
static int64_t ready_time(const ctas_span *span, int64_t free_ns) {
    if (span->crowded_since_ns == CTAS_UNKNOWN_NS || span->submit_ns == CTAS_UNKNOWN_NS ||
        is_within(free_ns, span->start_ns, LATENCY_NS))
        return span->start_ns;
    const int64_t ready_ns = later(later(free_ns, span->submit_ns), span->crowded_since_ns);
    return ready_ns < span->start_ns - LATENCY_NS ? ready_ns : span->start_ns;
}

/* Without the host's calls, a GPU that stood idle is taken to have waited for a host that had
   waited for it. */
static bool follows_sync(const finder *self, const ctas_span *span) {
    if (span == self->all->spans || self->idle_ns > span->start_ns) return false;
    return span->after_block ||
           (span->submit_ns == CTAS_UNKNOWN_NS && span->start_ns - self->idle_ns > HANDOVER_NS);
}

static void guess_wait(finder *self, ctas_span *span) {
    if (span->blind_wait != 0)
        span->guessed = last_to_end(self, span, span->blind_wait, self->sync_ns, span->start_ns);
    const int64_t free_ns = free_since(self, span), ready_ns = ready_time(span, free_ns);
    if (span->guessed == CTAS_NO_SPAN && !span->sync && !is_within(free_ns, ready_ns, LATENCY_NS)) {
        const int64_t since_ns =
            later(later(free_ns, span->submit_ns), later(self->sync_ns, ready_ns - HANDOVER_NS));
        const uint64_t call = span->work->correlation;
        span->guessed = last_to_end(self, span, call != 0 ? call : UINT64_MAX, since_ns, ready_ns);
    }
    self->guesses += span->guessed != CTAS_NO_SPAN;
}

/* Whether nothing but a late host accounts for the time from `free_ns` to `ready_ns`. */
static bool host_was_late(const ctas_span *span, int64_t free_ns, int64_t ready_ns) {
    if (free_ns == CTAS_UNKNOWN_NS) return true;
    if (ready_ns - free_ns <= LATENCY_NS) return false;
    if (span->sync) return true;
    if (span->submit_ns == CTAS_UNKNOWN_NS) return ready_ns - free_ns > HANDOVER_NS;
    return !span->in_graph && span->submit_ns > free_ns - LATENCY_NS;
}

static void explain(finder *self, ctas_span *span) {
    stream_state *stream = &self->streams[span->stream];
    span->sync = follows_sync(self, span);
    if (span->sync) self->sync_ns = self->idle_ns;
    span->guessed = CTAS_NO_SPAN;
    guess_wait(self, span);

    const int64_t free_ns = free_since(self, span), ready_ns = ready_time(span, free_ns);
    const bool queue_was_full =
        span - self->all->spans >= FULL_QUEUE && span->submit_ns < span[-FULL_QUEUE].start_ns;
    /* An end before the latest sync did not hold it up. */
    if (host_was_late(span, free_ns < self->sync_ns && !span->sync ? CTAS_UNKNOWN_NS : free_ns,
                      ready_ns)) {
        stream->launch_ns = ready_ns;
    } else {
        if (!queue_was_full) stream->launch_ns = later(stream->launch_ns, span->submit_ns);
        span->has_gap = ready_ns == span->start_ns || ready_ns > free_ns;
        span->gap_ns = span->has_gap ? ready_ns - free_ns : 0;
    }
    span->launch_ns = later(0, stream->launch_ns - self->sync_ns);
    stream->end_ns = later(stream->end_ns, span->end_ns);
    self->idle_ns = later(self->idle_ns, span->end_ns);
}

void ctas_spans_find_starts(ctas_spans *all) {
    finder self = {
        .all = all,
        .endings = ctas_source_need(all->source, malloc(all->count * sizeof *self.endings)),
        .streams = ctas_source_need(all->source, malloc(all->streams * sizeof *self.streams))};
    if (self.endings && self.streams) {
        for (uint32_t i = 0; i < all->count; i++)
            self.endings[i] = (ending){all->spans[i].end_ns, i};
        ctas_sort_nearly_sorted(self.endings, all->count, sizeof(ending), &(ending){0}, by_end);
        for (uint32_t s = 0; s < all->streams; s++)
            self.streams[s] = (stream_state){CTAS_UNKNOWN_NS, 0};
        for (uint32_t i = 0; i < all->count; i++) explain(&self, &all->spans[i]);
    }
    if (self.guesses > 0)
        ctas_source_note(all->source,
                         "%zu waits between streams are estimated from the times, as the trace "
                         "does not spell them out",
                         self.guesses);
    free(self.endings);
    free(self.streams);
}
