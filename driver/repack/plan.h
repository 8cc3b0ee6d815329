/* What the plan, the checks and the emitter ask of the tree.

   A *step* is a statement, or a part of a header, whose parent is spread and which is not itself.
   Consecutive steps that run for each copy form a *region*: one loop over the copies. */
#ifndef CTAS_REPACK_PLAN_H
#define CTAS_REPACK_PLAN_H

#include "repack/kernel.h"

bool is_step(const node *n);

/* The step that holds `n`; NULL if `n` is spread. */
node *step_of(node *n);

/* The statements of a body, whether it has braces or not. */
nodes statements_in(job *j, node *body);

/* Is there an array with an element for each copy in place of the variable? */
bool is_copied(const kernel *k, const variable *v);

/* flow.c */

/* Finds how each variable and jump may differ, which steps are `each` and which nodes `masked`. */
void follow_flow(kernel *k);

/* How the value of an expression may differ. */
unsigned value_varies(const kernel *k, const node *n);

/* How it may differ whether and how often `n` runs, among those that enter `scope`. */
unsigned control_varies(const kernel *k, const node *n, const node *scope);

/* overlap.c */

/* Spreads barrier-free code where that lets the copies' loads overlap, except in `excluded`. */
void spread_for_speed(kernel *k, const nodes *excluded);

#endif
