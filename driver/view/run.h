/* All that the views gather from one run, or from one recording. */
#ifndef CTAS_VIEW_RUN_H
#define CTAS_VIEW_RUN_H

#include "view/advice.h"
#include "view/order.h"
#include "view/overlap.h"
#include "view/picture.h"
#include "view/trace.h"
#include "view/waits.h"

#include <ctas/recording.h>

typedef struct {
    bool advice, picture;
    view_sink *trace; /* or NULL */
} view_wants;

typedef struct {
    view_wants wants;
    view_steps steps;
    const ctas_result *result; /* once the run has ended */
    ctas_result recorded;      /* what `result` points to, if it is a recording */

    view_ledger ledger;
    view_waits waits;
    view_findings findings;
    view_release *releases;
    view_advice advice[VIEW_MOST_ADVICE];
    size_t advice_count;
    view_overlap overlap;

    view_picture picture;
    view_trace trace;
} view_run;

/* It borrows the workload, the settings and later the result. Close it even after a failure. */
ctas_status view_run_open(view_run **opened, const ctas_workload *workload,
                          const ctas_settings *settings, view_wants wants, ctas_error *error);
void view_run_close(view_run *run); /* NULL is safe */

/* Simulate with this watcher, and then finish. */
ctas_watcher view_run_watcher(view_run *run);
ctas_status view_run_finish(view_run *run, const ctas_result *result, ctas_error *error);

/* In place of those two, for a run that wants only a picture. The recording must be complete. */
ctas_status view_run_replay(view_run *run, const ctas_recording *recording, ctas_error *error);

#endif
