/* A small CSV file in memory, with columns found by name.

   The first failure sticks: later reads give harmless values, and sheet_close reports it. */
#ifndef CTAS_CALIBRATE_SHEET_H
#define CTAS_CALIBRATE_SHEET_H

#include "base/arena.h"
#include "base/vector.h"

#include <ctas/error.h>
#include <limits.h>
#include <stdbool.h>

typedef struct {
    char path[PATH_MAX];
    ctas_status status;
    ctas_error *error;
    size_t columns, rows; /* not counting the heading */
    ctas_vector cells;    /* of const char *, row by row, from the heading */
    ctas_arena text;
} sheet;

void sheet_open(sheet *table, const char *folder, const char *name, ctas_error *error);
ctas_status sheet_close(sheet *table);

const char *sheet_text(sheet *table, size_t row, const char *column);
bool sheet_is(sheet *table, size_t row, const char *column, const char *text);
double sheet_number(sheet *table, size_t row, const char *column, double least, double most);

/* Fails with bad input in that row, or in the file as a whole if `row` is past the last. */
void sheet_fail(sheet *table, size_t row, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
