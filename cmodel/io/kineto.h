/* The Chrome-format traces that the PyTorch profiler (Kineto) writes. */
#ifndef CTAS_IO_KINETO_H
#define CTAS_IO_KINETO_H

#include "io/source.h"

/* Whether the top-level key under the cursor belongs to this format. */
bool ctas_kineto_claims(const ctas_json *json);

/* Reads from that key, or from the start of a bare list of events, to the end of the document. */
void ctas_kineto_read(ctas_source *source);

#endif
