#ifndef CTAS_IO_GPU_FILE_H
#define CTAS_IO_GPU_FILE_H

#include <ctas/gpu.h>

/* Applies the text of a GPU file to `gpu`, which stands in for the file's own base. */
ctas_status ctas_gpu_file_apply(ctas_gpu *gpu, const char *text, ctas_error *error);

#endif
