/* The packed structs of ctas_dpi_pkg, as DPI and Verilator both lay them out: 32-bit words with the
   lowest bit first, and a struct's first member in the highest bits. */
#ifndef CTAS_DPI_PACKED_H
#define CTAS_DPI_PACKED_H

#include <ctas/design.h>
#include <ctas/dispatcher.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The samples are carried only while `sample_valid` is high. */
void ctas_pack_inputs(uint32_t *words, const ctas_inputs *in);
void ctas_unpack_inputs(ctas_inputs *in, const uint32_t *words);

void ctas_pack_outputs(uint32_t *words, const ctas_outputs *out);
void ctas_unpack_outputs(ctas_outputs *out, const uint32_t *words);

void ctas_unpack_spec(ctas_size *size, ctas_design *design, const uint32_t *words);

#ifdef __cplusplus
}
#endif
#endif
