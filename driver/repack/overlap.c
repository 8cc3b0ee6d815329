/* Speed. One copy after another waits for memory F times, since the compiler may not move a load
   over an earlier store. Threads may interleave in any way between barriers, so the copies can
   instead all load before any computes, and go through a loop side by side. */
#include "repack/plan.h"
#include "repack/rewrite.h"

#include <string.h>

enum { LOADS_IN_FLIGHT = 64 }; /* for a thread; each takes a register */

/* The pointer through which `n` reaches global memory, or NULL. */
static const variable *global_pointer(const kernel *k, node *n) {
    bool through = false;
    for (n = bare(n); n->kind != CXCursor_DeclRefExpr; n = bare(child(n, 0))) {
        const bool element =
            n->kind == CXCursor_ArraySubscriptExpr || n->kind == CXCursor_MemberRefExpr;
        if (child(n, 0) == NULL || !(element || (same(n->op, "*") && n->children.count == 1)))
            return NULL;
        through |= n->facts & LOAD;
    }
    const variable *v = n->variable;
    if (!through || v == NULL || v->in_memory || type_of(v->cursor).kind == CXType_Record)
        return NULL;
    const node *init = initializer_of(k, v);
    for (int at = init != NULL ? init->first : 0; init != NULL && at < init->end; at++)
        if (k->named[at] != NULL && k->named[at]->declaration == NULL && !(init->holds & SHARED) &&
            type_of(k->named[at]->cursor).kind == CXType_Pointer)
            return v;
    return v->declaration == NULL ? v : NULL;
}

static bool stores_globally(const kernel *k, const node *n) {
    if (is_assignment(n) && global_pointer(k, child(n, 0)) != NULL) return true;
    for (int i = 0; i < n->children.count; i++)
        if (stores_globally(k, child(n, i))) return true;
    return (n->facts & ATOMIC) != 0;
}

static bool loads_globally(const kernel *k, node *n) {
    if (global_pointer(k, n) != NULL || (n->kind == CXCursor_CallExpr && n->facts == LOAD))
        return true;
    for (int i = same(n->op, "="); i < n->children.count; i++)
        if (loads_globally(k, child(n, i))) return true;
    return false;
}

/* Does a store follow in the block, from statement `first` on and before any barrier? */
static bool store_follows(const kernel *k, const node *block, int first) {
    for (int i = first; i < block->children.count && !(child(block, i)->holds & BARRIER); i++)
        if (stores_globally(k, child(block, i))) return true;
    return false;
}

static bool declares_array(const node *n) {
    for (int i = 0; i < n->children.count; i++)
        if (declares_array(child(n, i))) return true;
    return n->kind == CXCursor_VarDecl && n->variable != NULL && !n->variable->in_memory &&
           is_array_type(type_of(n->cursor));
}

/* Spread, it would let some threads jump to a barrier and others not. */
static bool jumps_among_barriers(const kernel *k, const node *n) {
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        if (inside(jump, n) && jump->target != k->body && (jump->target->holds & BARRIER))
            return true;
    }
    return false;
}

static bool may_spread(const kernel *k, const node *n) {
    return !(n->holds & (BARRIER | WARP | VOLATILE | DESTRUCTOR)) && !n->reach &&
           !declares_array(n) && !jumps_among_barriers(k, n);
}

/* Is it a block, or a bounds check that nearly all threads pass? Others would pay for a mask. */
static bool is_open(const kernel *k, const node *n) {
    if (!may_spread(k, n)) return false;
    if (n->kind == CXCursor_CompoundStmt) return true;
    return n->kind == CXCursor_IfStmt && n->otherwise == NULL && n->init == NULL &&
           k->code.items[n->first].shown == NULL && clang_isExpression(n->condition->kind) &&
           !(n->condition->holds & LOAD) &&
           find(&k->code, n->condition->first, n->condition->end, "== ||") == n->condition->end;
}

/* Can all that lies between `n` and a barrier's block, or the kernel's, be spread? */
static bool is_reachable(const kernel *k, const node *n) {
    while (n != k->body && !n->spread && !(n->holds & BARRIER)) {
        if (!is_open(k, n)) return false;
        n = n->parent;
    }
    return !in_lambda(n);
}

static void spread_up(kernel *k, node *n) {
    for (; !n->spread; n = n->parent) n->spread = true;
    k->job->used_speed = true;
}

static void fence_loads(kernel *k, node *block) {
    bool loaded = false;
    for (int i = 0; i < block->children.count; i++) {
        node *n = child(block, i);
        const bool loads =
            n->kind == CXCursor_DeclStmt && !(n->holds & EFFECT) && loads_globally(k, n);
        if (loaded && !loads && store_follows(k, block, i)) {
            n->fence = true;
            spread_up(k, block);
        }
        loaded = loads;
    }
}

static bool is_worth_spreading(const kernel *k, const node *loop, const nodes *excluded) {
    for (int i = 0; i < excluded->count; i++)
        if (excluded->items[i] == loop) return false;
    return loop->kind == CXCursor_ForStmt && (loop->holds & LOAD) && loop->condition != NULL &&
           may_spread(k, loop) && clang_isExpression(loop->condition->kind) &&
           (loop->init == NULL || loop->init->kind != CXCursor_DeclStmt ||
            loop->init->children.count == 1) &&
           is_reachable(k, loop->parent);
}

void spread_for_speed(kernel *k, const nodes *excluded) {
    for (int i = 0; k->job->for_speed && i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (is_worth_spreading(k, n, excluded)) spread_up(k, n);
        if (n->kind == CXCursor_CompoundStmt && is_reachable(k, n)) fence_loads(k, n);
    }
}

/* Loads that move in front of one statement. */
typedef struct {
    rewrite *rewrite;
    const node *anchor;
    tokens declarations;
    words loads, names;
} gathering;

/* Has the variable the same value before `anchor` as at `load`? */
static bool is_settled(const variable *v, const node *anchor, const node *load) {
    for (int i = 0; i < v->uses.count; i++) {
        const node *writer = v->uses.items[i].writer;
        if (writer != NULL && writer->first >= anchor->first && writer->end <= load->first)
            return false;
    }
    return v->at < anchor->first && !v->escapes && !v->reference;
}

/* A type that a macro may have chosen has to be written as that macro. NULL if it cannot be. */
static const char *loaded_type(kernel *k, node *load, const variable *pointer) {
    const char *name = type_name(k, load);
    const int first = token_at(k, extent_of(pointer->cursor).first);
    bool doubtful = false;
    for (int i = 0; name != NULL && i < k->source->macros.count; i++) {
        const macro *m = &k->source->macros.items[i];
        if (!is(&m->body, 0, text_part(k->job, name, strcspn(name, " ")))) continue;
        if (load->kind != CXCursor_MemberRefExpr && m->body.count == 1 &&
            same(m->body.items[0].text, name) &&
            find(&k->code, first, pointer->at, m->name) < pointer->at)
            return m->name;
        doubtful |= !m->takes_arguments;
    }
    return doubtful ? NULL : name;
}

/* The name that now stands for the load; NULL if it has to stay. */
static const char *gathered(gathering *g, node *load) {
    kernel *k = g->rewrite->kernel;
    const variable *pointer = global_pointer(k, load);
    const CXType type = type_of(load->cursor);
    const bool small = type.kind == CXType_Record ? in_prelude(clang_getTypeDeclaration(type))
                                                  : !is_array_type(type);
    const char *type_text = pointer != NULL && small ? loaded_type(k, load, pointer) : NULL;
    if (type_text == NULL || clang_Cursor_isBitField(clang_getCursorReferenced(bare(load)->cursor)))
        return NULL;
    for (int at = load->first; at < load->end; at++)
        if (k->named[at] != NULL && !is_settled(k->named[at], g->anchor, load)) return NULL;
    const char *text = spelled(k->job, &k->code, load->first, load->end);
    for (int i = 0; i < g->loads.count; i++)
        if (same(g->loads.items[i], text)) return g->names.items[i];
    if ((unsigned)g->loads.count >= LOADS_IN_FLIGHT / k->job->request->factor) return NULL;
    const bool member = load->kind == CXCursor_MemberRefExpr;
    const char *name = fresh_name(k, text_of(k->job, "%s_%s", pointer->name,
                                             member ? text_at(&k->code, load->end - 1) : "value"));
    PUSH(k->job, g->loads, text);
    PUSH(k->job, g->names, name);
    put(k->job, &g->declarations, "\n%s %s =", type_text, name);
    put_node(g->rewrite, &g->declarations, load, GAP_SPACE);
    put(k->job, &g->declarations, ";");
    return name;
}

/* Only where the value, and not the place, is sure to be used whenever the statement runs. */
static void gather_operands(gathering *g, node *n) {
    const bool chooses = among(n->op, "&& || ?");
    const bool arithmetic =
        n->kind == CXCursor_BinaryOperator || n->kind == CXCursor_ParenExpr || chooses ||
        (n->kind == CXCursor_UnaryOperator && among(n->op, "- ! ~")) ||
        (n->kind == CXCursor_CStyleCastExpr && type_of(n->cursor).kind <= CXType_LastBuiltin &&
         !is(&g->rewrite->kernel->code, child(n, n->children.count - 1)->first - 2, "&")) ||
        (n->kind == CXCursor_CallExpr && !(n->facts & (EFFECT | LOAD)));
    const char *name = arithmetic ? NULL : gathered(g, n);
    if (name != NULL) put(g->rewrite->job, replace(g->rewrite, n->first, n->end), "%s", name);
    for (int i = 0; arithmetic && i < (chooses ? 1 : n->children.count); i++)
        gather_operands(g, child(n, i));
}

/* `y[i] += x` becomes `y[i] = y_value + (x)`. */
static void gather_update(gathering *g, node *update) {
    node *target = child(update, 0), *value = child(update, 1);
    const char *name =
        among(update->op, "+= -= *= /=") && type_of(target->cursor).kind != CXType_Record
            ? gathered(g, target)
            : NULL;
    if (name == NULL) return;
    put(g->rewrite->job, replace(g->rewrite, target->end, value->first), "= %s %c (", name,
        update->op[0]);
    put(g->rewrite->job, replace(g->rewrite, value->end, value->end), ")");
    g->rewrite->kernel->code.items[value->first].gap = GAP_NONE;
}

/* Gathers from a declaration or an assignment. Returns whether later statements may join. */
static bool gather_statement(gathering *g, node *n) {
    const kernel *k = g->rewrite->kernel;
    const variable *v =
        n->kind == CXCursor_DeclStmt && n->children.count == 1 ? child(n, 0)->variable : NULL;
    node *value = v != NULL ? initializer_of(k, v) : is_assignment(n) ? child(n, 1) : NULL;
    if (value == NULL) return v != NULL;
    if ((n->holds & (VOLATILE | BARRIER)) || (v != NULL && (v->reference || v->in_memory)))
        return false;
    for (int i = 0; i < n->children.count; i++)
        if ((child(n, i)->holds & EFFECT) || changes_variables(child(n, i))) return false;
    if (v == NULL || global_pointer(k, value) == NULL) gather_operands(g, value);
    if (v == NULL) gather_update(g, n);
    return v != NULL ||
           (!(n->facts & EFFECT) && k->named[n->first] != NULL && !k->named[n->first]->escapes);
}

static void name_loads_in(rewrite *r, node *body) {
    const kernel *k = r->kernel;
    const bool braced = body->kind == CXCursor_CompoundStmt;
    const int count = braced ? body->children.count : 1;
    for (int i = 0; i < count; i++) {
        node *anchor = braced ? child(body, i) : body;
        if (!(anchor->kind == CXCursor_DeclStmt || is_assignment(anchor)) ||
            !loads_globally(k, anchor) ||
            !(braced ? store_follows(k, body, i) : stores_globally(k, body)))
            continue;
        gathering g = {r, anchor};
        while (gather_statement(&g, braced ? child(body, i) : body) && i + 1 < count) i++;
        if (g.loads.count == 0) continue;
        tokens *out = replace(r, anchor->first, anchor->first);
        if (!braced) put(r->job, out, " {");
        put_range(r->job, out, &g.declarations, 0, g.declarations.count, GAP_KEPT);
        token *first = &r->kernel->code.items[anchor->first];
        out->items[!braced].above = first->above;
        first->above = NULL;
        first->gap = GAP_LINE;
        if (!braced) put(r->job, replace(r, anchor->end, anchor->end), "\n}");
        r->job->used_speed = true;
    }
}

void name_loads(rewrite *r) {
    const kernel *k = r->kernel;
    for (int i = 0; r->job->for_speed && i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        const bool alone = i > 0 && n == n->parent->body && is_assignment(n);
        const bool labelled = i > 0 && (n->reach || n->parent->kind == CXCursor_SwitchStmt);
        if ((alone || (n->kind == CXCursor_CompoundStmt && !labelled)) &&
            is_reachable(k, alone ? n->parent : n) && k->code.items[n->first].shown == NULL)
            name_loads_in(r, n);
    }
}
