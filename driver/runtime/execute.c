#include "runtime/execute.h"

#include "gpu/tally.h"

#include <stdlib.h>
#include <string.h>

static uint32_t turn_of(const plan *way, uint32_t kernel) {
    for (const plan_step *step = way->steps; step < way->steps + way->step_count; step++)
        if (step->kernel == kernel && step->turn != 0) return step->turn;
    return 0;
}

ctas_launch step_launch(const plan *way, const plan_step *step, uint32_t sms) {
    ctas_launch how = {.carveout = step->carveout, .first = step->first, .blocks = step->blocks};
    if (step->limit == 0) return how;
    how.limit = step->limit;
    how.sms = sm_mask_first(sms);
    how.seats = step->limit * sms;
    how.ctas = step->helpers != 0 ? step->helpers * sms : how.seats;
    if (how.ctas > step->blocks) how.ctas = step->blocks;
    how.helps = step->helpers != 0;
    how.throttles = step->throttles;
    if (step->credits) { /* an active level of 1, and a loose level of 0 */
        how.local_credits = (step->blocks - 1) / sms + 1;
        how.global_credits = (step->blocks - 1) % sms + 1;
        how.reserve = 1;
    }
    how.turn = step->turn;
    how.partner_turn = step->turn != 0 ? turn_of(way, step->partner) : 0;
    return how;
}

static bool needs_states(const errand *run) {
    bool needs = run->logs != NULL;
    for (size_t i = 0; i < run->way->step_count && !needs; i++)
        needs = run->way->steps[i].limit != 0;
    return needs;
}

/* A log's address changes from run to run, so a graph would not last. */
static bool as_graph(const errand *run) {
    return run->way->graph && run->logs == NULL;
}

static cuda_address state_of(const executor *self, uint32_t kernel) {
    return self->banks[self->bank].states + (size_t)kernel * sizeof(ctas_launch_state);
}

static ctas_status launch_step(const executor *self, const errand *run, const plan_step *step,
                               const lanes *all, ctas_error *error) {
    if (step->fence && step != run->way->steps) {
        cuda_result result = lanes_join(all);
        if (result == 0) result = lanes_fork(all);
        if (result != 0)
            return cuda_check(&self->context->cuda, result, "order the streams", error);
    }
    ctas_launch how = step_launch(run->way, step, self->context->device.sms);
    how.stream = lanes_stream(all, step->stream);
    if (step->limit != 0 || run->logs != NULL) how.state = state_of(self, step->kernel);
    if (step->turn != 0) how.partner = state_of(self, step->partner);
    if (run->logs != NULL) how.log = run->logs[step->kernel];
    return job_launch(&run->jobs[step->kernel], how, error);
}

static ctas_status launch_steps(const executor *self, const errand *run, cuda_stream home,
                                ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    const lanes all = {self->context, home, run->way->streams};
    cuda_result result = lanes_fork(&all);
    ctas_status status = cuda_check(cuda, result, "start the kernels", error);
    for (size_t i = 0; i < run->way->step_count && status == CTAS_OK; i++)
        status = launch_step(self, run, &run->way->steps[i], &all, error);
    result = lanes_join(&all);
    return status == CTAS_OK ? cuda_check(cuda, result, "join the streams", error) : status;
}

/* Copies the graph's source to `to`, or compares it with `with`, or only measures it. */
static size_t walk_source(const errand *run, char *to, const char *with, bool *same) {
    size_t at = 0;
    for (size_t k = 0; k <= run->count; k++) {
        const bool text = k == run->count;
        const void *bytes = text ? run->way->text : run->jobs[k].arguments;
        const size_t size = text ? strlen(run->way->text) : run->jobs[k].argument_bytes;
        if (to != NULL && size > 0) memcpy(to + at, bytes, size);
        if (with != NULL && size > 0 && memcmp(with + at, bytes, size) != 0) *same = false;
        at += size;
    }
    return at;
}

static bool graph_serves(const executor *self, const errand *run) {
    bool same =
        self->graph != NULL && walk_source(run, NULL, NULL, NULL) == self->graph_source_bytes;
    if (same) walk_source(run, NULL, self->graph_source, &same);
    return same;
}

/* The driver keeps a graph that is still running until it ends. */
static void drop_graph(executor *self) {
    if (self->graph != NULL) self->context->cuda.graph_exec_destroy(self->graph);
    free(self->graph_source);
    self->graph = NULL;
    self->graph_source = NULL;
}

/* On a stream of the runtime's, since the default stream cannot be captured. */
static ctas_status record_graph(executor *self, const errand *run, ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    cuda_stream home = self->context->streams[0];
    drop_graph(self);
    self->bank = 0;
    self->graph_source_bytes = walk_source(run, NULL, NULL, NULL);
    self->graph_source = malloc(self->graph_source_bytes + 1);
    if (self->graph_source == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    walk_source(run, self->graph_source, NULL, NULL);

    cuda_result result = cuda->capture_begin(home, CUDA_CAPTURE_THREAD_LOCAL);
    if (result != 0) return cuda_check(cuda, result, "record a graph", error);
    const ctas_status status = launch_steps(self, run, home, error);
    cuda_graph graph = NULL;
    result = cuda->capture_end(home, &graph);
    if (status == CTAS_OK && result == 0) result = cuda->graph_instantiate(&self->graph, graph, 0);
    if (graph != NULL) cuda->graph_destroy(graph);
    return status == CTAS_OK ? cuda_check(cuda, result, "record a graph", error) : status;
}

/* On the stream that is no lane. */
static cuda_result zero_bank(const executor *self, const counter_bank *bank, size_t count) {
    const cuda_calls *cuda = &self->context->cuda;
    cuda_stream aside = self->context->streams[0];
    cuda_result result = cuda->stream_wait(aside, bank->ended, 0);
    if (result == 0)
        result = cuda->memory_set_async(bank->states, 0, count * sizeof(ctas_launch_state), aside);
    return result == 0 ? cuda->event_record(bank->clean, aside) : result;
}

static cuda_result ready_banks(executor *self, size_t count) {
    const cuda_calls *cuda = &self->context->cuda;
    if (self->banks[1].states != 0 && !self->spoilt) return 0;
    cuda_result result = self->spoilt ? cuda->synchronize() : 0;
    for (counter_bank *bank = self->banks; bank < self->banks + 2 && result == 0; bank++) {
        if (bank->ended == NULL) result = cuda->event_create(&bank->ended, CUDA_EVENT_NO_TIMING);
        if (bank->clean == NULL && result == 0)
            result = cuda->event_create(&bank->clean, CUDA_EVENT_NO_TIMING);
        if (bank->states == 0 && result == 0)
            result = cuda->memory_allocate(&bank->states, count * sizeof(ctas_launch_state));
        if (result == 0) result = zero_bank(self, bank, count);
    }
    self->spoilt = result != 0;
    return result;
}

ctas_status executor_prepare(executor *self, const errand *run, cuda_stream stream,
                             ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    const cuda_result result = needs_states(run) ? ready_banks(self, run->count) : 0;
    if (result != 0) return cuda_check(cuda, result, "prepare the kernels' counters", error);
    if (!as_graph(run) || graph_serves(self, run)) return CTAS_OK;
    const ctas_status status = record_graph(self, run, error);
    if (status != CTAS_OK) return status;
    return cuda_check(cuda, cuda->graph_upload(self->graph, stream), "upload a graph", error);
}

ctas_status executor_launch(executor *self, const errand *run, cuda_stream stream,
                            ctas_error *error) {
    const cuda_calls *cuda = &self->context->cuda;
    const bool counts = needs_states(run);
    self->bank = as_graph(run) ? 0 : 1 - self->bank;
    const counter_bank *bank = &self->banks[self->bank];
    cuda_result result = counts ? cuda->stream_wait(stream, bank->clean, 0) : 0;
    if (result == 0 && as_graph(run)) result = cuda->graph_launch(self->graph, stream);
    ctas_status status = cuda_check(cuda, result, "launch the kernels", error);
    if (status == CTAS_OK && !as_graph(run)) status = launch_steps(self, run, stream, error);
    if (!counts) return status;
    result = cuda->event_record(bank->ended, stream);
    if (result == 0) result = zero_bank(self, bank, run->count);
    self->spoilt = result != 0 || status != CTAS_OK;
    return status == CTAS_OK ? cuda_check(cuda, result, "zero the kernels' counters", error)
                             : status;
}

void executor_close(executor *self) {
    const cuda_calls *cuda = &self->context->cuda;
    if (self->spoilt) cuda->synchronize();
    for (const counter_bank *bank = self->banks; bank < self->banks + 2; bank++) {
        if (bank->clean != NULL) cuda->event_synchronize(bank->clean);
        if (bank->clean != NULL) cuda->event_destroy(bank->clean);
        if (bank->ended != NULL) cuda->event_destroy(bank->ended);
        if (bank->states != 0) cuda->memory_free(bank->states);
    }
    drop_graph(self);
}
