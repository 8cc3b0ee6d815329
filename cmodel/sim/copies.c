#include "sim/copies.h"

#include <math.h>

/* Of each engine that moves bytes now. */
static double bytes_per_cycle(const ctas_copies *self) {
    const ctas_gpu *gpu = self->gpu;
    const bool both =
        self->engines[0].phase == CTAS_ENGINE_MOVES && self->engines[1].phase == CTAS_ENGINE_MOVES;
    return fmin(gpu->host_gbps, both ? gpu->host_both_gbps / 2 : INFINITY) * 1000 / gpu->clock_mhz;
}

static ctas_cycle next_event(const ctas_copies *self, int direction) {
    const ctas_engine *engine = &self->engines[direction];
    if (engine->phase == CTAS_ENGINE_SETS_UP)
        return engine->start + ctas_cycles(self->gpu->copy_setup_ns * self->gpu->clock_mhz / 1000);
    if (engine->phase == CTAS_ENGINE_MOVES)
        return self->now + ctas_cycles(engine->bytes / bytes_per_cycle(self));
    if (self->gpu->copy_engines == 1 && self->engines[!direction].phase != CTAS_ENGINE_IDLE)
        return CTAS_NEVER;
    return ctas_streams_next(self->streams, &self->streams->copies[direction]);
}

static void move_bytes(ctas_copies *self, ctas_cycle until) {
    const double moved = (double)(until - self->now) * bytes_per_cycle(self);
    for (int direction = 0; direction < 2; direction++)
        if (self->engines[direction].phase == CTAS_ENGINE_MOVES)
            self->engines[direction].bytes -= moved;
    self->now = until;
}

static void next_phase(ctas_copies *self, int direction) {
    ctas_engine *engine = &self->engines[direction];
    ctas_streams *streams = self->streams;
    if (engine->phase == CTAS_ENGINE_IDLE) {
        const uint32_t step = ctas_streams_take(streams, &streams->copies[direction]);
        const ctas_copy *copy = ctas_workload_copy(streams->workload, step - streams->kernel_count);
        *engine = (ctas_engine){CTAS_ENGINE_SETS_UP, step, self->now, (double)copy->bytes};
    } else if (engine->phase == CTAS_ENGINE_SETS_UP) {
        engine->phase = CTAS_ENGINE_MOVES;
    } else {
        engine->phase = CTAS_ENGINE_IDLE;
        ctas_tally_copy(self->tally, streams->workload, engine->step - streams->kernel_count,
                        streams->entries[engine->step].ready, engine->start, self->now);
        ctas_streams_ended(streams, engine->step, self->now);
    }
}

/* A recorded copy takes its time again. Real engines overlap such copies in ways that a trace does
   not give, so only their bytes queue: they cannot pass the link faster than it is. */
static void repeat_recorded(ctas_copies *self) {
    ctas_streams *streams = self->streams;
    const uint32_t step = ctas_streams_take(streams, &streams->copies[CTAS_RECORDED_COPIES]);
    const size_t position = step - streams->kernel_count;
    const ctas_copy *copy = ctas_workload_copy(streams->workload, position);
    ctas_cycle end = self->now + ctas_cycles(copy->recorded_us * self->gpu->clock_mhz);
    if (copy->direction != CTAS_ON_DEVICE) {
        const double us =
            fmin(copy->recorded_us, (double)copy->bytes / self->gpu->host_gbps / 1000);
        ctas_cycle *link_free = &self->link_free[copy->direction];
        *link_free = ctas_later(*link_free, self->now) + ctas_cycles(us * self->gpu->clock_mhz);
        *link_free = ctas_earlier(*link_free, CTAS_NEVER);
        end = ctas_later(end, *link_free);
    }
    if (end >= CTAS_NEVER) return; /* the run then fails as too long */
    ctas_tally_copy(self->tally, streams->workload, position, streams->entries[step].ready,
                    self->now, end);
    ctas_streams_ended(streams, step, end);
}

void ctas_copies_advance(ctas_copies *self, ctas_cycle until) {
    for (;;) {
        const ctas_cycle events[CTAS_COPY_HEAPS] = {
            next_event(self, 0), next_event(self, 1),
            ctas_streams_next(self->streams, &self->streams->copies[CTAS_RECORDED_COPIES])};
        int first = events[1] < events[0];
        if (events[CTAS_RECORDED_COPIES] < events[first]) first = CTAS_RECORDED_COPIES;
        const ctas_cycle due = ctas_later(events[first], self->now);
        if (due > until || due >= CTAS_NEVER) {
            self->streams->copies_due = ctas_earlier(due, CTAS_NEVER);
            return;
        }
        move_bytes(self, due);
        if (first == CTAS_RECORDED_COPIES)
            repeat_recorded(self);
        else
            next_phase(self, first);
    }
}
