/* The inside of a workload, and its kernels and copies as one list of entries.

   An entry's number is a kernel's position, or the count of kernels plus a copy's position. */
#ifndef CTAS_IO_ENTRIES_H
#define CTAS_IO_ENTRIES_H

#include <ctas/workload.h>

#include "base/arena.h"
#include "base/vector.h"

/* What stays of a file once it is read. */
typedef struct {
    ctas_arena arena;
    double span_us;
    size_t first_kernel, first_copy;
    uint32_t first_stream, streams;
} ctas_kept_source;

struct ctas_workload {
    ctas_vector kernels; /* of ctas_kernel */
    ctas_vector copies;  /* of ctas_copy */
    ctas_vector notes;   /* of const char * */
    ctas_vector sources; /* of ctas_kept_source */
    uint32_t streams;
    const ctas_gpu *gpu;
    bool has_device; /* later reads take `device` of a trace, and not its busiest */
    uint64_t device;
};

/* The words for each ctas_direction in JSON. */
extern const char *const ctas_direction_names[CTAS_ON_DEVICE + 1];

/* Start from zeros. It counts what has been visited. */
typedef struct {
    size_t kernels, copies;
} ctas_walk;

/* Gives each entry's number in file order. False after the last. */
bool ctas_walk_next(const ctas_workload *workload, ctas_walk *walk, size_t *entry);

/* A kernel, or what a copy has in common with one. */
ctas_kernel ctas_entry_get(const ctas_workload *workload, size_t entry);
void ctas_entry_set(ctas_workload *workload, size_t entry, const ctas_kernel *value);
void ctas_copy_set_common(ctas_copy *copy, const ctas_kernel *common);

static inline size_t ctas_entry_waits(const ctas_kernel *entry) {
    return entry->after_count + entry->after_copy_count;
}

/* The number of the entry that is at `index` among those waits. */
static inline size_t ctas_entry_awaited(const ctas_workload *workload, const ctas_kernel *entry,
                                        size_t index) {
    if (index < entry->after_count) return entry->after[index];
    return workload->kernels.count + entry->after_copies[index - entry->after_count];
}

static inline bool ctas_same_application(const ctas_kernel *a, const ctas_kernel *b) {
    return a->source == b->source && a->application == b->application;
}

/* A profile catches whatever the program copied before its first kernel and after its last, such as
   a model's weights. Only the copies that a user wrote lengthen a makespan at its ends. */
static inline bool ctas_copy_extends_makespan(const ctas_copy *copy) {
    return copy->recorded_us < 0;
}

/* Sorts the numbers and drops repeats. Returns how many are left. */
size_t ctas_sort_distinct(uint32_t *numbers, size_t count);

/* Replaces both lists of waits by the entries with these numbers, which are sorted in place, among
   `kernels` kernels. False without memory. */
bool ctas_entry_set_waits(ctas_kernel *entry, uint32_t *numbers, size_t count, size_t kernels,
                          ctas_arena *arena);

#endif
