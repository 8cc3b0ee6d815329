/* Collects the rows of a CTA table, and measures how near two tables are. */
#include "check/recording_state.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

ctas_recording *ctas_recording_new(const ctas_workload *workload, const ctas_gpu *gpu) {
    ctas_recording *recording = calloc(1, sizeof *recording);
    if (recording == NULL) return NULL;
    recording->workload = workload;
    recording->gpu = gpu;
    recording->start_ns = UINT64_MAX;
    const size_t count = ctas_workload_size(workload);
    recording->kernels = calloc(count + 1, sizeof *recording->kernels);
    recording->ctas_on_sm = calloc(count * gpu->sms + 1, sizeof *recording->ctas_on_sm);
    if (recording->kernels == NULL || recording->ctas_on_sm == NULL) {
        ctas_recording_free(recording);
        return NULL;
    }
    recording->kernel_count = count;
    return recording;
}

void ctas_recording_free(ctas_recording *recording) {
    if (recording == NULL) return;
    for (size_t k = 0; k < recording->kernel_count; k++) free(recording->kernels[k].seen);
    for (size_t sm = 0; sm < CTAS_GPU_MAX_SMS; sm++) ctas_vector_free(&recording->stays[sm]);
    free(recording->kernels);
    free(recording->ctas_on_sm);
    free(recording);
}

static ctas_status check_row(const ctas_recording *recording, const ctas_row *row,
                             ctas_error *error) {
    if (row->kernel >= recording->kernel_count)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "kernel is %" PRIu32 ", but the workload has only %zu, numbered from 0",
                         row->kernel, recording->kernel_count);
    const ctas_kernel *kernel = ctas_workload_kernel(recording->workload, row->kernel);
    if (row->cta >= kernel->ctas)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "cta is %" PRIu32 ", but kernel %" PRIu32 " (%s) has only %" PRIu32
                         ", numbered from 0",
                         row->cta, row->kernel, kernel->name, kernel->ctas);
    if (row->sm >= recording->gpu->sms)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "sm is %" PRIu32 ", but %s has only %" PRIu32 ", numbered from 0", row->sm,
                         recording->gpu->name, recording->gpu->sms);
    if (row->end_ns < row->start_ns)
        return ctas_fail(error, CTAS_BAD_INPUT, "end_ns is %" PRIu64 ", before start_ns %" PRIu64,
                         row->end_ns, row->start_ns);
    return CTAS_OK;
}

static recorded_stay *make_room(ctas_recording *recording, const ctas_row *row) {
    recorded_kernel *kernel = &recording->kernels[row->kernel];
    if (kernel->seen == NULL)
        kernel->seen =
            calloc(ctas_workload_kernel(recording->workload, row->kernel)->ctas / 8 + 1, 1);
    if (kernel->seen == NULL) return NULL;
    return ctas_vector_grow(&recording->stays[row->sm], 1, sizeof(recorded_stay));
}

static void tally(recorded_kernel *kernel, const ctas_row *row) {
    if (recorded_has_cta(kernel, row->cta) && !kernel->repeats) {
        kernel->repeats = true;
        kernel->repeated_cta = row->cta;
    }
    kernel->seen[row->cta / 8] |= (uint8_t)(1U << row->cta % 8);
    if (kernel->rows == 0 || row->start_ns < kernel->start_ns) kernel->start_ns = row->start_ns;
    if (row->end_ns > kernel->end_ns) kernel->end_ns = row->end_ns;
    kernel->rows++;
}

ctas_status ctas_recording_add(void *recording, const ctas_row *row, ctas_error *error) {
    ctas_recording *self = recording;
    const ctas_status status = check_row(self, row, error);
    if (status != CTAS_OK) return status;
    recorded_stay *stay = make_room(self, row);
    if (stay == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for the rows");

    *stay = (recorded_stay){row->start_ns, row->end_ns, row->kernel, row->cta};
    tally(&self->kernels[row->kernel], row);
    self->ctas_on_sm[(size_t)row->kernel * self->gpu->sms + row->sm]++;
    if (row->start_ns < self->start_ns) self->start_ns = row->start_ns;
    return CTAS_OK;
}

double ctas_recording_end_us(const ctas_recording *recording, size_t kernel) {
    if (kernel >= recording->kernel_count || recording->kernels[kernel].rows == 0) return 0;
    return (double)(recording->kernels[kernel].end_ns - recording->start_ns) / 1000;
}

/* A kernel that ended at time 0 counts as ending at 1 ns, the table's resolution. */
static double finish_error(double model_us, double recorded_us) {
    return fabs(model_us - recorded_us) / fmax(recorded_us, 0.001);
}

static uint64_t ctas_placed_alike(const ctas_recording *a, const ctas_recording *b, size_t kernel) {
    const uint32_t *on_a = &a->ctas_on_sm[kernel * a->gpu->sms];
    const uint32_t *on_b = &b->ctas_on_sm[kernel * b->gpu->sms];
    uint64_t alike = 0;
    for (uint32_t sm = 0; sm < a->gpu->sms && sm < b->gpu->sms; sm++)
        alike += on_a[sm] < on_b[sm] ? on_a[sm] : on_b[sm];
    return alike;
}

ctas_agreement ctas_recording_compare(const ctas_recording *model, const ctas_recording *recorded) {
    double errors = 0;
    uint64_t alike = 0;
    uint64_t ctas = 0;
    for (size_t k = 0; k < recorded->kernel_count; k++) {
        errors += finish_error(ctas_recording_end_us(model, k), ctas_recording_end_us(recorded, k));
        alike += ctas_placed_alike(model, recorded, k);
        ctas += ctas_workload_kernel(recorded->workload, k)->ctas;
    }
    return (ctas_agreement){errors / (double)recorded->kernel_count, (double)alike / (double)ctas};
}
