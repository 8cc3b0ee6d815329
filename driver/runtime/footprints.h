/* Which bytes a run of blocks uses, and where a grid may be cut. */
#ifndef CTAS_RUNTIME_FOOTPRINTS_H
#define CTAS_RUNTIME_FOOTPRINTS_H

#include "runtime/buffer_state.h"

#include <ctas/pipeline.h>

typedef struct {
    const ctas_footprint *items;
    size_t count;
    uint32_t blocks; /* of the grid */
    uint32_t grain;  /* a chunk starts at a multiple of this block */
    bool overlap;    /* two of them read the same bytes */
} footprint_list;

/* Checks the footprints, which it borrows. */
ctas_status footprints_open(footprint_list *list, const ctas_footprint *items, size_t count,
                            const uint32_t grid[3], ctas_error *error);

/* The bytes that the blocks from `first` up to `end` use. */
byte_range footprint_bytes(const ctas_footprint *part, uint32_t first, uint32_t end);

/* Whether the pipeline copies its bytes `to` that side. */
bool footprint_travels(const ctas_footprint *part, buffer_side to);

#endif
