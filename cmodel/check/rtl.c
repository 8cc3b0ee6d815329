/* Loads the Verilated RTL at run time, so that everything else works without Verilator. */
#include "check/rtl.h"

#include <dlfcn.h>
#include <string.h>

ctas_status ctas_rtl_load(const ctas_rtl_library **entry, const char *library, ctas_error *error) {
    /* The code stays mapped after dlclose, for the dispatcher and for Verilator's runtime. */
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "cannot load the RTL: %s; install Verilator 5 and a C++ compiler "
                         "(apt install verilator g++), then run make",
                         dlerror());
    *entry = dlsym(handle, CTAS_RTL_SYMBOL);
    dlclose(handle);

    if (*entry == NULL || strcmp((*entry)->abi, CTAS_RTL_ABI) != 0)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "%s: not the RTL of this version of ctas; run make to rebuild it",
                         library);
    return CTAS_OK;
}

ctas_status ctas_rtl_open(ctas_dispatcher **dispatcher, const char *library, ctas_error *error) {
    *dispatcher = NULL;
    const ctas_rtl_library *entry = NULL;
    const ctas_status status = ctas_rtl_load(&entry, library, error);
    if (entry == NULL || status != CTAS_OK) return status;
    *dispatcher = entry->open(CTAS_RTL_USUAL_NOISE);
    if (*dispatcher == NULL) return ctas_fail(error, CTAS_FAILED, "%s: out of memory", library);
    return CTAS_OK;
}
