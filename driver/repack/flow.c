/* Which values and jumps may differ among copies, threads and lanes.

   Marks only ever get added, so the rules are applied until nothing changes. A variable without
   BY_COPY has the same value in every active copy, and one instance serves them all. */
#include "repack/plan.h"

enum { WARP_SIZE = 32, ANYHOW = BY_COPY | BY_LANE | UNSURE };

static bool is_whole_warps(const kernel *k, node *n) {
    long long value = 0;
    n = bare(n);
    if (same(n->op, "*") && n->children.count == 2)
        return (is_whole_warps(k, child(n, 0)) || is_whole_warps(k, child(n, 1))) &&
               !(value_varies(k, n) & BY_LANE);
    return same(spelled(k->job, &k->code, n->first, n->end), "blockDim.x") ||
           (constant_value(n->cursor, &value) && value % WARP_SIZE == 0);
}

/* threadIdx.x plus a multiple of the warp size, if blocks are rows of whole warps. */
static bool counts_lanes(const kernel *k, node *n) {
    n = bare(n);
    const variable *v = n->variable;
    if (v != NULL)
        return !v->written && !v->escapes && initializer_of(k, v) != NULL &&
               !inside(n, v->declaration) && counts_lanes(k, initializer_of(k, v));
    if (!same(n->op, "+") || n->children.count != 2)
        return same(spelled(k->job, &k->code, n->first, n->end), "threadIdx.x");
    return (counts_lanes(k, child(n, 0)) && is_whole_warps(k, child(n, 1))) ||
           (counts_lanes(k, child(n, 1)) && is_whole_warps(k, child(n, 0)));
}

/* `tid / 32`, `tid >> 5` and `tid < 64` are the same in all lanes. */
static bool same_in_warp(const kernel *k, const node *n) {
    long long value = 0;
    if (!among(n->op, "/ >> < >=") || n->children.count != 2 ||
        !constant_value(child(n, 1)->cursor, &value))
        return false;
    return (same(n->op, ">>") ? value >= 5 : value % WARP_SIZE == 0) &&
           counts_lanes(k, child(n, 0));
}

static unsigned own_varies(const kernel *k, const node *n) {
    const bool blocks = k->job->request->blocks;
    unsigned varies = n->kind == CXCursor_DeclRefExpr && n->variable ? n->variable->varies : 0;
    if (same(n->parent->op, "=") && child(n->parent, 0) == n)
        varies &= BY_COPY; /* its old value is gone */
    else if (n->origin != NULL)
        varies = (varies & BY_COPY) | n->origin->varies;
    if ((n->facts & INDEX) && is(&k->code, n->end - 1, "threadIdx blockIdx")) varies |= BY_COPY;
    if (n->kind == CXCursor_DeclRefExpr && is(&k->code, n->first, "ctas_copy")) varies |= BY_COPY;
    if (n->facts & (THREAD_ID | TILE)) varies |= BY_THREAD;
    /* A warp spans several rows only in narrow blocks, where its lanes still go the same way in
       every copy. */
    if ((n->facts & THREAD_ID) && !is(&k->code, n->end + 1, "y z")) varies |= BY_LANE;
    if ((n->facts & TILE) && is(&k->code, n->end - 3, "thread_rank")) varies |= BY_LANE;
    if ((n->facts & SHARED) && blocks && n->variable != NULL && !n->variable->dynamic)
        varies |= BY_COPY;
    if ((n->facts & EFFECT) && !is_assignment(n)) varies |= ANYHOW;
    if (n->facts & VOLATILE) varies |= BY_COPY | UNSURE;
    return varies;
}

unsigned value_varies(const kernel *k, const node *n) {
    if (n->kind == CXCursor_UnaryExpr) return 0;
    if (n->facts & VOTE) return k->job->request->blocks ? BY_COPY : 0;
    unsigned varies = own_varies(k, n);
    for (int i = 0; i < n->children.count; i++) varies |= value_varies(k, child(n, i));
    if ((n->facts & WARP) && (is(&k->code, n->first, "__ballot_sync __any_sync __all_sync")))
        return varies & ~(unsigned)BY_LANE;
    return (varies & BY_LANE) && same_in_warp(k, n) ? varies & ~(unsigned)BY_LANE : varies;
}

/* How the choice may differ that `outer` makes about its child `n`. */
static unsigned choice_varies(const kernel *k, const node *outer, const node *n) {
    if (among(outer->op, "&& || ?"))
        return n == child(outer, 0) ? 0 : value_varies(k, child(outer, 0));
    if (outer->body == NULL || n == outer->init || (n == outer->condition && !is_loop(outer)))
        return 0;
    return (outer->condition != NULL ? value_varies(k, outer->condition) : 0) |
           (outer->masked ? BY_COPY : 0U);
}

/* How it may differ whether a jump to `outer` has gone past `n`. */
static unsigned skips_varies(const kernel *k, const node *outer, const node *n,
                             bool only_continues) {
    unsigned varies = 0;
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        if (jump->target != outer || outer == k->body) continue;
        const bool goes_on = jump->kind == CXCursor_ContinueStmt;
        /* An inner loop may bring `n` round again after the jump. */
        bool passes = jump->first < n->first;
        for (const node *p = n; p != outer; p = p->parent) passes |= is_loop(p) && inside(jump, p);
        if (goes_on ? passes && inside(n, outer->body)
                    : !only_continues && (passes || is_loop(outer) || outer->reach))
            varies |= jump->varies;
    }
    return varies;
}

unsigned control_varies(const kernel *k, const node *n, const node *scope) {
    unsigned varies = 0;
    for (const node *at = n; at != scope && at->parent != NULL; at = at->parent) {
        const node *outer = at->parent;
        if (at == outer->init) continue;
        if (outer != scope) varies |= choice_varies(k, outer, at);
        varies |= skips_varies(k, outer, n, outer == scope);
    }
    return varies;
}

static bool mark(unsigned *marks, unsigned more) {
    const bool changed = (more & ~*marks) != 0;
    *marks |= more;
    return changed;
}

static bool raise_flag(bool *flag, bool now) {
    const bool changed = now && !*flag;
    *flag |= now;
    return changed;
}

static unsigned step_varies(node *n) {
    const node *step = step_of(n);
    return step != NULL && step->each ? BY_COPY : 0;
}

static bool follow_variable(const kernel *k, variable *v) {
    if (v->in_memory) return false;
    unsigned varies = v->escapes ? ANYHOW : 0;
    bool changed = false;
    if (v->reference && v->declaration != NULL) varies |= BY_COPY;
    if (v->declaration != NULL) {
        const node *init = initializer_of(k, v);
        if (!(v->declaration->holds & VOTE)) varies |= step_varies(v->declaration);
        if (init != NULL) varies |= value_varies(k, v->declaration);
        if (v->declaration->kind == CXCursor_ParmDecl ||
            v->declaration->parent->kind == CXCursor_CXXForRangeStmt)
            varies |= ANYHOW;
        changed = mark(&v->declaration->varies, varies);
    }
    for (int i = 0; i < v->uses.count; i++) {
        node *writer = v->uses.items[i].writer;
        if (writer == NULL) continue;
        changed |= mark(&writer->varies, value_varies(k, writer));
        varies |= writer->varies | control_varies(k, writer, v->scope) | step_varies(writer);
    }
    return mark(&v->varies, varies) | changed;
}

static bool follow_jump(const kernel *k, node *jump) {
    node *target = jump->target;
    unsigned varies = control_varies(k, jump, target) | step_varies(jump);
    if (!target->spread) return mark(&jump->varies, varies);
    if (target != k->body) {
        const bool ragged = (varies & (BY_THREAD | UNSURE)) && (target->holds & BARRIER);
        if (target->masked || ragged) varies |= BY_COPY;
    }
    jump->masked = varies & BY_COPY;
    return mark(&jump->varies, varies) |
           raise_flag(&target->masked, jump->masked && target != k->body);
}

static bool has_copies_below(const kernel *k, const node *n) {
    if (n->masked ||
        (n->kind == CXCursor_VarDecl && n->variable && (n->variable->varies & BY_COPY)))
        return true;
    for (int i = 0; i < n->children.count; i++)
        if (has_copies_below(k, child(n, i))) return true;
    return false;
}

/* Merged blocks wait at a barrier even in a thread with no active copy, whose index may be out of
   range for what the step reads. */
static bool may_fault(const kernel *k, const node *step) {
    if (!k->job->request->blocks || !(step->holds & (LOAD | DIVIDES | LOOP))) return false;
    for (const node *n = step->parent; n != NULL; n = n->parent)
        if (n->masked && (n->holds & BARRIER)) return value_varies(k, step) & (BY_THREAD | UNSURE);
    return false;
}

static bool follow_step(const kernel *k, node *step) {
    if (step->holds & BARRIER) return raise_flag(&step->each, step->holds & VOTE);
    if (is_label(step)) return false;
    const node *first = child(step, 0);
    if (step->kind == CXCursor_DeclStmt && first != NULL &&
        (first->kind != CXCursor_VarDecl ||
         (first->variable != NULL && first->variable->in_memory)) &&
        (child(step, step->children.count - 1)->variable == NULL ||
         child(step, step->children.count - 1)->variable->in_memory))
        return false;
    return raise_flag(&step->each, (step->holds & (EFFECT | VOLATILE | DESTRUCTOR)) ||
                                       (value_varies(k, step) & BY_COPY) ||
                                       has_copies_below(k, step) || may_fault(k, step));
}

static bool follow_header(const kernel *k, node *n) {
    const bool ragged = n->condition != NULL && (n->holds & BARRIER) &&
                        (value_varies(k, n->condition) & (BY_THREAD | UNSURE));
    /* Only a loop's header can serve masked and unmasked copies alike. */
    const bool forced = n->condition != NULL && (ragged || (n->masked && !is_loop(n)));
    const bool changed = forced && raise_flag(&n->condition->each, true);
    return changed | raise_flag(&n->masked, (n->condition != NULL && n->condition->each) ||
                                                (n->step != NULL && n->step->each));
}

void follow_flow(kernel *k) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < k->variables.count; i++)
            changed |= follow_variable(k, k->variables.items[i]);
        for (int i = 0; i < k->jumps.count; i++) changed |= follow_jump(k, k->jumps.items[i]);
        for (int i = 0; i < k->nodes.count; i++) {
            node *n = k->nodes.items[i];
            if (is_step(n)) changed |= follow_step(k, n);
            if (n->spread && n->body != NULL) changed |= follow_header(k, n);
        }
    }
}
