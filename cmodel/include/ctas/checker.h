/* States what is right, from the ports alone and without knowing any latency. */
#ifndef CTAS_CHECKER_H
#define CTAS_CHECKER_H

#include <ctas/design.h>
#include <ctas/dispatcher.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_checker ctas_checker;

/* For a dispatcher of this size, in its reset state. */
ctas_status ctas_checker_open(ctas_checker **checker, ctas_size size, ctas_error *error);
void ctas_checker_close(ctas_checker *checker); /* NULL is safe */

/* Starts again, for a dispatcher that has only this much of the contract. */
ctas_status ctas_checker_describe(ctas_checker *checker, const ctas_design *design,
                                  ctas_error *error);

/* The channels whose input would be illegal at the next edge: bit n for FAULT code n. */
uint32_t ctas_checker_illegal(const ctas_checker *checker, const ctas_inputs *in);

/* One clock edge: the inputs before it and the outputs after it. CTAS_FAILED names the rule that
   was broken; the caller knows the cycle. */
ctas_status ctas_checker_clock(ctas_checker *checker, const ctas_inputs *in,
                               const ctas_outputs *out, ctas_error *error);

#ifdef __cplusplus
}
#endif
#endif
