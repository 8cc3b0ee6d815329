#include "io/workload_file.h"

#include "base/decimal.h"
#include "base/suggest.h"
#include "gpu/presets.h"
#include "gpu/profiles.h"
#include "io/after.h"
#include "io/entries.h"
#include "io/moves.h"
#include "io/strict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CTA_BARRIERS = 16, MOST_PERSISTENT = 32, MOST_TIMES = 1 << 26 };

enum { VERSION, KERNELS, GPU, RECORDED_SPAN_US, TOP_KEY_COUNT };
static const char *const TOP_KEYS[] = {[VERSION] = "version",
                                       [KERNELS] = "kernels",
                                       [GPU] = "gpu",
                                       [RECORDED_SPAN_US] = "recorded_span_us"};

enum { COMPUTE_US, BYTES, FOOTPRINT, WORK_KEY_COUNT };
static const char *const WORK_KEYS[] = {
    [COMPUTE_US] = "compute_us", [BYTES] = "bytes", [FOOTPRINT] = "footprint"};

enum {
    GRID,
    BLOCK,
    REGS,
    SMEM,
    BARRIERS,
    PRIORITY,
    CARVEOUT,
    CLUSTER,
    CTA_US,
    WORK,
    SPREAD,
    PERSISTENT,
    PROFILE,
    NAME, /* from here on, they suit a copy */
    ID,
    APPLICATION,
    STREAM,
    SYNC,
    LAUNCH_US,
    GAP_US,
    AFTER,
    RECORDED_US,
    RECORDED_STREAM,
    COPY,
    COPY_BYTES,
    KERNEL_KEY_COUNT
};
static const char *const KERNEL_KEYS[] = {
    [NAME] = "name",
    [GRID] = "grid",
    [BLOCK] = "block",
    [REGS] = "regs",
    [SMEM] = "smem",
    [BARRIERS] = "barriers",
    [STREAM] = "stream",
    [PRIORITY] = "priority",
    [LAUNCH_US] = "launch_us",
    [GAP_US] = "gap_us",
    [AFTER] = "after",
    [CARVEOUT] = "carveout",
    [CLUSTER] = "cluster",
    [CTA_US] = "cta_us",
    [WORK] = "work",
    [SPREAD] = "spread",
    [PERSISTENT] = "persistent",
    [PROFILE] = "profile",
    [ID] = "id",
    [APPLICATION] = "application",
    [SYNC] = "sync",
    [RECORDED_US] = "recorded_us",
    [RECORDED_STREAM] = "recorded_stream",
    [COPY] = "copy",
    [COPY_BYTES] = "bytes",
};

typedef struct {
    ctas_source *source;
    ctas_json *json;
    size_t counts[CTAS_KINDS]; /* in this file */
    ctas_after after;
    ctas_vector times;                               /* of double: the cta_us being read */
    uint32_t application;                            /* of the latest entry */
    const ctas_profile *kept[CTAS_GPU_MAX_PROFILES]; /* copies of the GPU's, once they are used */
} file_reader;

/* One kernel or copy while its keys are read. */
typedef struct {
    ctas_kernel kernel;
    ctas_members members;
    uint64_t grid[3];
    uint64_t block[3];
    ctas_interned name; /* a copy, since the next name may move the set; no key if there is none */
    ctas_interned id;   /* likewise */
    uint64_t recorded_stream;
    ctas_direction direction;
    uint64_t bytes;
} kernel_draft;

/* Where a list is expected, a lone value is a list of one. `index` counts the calls from 0. */
static bool next_item(ctas_json *json, bool is_list, size_t index) {
    return is_list ? ctas_json_more(json) : index == 0;
}

static void read_dimensions(ctas_json *json, const char *what, uint64_t dimensions[3]) {
    const ctas_place place = json->token.place;
    const bool is_list = json->token.type == CTAS_JSON_ARRAY;
    size_t count = 0;
    for (; next_item(json, is_list, count); count++) {
        ctas_decimal number;
        uint64_t size = 0;
        if (json->token.type != CTAS_JSON_NUMBER ||
            !ctas_decimal_parse(&number, json->token.text) || !ctas_decimal_whole(&number, &size) ||
            size == 0) {
            ctas_strict_refuse(json, what,
                               "a whole number from 1 to 4294967295, or a list of them");
        }
        if (count < 3) dimensions[count] = size;
    }
    if (count < 1 || count > 3) {
        ctas_json_fail(json, place, "%s must have 1 to 3 dimensions, not %zu", what, count);
    }
}

/* A negative id is the same 64 bits printed with a sign. */
static uint64_t read_stream(ctas_json *json, const char *what) {
    ctas_decimal number;
    uint64_t magnitude;
    if (json->token.type == CTAS_JSON_NUMBER && json->token.text[0] == '-' &&
        ctas_decimal_parse(&number, json->token.text + 1) &&
        ctas_decimal_whole(&number, &magnitude) && magnitude <= (uint64_t)INT64_MAX + 1) {
        return 0 - magnitude;
    }
    return ctas_strict_whole(json, what, 0, UINT64_MAX);
}

static void read_times(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    ctas_vector *times = &reader->times;
    const ctas_place place = json->token.place;
    const bool is_list = json->token.type == CTAS_JSON_ARRAY;
    times->count = 0;
    while (next_item(json, is_list, times->count)) {
        if (times->count == MOST_TIMES)
            ctas_json_fail(json, place, "cta_us can list at most %d times", MOST_TIMES);
        double *time = ctas_json_need(json, ctas_vector_grow(times, 1, sizeof *time));
        if (!time) return;
        *time = ctas_strict_real(json, "cta_us", 0, CTAS_LONGEST_US);
    }
    if (times->count == 0) {
        ctas_json_fail(json, place, "cta_us is an empty list");
        return;
    }
    kernel->cta_us_count = times->count;
    kernel->cta_us = ctas_source_keep(reader->source, times->items, times->count * sizeof(double));
}

static void read_work(ctas_json *json, ctas_work *work) {
    const ctas_place place = json->token.place;
    ctas_members members = {WORK_KEYS, WORK_KEY_COUNT, 0};
    ctas_strict_type(json, "work", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        switch (ctas_strict_member(json, &members)) {
        case COMPUTE_US:
            work->compute_us = ctas_strict_real(json, "compute_us", 0, CTAS_LONGEST_US);
            break;
        case BYTES: work->bytes = ctas_strict_real(json, "bytes", 0, CTAS_MOST_BYTES); break;
        case FOOTPRINT:
            work->footprint = ctas_strict_real(json, "footprint", 0, CTAS_MOST_BYTES);
            break;
        default: break;
        }
    }
    if (!ctas_strict_has(&members, COMPUTE_US) && !ctas_strict_has(&members, BYTES)) {
        ctas_json_fail(json, place, "work needs \"compute_us\" or \"bytes\"");
    }
    if (!ctas_strict_has(&members, FOOTPRINT)) work->footprint = work->bytes;
    if (work->footprint > work->bytes) {
        ctas_json_fail(json, place, "footprint is %.16g, but the CTA reads only %.16g bytes",
                       work->footprint, work->bytes);
    }
}

static void name_draft(file_reader *reader, kernel_draft *draft, const char *text) {
    const ctas_interned *name = ctas_after_name(&reader->after, text);
    if (name) draft->name = *name;
}

static void read_id(file_reader *reader, kernel_draft *draft) {
    ctas_json *json = reader->json;
    const ctas_interned *id =
        ctas_after_id(&reader->after, ctas_strict_whole(json, "id", 0, UINT64_MAX));
    if (!id) return;
    draft->id = *id;
    if (ctas_after_knows(&reader->after, id->number))
        ctas_json_fail(json, json->token.place, "an earlier entry has the id %.64s too",
                       json->token.text);
}

static void read_awaited(file_reader *reader) {
    ctas_json *json = reader->json;
    const bool is_id = json->token.type == CTAS_JSON_NUMBER;
    const ctas_interned *name = NULL;
    if (is_id)
        name =
            ctas_after_id(&reader->after, ctas_strict_whole(json, "an id in after", 0, UINT64_MAX));
    else if (ctas_strict_type(json, "a name in after", CTAS_JSON_STRING))
        name = ctas_after_name(&reader->after, json->token.text);
    if (!name) return;
    if (ctas_after_knows(&reader->after, name->number))
        ctas_after_want(&reader->after, name->number);
    else if (is_id)
        ctas_json_fail(json, json->token.place,
                       "after has %.64s, but no earlier entry has that \"id\"", json->token.text);
    else
        ctas_json_fail(json, json->token.place,
                       "after names \"%.200s\", but no earlier kernel has that name", name->key);
}

static void read_after(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    const ctas_place place = json->token.place;
    const bool is_list = json->token.type == CTAS_JSON_ARRAY;
    for (size_t count = 0; next_item(json, is_list, count); count++) read_awaited(reader);
    ctas_after_resolve(&reader->after, kernel, place);
}

static ctas_direction read_direction(ctas_json *json) {
    for (ctas_direction it = CTAS_TO_DEVICE; it <= CTAS_ON_DEVICE; it++)
        if (json->token.type == CTAS_JSON_STRING && ctas_json_is(json, ctas_direction_names[it]))
            return it;
    ctas_strict_refuse(json, "copy", "\"to_device\" or \"to_host\", or a recorded \"on_device\"");
    return CTAS_TO_DEVICE;
}

static void read_profile(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    const ctas_gpu *gpu = reader->source->gpu ? reader->source->gpu : reader->source->assumed;
    if (!ctas_strict_type(json, "profile", CTAS_JSON_STRING)) return;
    if (gpu == NULL) {
        ctas_json_fail(json, json->token.place,
                       "a profile needs a GPU, and none was given to assume");
        return;
    }
    const uint32_t index = ctas_profile_index(gpu, json->token.text);
    if (index == gpu->profile_count) {
        ctas_suggestion suggestion = {.word = json->token.text};
        for (uint32_t i = 0; i < index; i++)
            ctas_suggest_consider(&suggestion, gpu->profiles[i].name);
        ctas_json_fail(json, json->token.place,
                       "%s has no profile \"%.64s\" (see ctas list profiles)%s", gpu->name,
                       json->token.text, ctas_suggest_hint(&suggestion));
        return;
    }
    if (!reader->kept[index])
        reader->kept[index] =
            ctas_source_keep(reader->source, &gpu->profiles[index], sizeof(ctas_profile));
    kernel->profile = reader->kept[index];
}

/* A profile brings its kernel's name, grid and shape, for whatever the file leaves out. */
static void inherit(file_reader *reader, kernel_draft *draft) {
    const ctas_profile *profile = draft->kernel.profile;
    ctas_shape *shape = &draft->kernel.shape;
    const ctas_members *members = &draft->members;
    if (!draft->name.key) name_draft(reader, draft, profile->name);
    if (!ctas_strict_has(members, GRID)) draft->grid[0] = profile->ctas;
    if (!ctas_strict_has(members, BLOCK)) draft->block[0] = profile->shape.threads;
    if (!ctas_strict_has(members, REGS)) shape->regs = profile->shape.regs;
    if (!ctas_strict_has(members, SMEM)) shape->smem = profile->shape.smem;
    if (!ctas_strict_has(members, BARRIERS)) shape->barriers = profile->shape.barriers;
}

static uint32_t read_count(ctas_json *json, size_t key, uint32_t least, uint32_t most) {
    return (uint32_t)ctas_strict_whole(json, KERNEL_KEYS[key], least, most);
}

static double read_us(ctas_json *json, size_t key, double least) {
    return ctas_strict_real(json, KERNEL_KEYS[key], least, CTAS_LONGEST_US);
}

static void read_field(file_reader *reader, kernel_draft *draft) {
    ctas_json *json = reader->json;
    ctas_kernel *kernel = &draft->kernel;
    ctas_shape *shape = &kernel->shape;
    const size_t key = ctas_strict_member(json, &draft->members);
    switch (key) {
    case NAME:
        if (ctas_strict_type(json, "name", CTAS_JSON_STRING))
            name_draft(reader, draft, json->token.text);
        break;
    case GRID: read_dimensions(json, "grid", draft->grid); break;
    case BLOCK: read_dimensions(json, "block", draft->block); break;
    case REGS: shape->regs = read_count(json, key, 0, UINT32_MAX); break;
    case SMEM: shape->smem = read_count(json, key, 0, UINT32_MAX); break;
    case BARRIERS: shape->barriers = read_count(json, key, 0, MOST_CTA_BARRIERS); break;
    case STREAM: kernel->stream_id = read_stream(json, "stream"); break;
    case RECORDED_STREAM: draft->recorded_stream = read_stream(json, KERNEL_KEYS[key]); break;
    case RECORDED_US: kernel->recorded_us = read_us(json, key, 0); break;
    case ID: read_id(reader, draft); break;
    case APPLICATION:
        kernel->application = read_count(json, key, reader->application, UINT32_MAX);
        break;
    case SYNC: kernel->sync = ctas_strict_truth(json, "sync"); break;
    case PRIORITY:
        kernel->priority = ctas_strict_signed(json, "priority", INT32_MIN, INT32_MAX);
        break;
    case LAUNCH_US: kernel->launch_us = read_us(json, key, 0); break;
    case GAP_US: kernel->gap_us = read_us(json, key, -CTAS_LONGEST_US); break;
    case AFTER: read_after(reader, kernel); break;
    case CARVEOUT:
        shape->carveout = ctas_strict_signed(json, "carveout", CTAS_CARVEOUT_DEFAULT, 100);
        break;
    case CLUSTER: kernel->cluster = read_count(json, key, 1, CTAS_GPU_MAX_SMS); break;
    case CTA_US: read_times(reader, kernel); break;
    case WORK: read_work(json, &kernel->work); break;
    case SPREAD: kernel->spread = ctas_strict_real(json, "spread", 0, 1); break;
    case PROFILE: read_profile(reader, kernel); break;
    case PERSISTENT: kernel->persistent = read_count(json, key, 1, MOST_PERSISTENT); break;
    case COPY: draft->direction = read_direction(json); break;
    case COPY_BYTES:
        draft->bytes = ctas_strict_whole(json, "bytes", 0, (uint64_t)CTAS_MOST_BYTES);
        break;
    default: break;
    }
}

/* The rules that span several keys. */
static void complete(file_reader *reader, kernel_draft *draft, ctas_place place) {
    ctas_json *json = reader->json;
    ctas_kernel *kernel = &draft->kernel;
    const ctas_members *members = &draft->members;
    if (ctas_strict_has(members, COPY_BYTES)) {
        ctas_json_fail(json, place, "\"bytes\" belongs in a kernel's \"work\", or beside \"copy\"");
    }
    if (kernel->profile) inherit(reader, draft);
    for (size_t key = GRID; key <= BLOCK && !kernel->profile; key++) {
        if (ctas_strict_has(members, key)) continue;
        ctas_json_fail(json, place, "the kernel needs \"%s\"", KERNEL_KEYS[key]);
    }
    if (kernel->profile && (ctas_strict_has(members, CTA_US) || ctas_strict_has(members, WORK))) {
        ctas_json_fail(json, place,
                       "a kernel with a \"profile\" takes neither \"cta_us\" nor \"work\"");
    } else if (!kernel->profile &&
               ctas_strict_has(members, CTA_US) == ctas_strict_has(members, WORK)) {
        ctas_json_fail(json, place, "the kernel needs either \"cta_us\" or \"work\", but has %s",
                       ctas_strict_has(members, WORK) ? "both" : "neither");
    }
    ctas_source_set_launch(reader->source, kernel, draft->grid, draft->block, place);
    if (kernel->ctas % kernel->cluster != 0) {
        ctas_json_fail(json, place, "a grid of %u CTAs does not divide into clusters of %u",
                       kernel->ctas, kernel->cluster);
    }
    if (kernel->persistent > 0 && (kernel->cta_us_count > 0 || kernel->cluster > 1)) {
        ctas_json_fail(json, place, "a persistent kernel cannot have \"%s\"",
                       KERNEL_KEYS[kernel->cluster > 1 ? CLUSTER : CTA_US]);
    }
}

static void complete_copy(ctas_json *json, const kernel_draft *draft, ctas_place place) {
    const ctas_members *members = &draft->members;
    for (size_t key = 0; key < NAME; key++)
        if (ctas_strict_has(members, key))
            ctas_json_fail(json, place, "a copy cannot have \"%s\"", KERNEL_KEYS[key]);
    if (!ctas_strict_has(members, COPY_BYTES))
        ctas_json_fail(json, place, "the copy needs \"bytes\"");
    if (draft->direction == CTAS_ON_DEVICE && !ctas_strict_has(members, RECORDED_US))
        ctas_json_fail(json, place, "a copy on the device needs \"recorded_us\"");
}

/* An entry that was edited into another stream joins the recorded one first, and then moves. */
static bool place_entry(ctas_source *source, kernel_draft *draft, ctas_entry_kind kind) {
    ctas_kernel *entry = &draft->kernel;
    const uint64_t stream_id = entry->stream_id;
    if (ctas_strict_has(&draft->members, RECORDED_STREAM))
        entry->stream_id = draft->recorded_stream;
    source->moved = source->moved || entry->stream_id != stream_id;
    if (kind == CTAS_OF_KERNELS) {
        ctas_kernel *added = ctas_source_add(source, entry);
        if (added) added->stream_id = stream_id;
    } else if (ctas_source_add_copy(source, entry, draft->direction, draft->bytes)) {
        ((ctas_copy *)source->copies->items)[source->copies->count - 1].stream_id = stream_id;
    }
    return ctas_source_ok(source);
}

static void add_entry(file_reader *reader, kernel_draft *draft, ctas_entry_kind kind) {
    ctas_source *source = reader->source;
    if (!draft->name.key) {
        char name[32];
        snprintf(name, sizeof name, "%s%zu", kind == CTAS_OF_COPIES ? "copy" : "kernel",
                 reader->counts[kind]);
        name_draft(reader, draft, name);
    }
    draft->kernel.name = draft->name.key;
    draft->kernel.has_gap = ctas_strict_has(&draft->members, GAP_US);
    const size_t position = (kind == CTAS_OF_COPIES ? source->copies : source->kernels)->count;
    if (!place_entry(source, draft, kind)) return;
    reader->counts[kind]++;
    reader->application = draft->kernel.application;
    ctas_after_enter(&reader->after, draft->name.number, kind, (uint32_t)position);
    if (draft->id.key) ctas_after_enter(&reader->after, draft->id.number, kind, (uint32_t)position);
}

static void read_entry(file_reader *reader) {
    ctas_json *json = reader->json;
    const ctas_place place = json->token.place;
    kernel_draft draft = {
        .kernel = ctas_source_blank_kernel(reader->source, place),
        .members = {KERNEL_KEYS, KERNEL_KEY_COUNT, 0},
        .grid = {1, 1, 1},
        .block = {1, 1, 1},
    };
    draft.kernel.application = reader->application;
    ctas_strict_type(json, "a kernel", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) read_field(reader, &draft);
    const ctas_entry_kind kind =
        ctas_strict_has(&draft.members, COPY) ? CTAS_OF_COPIES : CTAS_OF_KERNELS;
    if (kind == CTAS_OF_COPIES)
        complete_copy(json, &draft, place);
    else
        complete(reader, &draft, place);
    add_entry(reader, &draft, kind);
}

/* A card that is no preset, as a trace describes it. */
static void read_card(ctas_json *json, ctas_gpu *gpu) {
    enum { CARD_NAME, ARCH, SMS, CARD_KEY_COUNT };
    static const char *const KEYS[] = {[CARD_NAME] = "name", [ARCH] = "arch", [SMS] = "sms"};
    const ctas_place place = json->token.place;
    ctas_members members = {KEYS, CARD_KEY_COUNT, 0};
    char name[256] = "";
    uint32_t numbers[CARD_KEY_COUNT] = {0};
    while (ctas_json_more(json)) {
        const size_t key = ctas_strict_member(json, &members);
        if (key == ARCH || key == SMS)
            numbers[key] = (uint32_t)ctas_strict_whole(json, KEYS[key], 1, UINT32_MAX);
        else if (ctas_strict_type(json, "name", CTAS_JSON_STRING))
            snprintf(name, sizeof name, "%s", json->token.text);
    }
    ctas_error cause;
    if (numbers[ARCH] == 0 || numbers[SMS] == 0)
        ctas_json_fail(json, place, "the gpu needs \"arch\" and \"sms\"");
    else if (ctas_gpu_identify(gpu, name, numbers[ARCH], numbers[SMS], &cause) != CTAS_OK)
        ctas_json_fail(json, place, "the gpu %s", cause.message);
}

static void read_gpu(file_reader *reader) {
    ctas_json *json = reader->json;
    const ctas_place place = json->token.place;
    ctas_gpu gpu;
    if (json->token.type == CTAS_JSON_OBJECT) {
        read_card(json, &gpu);
    } else if (ctas_strict_type(json, "gpu", CTAS_JSON_STRING) &&
               !ctas_preset_load(&gpu, json->token.text)) {
        char advice[512];
        ctas_preset_advice(json->token.text, advice, sizeof advice);
        ctas_json_fail(json, place, "unknown gpu \"%.64s\"; %s", json->token.text, advice);
    }
    for (size_t i = 0; i < CTAS_GPU_MAX_PROFILES; i++)
        if (reader->kept[i])
            ctas_json_fail(json, place, "\"gpu\" must come before kernels that have a profile");
    if (json->status == CTAS_OK)
        reader->source->gpu = ctas_source_keep(reader->source, &gpu, sizeof gpu);
}

static void read_top_member(file_reader *reader, ctas_members *members) {
    ctas_json *json = reader->json;
    switch (ctas_strict_member(json, members)) {
    case VERSION: ctas_strict_version(json); break;
    case GPU: read_gpu(reader); break;
    case RECORDED_SPAN_US:
        reader->source->span_us =
            ctas_strict_real(json, TOP_KEYS[RECORDED_SPAN_US], 0, CTAS_LONGEST_US);
        break;
    default:
        ctas_strict_type(json, "kernels", CTAS_JSON_ARRAY);
        while (ctas_json_more(json)) read_entry(reader);
    }
}

bool ctas_workload_file_claims(const ctas_json *json) {
    for (size_t key = 0; key < TOP_KEY_COUNT; key++)
        if (ctas_json_is(json, TOP_KEYS[key])) return true;
    return false;
}

void ctas_workload_file_refuse(ctas_json *json, const char *key, ctas_place place) {
    ctas_strict_unknown(json, &(ctas_members){TOP_KEYS, TOP_KEY_COUNT, 0}, key, place);
}

void ctas_workload_file_read(ctas_source *source) {
    ctas_json *json = &source->json;
    file_reader reader = {.source = source, .json = json, .after.source = source};
    ctas_members members = {TOP_KEYS, TOP_KEY_COUNT, 0};
    do read_top_member(&reader, &members);
    while (ctas_json_more(json));
    if (reader.counts[CTAS_OF_KERNELS] == 0) {
        ctas_json_fail(json, json->token.place, "the workload has no kernels");
    }
    if (source->moved) ctas_source_note(source, CTAS_MOVES_NOTE);
    ctas_after_free(&reader.after);
    ctas_vector_free(&reader.times);
}
