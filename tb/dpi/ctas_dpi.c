/* The C side of ctas_dpi_pkg.sv, which says what each function does. svBitVecVal is uint32_t and
   svBit is uint8_t in every simulator, so this needs no simulator's header. */
#include "check/stimulus.h"
#include "packed.h"

#include <ctas/checker.h>

#include <stdlib.h>

typedef struct {
    ctas_dispatcher *model;
    ctas_checker *checker;
    ctas_stimulus *stimulus;
    ctas_inputs in;
    ctas_status status;
    ctas_error error;
} dpi_kit;

#pragma GCC visibility push(default)
dpi_kit *ctas_dpi_open(const uint32_t *spec, unsigned long long seed);
void ctas_dpi_close(dpi_kit *kit);
const char *ctas_dpi_error(const dpi_kit *kit);
void ctas_dpi_model(dpi_kit *kit, const uint32_t *in, uint32_t *out);
uint8_t ctas_dpi_check(dpi_kit *kit, const uint32_t *in, const uint32_t *out);
uint8_t ctas_dpi_stimulus(dpi_kit *kit, const uint32_t *out, uint8_t drain, uint32_t *in);
#pragma GCC visibility pop

dpi_kit *ctas_dpi_open(const uint32_t *spec, unsigned long long seed) {
    dpi_kit *kit = calloc(1, sizeof *kit);
    if (kit == NULL) return NULL;
    ctas_size size = {0};
    ctas_design design = {0};
    ctas_unpack_spec(&size, &design, spec);
    ctas_error *error = &kit->error;
    ctas_status status = ctas_checker_open(&kit->checker, size, error);
    if (status == CTAS_OK) status = ctas_checker_describe(kit->checker, &design, error);
    if (status == CTAS_OK) status = ctas_model_open(&kit->model, size, error);
    if (status == CTAS_OK) status = ctas_stimulus_open(&kit->stimulus, size, seed, error);
    if (status == CTAS_OK) ctas_stimulus_describe(kit->stimulus, &design);
    kit->status = status;
    return kit;
}

void ctas_dpi_close(dpi_kit *kit) {
    if (kit == NULL) return;
    if (kit->model != NULL) kit->model->close(kit->model);
    ctas_checker_close(kit->checker);
    ctas_stimulus_close(kit->stimulus);
    free(kit);
}

const char *ctas_dpi_error(const dpi_kit *kit) {
    if (kit == NULL) return "out of memory";
    return kit->status == CTAS_OK ? "" : kit->error.message;
}

void ctas_dpi_model(dpi_kit *kit, const uint32_t *in, uint32_t *out) {
    ctas_unpack_inputs(&kit->in, in);
    kit->model->clock(kit->model, &kit->in, &kit->error);
    ctas_pack_outputs(out, &kit->model->out);
}

uint8_t ctas_dpi_check(dpi_kit *kit, const uint32_t *in, const uint32_t *out) {
    ctas_outputs outputs;
    ctas_unpack_inputs(&kit->in, in);
    ctas_unpack_outputs(&outputs, out);
    kit->status = ctas_checker_clock(kit->checker, &kit->in, &outputs, &kit->error);
    return kit->status == CTAS_OK;
}

uint8_t ctas_dpi_stimulus(dpi_kit *kit, const uint32_t *out, uint8_t drain, uint32_t *in) {
    ctas_outputs outputs;
    ctas_unpack_outputs(&outputs, out);
    ctas_stimulus_drain(kit->stimulus, drain);
    ctas_pack_inputs(in, ctas_stimulus_next(kit->stimulus, &outputs));
    return ctas_stimulus_drained(kit->stimulus);
}
