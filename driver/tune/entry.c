#include "tune/entry.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A mangled name spells each scope, and last the function, as a length and then the letters. */
static bool is_called(const char *entry, const char *kernel) {
    if (strcmp(entry, kernel) == 0) return true;
    if (strncmp(entry, "_Z", 2) != 0) return false;
    const bool scoped = entry[2] == 'N';
    char qualified[sizeof(tune_entry) * 2] = "";
    size_t used = 0;
    for (const char *at = entry + 2 + scoped; scoped || used == 0;) {
        at += *at == 'L'; /* static */
        char *name = NULL;
        const size_t length = strtoul(at, &name, 10);
        if (!isdigit((unsigned char)*at) || length > strlen(name)) break;
        used += (size_t)snprintf(qualified + used, sizeof qualified - used, "::%.*s", (int)length,
                                 name);
        at = name + length;
    }
    const size_t wanted = strcspn(kernel, "<");
    return used >= wanted + 2 && qualified[used - wanted - 1] == ':' &&
           strncmp(qualified + used - wanted, kernel, wanted) == 0;
}

/* From a line such as `.param .u64 k_param_0,` or `.param .align 4 .b8 k_param_1[12]`. */
static size_t parameter_bytes(const char *line) {
    size_t bits = 0, count = 1;
    for (const char *c = line; *c != '\0' && *c != ',' && *c != ')'; c++) {
        if (c[0] == '.' && isalpha((unsigned char)c[1]) && isdigit((unsigned char)c[2]))
            bits = strtoul(c + 2, NULL, 10);
        if (c[0] == '[') count = strtoul(c + 1, NULL, 10);
    }
    return bits / 8 * count;
}

static ctas_status check_arguments(const char *list, const char *kernel, const tune_launch *launch,
                                   ctas_error *error) {
    const char *end = list + strcspn(list, ")");
    size_t wanted = 0, given = 0;
    size_t bytes[TUNE_MOST_DATA];
    for (const char *at = list; (at = strstr(at, ".param ")) != NULL && at < end; at++, wanted++)
        if (wanted < TUNE_MOST_DATA) bytes[wanted] = parameter_bytes(at);
    for (const tune_data *data = launch->data; data < launch->data + launch->count; data++) {
        if (data->symbol[0] != '\0') continue;
        const size_t passed = data->is_buffer ? sizeof(cuda_address) : data->bytes;
        if (given < wanted && passed != bytes[given])
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "parameter %zu of %s has %zu bytes, but its argument is %s of %zu",
                             given + 1, kernel, bytes[given],
                             data->is_buffer ? "a pointer" : "a value", passed);
        given++;
    }
    if (given == wanted) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s has %zu parameters, but the launch gives %zu",
                     kernel, wanted, given);
}

ctas_status tune_find_entry(const char *ptx, const char *kernel, const tune_launch *launch,
                            tune_entry *entry, ctas_error *error) {
    static const char keyword[] = ".entry ";
    const char *parameters = NULL;
    for (const char *at = ptx; (at = strstr(at, keyword)) != NULL;) {
        at += strlen(keyword);
        tune_entry seen;
        snprintf(seen.text, sizeof seen.text, "%.*s", (int)strcspn(at, "( \n"), at);
        if (!is_called(seen.text, kernel)) continue;
        if (parameters != NULL)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s may be %s or %s: choose one with --entry",
                             kernel, entry->text, seen.text);
        *entry = seen;
        parameters = at;
    }
    if (parameters != NULL) return check_arguments(parameters, kernel, launch, error);
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "nvcc made no kernel called %s; a template must be instantiated in the file",
                     kernel);
}
