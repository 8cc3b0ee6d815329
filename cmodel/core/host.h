/* What the host asks of the model: reset, register accesses and launches. Each request is first
   judged on the state before the clock edge, and carried out after the cycle's other work. */
#ifndef CTAS_CORE_HOST_H
#define CTAS_CORE_HOST_H

#include "core/state.h"

typedef struct {
    bool write;  /* a legal one is at the ports */
    bool launch; /* likewise */
    ctas_register_id target;
    uint8_t fault; /* the lowest code among the illegal requests, or CTAS_FAULT_NONE */
} ctas_requests;

void ctas_host_reset(ctas_model *model);

/* Also answers a legal read, and changes nothing else. */
ctas_requests ctas_host_judge(ctas_model *model, const ctas_inputs *in);

void ctas_host_serve(ctas_model *model, const ctas_inputs *in, ctas_requests requests);

#endif
