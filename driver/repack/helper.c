#include "repack/helper.h"

static _Noreturn void refuse_helper(const helper *h, const char *reason) {
    refuse(
        h->job, place_of_node(h->kernel, h->call),
        "%s has to be repacked with the kernel, for its use of indices, barriers, warps or shared "
        "memory, but %s",
        h->name, reason);
}

static int opening_parenthesis(const kernel *k, const node *call) {
    const int last = call->end - 1 - is(&k->code, call->end - 1, ";");
    for (int at = call->first; at < last; at++)
        if (is(&k->code, at, "(") && closing(&k->code, at) == last) return at;
    return call->end;
}

static nodes arguments_of(const kernel *k, const node *call) {
    const int open = opening_parenthesis(k, call);
    nodes found = {0};
    for (int i = 0; i < call->children.count; i++)
        if (child(call, i)->first > open) PUSH(k->job, found, child(call, i));
    return found;
}

static cursors parameters_of(job *j, CXCursor function) {
    const cursors parts = children_of(j, function);
    cursors found = {0};
    for (int i = 0; i < parts.count; i++)
        if (parts.items[i].kind == CXCursor_ParmDecl) PUSH(j, found, parts.items[i]);
    return found;
}

/* The `v` of `v.name(...)`, if its class is no template; else NULL. */
static const char *object_of(const helper *h) {
    const kernel *k = h->kernel;
    const int first = h->call->first;
    const CXCursor owner = clang_getCursorSemanticParent(h->cursor);
    const bool plain = (owner.kind == CXCursor_StructDecl || owner.kind == CXCursor_ClassDecl) &&
                       clang_Cursor_isNull(clang_getSpecializedCursorTemplate(owner)) &&
                       namespace_of(h->job, owner) != NULL;
    return plain && k->named[first] != NULL && is(&k->code, first + 1, ".") &&
                   is(&k->code, first + 2, h->name) &&
                   clang_equalCursors(clang_getTypeDeclaration(type_of(k->named[first]->cursor)),
                                      owner)
               ? k->named[first]->name
               : NULL;
}

static void choose_definition(helper *h, int argument_count) {
    const cursors callees = callees_of(h->kernel, h->call);
    h->name = callees.count > 0 ? name_of(h->job, callees.items[0]) : "this call";
    h->cursor = clang_getNullCursor();
    for (int i = 0; i < callees.count; i++) {
        CXCursor one = clang_getCursorDefinition(callees.items[i]);
        if (clang_Cursor_isNull(one))
            one = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(callees.items[i]));
        if (clang_equalCursors(one, h->cursor) ||
            (!clang_Cursor_isNull(one) && parameters_of(h->job, one).count < argument_count))
            continue;
        if (!clang_Cursor_isNull(h->cursor) || clang_Cursor_isNull(one))
            refuse_helper(h, "which overload is called depends on the template's arguments");
        h->cursor = one;
    }
    if (h->cursor.kind == CXCursor_CXXMethod) h->object = object_of(h);
    if (clang_Cursor_isNull(h->cursor) ||
        (namespace_of(h->job, h->cursor) == NULL && h->object == NULL) ||
        starts_with(h->name, "operator"))
        refuse_helper(h, "it is an operator, a constructor, or a member that is not called as "
                         "variable.name() on a plain class");
    const CXCursor general =
        clang_getCursorDefinition(clang_getSpecializedCursorTemplate(h->cursor));
    const bool implicit =
        !clang_Cursor_isNull(general) && offset_of(general) == offset_of(h->cursor);
    h->pattern = implicit ? general : h->cursor;
}

static void read_header(helper *h, nodes arguments) {
    const tokens *code = &h->code;
    h->type = is(code, 0, "template") ? closing(code, 1) + 1 : 0;
    h->name_at = find(code, h->type, code->count, h->name);
    const int open = find(code, h->name_at, code->count, "("), close = closing(code, open);
    h->body = find_outside(code, close + 1, code->count, "{");
    if (h->body >= code->count || !is(code, code->count - 1, "}"))
        refuse_helper(h, "a macro defines it");
    if (find(code, 0, close, "...") < close) refuse_helper(h, "it is variadic");
    const cursors declared = parameters_of(h->job, h->pattern);
    for (int i = 0, first = open + 1; i < declared.count; i++) {
        parameter p = {first, next_comma(code, first, close), -1,
                       i < arguments.count ? arguments.items[i] : NULL};
        const int equals = find_outside(code, p.first, p.end, "=");
        for (int at = p.first; at < equals; at++)
            if (is(code, at, name_of(h->job, declared.items[i]))) p.name = at;
        if (p.argument == NULL && equals == p.end)
            refuse_helper(h, "its default argument is not at its definition");
        PUSH(h->job, h->parameters, p);
        first = p.end + 1;
    }
}

void rename_word(helper *h, const char *from, const char *to) {
    PUSH(h->job, h->from, from);
    PUSH(h->job, h->to, to);
}

static bool kernel_declares(const kernel *k, const char *name) {
    for (int i = 0; i < k->variables.count; i++)
        if (same(k->variables.items[i]->name, name)) return true;
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if (clang_isDeclaration(n->kind) && n->variable == NULL &&
            same(name_of(k->job, n->cursor), name))
            return true;
    }
    return is(&k->code, 0, "template") &&
           find(&k->code, 0, closing(&k->code, 1), name) < closing(&k->code, 1);
}

/* A name from outside the helper must mean the same in the kernel. */
static void keep_meaning(helper *h, CXCursor named, words *outer) {
    if (named.kind == CXCursor_OverloadedDeclRef) named = clang_getOverloadedDecl(named, 0);
    const char *space = clang_isDeclaration(named.kind) ? namespace_of(h->job, named) : NULL;
    const char *name = name_of(h->job, named);
    if (h->object != NULL && space == NULL && clang_isDeclaration(named.kind) && !is_local(named) &&
        named.kind != CXCursor_FieldDecl)
        refuse_helper(h, text_of(h->job, "it uses %s from a class", name));
    if (space == NULL || named.kind == CXCursor_TemplateTypeParameter ||
        named.kind == CXCursor_NonTypeTemplateParameter || is_local(named) || listed(outer, name))
        return;
    PUSH(h->job, *outer, name);
    const char *here = namespace_of(h->job, h->kernel->cursor);
    const CXCursor home =
        h->object != NULL ? clang_getCursorSemanticParent(h->pattern) : h->pattern;
    const bool moved =
        !same(here, namespace_of(h->job, home)) && !(in_prelude(named) && *space == '\0');
    if (moved || (!starts_with(name, "__") && !among(name, "threadIdx blockIdx blockDim gridDim") &&
                  kernel_declares(h->kernel, name)))
        rename_word(h, name, text_of(h->job, "%s%s", *space != '\0' ? space : "::", name));
}

static void read_names(helper *h, CXCursor parent, words *outer) {
    const cursors children = children_of(h->job, parent);
    for (int i = 0; i < children.count; i++) {
        const CXCursor c = children.items[i];
        if (c.kind == CXCursor_LambdaExpr || is_function(c))
            refuse_helper(h, "it holds a lambda or a class");
        if (c.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(c) == CX_SC_Static &&
            !annotated(h->job, c, "shared") && !is_constant_type(type_of(c)))
            refuse_helper(h, "it has a static variable");

        if ((clang_isDeclaration(c.kind) && c.kind != CXCursor_FieldDecl) ||
            c.kind == CXCursor_LabelStmt) {
            const char *name = name_of(h->job, c);
            if (*name != '\0' && !listed(&h->locals, name)) PUSH(h->job, h->locals, name);
        } else if (c.kind == CXCursor_MemberRefExpr && children_of(h->job, c).count == 0) {
            PUSH(h->job, *outer, name_of(h->job, c));
            rename_word(h, name_of(h->job, c),
                        text_of(h->job, "%s.%s", h->object, name_of(h->job, c)));
        } else if (c.kind == CXCursor_CXXThisExpr) {
            rename_word(h, "this", text_of(h->job, "(&%s)", h->object));
        } else if (c.kind == CXCursor_OverloadedDeclRef) {
            keep_meaning(h, c, outer);
        } else if (c.kind == CXCursor_DeclRefExpr || clang_isReference(c.kind)) {
            keep_meaning(h, clang_getCursorReferenced(c), outer);
        }
        read_names(h, c, outer);
    }
}

static bool calls_helper(const helper *h, CXCursor parent, cursors *seen) {
    const cursors children = children_of(h->job, parent);
    for (int i = 0; i < children.count; i++) {
        const CXCursor c = children.items[i];
        const CXCursor callee = clang_getCursorDefinition(
            c.kind == CXCursor_OverloadedDeclRef && clang_getNumOverloadedDecls(c) == 1
                ? clang_getOverloadedDecl(c, 0)
                : c);
        bool unseen = is_function(callee);
        if (unseen && clang_equalCursors(callee, h->cursor)) return true;
        for (int s = 0; s < seen->count; s++) unseen &= !clang_equalCursors(seen->items[s], callee);
        if (unseen) PUSH(h->job, *seen, callee);
        if ((unseen && calls_helper(h, callee, seen)) || calls_helper(h, c, seen)) return true;
    }
    return false;
}

helper find_helper(kernel *k, const node *call) {
    helper h = {k, k->job, call};
    const nodes arguments = arguments_of(k, call);
    choose_definition(&h, arguments.count);
    if (calls_helper(&h, h.cursor, &(cursors){0})) refuse_helper(&h, "it calls itself");
    h.code = preprocessed(k->source, source_span(k, h.pattern));
    read_header(&h, arguments);
    words outer = {0};
    read_names(&h, h.pattern, &outer);
    for (int i = 0; i < h.locals.count; i++)
        if (listed(&outer, h.locals.items[i]))
            refuse_helper(&h, text_of(h.job, "it uses %s for two things", h.locals.items[i]));
    return h;
}

void rename_locals(helper *h) {
    kernel *k = h->kernel;
    for (int i = 0; i < h->locals.count; i++) {
        const char *name = h->locals.items[i], *fresh;
        if (listed(&h->from, name)) continue;
        do fresh = fresh_name(k, name);
        while (!same(fresh, name) && listed(&h->locals, fresh));
        rename_word(h, name, fresh);
    }
}

void put_renamed(const helper *h, tokens *out, const tokens *code, int first, int end, gap before) {
    for (int at = first; at < end; at++) {
        const int start = out->count;
        put_range(h->job, out, code, at, at + 1, at == first ? before : GAP_KEPT);
        int entry = is_plain_word(code, at) ? h->from.count - 1 : -1;
        while (entry >= 0 && !same(h->from.items[entry], text_at(code, at))) entry--;
        if (entry < 0) continue;
        const tokens with = lex(h->job, h->to.items[entry], NULL);
        out->items[start].text = with.items[0].text;
        out->items[start].kind = with.items[0].kind;
        put_range(h->job, out, &with, 1, with.count, GAP_KEPT);
    }
}

/* The argument written at the call for template parameter `index`, or NULL. */
static const char *written_argument(const helper *h, int index) {
    const tokens *code = &h->kernel->code;
    const int open = opening_parenthesis(h->kernel, h->call);
    int first = find(code, h->call->first, open, "<") + 1;
    if (first > open) return NULL;
    const int close = open - 1;
    for (; index > 0 && first < close; index--) first = next_comma(code, first, close) + 1;
    if (first >= close) return NULL;
    const int end = next_comma(code, first, close);
    return text_of(h->job, "%s%s", spelled(h->job, code, first, end),
                   end == close && is(code, close, ">>") ? ">" : "");
}

static const char *resolved_argument(const helper *h, int index) {
    if (index >= clang_Cursor_getNumTemplateArguments(h->cursor)) return NULL;
    const enum CXTemplateArgumentKind kind =
        clang_Cursor_getTemplateArgumentKind(h->cursor, (unsigned)index);
    if (kind == CXTemplateArgumentKind_Integral)
        return text_of(h->job, "%lld",
                       clang_Cursor_getTemplateArgumentValue(h->cursor, (unsigned)index));
    if (kind != CXTemplateArgumentKind_Type) return NULL;
    return text_taken(h->job, clang_getTypeSpelling(clang_Cursor_getTemplateArgumentType(
                                  h->cursor, (unsigned)index)));
}

/* In a template kernel, from a parameter that is T, a reference to T or a pointer to T. */
static const char *deduced_argument(const helper *h, const char *name) {
    for (int i = 0; i < h->parameters.count; i++) {
        const parameter *p = &h->parameters.items[i];
        int named = 0, pointers = is(&h->code, p->name + 1, "["),
            others = p->name < 0 || p->argument == NULL;
        for (int at = p->first; at < p->name; at++) {
            named += is(&h->code, at, name);
            pointers += is(&h->code, at, "*");
            others +=
                !is(&h->code, at, name) && !is(&h->code, at, "* & const volatile __restrict__");
        }
        if (named != 1 || others > 0 || pointers > 1) continue;
        const char *type =
            pointers ? pointee_name(h->kernel, p->argument) : type_name(h->kernel, p->argument);
        if (type != NULL) return type;
    }
    return NULL;
}

static const char *put_template_argument(helper *h, tokens *out, int index, int first, int end,
                                         bool anywhere) {
    const int equals = find_outside(&h->code, first, end, "=");
    const char *name = text_at(&h->code, equals - 1);
    if (!listed(&h->locals, name)) return "";
    const char *value = anywhere ? resolved_argument(h, index) : NULL;
    if (value == NULL) value = written_argument(h, index);
    if (value == NULL) value = resolved_argument(h, index);
    if (value == NULL) value = deduced_argument(h, name);
    tokens fallback = {0};
    if (equals < end) put_renamed(h, &fallback, &h->code, equals + 1, end, GAP_NONE);
    const bool deducible = find(&h->code, h->name_at, h->body, name) < h->body;
    if (value == NULL && equals < end && !deducible)
        value = spelled(h->job, &fallback, 0, fallback.count);
    if (value == NULL)
        refuse_helper(h,
                      text_of(h->job, "its %s cannot be deduced here; write it at the call", name));
    const bool is_type = is(&h->code, first, "typename class") && equals == first + 2;
    if (is_type && lex(h->job, value, NULL).count == 1) {
        rename_word(h, name, value);
        return value;
    }
    put(h->job, out, "\n%s", is_type ? "using" : "constexpr");
    put_renamed(h, out, &h->code, is_type ? equals - 1 : first, equals, GAP_SPACE);
    put(h->job, out, " = %s;", value);
    return value;
}

const char *put_template_arguments(helper *h, tokens *out, bool anywhere) {
    words values = {0};
    const int close = h->type - 1;
    for (int first = 2, index = 0; first < close; index++) {
        const int end = next_comma(&h->code, first, close);
        PUSH(h->job, values, put_template_argument(h, out, index, first, end, anywhere));
        first = end + 1;
    }
    return text_joined(h->job, &values, ", ");
}
