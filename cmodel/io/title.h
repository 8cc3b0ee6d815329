/* Telling JSON from other text, also under a title or a program's output. */
#ifndef CTAS_IO_TITLE_H
#define CTAS_IO_TITLE_H

#include "io/input.h"

/* Whether the first chunk starts a JSON document. One that stands lower counts if it has one of the
   `keys`, each in quotes; the lines above it are then dropped, and counted in `line.number`. */
bool ctas_title_find_json(ctas_input *input, const char *const *keys, size_t key_count);

#endif
