#include "runtime/texture_spec.h"

#include <string.h>

/* The driver's CUarray_format and CUaddress_mode. */
static const struct {
    int format;
    size_t bytes;
} texels[] = {
    [CTAS_TEXEL_FLOAT] = {0x20, 4}, [CTAS_TEXEL_HALF] = {0x10, 2}, [CTAS_TEXEL_U8] = {0x01, 1},
    [CTAS_TEXEL_U16] = {0x02, 2},   [CTAS_TEXEL_U32] = {0x03, 4},  [CTAS_TEXEL_S8] = {0x08, 1},
    [CTAS_TEXEL_S16] = {0x09, 2},   [CTAS_TEXEL_S32] = {0x0a, 4}};
static const int address_modes[] = {
    [CTAS_EDGE_WRAP] = 0, [CTAS_EDGE_CLAMP] = 1, [CTAS_EDGE_MIRROR] = 2, [CTAS_EDGE_ZERO] = 3};

static bool is_integer(const ctas_texture_spec *spec) {
    return spec->texel != CTAS_TEXEL_FLOAT && spec->texel != CTAS_TEXEL_HALF;
}

static unsigned channels_of(const ctas_texture_spec *spec) {
    return spec->channels == 0 ? 1 : spec->channels;
}

static size_t row_bytes(const ctas_texture_spec *spec) {
    return spec->width * channels_of(spec) * texels[spec->texel].bytes;
}

/* CUDA would ignore several of these without a word. */
static const char *fault_of(const ctas_texture_spec *spec) {
    if (spec->memory == NULL) return "has no memory";
    if (spec->width == 0 || spec->width > UINT32_MAX) return "needs a width from 1 to 4294967295";
    if ((unsigned)spec->texel > CTAS_TEXEL_S32) return "has an unknown texel type";
    if ((unsigned)spec->edge > CTAS_EDGE_MIRROR) return "has an unknown edge";
    if (spec->channels == 3 || spec->channels > 4) return "needs 1, 2 or 4 channels";
    if (spec->as_unit_floats && (!is_integer(spec) || texels[spec->texel].bytes > 2))
        return "can be read as unit floats only if it holds 8- or 16-bit integers";
    if (spec->height == 0 && (spec->pitch != 0 || spec->edge != CTAS_EDGE_CLAMP ||
                              spec->interpolates || spec->normalized_coordinates))
        return "needs a height to have a pitch, an edge, interpolation or normalized coordinates";
    if (spec->pitch != 0 && spec->pitch < row_bytes(spec)) return "has a pitch shorter than a row";
    if (spec->edge >= CTAS_EDGE_WRAP && !spec->normalized_coordinates)
        return "can wrap or mirror only with normalized coordinates";
    if (spec->interpolates && is_integer(spec) && !spec->as_unit_floats)
        return "can interpolate only if it is read as floats";
    return NULL;
}

ctas_status texture_describe(const ctas_texture_spec *spec, texture_description *description,
                             ctas_error *error) {
    memset(description, 0, sizeof *description);
    const char *fault = fault_of(spec);
    if (fault != NULL) return ctas_fail(error, CTAS_BAD_INPUT, "the texture %s", fault);

    cuda_resource *resource = &description->resource;
    const bool linear = spec->height == 0;
    resource->type = linear ? CUDA_RESOURCE_LINEAR : CUDA_RESOURCE_PITCHED;
    resource->of.memory.address = (uintptr_t)spec->memory;
    resource->of.memory.format = texels[spec->texel].format;
    resource->of.memory.channels = channels_of(spec);
    resource->of.memory.width = linear ? row_bytes(spec) : spec->width;
    resource->of.memory.height = spec->height;
    if (!linear) resource->of.memory.pitch_bytes = spec->pitch != 0 ? spec->pitch : row_bytes(spec);

    cuda_sampling *sampling = &description->sampling;
    for (int i = 0; i < 3; i++) sampling->address_mode[i] = address_modes[spec->edge];
    sampling->filter_mode = spec->interpolates;
    if (is_integer(spec) && !spec->as_unit_floats) sampling->flags |= CUDA_TEXTURE_AS_INTEGER;
    if (spec->normalized_coordinates) sampling->flags |= CUDA_TEXTURE_NORMALIZED_COORDINATES;
    return CTAS_OK;
}

bool texture_same(const texture_description *a, const texture_description *b) {
    return memcmp(a->resource.of.whole, b->resource.of.whole, sizeof a->resource.of.whole) == 0 &&
           memcmp(&a->sampling, &b->sampling, sizeof a->sampling) == 0;
}
