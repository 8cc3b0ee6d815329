/* What each node of the kernel does, with all that it calls.

   A helper is only summed up here. If merging concerns it at all, it is marked INLINE, and the
   passes see its code once that is in the kernel. */
#include "repack/kernel.h"

#include <string.h>

/* What a caller cannot see through. */
enum {
    SENSITIVE =
        BARRIER | WARP | LOCKSTEP | GROUP | TILE | QUERY | INDEX | ASSEMBLY | UNKNOWN | INLINE
};

static unsigned facts_of_declaration(kernel *k, CXCursor declaration);
static unsigned facts_below(kernel *k, CXCursor cursor);

static _Noreturn void refuse_unparsed(kernel *k, CXCursor declaration, const parse_error *error) {
    const span part = source_span(k, declaration);
    int at = part.first;
    const unsigned into = error != NULL ? error->at.first - extent_of(declaration).first : 0;
    const token *code = part.file->code.items;
    while (at + 1 < part.end && code[at + 1].offset <= code[part.first].offset + into) at++;
    refuse(k->job, place_at(&part.file->code, at), "cannot parse %s, which the kernel uses%s%s",
           name_of(k->job, declaration), error != NULL ? ": " : "",
           error != NULL ? error->message : "");
}

void check_parsed(kernel *k, const tokens *code, int first, int end) {
    for (int i = 0; i < k->program.invalid.count; i++) {
        const CXCursor invalid = k->program.invalid.items[i];
        const bool host = is_function(invalid) && !annotated(k->job, invalid, "device");
        if (host || invalid.kind == CXCursor_FieldDecl || in_prelude(invalid)) continue;
        const char *name = name_of(k->job, invalid);
        int at = find(code, first, end, name);
        while (at < end && !is_function(invalid) && is(code, at - 1, ". ->"))
            at = find(code, at + 1, end, name);
        /* A host variable that did not parse may share its name with one of the kernel's. */
        const bool declares = is_plain_word(code, at - 1) || is(code, at - 1, "* &");
        if (at < end && !(invalid.kind == CXCursor_VarDecl && declares &&
                          !annotated(k->job, invalid, "device")))
            refuse_unparsed(k, invalid, error_within(&k->program, extent_of(invalid)));
    }
}

static unsigned facts_of_builtin(const char *annotation) {
    static const struct {
        const char *word;
        unsigned facts;
    } table[] = {{"pure", 0},
                 {"load", LOAD},
                 {"barrier", BARRIER},
                 {"vote", BARRIER | VOTE},
                 {"warp", WARP | EFFECT},
                 {"lockstep", LOCKSTEP | EFFECT},
                 {"group", GROUP | EFFECT},
                 {"tile", TILE},
                 {"query", QUERY},
                 {"atomic", ATOMIC | EFFECT}};
    for (size_t i = 0; i < CTAS_COUNT_OF(table); i++)
        if (same(annotation, table[i].word)) return table[i].facts;
    return EFFECT;
}

static unsigned facts_of_index(const kernel *k, const char *name, const char *member) {
    const bool changes =
        among(name, k->job->request->blocks ? "blockIdx gridDim" : "threadIdx blockDim");
    return (changes && !among(member, "y z") ? INDEX : 0U) |
           (same(name, "threadIdx") ? THREAD_ID : 0U);
}

static bool is_sensitive_word(const char *word) {
    return among(word, "threadIdx blockIdx blockDim gridDim asm __shared__") ||
           starts_with(word, "__sync") || starts_with(word, "__shfl") ||
           starts_with(word, "__reduce") || starts_with(word, "__ballot");
}

/* Code that #if skipped is not in the tree, so its words have to tell. */
static unsigned facts_in_text(kernel *k, span part) {
    check_parsed(k, &part.file->code, part.first, part.end);
    for (int i = part.first; i < part.end; i++)
        if (part.file->skipped[i] && is_sensitive_word(text_at(&part.file->code, i))) return INLINE;
    return 0;
}

/* Host code may pass a `[] __device__ (...) {...}` to a template kernel. */
static bool has_sensitive_lambda(const kernel *k) {
    for (int f = 0; f < k->source->files.count; f++) {
        const tokens *code = &k->source->files.items[f]->code;
        for (int at = 0; at < code->count; at++) {
            if (!is(code, at, "]") || !is(code, at + 1, "__device__ __host__")) continue;
            for (int end = closing(code, find(code, at, code->count, "{")); at < end; at++)
                if (is_sensitive_word(text_at(code, at))) return true;
        }
    }
    return false;
}

static unsigned facts_of_assembly(kernel *k, CXCursor statement) {
    const span part = source_span(k, statement);
    return is(&part.file->code, part.first, "asm __asm__ __asm") &&
                   harmless_assembly(&part.file->code, part.first, part.end)
               ? EFFECT
               : EFFECT | ASSEMBLY;
}

/* The idiom that gives templates dynamic shared memory: `extern __shared__ int m[]; return (T *)m;`
 */
static bool only_returns_shared(span part) {
    const tokens *code = &part.file->code;
    const int open = find_outside(code, part.first, part.end, "{");
    const int semicolon = find(code, open, part.end, ";");
    return is(code, open + 1, "extern") && find(code, open, semicolon, "__shared__") < semicolon &&
           is(code, semicolon + 1, "return") &&
           find(code, semicolon + 1, part.end, ";") == part.end - 2 &&
           find(code, semicolon, part.end, "+ - [ ? ,") == part.end &&
           is(code, part.end - 3 - is(code, part.end - 3, ")"), text_at(code, semicolon - 3));
}

static unsigned facts_of_function(kernel *k, CXCursor function) {
    if (clang_CXXMethod_isDefaulted(function))
        return (same(name_of(k->job, function), "operator=") ? EFFECT : 0U) |
               (facts_of_declaration(k, clang_getCursorSemanticParent(function)) &
                ~(unsigned)DESTRUCTOR);
    if (in_prelude(function)) return facts_of_builtin(annotation_of(k->job, function));
    if (is_local(clang_getCursorSemanticParent(function))) return EFFECT | LOAD; /* a lambda */
    if (clang_CXXMethod_isVirtual(function)) return UNKNOWN | EFFECT;
    CXCursor definition = clang_getCursorDefinition(function);
    if (clang_Cursor_isNull(definition))
        definition = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(function));
    if (clang_Cursor_isNull(definition))
        return starts_with(name_of(k->job, function), "__builtin_") ? EFFECT : UNKNOWN | EFFECT;
    const parse_error *error = error_within(&k->program, extent_of(definition));
    if (error != NULL) refuse_unparsed(k, definition, error);
    const span part = source_span(k, definition);
    const bool blocks = k->job->request->blocks;
    if (blocks && only_returns_shared(part)) return CARVES;
    /* The first declaration may hold the default arguments. */
    const CXCursor first = clang_getCanonicalCursor(function);
    const unsigned facts = facts_below(k, definition) | facts_in_text(k, part) |
                           (clang_isCursorDefinition(first) ? 0U : facts_below(k, first));
    const bool sensitive = (facts & SENSITIVE) || (blocks && (facts & (SHARED | CARVES))) ||
                           ((facts & (ATOMIC | VOLATILE)) && (facts & LOOP)) ||
                           (!blocks && (facts & VOLATILE));
    return sensitive ? INLINE | EFFECT | (facts & BARRIER)
                     : facts & (THREAD_ID | ATOMIC | VOLATILE | LOAD | EFFECT | DIVIDES | RECURSES);
}

/* At least those of its initializer. */
static tokens tokens_of_field(kernel *k, CXCursor field) {
    if (is_in_kernel(k, field)) {
        const int first = token_at(k, offset_of(field));
        const int count = find_outside(&k->code, first, k->code.count, ";") - first;
        return (tokens){k->code.items + first, count, count};
    }
    span part = source_span(k, field);
    part.end = find_outside(&part.file->code, part.first, part.file->code.count, ";");
    if (find(&part.file->code, part.first, part.end, "= {") == part.end) return (tokens){0};
    return preprocessed(k->source, part);
}

/* libclang has no cursors for a member's initializer, so its words have to tell. */
static unsigned facts_of_initializer(kernel *k, CXCursor field) {
    if (field.kind != CXCursor_FieldDecl) return 0;
    const tokens code = tokens_of_field(k, field);
    unsigned facts = 0;
    for (int at = 0; at < code.count; at++) {
        if (is_sensitive_word(text_at(&code, at))) return INLINE;
        for (int i = 0; is(&code, at + 1, "( <") && i < k->program.functions.count; i++)
            if (is(&code, at, name_of(k->job, k->program.functions.items[i])))
                facts |= facts_of_declaration(k, k->program.functions.items[i]);
    }
    return facts & (INLINE | ATOMIC | THREAD_ID);
}

static unsigned facts_of_type(kernel *k, CXType type) {
    while (is_array_type(type)) type = clang_getArrayElementType(type);
    return type.kind == CXType_Record ? facts_of_declaration(k, clang_getTypeDeclaration(type)) : 0;
}

/* What making and ending an object may do without a call in the text. */
static unsigned facts_of_record(kernel *k, CXCursor record) {
    if (in_prelude(record)) return 0;
    if (clang_isInvalidDeclaration(record))
        refuse_unparsed(k, record, error_within(&k->program, extent_of(record)));
    cursors members = children_of(k->job, record);
    if (members.count == 0)
        members = children_of(k->job, clang_getSpecializedCursorTemplate(record));
    unsigned facts = 0;
    bool constructed = false, points = false, has_array = false;
    for (int i = 0; i < members.count; i++) {
        const CXCursor m = members.items[i];
        const bool own = is_function(m) && !clang_CXXMethod_isDefaulted(m);
        if (m.kind == CXCursor_FieldDecl || m.kind == CXCursor_CXXBaseSpecifier) {
            facts |= facts_of_type(k, type_of(m)) | facts_of_initializer(k, m);
            points |= type_of(m).kind == CXType_Pointer;
            has_array |= is_array_type(type_of(m));
        }
        if (own &&
            (m.kind == CXCursor_Destructor || clang_CXXConstructor_isDefaultConstructor(m)) &&
            annotated(k->job, m, "device"))
            facts |= facts_of_declaration(k, m) & (INLINE | ATOMIC | THREAD_ID);
        if (own && (m.kind == CXCursor_Destructor || same(name_of(k->job, m), "operator=")))
            facts |= DESTRUCTOR;
        constructed |= own && m.kind == CXCursor_Constructor;
    }
    return facts |
           (constructed && points && has_array ? DESTRUCTOR : 0U); /* it may point into itself */
}

static unsigned facts_of_declaration(kernel *k, CXCursor declaration) {
    for (int i = 0; i < k->summaries.count; i++)
        if (clang_equalCursors(k->summaries.items[i].cursor, declaration))
            return k->summaries.items[i].facts;
    /* What a function that calls itself sees. Its other facts reach every caller through it. */
    const int at = k->summaries.count;
    PUSH(k->job, k->summaries,
         (summary){declaration, is_function(declaration) ? EFFECT | RECURSES : 0});
    unsigned facts = is_function(declaration) ? facts_of_function(k, declaration)
                                              : facts_of_record(k, declaration);
    /* Those that it calls in a cycle were summed up too early. */
    for (int i = at + 1; i < k->summaries.count; i++)
        if (k->summaries.items[i].facts & RECURSES) k->summaries.items[i].facts |= facts;
    return k->summaries.items[at].facts = facts;
}

static void add_overloads(kernel *k, CXCursor callee, cursors *found) {
    const cursors parts = children_of(k->job, callee);
    for (int i = 0; i < parts.count; i++) {
        const CXCursor part = parts.items[i];
        if (part.kind != CXCursor_OverloadedDeclRef) continue;
        for (unsigned o = 0; o < clang_getNumOverloadedDecls(part); o++) {
            const CXCursor one = clang_getOverloadedDecl(part, o);
            if (is_function(one)) PUSH(k->job, *found, one);
        }
        /* Instantiation also finds those that come later, and explicit specialisations. */
        const char *name = name_of(k->job, part);
        for (int f = 0; f < k->program.functions.count; f++)
            if (same(name_of(k->job, k->program.functions.items[f]), name))
                PUSH(k->job, *found, k->program.functions.items[f]);
    }
}

static cursors callees_at(kernel *k, CXCursor call) {
    cursors found = {0};
    const CXCursor resolved = clang_getCursorReferenced(call);
    if (is_function(resolved)) {
        PUSH(k->job, found, resolved);
        return found;
    }
    const cursors parts = children_of(k->job, call);
    for (int i = 0; i < parts.count; i++) add_overloads(k, parts.items[i], &found);
    return found;
}

cursors callees_of(kernel *k, const node *call) {
    return callees_at(k, call->cursor);
}

static bool mentions(const kernel *k, CXCursor cursor, const char *word) {
    const extent e = extent_of(cursor);
    const char *text = clang_getFileContents(k->program.unit, e.file, NULL);
    if (text == NULL || e.end <= e.first) return true;
    const tokens code = lex(k->job, text_part(k->job, text + e.first, e.end - e.first), NULL);
    for (int i = 0; i < code.count; i++)
        if (is(&code, i, word) || macro_at(k->source, text_at(&code, i), k->source->kernel_begins))
            return true;
    return false;
}

/* A call through a pointer, or on a type that is not known yet, may reach any function that fits.
 */
static unsigned facts_of_open_call(kernel *k, CXCursor call) {
    const cursors parts = children_of(k->job, call);
    if (parts.count == 0 || !clang_isExpression(parts.items[0].kind)) return 0; /* T(x) */
    const CXCursor callee = parts.items[0];
    const bool member =
        callee.kind == CXCursor_MemberRefExpr && type_of(callee).kind != CXType_Pointer;
    unsigned facts = EFFECT | LOAD;
    for (int i = 0; i < k->program.functions.count; i++) {
        const CXCursor f = k->program.functions.items[i];
        const char *name = name_of(k->job, f);
        const bool fits = member ? mentions(k, callee, name)
                          : f.kind == CXCursor_FunctionDecl
                              ? type_of(callee).kind == CXType_Pointer ||
                                    type_of(callee).kind == CXType_FunctionProto
                              : same(name, "operator()") || mentions(k, callee, name);
        if (fits && annotated(k->job, f, "device")) facts |= facts_of_declaration(k, f);
    }
    for (int i = 0; member && i < k->program.methods.count; i++)
        if (mentions(k, callee, name_of(k->job, k->program.methods.items[i])))
            facts |= facts_of_declaration(k, k->program.methods.items[i]) & (WARP | TILE | GROUP);
    return (facts & INLINE) || (!member && has_sensitive_lambda(k)) ? UNKNOWN | EFFECT : facts;
}

static unsigned facts_of_call(kernel *k, CXCursor call) {
    const cursors callees = callees_at(k, call);
    unsigned facts = callees.count == 0 ? facts_of_open_call(k, call) : 0;
    for (int i = 0; i < callees.count; i++) {
        const CXCursor f = callees.items[i];
        if (callees.count == 1 || in_prelude(f) || annotated(k->job, f, "device"))
            facts |= facts_of_declaration(k, f);
    }
    return facts;
}

/* Objects of a class template are made and converted without a call until it is instantiated. */
static unsigned facts_of_template(kernel *k, CXCursor class_template) {
    if (class_template.kind != CXCursor_ClassTemplate) return 0;
    unsigned facts = facts_of_declaration(k, class_template);
    const char *name = name_of(k->job, class_template);
    for (int i = 0; i < k->program.functions.count; i++) {
        const CXCursor f = k->program.functions.items[i];
        const bool implicit = f.kind == CXCursor_Constructor || f.kind == CXCursor_Destructor ||
                              starts_with(name_of(k->job, f), "operator");
        if (implicit && same(name_of(k->job, clang_getCursorSemanticParent(f)), name) &&
            annotated(k->job, f, "device"))
            facts |= facts_of_declaration(k, f) | (f.kind == CXCursor_Destructor ? DESTRUCTOR : 0U);
    }
    return facts & INLINE ? UNKNOWN : facts & (CARVES | DESTRUCTOR);
}

static unsigned facts_of_name(kernel *k, CXCursor named, const char *member) {
    if (named.kind != CXCursor_VarDecl) return 0;
    if (in_prelude(named)) return facts_of_index(k, name_of(k->job, named), member);
    const bool shared = annotated(k->job, named, "shared");
    if (!shared && clang_Cursor_hasVarDeclGlobalStorage(named) != 1) return 0;
    return (shared ? SHARED : 0U) | (is_constant_type(type_of(named)) && !shared ? 0U : LOAD);
}

/* Without those of its children. `member` follows it after a dot, or is empty. */
static unsigned facts_of_cursor(kernel *k, CXCursor cursor, const char *member) {
    const bool is_volatile =
        clang_isExpression(cursor.kind) && clang_isVolatileQualifiedType(type_of(cursor));
    const unsigned facts = is_volatile ? VOLATILE : 0;
    switch (cursor.kind) {
    case CXCursor_CallExpr: return facts_of_call(k, cursor);
    case CXCursor_DeclRefExpr:
        return facts | facts_of_name(k, clang_getCursorReferenced(cursor), member);
    case CXCursor_InitListExpr: return facts_of_type(k, type_of(cursor)) & ~(unsigned)DESTRUCTOR;
    case CXCursor_VarDecl: return facts_of_type(k, type_of(cursor));
    case CXCursor_TemplateRef: return facts_of_template(k, clang_getCursorReferenced(cursor));
    case CXCursor_CXXNewExpr:
    case CXCursor_CXXDeleteExpr: return EFFECT;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_GotoStmt: return LOOP;
    default: return facts;
    }
}

static bool is_volatile_pointer(CXType type) {
    while (type.kind == CXType_Pointer || is_reference_type(type) || is_array_type(type)) {
        if (is_array_type(type) && clang_isVolatileQualifiedType(type)) return true;
        type = is_array_type(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
        if (clang_isVolatileQualifiedType(type)) return true;
    }
    return false;
}

/* In a helper, anything that touches memory counts as an effect. */
static unsigned facts_below(kernel *k, CXCursor cursor) {
    const cursors children = children_of(k->job, cursor);
    const char *member = cursor.kind == CXCursor_MemberRefExpr ? name_of(k->job, cursor) : "";
    unsigned facts = 0;
    for (int i = 0; i < children.count; i++) {
        const CXCursor c = children.items[i];
        const CXType type = type_of(c);
        facts |= facts_of_cursor(k, c, member) | facts_below(k, c);
        if (c.kind == CXCursor_GCCAsmStmt) facts |= facts_of_assembly(k, c);
        if (c.kind == CXCursor_DeclRefExpr && is_volatile_pointer(type)) facts |= VOLATILE;
        if (type.kind == CXType_Pointer && clang_getPointeeType(type).kind != CXType_FunctionProto)
            facts |= LOAD;
        if (c.kind == CXCursor_ArraySubscriptExpr || c.kind == CXCursor_CXXThisExpr ||
            (c.kind == CXCursor_MemberRefExpr && children_of(k->job, c).count == 0) ||
            (c.kind == CXCursor_ParmDecl && is_reference_type(type)))
            facts |= LOAD;
    }
    return facts | DIVIDES | (facts & LOAD ? EFFECT : 0U);
}

static bool writes_variable(const kernel *k, const node *assignment) {
    for (int at = assignment->first; at < assignment->end; at++) {
        const variable *v = k->named[at];
        if (v == NULL) continue;
        for (int i = 0; i < v->uses.count; i++)
            if (v->uses.items[i].writer == assignment && !v->in_memory && !v->reference &&
                bare(child(assignment, 0))->kind != CXCursor_ConditionalOperator)
                return true;
    }
    return false;
}

static bool dereferences(const kernel *k, const node *n) {
    if (n->kind == CXCursor_ArraySubscriptExpr) return !is_array(child(n, 0));
    if (n->kind == CXCursor_MemberRefExpr && child(n, 0) != NULL)
        return is(&k->code, child(n, 0)->end, "->") ||
               is_reference_type(type_of(clang_getCursorReferenced(n->cursor)));
    return n->kind == CXCursor_UnaryOperator && same(n->op, "*");
}

/* Is only the address of `n` wanted? */
static bool is_addressed(const node *n) {
    const node *p = n->parent;
    if (p->kind == CXCursor_ParenExpr || (p->kind == CXCursor_ArraySubscriptExpr && is_array(n)))
        return is_addressed(p);
    return is_array(n) || (p->kind == CXCursor_UnaryOperator && same(p->op, "&"));
}

/* `SharedMemory<T> memory;` */
static bool is_shared_memory_object(kernel *k, const variable *v) {
    const node *type = v->declaration != NULL ? child(v->declaration, 0) : NULL;
    return type != NULL && type->first < v->at && (facts_of_cursor(k, type->cursor, "") & CARVES);
}

static unsigned facts_of_node(kernel *k, const node *n) {
    if (n->reach || n->kind == CXCursor_IntegerLiteral) return 0;
    const char *member = is(&k->code, n->end, ".") ? text_at(&k->code, n->end + 1) : "";
    unsigned facts = facts_of_cursor(k, n->cursor, member) & ~(unsigned)VOLATILE;
    const bool named = n->kind == CXCursor_DeclRefExpr;
    if (named && n->variable != NULL && n->variable->reference) facts |= LOAD;
    if (named && n->variable != NULL && n->variable->dynamic) facts |= SHARED;
    if (named && n->variable != NULL && is_shared_memory_object(k, n->variable)) facts |= CARVES;
    if (dereferences(k, n)) facts |= LOAD;
    if ((facts & LOAD) && n->kind != CXCursor_CallExpr && is_addressed(n)) facts &= ~(unsigned)LOAD;
    const bool own =
        named && n->variable != NULL && !n->variable->in_memory && !n->variable->reference;
    const bool accesses = (named && !own) || n->kind == CXCursor_ArraySubscriptExpr ||
                          n->kind == CXCursor_MemberRefExpr || dereferences(k, n);
    const bool through = child(n, 0) != NULL && type_of(n->cursor).kind == CXType_Dependent &&
                         is_volatile_pointer(type_of(child(n, 0)->cursor));
    if (accesses && !is_array(n) && !is_addressed(n) &&
        (clang_isVolatileQualifiedType(type_of(n->cursor)) || through))
        facts |= VOLATILE | LOAD;
    if (n->kind == CXCursor_CallExpr) facts |= facts_of_call(k, n->cursor) & VOLATILE;
    if (is_assignment(n) && !writes_variable(k, n)) facts |= EFFECT;
    if (among(n->op, "/ % /= %=")) facts |= DIVIDES;
    if (n->kind == CXCursor_GCCAsmStmt)
        facts |= EFFECT | (harmless_assembly(&k->code, n->first, n->end) ? 0U : ASSEMBLY);
    return facts;
}

void find_facts(kernel *k) {
    k->summaries.count = 0;
    for (int i = k->nodes.count - 1; i >= 0; i--) {
        node *n = k->nodes.items[i];
        n->facts = facts_of_node(k, n);
        n->holds |= n->facts;
        if (n->parent != NULL) n->parent->holds |= n->holds;
    }
}

node *barrier_in(const kernel *k, node *statement) {
    node *n = bare(statement);
    if (n->kind == CXCursor_DeclStmt && n->children.count == 1 && child(n, 0)->variable != NULL &&
        same(spelled(k->job, &k->code, n->first, child(n, 0)->variable->at), "const int"))
        n = initializer_of(k, child(n, 0)->variable);
    const bool whole = n != NULL && (n->facts & BARRIER) && !(n->facts & INLINE);
    return whole && (n != bare(statement)) == ((n->facts & VOTE) != 0) ? n : NULL;
}
