/* A text file, read once from start to end, so that a pipe serves as well. However it is compressed
   and encoded, the reader gets UTF-8, either in chunks or in lines. */
#ifndef CTAS_IO_INPUT_H
#define CTAS_IO_INPUT_H

#include <ctas/error.h>

#include "base/text.h"
#include "base/vector.h"

#include <stdint.h>

/* The first is far above the longest kernel name, and above an ncu row with every metric. */
enum { CTAS_LONGEST_LINE_MIB = 16, CTAS_MOST_IDLE_LINES = 1000000 };

typedef struct {
    char *text; /* without its end and the spaces around it; NULL after the last line */
    size_t length;
    uint64_t number; /* from 1 */
} ctas_line;

typedef struct {
    const char *path;  /* borrowed */
    const char *chunk; /* the part in hand, with a zero byte after it */
    size_t size;       /* of the chunk; 0 at the end of the file */
    uint64_t offset;   /* of the chunk in the text, which starts after any byte-order mark */
    ctas_line line;    /* the reader may change its bytes */

    struct ctas_decoder *decoder;
    ctas_vector line_bytes;
    size_t used;                         /* of the chunk, by lines */
    uint64_t sought_lines, sought_bytes; /* passed in search of headers */
    bool after_cr;
    bool held;
} ctas_input;

/* Opens the file and loads its first chunk. An empty file is bad input. */
ctas_status ctas_input_open(ctas_input *input, const char *path, ctas_error *error);

/* Text in memory, which is borrowed, as one chunk. It needs closing only if lines are read. */
ctas_input ctas_input_of_text(const char *name, const char *text);

/* Replaces the chunk with the next. */
ctas_status ctas_input_advance(ctas_input *input, ctas_error *error);

/* The chunk's first character that is not white space, or a space. It tells formats apart. */
char ctas_input_lead(const ctas_input *input);

/* Moves `line` to the next that is not blank. Lines end in LF, CRLF or CR. */
ctas_status ctas_input_next_line(ctas_input *input, ctas_error *error);

/* Makes the next move stay on this line, so that another reader can start with it. */
void ctas_input_hold_line(ctas_input *input);

/* Skips a title or a program's output: holds the next line that is `wanted`, or reaches the end. */
ctas_status ctas_input_seek_line(ctas_input *input, bool (*wanted)(const char *line),
                                 ctas_error *error);

/* Fails with bad input at a line of the file. An argument may be the message in `error`. */
ctas_status ctas_input_fail(const ctas_input *input, uint64_t line, ctas_error *error,
                            const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Safe after a failed open. */
void ctas_input_close(ctas_input *input);

#endif
