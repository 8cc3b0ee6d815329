/* The value of a KEY=VALUE. A bad one is bad input that names the key, and changes nothing. */
#ifndef CTAS_BASE_VALUE_H
#define CTAS_BASE_VALUE_H

#include <ctas/error.h>
#include <stdint.h>

/* Gives the index of `text` among `words`, which end with NULL. */
ctas_status ctas_value_word(const char *key, const char *text, const char *const *words,
                            uint32_t *index, ctas_error *error);

ctas_status ctas_value_whole(const char *key, const char *text, uint32_t least, uint32_t most,
                             uint32_t *number, ctas_error *error);

#endif
