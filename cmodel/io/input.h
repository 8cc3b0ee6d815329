/* A text file, gzipped or not, read once from start to end, so that a pipe serves as well. */
#ifndef CTAS_IO_INPUT_H
#define CTAS_IO_INPUT_H

#include <ctas/error.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *path; /* borrowed */
    struct gzFile_s *file;
    char *buffer;
    const char *chunk; /* the part in hand */
    size_t size;       /* of the chunk; 0 at the end of the file */
    uint64_t offset;   /* of the chunk in the text, which starts after any byte-order mark */
} ctas_input;

/* Opens the file and loads its first chunk. An empty file is bad input. */
ctas_status ctas_input_open(ctas_input *input, const char *path, ctas_error *error);

/* Text in memory, which is borrowed, as one chunk. It needs no closing. */
ctas_input ctas_input_of_text(const char *name, const char *text);

/* Replaces the chunk with the next. */
ctas_status ctas_input_advance(ctas_input *input, ctas_error *error);

/* The chunk's first character that is not white space, or a space. It tells formats apart. */
char ctas_input_lead(const ctas_input *input);

/* Safe after a failed open. */
void ctas_input_close(ctas_input *input);

#endif
