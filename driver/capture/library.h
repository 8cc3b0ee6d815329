/* Shared libraries of kernels (ctas/kernel.h), loaded at run time. They stay loaded, because the
   CUDA runtime in them leaves threads running. */
#ifndef CTAS_CAPTURE_LIBRARY_H
#define CTAS_CAPTURE_LIBRARY_H

#include "../../kernels/instruments.h"
#include "../../kernels/transfer.h"

/* CTAS_BAD_INPUT unless the file loads and its kernels are whole and well named. */
ctas_status library_kernels(const char *path, const ctas_kernel_library **kernels,
                            ctas_error *error);

/* From the suite's library, or CTAS_UNAVAILABLE. */
ctas_status library_instruments(const char *path, const capture_instruments **instruments,
                                ctas_error *error);
ctas_status library_transfers(const char *path, const transfer_kernels **kernels,
                              ctas_error *error);

#endif
