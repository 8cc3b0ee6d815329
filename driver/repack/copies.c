/* The code of one copy: its indices, its variables and its jumps, inside a loop over the copies. */
#include "repack/emit.h"

#include <stdlib.h>

static bool is_unevaluated(const variable *v, int at) {
    for (int i = 0; i < v->uses.count; i++)
        if (v->uses.items[i].node->first == at) return v->uses.items[i].access == UNEVALUATED;
    return false;
}

static const char *variable_text(const emitter *e, const variable *v, int at) {
    if (!is_copied(e->kernel, v)) return v->new_name;
    if (at == v->at)
        return v->in_memory ? text_of(e->job, "%s[%u]", v->new_name, e->factor) : v->new_name;
    const char *copy = is_unevaluated(v, at) ? "0" : e->copy;
    return text_of(e->job, v->reference ? "(*%s[%s])" : "%s[%s]", v->new_name, copy);
}

/* What the original saw as `name.x`, or NULL if merging leaves that alone. */
static const char *index_text(const emitter *e, const char *name) {
    const bool blocks = e->job->request->blocks;
    if (same(name, blocks ? "gridDim" : "blockDim"))
        return text_of(e->job, "%s.x * %u", name, e->factor);
    if (blocks && same(name, "blockIdx"))
        return text_of(e->job, "blockIdx.x * %u + %s", e->factor, e->copy);
    if (!blocks && same(name, "threadIdx"))
        return text_of(e->job, "threadIdx.x + %s * blockDim.x", e->copy);
    return NULL;
}

static void put_as(emitter *e, int at, const char *text) {
    token t = e->kernel->code.items[at];
    t.text = text;
    PUSH(e->job, e->out, t);
}

/* Returns the position after the built-in variable at `at`, or `at` if merging leaves it alone. */
static int put_index(emitter *e, int at, int first, int end) {
    const tokens *code = &e->kernel->code;
    const char *name = text_at(code, at), *x = index_text(e, name);
    const bool member = is(code, at + 1, ".");
    if (x == NULL || is(code, at - 1, ". ->") || (member && !is(code, at + 2, "x"))) return at;
    if (at > first && is(code, at - 1, "::")) e->out.items[e->out.count - 1].text = "";
    if (!member) {
        put_as(e, at,
               text_of(e->job, "%s{%s, %s.y, %s.z}",
                       among(name, "gridDim blockDim") ? "dim3" : "uint3", x, name, name));
        return at + 1;
    }
    const bool product = among(name, "gridDim blockDim");
    const bool alone = at > first && at + 3 < end &&
                       (is(code, at - 1, "= += -= [ ( , < <= >= == != && ||") ||
                        (product && is(code, at - 1, "+"))) &&
                       (is(code, at + 3, "; ] ) , + - < <= > >= == != && ||") ||
                        (product && is(code, at + 3, "* / %")));
    put_as(e, at, alone ? x : text_of(e->job, "(%s)", x));
    put_as(e, at + 1, "");
    put_as(e, at + 2, "");
    return at + 3;
}

static bool in_inner_loop(const node *jump) {
    for (const node *n = jump; !n->spread; n = n->parent)
        if (is_loop(n)) return true;
    return false;
}

bool survives(const mask *m, const node *jump) {
    return m->looping && m->owner == jump->target && jump->kind == CXCursor_ContinueStmt;
}

bool ends_kernel(const kernel *k, node *jump) {
    return child(k->body, k->body->children.count - 1)->region == step_of(jump)->region;
}

/* The copy clears its flags up to the jump's target, and the loop goes on with the next copy. */
static void put_masked_jump(emitter *e, node *jump) {
    const kernel *k = e->kernel;
    const bool returns = jump->kind == CXCursor_ReturnStmt;
    const bool clears = e->mask != NULL && !(returns && ends_kernel(k, jump));
    const bool has_value = returns && jump->children.count > 0;
    const bool braced = (clears || has_value) && jump->parent->kind != CXCursor_CompoundStmt;
    const int start = e->out.count;
    if (braced) put(e->job, &e->out, " {");
    if (has_value) put_code(e, jump->first + 1, jump->end, GAP_SPACE);
    for (const mask *m = e->mask; clears && m != NULL && inside(m->owner, jump->target);
         m = m->outer)
        if (!survives(m, jump)) put(e->job, &e->out, " %s[%s] =", m->name, e->copy);
    if (clears) put(e->job, &e->out, " false;");
    if (in_inner_loop(jump) && e->next_copy == NULL)
        e->next_copy = fresh_name(e->kernel, "next_copy");
    if (in_inner_loop(jump))
        put(e->job, &e->out, " goto %s;", e->next_copy);
    else
        put(e->job, &e->out, " continue;");
    if (braced) put(e->job, &e->out, " }");
    e->out.items[start].gap = k->code.items[jump->first].gap;
    e->out.items[start].above = k->code.items[jump->first].above;
    e->out.items[e->out.count - 1].beside = k->code.items[jump->end - 1].beside;
}

static node *masked_jump_at(const kernel *k, int at) {
    for (int i = 0; i < k->jumps.count; i++)
        if (k->jumps.items[i]->first == at && k->jumps.items[i]->masked) return k->jumps.items[i];
    return NULL;
}

/* A lambda without captures has to see the counter. */
static bool needs_capture(const kernel *k, int at) {
    if (!is(&k->code, at, "[") || !is(&k->code, at + 1, "]")) return false;
    for (int i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        if (n->first == at && n->kind == CXCursor_LambdaExpr) return n->holds & (INDEX | SHARED);
    }
    return false;
}

/* Returns the position after what it wrote. */
static int put_token(emitter *e, int at, int first, int end) {
    const kernel *k = e->kernel;
    const char *text = text_at(&k->code, at);
    node *jump = masked_jump_at(k, at);
    if (jump != NULL) {
        put_masked_jump(e, jump);
        return jump->end;
    }
    const int next = k->named[at] == NULL ? put_index(e, at, first, end) : at;
    if (next > at) return next;
    put_as(e, at,
           k->named[at] != NULL              ? variable_text(e, k->named[at], at)
           : same(text, "ctas_copy")         ? e->copy
           : same(text, "ctas_shared_bytes") ? e->shared_bytes
                                             : text);
    if (needs_capture(k, at)) put(e->job, &e->out, "=");
    return at + 1;
}

void put_code(emitter *e, int first, int end, gap before) {
    const int start = e->out.count;
    for (int at = first; at < end;) at = put_token(e, at, first, end);
    if (e->out.count == start || before == GAP_KEPT) return;
    gap *lead = &e->out.items[start].gap;
    if (before != GAP_LINE || *lead != GAP_BLANK) *lead = before;
}

void put_copy_loop(emitter *e) {
    put(e->job, &e->out, "\n#pragma unroll\nfor (int %s = 0; %s < %u; ++%s)", e->copy, e->copy,
        e->factor, e->copy);
}

/* The one variable that a step declares, or NULL. */
static variable *declared_by(const node *step) {
    return step->kind == CXCursor_DeclStmt && step->children.count == 1 ? child(step, 0)->variable
                                                                        : NULL;
}

static bool is_needed(const kernel *k, const variable *v, nodes steps) {
    for (int u = 0; u < v->uses.count; u++) {
        const node *step = step_of(v->uses.items[u].node);
        const variable *user = step != NULL ? declared_by(step) : NULL;
        if (user != NULL && user->recomputed) {
            if (is_needed(k, user, steps)) return true;
            continue;
        }
        for (int i = 0; i < steps.count; i++)
            if (steps.items[i] == step) return true;
    }
    return false;
}

static void forget_comments(emitter *e, int start) {
    for (int i = start; i < e->out.count; i++) {
        token *t = &e->out.items[i];
        t->above = t->beside = NULL;
        if (t->gap == GAP_BLANK) t->gap = GAP_LINE;
    }
}

void open_region(emitter *e, nodes steps) {
    const kernel *k = e->kernel;
    put_copy_loop(e);
    put(e->job, &e->out, " {");
    if (e->mask != NULL) put(e->job, &e->out, "\nif (!%s[%s]) continue;", e->mask->name, e->copy);
    e->next_copy = NULL;
    e->region_start = e->out.count;
    for (int i = 0; i < k->variables.count; i++) {
        const variable *v = k->variables.items[i];
        if (!v->recomputed || v->at >= steps.items[0]->first || !is_needed(k, v, steps)) continue;
        put_code(e, v->declaration->parent->first, v->declaration->parent->end, GAP_LINE);
        forget_comments(e, e->region_start);
    }
}

void close_region(emitter *e) {
    if (e->next_copy != NULL) {
        /* A goto must not pass a declaration in the label's own block. */
        tokens body = {0};
        put_range(e->job, &body, &e->out, e->region_start, e->out.count, GAP_KEPT);
        e->out.count = e->region_start;
        put(e->job, &e->out, "\n{");
        put_range(e->job, &e->out, &body, 0, body.count, GAP_KEPT);
        put(e->job, &e->out, "\n}\n%s:;", e->next_copy);
    }
    put(e->job, &e->out, "\n}");
}

static bool starts_as_zeros(const kernel *k, const variable *v) {
    const int first = declarator_end(&k->code, v->at), end = v->declaration->parent->end - 1;
    for (int at = first; at < end; at++) {
        const char *text = text_at(&k->code, at);
        char *rest = NULL;
        if (!among(text, "= { } , false") && (strtod(text, &rest) != 0 || rest == text))
            return false;
    }
    return first < end && is_array_type(type_of(v->cursor));
}

static const char *deduced_type(kernel *k, const variable *v) {
    node *init = initializer_of(k, v);
    const char *name =
        v->reference ? text_taken(k->job, clang_getTypeSpelling(clang_getCursorType(v->cursor)))
                     : unqualified_name(k->job, clang_getCursorType(v->cursor));
    if (name == NULL && init != NULL) name = type_name(k, init);
    if (name == NULL || starts_with(name, "auto") || starts_with(name, "const auto"))
        refuse(k->job, place_at(&k->code, v->at),
               "%s needs a copy for each merged thread, so write its type in place of auto",
               v->name);
    return name;
}

static void put_array_name(emitter *e, const variable *v, gap before) {
    put(e->job, &e->out, "%s%s[%u]", before == GAP_NONE ? "" : " ", v->new_name, e->factor);
}

static bool lacks_default_constructor(job *j, CXType type) {
    if (type.kind != CXType_Record) return false;
    const CXCursor record = clang_getTypeDeclaration(type);
    cursors members = children_of(j, record);
    if (members.count == 0) members = children_of(j, clang_getSpecializedCursorTemplate(record));
    bool has_others = false;
    for (int i = 0; i < members.count; i++) {
        if (clang_CXXConstructor_isDefaultConstructor(members.items[i])) return false;
        has_others |= members.items[i].kind == CXCursor_Constructor;
    }
    return has_others;
}

/* Turns the declaration of the array, from `start` on, into a union's, which constructs nothing. */
static void leave_unconstructed(emitter *e, const variable *v, int start) {
    const char *declaration = spelled(e->job, &e->out, start, e->out.count);
    const char *type = fresh_name(e->kernel, text_of(e->job, "%s_room", v->name));
    const char *room = fresh_name(e->kernel, text_of(e->job, "%s_copies", v->name));
    e->out.count = start;
    put(e->job, &e->out, "\nunion %s { %s __device__ %s() {} } %s;\nauto &%s = %s.%s;", type,
        declaration, type, room, v->new_name, room, v->new_name);
}

static void put_array(emitter *e, const variable *v) {
    kernel *k = e->kernel;
    const int first = v->declaration->parent->first, start = e->out.count;
    if (find(&k->code, first, v->at, "auto") < v->at) {
        const tokens type = lex(e->job, deduced_type(k, v), NULL);
        put_assignable_type(e->job, &e->out, &type, 0, type.count);
    } else {
        emitter renamed = *e;
        renamed.out = (tokens){0};
        put_code(&renamed, first, v->at, GAP_KEPT);
        put_assignable_type(e->job, &e->out, &renamed.out, 0, renamed.out.count);
    }
    put_array_name(e, v, is(&e->out, e->out.count - 1, "*") ? GAP_NONE : GAP_SPACE);
    const bool unsized = is(&k->code, v->at + 1, "[") && is(&k->code, v->at + 2, "]");
    if (unsized) put(e->job, &e->out, "[%lld]", clang_getArraySize(type_of(v->cursor)));
    put_code(e, v->at + (unsized ? 3 : 1), declarator_end(&k->code, v->at), GAP_KEPT);
    put(e->job, &e->out, "%s;", starts_as_zeros(k, v) ? " = {}" : "");
    forget_comments(e, start);
    e->out.items[start].gap = GAP_LINE;
    if (lacks_default_constructor(e->job, type_of(v->cursor))) leave_unconstructed(e, v, start);
}

static bool needs_first_value(const kernel *k, const variable *v) {
    return declarator_end(&k->code, v->at) < v->declaration->parent->end - 1 &&
           !starts_as_zeros(k, v);
}

/* An array or a constructor's arguments cannot be assigned, so they go through a variable. */
static void put_through_variable(emitter *e, const variable *v) {
    const node *statement = v->declaration->parent;
    const char *first = fresh_name(e->kernel, text_of(e->job, "first_%s", v->name)), *element = "";
    put(e->job, &e->out, "\n{");
    put_code(e, statement->first, v->at, GAP_LINE);
    put_as(e, v->at, first);
    put_code(e, v->at + 1, statement->end, GAP_KEPT);
    for (CXType type = type_of(v->cursor); is_array_type(type);
         type = clang_getArrayElementType(type)) {
        const char *i = fresh_name(e->kernel, "element"),
                   *row = text_of(e->job, "%s%s", first, element);
        put(e->job, &e->out,
            "\n#pragma unroll\nfor (unsigned %s = 0; %s < sizeof %s / sizeof %s[0]; ++%s)", i, i,
            row, row, i);
        element = text_of(e->job, "%s[%s]", element, i);
    }
    put(e->job, &e->out, "\n%s[%s]%s = %s%s%s;\n}", v->new_name, e->copy, element,
        v->reference ? "&" : "", first, element);
}

static void put_first_value(emitter *e, const variable *v) {
    const tokens *code = &e->kernel->code;
    const node *statement = v->declaration->parent;
    const int equals = declarator_end(code, v->at);
    if (!is(code, equals, "=") || (is(code, equals + 1, "{") && v->reference) ||
        is_array_type(type_of(v->cursor))) {
        if (v->reference)
            refuse(e->job, place_at(code, v->at), "bind reference %s with =, for it to be repacked",
                   v->name);
        put_through_variable(e, v);
        return;
    }
    const int start = e->out.count;
    put(e->job, &e->out, "\n%s[%s] =%s", v->new_name, e->copy, v->reference ? " &(" : "");
    e->out.items[start].above = code->items[statement->first].above;
    e->out.items[start].place = code->items[v->at].place;
    if (code->items[statement->first].gap == GAP_BLANK) e->out.items[start].gap = GAP_BLANK;
    if (!v->reference) {
        put_code(e, equals, statement->end, GAP_SPACE);
        /* That wrote the = again, so that an index alone after it needs no parentheses. */
        e->out.items[start + 4].text = "";
        return;
    }
    put_code(e, equals + 1, statement->end - 1, GAP_NONE);
    put(e->job, &e->out, ");");
}

static bool runs_in_loop(const kernel *k, const node *step, nodes steps) {
    const variable *v = declared_by(step);
    if (step->once || step->kind == CXCursor_NullStmt) return false;
    if (v != NULL && v->recomputed) return is_needed(k, v, steps);
    return v == NULL || !is_copied(k, v) || needs_first_value(k, v);
}

static void put_step(emitter *e, const node *step) {
    const variable *v = declared_by(step);
    if (v != NULL && !v->in_memory && is_copied(e->kernel, v))
        put_first_value(e, v);
    else
        put_code(e, step->first, step->end, GAP_LINE);
    if ((!is_statement(step) || step->reach) && !is(&e->out, e->out.count - 1, "; }"))
        put(e->job, &e->out, ";");
}

void put_region(emitter *e, nodes steps) {
    const kernel *k = e->kernel;
    bool loops = false;
    for (int i = 0; i < steps.count; i++) {
        const variable *v = declared_by(steps.items[i]);
        if (steps.items[i]->once)
            put_step(e, steps.items[i]);
        else if (v != NULL && is_copied(k, v))
            put_array(e, v);
        loops |= runs_in_loop(k, steps.items[i], steps);
    }
    if (loops) open_region(e, steps);
    for (int i = 0; i < steps.count; i++) {
        if (runs_in_loop(k, steps.items[i], steps)) put_step(e, steps.items[i]);
        put_comments(e->job, &e->out, &k->code, steps.items[i]->first, steps.items[i]->end);
    }
    if (loops) close_region(e);
}

void put_parameter_copies(emitter *e) {
    const kernel *k = e->kernel;
    for (int i = 0; i < k->variables.count; i++) {
        const variable *v = k->variables.items[i];
        if (v->declaration != NULL || !is_copied(k, v)) continue;
        const extent written = extent_of(v->cursor);
        int at = v->at;
        const tokens declared = as_variable(e->job, &k->code, token_at(k, written.first),
                                            token_at(k, written.end - 1) + 1, &at);
        const int start = e->out.count;
        put_assignable_type(e->job, &e->out, &declared, 0, at);
        put_array_name(e, v, is(&e->out, e->out.count - 1, "*") ? GAP_NONE : GAP_SPACE);
        put_range(e->job, &e->out, &declared, at + 1, declared.count, GAP_KEPT);
        e->out.items[start].gap = GAP_LINE;
        put(e->job, &e->out, ";");
        put_copy_loop(e);
        put(e->job, &e->out, " %s[%s] = %s;", v->new_name, e->copy, v->name);
    }
}
