/* Writing types and declarators. They come from the user's tokens where possible, so that the
   output keeps typedefs, macros and template parameters. */
#include "repack/kernel.h"

#include <string.h>

/* The last * or & that is not in brackets, or first - 1. */
static int last_indirection(const tokens *code, int first, int end) {
    int last = first - 1;
    for (int i = first; i < end; i++) {
        if (is(code, i, "* & &&")) last = i;
        if (is(code, i, "< (") && closing(code, i) < end) i = closing(code, i);
    }
    return last;
}

void put_assignable_type(job *j, tokens *out, const tokens *code, int first, int end) {
    const int last = last_indirection(code, first, end), start = out->count;
    for (int i = first; i < end; i++) {
        const int close = is(code, i, "< (") && closing(code, i) < end ? closing(code, i) : i;
        if (is(code, i, "register __grid_constant__ __restrict__ __restrict") ||
            (i > last && is(code, i, "const constexpr")))
            continue;
        for (int at = i; at <= close; at++) {
            const token *t = &code->items[at];
            const gap before = out->count == start || t->gap > GAP_SPACE ? GAP_SPACE : t->gap;
            PUSH(j, *out, (token){at == last ? "*" : t->text, t->kind, before, t->place});
        }
        i = close;
    }
}

const char *unqualified_name(job *j, CXType type) {
    if (is_reference_type(type)) type = clang_getPointeeType(type);
    const char *name = text_taken(j, clang_getTypeSpelling(type));
    if (*name == '\0' || strpbrk(name, "([") != NULL || strstr(name, "dependent type") != NULL ||
        strstr(name, "type-parameter") != NULL)
        return NULL;
    /* The prelude's own names do not exist where the output is compiled. */
    if (strstr(name, "ctas_") != NULL)
        return clang_equalTypes(type, clang_getCanonicalType(type))
                   ? NULL
                   : unqualified_name(j, clang_getCanonicalType(type));
    const tokens written = lex(j, name, NULL);
    if (find(&written, 0, written.count, "auto") < written.count) return NULL;
    tokens plain = {0};
    put_assignable_type(j, &plain, &written, 0, written.count);
    return spelled(j, &plain, is(&plain, 0, "volatile") && !is(&plain, plain.count - 1, "*"),
                   plain.count);
}

const char *pointee_name(kernel *k, node *expression) {
    node *n = bare(expression);
    if (among(n->op, "+ -") && n->children.count == 2) return pointee_name(k, child(n, 0));
    if (same(n->op, "&") && n->children.count == 1) return type_name(k, child(n, 0));
    CXType type = clang_getCursorType(n->cursor);
    if (type.kind != CXType_Pointer && !is_array_type(type)) type = type_of(n->cursor);
    if (type.kind == CXType_Pointer) return unqualified_name(k->job, clang_getPointeeType(type));
    return is_array_type(type) ? unqualified_name(k->job, clang_getArrayElementType(type)) : NULL;
}

const char *type_name(kernel *k, node *expression) {
    node *n = bare(expression);
    const char *name = unqualified_name(k->job, clang_getCursorType(n->cursor));
    if (name != NULL) return name;
    const variable *v = n->variable;
    node *init = v != NULL && is(&k->code, v->at - 1, "auto") ? initializer_of(k, v) : NULL;
    if (init != NULL && !inside(n, init)) return type_name(k, init);
    const bool element = n->kind == CXCursor_ArraySubscriptExpr ||
                         (n->kind == CXCursor_UnaryOperator && same(n->op, "*"));
    return element ? pointee_name(k, child(n, 0)) : NULL;
}

int declarator_end(const tokens *code, int at) {
    int end = at + 1;
    for (;;) {
        if (is(code, end, ")"))
            end++;
        else if (is(code, end, "[") || (is(code, end, "(") && is(code, end - 1, ")")))
            end = closing(code, end) + 1;
        else if (is(code, end, "__attribute__ __align__ alignas"))
            end = closing(code, end + 1) + 1;
        else
            return end;
    }
}

tokens as_variable(job *j, const tokens *code, int first, int end, int *at) {
    tokens out = {0};
    const int name = *at;
    const bool array = is(code, name + 1, "[");
    const int rest = array ? closing(code, name + 1) + 1 : name + 1;
    const bool rows = array && is(code, rest, "[");
    end = find_outside(code, first, end, "=");
    put_range(j, &out, code, first, name, GAP_KEPT);
    if (array) put(j, &out, "%s", rows ? " (*" : " *");
    *at = out.count;
    put_range(j, &out, code, name, name + 1, array ? GAP_NONE : GAP_KEPT);
    if (rows) put(j, &out, ")");
    put_range(j, &out, code, rest, end, GAP_KEPT);
    return out;
}
