#include "io/overlap.h"

#include <ctas/ports.h>

#include <math.h>

/* The kernels that run at `now_ns`, oldest first. More than the dispatcher holds are left out. */
typedef struct {
    ctas_span *spans[CTAS_MAX_KERNELS];
    size_t count;
    int64_t now_ns;
} running;

/* The share of its room that the kernel at `index` lacks. */
static double lack(const running *now, size_t index) {
    const ctas_span *span = now->spans[index];
    double taken = 0;
    for (size_t older = 0; older < index; older++)
        if (now->spans[older]->stream != span->stream) taken += now->spans[older]->room;
    return taken > 0 ? 1 - fmin(1, fmax(0, 1 - taken) / span->room) : 0;
}

/* Moves on to the next end, or to `limit_ns` if that is sooner. */
static void step(running *now, int64_t limit_ns) {
    int64_t until_ns = limit_ns;
    for (size_t i = 0; i < now->count; i++)
        if (now->spans[i]->end_ns < until_ns) until_ns = now->spans[i]->end_ns;
    for (size_t i = 0; i < now->count; i++)
        now->spans[i]->waited_ns += (double)(until_ns - now->now_ns) * lack(now, i);
    size_t kept = 0;
    for (size_t i = 0; i < now->count; i++)
        if (now->spans[i]->end_ns > until_ns) now->spans[kept++] = now->spans[i];
    now->count = kept;
    now->now_ns = until_ns;
}

void ctas_overlap_find_waits(ctas_span *spans, size_t count) {
    running now = {.now_ns = INT64_MIN};
    for (size_t k = 0; k < count; k++) {
        while (now.now_ns < spans[k].start_ns) step(&now, spans[k].start_ns);
        if (now.count < CTAS_MAX_KERNELS) now.spans[now.count++] = &spans[k];
    }
    while (now.count > 0) step(&now, INT64_MAX);
}

size_t ctas_overlap_find_awaited(const ctas_span *spans, size_t index, double latency_ns,
                                 double idle_ns) {
    for (size_t back = 1; back <= index && back <= CTAS_MAX_KERNELS; back++) {
        const ctas_span *other = &spans[index - back];
        const double since_ns = (double)(spans[index].start_ns - other->end_ns);
        if (since_ns < latency_ns) continue;
        return since_ns < idle_ns && other->stream != spans[index].stream ? index - back : index;
    }
    return index;
}
