/* Remembers the plan that was chosen for a batch, in a JSON file (docs/planner.md). A missing or
   empty file remembers nothing. A damaged one is CTAS_BAD_INPUT, and is never overwritten. */
#ifndef CTAS_PLAN_MEMORY_H
#define CTAS_PLAN_MEMORY_H

#include <ctas/error.h>
#include <stddef.h>

/* If the key is not there, that is CTAS_OK with an empty `text` and times of 0. A text that does
   not fit in `size` bytes is CTAS_BAD_INPUT. */
ctas_status plan_memory_find(const char *path, const char *key, char *text, size_t size,
                             double *plain_us, double *measured_us, ctas_error *error);

/* Adds or replaces the key's entry. Threads and processes may do so at once, and lose nothing. The
   key and the text must be UTF-8 without control characters. */
ctas_status plan_memory_keep(const char *path, const char *key, const char *text, double plain_us,
                             double measured_us, ctas_error *error);

#endif
