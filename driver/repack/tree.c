/* Builds the tree of the kernel's body from libclang's cursors, and finds where each jump goes. */
#include "repack/kernel.h"

bool is_loop(const node *n) {
    return n->kind == CXCursor_ForStmt || n->kind == CXCursor_WhileStmt ||
           n->kind == CXCursor_DoStmt || n->kind == CXCursor_CXXForRangeStmt;
}

bool is_label(const node *n) {
    return n->kind == CXCursor_CaseStmt || n->kind == CXCursor_DefaultStmt ||
           n->kind == CXCursor_LabelStmt;
}

bool inside(const node *n, const node *outer) {
    while (n != NULL && n != outer) n = n->parent;
    return n != NULL;
}

node *bare(node *n) {
    while (n != NULL && n->kind == CXCursor_ParenExpr && n->children.count == 1) n = child(n, 0);
    return n;
}

node *child(const node *n, int index) {
    return index >= 0 && index < n->children.count ? n->children.items[index] : NULL;
}

bool is_statement(const node *n) {
    const node *p = n->parent;
    return p == NULL || p->kind == CXCursor_CompoundStmt || n == p->body || n == p->otherwise;
}

node *statement_of(node *n) {
    while (!is_statement(n)) n = n->parent;
    return n;
}

bool in_lambda(const node *n) {
    for (n = n->parent; n != NULL; n = n->parent)
        if (n->kind == CXCursor_LambdaExpr || is_function(n->cursor)) return true;
    return false;
}

static void adopt(job *j, node *parent, node *n) {
    n->parent = parent;
    PUSH(j, parent->children, n);
}

static void take_semicolon(const kernel *k, node *n) {
    const node *last = child(n, n->children.count - 1);
    const bool ends_in_child = n->kind == CXCursor_IfStmt || n->kind == CXCursor_SwitchStmt ||
                               is_label(n) || (is_loop(n) && n->kind != CXCursor_DoStmt);
    if (ends_in_child && last != NULL)
        n->end = last->end;
    else if (n->kind != CXCursor_CompoundStmt && !is(&k->code, n->end - 1, ";") &&
             is(&k->code, n->end, ";"))
        n->end++;
}

/* libclang leaves out the parts that are missing, so their positions tell them apart. */
static void name_parts(const kernel *k, node *n) {
    const tokens *code = &k->code;
    const int open = find(code, n->first, n->end, "("), close = closing(code, open);
    const int first_semicolon = find_outside(code, open + 1, close, ";");
    const int second_semicolon = find_outside(code, first_semicolon + 1, close, ";");
    for (int i = 0; i < n->children.count; i++) {
        node *c = child(n, i);
        if (n->kind == CXCursor_DoStmt)
            *(i == 0 ? &n->body : &n->condition) = c;
        else if (c->first > close)
            *(n->body == NULL ? &n->body : &n->otherwise) = c;
        else if (first_semicolon < close && c->first <= first_semicolon)
            n->init = c;
        else if (second_semicolon < close && c->first > second_semicolon)
            n->step = c;
        else if (n->condition == NULL)
            n->condition = c;
    }
    if (n->body == NULL) refuse(k->job, place_of_node(k, n), "cannot parse this statement");
    take_semicolon(k, n->body);
    if (n->otherwise != NULL) take_semicolon(k, n->otherwise);
}

static const char *operator_of(const kernel *k, const node *n) {
    const node *first = child(n, 0);
    if (first == NULL) return "";
    if (n->kind == CXCursor_UnaryOperator)
        return text_at(&k->code, first->first > n->first ? n->first : n->end - 1);
    if (n->kind == CXCursor_BinaryOperator || n->kind == CXCursor_CompoundAssignOperator ||
        n->kind == CXCursor_ConditionalOperator)
        return text_at(&k->code, first->end);
    return "";
}

static void add_statement(kernel *k, node *block, node *n) {
    adopt(k->job, block, n);
    if (!is_label(n) || n->children.count == 0) {
        take_semicolon(k, n);
        return;
    }
    node *labelled = n->children.items[--n->children.count];
    const node *value = child(n, n->children.count - 1);
    n->end = find(&k->code, value != NULL ? value->end : n->first, n->end, ":") + 1;
    add_statement(k, block, labelled);
}

/* A statement that libclang dropped would leave a hole. */
static void check_no_holes(const kernel *k, node *block) {
    int next = block->first + 1;
    for (int i = 0; i <= block->children.count; i++) {
        node *n = child(block, i);
        const bool attributed = is(&k->code, next,
                                   "__shared__ __align__ __attribute__ alignas [ "
                                   "__constant__ __device__");
        if (n != NULL && attributed) n->first = next;
        if (next != (n != NULL ? n->first : block->end - 1))
            refuse(k->job, place_at(&k->code, next), "cannot parse this statement");
        if (n != NULL) next = n->end;
    }
}

static node *build(kernel *k, CXCursor cursor) {
    const extent e = extent_of(cursor);
    if (e.first < k->first || e.end <= e.first || e.end > k->offsets[k->code.count]) return NULL;
    node *n = NEW(k->job, node, 1);
    *n = (node){cursor, cursor.kind, token_at(k, e.first), token_at(k, e.end - 1) + 1, .op = ""};
    const cursors children = children_of(k->job, cursor);
    /* A plain macro is one token, and what is inside it has no place of its own. */
    if (n->end == n->first + 1 && clang_isExpression(n->kind) &&
        macro_at(k->source, text_at(&k->code, n->first), k->source->kernel_begins) != NULL) {
        n->kind = CXCursor_IntegerLiteral;
        return n;
    }
    for (int i = 0; i < children.count; i++) {
        node *c = clang_isAttribute(children.items[i].kind) ? NULL : build(k, children.items[i]);
        if (c != NULL && n->kind == CXCursor_CompoundStmt)
            add_statement(k, n, c);
        else if (c != NULL)
            adopt(k->job, n, c);
    }
    node *only = n->children.count == 1 ? child(n, 0) : NULL;
    const bool implicit = n->kind == CXCursor_UnexposedExpr || n->kind == CXCursor_UnexposedStmt;
    if (implicit && only != NULL && only->first == n->first && only->end == n->end) return only;
    n->op = operator_of(k, n);
    if (is_loop(n) || n->kind == CXCursor_IfStmt || n->kind == CXCursor_SwitchStmt)
        name_parts(k, n);
    if (n->kind == CXCursor_CompoundStmt) check_no_holes(k, n);
    return n;
}

static void list_nodes(kernel *k, node *n) {
    PUSH(k->job, k->nodes, n);
    for (int i = 0; i < n->children.count; i++) list_nodes(k, child(n, i));
}

static int index_in(const node *block, const node *n) {
    for (int i = 0; i < block->children.count; i++)
        if (inside(n, child(block, i))) return i;
    return -1;
}

static node *group(job *j, node *block, int low, int high) {
    node *reach = NEW(j, node, 1);
    *reach = (node){clang_getNullCursor(),
                    CXCursor_CompoundStmt,
                    child(block, low)->first,
                    child(block, high)->end,
                    .op = "",
                    .reach = true};
    const nodes all = block->children;
    block->children = (nodes){0};
    for (int i = 0; i < all.count; i++) {
        if (i == low) adopt(j, block, reach);
        adopt(j, i >= low && i <= high ? reach : block, all.items[i]);
    }
    return reach;
}

static void group_gotos(kernel *k, node *label) {
    node *block = label->parent;
    while (block->reach) block = block->parent;
    int low = index_in(block, label), high = low;
    nodes gotos = {0};
    for (int i = 0; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (n->kind != CXCursor_GotoStmt || in_lambda(n) ||
            !is(&k->code, n->first + 1, text_at(&k->code, label->first)))
            continue;
        const int at = block->kind == CXCursor_CompoundStmt ? index_in(block, n) : -1;
        if (at < 0) refuse(k->job, place_of_node(k, n), "a goto into a block cannot be repacked");
        low = at < low ? at : low;
        high = at > high ? at : high;
        PUSH(k->job, gotos, n);
    }
    node *reach = gotos.count > 0 ? group(k->job, block, low, high) : NULL;
    for (int i = 0; i < gotos.count; i++) gotos.items[i]->target = reach;
}

static node *target_of(const kernel *k, node *n) {
    if (n->kind == CXCursor_ReturnStmt) return k->body;
    if (n->kind != CXCursor_BreakStmt && n->kind != CXCursor_ContinueStmt) return n->target;
    node *target = n->parent;
    while (!is_loop(target) &&
           !(n->kind == CXCursor_BreakStmt && target->kind == CXCursor_SwitchStmt))
        target = target->parent;
    return target;
}

void build_tree(kernel *k) {
    const cursors parts = children_of(k->job, k->cursor);
    k->body = NULL;
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i].kind == CXCursor_CompoundStmt) k->body = build(k, parts.items[i]);
    if (k->body == NULL) refuse(k->job, place_at(&k->code, 0), "cannot parse the kernel");
    k->nodes = k->jumps = (nodes){0};
    list_nodes(k, k->body);
    for (int i = 0; i < k->nodes.count; i++)
        if (k->nodes.items[i]->kind == CXCursor_LabelStmt && !in_lambda(k->nodes.items[i]))
            group_gotos(k, k->nodes.items[i]);
    k->nodes.count = 0;
    list_nodes(k, k->body);
    for (int i = 0; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (!in_lambda(n)) n->target = target_of(k, n);
        if (n->target != NULL) PUSH(k->job, k->jumps, n);
        if (n->kind == CXCursor_IndirectGotoStmt || n->kind == CXCursor_StmtExpr)
            refuse(k->job, place_of_node(k, n), "this GNU extension cannot be repacked");
    }
}
