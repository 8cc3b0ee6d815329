/* The records of a CSV file (RFC 4180), one at a time. Cells are parted by commas, semicolons, tabs
   or bars, whichever comes first in the header. */
#ifndef CTAS_IO_CSV_H
#define CTAS_IO_CSV_H

#include "io/input.h"
#include "io/number.h"

enum { CTAS_MOST_CELLS = 100000 }; /* ncu's fullest export has a few thousand columns */

/* Start with `input` set and the rest zero. */
typedef struct {
    ctas_input *input;
    uint64_t line; /* where the record starts, from 1 */
    size_t cells;  /* in the record; 0 at the end of the file */
    ctas_notation notation;

    char separator;
    ctas_vector text;   /* the cells, each with a zero byte after it */
    ctas_vector starts; /* of size_t: where each cell is in `text` */
} ctas_csv;

/* Moves to the first record from here on whose line `is_header`, or else to the end of the file.
   What comes before need not be CSV at all. */
ctas_status ctas_csv_find_header(ctas_csv *csv, bool (*is_header)(const char *line),
                                 ctas_error *error);

/* What follows a column's name in a cell that starts with it, or else NULL. Letter case, spaces and
   underscores do not count. */
const char *ctas_csv_after_name(const char *cell, const char *name);

/* Whether the cell is that name and no more. */
bool ctas_csv_is_name(const char *cell, const char *name);

/* For `is_header`: whether one of the line's cells is that name. */
bool ctas_csv_names(const char *line, const char *name);

/* Moves to the next record that is not all empty cells. */
ctas_status ctas_csv_next(ctas_csv *csv, ctas_error *error);

/* Without its quotes and the spaces around it; empty past the last. Valid until the next record. */
static inline const char *ctas_csv_cell(const ctas_csv *csv, size_t index) {
    if (index >= csv->cells) return "";
    return (const char *)csv->text.items + ((const size_t *)csv->starts.items)[index];
}

bool ctas_csv_is_comment(const ctas_csv *csv);

/* Whether the record is a few words among the rows of a table that is `width` cells wide: a
   comment, a footer, or what a program printed. */
bool ctas_csv_is_remark(const ctas_csv *csv, size_t width);

/* A cell too many shifts the others into the wrong columns. Empty ones at the end do not. The
   message lacks its place. */
ctas_status ctas_csv_check_width(const ctas_csv *csv, size_t width, ctas_error *error);

/* Puts the file and the record's line before the message in `error`. Returns `status`. */
ctas_status ctas_csv_locate(const ctas_csv *csv, ctas_status status, ctas_error *error);

void ctas_csv_free(ctas_csv *csv);

#endif
