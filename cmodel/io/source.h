/* What the reader of one file adds to a workload. Nothing of it shows there unless all goes well.
 */
#ifndef CTAS_IO_SOURCE_H
#define CTAS_IO_SOURCE_H

#include <ctas/workload.h>

#include "base/intern.h"
#include "base/vector.h"
#include "io/json.h"

/* The longest time that a file may give: 11.6 days, which 64 bits of clock cycles hold. */
#define CTAS_LONGEST_US 1e12
#define CTAS_MOST_BYTES 1e15 /* of a copy, or of a CTA's work */

/* The most kernels and copies in a workload, and the most events of each kind that a trace keeps.
 */
enum { CTAS_MOST_ENTRIES = 1 << 24 };

enum { CTAS_DEFAULT_REGS = 32, CTAS_DEFAULT_BARRIERS = 1 };

typedef struct {
    ctas_json json; /* only a JSON reader opens it, but it carries every reader's status */
    const char *file;
    const ctas_gpu *assumed;
    const uint64_t *device; /* of a trace, or NULL for its busiest */
    uint32_t number;        /* among the workload's sources */

    ctas_arena arena;      /* for all that kernels and notes point to */
    ctas_vector *kernels;  /* the workload's, with this file's at the end */
    ctas_vector *copies;   /* likewise */
    ctas_vector *notes;    /* likewise */
    ctas_interner names;   /* of kernels */
    ctas_interner streams; /* by application and id */
    uint32_t first_stream;

    const ctas_gpu *gpu; /* that a trace names, or NULL */
    bool moved;          /* an entry's `stream` is not that of its `stream_id`: see moves.h */
    double span_us;      /* that a trace recorded, or negative */
} ctas_source;

/* Comes before any other call. The first failure then sticks and later ones are dropped, so a
   reader may go on as if all were well. */
void ctas_source_begin(ctas_source *source, const char *path, ctas_error *error);

static inline ctas_status ctas_source_status(const ctas_source *source) {
    return source->json.status;
}

static inline bool ctas_source_ok(const ctas_source *source) {
    return source->json.status == CTAS_OK;
}

/* Fails with bad input: "file:line:column: cause". Always false. */
bool ctas_source_fail(ctas_source *source, ctas_place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes over the outcome of a call that wrote its message to `cause`. True if all is well. */
bool ctas_source_check(ctas_source *source, ctas_status status, const ctas_error *cause);

/* Fails for lack of memory if `allocated` is NULL. Returns it. */
void *ctas_source_need(ctas_source *source, void *allocated);

/* A kernel with every default, which lacks a name, a grid, a block and a time. */
ctas_kernel ctas_source_blank_kernel(const ctas_source *source, ctas_place place);

/* Sets the kernel's dimensions, none of them 0, and their products, or fails if one is too large.
 */
void ctas_source_set_launch(ctas_source *source, ctas_kernel *kernel, const uint64_t grid[3],
                            const uint64_t block[3], ctas_place place);

/* The number of a stream in the workload. False after any failure. */
bool ctas_source_stream(ctas_source *source, uint32_t application, uint64_t id, uint32_t *number);

/* Numbers the kernel's stream and appends it. Returns the copy, or NULL after any failure. */
ctas_kernel *ctas_source_add(ctas_source *source, const ctas_kernel *kernel);

/* The same for a copy, which takes from `common` all that it shares with a kernel. */
bool ctas_source_add_copy(ctas_source *source, const ctas_kernel *common, ctas_direction direction,
                          uint64_t bytes);

/* The entry of a name, valid until the next call, or NULL after failing. */
const ctas_interned *ctas_source_name(ctas_source *source, const char *name, size_t length);

/* A copy that lives as long as the workload, or NULL after failing. */
void *ctas_source_keep(ctas_source *source, const void *bytes, size_t size);

/* Adds a note, with the file's name before it. */
void ctas_source_note(ctas_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
