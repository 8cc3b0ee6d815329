/* A pool of texture objects, which any number of host threads lease at once (docs/transfers.md).
   Equal requests share one object, and none is destroyed while a kernel may still read it. */
#ifndef CTAS_TEXTURES_H
#define CTAS_TEXTURES_H

#include <ctas/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_textures ctas_textures;

typedef enum {
    CTAS_TEXEL_FLOAT,
    CTAS_TEXEL_HALF,
    CTAS_TEXEL_U8,
    CTAS_TEXEL_U16,
    CTAS_TEXEL_U32,
    CTAS_TEXEL_S8,
    CTAS_TEXEL_S16,
    CTAS_TEXEL_S32
} ctas_texel;

/* What a coordinate outside the texture reads. The last two need normalized coordinates. */
typedef enum { CTAS_EDGE_CLAMP, CTAS_EDGE_ZERO, CTAS_EDGE_WRAP, CTAS_EDGE_MIRROR } ctas_edge;

/* Start from zeros: `memory` and `width` alone are floats for tex1Dfetch. */
typedef struct {
    const void *memory; /* on the device, aligned as CUDA wants for textures */
    size_t width;       /* texels */
    size_t height;      /* rows, for tex2D; 0 for tex1Dfetch */
    size_t pitch;       /* bytes from row to row; 0 if they are packed */
    ctas_texel texel;
    uint32_t channels;   /* 1, 2 or 4; 0 is 1 */
    bool as_unit_floats; /* 8- and 16-bit integers read as 0 to 1, or -1 to 1 */

    /* For tex2D only. */
    ctas_edge edge;
    bool interpolates;
    bool normalized_coordinates;
} ctas_texture_spec;

/* A pool that never holds more than `most` objects, in the calling thread's CUDA context, or
   without one on the first GPU. Other threads need no context. CTAS_UNAVAILABLE without a GPU. */
ctas_status ctas_textures_open(ctas_textures **pool, size_t most, ctas_error *error);

/* Waits for the GPU. No other thread may still be using the pool. NULL is safe. */
void ctas_textures_close(ctas_textures *pool);

/* Gives a cudaTextureObject_t. A full pool replaces the idle object that was used longest ago,
   after waiting for its kernels. If all are leased, the call waits up to `patience_ms` for one to
   be returned, and then fails. */
ctas_status ctas_textures_lease(ctas_textures *pool, const ctas_texture_spec *spec,
                                uint32_t patience_ms, uint64_t *texture, ctas_error *error);

/* Ends one lease, even if CUDA fails. The work that `stream` (a cudaStream_t) holds now may still
   read the texture. It does not wait. */
ctas_status ctas_textures_return(ctas_textures *pool, uint64_t texture, void *stream,
                                 ctas_error *error);

/* Destroys the objects that are not leased, after waiting for their kernels. Call it before you
   free memory that they read. */
ctas_status ctas_textures_clear(ctas_textures *pool, ctas_error *error);

typedef struct {
    uint64_t leases, created, destroyed; /* since it opened */
} ctas_texture_counts;

ctas_texture_counts ctas_textures_counts(ctas_textures *pool);

#ifdef __cplusplus
}
#endif
#endif
