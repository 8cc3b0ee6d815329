/* Settles a sheet's GPU, keys and workloads from what the user asked for. */
#include "base/suggest.h"
#include "base/value.h"
#include "plugin/load.h"
#include "sim/settings.h"
#include "study/suite.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Copies the next item of a list, and moves past it. False after the last. */
static bool next_item(const char **list, char separator, char item[STUDY_NAME_BYTES]) {
    if (*list == NULL) return false;
    const char *end = strchr(*list, separator);
    const size_t most = STUDY_NAME_BYTES - 1;
    const size_t length = end != NULL ? (size_t)(end - *list) : strlen(*list);
    *stpncpy(item, *list, length < most ? length : most) = '\0';
    *list = end != NULL ? end + 1 : NULL;
    return true;
}

static bool is_listed(const char *list, char separator, const char *name) {
    for (char item[STUDY_NAME_BYTES]; next_item(&list, separator, item);)
        if (strcmp(item, name) == 0) return true;
    return false;
}

ctas_status study_apply(ctas_settings *settings, const char *pairs, ctas_error *error) {
    ctas_status status = CTAS_OK;
    for (char pair[STUDY_NAME_BYTES], key[STUDY_NAME_BYTES];
         status == CTAS_OK && next_item(&pairs, ' ', pair);) {
        const char *value = pair;
        next_item(&value, '=', key);
        if (value != NULL) status = ctas_settings_set(settings, key, value, error);
    }
    return status;
}

static ctas_status set_key(study_sheet *sheet, const char *key, const char *value,
                           ctas_error *error) {
    const study *self = sheet->request->study;
    if (is_listed(self->varies, ' ', key))
        return ctas_fail(error, CTAS_BAD_INPUT, "the %s study varies %s itself", self->name, key);
    ctas_suggestion suggestion = {.word = key};
    for (size_t i = 0; i < STUDY_MOST_PARAMETERS && self->parameters[i].name != NULL; i++) {
        const study_parameter *it = &self->parameters[i];
        if (strcmp(it->name, key) == 0)
            return ctas_value_whole(key, value, it->least, it->most, &sheet->parameters[i], error);
        ctas_suggest_consider(&suggestion, it->name);
    }
    const char *hint = ctas_suggest_hint(&suggestion);
    if (strncmp(key, "gpu.", strlen("gpu.")) == 0) sheet->preset = NULL;
    if (sheet->settings != NULL) {
        const ctas_status status = plugin_set_key(sheet->settings, key, value, error);
        if (status == CTAS_OK || hint[0] == '\0') return status;
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "the %s study has no key \"%s\"%s", self->name, key,
                     hint);
}

static ctas_status set_keys(study_sheet *sheet, ctas_error *error) {
    const study_request *request = sheet->request;
    for (size_t i = 0; i < STUDY_MOST_PARAMETERS; i++)
        sheet->parameters[i] = request->study->parameters[i].initial;
    for (int i = 0; i < request->set_count; i++) {
        const char *value = request->sets[i];
        char key[STUDY_NAME_BYTES];
        next_item(&value, '=', key);
        ctas_error cause;
        const ctas_status status = set_key(sheet, key, value != NULL ? value : "", &cause);
        if (status != CTAS_OK)
            return ctas_fail(error, status, "--set %s: %s", request->sets[i], cause.message);
    }
    return CTAS_OK;
}

static const char *workload_at(const study_sheet *sheet, size_t index) {
    const char *const *own = sheet->request->study->workloads;
    if (own != NULL) return own[index];
    return index < sheet->gpu->profile_count ? sheet->gpu->profiles[index].name : NULL;
}

static ctas_status check_workload(const study_sheet *sheet, const char *name, ctas_error *error) {
    ctas_suggestion suggestion = {.word = name};
    const char *known = NULL;
    for (size_t i = 0; (known = workload_at(sheet, i)) != NULL; i++) {
        if (strcmp(known, name) == 0) return CTAS_OK;
        ctas_suggest_consider(&suggestion, known);
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "--only: the %s study has no workload \"%s\"%s",
                     sheet->request->study->name, name, ctas_suggest_hint(&suggestion));
}

bool study_wants(const study_sheet *sheet, const char *workload) {
    return sheet->request->only == NULL || is_listed(sheet->request->only, ',', workload);
}

static void keep_wanted_profiles(const study_sheet *sheet, ctas_gpu *gpu) {
    uint32_t kept = 0;
    for (uint32_t k = 0; k < gpu->profile_count; k++)
        if (study_wants(sheet, gpu->profiles[k].name)) gpu->profiles[kept++] = gpu->profiles[k];
    gpu->profile_count = kept;
}

static ctas_status open_gpu(study_sheet *sheet, const char *name, ctas_error *error) {
    ctas_gpu gpu;
    const ctas_status status = ctas_gpu_load(&gpu, name, error);
    if (status != CTAS_OK) return status;
    sheet->settings = ctas_settings_new(&gpu);
    if (sheet->settings == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    sheet->gpu = &sheet->settings->gpu;
    for (size_t i = 0; (sheet->preset = ctas_gpu_preset(i, NULL)) != NULL; i++)
        if (strcasecmp(sheet->preset, name) == 0) break;
    return study_apply(sheet->settings, sheet->request->study->defaults, error);
}

ctas_status study_open(study_sheet *sheet, const study_request *request, const char *gpu,
                       ctas_error *error) {
    *sheet = (study_sheet){.request = request};
    ctas_status status = gpu != NULL ? open_gpu(sheet, gpu, error) : CTAS_OK;
    if (status == CTAS_OK) status = set_keys(sheet, error);
    if (status != CTAS_OK) return status;
    const bool on_suite = sheet->settings != NULL && request->study->workloads == NULL;
    sheet->derived = on_suite && sheet->gpu->profile_count == 0;
    if (sheet->derived) status = study_derive_suite(&sheet->settings->gpu, error);
    const char *only = request->only;
    for (char name[STUDY_NAME_BYTES]; status == CTAS_OK && next_item(&only, ',', name);)
        status = check_workload(sheet, name, error);
    if (on_suite) keep_wanted_profiles(sheet, &sheet->settings->gpu);
    return status;
}

void study_close(study_sheet *sheet) {
    for (size_t i = 0; i < sheet->table_count; i++) free(sheet->tables[i].rows);
    ctas_settings_free(sheet->settings);
}
