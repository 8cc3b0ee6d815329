/* Our own workload format. */
#ifndef CTAS_IO_WORKLOAD_FILE_H
#define CTAS_IO_WORKLOAD_FILE_H

#include "io/source.h"

/* Whether the top-level key under the cursor belongs to this format. */
bool ctas_workload_file_claims(const ctas_json *json);

/* Fails on a top-level key that does not. */
void ctas_workload_file_refuse(ctas_json *json, const char *key, ctas_place place);

/* Reads from that key to the end of the top-level object. */
void ctas_workload_file_read(ctas_source *source);

#endif
