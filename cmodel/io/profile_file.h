/* The `profiles` of a GPU file. */
#ifndef CTAS_IO_PROFILE_FILE_H
#define CTAS_IO_PROFILE_FILE_H

#include "io/json.h"

#include <ctas/gpu.h>

/* Reads the list under the cursor into a GPU that has no profiles yet. */
void ctas_profiles_read(ctas_json *json, ctas_gpu *gpu);

/* Adds a profile to the GPU, or replaces the one of that name. */
void ctas_profiles_keep(ctas_json *json, ctas_place place, ctas_gpu *gpu,
                        const ctas_profile *profile);

#endif
