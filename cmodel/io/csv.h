/* The records of a CSV file (RFC 4180), one at a time. Cells are parted by commas, semicolons or
   tabs, whichever comes first in the file, and lines end in LF, CRLF or CR. */
#ifndef CTAS_IO_CSV_H
#define CTAS_IO_CSV_H

#include "base/vector.h"
#include "io/input.h"

#include <stdbool.h>

/* Start with `input` set and the rest zero. */
typedef struct {
    ctas_input *input;
    uint64_t line; /* where the record starts, from 1 */
    size_t cells;  /* in the record; 0 at the end of the file */

    size_t used; /* of the input's chunk */
    uint64_t lines_ended;
    char separator;
    char previous;
    char *text;         /* the cells, each with a zero byte after it */
    ctas_vector starts; /* of size_t: where each cell is in `text` */
} ctas_csv;

/* Moves to the next record that is not all empty cells. */
ctas_status ctas_csv_next(ctas_csv *csv, ctas_error *error);

/* Without its quotes and the spaces around it. Valid until the next record. */
const char *ctas_csv_cell(const ctas_csv *csv, size_t index);

/* Puts the file and the record's line before the message in `error`. Returns `status`. */
ctas_status ctas_csv_locate(const ctas_csv *csv, ctas_status status, ctas_error *error);

void ctas_csv_free(ctas_csv *csv);

#endif
