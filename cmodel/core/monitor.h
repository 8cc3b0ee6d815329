/* The stall monitor of docs/contract.md: the C twin of the RTL module `ctas_monitor`. */
#ifndef CTAS_CORE_MONITOR_H
#define CTAS_CORE_MONITOR_H

#include <ctas/ports.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    bool reset;
    uint16_t window; /* cycles; 0 acts as 1 */
    bool busy[CTAS_MAX_SMS];
    bool memory[CTAS_MAX_SMS];
    bool interconnect[CTAS_MAX_SMS];
} ctas_monitor_inputs;

/* Cycles, by SM. No count passes `elapsed`, so none overflows. */
typedef struct {
    uint16_t busy[CTAS_MAX_SMS];
    uint16_t memory[CTAS_MAX_SMS];
    uint16_t interconnect[CTAS_MAX_SMS];
} ctas_stall_counts;

/* A plain value. With `sms` set and all else zero, it is in its reset state. */
typedef struct {
    uint32_t sms; /* the parameter NumSms */

    /* The outputs, as they stand after the latest clock edge. */
    bool sample_valid;
    ctas_stall_counts sample;

    uint16_t elapsed;
    ctas_stall_counts counts;
} ctas_monitor;

/* One rising clock edge. */
void ctas_monitor_clock(ctas_monitor *monitor, const ctas_monitor_inputs *in);

#ifdef __cplusplus
}
#endif
#endif
