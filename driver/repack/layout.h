/* Turns tokens into text that people can read. */
#ifndef CTAS_REPACK_LAYOUT_H
#define CTAS_REPACK_LAYOUT_H

#include "repack/tokens.h"

/* Line breaks stay, indentation is made anew in steps of `indent`, and a macro whose expansion is
   still whole is written as its call again. */
const char *lay_out(job *j, const tokens *code, const char *indent);

#endif
