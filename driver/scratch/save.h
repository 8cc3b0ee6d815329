/* Saving results without ever leaving half a file. */
#ifndef CTAS_SCRATCH_SAVE_H
#define CTAS_SCRATCH_SAVE_H

#include <ctas/error.h>
#include <stddef.h>

/* Replaces the file whole or not at all, gzipped if `path` ends in ".gz". */
ctas_status ctas_file_save(const char *path, const void *bytes, size_t size, ctas_error *error);

#endif
