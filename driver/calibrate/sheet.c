#include "calibrate/sheet.h"

#include "base/decimal.h"
#include "io/csv.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static ctas_status keep_record(sheet *table, const ctas_csv *csv) {
    if (table->columns == 0) table->columns = csv->cells;
    if (csv->cells != table->columns) {
        ctas_fail(table->error, CTAS_BAD_INPUT, "the row has %zu cells, but the heading has %zu",
                  csv->cells, table->columns);
        return ctas_csv_locate(csv, CTAS_BAD_INPUT, table->error);
    }
    const char **cells = (const char **)ctas_vector_grow(&table->cells, csv->cells, sizeof *cells);
    for (size_t i = 0; i < csv->cells; i++) {
        const char *cell = ctas_csv_cell(csv, i);
        if (cells == NULL || (cells[i] = ctas_arena_copy(&table->text, cell, strlen(cell))) == NULL)
            return ctas_fail(table->error, CTAS_FAILED, "out of memory");
    }
    return CTAS_OK;
}

void sheet_open(sheet *table, const char *folder, const char *name, ctas_error *error) {
    *table = (sheet){.error = error};
    snprintf(table->path, sizeof table->path, "%s/%s", folder, name);
    ctas_input input;
    ctas_csv csv = {.input = &input};
    ctas_status status = ctas_input_open(&input, table->path, error);
    while (status == CTAS_OK && (status = ctas_csv_next(&csv, error)) == CTAS_OK && csv.cells > 0)
        status = keep_record(table, &csv);
    ctas_csv_free(&csv);
    ctas_input_close(&input);
    table->status = status;
    if (status == CTAS_OK && table->columns > 0)
        table->rows = table->cells.count / table->columns - 1;
    if (table->rows == 0) sheet_fail(table, 0, "the table has no rows");
}

ctas_status sheet_close(sheet *table) {
    ctas_vector_free(&table->cells);
    ctas_arena_free(&table->text);
    return table->status;
}

void sheet_fail(sheet *table, size_t row, const char *format, ...) {
    if (table->status != CTAS_OK) return;
    char cause[512], line[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (row < table->rows) snprintf(line, sizeof line, ":%zu", row + 2);
    table->status = ctas_fail(table->error, CTAS_BAD_INPUT, "%s%s: %s", table->path, line, cause);
}

const char *sheet_text(sheet *table, size_t row, const char *column) {
    const char **cells = (const char **)table->cells.items;
    for (size_t i = 0; row < table->rows && i < table->columns; i++)
        if (strcmp(cells[i], column) == 0) return cells[(row + 1) * table->columns + i];
    sheet_fail(table, table->rows, "there is no column \"%s\"", column);
    return "";
}

bool sheet_is(sheet *table, size_t row, const char *column, const char *text) {
    return strcmp(sheet_text(table, row, column), text) == 0;
}

double sheet_number(sheet *table, size_t row, const char *column, double least, double most) {
    const char *text = sheet_text(table, row, column);
    ctas_decimal number;
    if (ctas_decimal_parse(&number, text)) {
        const double value = ctas_decimal_real(&number);
        if (value >= least && value <= most) return value;
    }
    sheet_fail(table, row, "%s is \"%.40s\", but must be a number from %g to %g", column, text,
               least, most);
    return least;
}
