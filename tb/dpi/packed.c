#include "packed.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): each is one term of a sum */
#define PLUS(port, bits) +(bits)
enum {
    SAMPLE_BITS = (0 CTAS_SM_INPUT_PORTS(PLUS)) * CTAS_MAX_SMS,
    INPUT_BITS = SAMPLE_BITS CTAS_INPUT_PORTS(PLUS),
    OUTPUT_BITS = 0 CTAS_OUTPUT_PORTS(PLUS),
    SPEC_BITS = 11 * 32
};
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both move `top`, the bit above the member, down past it. */
static uint32_t take(const uint32_t *words, uint32_t *top, uint32_t bits) {
    uint32_t last = (*top - 1) / 32;
    *top -= bits;
    uint64_t pair = words[*top / 32] | (uint64_t)words[last] << 32;
    return (uint32_t)(pair >> *top % 32) & UINT32_MAX >> (32 - bits);
}

static void put(uint32_t *zeroed, uint32_t *top, uint32_t bits, uint32_t value) {
    uint32_t last = (*top - 1) / 32;
    *top -= bits;
    uint64_t pair = (uint64_t)(value & UINT32_MAX >> (32 - bits)) << *top % 32;
    zeroed[*top / 32] |= (uint32_t)pair;
    zeroed[last] |= (uint32_t)(pair >> 32);
}

#define PUT(port, bits) put(words, &top, bits, ports->port);
#define TAKE(port, bits) ports->port = (__typeof__(ports->port))take(words, &top, bits);
#define PUT_PER_SM(port, bits)                                                                     \
    for (uint32_t sm = CTAS_MAX_SMS; sm-- > 0;) put(words, &top, bits, ports->port[sm]);
#define TAKE_PER_SM(port, bits)                                                                    \
    for (uint32_t sm = CTAS_MAX_SMS; sm-- > 0;) ports->port[sm] = (uint16_t)take(words, &top, bits);

void ctas_pack_inputs(uint32_t *words, const ctas_inputs *in) {
    const ctas_inputs *ports = in;
    uint32_t top = INPUT_BITS;
    memset(words, 0, (top + 31) / 32 * sizeof *words);
    CTAS_INPUT_PORTS(PUT)
    if (!in->sample_valid) return;
    CTAS_SM_INPUT_PORTS(PUT_PER_SM)
}

void ctas_unpack_inputs(ctas_inputs *in, const uint32_t *words) {
    ctas_inputs *ports = in;
    uint32_t top = INPUT_BITS;
    CTAS_INPUT_PORTS(TAKE)
    if (!in->sample_valid) return;
    CTAS_SM_INPUT_PORTS(TAKE_PER_SM)
}

void ctas_pack_outputs(uint32_t *words, const ctas_outputs *out) {
    const ctas_outputs *ports = out;
    uint32_t top = OUTPUT_BITS;
    memset(words, 0, (top + 31) / 32 * sizeof *words);
    CTAS_OUTPUT_PORTS(PUT)
}

void ctas_unpack_outputs(ctas_outputs *out, const uint32_t *words) {
    ctas_outputs *ports = out;
    uint32_t top = OUTPUT_BITS;
    CTAS_OUTPUT_PORTS(TAKE)
}

void ctas_unpack_spec(ctas_size *size, ctas_design *design, const uint32_t *words) {
    uint32_t *const members[] = {
        &size->sms,        &size->slots,       &size->kernels,           &size->omit,
        &design->features, &design->most_ctas, &design->partitions_log2, &design->warps,
        &design->regs,     &design->shared,    &design->barriers};
    uint32_t top = SPEC_BITS;
    for (size_t i = 0; top != 0; i++) *members[i] = take(words, &top, 32);
}
