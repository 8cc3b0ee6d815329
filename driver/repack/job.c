#include "repack/job.h"

#include <stdio.h>
#include <string.h>

void job_fail(job *j, ctas_status status, const char *message) {
    j->status = ctas_fail(j->error, status, "%s", message);
    longjmp(j->escape, 1);
}

static const char *placed(job *j, place at, const char *text) {
    if (at.file == NULL) return text_of(j, "%s: %s", j->request->path, text);
    return text_of(j, "%s:%u: %s", at.file, at.line, text);
}

void refuse(job *j, place at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *reason = text_from(j, format, arguments);
    va_end(arguments);
    job_fail(j, CTAS_BAD_INPUT, placed(j, at, reason));
}

void note(job *j, place at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = placed(j, at, text_from(j, format, arguments));
    va_end(arguments);
    if (!listed(&j->notes, line)) PUSH(j, j->notes, line);
}

void *job_zeros(job *j, size_t size) {
    void *memory = ctas_arena_alloc(&j->arena, size);
    if (memory == NULL) job_fail(j, CTAS_FAILED, "out of memory");
    return memset(memory, 0, size);
}

void *job_room(job *j, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity) return items;
    *capacity = 2 * count + 2;
    void *larger = job_zeros(j, (size_t)*capacity * item_size);
    return count > 0 ? memcpy(larger, items, (size_t)count * item_size) : larger;
}

const char *text_from(job *j, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = job_zeros(j, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

const char *text_of(job *j, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_from(j, format, arguments);
    va_end(arguments);
    return text;
}

const char *text_part(job *j, const char *start, size_t length) {
    return memcpy(job_zeros(j, length + 1), start, length);
}

const char *text_joined(job *j, const words *parts, const char *between) {
    size_t size = 1;
    for (int i = 0; i < parts->count; i++) size += strlen(parts->items[i]) + strlen(between);
    char *text = job_zeros(j, size), *end = text;
    for (int i = 0; i < parts->count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? between : ""), parts->items[i]);
    return text;
}

const char *text_taken(job *j, CXString string) {
    const char *bytes = clang_getCString(string);
    const char *text = bytes != NULL ? text_part(j, bytes, strlen(bytes)) : "";
    clang_disposeString(string);
    return text;
}

bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The passes spend their time here, and libc's searches are slow to start on words this short. */
bool among(const char *word, const char *choices) {
    for (const char *at = choices; *word != '\0' && *at != '\0'; at += *at == ' ') {
        const char *rest = word;
        while (*rest == *at && *at != ' ' && *at != '\0') rest++, at++;
        if (*rest == '\0' && (*at == ' ' || *at == '\0')) return true;
        while (*at != ' ' && *at != '\0') at++;
    }
    return false;
}

bool listed(const words *list, const char *word) {
    for (int i = 0; i < list->count; i++)
        if (same(list->items[i], word)) return true;
    return false;
}
