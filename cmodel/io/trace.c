#include "io/trace.h"

#include "io/entries.h"
#include "io/spans.h"
#include "sim/alone.h"
#include "sim/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ctas_traced_work ctas_trace_blank(ctas_place place) {
    return (ctas_traced_work){.name = "",
                              .place = place,
                              .regs = CTAS_DEFAULT_REGS,
                              .barriers = CTAS_DEFAULT_BARRIERS,
                              .carveout = CTAS_CARVEOUT_DEFAULT,
                              .cluster = 1};
}

static bool append(ctas_source *source, ctas_vector *list, const void *item, size_t size,
                   size_t most, const char *what) {
    if (list->count >= most)
        ctas_source_fail(source, source->json.token.place, "a trace can hold at most %zu %s", most,
                         what);
    void *added =
        ctas_source_ok(source) ? ctas_source_need(source, ctas_vector_grow(list, 1, size)) : NULL;
    if (added) memcpy(added, item, size);
    return added != NULL;
}

void ctas_trace_add(ctas_trace *trace, ctas_source *source, const ctas_traced_work *work) {
    if (append(source, &trace->work, work, sizeof *work, CTAS_MOST_ENTRIES, "kernels and copies"))
        trace->kernels += work->kind == CTAS_TRACED_KERNEL;
}

void ctas_trace_add_device(ctas_trace *trace, ctas_source *source,
                           const ctas_traced_device *device) {
    enum { MOST_DEVICES = 4096 };
    append(source, &trace->devices, device, sizeof *device, MOST_DEVICES, "devices");
}

void ctas_trace_add_call(ctas_trace *trace, ctas_source *source, const ctas_traced_call *call) {
    append(source, &trace->calls, call, sizeof *call, (size_t)2 * CTAS_MOST_ENTRIES,
           "launches and syncs");
}

void ctas_trace_add_wait(ctas_trace *trace, ctas_source *source, const ctas_traced_wait *wait) {
    append(source, &trace->waits, wait, sizeof *wait, CTAS_MOST_ENTRIES, "waits");
}

static double microseconds(int64_t ns) {
    return (double)ns / 1000;
}

/* All of the entry that the trace gives directly. */
static ctas_kernel entry_of(ctas_source *source, const ctas_traced_work *work) {
    ctas_kernel entry = ctas_source_blank_kernel(source, work->place);
    entry.name = work->name;
    entry.stream_id = work->stream;
    entry.recorded_us = microseconds(work->end_ns - work->start_ns);
    if (work->kind != CTAS_TRACED_KERNEL) return entry;
    entry.shape.regs = work->regs;
    entry.shape.smem = work->smem;
    entry.shape.barriers = work->barriers;
    entry.shape.carveout = work->carveout;
    entry.cluster = work->cluster;
    ctas_source_set_launch(source, &entry, work->grid, work->block, work->place);
    return entry;
}

static void size_kernel(const ctas_spans *all, ctas_span *span) {
    ctas_source *source = all->source;
    const ctas_kernel kernel = entry_of(source, span->work);
    ctas_occupancy occupancy;
    ctas_error cause;
    if (ctas_host_occupancy(all->gpu, &kernel, &occupancy, &cause) != CTAS_OK)
        ctas_source_fail(source, span->work->place, "kernel \"%.200s\" does not fit%s: %s",
                         kernel.name, source->gpu ? "" : " the GPU assumed for the trace",
                         cause.message);
    else if (kernel.ctas % kernel.cluster != 0)
        ctas_source_fail(source, span->work->place,
                         "a grid of %u CTAs does not divide into clusters of %u", kernel.ctas,
                         kernel.cluster);
    span->ctas = kernel.ctas;
    span->ctas_per_sm = occupancy.ctas_per_sm;
}

static void open_spans(ctas_spans *all, const ctas_trace *trace) {
    ctas_source *source = all->source;
    const ctas_traced_work *work = trace->work.items;
    uint32_t kernel = (uint32_t)source->kernels->count;
    uint32_t copy = (uint32_t)(kernel + trace->kernels + source->copies->count);
    int64_t first_kernel_ns = -1;
    for (uint32_t i = 0; i < all->count && ctas_source_ok(source); i++) {
        const bool is_kernel = work[i].kind == CTAS_TRACED_KERNEL;
        ctas_span *span = &all->spans[i];
        *span = (ctas_span){.work = &work[i],
                            .start_ns = work[i].start_ns - all->origin_ns,
                            .end_ns = work[i].end_ns - all->origin_ns,
                            .entry = is_kernel ? kernel++ : copy++,
                            .priority = work[i].priority};
        if (microseconds(span->end_ns) > CTAS_LONGEST_US)
            ctas_source_fail(source, work[i].place,
                             "\"%.200s\" ends %.3g us after the trace's first work starts, but the "
                             "limit is %g; one of the two has a wrong time",
                             work[i].name, microseconds(span->end_ns), CTAS_LONGEST_US);
        if (ctas_source_stream(source, 0, work[i].stream, &span->stream))
            span->stream -= source->first_stream;
        if (!is_kernel && work[i].bytes > (uint64_t)CTAS_MOST_BYTES)
            ctas_source_fail(source, work[i].place,
                             "\"%.200s\" moves %.3g bytes, but the limit is %g", work[i].name,
                             (double)work[i].bytes, CTAS_MOST_BYTES);
        if (!is_kernel) continue;
        size_kernel(all, span);
        if (first_kernel_ns < 0) first_kernel_ns = span->start_ns;
        source->span_us = fmax(source->span_us, microseconds(span->end_ns - first_kernel_ns));
    }
    all->streams = source->streams.count;
}

/* To the picosecond, so that it is short when written out. Negative if there is no such time. */
static double cta_time(const ctas_spans *all, const ctas_span *span, double kernel_us) {
    return round(ctas_alone_cta_us(all->gpu, span->ctas, span->ctas_per_sm, kernel_us) * 1e6) / 1e6;
}

static void set_waits(const ctas_spans *all, const ctas_span *span, ctas_kernel *entry,
                      size_t kernels, ctas_vector *numbers) {
    const uint32_t *awaited = all->awaited.items;
    const size_t count = span->wait_count + (span->guessed != CTAS_NO_SPAN);
    numbers->count = 0;
    if (count == 0 ||
        !ctas_source_need(all->source, ctas_vector_grow(numbers, count, sizeof(uint32_t))))
        return;
    for (size_t i = 0; i < count; i++)
        ((uint32_t *)numbers->items)[i] =
            all->spans[i < span->wait_count ? awaited[span->first_wait + i] : span->guessed].entry;
    if (!ctas_entry_set_waits(entry, numbers->items, count, kernels, &all->source->arena))
        ctas_source_need(all->source, NULL);
}

static void add_entries(const ctas_spans *all, size_t own_kernels) {
    static const ctas_direction DIRECTIONS[] = {[CTAS_TRACED_TO_DEVICE] = CTAS_TO_DEVICE,
                                                [CTAS_TRACED_TO_HOST] = CTAS_TO_HOST,
                                                [CTAS_TRACED_ON_DEVICE] = CTAS_ON_DEVICE};
    ctas_source *source = all->source;
    const size_t kernels = source->kernels->count + own_kernels;
    ctas_vector numbers = {0};
    size_t too_quick = 0;
    for (uint32_t i = 0; i < all->count && ctas_source_ok(source); i++) {
        const ctas_span *span = &all->spans[i];
        ctas_kernel entry = entry_of(source, span->work);
        entry.priority = span->priority;
        entry.sync = span->sync;
        entry.launch_us = microseconds(span->launch_ns);
        entry.has_gap = span->has_gap;
        entry.gap_us = microseconds(span->gap_ns);
        set_waits(all, span, &entry, kernels, &numbers);
        if (span->ctas == 0) {
            ctas_source_add_copy(source, &entry, DIRECTIONS[span->work->kind], span->work->bytes);
            continue;
        }
        const double cta_us = fmax(0, cta_time(all, span, span->alone_ns / 1000));
        too_quick += cta_time(all, span, entry.recorded_us) < 0;
        entry.cta_us_count = 1;
        entry.cta_us = ctas_source_keep(source, &cta_us, sizeof cta_us);
        ctas_source_add(source, &entry);
    }
    ctas_vector_free(&numbers);
    if (too_quick > 0)
        ctas_source_note(source,
                         "%zu of %zu kernels took less time than %s needs to dispatch their CTAs; "
                         "those CTAs take no time, and the kernels run longer than recorded",
                         too_quick, own_kernels, all->gpu->name);
}

static void convert(ctas_trace *trace, ctas_source *source) {
    ctas_spans all = {.source = source, .gpu = ctas_trace_keep_device(trace, source)};
    if (!all.gpu) return;
    all.count = (uint32_t)trace->work.count;
    all.origin_ns = ((const ctas_traced_work *)trace->work.items)->start_ns;
    all.spans = ctas_source_need(source, malloc(all.count * sizeof *all.spans));
    if (!all.spans) return;
    open_spans(&all, trace);
    if (ctas_source_ok(source)) ctas_spans_find_waits(&all, trace);
    if (ctas_source_ok(source)) ctas_spans_find_overlap(&all);
    if (ctas_source_ok(source)) ctas_spans_find_starts(&all);
    add_entries(&all, trace->kernels);
    free(all.spans);
    ctas_vector_free(&all.awaited);
}

void ctas_trace_convert(ctas_trace *trace, ctas_source *source) {
    if (trace->kernels == 0) ctas_source_fail(source, (ctas_place){0}, "the trace has no kernels");
    if (ctas_source_ok(source)) convert(trace, source);
    ctas_vector_free(&trace->work);
    ctas_vector_free(&trace->devices);
    ctas_vector_free(&trace->calls);
    ctas_vector_free(&trace->waits);
}
