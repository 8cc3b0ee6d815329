/* Which device of a trace is used, and what GPU it is. */
#include "io/spans.h"

#include "base/sort.h"
#include "gpu/arch.h"
#include "gpu/cards.h"
#include "gpu/presets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A copy that lies further than this, an hour, from every kernel has a wrong time. */
static const int64_t FARTHEST_COPY_NS = INT64_C(3600000000000);

/* The work of one device. */
typedef struct {
    size_t first, end;
    size_t kernels;
    double busy_ns;
    int64_t start_ns, end_ns; /* of its kernels */
} device_run;

/* The order of submission and then of the file breaks ties, which coarse clocks make common. */
static int by_device_and_start(const void *left, const void *right) {
    const ctas_traced_work *a = left, *b = right;
    if (a->device != b->device) return CTAS_COMPARE(a->device, b->device);
    if (a->start_ns != b->start_ns) return CTAS_COMPARE(a->start_ns, b->start_ns);
    if (a->correlation != b->correlation) return CTAS_COMPARE(a->correlation, b->correlation);
    if (a->place.line != b->place.line) return CTAS_COMPARE(a->place.line, b->place.line);
    return CTAS_COMPARE(a->place.column, b->place.column);
}

static device_run run_from(const ctas_trace *trace, size_t first) {
    const ctas_traced_work *work = trace->work.items;
    device_run run = {.first = first, .end = first, .end_ns = INT64_MIN};
    for (; run.end < trace->work.count && work[run.end].device == work[first].device; run.end++) {
        const ctas_traced_work *it = &work[run.end];
        if (it->kind != CTAS_TRACED_KERNEL) continue;
        if (run.kernels++ == 0) run.start_ns = it->start_ns;
        if (it->end_ns > run.end_ns) run.end_ns = it->end_ns;
        run.busy_ns += (double)(it->end_ns - it->start_ns);
    }
    return run;
}

/* The device that was asked for, or else the first of those with the most kernel time. */
static device_run choose(const ctas_trace *trace, ctas_source *source) {
    const ctas_traced_work *work = trace->work.items;
    device_run chosen = {.busy_ns = -1};
    char ids[128] = "";
    size_t devices = 0;
    for (device_run run = {0}; run.end < trace->work.count;) {
        run = run_from(trace, run.end);
        if (run.kernels == 0) continue;
        const uint64_t id = work[run.first].device;
        const size_t used = strlen(ids);
        if (used < sizeof ids - 32)
            snprintf(ids + used, sizeof ids - used, "%s%" PRIu64, devices > 0 ? ", " : "", id);
        else if (ids[used - 1] != '.')
            snprintf(ids + used, sizeof ids - used, ", ...");
        devices++;
        if (source->device ? id == *source->device : run.busy_ns > chosen.busy_ns) chosen = run;
    }
    if (source->device && chosen.kernels == 0)
        ctas_source_fail(source, (ctas_place){0}, "no kernel ran on device %" PRIu64 ", only on %s",
                         *source->device, ids);
    if (!source->device && devices > 1)
        ctas_source_note(source,
                         "kernels ran on devices %s; only the busiest, device %" PRIu64
                         ", is used, which leaves out %zu of %zu kernels; --device takes another",
                         ids, work[chosen.first].device, trace->kernels - chosen.kernels,
                         trace->kernels);
    return chosen;
}

static const ctas_gpu *assume_gpu(ctas_source *source, const char *reason, ctas_place place) {
    if (source->assumed) {
        ctas_source_note(source, "%s, so its CTA times assume that it was recorded on %s", reason,
                         source->assumed->name);
    } else {
        ctas_source_fail(source, place, "%s, and none was given to assume", reason);
    }
    return source->assumed;
}

static const ctas_gpu *identify(ctas_source *source, const ctas_traced_device *device) {
    if (device->warp_size != 0 && device->warp_size != CTAS_WARP_THREADS) {
        ctas_source_fail(
            source, device->place,
            "the trace is from \"%.80s\", whose warps have %u threads; only NVIDIA GPUs "
            "are modelled",
            device->name, device->warp_size);
        return NULL;
    }
    ctas_gpu gpu;
    ctas_error cause;
    uint32_t arch = device->arch, sms = device->sms;
    if ((arch == 0 || sms == 0) && !ctas_card_complete(device->name, &arch, &sms)) {
        ctas_fail(&cause, CTAS_BAD_INPUT, "the trace's GPU \"%.80s\" is not known by name",
                  device->name);
        return assume_gpu(source, cause.message, device->place);
    }
    if (ctas_gpu_identify(&gpu, device->name, arch, sms, &cause) != CTAS_OK) {
        ctas_fail(&cause, CTAS_BAD_INPUT, "the trace's GPU %s", cause.message);
        return assume_gpu(source, cause.message, device->place);
    }
    ctas_gpu preset;
    if (!ctas_preset_load(&preset, gpu.name)) {
        ctas_source_note(source,
                         "\"%s\" is not a preset: its SM count and limits are its own, but its "
                         "clock, timing and memory system are those of the nearest preset",
                         gpu.name);
    }
    source->gpu = ctas_source_keep(source, &gpu, sizeof gpu);
    return source->gpu;
}

/* The GPU on which CTA times are derived, or NULL after failing. */
static const ctas_gpu *gpu_of(const ctas_trace *trace, ctas_source *source,
                              const ctas_traced_work *work) {
    const ctas_traced_device *devices = trace->devices.items;
    for (size_t i = 0; i < trace->devices.count; i++) {
        if (devices[i].id == work->device) return identify(source, &devices[i]);
    }
    return assume_gpu(source, "the trace does not name its GPU", work->place);
}

const ctas_gpu *ctas_trace_keep_device(ctas_trace *trace, ctas_source *source) {
    ctas_traced_work *work = trace->work.items;
    ctas_sort_nearly_sorted(work, trace->work.count, sizeof *work, &(ctas_traced_work){0},
                            by_device_and_start);
    const device_run run = choose(trace, source);
    if (!ctas_source_ok(source)) return NULL;
    size_t kept = 0;
    for (size_t i = run.first; i < run.end; i++) {
        const bool is_near = work[i].start_ns > run.start_ns - FARTHEST_COPY_NS &&
                             work[i].end_ns < run.end_ns + FARTHEST_COPY_NS;
        if (is_near && kept < i) work[kept] = work[i];
        kept += is_near;
    }
    if (kept < run.end - run.first)
        ctas_source_note(source,
                         "%zu copies lie more than an hour from every kernel, and are left out",
                         run.end - run.first - kept);
    trace->work.count = kept;
    trace->kernels = run.kernels;
    return gpu_of(trace, source, work);
}
