/* What `ctas gpu bench transfers` runs. The suite's library exports one `ctas_transfer_kernels`
   (suite/transfer.cu). */
#ifndef CTAS_KERNELS_TRANSFER_H
#define CTAS_KERNELS_TRANSFER_H

#include <ctas/kernel.h>
#include <ctas/textures.h>

enum { TRANSFER_VERSION = 1, TRANSFER_BLOCK_WORDS = 4096 };

/* Each word of the output starts as the sum of the input's word and those `reach` before and after
   it, as far as they exist. It is then multiplied by `factor` and increased by 1, `rounds` times.
 */
typedef struct {
    const uint32_t *in; /* on the device */
    uint32_t *out;
    uint32_t blocks;
    uint32_t reach;
    uint32_t rounds;
    uint32_t factor;
} transfer_spec;

typedef struct {
    uint32_t version;
    ctas_status (*setup)(transfer_spec spec, ctas_problem *problem, ctas_error *error);
    void (*teardown)(void *handle);

    /* So many threads share a pool of `most` textures, too few for them all. Each leases one
       `leases` times for a kernel, without waiting for the GPU, and then checks what was read. */
    ctas_status (*share_textures)(uint32_t threads, uint32_t leases, size_t most,
                                  ctas_texture_counts *counts, ctas_error *error);
} transfer_kernels;

#endif
