/* Seeded, constrained-random inputs for any dispatcher. Every value fits its port's width.

       for (;;) dispatcher->clock(dispatcher, ctas_stimulus_next(s, &dispatcher->out), &error);

   The same size, seed and outputs give the same inputs. */
#ifndef CTAS_CHECK_STIMULUS_H
#define CTAS_CHECK_STIMULUS_H

#include <ctas/design.h>
#include <ctas/dispatcher.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_stimulus ctas_stimulus;

/* For a dispatcher of this size, in its reset state. */
ctas_status ctas_stimulus_open(ctas_stimulus **stimulus, ctas_size size, uint64_t seed,
                               ctas_error *error);
void ctas_stimulus_close(ctas_stimulus *stimulus); /* NULL is safe */

/* Before the first edge: keeps to what a design has, which ctas_checker_describe has accepted. */
void ctas_stimulus_describe(ctas_stimulus *stimulus, const ctas_design *design);

/* The inputs for the next edge, given the outputs as they stand. They last until the next call. */
const ctas_inputs *ctas_stimulus_next(ctas_stimulus *stimulus, const ctas_outputs *out);

/* While draining, it launches nothing and takes and retires everything, under the policies in
   force. It enables SMs only once the dispatcher has stopped for want of them, and resets only if
   it had launched a kernel that cannot finish: one that fits no SM, or has billions of CTAs. */
void ctas_stimulus_drain(ctas_stimulus *stimulus, bool on);

/* No kernel was live at the latest call of ctas_stimulus_next, nor did that call launch one. */
bool ctas_stimulus_drained(const ctas_stimulus *stimulus);

#ifdef __cplusplus
}
#endif
#endif
