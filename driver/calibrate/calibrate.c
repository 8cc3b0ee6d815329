#include "calibrate/sheet.h"
#include "calibrate/stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static ctas_status read_dispatch(fitting *work, ctas_error *error) {
    ctas_gpu *gpu = work->gpu;
    const struct {
        const char *name;
        double *ns;
    } figures[] = {
        {"issue", &gpu->issue_ns}, {"refill", &gpu->refill_ns}, {"stream", &gpu->stream_ns}};
    sheet table;
    sheet_open(&table, work->folder, "dispatch.csv", error);
    for (size_t i = 0; i < CTAS_COUNT_OF(figures); i++) {
        size_t row = 0;
        while (row < table.rows && !sheet_is(&table, row, "figure", figures[i].name)) row++;
        if (row == table.rows) sheet_fail(&table, row, "it has no row for %s", figures[i].name);
        *figures[i].ns = sheet_number(&table, row, "ns", 0, 1e6);
    }
    return sheet_close(&table);
}

/* Each row is a key of the GPU file. A capture without the file keeps its preset's link. */
static ctas_status read_copies(fitting *work, ctas_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/copies.csv", work->folder);
    if (access(path, F_OK) != 0) return CTAS_OK;
    sheet table;
    sheet_open(&table, work->folder, "copies.csv", error);
    for (size_t row = 0; row < table.rows; row++) {
        ctas_error cause;
        const char *key = sheet_text(&table, row, "key");
        if (ctas_gpu_set(work->gpu, key, sheet_text(&table, row, "value"), &cause) != CTAS_OK)
            sheet_fail(&table, row, "%s", cause.message);
    }
    return sheet_close(&table);
}

ctas_status calibrate(calibration *fitted, const char *folder, ctas_error *error) {
    fitted->memory_error = 0;
    ctas_status status = captured_open(&fitted->capture, folder, "capture", error);
    if (status != CTAS_OK) return status;
    fitting *work = calloc(1, sizeof *work);
    if (work == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    work->folder = folder;
    work->fitted = fitted;
    work->gpu = &fitted->capture.gpu;
    status = minpack_open(&work->solver, error);
    if (status == CTAS_OK) status = read_dispatch(work, error);
    if (status == CTAS_OK) status = read_copies(work, error);
    if (status == CTAS_OK) status = calibrate_memory(work, error);
    if (status == CTAS_OK) status = calibrate_kernels(work, error);
    minpack_close(&work->solver);
    free(work);
    return status;
}

void calibration_close(calibration *fitted) {
    captured_close(&fitted->capture);
}
