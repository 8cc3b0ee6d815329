/* The RTL and the C model as one dispatcher, which fails at the first output where they differ. */
#include "check/rtl.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ctas_dispatcher base;
    ctas_dispatcher *model;
    ctas_dispatcher *rtl;
} pair;

ctas_status ctas_rtl_compare(const ctas_outputs *model, const ctas_outputs *rtl,
                             ctas_error *error) {
#define COMPARE(port, bits)                                                                        \
    if (model->port != rtl->port)                                                                  \
        return ctas_fail(error, CTAS_FAILED, #port ": model %" PRIu32 ", rtl %" PRIu32,            \
                         (uint32_t)model->port, (uint32_t)rtl->port);
    CTAS_OUTPUT_PORTS(COMPARE)
#undef COMPARE
    return CTAS_OK;
}

static ctas_status clock_pair(ctas_dispatcher *self, const ctas_inputs *in, ctas_error *error) {
    pair *both = (pair *)self;
    ctas_status status = both->model->clock(both->model, in, error);
    if (status == CTAS_OK) status = both->rtl->clock(both->rtl, in, error);
    if (status != CTAS_OK) return status;
    self->out = both->rtl->out;
    return ctas_rtl_compare(&both->model->out, &both->rtl->out, error);
}

static void close_pair(ctas_dispatcher *self) {
    pair *both = (pair *)self;
    if (both->model != NULL) both->model->close(both->model);
    both->rtl->close(both->rtl);
    free(both);
}

ctas_status ctas_lockstep_open(ctas_dispatcher **dispatcher, ctas_dispatcher *rtl,
                               ctas_error *error) {
    *dispatcher = NULL;
    pair *both = malloc(sizeof *both);
    if (both == NULL) {
        rtl->close(rtl);
        return ctas_fail(error, CTAS_FAILED, "out of memory");
    }
    *both = (pair){
        .base = {.size = rtl->size, .out = rtl->out, .clock = clock_pair, .close = close_pair},
        .rtl = rtl};

    ctas_status status = ctas_model_open(&both->model, rtl->size, error);
    if (status == CTAS_OK) status = ctas_rtl_compare(&both->model->out, &rtl->out, error);
    if (status != CTAS_OK) {
        close_pair(&both->base);
        return status;
    }
    *dispatcher = &both->base;
    return CTAS_OK;
}
