/* Finds out, from runs that the user asked for anyway, what the planner must know of a batch. */
#ifndef CTAS_RUNTIME_PROFILE_H
#define CTAS_RUNTIME_PROFILE_H

#include "runtime/batch.h"

/* One kernel after the other, with nothing learnt or kept. */
ctas_status run_plain(const ctas_job *jobs, size_t count, cuda_stream stream, ctas_error *error);

/* The same, and times each kernel. */
ctas_status profile_baseline(const lesson *now);

/* After a baseline: whether there is more to measure. `slices` asks for cCUDA's slice times too. */
bool profile_wants_survey(const lesson *now, bool slices);

/* Runs the batch, and measures what it can of that. */
ctas_status profile_survey(const lesson *now);

/* Turns the measurements into profiles. It runs nothing. */
ctas_status profile_finish(const lesson *now);

#endif
