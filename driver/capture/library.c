#include "capture/library.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
static const char stressor_prefix[] = "stress_";

/* NULL leaves the cause in dlerror. A name without a slash would be looked for among the system's
   libraries. */
static const void *find(const char *path, const char *symbol) {
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    return handle == NULL ? NULL : dlsym(handle, symbol);
}

static const char *fault_of(const ctas_kernel_library *kernels, uint32_t index) {
    const ctas_kernel_entry *entry = &kernels->entries[index];
    const size_t length = entry->name == NULL ? 0 : strlen(entry->name);
    if (length == 0 || length > LONGEST_NAME || strspn(entry->name, name_characters) != length)
        return "needs a name of 1 to 63 letters, digits, '_' and '-'";
    if (strncmp(entry->name, stressor_prefix, strlen(stressor_prefix)) == 0)
        return "has a name that starts with \"stress_\", which is kept for the stressors";
    for (uint32_t earlier = 0; earlier < index; earlier++)
        if (strcmp(entry->name, kernels->entries[earlier].name) == 0)
            return "has the name of an earlier one";
    if (!entry->setup || !entry->reset || !entry->check || !entry->teardown)
        return "lacks one of setup, reset, check and teardown";
    return NULL;
}

ctas_status library_kernels(const char *path, const ctas_kernel_library **kernels,
                            ctas_error *error) {
    const ctas_kernel_library *found = find(path, "ctas_kernels");
    if (found == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "cannot load kernels: %s", dlerror());
    if (found->version != CTAS_KERNEL_LIBRARY_VERSION)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s was built with version %" PRIu32
                         " of ctas/kernel.cuh, but this is version %d; build it again",
                         path, found->version, CTAS_KERNEL_LIBRARY_VERSION);
    if (found->count == 0) return ctas_fail(error, CTAS_BAD_INPUT, "%s holds no kernels", path);
    for (uint32_t k = 0; k < found->count; k++) {
        const char *fault = fault_of(found, k);
        if (fault != NULL)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s: kernel %" PRIu32 " %s", path, k, fault);
    }
    *kernels = found;
    return CTAS_OK;
}

/* Each of the suite's exports starts with its version. */
static ctas_status check_export(const char *path, const uint32_t *version, uint32_t wanted,
                                ctas_error *error) {
    if (version == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "the kernel suite was not built: %s; run make with nvcc on the PATH",
                         dlerror());
    if (*version != wanted)
        return ctas_fail(error, CTAS_UNAVAILABLE, "%s is from another build of ctas", path);
    return CTAS_OK;
}

ctas_status library_transfers(const char *path, const transfer_kernels **kernels,
                              ctas_error *error) {
    *kernels = find(path, "ctas_transfer_kernels");
    return check_export(path, (const uint32_t *)*kernels, TRANSFER_VERSION, error);
}

ctas_status library_instruments(const char *path, const capture_instruments **instruments,
                                ctas_error *error) {
    *instruments = find(path, "ctas_instruments");
    return check_export(path, (const uint32_t *)*instruments, INSTRUMENTS_VERSION, error);
}
