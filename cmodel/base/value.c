#include "base/value.h"

#include "base/decimal.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

ctas_status ctas_value_word(const char *key, const char *text, const char *const *words,
                            uint32_t *index, ctas_error *error) {
    ctas_suggestion suggestion = {.word = text};
    char choices[128] = "";
    for (uint32_t i = 0; words[i] != NULL; i++) {
        if (strcmp(text, words[i]) == 0) {
            *index = i;
            return CTAS_OK;
        }
        ctas_suggest_consider(&suggestion, words[i]);
        const size_t used = strlen(choices);
        const char *before = i == 0 ? "" : words[i + 1] != NULL ? ", " : " or ";
        snprintf(choices + used, sizeof choices - used, "%s%s", before, words[i]);
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "%s is \"%.64s\", but must be %s%s", key, text, choices,
                     ctas_suggest_hint(&suggestion));
}

ctas_status ctas_value_whole(const char *key, const char *text, uint32_t least, uint32_t most,
                             uint32_t *number, ctas_error *error) {
    ctas_decimal decimal;
    uint64_t whole = 0;
    if (!ctas_decimal_parse(&decimal, text) || !ctas_decimal_whole(&decimal, &whole) ||
        whole < least || whole > most)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s is \"%.64s\", but must be a whole number from %" PRIu32 " to %" PRIu32,
                         key, text, least, most);
    *number = (uint32_t)whole;
    return CTAS_OK;
}
