#include "gpu/notes.h"

#include <stdarg.h>
#include <stdio.h>

void gpu_note(const gpu_notes *notes, const char *format, ...) {
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    notes->take(notes->user, sentence);
}
