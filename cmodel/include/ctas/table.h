/* The CTA table, `kernel,cta,sm,start_ns,end_ns`, that the model and a real GPU both produce. */
#ifndef CTAS_TABLE_H
#define CTAS_TABLE_H

#include <ctas/error.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint32_t kernel; /* position in the workload */
    uint32_t cta;    /* linear index in the grid */
    uint32_t sm;
    uint64_t start_ns;
    uint64_t end_ns;
} ctas_row;

/* Takes one row. Anything but CTAS_OK stops the producer, which returns that status. */
typedef ctas_status (*ctas_row_fn)(void *user, const ctas_row *row, ctas_error *error);

/* Streams a table, gzipped or not. A message from `take` gets the file and line put before it. */
ctas_status ctas_table_read(const char *path, ctas_row_fn take, void *user, ctas_error *error);

typedef struct ctas_table_writer ctas_table_writer;

/* Starts a table, gzipped if `path` ends in ".gz". A file already there stays as it is until
   ctas_table_commit succeeds. */
ctas_status ctas_table_create(ctas_table_writer **writer, const char *path, ctas_error *error);

/* A ctas_row_fn whose `user` is a ctas_table_writer. */
ctas_status ctas_table_write(void *writer, const ctas_row *row, ctas_error *error);

/* Both free the writer. Discarding NULL is safe. */
ctas_status ctas_table_commit(ctas_table_writer *writer, ctas_error *error);
void ctas_table_discard(ctas_table_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
