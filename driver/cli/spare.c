#include "cli/spare.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Where a file that may not exist yet would be, or NULL if its folder does not exist either. */
static char *place_of(const char *path) {
    char *place = realpath(path, NULL);
    if (place != NULL) return place;
    const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;
    char *given = slash != NULL ? strndup(path, (size_t)(name - path)) : strdup(".");
    char *folder = given != NULL ? realpath(given, NULL) : NULL;
    const size_t size = folder != NULL ? strlen(folder) + strlen(name) + 2 : 0;
    if (size > 0 && (place = malloc(size)) != NULL) snprintf(place, size, "%s/%s", folder, name);
    free(given);
    free(folder);
    return place;
}

static bool is_one_place(const char *one, const char *other) {
    if (one == NULL || other == NULL) return false;
    char *a = place_of(one), *b = place_of(other);
    const bool same = a != NULL && b != NULL && strcmp(a, b) == 0;
    free(a);
    free(b);
    return same;
}

ctas_status cli_keep_apart(cli_outputs outputs, ctas_error *error) {
    for (int i = 0; i < CLI_MOST_OUTPUTS; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (is_one_place(outputs.paths[earlier], outputs.paths[i]))
                return ctas_fail(error, CTAS_BAD_INPUT, "%s is named for two outputs",
                                 outputs.paths[i]);
    return CTAS_OK;
}

/* Only a regular file is replaced: a terminal can be both read and written. */
static bool replaces(const char *output, const char *input) {
    struct stat written, read;
    return output != NULL && input != NULL && stat(output, &written) == 0 &&
           S_ISREG(written.st_mode) && stat(input, &read) == 0 && read.st_dev == written.st_dev &&
           read.st_ino == written.st_ino;
}

ctas_status cli_spare(cli_outputs outputs, const char *input, ctas_error *error) {
    for (int i = 0; i < CLI_MOST_OUTPUTS; i++)
        if (replaces(outputs.paths[i], input))
            return ctas_fail(error, CTAS_BAD_INPUT, "%s is an input, and would be overwritten",
                             outputs.paths[i]);
    return CTAS_OK;
}

ctas_status cli_spare_each(cli_outputs outputs, char *const *inputs, int count, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (int i = 0; i < count && status == CTAS_OK; i++)
        status = cli_spare(outputs, inputs[i], error);
    return status;
}

ctas_status cli_spare_kernels(cli_outputs outputs, const ctas_workload *workload,
                              ctas_error *error) {
    ctas_status status = CTAS_OK;
    const char *latest = NULL; /* millions of kernels may share it */
    for (size_t k = 0; k < ctas_workload_size(workload) && status == CTAS_OK; k++) {
        const char *file = ctas_workload_kernel(workload, k)->file;
        if (file != latest) status = cli_spare(outputs, file, error);
        latest = file;
    }
    return status;
}

static bool is_captured(const char *name) {
    const char *ending = strrchr(name, '.');
    return (ending != NULL && strcmp(ending, ".csv") == 0) || strcmp(name, "manifest.json") == 0 ||
           strcmp(name, "device.json") == 0;
}

ctas_status cli_spare_capture(cli_outputs outputs, const char *folder, ctas_error *error) {
    DIR *files = opendir(folder);
    if (files == NULL) return CTAS_OK; /* its reader will say what is wrong */
    ctas_status status = CTAS_OK;
    for (const struct dirent *file; status == CTAS_OK && (file = readdir(files)) != NULL;) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, file->d_name);
        if (is_captured(file->d_name)) status = cli_spare(outputs, path, error);
    }
    closedir(files);
    return status;
}
