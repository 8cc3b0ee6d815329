/* What a host program in C sees of kernels written against ctas/kernel.cuh (docs/suite.md). */
#ifndef CTAS_KERNEL_H
#define CTAS_KERNEL_H

#include <ctas/error.h>
#include <ctas/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A kernel that is ready to be launched: what ctas::Kernel::job() returns. The kernel must outlive
   it and stay where it is. Only `name` is for the user to read or change; the other members are no
   stable interface. */
typedef struct {
    const char *name;
    uint32_t grid[3];
    uint32_t block[3];
    ctas_shape shape; /* as compiled */

    const void *arguments; /* the body, whose bytes tell whether a recorded launch still serves */
    size_t argument_bytes;

    /* Both return without waiting. `ballast` launches blocks of 256 threads that each read
       CTAS_BALLAST_BLOCK_BYTES of `memory`, going round its first `chunks` such parts. */
    const void *kernel;
    ctas_status (*launch)(const void *kernel, const ctas_launch *how, ctas_error *error);
    ctas_status (*ballast)(uint64_t memory, uint32_t chunks, const ctas_launch *how,
                           ctas_error *error);
} ctas_job;

/* A kernel with its data, set up at one problem size. */
typedef struct {
    void *handle; /* the library's own */
    ctas_job job;
} ctas_problem;

typedef struct {
    const char *name; /* letters, digits, '_' and '-' */

    /* `size` scales the number of logical blocks and leaves the work of each as it is; 1 is the
       usual problem. After a failure there is nothing to tear down. */
    ctas_status (*setup)(double size, ctas_problem *problem, ctas_error *error);

    /* Undoes a run, on the default stream. The caller synchronises before it launches. */
    ctas_status (*reset)(void *handle, ctas_error *error);

    /* After one whole run since the reset: CTAS_FAILED, saying where, if the output is wrong. */
    ctas_status (*check)(void *handle, ctas_error *error);

    void (*teardown)(void *handle);
} ctas_kernel_entry;

/* It rises with any change of ctas_job or ctas/launch.h, so that an older library is refused. */
enum { CTAS_KERNEL_LIBRARY_VERSION = 1 };

/* A shared library of kernels exports one of these, named `ctas_kernels`. */
typedef struct {
    uint32_t version;
    uint32_t count;
    const ctas_kernel_entry *entries;
} ctas_kernel_library;

#ifdef __cplusplus
}
#endif
#endif
