/* A run can have hundreds of millions of rows, so they are formatted by hand. */
#include <ctas/table.h>

#include "io/output.h"

#include <stdlib.h>
#include <string.h>

static const char HEADER[] = "kernel,cta,sm,start_ns,end_ns\n";

enum { LONGEST_CELL = sizeof "18446744073709551615", LONGEST_ROW = 5 * LONGEST_CELL };

struct ctas_table_writer {
    ctas_output output;
};

ctas_status ctas_table_create(ctas_table_writer **writer, const char *path, ctas_error *error) {
    *writer = malloc(sizeof **writer);
    if (!*writer) return ctas_fail(error, CTAS_FAILED, "out of memory");
    ctas_status status = ctas_output_open(&(*writer)->output, path, error);
    if (status == CTAS_OK) {
        status = ctas_output_write(&(*writer)->output, HEADER, strlen(HEADER), error);
    }
    if (status != CTAS_OK) {
        ctas_table_discard(*writer);
        *writer = NULL;
    }
    return status;
}

/* Writes the number and then `separator` so that they end at `end`. Returns where they start. */
static char *prepend(char *end, uint64_t number, char separator) {
    *--end = separator;
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return end;
}

ctas_status ctas_table_write(void *writer, const ctas_row *row, ctas_error *error) {
    char line[LONGEST_ROW];
    char *const end = line + sizeof line;
    char *start = prepend(end, row->end_ns, '\n');
    start = prepend(start, row->start_ns, ',');
    start = prepend(start, row->sm, ',');
    start = prepend(start, row->cta, ',');
    start = prepend(start, row->kernel, ',');
    return ctas_output_write(&((ctas_table_writer *)writer)->output, start, (size_t)(end - start),
                             error);
}

ctas_status ctas_table_commit(ctas_table_writer *writer, ctas_error *error) {
    const ctas_status status = ctas_output_commit(&writer->output, error);
    free(writer);
    return status;
}

void ctas_table_discard(ctas_table_writer *writer) {
    if (!writer) return;
    ctas_output_discard(&writer->output);
    free(writer);
}
