/* What merging would break. Each check refuses with the place and the reason. */
#include "repack/plan.h"

#include <stdlib.h>

enum { WARP_SIZE = 32, STATIC_SHARED_BYTES = 48 * 1024 };

static const char *quoted(const kernel *k, const node *n) {
    const int open = find_outside(&k->code, n->first + 1, n->end, "(");
    return spelled(k->job, &k->code, n->first, n->kind == CXCursor_CallExpr ? open : n->end);
}

static void check_facts(const kernel *k, node *n) {
    static const struct {
        unsigned fact;
        const char *reason;
    } table[] = {
        {LOCKSTEP, "depends on which lanes of a warp run together, and merging changes that"},
        {GROUP, "uses a cooperative group other than the thread block or a tile of fixed size"},
        {UNKNOWN, "may reach code that cannot be repacked: a function without a definition here, a "
                  "virtual one, or one that is chosen later and uses thread indices or barriers"},
        {INLINE | QUERY, "runs a constructor, destructor or member that merging would change"},
    };
    const place at = place_of_node(k, n);
    for (size_t i = 0; i < CTAS_COUNT_OF(table); i++)
        if (n->facts & table[i].fact) refuse(k->job, at, "%s %s", quoted(k, n), table[i].reason);
    if (n->facts & ASSEMBLY)
        refuse(
            k->job, at,
            "this inline asm is more than arithmetic, loads and stores, so merging may break it");
    const node *statement = n->facts & CARVES ? statement_of(n) : NULL;
    if (statement != NULL &&
        find(&k->code, statement->first, statement->end, "ctas_copy") == statement->end &&
        !(statement->kind == CXCursor_DeclStmt &&
          find(&k->code, statement->first, statement->end, "= ( {") == statement->end))
        refuse(k->job, at,
               "%s gives dynamic shared memory, which merged blocks must divide; store it in a "
               "pointer variable first",
               quoted(k, n));
}

static void check_shape(const kernel *k, node *n) {
    const place at = place_of_node(k, n);
    if (is_step(n) && (n->holds & BARRIER) && (!is_statement(n) || barrier_in(k, n) == NULL))
        refuse(k->job, at,
               "a barrier inside a lambda or this kind of statement cannot be repacked");
    if (n->kind == CXCursor_DeclStmt && k->code.items[n->parent->first].shown != NULL)
        refuse(k->job, at,
               "this declaration is under #if"); /* repack.c then tries the active branch */
    if (n->spread && n->kind == CXCursor_CXXForRangeStmt)
        refuse(k->job, at, "a barrier inside a range-based for cannot be repacked");
    if (n->spread && ((n->condition != NULL && n->condition->kind == CXCursor_VarDecl) ||
                      (n->init != NULL && !is_loop(n))))
        refuse(k->job, at, "declare the variable before this statement, which holds a barrier");
    if (n->spread && n->reach) {
        const node *last = child(n, n->children.count - 1);
        for (int i = 0; i < k->jumps.count; i++)
            if (k->jumps.items[i]->target == n &&
                (last->kind != CXCursor_LabelStmt ||
                 !is(&k->code, k->jumps.items[i]->first + 1, text_at(&k->code, last->first))))
                refuse(k->job, place_of_node(k, k->jumps.items[i]),
                       "a goto that goes back over a barrier cannot be repacked; write a loop");
    }
    if (n->kind != CXCursor_CaseStmt && n->kind != CXCursor_DefaultStmt) return;
    const node *owner = n->parent;
    while (owner->kind != CXCursor_SwitchStmt) owner = owner->parent;
    if (owner->spread && n->parent != owner->body)
        refuse(k->job, at,
               "this label is inside another statement of a switch that holds a barrier");
}

/* Can a thread that has finished `n` reach a barrier before it leaves `outer`? */
static bool barrier_follows(const node *n, const node *outer) {
    for (; n != outer; n = n->parent) {
        const node *p = n->parent;
        if (p != outer && is_loop(p) && (p->holds & BARRIER)) return true;
        for (int i = 0; p->kind == CXCursor_CompoundStmt && i < p->children.count; i++) {
            const node *later = child(p, i);
            if (later->first < n->end) continue;
            if (later->holds & BARRIER) return true;
            if (later->kind == CXCursor_ReturnStmt) return false;
            if (later->kind == CXCursor_BreakStmt && later->target->body == p &&
                !is_loop(later->target))
                break;
        }
    }
    return false;
}

/* CUDA wants all of a block's threads at the same barrier. Those that skip it and then end without
   another count as returned, on the GPU and here. */
static void check_agreement(const kernel *k, const node *n) {
    const node *skipped = n->target != NULL ? n->target : n;
    if (!(skipped->holds & BARRIER) || skipped == k->body || k->job->request->assume_uniform)
        return;
    bool meets_another = barrier_follows(skipped, k->body);
    if (n->target != NULL) {
        const bool leaves_loop = is_loop(skipped) && n->kind == CXCursor_BreakStmt;
        if (!(n->varies & BY_THREAD) ||
            !(leaves_loop || barrier_follows(step_of((node *)n), skipped)))
            return;
        meets_another |= n->kind == CXCursor_ContinueStmt;
    } else {
        if (n->condition == NULL || !(value_varies(k, n->condition) & BY_THREAD)) return;
        meets_another |= n->kind == CXCursor_SwitchStmt ||
                         (n->otherwise != NULL && (n->body->holds & n->otherwise->holds & BARRIER));
    }
    if (meets_another)
        refuse(k->job, place_of_node(k, n),
               "this `%s` depends on threadIdx, so threads may wait at different barriers; if they "
               "always agree, pass --assume-uniform",
               text_at(&k->code, n->first));
}

/* Merged threads keep their warps and lanes only if each copy is whole warps. */
static void need_whole_warps(kernel *k, const node *n, const char *what) {
    const ctas_repack_request *request = k->job->request;
    if (request->blocks || request->factor == 1) return;
    if (request->block_x == 0)
        refuse(k->job, place_of_node(k, n),
               "%s, and merging threads may split the warp; use --blocks, or give --block-x a "
               "multiple of %u",
               what, WARP_SIZE * request->factor);
    if (request->block_x % (WARP_SIZE * request->factor) != 0)
        refuse(k->job, place_of_node(k, n), "%s, but %u threads merged by %u are not whole warps",
               what, request->block_x, request->factor);
    k->needs_warps = true;
}

/* A mask from a ballot names just the lanes that come. */
static bool has_exact_mask(const kernel *k, const node *call) {
    const node *first = bare(child(call, 1));
    const variable *v = first != NULL ? first->variable : NULL;
    const node *init = v != NULL && !v->written && !v->escapes ? initializer_of(k, v) : NULL;
    return init != NULL && init->kind == CXCursor_CallExpr &&
           is(&k->code, init->first, "__ballot_sync");
}

/* A warp intrinsic does not wait for lanes that have ended. Merged, they would not have ended: they
   would be in the next copy, and meet the others from there. */
static void check_warp(kernel *k, const node *n) {
    if (n->facts & TILE && !k->job->request->blocks &&
        starts_with(text_at(&k->code, n->end - 3), "meta_group"))
        refuse(k->job, place_of_node(k, n),
               "%s counts the block's tiles, which merging threads changes", quoted(k, n));
    need_whole_warps(k, n, text_of(k->job, "%s works on a warp", quoted(k, n)));
    if (!(n->facts & WARP)) return;
    bool partial = !has_exact_mask(k, n) && (control_varies(k, n, k->body) & BY_LANE);
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        bool before = jump->first < n->first;
        for (const node *p = n; p != NULL; p = p->parent) before |= is_loop(p) && inside(jump, p);
        partial |= jump->target == k->body && jump->masked && before && (jump->varies & BY_LANE);
    }
    if (partial || in_lambda(n))
        refuse(k->job, place_of_node(k, n),
               "only some lanes of a warp may reach %s, and merged they would meet lanes of "
               "another copy",
               quoted(k, n));
}

static bool is_stored(const node *n) {
    while (n->parent->kind == CXCursor_ParenExpr) n = n->parent;
    return is_assignment(n->parent) && child(n->parent, 0) == n;
}

static bool barrier_within(const kernel *k, int first, int end) {
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if ((n->facts & BARRIER) && n->first >= first && n->first < end) return true;
    }
    return false;
}

static bool barrier_between(const kernel *k, const node *a, const node *b) {
    if (a->first > b->first) return barrier_between(k, b, a);
    for (const node *loop = a; loop != NULL; loop = loop->parent)
        if (is_loop(loop) && inside(b, loop) && !barrier_within(k, loop->first, a->first) &&
            !barrier_within(k, b->first, loop->end))
            return false;
    return barrier_within(k, a->first, b->first);
}

/* Are both the same element, which no other thread has to write? */
static bool same_element(const kernel *k, const node *store, const node *load) {
    bool private = false;
    for (int at = store->first; at < store->end; at++) {
        const variable *v = k->named[at];
        private |= is(&k->code, at, "threadIdx") || (v != NULL && (v->varies & BY_THREAD));
        for (int i = 0; v != NULL && i < v->uses.count; i++)
            if (!v->in_memory && v->uses.items[i].writer != NULL &&
                v->uses.items[i].writer->first > store->first)
                return false;
    }
    return private && store->first < load->first && same(quoted(k, store), quoted(k, load));
}

/* A volatile store and load with no barrier between them count on a warp's lanes being in step. */
static void check_volatile(kernel *k, const node *store) {
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if ((n->facts & VOLATILE) && !(is_stored(n) && same(n->parent->op, "=")) && n != store &&
            !barrier_between(k, store, n) && !same_element(k, store, n))
            need_whole_warps(k, store,
                             "this volatile store relies on a warp's lanes running in step");
    }
}

static bool moves_in(const kernel *k, const node *n, const node *loop) {
    for (int at = n->first; at < n->end; at++) {
        const variable *v = k->named[at];
        if (v == NULL || v->in_memory) continue;
        const node *init = v->at > loop->first && v->at < n->first ? initializer_of(k, v) : NULL;
        if (is_written_in(v, loop) ||
            (init != NULL && init->end <= n->first && moves_in(k, init, loop)))
            return true;
    }
    return false;
}

/* Does it ask the same question in every pass, until another thread changes the answer? */
static bool polls(const kernel *k, const node *n, const node *loop) {
    if (!(n->facts & (ATOMIC | VOLATILE))) return false;
    if (n->kind != CXCursor_CallExpr)
        return !(is_stored(n) && same(n->parent->op, "=")) && !moves_in(k, n, loop);
    long long amount = 0;
    const char *name = text_at(&k->code, n->first);
    if (among(name, "atomicAdd atomicSub atomicInc") && child(n, 2) != NULL &&
        (!constant_value(child(n, 2)->cursor, &amount) || amount != 0))
        return false; /* takes the next piece of work */
    /* Another address, or the last answer as the next guess, makes progress without waiting. */
    return child(n, 1) == NULL || !(moves_in(k, child(n, 1), loop) ||
                                    (starts_with(name, "atomicCAS") && child(n, 2) != NULL &&
                                     moves_in(k, child(n, 2), loop)));
}

/* Does the value of `n` come from polling in `loop`? `depth` bounds the chain of variables. */
static bool is_polled(const kernel *k, const node *n, const node *loop, int depth) {
    if (polls(k, n, loop) && !((loop->holds & BARRIER) && (n->holds & SHARED))) return true;
    for (int i = 0; i < n->children.count; i++)
        if (is_polled(k, child(n, i), loop, depth)) return true;
    const variable *v = n->kind == CXCursor_DeclRefExpr ? n->variable : NULL;
    for (int i = -1; v != NULL && !v->in_memory && depth > 0 && i < v->uses.count; i++) {
        const node *origin = i < 0 ? v->declaration : v->uses.items[i].writer;
        if (origin == NULL || !inside(origin, loop) || inside(n, origin)) continue;
        if (is_polled(k, origin, loop, depth - 1)) return true;
        for (const node *p = origin; p != loop; p = p->parent)
            if (p->condition != NULL && is_polled(k, p->condition, loop, depth - 1)) return true;
    }
    return false;
}

static void check_waiting(const kernel *k, const node *loop) {
    enum { DEPTH = 4 };
    bool waits = loop->condition != NULL && is_polled(k, loop->condition, loop, DEPTH);
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        if (!inside(jump, loop) || !inside(loop, jump->target)) continue;
        for (const node *p = jump; p != loop; p = p->parent)
            waits |= p->condition != NULL && is_polled(k, p->condition, loop, DEPTH);
    }
    if (waits)
        refuse(k->job, place_of_node(k, loop),
               "this loop waits for another thread, which after merging may be the same thread");
}

static void check_variable(const kernel *k, const variable *v) {
    const place at = place_at(&k->code, v->at);
    if (v->declaration == NULL || v->in_memory || !v->wide) return;
    const node *statement = v->declaration->parent;
    if (!is_step(statement) || (statement->children.count > 1 && (v->varies & BY_COPY)))
        refuse(k->job, at,
               "%s lives across a barrier; declare it in a statement of its own, before any goto",
               v->name);
    if (v->declaration->holds & DESTRUCTOR)
        refuse(
            k->job, at,
            "%s lives across a barrier, and its type has a destructor or cannot be copied plainly",
            v->name);
    for (int i = 0; is_copied(k, v) && i < v->uses.count; i++) {
        const int name = v->uses.items[i].node->first;
        if (is(&k->code, name - 2, "decltype") && is(&k->code, name + 1, ")"))
            refuse(k->job, place_at(&k->code, name),
                   "%s becomes an array; write its type in place of decltype", v->name);
    }
}

static void check_shared_memory(const kernel *k) {
    long long total = 0;
    for (int i = 0; i < k->variables.count; i++) {
        const variable *v = k->variables.items[i];
        if (!v->in_memory || !is_copied(k, v)) continue;
        const long long size = clang_Type_getSizeOf(type_of(v->cursor));
        const node *statement = v->declaration->parent;
        const int attribute =
            find(&k->code, statement->first, statement->end, "__align__ alignas aligned");
        long long alignment =
            attribute < statement->end ? strtoll(text_at(&k->code, attribute + 2), NULL, 0) : 1;
        if (alignment <= 0) alignment = 16;
        if (size > 0 && size % alignment != 0)
            refuse(k->job, place_at(&k->code, v->at),
                   "copies of %s would lose its alignment; pad it to a multiple of %lld bytes",
                   v->name, alignment);
        total += size > 0 ? size * k->job->request->factor : 0;
        if (total > STATIC_SHARED_BYTES)
            refuse(k->job, place_at(&k->code, v->at),
                   "with %s, %u blocks need %lld bytes of static shared memory, and CUDA allows %d",
                   v->name, k->job->request->factor, total, STATIC_SHARED_BYTES);
    }
}

/* A template's type may turn out to be a class whose operators run without a call in the text. */
static void check_operators(const kernel *k) {
    if (find(&k->code, 0, k->body->first, "typename class") == k->body->first) return;
    for (int i = 0; i < k->program.functions.count; i++) {
        const CXCursor f = k->program.functions.items[i];
        const char *name = name_of(k->job, f);
        if (f.kind != CXCursor_Constructor && f.kind != CXCursor_Destructor &&
            (!starts_with(name, "operator") || same(name, "operator()")))
            continue;
        const span part = source_span(k, f);
        if (annotated(k->job, f, "device") &&
            find(&part.file->code, part.first, part.end,
                 "threadIdx blockIdx blockDim gridDim __syncthreads") < part.end)
            refuse(
                k->job, place_at(&part.file->code, part.first),
                "%s uses indices or barriers, and the kernel's template arguments may bring it in",
                name);
    }
}

void check_hazards(kernel *k) {
    check_operators(k);
    const int cluster = find(&k->code, 0, k->body->first, "__cluster_dims__");
    if (cluster < k->body->first && k->job->request->blocks)
        refuse(k->job, place_at(&k->code, cluster), "the blocks of a cluster cannot be merged");
    for (int i = 1; i < k->nodes.count; i++) {
        check_facts(k, k->nodes.items[i]);
        check_shape(k, k->nodes.items[i]);
    }
    for (int i = 1; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if ((is_loop(n) || n->reach) && (n->holds & (ATOMIC | VOLATILE)) &&
            !(n->reach && child(n, n->children.count - 1)->kind == CXCursor_LabelStmt))
            check_waiting(k, n);
        if (n->facts & (WARP | TILE)) check_warp(k, n);
        if ((n->facts & VOLATILE) && is_stored(n)) check_volatile(k, n);
        check_agreement(k, n);
    }
    for (int i = 0; i < k->variables.count; i++) check_variable(k, k->variables.items[i]);
    check_shared_memory(k);
}
