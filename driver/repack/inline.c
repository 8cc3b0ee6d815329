/* Writes a helper's body in place of its call. The helper itself stays as it is, for other kernels.
 */
#include "repack/helper.h"

/* The tokens of the return type, without storage words. */
static tokens result_type(const helper *h) {
    tokens type = {0};
    const tokens *code = &h->code;
    int end = h->name_at;
    while (is(code, end - 1, "::")) end -= 2;
    for (int at = h->type; at < end; at++) {
        if (is(code, at, "__attribute__"))
            at = closing(code, at + 1);
        else if (!is(code, at,
                     "__device__ __host__ static inline __inline__ __inline __forceinline__ "
                     "__noinline__ constexpr extern \"C\""))
            put_renamed(h, &type, code, at, at + 1, GAP_KEPT);
    }
    if (find(&type, 0, type.count, "auto") == type.count) return type;
    return lex(h->job,
               text_taken(h->job, clang_getTypeSpelling(clang_getCursorResultType(h->cursor))),
               NULL);
}

static bool is_plain_variable(const node *argument) {
    return argument != NULL && argument->variable != NULL && argument->end == argument->first + 1;
}

static void put_cast(job *j, tokens *out, const tokens *type) {
    const char *name = spelled(j, type, 0, type->count);
    put(j, out, type->count == 1 ? "%s(" : "static_cast<%s>(", name);
}

bool inline_expression(rewrite *r, const node *call) {
    if (is_statement(call) || (call->facts & BARRIER)) return false;
    helper h = find_helper(r->kernel, call);
    const int first = h.body + 2, end = h.code.count - 2;
    const tokens type = result_type(&h);
    if (h.type > 0 || !is(&h.code, first - 1, "return") || is(&type, type.count - 1, "& && void") ||
        find(&h.code, first, end, "; {") < end)
        return false;
    for (int i = 0; i < h.parameters.count; i++) {
        const parameter *p = &h.parameters.items[i];
        node *argument = p->argument;
        if (argument == NULL || p->name != p->end - 1 || is(&h.code, p->name - 1, "& &&") ||
            argument->end != argument->first + 1 || (argument->holds & (LOAD | EFFECT)) ||
            (is_plain_variable(argument) && argument->variable->escapes))
            return false;
        /* The cast makes it a value, which nothing in the helper can change or bind to. */
        tokens declared = {0}, value = {0};
        put_assignable_type(h.job, &declared, &h.code, p->first, p->name);
        put_cast(h.job, &value, &declared);
        put(h.job, &value, "%s)", text_at(&r->kernel->code, argument->first));
        rename_word(&h, text_at(&h.code, p->name), spelled(h.job, &value, 0, value.count));
    }
    if (h.parameters.count > 0 &&
        find(&h.code, first, end, "= += -= *= /= %= &= |= ^= <<= >>= ++ --") < end)
        return false;
    tokens *out = replace(r, call->first, call->end);
    if (out == NULL) return true;
    put_cast(h.job, out, &type);
    put_renamed(&h, out, &h.code, first, end, GAP_NONE);
    put(h.job, out, ")");
    return true;
}

/* The start of the helper's statement that holds the token. */
static int statement_start(const helper *h, int at) {
    while (!is(&h->code, at - 1, "; { }")) at--;
    return at;
}

/* Marks the declaration around `at` for the top of the kernel, with the constants that it needs. */
static void mark_declaration(const helper *h, int at, bool *moved) {
    const int first = statement_start(h, at),
              end = find_outside(&h->code, first, h->code.count, ";");
    if (moved[first]) return;
    for (int i = first; i <= end && i < h->code.count; i++) moved[i] = true;
    for (int i = first; i < end; i++) {
        if (!is_plain_word(&h->code, i) || !listed(&h->locals, text_at(&h->code, i))) continue;
        const int declared = find(&h->code, 0, first, text_at(&h->code, i));
        if (declared > h->body && declared < first) mark_declaration(h, declared, moved);
    }
}

static const instance *known_instance(const kernel *k, const char *key) {
    for (int i = 0; i < k->instances.count; i++)
        if (same(k->instances.items[i].key, key)) return &k->instances.items[i];
    return NULL;
}

/* All calls of a helper see the same shared variables, so those go to the top of the kernel, once.
 */
static void move_shared(rewrite *r, helper *h, const bool *moved) {
    kernel *k = h->kernel;
    tokens arguments = {0};
    const char *key = text_of(h->job, "%s<%s>", text_taken(h->job, clang_getCursorUSR(h->pattern)),
                              put_template_arguments(h, &arguments, true));
    const instance *known = known_instance(k, key);
    if (known != NULL) {
        for (int i = 0; i < known->from.count; i++)
            rename_word(h, known->from.items[i], known->to.items[i]);
        return;
    }
    tokens *top = at_top(r);
    put_range(h->job, top, &arguments, 0, arguments.count, GAP_KEPT);
    instance made = {key, {0}, {0}};
    for (int at = 0; at < h->code.count; at++) {
        if (moved[at])
            put_renamed(h, top, &h->code, at, at + 1, moved[at - 1] ? GAP_KEPT : GAP_LINE);
        if ((!moved[at] && at >= h->type) || !listed(&h->locals, text_at(&h->code, at))) continue;
        tokens name = {0};
        put_renamed(h, &name, &h->code, at, at + 1, GAP_NONE);
        PUSH(h->job, made.from, text_at(&h->code, at));
        PUSH(h->job, made.to, spelled(h->job, &name, 0, name.count));
    }
    PUSH(h->job, k->instances, made);
}

/* Can the variable itself stand for the parameter? */
static bool is_alias(const helper *h, const parameter *p) {
    if (!is_plain_variable(p->argument) || p->name < 0) return false;
    if (is_group(h->job, p->argument->cursor)) return true;
    if (!is(&h->code, p->name - 1, "&")) return false;
    /* A reference that is not const binds only to its own type. */
    const char *own = type_name(h->kernel, p->argument);
    return find(&h->code, p->first, p->name, "const volatile") == p->name ||
           (own != NULL && is_constant_type(type_of(p->argument->cursor)) &&
            same(text_of(h->job, "const %s", own),
                 spelled(h->job, &h->code, p->first, p->name - 1)));
}

static void put_parameter(helper *h, tokens *out, const parameter *p) {
    const kernel *k = h->kernel;
    if (is_alias(h, p) || (p->name < 0 && p->argument == NULL)) return;
    if (p->name < 0) {
        put(h->job, out, "\n(void)(");
        put_range(h->job, out, &k->code, p->argument->first, p->argument->end, GAP_NONE);
        put(h->job, out, ");");
        return;
    }
    int name = p->name;
    const tokens declaration = as_variable(h->job, &h->code, p->first, p->end, &name);
    put_renamed(h, out, &declaration, 0, declaration.count, GAP_LINE);
    put(h->job, out, " =");
    if (p->argument != NULL)
        put_range(h->job, out, &k->code, p->argument->first, p->argument->end, GAP_SPACE);
    else
        put_renamed(h, out, &h->code, find_outside(&h->code, p->first, p->end, "=") + 1, p->end,
                    GAP_SPACE);
    put(h->job, out, ";");
}

typedef struct {
    const char *value; /* the variable that takes it, or NULL */
    bool by_address;
    const char *label; /* after the body; made when the first early return needs it */
} result;

/* Returns the position of the statement's semicolon. */
static int put_return(const helper *h, tokens *out, int at, result *to) {
    const int semicolon = find_outside(&h->code, at, h->code.count, ";"), start = out->count;
    const bool last = semicolon == h->code.count - 2 && is(&h->code, at - 1, "; { }");
    const bool has_value = semicolon > at + 1, braced = !last && has_value;
    if (braced) put(h->job, out, "{");
    if (to->value != NULL) put(h->job, out, " %s =%s", to->value, to->by_address ? " &(" : "");
    const bool dropped = has_value && to->value == NULL;
    if (dropped) put(h->job, out, " (void)(");
    put_renamed(h, out, &h->code, at + 1, semicolon,
                dropped || to->by_address ? GAP_NONE : GAP_SPACE);
    if (has_value) put(h->job, out, "%s;", dropped || to->by_address ? ")" : "");
    if (!last && to->label == NULL)
        to->label = fresh_name(h->kernel, text_of(h->job, "%s_done", h->name));
    if (!last) put(h->job, out, " goto %s;%s", to->label, braced ? " }" : "");
    if (out->count == start) return semicolon;
    out->items[start].gap = h->code.items[at].gap;
    out->items[start].above = h->code.items[at].above;
    out->items[out->count - 1].beside = h->code.items[semicolon].beside;
    for (int i = start; i < out->count; i++) out->items[i].place = h->code.items[at].place;
    return semicolon;
}

static result declare_result(const helper *h, tokens *out) {
    const tokens type = result_type(h);
    if ((type.count == 1 && is(&type, 0, "void")) || is_statement(h->call)) return (result){0};
    const result made = {fresh_name(h->kernel, text_of(h->job, "%s_result", h->name)),
                         is(&type, type.count - 1, "& &&"), NULL};
    const int start = out->count;
    put_assignable_type(h->job, out, &type, 0, type.count);
    out->items[start].gap = GAP_LINE;
    put(h->job, out, " %s;", made.value);
    return made;
}

const char *inline_body(rewrite *r, tokens *out, const node *call) {
    helper h = find_helper(r->kernel, call);
    for (int i = 0; i < h.parameters.count; i++) {
        const parameter *p = &h.parameters.items[i];
        if (is_alias(&h, p))
            rename_word(&h, text_at(&h.code, p->name), p->argument->variable->name);
    }
    rename_locals(&h);
    bool *moved = NEW(h.job, bool, h.code.count), has_shared = false;
    for (int at = h.body; at < h.code.count; at++) {
        if (!is(&h.code, at, "__shared__") ||
            find(&h.code, statement_start(&h, at), at + 2, "extern") < at + 2)
            continue;
        mark_declaration(&h, at, moved);
        has_shared = true;
    }
    if (has_shared)
        move_shared(r, &h, moved);
    else
        put_template_arguments(&h, out, false);

    result to = declare_result(&h, out);
    put(h.job, out, "\n{ // %s()\n", h.name);
    for (int i = 0; i < h.parameters.count; i++) put_parameter(&h, out, &h.parameters.items[i]);
    for (int at = h.body + 1; at < h.code.count; at++) {
        const int start = out->count;
        const bool starts_line = at == h.body + 1 || at == h.code.count - 1;
        if (is(&h.code, at, "return"))
            at = put_return(&h, out, at, &to);
        else if (!moved[at])
            put_renamed(&h, out, &h.code, at, at + 1, GAP_KEPT);
        if (starts_line && out->count > start) out->items[start].gap = GAP_LINE;
    }
    out->items[out->count - 1].beside = NULL;
    if (to.label != NULL) put(h.job, out, "\n%s:;", to.label);
    if (to.value == NULL) return "(void)0";
    return to.by_address ? text_of(h.job, "(*%s)", to.value) : to.value;
}
