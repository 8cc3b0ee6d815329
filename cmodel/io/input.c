#include "io/input.h"

#include "base/vector.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_BYTES = 128 * 1024 };

static ctas_status read_failure(const ctas_input *input, int code, ctas_error *error) {
    if (code == Z_ERRNO) {
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", input->path,
                         errno == EISDIR ? "this is a folder, not a file" : strerror(errno));
    }
    if (code == Z_MEM_ERROR) return ctas_fail(error, CTAS_FAILED, "%s: out of memory", input->path);
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "%s: the gzip data is %s after %" PRIu64 " bytes of text", input->path,
                     code == Z_BUF_ERROR ? "cut short" : "damaged, somewhere",
                     input->offset + input->size);
}

ctas_status ctas_input_advance(ctas_input *input, ctas_error *error) {
    input->offset += input->size;
    input->size = 0;
    if (!input->file) return CTAS_OK;
    input->chunk = input->buffer;
    const int size = gzread(input->file, input->buffer, CHUNK_BYTES);
    input->size = size > 0 ? (size_t)size : 0;
    /* gzread takes a file that is cut short for one that is still being written. */
    int code;
    gzerror(input->file, &code);
    return code == Z_OK ? CTAS_OK : read_failure(input, code, error);
}

static bool starts_with(const ctas_input *input, const char *mark) {
    return input->size >= strlen(mark) && memcmp(input->chunk, mark, strlen(mark)) == 0;
}

static ctas_status check_start(ctas_input *input, ctas_error *error) {
    static const char UTF8_MARK[] = "\xef\xbb\xbf";
    static const struct {
        const char *mark;
        const char *advice;
    } UNREADABLE[] = {
        {"\xff\xfe", "is UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "is UTF-16 text; save it as UTF-8"},
        {"PK\x03\x04", "is a zip archive; unpack it first"},
        {"\x1f\x8b", "is gzipped twice; unpack it first"},
        {"\3757zXZ", "is compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it first"},
    };
    for (size_t i = 0; i < CTAS_COUNT_OF(UNREADABLE); i++) {
        if (!starts_with(input, UNREADABLE[i].mark)) continue;
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the file %s", input->path,
                         UNREADABLE[i].advice);
    }
    if (starts_with(input, UTF8_MARK)) {
        input->chunk += strlen(UTF8_MARK);
        input->size -= strlen(UTF8_MARK);
    }
    if (ctas_input_lead(input) == ' ' && gzeof(input->file)) {
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the file is empty", input->path);
    }
    return CTAS_OK;
}

ctas_status ctas_input_open(ctas_input *input, const char *path, ctas_error *error) {
    *input = (ctas_input){.path = path, .buffer = malloc(CHUNK_BYTES)};
    if (!input->buffer) return read_failure(input, Z_MEM_ERROR, error);
    input->file = gzopen(path, "rbe");
    if (!input->file) return read_failure(input, Z_ERRNO, error);
    gzbuffer(input->file, CHUNK_BYTES / 2);
    const ctas_status status = ctas_input_advance(input, error);
    return status == CTAS_OK ? check_start(input, error) : status;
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

void ctas_input_close(ctas_input *input) {
    if (input->file) gzclose(input->file);
    free(input->buffer);
    *input = (ctas_input){0};
}
