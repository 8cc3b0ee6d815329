/* Writing the repacked kernel. emit.c writes its structure, and copies.c what runs for one copy. */
#ifndef CTAS_REPACK_EMIT_H
#define CTAS_REPACK_EMIT_H

#include "repack/plan.h"

/* An array of flags that says which copies are active. Where a spread statement begins, at least
   one is, so code that runs once never runs where the original ran for no thread. */
typedef struct mask {
    const char *name;
    const node *owner;
    bool looping; /* a `continue` leaves it set */
    const struct mask *outer;
} mask;

typedef struct {
    kernel *kernel;
    job *job;
    tokens out;
    unsigned factor;
    const char *copy;         /* the name of the counter over the copies */
    const char *shared_bytes; /* of one copy's dynamic shared memory */
    const mask *mask;         /* NULL where all copies are active */
    const char *next_copy;    /* the open region's label for jumps out of inner loops, or NULL */
    int region_start;         /* where its statements begin in `out` */
} emitter;

/* The kernel's tokens [first, end), as the current copy sees them. */
void put_code(emitter *e, int first, int end, gap before);

/* Does the jump, which reaches the mask's owner, leave the copy's flag set? */
bool survives(const mask *m, const node *jump);

/* Is nothing left to do after the region that holds the jump? */
bool ends_kernel(const kernel *k, node *jump);

/* `for` over all the copies, without a body. */
void put_copy_loop(emitter *e);

/* Opens a loop over the active copies, with the recomputed variables that `steps` need. */
void open_region(emitter *e, nodes steps);
void close_region(emitter *e);

/* The arrays that stand for the steps' variables, their early steps, and a loop for the rest. */
void put_region(emitter *e, nodes steps);

/* Arrays for the parameters that copies change. */
void put_parameter_copies(emitter *e);

#endif
