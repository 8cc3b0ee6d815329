/* A texture as the driver describes it. */
#ifndef CTAS_RUNTIME_TEXTURE_SPEC_H
#define CTAS_RUNTIME_TEXTURE_SPEC_H

#include "gpu/cuda_calls.h"

#include <ctas/textures.h>

typedef struct {
    cuda_resource resource;
    cuda_sampling sampling;
} texture_description;

/* CTAS_BAD_INPUT for what no GPU takes. Specs that mean the same give the same description. */
ctas_status texture_describe(const ctas_texture_spec *spec, texture_description *description,
                             ctas_error *error);

bool texture_same(const texture_description *a, const texture_description *b);

#endif
