/* Finds the name that a misspelt word was meant to be.

       ctas_suggestion suggestion = {.word = key};
       for (...) ctas_suggest_consider(&suggestion, names[i]);
       ctas_fail(error, ..., "unknown key \"%s\"%s", key, ctas_suggest_hint(&suggestion)); */
#ifndef CTAS_BASE_SUGGEST_H
#define CTAS_BASE_SUGGEST_H

#include <stddef.h>

typedef struct {
    const char *word;
    size_t distance; /* of the name in `hint` */
    char hint[96];
} ctas_suggestion;

/* `name` need not outlive the call. Of equally near names the first wins. */
void ctas_suggest_consider(ctas_suggestion *suggestion, const char *name);

/* `; did you mean "name"?`, or nothing if no name was near. */
const char *ctas_suggest_hint(const ctas_suggestion *suggestion);

#endif
