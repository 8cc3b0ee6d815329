/* The scalar input ports by number, for code that treats them all alike. */
#ifndef CTAS_VERIFY_PORTS_H
#define CTAS_VERIFY_PORTS_H

#include <ctas/ports.h>

#define VERIFY_NUMBER_PORT(name, bits) VERIFY_PORT_##name,
enum { CTAS_INPUT_PORTS(VERIFY_NUMBER_PORT) VERIFY_PORTS };

typedef struct {
    const char *name;
    uint32_t bits;
} verify_port;

#define VERIFY_DESCRIBE_PORT(name, bits) {#name, bits},
#define VERIFY_PORT_MASK(bits) (UINT32_MAX >> (32 - (bits)))

static inline verify_port verify_input_port(unsigned port) {
    static const verify_port ports[] = {CTAS_INPUT_PORTS(VERIFY_DESCRIBE_PORT)};
    return ports[port];
}

static inline uint32_t verify_get_input(const ctas_inputs *in, unsigned port) {
#define VERIFY_GET(name, bits)                                                                     \
    case VERIFY_PORT_##name: return in->name;
    switch (port) {
        CTAS_INPUT_PORTS(VERIFY_GET)
    default: return 0;
    }
}

static inline void verify_set_input(ctas_inputs *in, unsigned port, uint32_t value) {
#define VERIFY_SET(name, bits)                                                                     \
    case VERIFY_PORT_##name: in->name = value & VERIFY_PORT_MASK(bits); break;
    switch (port) {
        CTAS_INPUT_PORTS(VERIFY_SET)
    default: break;
    }
}

#endif
