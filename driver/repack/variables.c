/* The kernel's parameters and local variables, and how each use treats them. */
#include "repack/kernel.h"

#include <string.h>

bool is_assignment(const node *n) {
    return n->kind == CXCursor_CompoundAssignOperator || among(n->op, "= ++ --");
}

bool changes_variables(const node *n) {
    for (int i = 0; i < n->children.count; i++)
        if (changes_variables(child(n, i))) return true;
    return is_assignment(n);
}

bool is_array(const node *n) {
    if (n->kind == CXCursor_ParenExpr) return child(n, 0) != NULL && is_array(child(n, 0));
    /* libclang shows a parameter, and any sum with it, with the array type that was written. */
    if (n->kind == CXCursor_BinaryOperator ||
        (n->kind == CXCursor_DeclRefExpr &&
         clang_getCursorReferenced(n->cursor).kind == CXCursor_ParmDecl &&
         !is_reference_type(type_of(clang_getCursorReferenced(n->cursor)))))
        return false;
    return is_array_type(type_of(n->cursor));
}

node *initializer_of(const kernel *k, const variable *v) {
    const node *d = v->declaration;
    node *last = d != NULL ? child(d, d->children.count - 1) : NULL;
    if (last == NULL || !clang_isExpression(last->kind)) return NULL;

    return last->end > declarator_end(&k->code, v->at) ? last : NULL;
}

static bool may_keep_address(CXCursor function) {
    const CXType result = clang_getCanonicalType(clang_getCursorResultType(function));
    if (function.kind == CXCursor_Constructor)
        return !in_prelude(function) && !clang_CXXMethod_isDefaulted(function);
    return is_reference_type(result) || result.kind == CXType_Pointer ||
           (result.kind == CXType_Record && !in_prelude(clang_getTypeDeclaration(result)));
}

static access access_by(CXCursor function, CXType parameter) {
    if (!is_reference_type(clang_getCanonicalType(parameter))) return READ;
    const CXType referred = clang_getPointeeType(clang_getCanonicalType(parameter));
    return is_constant_type(referred) && !may_keep_address(function) ? READ : ESCAPE;
}

static access access_as_object(CXCursor method) {
    if (clang_CXXMethod_isStatic(method)) return READ;
    return clang_CXXMethod_isConst(method) && !may_keep_address(method) ? READ : ESCAPE;
}

static access access_by_call(kernel *k, const node *call, const node *argument) {
    const CXCursor callee = clang_getCursorReferenced(call->cursor);
    if (is_function(callee) && callee.kind != CXCursor_FunctionTemplate) {
        const int count = clang_Cursor_getNumArguments(call->cursor);
        /* The object of a member operator counts as an argument. */
        const int objects =
            callee.kind == CXCursor_CXXMethod && count > clang_Cursor_getNumArguments(callee);
        for (int i = 0; i < count; i++) {
            const extent e = extent_of(clang_Cursor_getArgument(call->cursor, (unsigned)i));
            if (e.file == NULL || token_at(k, e.first) != argument->first) continue;
            if (i < objects) return access_as_object(callee);
            return access_by(callee, clang_getArgType(type_of(callee), (unsigned)(i - objects)));
        }
        return ESCAPE;
    }
    const cursors candidates = callees_of(k, call);
    for (int c = 0; c < candidates.count; c++) {
        const cursors parts = children_of(k->job, candidates.items[c]);
        for (int i = 0; i < parts.count; i++)
            if (parts.items[i].kind == CXCursor_ParmDecl &&
                access_by(candidates.items[c], type_of(parts.items[i])) == ESCAPE)
                return ESCAPE;
    }
    /* An operator on a type that is not known yet may be the built-in one. */
    return candidates.count > 0 && child(call, 0) != argument && child(call, 0)->variable == NULL &&
                   (child(call, 0)->kind == CXCursor_DeclRefExpr ||
                    child(call, 0)->kind == CXCursor_MemberRefExpr) &&
                   is(&k->code, child(call, 0)->end, "(")
               ? READ
               : ESCAPE;
}

static bool is_cast(const node *n) {
    return n->kind == CXCursor_CStyleCastExpr || n->kind == CXCursor_CXXFunctionalCastExpr ||
           (n->kind >= CXCursor_CXXStaticCastExpr && n->kind <= CXCursor_CXXConstCastExpr);
}

/* Does the parent stand for the same storage as `n`, or a part of it? */
static bool passes_storage(const kernel *k, const node *n) {
    const node *p = n->parent;
    if (p->kind == CXCursor_ParenExpr) return true;
    if (p->kind == CXCursor_ConditionalOperator) return n != child(p, 0) && !is_array(n);
    if (same(p->op, ",")) return n == child(p, 1) && !is_array(n);
    if (p->kind == CXCursor_ArraySubscriptExpr) return is_array(n);
    return p->kind == CXCursor_MemberRefExpr && is(&k->code, n->end, ".") &&
           clang_getCursorReferenced(p->cursor).kind == CXCursor_FieldDecl;
}

static bool has_reference_member(job *j, CXType type) {
    const cursors members = children_of(j, clang_getTypeDeclaration(type));
    for (int i = 0; i < members.count; i++)
        if (members.items[i].kind == CXCursor_FieldDecl &&
            is_reference_type(type_of(members.items[i])))
            return true;
    return false;
}

/* `n` stands for the variable or a part of it, and its parent does not. */
static access access_of(kernel *k, const node *n) {
    const node *p = n->parent;
    const CXType type = type_of(n->cursor);
    if (is_array(n) || (same(p->op, "&") && p->kind == CXCursor_UnaryOperator)) return ESCAPE;
    if (is_assignment(p) && n == child(p, 0)) return WRITE;
    if (is_cast(p)) return find(&k->code, p->first, n->first, "& &&") < n->first ? ESCAPE : READ;
    switch (p->kind) {
    case CXCursor_CallExpr: return access_by_call(k, p, n);
    case CXCursor_VarDecl: return is_reference_type(type_of(p->cursor)) ? ESCAPE : READ;
    case CXCursor_MemberRefExpr:
        if (type.kind == CXType_Pointer) return READ;
        return access_as_object(clang_getCursorReferenced(p->cursor));
    case CXCursor_ArraySubscriptExpr:
        return n == child(p, 0) && (type.kind == CXType_Unexposed || type.kind == CXType_Dependent)
                   ? ESCAPE
                   : READ;
    case CXCursor_InitListExpr:
        return has_reference_member(k->job, type_of(p->cursor)) ? ESCAPE : READ;
    case CXCursor_GCCAsmStmt:
    case CXCursor_UnexposedDecl: /* a structured binding */
    case CXCursor_CXXForRangeStmt: return ESCAPE;
    default: return READ;
    }
}

bool is_group(job *j, CXCursor cursor) {
    return strstr(text_taken(j, clang_getTypeSpelling(type_of(cursor))),
                  "cooperative_groups::thread_block") != NULL;
}

static void add_use(kernel *k, variable *v, use u) {
    if (u.access == ESCAPE && is_group(k->job, v->cursor)) u.access = READ; /* it has no state */
    if (u.access == WRITE && in_lambda(u.node) && !(v->declaration && in_lambda(v->declaration)))
        u.access = ESCAPE;
    if (u.access == ESCAPE && is_constant_type(type_of(v->cursor)) && !v->reference)
        v->pinned = true;
    else
        v->escapes |= u.access == ESCAPE;
    v->written |= u.access == WRITE;
    PUSH(k->job, v->uses, u);
}

static void classify_use(kernel *k, node *name) {
    node *n = name;
    for (const node *p = name->parent; p != k->body; p = p->parent)
        if (p->kind == CXCursor_UnaryExpr) { /* sizeof and alignof */
            add_use(k, name->variable, (use){name, UNEVALUATED, NULL});
            return;
        }
    while (passes_storage(k, n)) n = n->parent;
    const access a = access_of(k, n);
    add_use(k, name->variable, (use){name, a, a == WRITE ? n->parent : NULL});
    /* An assignment is itself the variable: `float &r = (x = 1)`. */
    if (a == WRITE && !is_statement(n->parent) && access_of(k, n->parent) != READ)
        add_use(k, name->variable, (use){name, ESCAPE, NULL});
}

static variable *add_variable(kernel *k, CXCursor cursor, node *declaration) {
    variable *v = NEW(k->job, variable, 1);
    *v = (variable){name_of(k->job, cursor), cursor, token_at(k, offset_of(cursor)), declaration,
                    k->body};
    if (*v->name == '\0') return NULL;
    v->new_name = v->name;
    v->shared = annotated(k->job, cursor, "shared");
    v->dynamic = v->shared && clang_Cursor_hasVarDeclExternalStorage(cursor) == 1;
    v->in_memory = v->shared || clang_Cursor_hasVarDeclGlobalStorage(cursor) == 1;
    v->reference = is_reference_type(type_of(cursor));
    if (declaration != NULL) {
        v->scope = declaration->parent;
        while (v->scope->kind == CXCursor_DeclStmt || v->scope->reach) v->scope = v->scope->parent;
    }
    k->named[v->at] = v;
    PUSH(k->job, k->variables, v);
    return v;
}

static node *node_around(node *n, int at) {
    for (int i = 0; i < n->children.count; i++)
        if (child(n, i)->first <= at && at < child(n, i)->end) return node_around(child(n, i), at);
    return n;
}

/* libclang has no cursor for a name in some types, attributes and captures. */
static void resolve_by_scope(kernel *k, int at) {
    node *n = node_around(k->body, at);
    if (n->kind == CXCursor_DeclRefExpr || n->kind == CXCursor_MemberRefExpr ||
        (clang_isReference(n->kind) && n->kind != CXCursor_VariableRef) || n->target != NULL ||
        n->kind == CXCursor_LabelStmt ||
        (clang_isDeclaration(n->kind) && token_at(k, offset_of(n->cursor)) == at))
        return;
    for (int i = k->variables.count - 1; i >= 0; i--) {
        variable *v = k->variables.items[i];
        if (v->at > at || !inside(n, v->scope) || !is(&k->code, at, v->name)) continue;
        k->named[at] = v;
        add_use(k, v, (use){n, n->kind == CXCursor_VariableRef ? READ : ESCAPE, NULL});
        return;
    }
}

bool is_written_in(const variable *v, const node *n) {
    for (int i = 0; i < v->uses.count; i++)
        if (v->uses.items[i].writer != NULL && inside(v->uses.items[i].writer, n) &&
            !(n->init != NULL && inside(v->uses.items[i].writer, n->init)))
            return true;
    return false;
}

/* The last assignment before the name, if every path to the name comes straight from it. */
static node *origin_of(const node *name) {
    const variable *v = name->variable;
    node *last = v->declaration;
    for (int i = 0; i < v->uses.count; i++) {
        node *writer = v->uses.items[i].writer;
        if (writer != NULL && writer->end <= name->first &&
            (last == NULL || writer->end > last->end))
            last = writer;
    }
    if (last == NULL || v->escapes || v->in_memory || v->reference || in_lambda(name)) return NULL;
    const node *statement = last == v->declaration ? last->parent : last,
               *block = statement->parent;
    if (!inside(name, block) || inside(name, statement) ||
        (block->kind != CXCursor_CompoundStmt && statement != block->init))
        return NULL;
    for (const node *n = name; n != block->parent; n = n->parent)
        if ((is_loop(n) || n->reach) && is_written_in(v, n)) return NULL;
    for (int i = 0; i < block->children.count; i++)
        if (is_label(child(block, i)) && child(block, i)->first > statement->first &&
            child(block, i)->first < name->first)
            return NULL;
    return last;
}

void find_variables(kernel *k) {
    k->variables.count = 0;
    k->named = NEW(k->job, variable *, k->code.count);
    const cursors parts = children_of(k->job, k->cursor);
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i].kind == CXCursor_ParmDecl) add_variable(k, parts.items[i], NULL);
    for (int i = 0; i < k->nodes.count; i++) {
        node *n = k->nodes.items[i];
        if (n->kind == CXCursor_VarDecl || n->kind == CXCursor_ParmDecl)
            n->variable = add_variable(k, n->cursor, n);
        if (n->kind != CXCursor_DeclRefExpr) continue;
        const CXCursor named = clang_getCursorReferenced(n->cursor);
        /* An implicit capture is a name at the lambda's = or &. */
        if (!is_local(named) || !is(&k->code, n->first, name_of(k->job, named))) continue;
        if (named.kind == CXCursor_UnexposedDecl)
            refuse(k->job, place_of_node(k, n), "a structured binding cannot be repacked");
        n->variable = k->named[n->first] = k->named[token_at(k, offset_of(named))];
    }
    for (int i = 0; i < k->nodes.count; i++)
        if (k->nodes.items[i]->kind == CXCursor_DeclRefExpr && k->nodes.items[i]->variable != NULL)
            classify_use(k, k->nodes.items[i]);
    for (int at = k->body->first; at < k->body->end; at++)
        if (k->named[at] == NULL && is_plain_word(&k->code, at)) resolve_by_scope(k, at);
    for (int i = 0; i < k->nodes.count; i++)
        if (k->nodes.items[i]->kind == CXCursor_DeclRefExpr && k->nodes.items[i]->variable != NULL)
            k->nodes.items[i]->origin = origin_of(k->nodes.items[i]);
}
