/* How many streams and chunks a pipeline should have, found by running candidates in the simulator.
   It needs no GPU. */
#ifndef CTAS_RUNTIME_CHUNKING_H
#define CTAS_RUNTIME_CHUNKING_H

#include <ctas/workload.h>

typedef struct {
    const ctas_gpu *gpu;
    uint32_t most_streams, most_chunks;
    uint32_t blocks;
    double kernel_us; /* of the whole grid, if it kept the GPU full */
    double floor_us;  /* of any slice, however thin */

    /* By ctas_direction. */
    double bytes[2];       /* that are spread over the chunks */
    uint32_t copies[2];    /* of each chunk */
    double whole_bytes[2]; /* that are copied before the first chunk, or after the last */
} chunked_job;

typedef struct {
    uint32_t streams, chunks;
    double predicted_us;
} chunking;

/* Fills in the counts that are 0, and the prediction. */
ctas_status chunking_choose(const chunked_job *job, chunking *choice, ctas_error *error);

#endif
