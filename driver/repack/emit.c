/* Writes the kernel's structure. A branch or loop on which the copies agree stays as it is, around
   loops over the copies. One on which they may not gets a mask. */
#include "repack/emit.h"

static void put_statements(emitter *e, nodes list, int first);

static nodes only(job *j, node *n) {
    nodes list = {0};
    PUSH(j, list, n);
    return list;
}

static const char *joined_flags(const emitter *e, const char *name, const char *op) {
    words flags = {0};
    for (unsigned i = 0; i < e->factor; i++)
        PUSH(e->job, flags,
             text_of(e->job, "%s%s[%u]",
                     i == 0       ? ""
                     : i % 4 == 0 ? "\n"
                                  : " ",
                     name, i));
    return text_joined(e->job, &flags, op);
}

/* May a block's threads disagree on the flags? */
static bool is_ragged(const kernel *k, const mask *m) {
    unsigned varies = 0;
    for (const node *n = m->owner; n != NULL; n = n->parent)
        if (n->condition != NULL) varies |= value_varies(k, n->condition);
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        if (jump->masked && inside(m->owner, jump->target) && !survives(m, jump))
            varies |= jump->varies;
    }
    return varies & (BY_THREAD | UNSURE);
}

/* "(whether any copy is active)". Around a barrier, a block's threads must all get the same answer:
   one may have left the only merged block in which the others still wait. */
static const char *any_active(const emitter *e, const mask *m, bool around_barrier) {
    const bool vote = around_barrier && e->job->request->blocks && is_ragged(e->kernel, m);
    return text_of(e->job, vote ? "(__syncthreads_or(%s))" : "(%s)",
                   joined_flags(e, m->name, " ||"));
}

static const char *new_flags(emitter *e, const char *wish, bool set) {
    const char *name = fresh_name(e->kernel, wish);
    words values = {0};
    for (unsigned i = 0; set && i < e->factor; i++) PUSH(e->job, values, "true");
    put(e->job, &e->out, "\nbool %s[%u] = {%s};", name, e->factor,
        text_joined(e->job, &values, ", "));
    return name;
}

/* A mask of the copies that are active now. */
static mask inherited_mask(emitter *e, const char *wish, const node *owner) {
    if (e->mask == NULL) return (mask){new_flags(e, wish, true), owner, false, NULL};
    const char *name = fresh_name(e->kernel, wish);
    put(e->job, &e->out, "\nbool %s[%u] = {%s};", name, e->factor,
        joined_flags(e, e->mask->name, ","));
    return (mask){name, owner, false, e->mask};
}

/* Opens a region that sets a copy's flag to the condition. */
static void put_test(emitter *e, node *step, node *condition, const char *flags) {
    open_region(e, only(e->job, step));
    const enum CXTypeKind type = type_of(condition->cursor).kind;
    const bool plain =
        !same(condition->op, ",") && (type <= CXType_LastBuiltin || type == CXType_Pointer);
    put(e->job, &e->out, "\n%s[%s] =%s", flags, e->copy, plain ? "" : " bool((");
    put_code(e, condition->first, condition->end, plain ? GAP_SPACE : GAP_NONE);
    put(e->job, &e->out, "%s;", plain ? "" : "))");
}

static void open_block(emitter *e, const node *body) {
    if (body->kind == CXCursor_CompoundStmt)
        put_code(e, body->first, body->first + 1, GAP_SPACE);
    else
        put(e->job, &e->out, " {");
}

static void close_block(emitter *e, const node *body) {
    if (body->kind == CXCursor_CompoundStmt)
        put_code(e, body->end - 1, body->end, GAP_LINE);
    else
        put(e->job, &e->out, "\n}");
}

static void put_block(emitter *e, node *body) {
    open_block(e, body);
    put_statements(e, statements_in(e->job, body), 0);
    close_block(e, body);
}

/* Does a masked jump in `n` go to `outer` or beyond it? */
static bool some_leave(const kernel *k, const node *n, const node *outer, bool count_continues) {
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        const bool stays = jump->kind == CXCursor_ContinueStmt && jump->target == outer;
        if (jump->masked && inside(jump, n) && inside(outer, jump->target) &&
            (count_continues || !stays))
            return true;
    }
    return false;
}

static bool has_masked(const kernel *k, enum CXCursorKind kind, const node *within,
                       const node *target) {
    for (int i = 0; i < k->jumps.count; i++) {
        const node *jump = k->jumps.items[i];
        if (jump->masked && jump->kind == kind && jump->target == target && inside(jump, within))
            return true;
    }
    return false;
}

/* The kernel's own mask needs no test: a thread returns when its last copy does. */
static bool may_be_empty(const emitter *e) {
    return e->mask != NULL && e->mask->owner != e->kernel->body;
}

static void put_arm(emitter *e, const node *branch, node *arm, const char *flags) {
    const mask m = {flags, branch, false, e->mask};
    e->mask = &m;
    const nodes list = statements_in(e->job, arm);
    bool runs_once = false;
    for (int i = 0; i < list.count; i++) runs_once |= list.items[i]->region == NULL;
    if (runs_once) put(e->job, &e->out, "\nif %s", any_active(e, &m, branch->holds & BARRIER));
    const int start = e->out.count;
    put_block(e, arm);
    if (!runs_once) e->out.items[start].gap = GAP_LINE;
    e->mask = m.outer;
}

static void put_if(emitter *e, node *n) {
    if (!n->masked) {
        put_code(e, n->first, n->body->first,
                 e->out.count > 0 && is(&e->out, e->out.count - 1, "else") ? GAP_SPACE : GAP_LINE);
        put_block(e, n->body);
        if (n->otherwise == NULL) return;
        put_code(e, n->body->end, n->otherwise->first, GAP_SPACE);
        const node *next = n->otherwise;
        if (next->spread && next->kind == CXCursor_IfStmt && !next->masked)
            put_if(e, n->otherwise);
        else
            put_block(e, n->otherwise);
        return;
    }
    const char *then = new_flags(e, "taken", false);
    const char *otherwise = n->otherwise != NULL ? new_flags(e, "not_taken", false) : NULL;
    put_test(e, n->condition, n->condition, then);
    if (otherwise != NULL)
        put(e->job, &e->out, "\n%s[%s] = !%s[%s];", otherwise, e->copy, then, e->copy);
    close_region(e);
    /* Copies that wait at a barrier may need what the others do on their way out. */
    const bool otherwise_first =
        otherwise != NULL && !(n->otherwise->holds & BARRIER) && (n->holds & BARRIER);
    if (otherwise_first) put_arm(e, n, n->otherwise, otherwise);
    put_arm(e, n, n->body, then);
    if (otherwise != NULL && !otherwise_first) put_arm(e, n, n->otherwise, otherwise);
}

static void put_exit_test(emitter *e, const node *loop) {
    put(e->job, &e->out, "\nif (!%s) break;", any_active(e, e->mask, loop->holds & BARRIER));
}

static void put_loop_test(emitter *e, node *loop) {
    put_test(e, loop->condition, loop->condition, e->mask->name);
    close_region(e);
    put_exit_test(e, loop);
}

/* The parts that run once stay in the header. */
static void put_loop_header(emitter *e, const node *n) {
    const bool tests = n->condition != NULL && !n->condition->each;
    const int start = e->out.count;
    if (n->kind == CXCursor_DoStmt) {
        put(e->job, &e->out, "\n%s", tests ? "do" : "for (;;)");
    } else if (tests && (n->init == NULL || !n->init->each) &&
               (n->step == NULL || !n->step->each)) {
        put_code(e, n->first, n->body->first, GAP_LINE);
    } else {
        put(e->job, &e->out, "\nfor (");
        if (n->init != NULL && !n->init->each) put_code(e, n->init->first, n->init->end, GAP_NONE);
        if (!is(&e->out, e->out.count - 1, ";")) put(e->job, &e->out, ";");
        if (tests) put_code(e, n->condition->first, n->condition->end, GAP_SPACE);
        put(e->job, &e->out, ";");
        if (n->step != NULL && !n->step->each) put_code(e, n->step->first, n->step->end, GAP_SPACE);
        put(e->job, &e->out, ")");
    }
    if (tests) e->out.items[start].pragma = e->kernel->code.items[n->first].pragma;
}

static void put_loop_body(emitter *e, node *n) {
    const mask *looping = e->mask;
    mask pass;
    if (has_masked(e->kernel, CXCursor_ContinueStmt, n, n)) {
        pass = inherited_mask(e, "in_pass", n);
        e->mask = &pass;
    }
    put_statements(e, statements_in(e->job, n->body), 0);
    e->mask = looping;
}

static void put_loop(emitter *e, node *n) {
    const bool is_do = n->kind == CXCursor_DoStmt,
               each_tests = n->condition != NULL && n->condition->each;
    const bool each_steps = n->step != NULL && n->step->each;
    const mask *outer = e->mask;
    mask looping;
    if (n->init != NULL && n->init->each) put_region(e, only(e->job, n->init));
    if (each_tests || has_masked(e->kernel, CXCursor_BreakStmt, n, n)) {
        looping = inherited_mask(e, "looping", n);
        looping.looping = true;
        e->mask = &looping;
    }
    put_loop_header(e, n);
    open_block(e, n->body);
    if (each_tests && !is_do) put_loop_test(e, n);
    put_loop_body(e, n);
    const bool tested_next = each_tests && (n->step == NULL || each_steps);
    if (some_leave(e->kernel, n->body, n, false) && may_be_empty(e) && !tested_next)
        put_exit_test(e, n);
    if (each_steps) put_region(e, only(e->job, n->step));
    if (each_tests && is_do) put_loop_test(e, n);
    close_block(e, n->body);
    if (is_do && !each_tests) put_code(e, n->body->end, n->end, GAP_SPACE);
    e->mask = outer;
}

static bool is_case(const node *n) {
    return is_label(n) && n->kind != CXCursor_LabelStmt;
}

static nodes slice(nodes list, int first, int end) {
    return (nodes){list.items + first, end - first, end - first};
}

/* Would something in the list run, or wait, even for no copy? */
static bool runs_regardless(nodes list, int first) {
    for (int i = first; i < list.count && !is_label(list.items[i]); i++)
        if (list.items[i]->spread ||
            (list.items[i]->once && (!list.items[i]->early || (list.items[i]->holds & DIVIDES))))
            return true;
    return false;
}

/* Do all of a block's threads pass through it together? */
static bool is_among_barriers(const node *n) {
    const bool is_body =
        n->kind == CXCursor_CompoundStmt && n->parent != NULL && n->parent->body != NULL;
    return (is_body ? n->parent : n)->holds & BARRIER;
}

static void put_if_any(emitter *e, nodes list, int first, const node *around) {
    const bool guarded = runs_regardless(list, first);
    if (guarded)
        put(e->job, &e->out, "\nif %s {", any_active(e, e->mask, is_among_barriers(around)));
    put_statements(e, list, first);
    if (guarded) put(e->job, &e->out, "\n}");
}

static int next_case(nodes list, int from) {
    while (from < list.count && !is_case(list.items[from])) from++;
    return from;
}

/* Each copy notes the label at which it enters, and becomes active when the thread passes that. */
static void put_masked_switch(emitter *e, node *n) {
    const nodes list = statements_in(e->job, n->body);
    const char *entry = fresh_name(e->kernel, "entry");
    put(e->job, &e->out, "\nint %s[%u] = {};", entry, e->factor);
    open_region(e, only(e->job, n->condition));
    put_code(e, n->first, n->body->first, GAP_LINE);
    put(e->job, &e->out, " {");
    for (int i = next_case(list, 0), number = 1; i < list.count; i = next_case(list, i + 1)) {
        put_code(e, list.items[i]->first, list.items[i]->end, GAP_LINE);
        put(e->job, &e->out, " %s[%s] = %d; break;", entry, e->copy, number++);
    }
    put(e->job, &e->out, "\n}");
    close_region(e);
    const mask m = {new_flags(e, "in_case", false), n, false, e->mask};
    e->mask = &m;
    for (int i = next_case(list, 0), number = 1; i < list.count; i = next_case(list, i + 1)) {
        put_copy_loop(e);
        put(e->job, &e->out, " %s[%s] |= %s[%s] == %d;", m.name, e->copy, entry, e->copy, number++);
        put_if_any(e, slice(list, i + 1, next_case(list, i + 1)), 0, n);
    }
    e->mask = m.outer;
}

static void put_switch(emitter *e, node *n) {
    if (n->masked) {
        put_masked_switch(e, n);
        return;
    }
    const nodes list = statements_in(e->job, n->body);
    put_code(e, n->first, n->body->first, GAP_LINE);
    open_block(e, n->body);
    for (int i = 0, end; i < list.count; i = end) {
        end = next_case(list, i + 1);
        /* Copies may have returned in the case above, which falls through to this one. */
        if (some_leave(e->kernel, n->body, n, true) && may_be_empty(e) && i > 0 &&
            list.items[i - 1]->target == NULL)
            put_exit_test(e, n);
        put_statements(e, slice(list, i, end), 0);
    }
    if (is(&e->out, e->out.count - 1, ":")) put(e->job, &e->out, ";");
    close_block(e, n->body);
}

static void put_reach(emitter *e, node *n) {
    if (!n->masked) {
        put_statements(e, n->children, 0);
        return;
    }
    const mask m = inherited_mask(e, "staying", n);
    e->mask = &m;
    put_statements(e, slice(n->children, 0, n->children.count - 1), 0);
    e->mask = m.outer;
}

static void put_vote(emitter *e, node *statement, const node *call) {
    job *j = e->job;
    const char *function = text_at(&e->kernel->code, call->first);
    const char *result = child(statement, 0)->variable->new_name;
    const bool all = same(function, "__syncthreads_and");
    const char *votes = new_flags(e, "votes", all);
    open_region(e, only(j, statement));
    const bool whole = type_of(child(call, 1)->cursor).kind == CXType_Int ||
                       type_of(child(call, 1)->cursor).kind == CXType_Bool;
    put(j, &e->out, "\n%s[%s] =%s", votes, e->copy, whole ? "" : " int(");
    put_code(e, call->first + 2, call->end - 1, whole ? GAP_SPACE : GAP_NONE);
    put(j, &e->out, "%s;", whole ? "" : ")");
    close_region(e);
    if (j->request->blocks) {
        put(j, &e->out, "\nint %s[%u];", result, e->factor);
        put_copy_loop(e);
        put(j, &e->out, " %s[%s] = %s(%s[%s]);", result, e->copy, function, votes, e->copy);
    } else if (same(function, "__syncthreads_count")) {
        put(j, &e->out, "\nint %s = 0;", result);
        put_copy_loop(e);
        put(j, &e->out, " %s += %s(%s[%s]);", result, function, votes, e->copy);
    } else {
        put(j, &e->out, "\nconst int %s = %s(%s);", result, function,
            joined_flags(e, votes, all ? " &&" : " ||"));
    }
}

static void put_spread(emitter *e, node *n) {
    /* What it declares must not be in reach of a later label, or clash with a later loop's. */
    const node *block = n->parent;
    const bool braced =
        (n->init != NULL && n->init->each && n->init->kind == CXCursor_DeclStmt) ||
        (n->masked &&
         (block->reach || (block->parent && block->parent->kind == CXCursor_SwitchStmt)));
    if (n->masked || braced)
        put_comments(e->job, &e->out, &e->kernel->code, n->first, n->first + 1);
    if (braced) put(e->job, &e->out, "\n{");
    const int start = e->out.count;
    if (n->reach)
        put_reach(e, n);
    else if (is_loop(n))
        put_loop(e, n);
    else if (n->kind == CXCursor_IfStmt)
        put_if(e, n);
    else if (n->kind == CXCursor_SwitchStmt)
        put_switch(e, n);
    else
        put_block(e, n);
    if (e->out.count > start && e->out.items[start].gap < GAP_LINE)
        e->out.items[start].gap = GAP_LINE;
    if (braced) put(e->job, &e->out, "\n}");
}

/* Writes the statement at `first`, or the region that starts there. Returns the next position. */
static int put_next(emitter *e, nodes list, int first) {
    node *n = list.items[first];
    int end = first + 1;
    if (n->spread) {
        put_spread(e, n);
    } else if (n->holds & VOTE) {
        put_vote(e, n, barrier_in(e->kernel, n));
    } else if (n->region == NULL) {
        put_code(e, n->first, n->end, GAP_LINE);
        /* What it labelled may be gone. */
        if (n->kind == CXCursor_LabelStmt || n->reach) put(e->job, &e->out, ";");
    } else {
        for (int i = end; i < list.count && (list.items[i]->region == n || list.items[i]->early);
             i++)
            if (list.items[i]->region == n) end = i + 1;
        put_region(e, slice(list, first, end));
    }
    put_comments(e->job, &e->out, &e->kernel->code, n->first, n->end);
    return end;
}

static const mask *kernel_mask(const emitter *e) {
    const mask *m = e->mask;
    while (m != NULL && m->owner != e->kernel->body) m = m->outer;
    return m;
}

static void put_statements(emitter *e, nodes list, int first) {
    const kernel *k = e->kernel;
    while (first < list.count) {
        const int end = put_next(e, list, first);
        const node *around = list.items[first]->parent;
        bool returned = false, left = false;
        for (int i = first; i < end; i++) {
            const node *n = list.items[i];
            returned |= !n->spread && has_masked(k, CXCursor_ReturnStmt, n, k->body);
            left |= some_leave(k, n, around, true);
        }
        first = end;
        if (returned && kernel_mask(e) != NULL && !(around == k->body && end == list.count))
            put(e->job, &e->out, "\nif (!%s) return;", any_active(e, kernel_mask(e), false));
        if (!left || !may_be_empty(e)) continue;
        int label = first;
        while (label < list.count && !is_label(list.items[label])) label++;
        put_if_any(e, slice(list, first, label), 0, around);
        first = label;
    }
}

static bool needs_kernel_mask(const kernel *k) {
    for (int i = 0; i < k->jumps.count; i++) {
        node *jump = k->jumps.items[i];
        if (jump->masked && jump->target == k->body && !ends_kernel(k, jump)) return true;
    }
    return false;
}

static void put_preamble(emitter *e) {
    kernel *k = e->kernel;
    if (k->needs_warps)
        put(e->job, &e->out,
            "\nif (blockDim.x %% 32 != 0) __trap(); // each warp must stay whole\n");
    if (find(&k->code, 0, k->code.count, "ctas_shared_bytes") < k->code.count) {
        k->divides_shared = true;
        const char *bytes = e->shared_bytes = fresh_name(k, "shared_bytes");
        put(e->job, &e->out,
            "\nunsigned %s; // of dynamic shared memory, for each merged block\n"
            "asm(\"mov.u32 %%0, %%%%dynamic_smem_size;\" : \"=r\"(%s));\n%s /= %u;",
            bytes, bytes, bytes, e->factor);
    }
    put_parameter_copies(e);
}

tokens emit(kernel *k) {
    job *j = k->job;
    const bool j_is_free = find(&k->code, 0, k->code.count, "j") == k->code.count;
    emitter e = {k, j, .factor = j->request->factor,
                 .copy = fresh_name(k, j_is_free ? "j" : "copy")};
    mask live;
    open_block(&e, k->body);
    put_preamble(&e);
    if (needs_kernel_mask(k)) {
        live = inherited_mask(&e, "live", k->body);
        e.mask = &live;
    }
    put_statements(&e, k->body->children, 0);
    close_block(&e, k->body);
    e.out.items[e.out.count - 1].beside = NULL; /* it stays in the rest of the file */
    return e.out;
}
