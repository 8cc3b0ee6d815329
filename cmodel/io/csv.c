#include "io/csv.h"

#include <inttypes.h>
#include <stdlib.h>

/* Nearly always a quote that is never closed, or not a table at all. */
enum { LONGEST_RECORD = 1 << 20 };

/* One record as it is scanned. */
typedef struct {
    size_t length; /* of the text so far */
    size_t cell_start;
    bool quoted;
    bool has_text;
    bool ended;
} record;

ctas_status ctas_csv_locate(const ctas_csv *csv, ctas_status status, ctas_error *error) {
    return ctas_fail(error, status, "%s:%" PRIu64 ": %s", csv->input->path, csv->line,
                     error->message);
}

static ctas_status refuse(const ctas_csv *csv, const char *cause, ctas_error *error) {
    return ctas_csv_locate(csv, ctas_fail(error, CTAS_BAD_INPUT, "%s", cause), error);
}

static bool end_cell(ctas_csv *csv, record *scan) {
    char *text = csv->text;
    while (scan->length > scan->cell_start && text[scan->length - 1] == ' ') scan->length--;
    scan->has_text = scan->has_text || scan->length > scan->cell_start;
    text[scan->length++] = '\0';
    size_t *start = ctas_vector_grow(&csv->starts, 1, sizeof *start);
    if (!start) return false;
    *start = scan->cell_start;
    scan->cell_start = scan->length;
    return true;
}

/* Adds at most one byte to the text. False without memory. */
static bool take(ctas_csv *csv, record *scan, char c) {
    const char previous = csv->previous;
    csv->previous = c;
    if (c == '\n' && previous == '\r') return true;
    const bool ends_line = c == '\n' || c == '\r';
    csv->lines_ended += ends_line;
    if (c == '"') {
        /* A doubled quote closes and reopens, and stands for one. */
        scan->quoted = !scan->quoted;
        if (!scan->quoted || previous != '"') return true;
    } else if (!scan->quoted) {
        if (csv->separator == '\0' && (c == ',' || c == ';' || c == '\t')) csv->separator = c;
        scan->ended = ends_line;
        if (ends_line || c == csv->separator) return end_cell(csv, scan);
    }
    if (c != ' ' || scan->length > scan->cell_start) csv->text[scan->length++] = c;
    return true;
}

static ctas_status scan_record(ctas_csv *csv, record *scan, ctas_error *error) {
    ctas_input *input = csv->input;
    while (!scan->ended) {
        if (csv->used == input->size && input->size > 0) {
            const ctas_status status = ctas_input_advance(input, error);
            if (status != CTAS_OK) return status;
            csv->used = 0;
        }
        if (input->size == 0 && scan->quoted) return refuse(csv, "a quote is never closed", error);
        if (scan->length == LONGEST_RECORD) return refuse(csv, "the row is over 1 MiB long", error);
        /* The end of the file also ends a line. */
        char c = '\r';
        if (input->size > 0) c = input->chunk[csv->used++];
        if (c == '\0') return refuse(csv, "a zero byte: this is not a text file", error);
        if (!take(csv, scan, c)) return ctas_fail(error, CTAS_FAILED, "out of memory");
    }
    return CTAS_OK;
}

ctas_status ctas_csv_next(ctas_csv *csv, ctas_error *error) {
    if (!csv->text) csv->text = malloc(LONGEST_RECORD);
    if (!csv->text) return ctas_fail(error, CTAS_FAILED, "out of memory");
    for (csv->cells = 0; csv->cells == 0 && csv->input->size > 0;) {
        record scan = {0};
        csv->starts.count = 0;
        csv->line = csv->lines_ended + 1;
        const ctas_status status = scan_record(csv, &scan, error);
        if (status != CTAS_OK) return status;
        if (scan.has_text) csv->cells = csv->starts.count;
    }
    return CTAS_OK;
}

const char *ctas_csv_cell(const ctas_csv *csv, size_t index) {
    return csv->text + ((const size_t *)csv->starts.items)[index];
}

void ctas_csv_free(ctas_csv *csv) {
    free(csv->text);
    ctas_vector_free(&csv->starts);
}
