#include "verify/design.h"

#include "check/checker_design.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ctas_status verify_design_load(verify_design *design, const char *path, bool checker_only,
                               ctas_error *error) {
    *design = (verify_design){.has = CTAS_WHOLE_CONTRACT, .checker_only = checker_only};
    /* Without a slash, dlopen would search the system's folders and not this one. */
    const char *folder = strchr(path, '/') == NULL ? "./" : "";
    if ((size_t)snprintf(design->path, sizeof design->path, "%s%s", folder, path) >=
        sizeof design->path)
        return ctas_fail(error, CTAS_BAD_INPUT, "the library's path is too long");
    const ctas_status status = ctas_rtl_load(&design->library, design->path, error);
    if (status != CTAS_OK) return status;

    ctas_dispatcher *probe = design->library->open(CTAS_RTL_USUAL_NOISE);
    if (probe == NULL) return ctas_fail(error, CTAS_FAILED, "%s: out of memory", path);
    design->size = probe->size;
    if (design->library->describe != NULL) design->library->describe(probe, &design->has);
    design->checker_only |= design->has.features != CTAS_HAS_ALL || design->has.warps != 0;
    probe->close(probe);
    ctas_error cause;
    if (ctas_shadow_check_size(design->size, &cause) != CTAS_OK ||
        ctas_design_check(&design->has, &cause) != CTAS_OK)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, cause.message);
    return CTAS_OK;
}

verify_size_name verify_name_size(ctas_size size) {
    verify_size_name name;
    snprintf(name.text, sizeof name.text, "%" PRIu32 "x%" PRIu32 "x%" PRIu32, size.sms, size.slots,
             size.kernels);
    const size_t used = strlen(name.text);
    if (size.omit != 0) snprintf(name.text + used, sizeof name.text - used, "x%" PRIu32, size.omit);
    return name;
}

bool verify_parse_size(const char *text, ctas_size *size) {
    *size = (ctas_size){0};
    uint32_t *const parts[] = {&size->sms, &size->slots, &size->kernels, &size->omit};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char *end = NULL;
        const unsigned long number = strtoul(text, &end, 10);
        if (!isdigit((unsigned char)*text) || number > UINT16_MAX) return false;
        *parts[i] = (uint32_t)number;
        ctas_error ignored;
        if (*end != 'x')
            return *end == '\0' && size->omit <= CTAS_OMIT_ALL &&
                   ctas_shadow_check_size(*size, &ignored) == CTAS_OK;
        text = end + 1;
    }
    return false;
}
