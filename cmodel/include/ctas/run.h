/* Runs a workload on a simulated GPU. */
#ifndef CTAS_RUN_H
#define CTAS_RUN_H

#include <ctas/table.h>
#include <ctas/workload.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The factor, within 1 +- spread, on the time or work of one CTA. It depends on nothing else, so
   every policy, and a real GPU, faces the same work. */
double ctas_cta_scale(uint64_t seed, uint32_t kernel, uint32_t cta, double spread);

#ifdef __cplusplus
}
#endif
#endif
