#include "io/input.h"

#include "io/unpack.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 128 * 1024, LONGEST_PREAMBLE_MIB = 64 };

typedef struct ctas_decoder {
    ctas_unpacker *unpacker;
    const char *encoding; /* NULL for UTF-8, whose chunk is `raw` itself */
    iconv_t converter;
    size_t raw_size;
    bool drained;
    char raw[CHUNK_BYTES + 1];
    char converted[CHUNK_BYTES / 2 * 3 + 1];
} decoder;

/* The first bytes of a file that is not plain UTF-8. */
typedef struct {
    const char *bytes;
    size_t size;
    const char *encoding; /* if NULL, the file cannot be read */
    const char *advice;
} mark;

#define BYTES(text) text, sizeof(text) - 1

static const mark MARKS[] = {
    {BYTES("\xff\xfe\0\0"), "UTF-32LE", NULL},
    {BYTES("\0\0\xfe\xff"), "UTF-32BE", NULL},
    {BYTES("\xff\xfe"), "UTF-16LE", NULL},
    {BYTES("\xfe\xff"), "UTF-16BE", NULL},
    {BYTES("PK\x03\x04"), NULL, "is a zip archive or a workbook; unpack it, or save it as CSV"},
    {BYTES("\x1f\x8b"), NULL, "is gzipped twice; unpack it first"},
    {BYTES("BZh9"), NULL, "is compressed with bzip2; unpack it first"},
    {BYTES("\x28\xb5\x2f\xfd"), NULL,
     "is compressed with zstd, which is unsupported; unpack it first, and an Accel-Sim .tracez "
     "with traceDsm"},
    {BYTES("SQLite format 3"), NULL,
     "is an SQLite database; for one of Nsight Systems, give what nsys stats --report "
     "cuda_gpu_trace --format csv makes of it"},
    {BYTES("NVIDIA Tegra Profiler Report"), NULL,
     "is a report of Nsight Systems; give what nsys stats --report cuda_gpu_trace --format csv "
     "makes of it"},
    {BYTES("U3w[END]NVIDIA Nsight Systems"), NULL,
     "is a raw stream of Nsight Systems; make a report of it with QdstrmImporter, and give what "
     "nsys stats --report cuda_gpu_trace --format csv makes of that"},
    {BYTES("NVR\0"), NULL,
     "is a report of Nsight Compute; give what ncu --import REPORT --csv --page raw makes of it"},
};

static ctas_status fill(decoder *from, ctas_error *error) {
    const size_t room = CHUNK_BYTES - from->raw_size;
    size_t size = room;
    const ctas_status status =
        ctas_unpack_read(from->unpacker, from->raw + from->raw_size, &size, error);
    if (status != CTAS_OK) return status;
    from->raw_size += size;
    from->drained = size < room;
    return CTAS_OK;
}

/* Makes a chunk of the raw bytes. Those of a character that goes on in the next stay behind. */
static ctas_status decode(ctas_input *input, ctas_error *error) {
    decoder *from = input->decoder;
    char *text = from->raw, *end = from->raw + from->raw_size;
    if (from->encoding) {
        char *rest = from->raw;
        size_t room = sizeof from->converted - 1;
        text = end = from->converted;
        if (iconv(from->converter, &rest, &from->raw_size, &end, &room) == (size_t)-1 &&
            (errno != EINVAL || from->drained)) {
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "%s: the file starts as %s text, but is %s after %" PRIu64
                             " bytes of it",
                             input->path, from->encoding, errno == EINVAL ? "cut short" : "damaged",
                             input->offset + (uint64_t)(end - text));
        }
        memmove(from->raw, rest, from->raw_size);
    } else {
        from->raw_size = 0;
    }
    *end = '\0';
    input->chunk = text;
    input->size = (size_t)(end - text);
    return CTAS_OK;
}

ctas_status ctas_input_advance(ctas_input *input, ctas_error *error) {
    input->offset += input->size;
    input->chunk = "";
    input->size = input->used = 0;
    if (!input->decoder) return CTAS_OK;
    const ctas_status status = fill(input->decoder, error);
    return status == CTAS_OK ? decode(input, error) : status;
}

static mark mark_of(const decoder *from) {
    const char *raw = from->raw;
    for (const mark *it = MARKS; it < MARKS + CTAS_COUNT_OF(MARKS); it++)
        if (from->raw_size >= it->size && memcmp(raw, it->bytes, it->size) == 0) return *it;
    /* Every format starts in ASCII, so UTF-16 shows even without a mark. */
    if (from->raw_size < 4) return (mark){0};
    if (raw[0] && !raw[1] && raw[2] && !raw[3]) return (mark){.encoding = "UTF-16LE"};
    if (!raw[0] && raw[1] && !raw[2] && raw[3]) return (mark){.encoding = "UTF-16BE"};
    return (mark){0};
}

static ctas_status choose_encoding(ctas_input *input, ctas_error *error) {
    decoder *from = input->decoder;
    const mark found = mark_of(from);
    if (found.advice)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the file %s", input->path, found.advice);
    if (!found.encoding) return CTAS_OK;
    from->converter = iconv_open("UTF-8", found.encoding);
    if ((intptr_t)from->converter == -1) {
        return ctas_fail(
            error, CTAS_UNAVAILABLE,
            "%s: the file is %s text, which iconv cannot convert here; save it as UTF-8",
            input->path, found.encoding);
    }
    from->encoding = found.encoding;
    return CTAS_OK;
}

ctas_status ctas_input_open(ctas_input *input, const char *path, ctas_error *error) {
    static const char UTF8_MARK[] = "\xef\xbb\xbf";
    decoder *from = malloc(sizeof *from);
    *input = (ctas_input){.path = path, .chunk = "", .decoder = from};
    if (!from) return ctas_fail(error, CTAS_FAILED, "%s: out of memory", path);
    memset(from, 0, offsetof(decoder, raw));
    ctas_status status = ctas_unpack_open(&from->unpacker, path, error);
    if (status == CTAS_OK) status = fill(from, error);
    if (status == CTAS_OK) status = choose_encoding(input, error);
    if (status == CTAS_OK) status = decode(input, error);
    if (status != CTAS_OK) return status;
    while (ctas_text_after(input->chunk, UTF8_MARK) && input->size > strlen(UTF8_MARK)) {
        input->chunk += strlen(UTF8_MARK);
        input->size -= strlen(UTF8_MARK);
    }
    if (from->drained && (ctas_input_lead(input) == ' ' || strcmp(input->chunk, UTF8_MARK) == 0))
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the file is empty", path);
    return CTAS_OK;
}

ctas_input ctas_input_of_text(const char *name, const char *text) {
    return (ctas_input){.path = name, .chunk = text, .size = strlen(text)};
}

char ctas_input_lead(const ctas_input *input) {
    for (size_t i = 0; i < input->size; i++) {
        if (!isspace((unsigned char)input->chunk[i])) return input->chunk[i];
    }
    return ' ';
}

ctas_status ctas_input_fail(const ctas_input *input, uint64_t line, ctas_error *error,
                            const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return ctas_fail(error, CTAS_BAD_INPUT, "%s:%" PRIu64 ": %s", input->path, line, cause);
}

/* Adds what the chunk has of the line to its bytes, and says whether the line ends there. */
static ctas_status take_piece(ctas_input *input, bool *ended, ctas_error *error) {
    if (input->after_cr && input->chunk[input->used] == '\n') input->used++;
    const char *piece = input->chunk + input->used;
    const size_t length = strcspn(piece, "\r\n");
    if (input->line_bytes.count + length > (size_t)CTAS_LONGEST_LINE_MIB << 20) {
        return ctas_input_fail(input, input->line.number + 1, error,
                               "the line is longer than %d MiB", CTAS_LONGEST_LINE_MIB);
    }
    char *copy = ctas_vector_grow(&input->line_bytes, length + 1, 1);
    if (!copy) return ctas_fail(error, CTAS_FAILED, "out of memory");
    memcpy(copy, piece, length);
    input->line_bytes.count--; /* that was room for the zero byte */
    input->used += length;
    input->after_cr = piece[length] == '\r';
    *ended = input->used < input->size;
    input->used += *ended;
    if (!*ended || piece[length] != '\0') return CTAS_OK;
    return ctas_input_fail(input, input->line.number + 1, error,
                           "a zero byte: this is not a text file");
}

static ctas_status read_line(ctas_input *input, ctas_error *error) {
    input->line_bytes.count = 0;
    input->line.text = NULL;
    bool ended = false;
    while (!ended && input->size > 0) {
        const ctas_status status = input->used < input->size ? take_piece(input, &ended, error)
                                                             : ctas_input_advance(input, error);
        if (status != CTAS_OK) return status;
    }
    if (!ended && input->line_bytes.count == 0) return CTAS_OK;
    char *text = input->line_bytes.items, *end = text + input->line_bytes.count;
    while (end > text && end[-1] == ' ') end--;
    *end = '\0';
    while (*text == ' ') text++;
    input->line = (ctas_line){text, (size_t)(end - text), input->line.number + 1};
    return CTAS_OK;
}

static bool is_blank(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\x1a') text++; /* the last ends a DOS file */
    return *text == '\0';
}

ctas_status ctas_input_next_line(ctas_input *input, ctas_error *error) {
    if (input->held) {
        input->held = false;
        return CTAS_OK;
    }
    for (uint32_t blanks = 0; blanks <= CTAS_MOST_IDLE_LINES; blanks++) {
        const ctas_status status = read_line(input, error);
        if (status != CTAS_OK || !input->line.text || !is_blank(input->line.text)) return status;
    }
    input->line.text = NULL;
    return ctas_input_fail(input, input->line.number, error,
                           "more than %d lines in a row are blank", CTAS_MOST_IDLE_LINES);
}

void ctas_input_hold_line(ctas_input *input) {
    input->held = true;
}

ctas_status ctas_input_seek_line(ctas_input *input, bool (*wanted)(const char *line),
                                 ctas_error *error) {
    while (input->sought_lines++ <= CTAS_MOST_IDLE_LINES &&
           input->sought_bytes <= (uint64_t)LONGEST_PREAMBLE_MIB << 20) {
        const ctas_status status = ctas_input_next_line(input, error);
        if (status != CTAS_OK || !input->line.text) return status;
        input->sought_bytes += input->line.length;
        input->held = wanted(input->line.text);
        if (input->held) return CTAS_OK;
    }
    return ctas_input_fail(
        input, input->line.number, error,
        "more than %d lines or %d MiB are no part of a table or a trace; cut them out",
        CTAS_MOST_IDLE_LINES, LONGEST_PREAMBLE_MIB);
}

void ctas_input_close(ctas_input *input) {
    decoder *from = input->decoder;
    if (from && from->encoding) iconv_close(from->converter);
    if (from) ctas_unpack_close(from->unpacker);
    free(from);
    ctas_vector_free(&input->line_bytes);
    *input = (ctas_input){0};
}
