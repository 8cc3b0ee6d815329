/* The rounds of rewriting, and the small rewrites. */
#include "repack/rewrite.h"

enum { MOST_ROUNDS = 100, MOST_TOKENS = 40000 };

tokens *replace(rewrite *r, int first, int end) {
    for (int i = 0; i < r->edits.count; i++)
        if (first < r->edits.items[i]->end && r->edits.items[i]->first < end) return NULL;
    edit *e = NEW(r->job, edit, 1);
    *e = (edit){first, end, {0}};
    PUSH(r->job, r->edits, e);
    return &e->with;
}

tokens *at_top(rewrite *r) {
    return replace(r, r->kernel->body->first + 1, r->kernel->body->first + 1);
}

void put_node(const rewrite *r, tokens *out, const node *n, gap before) {
    put_range(r->job, out, &r->kernel->code, n->first, n->end, before);
}

static void put_edit(const rewrite *r, tokens *out, const edit *e) {
    const tokens *code = &r->kernel->code;
    for (int at = e->first; at < e->end; at++) {
        token lost = {"", PUNCTUATOR, GAP_LINE, .above = code->items[at].above,
                      .beside = code->items[at].beside};
        for (int i = 0; i < e->with.count && (lost.above != NULL || lost.beside != NULL); i++) {
            if (e->with.items[i].above == lost.above) lost.above = NULL;
            if (e->with.items[i].beside == lost.beside) lost.beside = NULL;
        }
        if (lost.above != NULL || lost.beside != NULL) PUSH(r->job, *out, lost);
    }
    const int start = out->count;
    put_range(r->job, out, &e->with, 0, e->with.count,
              e->first < e->end ? code->items[e->first].gap : GAP_KEPT);
    for (int i = start; i < out->count; i++)
        if (out->items[i].place.file == NULL) out->items[i].place = place_at(code, e->first);
}

static tokens edited(const rewrite *r) {
    const tokens *code = &r->kernel->code;
    tokens out = {0};
    for (int at = 0; at < code->count;) {
        const edit *replacement = NULL;
        for (int i = 0; i < r->edits.count; i++) {
            const edit *e = r->edits.items[i];
            if (e->first == at && e->end == at)
                put_edit(r, &out, e);
            else if (e->first == at)
                replacement = e;
        }
        if (replacement != NULL)
            put_edit(r, &out, replacement);
        else
            PUSH(r->job, out, code->items[at]);
        at = replacement != NULL ? replacement->end : at + 1;
    }
    return out;
}

/* cooperative_groups::thread_block answers from the built-in variables. */
static void answer_query(rewrite *r, const node *call) {
    const char *name = text_at(&r->kernel->code, call->end - 3);
    tokens *out = replace(r, call->first, call->end);
    if (out == NULL) return;
    put(r->job, out, "%s",
        same(name, "thread_rank")
            ? "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)"
        : among(name, "size num_threads") ? "(blockDim.x * blockDim.y * blockDim.z)"
        : same(name, "group_index")       ? "dim3(blockIdx)"
        : same(name, "thread_index")      ? "dim3(threadIdx)"
                                          : "blockDim");
}

static bool declares_several(const node *n) {
    for (int i = 0; i < n->children.count; i++)
        if (child(n, i)->variable == NULL) return false;
    return n->kind == CXCursor_DeclStmt && n->children.count > 1;
}

/* Each variable gets a statement, since each may be treated in another way. */
static void split_declaration(rewrite *r, const node *n) {
    const tokens *code = &r->kernel->code;
    tokens *out = replace(r, n->first, n->end);
    if (out == NULL) return;
    int declarator = child(n, 0)->variable->at;
    for (int at = declarator - 1; is(code, at, "* & && ( const volatile __restrict__"); at--)
        if (is(code, at, "* & && (")) declarator = at;
    const int type_end = declarator;
    for (int i = 0; i < n->children.count; i++) {
        const int after_name = declarator_end(code, child(n, i)->variable->at);
        const int comma = find_outside(
            code, child(n, i)->end > after_name ? child(n, i)->end : after_name, n->end - 1, ",");
        if (i == 0)
            put_range(r->job, out, code, n->first, type_end, GAP_KEPT);
        else
            put(r->job, out, "\n%s", spelled(r->job, code, n->first, type_end));
        put_range(r->job, out, code, declarator, comma + 1, i == 0 ? GAP_KEPT : GAP_SPACE);
        out->items[out->count - 1].text = ";";
        declarator = comma + 1;
    }
}

/* The outermost `for (v = ...` around a use of v, or NULL. */
static node *counting_loop(const kernel *k, const variable *v, node *n) {
    node *found = NULL;
    for (; n != NULL; n = n->parent) {
        const node *init = n->kind == CXCursor_ForStmt ? n->init : NULL;
        if (init != NULL && same(init->op, "=") && child(init, 0)->variable == v &&
            find(&k->code, init->first + 1, init->end, v->name) == init->end)
            found = n;
    }
    return found;
}

/* In C, one `int i` often counts several loops. Each gets its own, so that a loop that differs
   among threads does not cost the others a copy for each. */
static void give_loops_counters(rewrite *r, const variable *v) {
    const kernel *k = r->kernel;
    const node *statement = v->declaration != NULL ? v->declaration->parent : NULL;
    if (statement == NULL || v->in_memory || v->escapes || v->uses.count == 0 ||
        !is_statement(statement) || statement->children.count > 1 || statement->end != v->at + 2 ||
        !(v->scope->holds & (BARRIER | LOAD)) || type_of(v->cursor).kind > CXType_LongLong ||
        type_of(v->cursor).kind < CXType_Bool)
        return;
    nodes loops = {0};
    for (int i = 0; i < v->uses.count; i++) {
        node *loop = counting_loop(k, v, v->uses.items[i].node);
        if (loop == NULL) return;
        if (loops.count == 0 || loops.items[loops.count - 1] != loop) PUSH(r->job, loops, loop);
    }
    replace(r, statement->first, statement->end);
    for (int i = 0; i < loops.count; i++)
        put(r->job, replace(r, loops.items[i]->init->first, loops.items[i]->init->first + 1),
            "%s %s", spelled(r->job, &k->code, statement->first, v->at), v->name);
}

static bool is_temporary(node *value) {
    const node *n = bare(value);
    if (n->kind == CXCursor_CallExpr) {
        const CXCursor callee = clang_getCursorReferenced(n->cursor);
        return is_function(callee) &&
               !is_reference_type(clang_getCanonicalType(clang_getCursorResultType(callee)));
    }
    return n->kind == CXCursor_IntegerLiteral || n->kind == CXCursor_FloatingLiteral ||
           (n->holds & INDEX && n->end - n->first <= 3) ||
           (n->kind == CXCursor_BinaryOperator && !among(n->op, "= ,"));
}

/* A reference to a temporary is as good as a variable, which unlike it can be copied. */
static void own_temporary(rewrite *r, const variable *v) {
    node *init = v->reference ? initializer_of(r->kernel, v) : NULL;
    if (init != NULL && is_temporary(init) && is(&r->kernel->code, v->at - 1, "& &&") &&
        find(&r->kernel->code, v->declaration->first, v->at, "auto") == v->at)
        replace(r, v->at - 1, v->at);
}

static void untangle(rewrite *r) {
    const kernel *k = r->kernel;
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if ((n->facts & QUERY) && n->kind == CXCursor_CallExpr) answer_query(r, n);
        if (!declares_several(n)) continue;
        if (n->parent->kind == CXCursor_CompoundStmt)
            split_declaration(r, n);
        else if (n->parent->kind == CXCursor_ForStmt && (n->parent->holds & (BARRIER | INLINE)))
            hoist_init(r, n->parent);
    }
    hoist_calls(r);
}

static void refine(rewrite *r) {
    kernel *k = r->kernel;
    for (int i = 0; i < k->variables.count; i++) {
        give_loops_counters(r, k->variables.items[i]);
        own_temporary(r, k->variables.items[i]);
    }
    if (r->job->request->blocks) divide_shared_memory(r);
}

/* Returns whether the pass changed anything. */
static bool run_round(kernel *k, void (*pass)(rewrite *r)) {
    rewrite r = {k, k->job, {0}};
    pass(&r);
    if (r.edits.count == 0) return false;
    k->code = edited(&r);
    if (k->code.count > MOST_TOKENS)
        refuse(k->job, place_at(&k->code, 0), "the kernel grows too large with its helpers in it");
    reparse(k);
    return true;
}

void simplify(kernel *k) {
    reparse(k);
    for (int rounds = 0; run_round(k, untangle); rounds++)
        if (rounds == MOST_ROUNDS)
            refuse(k->job, place_at(&k->code, 0),
                   "the kernel's helpers call each other without end");
    run_round(k, refine);
    run_round(k, name_loads);
}
