#include "tune/variants.h"

#include "scratch/save.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const tune_variant original = {TUNE_ORIGINAL, 1};

tune_path tune_variant_path(const char *folder, tune_variant variant) {
    return tune_path_of("%s/%s.cu", folder, tune_variant_name(variant).text);
}

static tune_path refusal_path(const char *folder, tune_variant variant) {
    return tune_path_of("%s.refused", tune_variant_path(folder, variant).text);
}

/* Whether a file's name is that of a repacked variant or its refusal, and of which. */
static bool names_variant(const char *name, tune_candidate *found) {
    const unsigned long factor = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    *found = (tune_candidate){
        .variant = {name[0] == 'b' ? TUNE_BLOCKS : TUNE_THREADS, (uint32_t)factor}};
    if (strcmp(name, refusal_path("", found->variant).text + 1) == 0) found->verdict = TUNE_REFUSED;
    return factor > 1 && (found->verdict == TUNE_REFUSED ||
                          strcmp(name, tune_variant_path("", found->variant).text + 1) == 0);
}

/* A variant of an earlier source must not be timed against the new original. */
static ctas_status clear_folder(const char *folder, ctas_error *error) {
    DIR *listing = mkdir(folder, 0777) == 0 || errno == EEXIST ? opendir(folder) : NULL;
    if (listing == NULL) return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", folder, strerror(errno));
    tune_candidate found;
    for (const struct dirent *file; (file = readdir(listing)) != NULL;)
        if (names_variant(file->d_name, &found)) unlinkat(dirfd(listing), file->d_name, 0);
    closedir(listing);
    return CTAS_OK;
}

static ctas_status write_variant(const char *folder, const ctas_repack_library *library,
                                 const ctas_repack_request *request, ctas_error *error) {
    const tune_variant variant = {request->blocks ? TUNE_BLOCKS : TUNE_THREADS, request->factor};
    ctas_repack_result result;
    ctas_status status = library->repack(request, &result, error);
    if (status == CTAS_BAD_INPUT) {
        const ctas_error refusal = *error;
        return ctas_file_save(refusal_path(folder, variant).text, refusal.message,
                              strlen(refusal.message), error);
    }
    if (status != CTAS_OK) return status;
    status = ctas_file_save(tune_variant_path(folder, variant).text, result.text,
                            strlen(result.text), error);
    free(result.text);
    free(result.notes);
    return status;
}

ctas_status tune_variants_write(const char *folder, const ctas_repack_library *library,
                                ctas_repack_request request, const unsigned *factors,
                                size_t factor_count, ctas_error *error) {
    char *text = NULL;
    size_t size = 0;
    ctas_status status = tune_read_file(request.path, &text, &size, error);
    if (status == CTAS_OK) status = clear_folder(folder, error);
    if (status == CTAS_OK)
        status = ctas_file_save(tune_variant_path(folder, original).text, text, size, error);
    free(text);
    for (size_t i = 0; i < 2 * factor_count && status == CTAS_OK; i++) {
        request.blocks = i >= factor_count;
        request.factor = factors[request.blocks ? i - factor_count : i];
        status = write_variant(folder, library, &request, error);
    }
    return status;
}

static int by_variant(const void *first, const void *second) {
    const tune_variant a = ((const tune_candidate *)first)->variant;
    const tune_variant b = ((const tune_candidate *)second)->variant;
    if (a.merges != b.merges) return (int)a.merges - (int)b.merges;
    return (a.factor > b.factor) - (a.factor < b.factor);
}

static void read_refusal(const char *folder, tune_candidate *candidate) {
    char *text = NULL;
    if (tune_read_file(refusal_path(folder, candidate->variant).text, &text, NULL,
                       &candidate->why) == CTAS_OK)
        ctas_fail(&candidate->why, CTAS_BAD_INPUT, "%.*s", (int)strcspn(text, "\n"), text);
    free(text);
}

ctas_status tune_variants_read(const char *folder, tune_candidate *candidates, size_t *count,
                               ctas_error *error) {
    DIR *listing =
        access(tune_variant_path(folder, original).text, R_OK) == 0 ? opendir(folder) : NULL;
    if (listing == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s has no original.cu; fill it with --prepare",
                         folder);
    candidates[0] = (tune_candidate){.variant = original};
    *count = 1;
    tune_candidate found;
    for (const struct dirent *file; (file = readdir(listing)) != NULL;) {
        if (!names_variant(file->d_name, &found)) continue;
        if (found.verdict == TUNE_REFUSED) read_refusal(folder, &found);
        if (*count < TUNE_MOST_CANDIDATES) candidates[*count] = found;
        ++*count;
    }
    closedir(listing);
    if (*count > TUNE_MOST_CANDIDATES) {
        *count = 0;
        return ctas_fail(error, CTAS_BAD_INPUT, "%s has more than %d variants", folder,
                         TUNE_MOST_CANDIDATES);
    }
    qsort(candidates, *count, sizeof *candidates, by_variant);
    return CTAS_OK;
}
