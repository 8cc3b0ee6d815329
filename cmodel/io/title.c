#include "io/title.h"

#include <ctype.h>
#include <string.h>

static const char *past_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static const char *end_of(const char *line) {
    return line + strcspn(line, "\r\n");
}

/* [INFO], [12:00:01] or a shell's [1], and not a list. */
static bool is_tag(const char *bracket) {
    const char *close = bracket + strcspn(bracket, "]\r\n");
    return isalpha((unsigned char)bracket[1]) ||
           (isdigit((unsigned char)bracket[1]) && close[0] == ']' && close[1] == ' ');
}

/* A line such as {'loss': 0.3} with more text below it, and without the key if there is one. */
static bool is_log_record(const char *line, const char *key) {
    const char *end = end_of(line);
    if (*line != '{' || *past_space(end) == '\0' || (key && key < end)) return false;
    ptrdiff_t depth = 0;
    for (; line < end; line++) depth += (*line == '{') - (*line == '}');
    return depth == 0;
}

/* An object with a key, or a list of such. */
static bool opens_document(const char *line) {
    if (*line == '[') line = past_space(line + 1);
    return *line == '{' && *past_space(line + 1) == '"';
}

static const char *first_key(const char *text, const char *const *keys, size_t key_count) {
    const char *first = NULL;
    for (size_t i = 0; i < key_count; i++) {
        const char *key = ctas_text_find(text, keys[i]);
        if (key && (!first || key < first)) first = key;
    }
    return first;
}

bool ctas_title_find_json(ctas_input *input, const char *const *keys, size_t key_count) {
    const char *lead = past_space(input->chunk), *key = first_key(lead, keys, key_count);
    if (*lead == '[' ? !is_tag(lead) : *lead == '{' && !is_log_record(lead, key)) return true;
    uint64_t lines = 0;
    for (const char *line = input->chunk; key && line < key; lines++) {
        const char *text = line + strspn(line, " \t");
        if (opens_document(text) && !is_log_record(text, key)) {
            input->size -= (size_t)(line - input->chunk);
            input->chunk = line;
            input->line.number = lines;
            return true;
        }
        line = end_of(line);
        line += line[0] == '\r' && line[1] == '\n' ? 2 : 1;
    }
    return false;
}
