/* How every ctas call reports failure. The library never prints and never exits.

   In all the headers:
   - No pointer may be NULL unless its comment says so. That goes for `error` too.
   - A call keeps no pointer that it was given, unless its comment says that it does.
   - There is no global state, so threads may work on different objects at once, and share those
     that they pass as const.
   - A later release may add members to a struct's end, lengthen its arrays, and add values to an
     enum or to a list of words. So start structs from zeros, use sizeof, and rebuild. */
#ifndef CTAS_ERROR_H
#define CTAS_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/* The values are the exit statuses of the `ctas` command. */
typedef enum {
    CTAS_OK = 0,
    CTAS_FAILED = 1,     /* a check failed, the workload is stuck, or memory or a write failed */
    CTAS_BAD_INPUT = 2,  /* a bad file, key or value */
    CTAS_UNAVAILABLE = 3 /* a tool or the GPU is missing */
} ctas_status;

/* Filled in only when a call returns something other than CTAS_OK. */
typedef struct {
    char message[2048]; /* "file:line:column: cause", as far as each is known; no final newline */
} ctas_error;

/* Formats the message and returns `status`. */
ctas_status ctas_fail(ctas_error *error, ctas_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif
#endif
