/* Cuts the kernel into regions, and decides how each variable gets from one to the next: as a
   single variable, declared again where it is needed, or as an array with an element for each copy.
 */
#include "repack/plan.h"

enum { LONGEST_RECOMPUTED = 48 }; /* tokens */

bool is_step(const node *n) {
    return !n->spread && n->parent != NULL && n->parent->spread;
}

node *step_of(node *n) {
    while (n != NULL && !is_step(n)) n = n->parent;
    return n;
}

nodes statements_in(job *j, node *body) {
    nodes one = {0};
    if (body->kind == CXCursor_CompoundStmt && body->spread) return body->children;
    PUSH(j, one, body);
    return one;
}

bool is_copied(const kernel *k, const variable *v) {
    if (v->in_memory) return v->shared && !v->dynamic && k->job->request->blocks;
    return v->wide && (v->varies & BY_COPY) && !v->recomputed;
}

static bool has_body(const node *n) {
    return n->body != NULL || n->kind == CXCursor_CompoundStmt;
}

static void spread_for_barriers(kernel *k) {
    for (int i = 0; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        n->masked = n->each = n->fence = false;
        n->varies = 0;
        n->spread = n == k->body || (has_body(n) && (n->holds & BARRIER) && n->parent->spread);
    }
    for (int i = 0; i < k->variables.count; i++) k->variables.items[i]->varies = 0;
}

/* The braces of a spread branch or loop are spread with it. */
static void spread_bodies(kernel *k) {
    for (int i = 1; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        n->spread |=
            n->kind == CXCursor_CompoundStmt && n->parent->body != NULL && n->parent->spread;
    }
}

/* Spreading pays only in a loop that the copies run in step, which only the flow can tell. */
static void spread_and_follow(kernel *k) {
    nodes excluded = {0};
    for (int before = -1; before < excluded.count;) {
        before = excluded.count;
        spread_for_barriers(k);
        spread_for_speed(k, &excluded);
        spread_bodies(k);
        follow_flow(k);
        for (int i = 0; i < k->nodes.count; i++) {
            node *n = k->nodes.items[i];
            if (n->spread && is_loop(n) && !(n->holds & BARRIER) &&
                (n->condition->each || (n->step != NULL && n->step->each)))
                PUSH(k->job, excluded, n);
        }
    }
}

static bool jumps_out(const kernel *k, const node *step) {
    for (int i = 0; i < k->jumps.count; i++)
        if (inside(k->jumps.items[i], step) && k->jumps.items[i]->target->spread) return true;
    return false;
}

/* Does the step set a variable that outlives its region, or declare something other than one? */
static bool is_needed_once(const kernel *k, const node *step) {
    if (step->kind == CXCursor_DeclStmt)
        for (int i = 0; i < step->children.count; i++) {
            const variable *v = child(step, i)->variable;
            if (v == NULL || v->in_memory || v->wide) return true;
        }
    for (int at = step->first; at < step->end; at++) {
        const variable *v = k->named[at];
        for (int i = 0; v != NULL && v->wide && i < v->uses.count; i++)
            if (v->uses.items[i].writer != NULL && inside(v->uses.items[i].writer, step))
                return true;
    }
    return jumps_out(k, step);
}

static void cut_statements(const kernel *k, nodes list) {
    node *open = NULL;
    bool guarded = false; /* a jump in the open region may protect what follows */
    for (int i = 0; i < list.count; i++) {
        node *n = list.items[i];
        if (n->spread || is_label(n) || (n->holds & BARRIER)) {
            n->region = n->holds & VOTE ? n : NULL;
            open = NULL;
            continue;
        }
        n->once = !n->each && is_needed_once(k, n);
        n->early = n->once && n->kind == CXCursor_DeclStmt && !(n->holds & LOAD) &&
                   !changes_variables(n) && !(open != NULL && guarded && (n->holds & DIVIDES));
        if (n->fence || (n->once && !n->early)) open = NULL;
        if (open == NULL) guarded = false;
        if (!n->once && open == NULL) open = n;
        n->region = n->once ? NULL : open;
        guarded |= jumps_out(k, n);
    }
}

static void cut(const kernel *k) {
    for (int i = 0; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (n->spread && n->kind == CXCursor_CompoundStmt) cut_statements(k, n->children);
        if (!is_step(n) || n->parent->kind == CXCursor_CompoundStmt) continue;
        if (is_statement(n)) {
            cut_statements(k, statements_in(k->job, n));
        } else {
            n->once = !n->each;
            n->region = n->each ? n : NULL;
        }
    }
}

static node *region_of(node *n) {
    const node *step = step_of(n);
    return step != NULL ? step->region : NULL;
}

static bool outlives_region(const variable *v) {
    if (v->declaration == NULL) return true;
    node *step = step_of(v->declaration);
    if (step->holds & VOTE) return true;
    if (step->region == NULL) return step == v->declaration->parent;
    for (int i = 0; i < v->uses.count; i++)
        if (region_of(v->uses.items[i].node) != step->region) return true;
    /* Through its address, it may be used up to the end of its scope. */
    if (!v->scope->spread || !(v->escapes || v->pinned || (v->declaration->facts & DESTRUCTOR)))
        return false;
    const node *last =
        v->scope->body != NULL ? v->scope->body : child(v->scope, v->scope->children.count - 1);
    return last->region != step->region;
}

static bool changes_within(const variable *operand, const variable *v) {
    for (int i = 0; i < operand->uses.count; i++) {
        const node *writer = operand->uses.items[i].writer;
        if (writer != NULL && writer->first > v->at && inside(writer, v->scope)) return true;
    }
    return operand->escapes && !operand->in_memory;
}

static bool is_lambda(const kernel *k, const variable *v) {
    const node *init = initializer_of(k, v);
    if (init == NULL) return false;
    const char *head = spelled(k->job, &k->code, init->first, init->first + 3);
    return (starts_with(head, "[&]") || starts_with(head, "[]") || starts_with(head, "[=]")) &&
           find(&k->code, init->first, init->end, "mutable static __shared__") == init->end;
}

static bool can_recompute(const kernel *k, const variable *v) {
    const node *init = initializer_of(k, v);
    if (init == NULL || v->in_memory || v->declaration->parent->children.count != 1 ||
        !is_statement(v->declaration->parent))
        return false;
    for (int i = 0; i < v->uses.count; i++)
        if (v->uses.items[i].access == UNEVALUATED) return false;
    const enum CXTypeKind type = type_of(v->cursor).kind;
    const bool lambda = is_lambda(k, v);
    const bool index_like = (type >= CXType_Bool && type <= CXType_LongLong) ||
                            type == CXType_Pointer || type == CXType_Auto;
    if (lambda && is(&k->code, init->first + 1, "&")) return true;
    if (!lambda &&
        (!index_like || v->written || v->escapes || v->pinned || changes_variables(init) ||
         (init->holds & (LOAD | EFFECT | BARRIER)) || init->end - init->first > LONGEST_RECOMPUTED))
        return false;
    for (int at = init->first; at < init->end; at++) {
        const variable *operand = k->named[at];
        if (operand == NULL || operand->at > v->at) continue;
        if (operand == v || (changes_within(operand, v) && !(operand->in_memory && !lambda)))
            return false;
    }
    return true;
}

static bool widen(variable *v) {
    const bool changed = !v->wide;
    v->wide = true;
    return changed;
}

static bool widen_variables(const kernel *k) {
    bool changed = false;
    for (int i = 0; i < k->variables.count; i++) {
        variable *v = k->variables.items[i];
        if (!v->wide && outlives_region(v)) changed |= widen(v);
        v->recomputed = v->wide && (v->varies & BY_COPY) && can_recompute(k, v);
        for (int at = v->at + 1; v->recomputed && at < v->declaration->end; at++)
            if (k->named[at] != NULL && k->named[at]->at < v->at) changed |= widen(k->named[at]);
    }
    return changed;
}

/* Declarations move to the start of their region, where they must not capture another's name. */
static bool needs_new_name(const kernel *k, const variable *v) {
    if (v->declaration == NULL) return is_copied(k, v);
    if (!v->scope->spread || (v->dynamic && !v->wide)) return false;
    for (int at = 0; at < v->at; at++) {
        const variable *other = k->named[at];
        if (other == v || *k->code.items[at].text != *v->name ||
            !same(k->code.items[at].text, v->name) || !is_plain_word(&k->code, at))
            continue;
        if (other == NULL ? at > v->scope->first
                          : other->at < v->at && inside(v->declaration, other->scope))
            return true;
    }
    /* A recomputed variable takes the names in its initializer along into inner scopes. */
    for (int i = 0; i < k->variables.count; i++) {
        const variable *moved = k->variables.items[i];
        if (!moved->recomputed || moved->at >= v->at || !inside(v->declaration, moved->scope))
            continue;
        for (int at = moved->declaration->first; at < moved->declaration->end; at++)
            if (is_plain_word(&k->code, at) && is(&k->code, at, v->name)) return true;
    }
    return false;
}

void plan(kernel *k) {
    spread_and_follow(k);
    do cut(k);
    while (widen_variables(k));
    for (int i = 0; i < k->variables.count; i++) {
        variable *v = k->variables.items[i];
        if (needs_new_name(k, v))
            v->new_name =
                fresh_name(k, v->declaration ? v->name : text_of(k->job, "%s_own", v->name));
    }
}
