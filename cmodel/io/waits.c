/* Replays the host's calls in the order of their correlations, which needs no clock. */
#include "io/spans.h"

#include "base/sort.h"

#include <stdlib.h>

enum {
    MOST_CARRIED = 32, /* waits that pass through an event of a stream that has run nothing since */
    ROUNDING_NS = 2000, /* old traces round each start and each duration to a microsecond */
};

/* Of those with one correlation, an event's record comes first. */
typedef enum { RECORD, WAIT, WORK } moment_kind;

typedef struct {
    uint64_t correlation;
    moment_kind kind;
    uint32_t index; /* among the waits or the spans */
} moment;

/* Lists of spans share their tails. A list is its first link's index plus one, or 0 if empty. */
typedef struct {
    uint32_t span, rest;
} list_link;

/* A stream as the host has filled it so far. */
typedef struct {
    uint32_t last;       /* its latest span, or CTAS_NO_SPAN */
    uint32_t pending;    /* a list, for its next span */
    uint32_t host_heard; /* the span that the host had last waited for at its latest span */
    uint64_t blind_wait;
} stream_state;

typedef struct {
    ctas_spans *all;
    const ctas_trace *trace;
    ctas_arena arena;
    ctas_interner ids;     /* of the streams; those with spans have the spans' numbers */
    stream_state *streams; /* by that number */
    stream_state *records; /* by wait: the awaited stream when the event was recorded */
    ctas_vector links;
    uint32_t host_awaited; /* the span that the host last waited for, or CTAS_NO_SPAN */
    size_t contradicted;
} replay;

static int by_correlation(const void *left, const void *right) {
    const ctas_traced_call *a = left, *b = right;
    return CTAS_COMPARE(a->correlation, b->correlation);
}

static int by_moment(const void *left, const void *right) {
    const moment *a = left, *b = right;
    if (a->correlation != b->correlation) return CTAS_COMPARE(a->correlation, b->correlation);
    return a->kind != b->kind ? CTAS_COMPARE(a->kind, b->kind) : CTAS_COMPARE(a->index, b->index);
}

static ctas_traced_call *call_of(const ctas_trace *trace, uint64_t correlation) {
    if (trace->calls.count == 0 || correlation == 0) return NULL;
    const ctas_traced_call key = {.correlation = correlation};
    return bsearch(&key, trace->calls.items, trace->calls.count, sizeof key, by_correlation);
}

/* On the spans' clock, and near enough to it for sums to be safe. */
static int64_t host_time(const ctas_spans *all, int64_t ns) {
    const int64_t farthest = (int64_t)(CTAS_LONGEST_US * 1000);
    ns -= all->origin_ns;
    return ns < -farthest ? -farthest : ns > farthest ? farthest : ns;
}

/* The two clocks can be apart. Work that starts before its own launch shows by how much. */
static int64_t host_lag(const ctas_spans *all, const ctas_trace *trace) {
    int64_t lag_ns = 0;
    for (const ctas_span *span = all->spans; span < all->spans + all->count; span++) {
        const ctas_traced_call *call = call_of(trace, span->work->correlation);
        if (call && host_time(all, call->start_ns) - span->start_ns > lag_ns)
            lag_ns = host_time(all, call->start_ns) - span->start_ns;
    }
    return lag_ns;
}

/* `same_call` is the span that came before it with the same call, or NULL. */
static void submit(const replay *self, ctas_span *span, const ctas_span *same_call,
                   int64_t lag_ns) {
    ctas_traced_call *call = call_of(self->trace, span->work->correlation);
    const int64_t returned_ns = call ? host_time(self->all, call->end_ns) - lag_ns : INT64_MAX;
    const int64_t latest_ns = returned_ns < span->start_ns ? returned_ns : span->start_ns;
    span->in_graph = same_call != NULL;
    if (same_call)
        span->submit_ns =
            same_call->submit_ns != CTAS_UNKNOWN_NS ? same_call->submit_ns : same_call->start_ns;
    else
        span->submit_ns = call ? latest_ns : CTAS_UNKNOWN_NS;
    const ctas_traced_kind kind = span->work->kind;
    const bool crosses = kind == CTAS_TRACED_TO_HOST || kind == CTAS_TRACED_TO_DEVICE;
    if (call && crosses && !same_call && returned_ns >= span->end_ns) call->blocks = true;
}

/* The first call from that correlation on that blocks, or UINT64_MAX. `next` never moves back. */
static uint64_t next_block(const ctas_trace *trace, uint64_t from, size_t *next) {
    const ctas_traced_call *calls = trace->calls.items;
    while (*next < trace->calls.count && (calls[*next].correlation < from || !calls[*next].blocks))
        ++*next;
    return *next < trace->calls.count ? calls[*next].correlation : UINT64_MAX;
}

static void mark_blocks(ctas_spans *all, const ctas_trace *trace) {
    uint64_t *earliest = ctas_source_need(all->source, malloc(all->count * sizeof *earliest));
    if (!earliest) return;
    uint64_t least = UINT64_MAX, most = 0;
    for (uint32_t i = all->count; i-- > 0;) {
        const uint64_t own = all->spans[i].work->correlation;
        earliest[i] = least = own != 0 && own < least ? own : least;
    }
    size_t next = 0;
    for (uint32_t i = 1; i < all->count; i++) {
        const uint64_t before = all->spans[i - 1].work->correlation;
        most = before > most ? before : most;
        all->spans[i].after_block = next_block(trace, most, &next) < earliest[i];
    }
    free(earliest);
}

static stream_state *stream_of(replay *self, uint64_t id) {
    const ctas_interned *known = ctas_intern(&self->ids, &id, sizeof id);
    if (!known) ctas_source_need(self->all->source, NULL);
    return &self->streams[known ? known->number : 0];
}

static list_link link_at(const replay *self, uint32_t list) {
    const list_link *links = self->links.items;
    return links ? links[list - 1] : (list_link){CTAS_NO_SPAN, 0};
}

static void push(replay *self, uint32_t *list, uint32_t span) {
    if (span == CTAS_NO_SPAN || (*list != 0 && link_at(self, *list).span == span)) return;
    list_link *added =
        ctas_source_need(self->all->source, ctas_vector_grow(&self->links, 1, sizeof *added));
    if (!added) return;
    *added = (list_link){span, *list};
    *list = (uint32_t)self->links.count;
}

static void take_wait(replay *self, const ctas_traced_wait *wait, const stream_state *record) {
    if (wait->by_host) {
        /* A mere query of an event is recorded as a wait too. */
        const ctas_traced_call *call = call_of(self->trace, wait->correlation);
        const bool blocked = call ? call->blocks : self->trace->calls.count == 0;
        if (blocked && record->last != CTAS_NO_SPAN) self->host_awaited = record->last;
        return;
    }
    stream_state *waiter = stream_of(self, wait->stream);
    if (wait->on_stream == CTAS_UNKNOWN_STREAM) waiter->blind_wait = wait->correlation;
    push(self, &waiter->pending, record->last);
    uint32_t list = record->pending;
    for (size_t i = 0; list != 0 && i < MOST_CARRIED; i++, list = link_at(self, list).rest)
        push(self, &waiter->pending, link_at(self, list).span);
}

static void await(replay *self, ctas_span *span, uint32_t index) {
    const ctas_span *other = &self->all->spans[index];
    if (other->stream == span->stream) return;
    if (other > span || other->end_ns > span->start_ns + ROUNDING_NS) {
        self->contradicted++;
        return;
    }
    uint32_t *added = ctas_source_need(self->all->source,
                                       ctas_vector_grow(&self->all->awaited, 1, sizeof *added));
    if (!added) return;
    *added = index;
    span->wait_count++;
}

static void take_work(replay *self, uint32_t index) {
    ctas_span *span = &self->all->spans[index];
    stream_state *stream = &self->streams[span->stream];
    span->first_wait = (uint32_t)self->all->awaited.count;
    for (uint32_t list = stream->pending; list != 0; list = link_at(self, list).rest)
        await(self, span, link_at(self, list).span);
    /* Another thread of the host may have launched it meanwhile. */
    if (stream->host_heard != self->host_awaited && self->host_awaited < index &&
        self->all->spans[self->host_awaited].end_ns <= span->start_ns)
        await(self, span, self->host_awaited);
    span->blind_wait = stream->blind_wait;
    *stream = (stream_state){.last = index, .host_heard = self->host_awaited};
}

static void play(replay *self, const moment *moments, size_t count) {
    const ctas_traced_wait *waits = self->trace->waits.items;
    const int64_t lag_ns = self->trace->calls.count > 0 ? host_lag(self->all, self->trace) : 0;
    for (const moment *it = moments; it < moments + count; it++) {
        if (it->kind == RECORD) {
            self->records[it->index] = *stream_of(self, waits[it->index].on_stream);
        } else if (it->kind == WAIT) {
            take_wait(self, &waits[it->index], &self->records[it->index]);
        } else {
            const bool shares =
                it > moments && it[-1].kind == WORK && it[-1].correlation == it->correlation;
            submit(self, &self->all->spans[it->index],
                   shares ? &self->all->spans[it[-1].index] : NULL, lag_ns);
            take_work(self, it->index);
        }
    }
}

static size_t list_moments(replay *self, moment *moments) {
    const ctas_spans *all = self->all;
    const ctas_traced_wait *waits = self->trace->waits.items;
    size_t count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        const ctas_traced_work *work = all->spans[i].work;
        all->spans[i].submit_ns = CTAS_UNKNOWN_NS;
        if (all->spans[i].stream == self->ids.count) stream_of(self, work->stream);
        if (work->correlation != 0) moments[count++] = (moment){work->correlation, WORK, i};
    }
    for (uint32_t i = 0; i < self->trace->waits.count; i++) {
        self->records[i] = (stream_state){.last = CTAS_NO_SPAN};
        if (waits[i].device != all->spans->work->device) continue;
        moments[count++] = (moment){waits[i].correlation, WAIT, i};
        if (waits[i].on_stream != CTAS_UNKNOWN_STREAM)
            moments[count++] = (moment){waits[i].on_call, RECORD, i};
    }
    ctas_sort_nearly_sorted(moments, count, sizeof *moments, &(moment){0}, by_moment);
    return count;
}

void ctas_spans_find_waits(ctas_spans *all, ctas_trace *trace) {
    const size_t waits = trace->waits.count, streams = all->streams + 2 * waits;
    if (trace->calls.count > 0)
        qsort(trace->calls.items, trace->calls.count, sizeof(ctas_traced_call), by_correlation);
    replay self = {
        .all = all, .trace = trace, .ids.arena = &self.arena, .host_awaited = CTAS_NO_SPAN};
    self.streams = ctas_source_need(all->source, malloc((streams + waits) * sizeof *self.streams));
    moment *moments =
        ctas_source_need(all->source, malloc((all->count + 2 * waits) * sizeof *moments));
    if (self.streams && moments) {
        self.records = self.streams + streams;
        for (size_t s = 0; s < streams; s++)
            self.streams[s] = (stream_state){.last = CTAS_NO_SPAN, .host_heard = CTAS_NO_SPAN};
        play(&self, moments, list_moments(&self, moments));
        if (trace->calls.count > 0) mark_blocks(all, trace);
    }
    if (self.contradicted > 0)
        ctas_source_note(
            all->source,
            "%zu recorded waits are left out, since the waiting work started before the "
            "awaited work ended",
            self.contradicted);
    free(moments);
    free(self.streams);
    ctas_vector_free(&self.links);
    ctas_interner_free(&self.ids);
    ctas_arena_free(&self.arena);
}
