/* The cuda_gpu_trace report of Nsight Systems, once called gputrace, as CSV. */
#include "io/csv.h"
#include "io/nsight.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    START,
    DURATION,
    GRID,
    BLOCK = GRID + 3,
    NAME = BLOCK + 3,
    REQUIRED,
    REGS = REQUIRED,
    STATIC_SMEM,
    DYNAMIC_SMEM,
    BYTES,
    THROUGHPUT,
    CORRELATION,
    STREAM,
    DEVICE,
    COLUMNS
};

/* A column without a unit is in nanoseconds or bytes. */
static const struct {
    const char *name, *base;
} COLUMN[COLUMNS] = {{"Start", "s"},    {"Duration", "s"},      {"GrdX", NULL},
                     {"GrdY", NULL},    {"GrdZ", NULL},         {"BlkX", NULL},
                     {"BlkY", NULL},    {"BlkZ", NULL},         {"Name", NULL},
                     {"Reg/Trd", NULL}, {"StcSMem", "byte"},    {"DymSMem", "byte"},
                     {"Bytes", "byte"}, {"Throughput", "byte"}, {"CorrId", NULL},
                     {"Strm", NULL},    {"Device", NULL}};

#define ABSENT SIZE_MAX

/* nsys gives three decimals of whatever unit it is asked for. */
static const double ROUNDING = 0.0005;

typedef struct {
    const char *name;
    ctas_traced_kind kind;
} transfer;

typedef struct {
    ctas_nsight nsight;
    ctas_source *source;
    ctas_csv csv;
    size_t width;
    size_t cell_of[COLUMNS];
    double factor[COLUMNS];       /* to nanoseconds or bytes */
    int32_t finest[DURATION + 1]; /* the power of ten, in nanoseconds, of any time's last digit */
    size_t skipped;               /* rows that are no kernel, copy or memset */
    transfer transfers[64];       /* known ones, by the number of their name */
    ctas_error cause;
} reader;

bool ctas_nsys_claims(const char *line) {
    return ctas_csv_names(line, "GrdX") || ctas_csv_names(line, "BlkX") ||
           (ctas_csv_names(line, "Strm") && ctas_csv_names(line, "CorrId"));
}

static ctas_place place_of(const reader *r) {
    return (ctas_place){.line = r->csv.line};
}

/* `rest` follows the name: " (ns)", "(sec)", " (MB/s)", " (MBps)" or ":ts_ns". */
static void read_unit(reader *r, size_t column, const char *rest) {
    const bool is_time = *COLUMN[column].base == 's';
    const char *underscore = strrchr(rest, '_');
    rest = underscore ? underscore + 1 : rest + strspn(rest, " ([");
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(rest, column == THROUGHPUT ? ")] /pP" : ")] "),
             rest);
    const char *base = word;
    r->factor[column] = *word == '\0' ? 1 : ctas_unit_strip(&base) * (is_time ? 1e9 : 1);
    if (is_time) r->factor[column] = round(r->factor[column]);
    if (*word == '\0' || strcmp(base, COLUMN[column].base) == 0) return;
    if (column == THROUGHPUT) {
        r->cell_of[column] = ABSENT;
        return;
    }
    ctas_source_fail(r->source, place_of(r), "%s is in \"%s\", which is no unit of %s",
                     COLUMN[column].name, word, is_time ? "time" : "size");
}

static void locate_column(reader *r, size_t column) {
    r->cell_of[column] = ABSENT;
    for (size_t cell = 0; cell < r->csv.cells; cell++) {
        const char *rest = ctas_csv_after_name(ctas_csv_cell(&r->csv, cell), COLUMN[column].name);
        if (!rest || !strchr(COLUMN[column].base ? "([:" : "", *rest)) continue;
        if (r->cell_of[column] != ABSENT) {
            ctas_source_fail(r->source, place_of(r), "the header has more than one column \"%s\"",
                             COLUMN[column].name);
        }
        r->cell_of[column] = cell;
        if (COLUMN[column].base) read_unit(r, column, rest);
    }
    if (column >= REQUIRED || r->cell_of[column] != ABSENT) return;
    ctas_source_fail(r->source, place_of(r),
                     "the header has no column \"%s\", so the trace lacks its kernels' %s",
                     COLUMN[column].name,
                     column < GRID    ? "times"
                     : column == NAME ? "names"
                                      : "grids");
}

static void read_header(reader *r) {
    r->width = r->csv.cells;
    for (size_t column = 0; column < COLUMNS; column++) locate_column(r, column);
}

/* Empty if the column or the value is absent. */
static inline const char *cell(const reader *r, size_t column) {
    const char *text = ctas_csv_cell(&r->csv, r->cell_of[column]);
    if (column == NAME || column == DEVICE || *text == '\0' || (*text >= '0' && *text <= '9'))
        return text;
    static const char *const NOTHING[] = {"None", "NULL", "NaN", "N/A", "NA", "-"};
    for (size_t i = 0; i < CTAS_COUNT_OF(NOTHING); i++)
        if (ctas_text_is(text, NOTHING[i])) return "";
    return text;
}

static void refuse_cell(reader *r, size_t column) {
    ctas_source_fail(r->source, place_of(r), "%s %s", COLUMN[column].name, r->cause.message);
}

static uint64_t read_count(reader *r, size_t column, uint64_t most) {
    uint64_t count = 0;
    if (ctas_number_count(&r->csv.notation, cell(r, column), most, &count, &r->cause) != CTAS_OK)
        refuse_cell(r, column);
    return count;
}

static uint64_t read_optional(reader *r, size_t column, uint64_t most, uint64_t otherwise) {
    return *cell(r, column) != '\0' ? read_count(r, column, most) : otherwise;
}

static ctas_decimal read_decimal(reader *r, size_t column) {
    ctas_decimal number = {0};
    if (ctas_number_read(&r->csv.notation, cell(r, column), r->factor[column] == 1, &number,
                         &r->cause) != CTAS_OK)
        refuse_cell(r, column);
    return number;
}

static int64_t read_ns(reader *r, size_t column, int64_t least, int64_t most) {
    const ctas_decimal number = read_decimal(r, column);
    int32_t places = 0;
    for (int64_t factor = (int64_t)r->factor[column]; factor > 1; factor /= 10) places++;
    int64_t ns = 0;
    if (!ctas_decimal_scaled(&number, places, &ns) || ns < least || ns > most) {
        ctas_source_fail(r->source, place_of(r), "%s must be from %g to %g ns, not \"%.64s\"",
                         COLUMN[column].name, (double)least, (double)most, cell(r, column));
        return 0;
    }
    if (number.exponent + places < r->finest[column]) r->finest[column] = number.exponent + places;
    if (column == START && number.exponent + places > 3 && strpbrk(cell(r, column), "eE")) {
        ctas_source_fail(r->source, place_of(r),
                         "Start is \"%.64s\", which may have lost digits; save it in plain digits",
                         cell(r, column));
    }
    return ns;
}

static ctas_rounded read_size(reader *r, size_t column) {
    if (*cell(r, column) == '\0') return (ctas_rounded){0};
    const ctas_decimal number = read_decimal(r, column);
    const double factor = r->factor[column];
    const double bytes = number.digits == 0 ? 0 : ctas_decimal_real(&number) * factor;
    const double rounding = number.exponent < -3 ? pow(10, number.exponent) / 2 : ROUNDING;
    if (bytes >= 0 && bytes < 0x1p62) return (ctas_rounded){bytes, rounding * factor};
    ctas_source_fail(r->source, place_of(r), "%s is out of range: \"%.64s\"", COLUMN[column].name,
                     cell(r, column));
    return (ctas_rounded){0};
}

/* "NVIDIA L20 (0)". */
static void read_device(reader *r, ctas_traced_work *work) {
    const char *text = cell(r, DEVICE), *index = strrchr(text, '(');
    size_t length = index ? (size_t)(index - text) : strlen(text);
    if (text[strspn(text, "0123456789")] == '\0') length = 0;
    work->device = index || length == 0 ? strtoull(index ? index + 1 : text, NULL, 10) : 0;
    while (length > 0 && text[length - 1] == ' ') length--;
    char name[128] = "";
    memcpy(name, text, length < sizeof name ? length : sizeof name - 1);
    r->nsight.gpu = r->source->assumed;
    if (length == 0) return;
    const bool first = r->nsight.gpus.count == 0;
    const ctas_traced_device device = {.name = name, .place = work->place, .id = work->device};
    if (!ctas_nsight_use_device(&r->nsight, device) || !first) return;
    const ctas_gpu *gpu = r->nsight.gpu;
    if (gpu == r->source->assumed || !gpu) return;
    ctas_source_note(r->source,
                     "the file gives only the name of its GPU; \"%s\" is assumed to have compute "
                     "capability %u.%u and %u SMs",
                     name, gpu->arch / 10, gpu->arch % 10, gpu->sms);
}

static void read_kernel(reader *r, ctas_traced_work *kernel) {
    for (size_t i = 0; i < 3; i++) {
        kernel->grid[i] = read_count(r, GRID + i, UINT32_MAX);
        kernel->block[i] = read_count(r, BLOCK + i, UINT32_MAX);
        if (kernel->grid[i] == 0 || kernel->block[i] == 0)
            ctas_source_fail(r->source, kernel->place, "the kernel's grid or block is empty");
    }
    kernel->regs = (uint32_t)read_optional(r, REGS, UINT32_MAX, kernel->regs);
    r->nsight.lacking += !*cell(r, REGS) || !*cell(r, STATIC_SMEM) || !*cell(r, DYNAMIC_SMEM);
    const ctas_rounded parts[2] = {read_size(r, STATIC_SMEM), read_size(r, DYNAMIC_SMEM)};
    ctas_nsight_set_smem(&r->nsight, kernel, parts);
}

/* A small copy shows as 0.000 MB, but its throughput still tells its size. */
static uint64_t read_bytes(reader *r, int64_t ns) {
    const ctas_rounded size = read_size(r, BYTES);
    const double moved = read_size(r, THROUGHPUT).bytes * (double)ns / 1e9;
    const bool better = size.bytes < 1e5 && fabs(moved - size.bytes) <= size.slack;
    return (uint64_t)llround(better ? moved : size.bytes);
}

/* False for what no stream waits for, such as the page migrations of unified memory. */
static bool read_transfer_kind(const char *name, ctas_traced_kind *kind) {
    static const struct {
        const char *way;
        ctas_traced_kind kind;
    } WAYS[] = {{"HtoD", CTAS_TRACED_TO_DEVICE},     {"HtoA", CTAS_TRACED_TO_DEVICE},
                {"Host-to-", CTAS_TRACED_TO_DEVICE}, {"toH", CTAS_TRACED_TO_HOST},
                {"-to-Host", CTAS_TRACED_TO_HOST},   {"mem", CTAS_TRACED_ON_DEVICE}};
    if (*name != '[' || ctas_text_find(name, "Unified") || ctas_text_find(name, "HtoH") ||
        ctas_text_find(name, "Host-to-Host"))
        return false;
    for (size_t i = 0; i < CTAS_COUNT_OF(WAYS); i++) {
        *kind = WAYS[i].kind;
        if (ctas_text_find(name, WAYS[i].way)) return true;
    }
    return false;
}

/* Names are kept once each, and transfers have only a few. */
static bool is_transfer(reader *r, const ctas_interned *name, ctas_traced_kind *kind) {
    transfer *known = &r->transfers[name->number % CTAS_COUNT_OF(r->transfers)];
    if (known->name != name->key) {
        if (!read_transfer_kind(name->key, kind)) return false;
        *known = (transfer){name->key, *kind};
    }
    *kind = known->kind;
    return true;
}

static void learn_notation(const reader *r, const ctas_csv *row, ctas_notation *notation) {
    for (size_t column = 0; column < COLUMNS && notation->mark == 0; column++)
        if (column != NAME && column != DEVICE)
            ctas_notation_learn(notation, ctas_csv_cell(row, r->cell_of[column]));
}

static bool check_row(reader *r) {
    if (ctas_csv_check_width(&r->csv, r->width, &r->cause) != CTAS_OK)
        return ctas_source_fail(r->source, place_of(r), "%s", r->cause.message);
    for (size_t column = 0; column < COLUMNS; column++) {
        if (r->cell_of[column] != ABSENT && r->cell_of[column] >= r->csv.cells) {
            return ctas_source_fail(r->source, place_of(r),
                                    "the row ends before its %s; the file may be cut short",
                                    COLUMN[column].name);
        }
    }
    learn_notation(r, &r->csv, &r->csv.notation);
    return true;
}

static void read_row(reader *r) {
    if (!check_row(r)) return;
    ctas_traced_work work = ctas_trace_blank(place_of(r));
    const char *name = cell(r, NAME);
    /* A kernel's name may start with a bracket too, as with an NVTX range before it. */
    const bool is_kernel = *cell(r, GRID) != '\0' && !ctas_text_after(name, "[CUDA ");
    if (!is_kernel && *name != '[' && (*cell(r, BLOCK) != '\0' || *cell(r, REGS) != '\0'))
        ctas_source_fail(r->source, work.place, "kernel \"%.80s\" has no grid", name);
    const ctas_interned *kept = ctas_source_name(r->source, name, strlen(name));
    if (!kept) return;
    work.name = kept->key;
    if (!is_kernel && !is_transfer(r, kept, &work.kind)) {
        r->skipped++;
        return;
    }
    work.start_ns = read_ns(r, START, -CTAS_LATEST_NS, CTAS_LATEST_NS);
    work.end_ns = work.start_ns + read_ns(r, DURATION, 0, (int64_t)CTAS_LONGEST_US * 1000);
    work.stream = r->cell_of[STREAM] != ABSENT ? read_count(r, STREAM, UINT64_MAX) : 0;
    work.correlation = read_optional(r, CORRELATION, UINT64_MAX, 0);
    read_device(r, &work);
    if (is_kernel)
        read_kernel(r, &work);
    else
        work.bytes = read_bytes(r, work.end_ns - work.start_ns);
    ctas_trace_add(&r->nsight.trace, r->source, &work);
}

/* On stdout, other reports may follow this one. */
static bool starts_report(const ctas_csv *row) {
    const char *text = ctas_csv_cell(row, 0);
    return ctas_text_after(text, "Processing [") || ctas_text_after(text, "Exporting [") ||
           ctas_text_after(text, "** ");
}

/* A memset's row is mostly empty too, but has its times, wherever their columns are. */
static bool is_remark(const reader *r, const ctas_csv *row) {
    const char *start = ctas_csv_cell(row, r->cell_of[START]);
    const bool is_timed = isdigit((unsigned char)start[*start == '-']) &&
                          isdigit((unsigned char)*ctas_csv_cell(row, r->cell_of[DURATION]));
    return is_timed ? ctas_csv_is_comment(row) : ctas_csv_is_remark(row, r->width);
}

/* A spreadsheet makes 0 of 0,000, so the first rows may have only numbers like 166,667. The rest of
   the chunk in hand then decides, less its last row, which may go on in the next. */
static void look_ahead(reader *r) {
    const ctas_input *input = r->csv.input;
    ctas_input rest = ctas_input_of_text(input->path, input->chunk + input->used);
    ctas_csv row = {.input = &rest, .separator = r->csv.separator};
    ctas_error unused;
    while (r->csv.notation.mark == 0 && ctas_csv_next(&row, &unused) == CTAS_OK && rest.size > 0 &&
           !starts_report(&row))
        if (!is_remark(r, &row)) learn_notation(r, &row, &r->csv.notation);
    ctas_csv_free(&row);
    ctas_input_close(&rest);
}

/* False at the end of the file and after a failure. */
static bool next_record(reader *r, bool is_header) {
    if (!ctas_source_ok(r->source)) return false;
    const ctas_status status = is_header
                                   ? ctas_csv_find_header(&r->csv, ctas_nsys_claims, &r->cause)
                                   : ctas_csv_next(&r->csv, &r->cause);
    return ctas_source_check(r->source, status, &r->cause) && r->csv.cells > 0;
}

static void note_rounded_times(const reader *r) {
    for (size_t column = START; column <= DURATION; column++) {
        if (r->factor[column] > 1e3 && r->finest[column] > 3 && r->finest[column] <= 9)
            ctas_source_note(r->source,
                             "%s is rounded to %.0f us, which blurs shorter kernels and gaps; nsys "
                             "stats --format csv gives nanoseconds",
                             COLUMN[column].name, pow(10, r->finest[column] - 3));
    }
}

void ctas_nsys_read(ctas_source *source, ctas_input *input) {
    reader r = {.nsight.source = source,
                .source = source,
                .csv.input = input,
                .finest = {INT32_MAX, INT32_MAX}};
    for (bool first = true; next_record(&r, true); first = false) {
        read_header(&r);
        if (first) look_ahead(&r);
        while (next_record(&r, false) && !starts_report(&r.csv)) {
            if (ctas_csv_is_name(cell(&r, GRID), COLUMN[GRID].name))
                read_header(&r);
            else if (!is_remark(&r, &r.csv))
                read_row(&r);
        }
    }
    if (r.cell_of[STREAM] == ABSENT)
        ctas_source_note(source, "the file has no column \"Strm\", so all is put in one stream");
    if (r.skipped > 0 && r.nsight.trace.kernels == 0)
        ctas_source_fail(source, (ctas_place){0}, "the trace has no kernels with grids");
    if (r.skipped > 0) {
        ctas_source_note(source,
                         "rows that are no kernel with a grid, and no copy or memset in a "
                         "stream, are left out: %zu",
                         r.skipped);
    }
    note_rounded_times(&r);
    ctas_csv_free(&r.csv);
    ctas_nsight_finish(&r.nsight, "nsys stats --format csv:mem=B");
}
