#include "scratch/save.h"

#include "io/output.h"

ctas_status ctas_file_save(const char *path, const void *bytes, size_t size, ctas_error *error) {
    ctas_output output;
    const ctas_status status = ctas_output_open(&output, path, error);
    if (status != CTAS_OK) return status;
    (void)ctas_output_write(&output, bytes, size, error); /* a failure fails the commit too */
    return ctas_output_commit(&output, error);
}
