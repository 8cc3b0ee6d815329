/* A folder of a kernel's variants: original.cu, and for each of the others a file such as
   threads4.cu, or threads4.cu.refused with the reason. It carries them to a host without libclang.
 */
#ifndef CTAS_TUNE_VARIANTS_H
#define CTAS_TUNE_VARIANTS_H

#include "repack/repack.h"
#include "tune/files.h"
#include "tune/measure.h"

enum { TUNE_MOST_FACTORS = 16, TUNE_MOST_CANDIDATES = 1 + 2 * TUNE_MOST_FACTORS };

tune_path tune_variant_path(const char *folder, tune_variant variant);

/* Merges threads and blocks by each factor. The folder is made if it is missing, and loses the
   variants that it had. A refusal is no failure. */
ctas_status tune_variants_write(const char *folder, const ctas_repack_library *library,
                                ctas_repack_request request, const unsigned *factors,
                                size_t factor_count, ctas_error *error);

/* Fills up to TUNE_MOST_CANDIDATES, the original first. Each is untried or refused. */
ctas_status tune_variants_read(const char *folder, tune_candidate *candidates, size_t *count,
                               ctas_error *error);

#endif
