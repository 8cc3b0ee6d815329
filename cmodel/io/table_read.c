#include <ctas/table.h>

#include "io/csv.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { KERNEL, CTA, SM, START_NS, END_NS, COLUMNS };

static const struct {
    const char *name;
    uint64_t most;
} COLUMN[] = {
    [KERNEL] = {"kernel", UINT32_MAX}, [CTA] = {"cta", UINT32_MAX},
    [SM] = {"sm", UINT32_MAX},         [START_NS] = {"start_ns", UINT64_MAX},
    [END_NS] = {"end_ns", UINT64_MAX},
};

typedef struct {
    size_t cell_of[COLUMNS];
    size_t cells;
} layout;

static ctas_status read_header(const ctas_csv *csv, layout *header, ctas_error *error) {
    header->cells = csv->cells;
    for (size_t column = 0; column < COLUMNS; column++) {
        size_t matches = 0;
        for (size_t cell = 0; cell < csv->cells; cell++) {
            if (strcasecmp(ctas_csv_cell(csv, cell), COLUMN[column].name) != 0) continue;
            header->cell_of[column] = cell;
            matches++;
        }
        if (matches == 1) continue;
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "the header has %s column \"%s\"; a CTA table starts with the line "
                         "kernel,cta,sm,start_ns,end_ns",
                         matches == 0 ? "no" : "more than one", COLUMN[column].name);
    }
    return CTAS_OK;
}

/* Digits, and at most the ".0" of a data frame's floats. "1.000" may mean a thousand, and a
   spreadsheet's "1.2E+11" has lost digits. */
static bool parse_whole(const char *text, uint64_t *value) {
    const char *digit = text;
    for (*value = 0; *digit >= '0' && *digit <= '9'; digit++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *digit - '0', value)) {
            return false;
        }
    }
    return digit > text && (*digit == '\0' || strcmp(digit, ".0") == 0);
}

/* A cell too many or too few shifts the others into the wrong columns. Empty ones at the end don't.
 */
static ctas_status check_width(const ctas_csv *csv, const layout *header, ctas_error *error) {
    size_t cells = csv->cells;
    while (cells > header->cells && ctas_csv_cell(csv, cells - 1)[0] == '\0') cells--;
    if (cells > header->cells) {
        return ctas_fail(error, CTAS_BAD_INPUT, "the row has %zu cells, but the header has %zu",
                         cells, header->cells);
    }
    for (size_t column = 0; column < COLUMNS; column++) {
        if (header->cell_of[column] < cells) continue;
        return ctas_fail(error, CTAS_BAD_INPUT, "the row ends before its %s", COLUMN[column].name);
    }
    return CTAS_OK;
}

static ctas_status read_row(const ctas_csv *csv, const layout *header, ctas_row *row,
                            ctas_error *error) {
    const ctas_status status = check_width(csv, header, error);
    if (status != CTAS_OK) return status;
    uint64_t values[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++) {
        const char *text = ctas_csv_cell(csv, header->cell_of[column]);
        if (parse_whole(text, &values[column]) && values[column] <= COLUMN[column].most) continue;
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s must be a whole number from 0 to %" PRIu64
                         " in plain digits, not \"%.64s\"",
                         COLUMN[column].name, COLUMN[column].most, text);
    }
    if (values[END_NS] < values[START_NS]) {
        return ctas_fail(error, CTAS_BAD_INPUT, "end_ns %" PRIu64 " is before start_ns %" PRIu64,
                         values[END_NS], values[START_NS]);
    }
    *row = (ctas_row){(uint32_t)values[KERNEL], (uint32_t)values[CTA], (uint32_t)values[SM],
                      values[START_NS], values[END_NS]};
    return CTAS_OK;
}

static ctas_status read_records(ctas_csv *csv, ctas_row_fn take, void *user, ctas_error *error) {
    layout header = {0};
    ctas_status status = ctas_csv_next(csv, error);
    if (status != CTAS_OK) return status;
    status = read_header(csv, &header, error);
    while (status == CTAS_OK) {
        status = ctas_csv_next(csv, error);
        if (status != CTAS_OK || csv->cells == 0) return status;
        ctas_row row;
        status = read_row(csv, &header, &row, error);
        if (status == CTAS_OK) status = take(user, &row, error);
    }
    return ctas_csv_locate(csv, status, error);
}

ctas_status ctas_table_read(const char *path, ctas_row_fn take, void *user, ctas_error *error) {
    ctas_input input;
    ctas_csv csv = {.input = &input};
    ctas_status status = ctas_input_open(&input, path, error);
    if (status == CTAS_OK) status = read_records(&csv, take, user, error);
    ctas_csv_free(&csv);
    ctas_input_close(&input);
    return status;
}
