#include "io/ncu.h"

#include "base/arena.h"
#include "base/decimal.h"
#include "io/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_UNIT = 64, LONGEST_NUMBER = 64 };

typedef struct {
    const char *name, *unit, *value;
} metric;

struct ctas_ncu_launch {
    ctas_arena arena;
    ctas_vector metrics;
    uint64_t line;
};

typedef struct {
    ctas_csv csv;
    ctas_ncu_launch columns;                       /* names, and on the raw page units */
    size_t name_column, unit_column, value_column; /* on the details page; else 0 */
    ctas_ncu_launch launch;
    uint64_t launches;
    ctas_ncu_fn take;
    void *user;
    ctas_error *error;
} reader;

static const metric *find(const ctas_ncu_launch *launch, const char *name, const metric *after) {
    const metric *metrics = launch->metrics.items;
    for (size_t i = after ? (size_t)(after - metrics) + 1 : 0; i < launch->metrics.count; i++)
        if (strcmp(metrics[i].name, name) == 0) return &metrics[i];
    return NULL;
}

const char *ctas_ncu_text(const ctas_ncu_launch *launch, const char *name) {
    const metric *found = find(launch, name, NULL);
    return found != NULL ? found->value : NULL;
}

/* Takes the prefix off one word of a unit, and returns its factor. Kbyte is 1,000 bytes. */
static double strip_prefix(const char **word) {
    static const char prefixes[] = "num-KMGT";
    static const char *const bases[][2] = {
        {"second", "s"}, {"s", "s"}, {"byte", "byte"}, {"hz", "hz"}};
    const char *prefix = **word != '\0' ? strchr(prefixes, **word) : NULL;
    for (size_t i = 0; i < CTAS_COUNT_OF(bases); i++) {
        const bool prefixed = prefix != NULL && strcmp(*word + 1, bases[i][0]) == 0;
        if (!prefixed && strcmp(*word, bases[i][0]) != 0) continue;
        *word = bases[i][1];
        return prefixed ? pow(1000, (double)(prefix - prefixes) - 3) : 1;
    }
    return 1;
}

/* 0 if the unit is of another kind than `wanted`. */
static double unit_factor(const char *unit, const char *wanted) {
    char words[LONGEST_UNIT], plain[2 * LONGEST_UNIT];
    snprintf(words, sizeof words, "%s", unit);
    char *slash = strchr(words, '/');
    if (slash != NULL) *slash = '\0';
    const char *above = words, *below = slash != NULL ? slash + 1 : "";
    const double factor = strip_prefix(&above) / strip_prefix(&below);
    snprintf(plain, sizeof plain, "%s%s%s", above, slash != NULL ? "/" : "", below);
    return wanted == NULL || strcmp(plain, wanted) == 0 ? factor : 0;
}

/* Numbers follow the locale of the machine that exported them: 1,024.5 or 1.024,5. A lone comma
   before three digits is taken to part thousands, and a lone point never. */
static char decimal_mark(const char *text) {
    const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
    if (comma != NULL && point != NULL) return comma > point ? ',' : '.';
    if (comma != NULL) return strlen(comma) == 4 && text[0] != '0' ? '.' : ',';
    return point == strchr(text, '.') ? '.' : ',';
}

static bool parse_number(const char *value, double *number) {
    /* A sum may be followed by its parts, in brackets. */
    char text[LONGEST_NUMBER];
    const size_t length = strcspn(value, " ");
    if (length >= sizeof text || (value[length] != '\0' && value[length + 1] != '(')) return false;
    snprintf(text, sizeof text, "%.*s", (int)length, value);
    const char mark = decimal_mark(text);
    char *end = text;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == mark)
            *end++ = '.';
        else if (*at != ',' && *at != '.')
            *end++ = *at;
    }
    *end = '\0';
    ctas_decimal decimal;
    if (!ctas_decimal_parse(&decimal, text)) return false;
    *number = ctas_decimal_real(&decimal);
    return isfinite(*number);
}

bool ctas_ncu_number(const ctas_ncu_launch *launch, const char *name, const char *unit,
                     double *value) {
    for (const metric *it = find(launch, name, NULL); it != NULL; it = find(launch, name, it)) {
        const double factor = unit_factor(it->unit, unit);
        double number = 0;
        if (factor == 0 || !parse_number(it->value, &number)) continue;
        *value = number * factor;
        return true;
    }
    return false;
}

static const char *keep(ctas_ncu_launch *launch, const char *text) {
    return ctas_arena_copy(&launch->arena, text, strlen(text));
}

static ctas_status add(reader *r, ctas_ncu_launch *launch, metric given) {
    const metric kept = {keep(launch, given.name), keep(launch, given.unit),
                         keep(launch, given.value)};
    metric *place = ctas_vector_grow(&launch->metrics, 1, sizeof *place);
    if (!place || !kept.name || !kept.unit || !kept.value)
        return ctas_fail(r->error, CTAS_FAILED, "out of memory");
    *place = kept;
    return CTAS_OK;
}

static void clear(ctas_ncu_launch *launch) {
    ctas_arena_free(&launch->arena);
    ctas_vector_free(&launch->metrics);
    *launch = (ctas_ncu_launch){0};
}

static ctas_status refuse(reader *r, const char *cause) {
    return ctas_csv_locate(&r->csv, ctas_fail(r->error, CTAS_BAD_INPUT, "%s", cause), r->error);
}

/* Stops after the header's first cell, ID. What comes before need not be CSV at all. */
static ctas_status skip_to_header(reader *r) {
    ctas_csv *csv = &r->csv;
    ctas_input *input = csv->input;
    char start[sizeof "\"ID\""] = "";
    for (size_t column = 0; input->size > 0;) {
        if (csv->used == input->size) {
            const ctas_status status = ctas_input_advance(input, r->error);
            if (status != CTAS_OK) return status;
            csv->used = 0;
            continue;
        }
        const char c = input->chunk[csv->used];
        const bool named = (column == 2 && memcmp(start, "ID", 2) == 0) ||
                           (column == 4 && memcmp(start, "\"ID\"", 4) == 0);
        if (named && (c == ',' || c == ';' || c == '\t')) return CTAS_OK;
        if (column < sizeof start) start[column] = c;
        column = c == '\n' || c == '\r' ? 0 : column + 1;
        csv->lines_ended += c == '\n';
        csv->used++;
    }
    return ctas_fail(r->error, CTAS_BAD_INPUT,
                     "%s: no line starts with \"ID\", so this is no CSV export of Nsight Compute; "
                     "make one with ncu --csv, from a report with ncu --import REPORT --csv",
                     input->path);
}

static size_t column_named(const reader *r, const char *name) {
    const metric *found = find(&r->columns, name, NULL);
    return found != NULL ? (size_t)(found - (const metric *)r->columns.metrics.items) : 0;
}

static ctas_status read_header(reader *r) {
    ctas_status status = skip_to_header(r);
    if (status == CTAS_OK) status = ctas_csv_next(&r->csv, r->error);
    for (size_t i = 0; status == CTAS_OK && i < r->csv.cells; i++)
        status = add(r, &r->columns, (metric){i == 0 ? "ID" : ctas_csv_cell(&r->csv, i), "", ""});
    if (status != CTAS_OK) return status;
    r->name_column = column_named(r, "Metric Name");
    r->unit_column = column_named(r, "Metric Unit");
    r->value_column = column_named(r, "Metric Value");
    const size_t kernel_column = column_named(r, "Kernel Name");
    if (kernel_column == 0) return refuse(r, "the header has no \"Kernel Name\"");
    if (r->name_column == 0 || (kernel_column < r->name_column && r->name_column < r->unit_column &&
                                r->unit_column < r->value_column))
        return CTAS_OK;
    return refuse(r, "\"Kernel Name\", \"Metric Name\", \"Metric Unit\" and \"Metric Value\" must "
                     "come in this order");
}

static ctas_status hand_over(reader *r) {
    if (r->launch.metrics.count == 0) return CTAS_OK;
    r->launches++;
    const ctas_status status = r->take(r->user, &r->launch, r->error);
    if (status != CTAS_OK)
        ctas_fail(r->error, status, "%s:%" PRIu64 ": %s", r->csv.input->path, r->launch.line,
                  r->error->message);
    clear(&r->launch);
    return status;
}

static ctas_status start_launch(reader *r, size_t cells) {
    const metric *columns = r->columns.metrics.items;
    ctas_status status = hand_over(r);
    r->launch.line = r->csv.line;
    for (size_t i = 0; status == CTAS_OK && i < cells; i++)
        status = add(r, &r->launch,
                     (metric){columns[i].name, columns[i].unit, ctas_csv_cell(&r->csv, i)});
    return status;
}

static ctas_status read_units(reader *r) {
    metric *columns = r->columns.metrics.items;
    for (size_t i = 0; i < r->columns.metrics.count; i++) {
        columns[i].unit = keep(&r->columns, ctas_csv_cell(&r->csv, i));
        if (columns[i].unit == NULL) return ctas_fail(r->error, CTAS_FAILED, "out of memory");
    }
    return CTAS_OK;
}

static ctas_status read_row(reader *r) {
    const ctas_csv *csv = &r->csv;
    const char *id = ctas_csv_cell(csv, 0);
    if (strncmp(id, "==", 2) == 0) return CTAS_OK; /* a message of the profiler's */
    const bool raw = r->name_column == 0;
    if (csv->cells < (raw ? r->columns.metrics.count : r->value_column + 1))
        return refuse(r, "the row is shorter than the header; the file may be cut short");
    if (raw && *id == '\0' && r->launch.metrics.count == 0) return read_units(r);
    if (*id == '\0' || id[strspn(id, "0123456789")] != '\0')
        return refuse(r, "the row's ID is not a whole number");
    if (raw) return start_launch(r, r->columns.metrics.count);

    const char *current = ctas_ncu_text(&r->launch, "ID");
    const ctas_status status =
        current != NULL && strcmp(current, id) == 0 ? CTAS_OK : start_launch(r, r->name_column);
    const metric given = {ctas_csv_cell(csv, r->name_column), ctas_csv_cell(csv, r->unit_column),
                          ctas_csv_cell(csv, r->value_column)};
    /* A row without a metric holds a rule's advice. */
    return status == CTAS_OK && *given.name != '\0' ? add(r, &r->launch, given) : status;
}

ctas_status ctas_ncu_read(ctas_input *input, ctas_ncu_fn take, void *user, ctas_error *error) {
    reader r = {.csv.input = input, .take = take, .user = user, .error = error};
    ctas_status status = read_header(&r);
    while (status == CTAS_OK && (status = ctas_csv_next(&r.csv, error)) == CTAS_OK && r.csv.cells)
        status = read_row(&r);
    if (status == CTAS_OK) status = hand_over(&r);
    if (status == CTAS_OK && r.launches == 0)
        status = ctas_fail(error, CTAS_BAD_INPUT, "%s: the export has no launches", input->path);
    clear(&r.launch);
    clear(&r.columns);
    ctas_csv_free(&r.csv);
    return status;
}
