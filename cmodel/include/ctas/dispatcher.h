/* A dispatcher at its ports: the C reference model, the RTL, or both in lockstep. */
#ifndef CTAS_DISPATCHER_H
#define CTAS_DISPATCHER_H

#include <ctas/error.h>
#include <ctas/ports.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The RTL's parameters. Each count is from 1 to its CTAS_MAX_ constant. */
typedef struct ctas_size {
    uint32_t sms;
    uint32_t slots;
    uint32_t kernels;
    uint32_t omit /* the mechanisms left out: a sum of CTAS_OMIT_ constants */
#ifdef __cplusplus
        = 0
#endif
        ;
} ctas_size;

/* Anything that obeys docs/contract.md. It opens in its reset state. */
typedef struct ctas_dispatcher ctas_dispatcher;
struct ctas_dispatcher {
    ctas_size size;
    ctas_outputs out; /* as they stand after the latest clock edge */

    /* One rising clock edge. Only a lockstep pair ever fails. */
    ctas_status (*clock)(ctas_dispatcher *self, const ctas_inputs *in, ctas_error *error);
    void (*close)(ctas_dispatcher *self); /* frees it */
};

/* The C reference model. */
ctas_status ctas_model_open(ctas_dispatcher **dispatcher, ctas_size size, ctas_error *error);

/* The Verilated RTL, from libctas_rtl.so in build/ or in pkg-config's `partsdir`; its size is the
   build's. CTAS_UNAVAILABLE if that is missing, or of another release. */
ctas_status ctas_rtl_open(ctas_dispatcher **dispatcher, const char *library, ctas_error *error);

/* Clocks `rtl` beside a C model of its size and compares every output after every edge. A mismatch
   fails with CTAS_FAILED and "PORT: model X, rtl Y"; the caller knows the cycle. The pair owns
   `rtl` from this call on, even if it fails. */
ctas_status ctas_lockstep_open(ctas_dispatcher **dispatcher, ctas_dispatcher *rtl,
                               ctas_error *error);

#ifdef __cplusplus
}
#endif
#endif
