/* The GPU file: a preset and what differs from it. Its keys come in any order, so all are read
   before any is applied. */
#include "io/gpu_file.h"

#include "base/utf8.h"
#include "gpu/arch.h"
#include "gpu/keys.h"
#include "gpu/presets.h"
#include "gpu/topology.h"
#include "io/gpgpusim.h"
#include "io/profile_file.h"
#include "io/strict.h"
#include "io/title.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The scalar keys come first, at their own indices. */
enum {
    VERSION = CTAS_GPU_KEYS,
    BASE,
    NAME,
    GPCS,
    TIE_ORDER,
    DISTANCES,
    CARVEOUTS_KIB,
    SERVICE,
    PROFILES,
    MEMBERS
};

/* A number for each SM, from a list that must name every SM once. */
typedef struct {
    const char *key;
    ctas_place place;
    uint32_t count;
    bool listed[CTAS_GPU_MAX_SMS];
    uint8_t numbers[CTAS_GPU_MAX_SMS];
} sm_list;

typedef struct {
    ctas_json json;
    ctas_members members;
    ctas_gpu base;
    bool has_base;  /* the caller gave one, which replaces the file's */
    ctas_gpu given; /* only the name, the carve-outs and the profiles */
    double scalars[CTAS_GPU_KEYS];
    sm_list gpcs;
    sm_list tie_order;
    sm_list distances;
    sm_list service;
} gpu_file;

static void read_scalar(gpu_file *file, size_t index) {
    ctas_json *json = &file->json;
    ctas_error cause;
    if (ctas_strict_type(json, ctas_key_name(index), CTAS_JSON_NUMBER) &&
        ctas_key_parse(index, json->token.text, &file->scalars[index], &cause) != CTAS_OK) {
        ctas_json_fail(json, json->token.place, "%s", cause.message);
    }
}

static void read_base(ctas_json *json, ctas_gpu *base) {
    if (!ctas_strict_type(json, "base", CTAS_JSON_STRING)) return;
    if (ctas_preset_load(base, json->token.text)) return;
    char advice[512];
    ctas_preset_advice(json->token.text, advice, sizeof advice);
    ctas_json_fail(json, json->token.place, "base \"%.64s\" is not a preset: %s", json->token.text,
                   advice);
}

static void read_name(ctas_json *json, ctas_gpu *given) {
    if (!ctas_strict_type(json, "name", CTAS_JSON_STRING)) return;
    if (json->token.length == 0 || json->token.length >= sizeof given->name) {
        ctas_json_fail(json, json->token.place, "name must have 1 to %zu bytes, not %zu",
                       sizeof given->name - 1, json->token.length);
        return;
    }
    memcpy(given->name, json->token.text, json->token.length + 1);
}

static void read_sm(ctas_json *json, sm_list *list, uint32_t number) {
    const uint32_t sm = (uint32_t)ctas_strict_whole(json, "an SM id", 0, CTAS_GPU_MAX_SMS - 1);
    if (list->listed[sm]) {
        ctas_json_fail(json, json->token.place, "%s lists SM %u twice", list->key, sm);
    }
    list->listed[sm] = true;
    list->numbers[sm] = (uint8_t)number;
    list->count++;
}

static void read_gpcs(ctas_json *json, sm_list *list) {
    *list = (sm_list){.key = "gpcs", .place = json->token.place};
    ctas_strict_type(json, list->key, CTAS_JSON_ARRAY);
    for (uint32_t group = 0; ctas_json_more(json); group++) {
        const uint32_t before = list->count;
        ctas_strict_type(json, "each group of gpcs", CTAS_JSON_ARRAY);
        while (ctas_json_more(json)) read_sm(json, list, group);
        if (list->count == before) ctas_json_fail(json, json->token.place, "a group has no SMs");
    }
    if (list->count == 0) ctas_json_fail(json, list->place, "gpcs has no groups");
}

static void read_tie_order(ctas_json *json, sm_list *list) {
    *list = (sm_list){.key = "tie_order", .place = json->token.place};
    ctas_strict_type(json, list->key, CTAS_JSON_ARRAY);
    while (ctas_json_more(json)) read_sm(json, list, list->count);
}

/* A list with one number for each SM, in the order of their ids. */
static void read_by_sm(ctas_json *json, sm_list *list, const char *key, const char *item,
                       uint8_t least) {
    *list = (sm_list){.key = key, .place = json->token.place};
    ctas_strict_type(json, key, CTAS_JSON_ARRAY);
    while (ctas_json_more(json)) {
        if (list->count == CTAS_GPU_MAX_SMS) {
            ctas_json_fail(json, json->token.place, "%s lists more than %u SMs", key, list->count);
            return;
        }
        list->listed[list->count] = true;
        list->numbers[list->count++] = (uint8_t)ctas_strict_whole(json, item, least, UINT8_MAX);
    }
}

static void read_carveouts(ctas_json *json, ctas_gpu *given) {
    const ctas_place place = json->token.place;
    ctas_strict_type(json, "carveouts_kib", CTAS_JSON_ARRAY);
    while (ctas_json_more(json)) {
        const double most_kib = (double)CTAS_MOST_SHARED / CTAS_KIB;
        const double bytes = ctas_strict_real(json, "a carve-out", 0, most_kib) * CTAS_KIB;
        const uint32_t count = given->carveout_count;
        if (fmod(bytes, CTAS_SHARED_GRAIN) != 0) {
            ctas_strict_refuse(json, "a carve-out", "a multiple of 0.125 KiB");
        } else if (count > 0 && bytes <= given->carveouts[count - 1]) {
            ctas_strict_refuse(json, "a carve-out", "larger than the one before it");
        } else if (count == CTAS_GPU_MAX_CARVEOUTS) {
            ctas_json_fail(json, json->token.place, "there are more than %u carve-outs", count);
        } else {
            given->carveouts[given->carveout_count++] = (uint32_t)bytes;
        }
    }
    if (given->carveout_count == 0) ctas_json_fail(json, place, "carveouts_kib is empty");
}

static void read_member(gpu_file *file) {
    ctas_json *json = &file->json;
    const size_t member = ctas_strict_member(json, &file->members);
    switch (member) {
    case VERSION: ctas_strict_version(json); break;
    case BASE:
        if (!file->has_base) read_base(json, &file->base);
        break;
    case NAME: read_name(json, &file->given); break;
    case GPCS: read_gpcs(json, &file->gpcs); break;
    case TIE_ORDER: read_tie_order(json, &file->tie_order); break;
    case DISTANCES: read_by_sm(json, &file->distances, "distances", "a distance", 0); break;
    case CARVEOUTS_KIB: read_carveouts(json, &file->given); break;
    case SERVICE: read_by_sm(json, &file->service, "service", "an SM's service", 1); break;
    case PROFILES: ctas_profiles_read(json, &file->given); break;
    case MEMBERS: break;
    default: read_scalar(file, member);
    }
}

static void apply_list(ctas_json *json, const sm_list *list, uint32_t sms, uint8_t *numbers) {
    if (!list->key) return;
    for (uint32_t sm = 0; sm < CTAS_GPU_MAX_SMS; sm++) {
        if (list->listed[sm] == (sm < sms)) continue;
        ctas_json_fail(json, list->place, "%s %s SM %u, but the GPU has SMs 0 to %u", list->key,
                       sm < sms ? "leaves out" : "lists", sm, sms - 1);
    }
    memcpy(numbers, list->numbers, sizeof list->numbers);
}

/* Turns the base into the GPU that the file describes. */
static void apply(gpu_file *file, ctas_place place) {
    ctas_gpu *gpu = &file->base;
    const ctas_gpu *given = &file->given;
    if (given->name[0] != '\0') ctas_utf8_copy_inert(gpu->name, sizeof gpu->name, given->name);
    if (given->carveout_count > 0) {
        gpu->carveout_count = given->carveout_count;
        memcpy(gpu->carveouts, given->carveouts, sizeof gpu->carveouts);
    }
    if (file->gpcs.count > 0) ctas_topology_resize(gpu, file->gpcs.count);
    for (size_t index = 0; index < CTAS_GPU_KEYS; index++) {
        if (ctas_strict_has(&file->members, index))
            ctas_key_store(gpu, index, file->scalars[index]);
    }
    const bool regrouped = memcmp(file->gpcs.numbers, gpu->gpc, gpu->sms) != 0;
    apply_list(&file->json, &file->gpcs, gpu->sms, gpu->gpc);
    apply_list(&file->json, &file->tie_order, gpu->sms, gpu->tie_rank);
    apply_list(&file->json, &file->distances, gpu->sms, gpu->distance);
    if (file->gpcs.count > 0 && file->json.status == CTAS_OK && regrouped)
        ctas_topology_serve_evenly(gpu);
    apply_list(&file->json, &file->service, gpu->sms, gpu->service);
    for (uint32_t i = 0; i < given->profile_count; i++)
        ctas_profiles_keep(&file->json, place, gpu, &given->profiles[i]);
    ctas_error cause;
    if (ctas_keys_check(gpu, &cause) != CTAS_OK) {
        ctas_json_fail(&file->json, place, "%s", cause.message);
    }
}

static ctas_status read_json(ctas_gpu *gpu, bool has_base, ctas_input *input, ctas_error *error) {
    const char *names[MEMBERS] = {
        [VERSION] = "version",
        [BASE] = "base",
        [NAME] = "name",
        [GPCS] = "gpcs",
        [TIE_ORDER] = "tie_order",
        [DISTANCES] = "distances",
        [CARVEOUTS_KIB] = "carveouts_kib",
        [SERVICE] = "service",
        [PROFILES] = "profiles",
    };
    for (size_t index = 0; index < CTAS_GPU_KEYS; index++) names[index] = ctas_key_name(index);
    gpu_file file = {.members = {names, MEMBERS, 0}, .has_base = has_base};
    if (has_base) file.base = *gpu;
    ctas_json *json = &file.json;

    ctas_json_open(json, input, error);
    const ctas_place start = json->token.place;
    ctas_strict_type(json, "a GPU file", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) read_member(&file);
    if (!ctas_strict_has(&file.members, BASE)) {
        ctas_json_fail(json, start, "a GPU file needs \"base\", the preset that it starts from");
    }
    if (json->status == CTAS_OK) apply(&file, start);
    const ctas_status status = ctas_json_close(json);
    if (status == CTAS_OK) *gpu = file.base;
    return status;
}

ctas_status ctas_gpu_file_apply(ctas_gpu *gpu, const char *text, ctas_error *error) {
    ctas_input input = ctas_input_of_text(gpu->name, text);
    return read_json(gpu, true, &input, error);
}

static ctas_status read_file(ctas_gpu *gpu, ctas_input *input, ctas_error *error) {
    static const char *const KEY = "\"base\"";
    if (ctas_title_find_json(input, &KEY, 1)) return read_json(gpu, false, input, error);
    return ctas_gpgpusim_read(gpu, input, error);
}

ctas_status ctas_gpu_load(ctas_gpu *gpu, const char *name_or_path, ctas_error *error) {
    if (ctas_preset_load(gpu, name_or_path)) return CTAS_OK;
    if (access(name_or_path, F_OK) != 0 && errno == ENOENT) {
        char advice[512];
        ctas_preset_advice(name_or_path, advice, sizeof advice);
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: no such GPU preset or file: %s", name_or_path,
                         advice);
    }
    ctas_input input;
    ctas_status status = ctas_input_open(&input, name_or_path, error);
    if (status == CTAS_OK) status = read_file(gpu, &input, error);
    ctas_input_close(&input);
    return status;
}
