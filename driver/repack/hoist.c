/* Takes a barrier or a helper's call out of the expression or header that holds it. One round makes
   one move in each statement: out of a loop's header, out of a condition's reach, or in front. */
#include "repack/rewrite.h"

static bool needs_braces(const node *statement) {
    const node *block = statement->parent;
    if (block->kind != CXCursor_CompoundStmt) return true;
    const bool has_labels =
        block->reach || (block->parent && block->parent->kind == CXCursor_SwitchStmt);
    return has_labels && statement->kind != CXCursor_DeclStmt;
}

tokens *open_statement(rewrite *r, const node *statement) {
    tokens *out = replace(r, statement->first, statement->end);
    if (out == NULL) return NULL;
    if (needs_braces(statement)) put(r->job, out, "{");
    token *first = &r->kernel->code.items[statement->first];
    PUSH(r->job, *out, (token){"", PUNCTUATOR, GAP_LINE, .above = first->above});
    first->above = NULL;
    return out;
}

static void close_braces(rewrite *r, tokens *out, const node *statement) {
    if (needs_braces(statement)) put(r->job, out, "\n}");
}

void close_statement(rewrite *r, tokens *out, node *statement, const node *part,
                     const char *value) {
    const tokens *code = &r->kernel->code;
    if (bare(statement) != part) {
        const int part_end = part->end;
        put_range(r->job, out, code, statement->first, part->first, GAP_LINE);
        const int start = out->count;
        put(r->job, out, "%s", value);
        out->items[start].gap =
            part->first == statement->first ? GAP_LINE : code->items[part->first].gap;
        put_range(r->job, out, code, part_end, statement->end, GAP_KEPT);
    }
    close_braces(r, out, statement);
}

void hoist_init(rewrite *r, const node *loop) {
    const tokens *code = &r->kernel->code;
    tokens *out = replace(r, loop->first, loop->end);
    if (out == NULL) return;
    const int semicolon = find_outside(code, loop->init->first, loop->end, ";");
    put(r->job, out, "{");
    put_range(r->job, out, code, loop->init->first, semicolon + 1, GAP_LINE);
    put_range(r->job, out, code, loop->first, loop->init->first, GAP_LINE);
    put_range(r->job, out, code, semicolon + !is_loop(loop), loop->end, GAP_NONE);
    put(r->job, out, "\n}");
}

/* `if (int x = f())` becomes `{ int x = f(); if (x) }`. */
static void hoist_condition(rewrite *r, const node *branch) {
    const tokens *code = &r->kernel->code;
    const int close = branch->body->first - 1;
    tokens *out = replace(r, branch->first, branch->end);
    if (out == NULL) return;
    put(r->job, out, "{");
    put_range(r->job, out, code, branch->first + 2, close, GAP_LINE);
    put(r->job, out, ";\n%s (%s", text_at(code, branch->first), branch->condition->variable->name);
    put_range(r->job, out, code, close, branch->end, GAP_KEPT);
    put(r->job, out, "\n}");
}

static void put_exit(rewrite *r, tokens *out, const node *condition) {
    if (condition == NULL) return;
    put(r->job, out, "\nif (!(");
    put_node(r, out, condition, GAP_NONE);
    put(r->job, out, ")) break;");
}

static bool is_continued(const kernel *k, const node *loop) {
    for (int i = 0; i < k->jumps.count; i++)
        if (k->jumps.items[i]->target == loop && k->jumps.items[i]->kind == CXCursor_ContinueStmt)
            return true;
    return false;
}

/* What a loop does between two passes. */
static void put_between_passes(rewrite *r, tokens *out, const node *loop) {
    if (loop->kind == CXCursor_DoStmt) {
        put_exit(r, out, loop->condition);
        return;
    }
    put_node(r, out, loop->step, GAP_LINE);
    put(r->job, out, ";");
}

/* Moves the test, and the step if `call` is there, into the body. */
static void open_up_loop(rewrite *r, const node *loop, const node *call) {
    tokens *out = replace(r, loop->first, loop->end);
    if (out == NULL) return;
    if (loop->condition != NULL && loop->condition->kind == CXCursor_VarDecl)
        refuse(r->job, place_of_node(r->kernel, loop), "declare the variable before this loop");
    const bool is_do = loop->kind == CXCursor_DoStmt, between = is_do || inside(call, loop->step);
    /* A `continue` would skip the end of the body, so then that work starts the next pass. */
    const char *first =
        between && is_continued(r->kernel, loop) ? fresh_name(r->kernel, "first_pass") : NULL;
    put(r->job, out, "for (");
    if (first != NULL) put(r->job, out, "bool %s = true", first);
    put(r->job, out, ";;");
    if (first != NULL)
        put(r->job, out, " %s = false", first);
    else if (!between && loop->step != NULL)
        put_node(r, out, loop->step, GAP_SPACE);
    put(r->job, out, ") {");
    if (first != NULL) {
        put(r->job, out, "\nif (!%s) {", first);
        put_between_passes(r, out, loop);
        put(r->job, out, "\n}");
    }
    if (!is_do) put_exit(r, out, loop->condition);
    put_node(r, out, loop->body, GAP_LINE);
    if (between && first == NULL) put_between_passes(r, out, loop);
    put(r->job, out, "\n}");
}

static void put_assignment(rewrite *r, tokens *out, const char *name, const node *value) {
    if (name != NULL) put(r->job, out, " %s =", name);
    put(r->job, out, " (");
    put_range(r->job, out, &r->kernel->code, value->first, value->end, GAP_NONE);
    put(r->job, out, ");");
}

/* Turns &&, ||, ?: or a comma into statements. */
static void unfold_choice(rewrite *r, node *statement, node *choice) {
    job *j = r->job;
    const bool wanted = bare(statement) != choice;
    const char *type =
        same(choice->op, "&&") || same(choice->op, "||") ? "bool" : type_name(r->kernel, choice);
    const node *user = choice->parent;
    while (wanted && user->kind == CXCursor_ParenExpr) user = user->parent;
    if (wanted && (type == NULL || (is_assignment(user) && inside(choice, child(user, 0))) ||
                   same(user->op, "&") || is_reference_type(type_of(user->cursor))))
        refuse(j, place_of_node(r->kernel, choice),
               "take the call out of this %s expression, for it to be repacked", choice->op);
    tokens *out = open_statement(r, statement);
    if (out == NULL) return;
    const char *name = wanted ? fresh_name(r->kernel, "chosen") : NULL;
    if (wanted)
        put(j, out, "\n%s %s%s;", type, name,
            same(choice->op, "&&")   ? " = false"
            : same(choice->op, "||") ? " = true"
                                     : "");
    put(j, out, "\n%s", same(choice->op, ",") ? "(" : same(choice->op, "||") ? "if (!(" : "if (");
    put_node(r, out, child(choice, 0), GAP_NONE);
    put(j, out, "%s", same(choice->op, ",") ? ");" : same(choice->op, "||") ? "))" : ")");
    put_assignment(r, out, name, child(choice, 1));
    if (same(choice->op, "?")) {
        put(j, out, "\nelse");
        put_assignment(r, out, name, child(choice, 2));
    }
    close_statement(r, out, statement, choice, name);
}

static void move_in_front(rewrite *r, node *statement, const node *call) {
    tokens *out = open_statement(r, statement);
    if (out == NULL) return;
    const char *value = "(void)0";
    if (call->facts & INLINE) {
        value = inline_body(r, out, call);
    } else {
        if (call->facts & VOTE)
            put(r->job, out, "\nconst int %s =", value = fresh_name(r->kernel, "vote"));
        put_range(r->job, out, &r->kernel->code, call->first,
                  call->end - is(&r->kernel->code, call->end - 1, ";"),
                  call->facts & VOTE ? GAP_SPACE : GAP_LINE);
        put(r->job, out, ";");
    }
    close_statement(r, out, statement, call, value);
}

static void hoist(rewrite *r, node *statement, node *call) {
    node *choice = NULL;
    for (node *n = call; n != statement; n = n->parent) {
        const node *p = n->parent;
        if (among(p->op, "&& || ? ,") && n != child(p, 0)) choice = n->parent;
        if (same(p->op, ",") && p == bare(statement)) choice = n->parent;
        if (p->kind == CXCursor_DeclStmt && p->children.count > 1) return; /* until it is split */
        if (p->kind == CXCursor_UnaryExpr ||
            (p->kind == CXCursor_InitListExpr && n != child(p, 0) &&
             (child(p, 0)->holds & (EFFECT | LOAD))))
            refuse(r->job, place_of_node(r->kernel, call),
                   "give this call a statement of its own, for it to be repacked");
    }
    const bool in_loop = is_loop(statement) && statement->kind != CXCursor_CXXForRangeStmt;
    if (in_loop && statement->init != NULL)
        hoist_init(r, statement);
    else if (in_loop)
        open_up_loop(r, statement, call);
    else if (choice != NULL)
        unfold_choice(r, statement, choice);
    else
        move_in_front(r, statement, call);
}

/* The call to move first, in the statement's own expressions: arguments come before their call. */
static node *first_call(rewrite *r, node *n, node *statement) {
    if (!(n->holds & (BARRIER | INLINE)) || (n != statement && is_statement(n)) ||
        n->kind == CXCursor_LambdaExpr)
        return NULL;
    for (int i = 0; i < n->children.count; i++) {
        node *call = first_call(r, child(n, i), statement);
        if (call != NULL) return call;
    }
    if (n->kind != CXCursor_CallExpr || !(n->facts & (BARRIER | INLINE)) ||
        barrier_in(r->kernel, statement) == n)
        return NULL;
    return (n->facts & INLINE) && inline_expression(r, n) ? NULL : n;
}

void hoist_calls(rewrite *r) {
    const kernel *k = r->kernel;
    for (int i = 1; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (n->body != NULL && !is_loop(n) && (n->holds & (BARRIER | INLINE))) {
            if (n->init != NULL)
                hoist_init(r, n);
            else if (n->condition->kind == CXCursor_VarDecl)
                hoist_condition(r, n);
            if (n->init != NULL || n->condition->kind == CXCursor_VarDecl) continue;
        }
        node *call = is_statement(n) ? first_call(r, n, n) : NULL;
        if (call != NULL) hoist(r, n, call);
    }
}
