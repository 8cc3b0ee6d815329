#include "gpu/cuda_calls.h"

#include <dlfcn.h>
#include <string.h>

static const struct {
    const char *symbol;
    size_t offset;
} members[] = {
#define CUDA_ROW(member, symbol, ...) {#symbol, offsetof(cuda_calls, member)},
    CUDA_CALLS(CUDA_ROW)
#undef CUDA_ROW
};

ctas_status cuda_calls_load(cuda_calls *cuda, const char *library, ctas_error *error) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (handle == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE, "no GPU: cannot load the NVIDIA driver: %s",
                         dlerror());
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        void *address = dlsym(handle, members[i].symbol);
        if (address == NULL) {
            dlclose(handle);
            return ctas_fail(error, CTAS_UNAVAILABLE,
                             "%s has no %s: the NVIDIA driver must support CUDA 11.8 or later",
                             library, members[i].symbol);
        }
        /* ISO C has no cast from an object pointer to a function pointer. */
        memcpy((char *)cuda + members[i].offset, &address, sizeof address);
    }
    return CTAS_OK;
}

ctas_status cuda_check(const cuda_calls *cuda, cuda_result result, const char *doing,
                       ctas_error *error) {
    if (result == 0) return CTAS_OK;
    const char *name = NULL;
    const char *text = NULL;
    if (cuda->error_name(result, &name) != 0 || cuda->error_string(result, &text) != 0)
        return ctas_fail(error, CTAS_FAILED, "cannot %s: CUDA error %d", doing, result);
    return ctas_fail(error, CTAS_FAILED, "cannot %s: %s (%s)", doing, text, name);
}
