/* The register file of docs/ports.md. */
#ifndef CTAS_CORE_REGISTERS_H
#define CTAS_CORE_REGISTERS_H

#include <ctas/dispatcher.h>

enum { REGISTER_ADDRESSES = 1 << 12 };

/* Indexed by address: `at[CTAS_REG_SM_RANK + sm]`. FAULT, SM_LIMIT and SM_RESIDENT are windows
   on state that lives elsewhere, and their entries are unused. */
typedef struct {
    uint32_t at[REGISTER_ADDRESSES];
} ctas_registers;

/* An address, taken apart. */
typedef struct {
    uint32_t name;  /* a CTAS_REG_ constant */
    uint32_t index; /* the SM or kernel, or 0 */
} ctas_register_id;

void ctas_registers_reset(ctas_registers *registers, ctas_size size);

/* Whether the access at the ports is legal and, if so, which register it names. `idle` says that
   IDLE registers may be written. */
bool ctas_registers_decode(const ctas_inputs *in, ctas_size size, bool idle, ctas_register_id *id);

#endif
