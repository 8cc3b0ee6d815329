#include "runtime/context.h"

#include <stdlib.h>

struct ctas_runtime {
    runtime_context context;
};

ctas_status ctas_runtime_open(ctas_runtime **runtime, const ctas_gpu *gpu, ctas_error *error) {
    *runtime = NULL;
    ctas_runtime *self = calloc(1, sizeof *self);
    if (self == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    const ctas_status status = context_open(&self->context, gpu, error);
    if (status == CTAS_OK)
        *runtime = self;
    else
        free(self);
    return status;
}

void ctas_runtime_close(ctas_runtime *runtime) {
    if (runtime == NULL) return;
    runtime->context.cuda.synchronize();
    context_close(&runtime->context);
    free(runtime);
}

runtime_context *runtime_context_of(ctas_runtime *runtime) {
    return &runtime->context;
}
