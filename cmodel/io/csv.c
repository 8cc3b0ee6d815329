#include "io/csv.h"

#include <ctype.h>
#include <string.h>

static const char SEPARATORS[] = ",;\t|";

/* One record as it is scanned. */
typedef struct {
    size_t cell_start;
    bool quoted;
    bool has_text;
} record;

ctas_status ctas_csv_locate(const ctas_csv *csv, ctas_status status, ctas_error *error) {
    ctas_input_fail(csv->input, csv->line, error, "%s", error->message);
    return status;
}

static bool is_padding(char c) {
    return c == ' ' || c == '\t';
}

static bool end_cell(ctas_csv *csv, record *scan, char **end) {
    static const char NO_BREAK_SPACE[] = "\xc2\xa0";
    char *text = csv->text.items, *first = text + scan->cell_start, *last = *end;
    while (last > first && is_padding(last[-1])) last--;
    if (last - first >= 2 && memcmp(last - 2, NO_BREAK_SPACE, 2) == 0) last -= 2;
    *last = '\0';
    while (is_padding(*first)) first++;
    if (last - first >= 2 && memcmp(first, NO_BREAK_SPACE, 2) == 0) first += 2;
    scan->has_text = scan->has_text || first < last;
    size_t *start = ctas_vector_grow(&csv->starts, 1, sizeof *start);
    if (start) *start = (size_t)(first - text);
    *end = last + 1;
    scan->cell_start = (size_t)(*end - text);
    return start != NULL;
}

static void choose_separator(ctas_csv *csv, const char *line) {
    for (bool quoted = false; *line != '\0' && csv->separator == '\0'; line++) {
        quoted ^= *line == '"';
        if (!quoted && strchr(SEPARATORS, *line)) csv->separator = *line;
    }
    csv->notation.semicolons = csv->separator == ';';
}

/* Copies up to the closing quote or the line's end, and returns what follows. */
static const char *take_quoted(const char *from, record *scan, char **end) {
    for (;;) {
        const size_t length = strcspn(from, "\"");
        memcpy(*end, from, length);
        *end += length;
        from += length;
        if (*from == '\0') return from;
        scan->quoted = *++from == '"'; /* a doubled quote stands for one */
        if (!scan->quoted) return from;
        *(*end)++ = *from++;
    }
}

/* A quote counts only at the start of a cell, so that one in a stray line does no harm. False
   without memory. */
static bool scan_line(ctas_csv *csv, record *scan, const ctas_line *line) {
    char *end = ctas_vector_grow(&csv->text, line->length + 1, 1);
    if (!end) return false;
    const char separator = csv->separator;
    for (const char *from = line->text; csv->starts.count <= CTAS_MOST_CELLS; from++) {
        if (!scan->quoted) {
            while (*from == ' ') from++;
            scan->quoted = *from == '"';
            from += scan->quoted;
        }
        if (scan->quoted) from = take_quoted(from, scan, &end);
        if (scan->quoted) {
            *end++ = '\n';
            break;
        }
        while (*from != separator && *from != '\0') *end++ = *from++;
        if (!end_cell(csv, scan, &end)) return false;
        if (*from == '\0') break;
    }
    csv->text.count = (size_t)(end - (char *)csv->text.items);
    return true;
}

static ctas_status scan_record(ctas_csv *csv, record *scan, ctas_error *error) {
    ctas_input *input = csv->input;
    csv->text.count = csv->starts.count = 0;
    do {
        const ctas_status status = ctas_input_next_line(input, error);
        if (status != CTAS_OK || (!input->line.text && !scan->quoted)) return status;
        if (!scan->quoted) csv->line = input->line.number;
        if (!input->line.text || csv->text.count > (size_t)CTAS_LONGEST_LINE_MIB << 20)
            return ctas_input_fail(input, csv->line, error, "a quote is never closed");
        if (csv->separator == '\0') choose_separator(csv, input->line.text);
        if (!scan_line(csv, scan, &input->line))
            return ctas_fail(error, CTAS_FAILED, "out of memory");
        if (csv->starts.count > CTAS_MOST_CELLS)
            return ctas_input_fail(input, csv->line, error, "the row has more than %d cells",
                                   CTAS_MOST_CELLS);
    } while (scan->quoted);
    return CTAS_OK;
}

ctas_status ctas_csv_next(ctas_csv *csv, ctas_error *error) {
    csv->cells = 0;
    for (uint32_t empty = 0; empty <= CTAS_MOST_IDLE_LINES; empty++) {
        record scan = {0};
        const ctas_status status = scan_record(csv, &scan, error);
        if (status != CTAS_OK || !csv->input->line.text) return status;
        if (!scan.has_text) continue;
        csv->cells = csv->starts.count;
        return CTAS_OK;
    }
    return ctas_input_fail(csv->input, csv->line, error, "more than %d rows in a row are empty",
                           CTAS_MOST_IDLE_LINES);
}

ctas_status ctas_csv_find_header(ctas_csv *csv, bool (*is_header)(const char *line),
                                 ctas_error *error) {
    csv->cells = 0;
    csv->separator = '\0';
    const ctas_status status = ctas_input_seek_line(csv->input, is_header, error);
    return status == CTAS_OK ? ctas_csv_next(csv, error) : status;
}

const char *ctas_csv_after_name(const char *cell, const char *name) {
    for (;; cell++, name++) {
        while (*cell == ' ' || *cell == '_') cell++;
        while (*name == ' ' || *name == '_') name++;
        if (*name == '\0') return cell;
        if (ctas_text_fold(*cell) != ctas_text_fold(*name)) return NULL;
    }
}

bool ctas_csv_is_name(const char *cell, const char *name) {
    const char *rest = ctas_csv_after_name(cell, name);
    return rest && *rest == '\0';
}

bool ctas_csv_names(const char *line, const char *name) {
    for (const char *cell = line;; cell++) {
        cell += strspn(cell, " \"");
        const char *rest = ctas_csv_after_name(cell, name);
        if (rest && strchr(SEPARATORS, rest[strspn(rest, " \"")])) return true; /* or the end */
        cell = strpbrk(cell, SEPARATORS);
        if (!cell) return false;
    }
}

bool ctas_csv_is_comment(const ctas_csv *csv) {
    return ctas_text_after(ctas_csv_cell(csv, 0), "# ") != NULL; /* but not #VALUE! */
}

/* "135 rows" or "2024-05-01 by me", but not a number that has spaces between its thousands. */
static bool has_word(const char *cell) {
    for (; *cell != '\0'; cell++)
        if (cell[0] == ' ' && isalpha((unsigned char)cell[1])) return true;
    return false;
}

bool ctas_csv_is_remark(const ctas_csv *csv, size_t width) {
    if (ctas_csv_is_comment(csv)) return true;
    size_t filled = 0;
    for (size_t i = 0; i < csv->cells && 2 * filled < width; i++) {
        const char *cell = ctas_csv_cell(csv, i);
        if (filled == 0 && isdigit((unsigned char)*cell) && !has_word(cell)) return false;
        filled += *cell != '\0';
    }
    return 2 * filled < width;
}

ctas_status ctas_csv_check_width(const ctas_csv *csv, size_t width, ctas_error *error) {
    size_t cells = csv->cells;
    while (cells > width && *ctas_csv_cell(csv, cells - 1) == '\0') cells--;
    if (cells <= width) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "the row has %zu cells, but the header has %zu", cells,
                     width);
}

void ctas_csv_free(ctas_csv *csv) {
    ctas_vector_free(&csv->text);
    ctas_vector_free(&csv->starts);
}
