#include "view/run.h"

#include "view/tails.h"

#include <stdlib.h>

static bool open_advice(view_run *run) {
    run->releases = calloc(run->steps.kernel_count, sizeof *run->releases);
    return run->releases != NULL && view_ledger_open(&run->ledger, &run->steps) &&
           view_waits_open(&run->waits, &run->steps, &run->findings);
}

ctas_status view_run_open(view_run **opened, const ctas_workload *workload,
                          const ctas_settings *settings, view_wants wants, ctas_error *error) {
    view_run *run = *opened = calloc(1, sizeof *run);
    if (run == NULL) return view_no_memory(error);
    run->wants = wants;
    ctas_status status = view_steps_open(&run->steps, workload, settings, error);
    if (status == CTAS_OK && wants.advice && !open_advice(run)) status = view_no_memory(error);
    if (status == CTAS_OK && wants.picture)
        status = view_picture_open(&run->picture, &run->steps, error);
    if (status == CTAS_OK && wants.trace != NULL)
        status = view_trace_open(&run->trace, &run->steps, wants.trace, error);
    return status;
}

void view_run_close(view_run *run) {
    if (run == NULL) return;
    view_trace_close(&run->trace);
    view_picture_close(&run->picture);
    view_waits_close(&run->waits);
    view_ledger_close(&run->ledger);
    ctas_vector_free(&run->findings.all);
    free(run->releases);
    free(run->recorded.kernels);
    view_steps_close(&run->steps);
    free(run);
}

static void begins(void *user, double lead_us) {
    ((view_run *)user)->trace.counters.lead_us = lead_us;
}

static void kernel_starts(void *user, uint32_t kernel, double launch_us) {
    view_run *run = user;
    if (run->wants.advice) run->releases[kernel].launch_us = launch_us;
}

static void cta_starts(void *user, const ctas_stay *stay) {
    view_run *run = user;
    if (run->wants.advice) view_ledger_starts(&run->ledger, stay);
    if (run->wants.picture) view_picture_starts(&run->picture, stay);
    if (run->wants.trace != NULL) view_counters_starts(&run->trace.counters, stay);
}

static void cta_ends(void *user, const ctas_stay *stay) {
    view_run *run = user;
    if (run->wants.advice) view_ledger_ends(&run->ledger, stay);
    if (run->wants.picture) view_picture_ends(&run->picture, stay);
    if (run->wants.trace != NULL) view_counters_ends(&run->trace.counters, stay);
}

static void cta_retires(void *user, const ctas_stay *stay) {
    view_run *run = user;
    if (run->wants.advice) view_ledger_retires(&run->ledger, stay);
}

static ctas_status time_passes(void *user, const ctas_stretch *stretch, ctas_error *error) {
    view_run *run = user;
    if (run->wants.advice) {
        view_ledger_passes(&run->ledger, stretch);
        view_waits_pass(&run->waits, stretch, run->ledger.running);
    }
    if (run->wants.picture) view_picture_passes(&run->picture, stretch->from_us, stretch->to_us);
    if (run->wants.trace == NULL) return CTAS_OK;
    return view_counters_pass(&run->trace.counters, stretch, error);
}

static ctas_status block(void *user, const ctas_stay *stay, ctas_error *error) {
    view_run *run = user;
    if (run->wants.picture) view_picture_block(&run->picture, stay);
    if (run->wants.trace == NULL) return CTAS_OK;
    view_trace_block(&run->trace, stay);
    return view_sink_status(run->wants.trace, error);
}

ctas_watcher view_run_watcher(view_run *run) {
    return (ctas_watcher){run,      begins,      kernel_starts, cta_starts,
                          cta_ends, cta_retires, time_passes,   block};
}

static bool advise(view_run *run) {
    view_waits_finish(&run->waits, run->result);
    view_tails_explain(&run->ledger, run->waits.crowded_us, &run->findings);
    return view_order_explain(&run->ledger, run->result, run->releases, &run->findings) &&
           !run->findings.failed &&
           view_overlap_explain(&run->ledger, run->releases, run->result, &run->overlap) &&
           view_advice_pick(&run->steps, &run->findings, run->ledger.busy_us, run->advice,
                            &run->advice_count);
}

ctas_status view_run_finish(view_run *run, const ctas_result *result, ctas_error *error) {
    run->result = result;
    ctas_status status = !run->wants.advice || advise(run) ? CTAS_OK : view_no_memory(error);
    if (status == CTAS_OK && run->wants.picture) status = view_picture_finish(&run->picture, error);
    if (status == CTAS_OK && run->wants.trace != NULL)
        status = view_trace_finish(&run->trace, result, error);
    return status;
}
