/* Shared memory when blocks are merged. A static variable of the kernel's simply becomes an array,
   in copies.c. Here, one at file scope gets a twin in the kernel, and dynamic memory gets a pointer
   to the copy's part. */
#include "repack/rewrite.h"

#define OWN_PART "ctas_copy * ctas_shared_bytes"

typedef struct {
    CXCursor cursor;
    const char *name;
} twin;

static void put_pointer(rewrite *r, tokens *out, CXCursor array, const char *written,
                        const char *name) {
    const CXType element = clang_getArrayElementType(clang_getCursorType(array));
    const char *type = unqualified_name(r->job, element);
    if (!is_array_type(type_of(array)))
        refuse(r->job, place_of(r->job, array), "dynamic shared memory %s has to be an array",
               written);
    if (type == NULL || clang_isVolatileQualifiedType(type_of(array)) ||
        clang_isVolatileQualifiedType(element))
        put(r->job, out, "\nconst auto %s = (decltype(+%s))((char *)%s + " OWN_PART ");", name,
            written, written);
    else
        put(r->job, out, "\n%s *const %s = (%s *)((char *)%s + " OWN_PART ");", type, name, type,
            written);
}

static const char *declare_twin(rewrite *r, const node *n) {
    kernel *k = r->kernel;
    const CXCursor shared = clang_getCursorReferenced(n->cursor);
    const char *written = spelled(r->job, &k->code, n->first, n->end);
    const char *name = fresh_name(k, text_of(r->job, "%s_own", name_of(r->job, shared)));
    const int after = n->variable != NULL ? n->variable->declaration->parent->end : 0;
    tokens *out = n->variable != NULL ? replace(r, after, after) : at_top(r);
    if (clang_Cursor_hasVarDeclExternalStorage(shared) == 1) {
        put_pointer(r, out, shared, written, name);
        return name;
    }
    const span part = source_span(k, shared);
    const int attribute = find(&part.file->code, part.first, part.end, "__align__ alignas");
    put(r->job, out, "\n__shared__ %s decltype(%s) %s;",
        attribute < part.end ? text_of(r->job, "__align__(%s)",
                                       spelled(r->job, &part.file->code, attribute + 2,
                                               closing(&part.file->code, attribute + 1)))
                             : "",
        written, name);
    return name;
}

/* `T *p = SharedMemory<T>();` */
static void offset_pointer(rewrite *r, const variable *v) {
    const kernel *k = r->kernel;
    const node *init = initializer_of(k, v);
    if (init == NULL || !(init->holds & CARVES) || type_of(v->cursor).kind != CXType_Pointer ||
        !is(&k->code, init->first - 1, "=") ||
        find_outside(&k->code, init->first, init->end, "? ,") < init->end || (init->holds & SHARED))
        return;
    tokens type = {0}, *out = replace(r, init->first, init->end);
    put_assignable_type(r->job, &type, &k->code, v->declaration->parent->first, v->at);
    const char *cast = spelled(r->job, &type, 0, type.count);
    put(r->job, out, "(%s)((char *)static_cast<%s>(", cast, cast);
    put_node(r, out, init, GAP_NONE);
    put(r->job, out, ") + " OWN_PART ")");
}

void divide_shared_memory(rewrite *r) {
    const kernel *k = r->kernel;
    LIST(twin) twins = {0};
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if (n->kind == CXCursor_VarDecl && n->variable != NULL) offset_pointer(r, n->variable);
        if (n->kind != CXCursor_DeclRefExpr || !(n->facts & SHARED) ||
            (n->variable && !n->variable->dynamic))
            continue;
        const CXCursor shared = clang_getCursorReferenced(n->cursor);
        int t = 0;
        while (t < twins.count && !clang_equalCursors(twins.items[t].cursor, shared)) t++;
        if (t == twins.count) PUSH(r->job, twins, (twin){shared, declare_twin(r, n)});
        const node *around = n->parent;
        while (around->kind == CXCursor_ParenExpr) around = around->parent;
        const bool dynamic = clang_Cursor_hasVarDeclExternalStorage(shared) == 1;
        if (dynamic && around->kind == CXCursor_UnaryExpr)
            refuse(r->job, place_of_node(k, n), "dynamic shared memory has no size to take");
        /* The address of an array is that of its first element, but the twin is a pointer. */
        const node *whole =
            dynamic && same(around->op, "&") && around->children.count == 1 ? around : n;
        put(r->job, replace(r, whole->first, whole->end), "%s", twins.items[t].name);
    }
}
