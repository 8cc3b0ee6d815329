#include "view/brief.h"

#include "base/utf8.h"
#include "base/vector.h"

#include <string.h>

static const char *past_boilerplate(const char *name) {
    static const char *const common[] = {
        "at::native::", "(anonymous namespace)::", "at::", "c10::", "std::"};
    for (size_t i = 0; i < CTAS_COUNT_OF(common); i++)
        if (strncmp(name, common[i], strlen(common[i])) == 0) return name + strlen(common[i]);
    return name;
}

/* Where the parameters of a C++ signature begin, or else the name's end. */
static const char *end_of_function(const char *name) {
    const char *end = name + strlen(name), *at = end;
    if (end == name || end[-1] != ')') return end;
    for (size_t depth = 0; at-- > name + 1;) {
        depth += (size_t)(*at == ')') - (*at == '(');
        if (depth == 0) return at[-1] != ' ' ? at : end;
    }
    return end;
}

const char *view_brief(const char *name, char brief[VIEW_BRIEF_BYTES]) {
    char *end = brief;
    if (strncmp(name, "void ", strlen("void ")) == 0) name += strlen("void ");
    const char *stop = end_of_function(name);
    for (int count = 0; name < stop && count < VIEW_BRIEF_CHARACTERS;) {
        const char *next = end == brief || strchr("< ,(", end[-1]) ? past_boilerplate(name) : name;
        if (next == name) {
            const ctas_character character = ctas_utf8_first(name, (size_t)(stop - name));
            const size_t size = character.inert ? character.size : 1;
            memcpy(end, character.inert ? name : "?", size);
            end += size;
            next += character.size;
            count++;
        }
        name = next;
    }
    stpcpy(end, name < stop ? "..." : "");
    if (brief[strspn(brief, " ")] == '\0') stpcpy(brief, "(unnamed)");
    return brief;
}
