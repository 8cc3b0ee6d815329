/* libctas_wave.so: a table of values as an FST file. */
#include "verify/wave_library.h"

#include <gtkwave/fstapi.h>
#include <string.h>

verify_wave_writer ctas_write_fst;

/* The writer numbers its variables from 1, in this order. */
static void declare(void *fst, const verify_wave *wave) {
    for (size_t i = 0; i < wave->signal_count; i++) {
        const verify_signal *signal = &wave->signals[i];
        if (i == 0 || strcmp(signal->scope, signal[-1].scope) != 0) {
            if (i != 0) fstWriterSetUpscope(fst);
            fstWriterSetScope(fst, FST_ST_VCD_MODULE, signal->scope, NULL);
        }
        fstWriterCreateVar(fst, FST_VT_VCD_WIRE, FST_VD_IMPLICIT, signal->bits, signal->name, 0);
    }
    fstWriterSetUpscope(fst);
}

bool ctas_write_fst(const verify_wave *wave, const char *path) {
    void *fst = fstWriterCreate(path, 1);
    if (fst == NULL) return false;
    fstWriterSetVersion(fst, "ctas replay");
    fstWriterSetTimescale(fst, -9);
    declare(fst, wave);
    for (size_t moment = 0; moment < wave->moments; moment++) {
        const uint32_t *row = wave->values + moment * wave->signal_count;
        fstWriterEmitTimeChange(fst, wave->start_ns + moment * wave->step_ns);
        for (size_t i = 0; i < wave->signal_count; i++)
            if (moment == 0 || row[i] != (row - wave->signal_count)[i])
                fstWriterEmitValueChange32(fst, (fstHandle)(i + 1), wave->signals[i].bits, row[i]);
    }
    fstWriterEmitTimeChange(fst, wave->start_ns + wave->moments * wave->step_ns);
    const bool written = !fstWriterGetFseekFailed(fst);
    fstWriterClose(fst);
    return written;
}
