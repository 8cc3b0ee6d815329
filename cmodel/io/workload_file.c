#include "io/workload_file.h"

#include "base/decimal.h"
#include "base/suggest.h"
#include "gpu/profiles.h"
#include "io/strict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CTA_BARRIERS = 16, MOST_PERSISTENT = 32 };
static const double MOST_BYTES = 1e15;
/* Lists of several shared names grow with the square of the kernels; this is 256 MiB of them. */
static const size_t MOST_MERGED_WAITS = (size_t)1 << 26;

enum { VERSION, KERNELS, TOP_KEY_COUNT };
static const char *const TOP_KEYS[] = {[VERSION] = "version", [KERNELS] = "kernels"};

enum { COMPUTE_US, BYTES, FOOTPRINT, WORK_KEY_COUNT };
static const char *const WORK_KEYS[] = {
    [COMPUTE_US] = "compute_us", [BYTES] = "bytes", [FOOTPRINT] = "footprint"};

enum {
    NAME,
    GRID,
    BLOCK,
    REGS,
    SMEM,
    BARRIERS,
    STREAM,
    PRIORITY,
    LAUNCH_US,
    GAP_US,
    AFTER,
    CARVEOUT,
    CLUSTER,
    CTA_US,
    WORK,
    SPREAD,
    PERSISTENT,
    PROFILE,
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
    [COPY] = "copy",
    [COPY_BYTES] = "bytes",
};

static const char *const DIRECTIONS[] = {
    [CTAS_TO_DEVICE] = "to_device", [CTAS_TO_HOST] = "to_host"};

/* Kernels and copies share names, but have positions of their own. */
typedef enum { OF_KERNELS, OF_COPIES, KIND_COUNT } entry_kind;

/* The entries of one kind so far with one name. The array is in the arena and only ever appended
   to, so an `after` list can point at the start of it. */
typedef struct {
    uint32_t *positions;
    size_t count;
    size_t capacity;
} namesakes;

typedef struct {
    ctas_source *source;
    ctas_json *json;
    size_t counts[KIND_COUNT]; /* in this file */
    ctas_vector by_name;       /* of namesakes, by the name's number and then the kind */
    ctas_vector times;         /* of double: the cta_us being read */
    ctas_vector waits;         /* of uint32_t: the numbers of the names in the `after` being read */
    size_t merged_waits;
    const ctas_profile *kept[CTAS_GPU_MAX_PROFILES]; /* copies of the GPU's, once they are used */
} file_reader;

/* One kernel or copy while its keys are read. */
typedef struct {
    ctas_kernel kernel;
    ctas_members members;
    uint64_t grid[3];
    uint64_t block[3];
    ctas_interned name; /* a copy, since the next name may move the set; no key if there is none */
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
static uint64_t read_stream(ctas_json *json) {
    ctas_decimal number;
    uint64_t magnitude;
    if (json->token.type == CTAS_JSON_NUMBER && json->token.text[0] == '-' &&
        ctas_decimal_parse(&number, json->token.text + 1) &&
        ctas_decimal_whole(&number, &magnitude) && magnitude <= (uint64_t)INT64_MAX + 1) {
        return 0 - magnitude;
    }
    return ctas_strict_whole(json, "stream", 0, UINT64_MAX);
}

static void read_times(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    ctas_vector *times = &reader->times;
    const ctas_place place = json->token.place;
    const bool is_list = json->token.type == CTAS_JSON_ARRAY;
    times->count = 0;
    while (next_item(json, is_list, times->count)) {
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
        case BYTES: work->bytes = ctas_strict_real(json, "bytes", 0, MOST_BYTES); break;
        case FOOTPRINT: work->footprint = ctas_strict_real(json, "footprint", 0, MOST_BYTES); break;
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

static namesakes *namesakes_of(const file_reader *reader, uint32_t name_number, entry_kind kind) {
    return (namesakes *)reader->by_name.items + (size_t)name_number * KIND_COUNT + kind;
}

/* The name then has its entry in `by_name`. NULL after failing. */
static const ctas_interned *enter_name(file_reader *reader, const char *text, size_t length) {
    ctas_json *json = reader->json;
    const ctas_interned *name = ctas_source_name(reader->source, text, length);
    if (!name || name->number < reader->by_name.count / KIND_COUNT) return name;
    namesakes *fresh =
        ctas_json_need(json, ctas_vector_grow(&reader->by_name, KIND_COUNT, sizeof *fresh));
    if (!fresh) return NULL;
    fresh[OF_KERNELS] = fresh[OF_COPIES] = (namesakes){0};
    return name;
}

static void name_draft(kernel_draft *draft, const ctas_interned *name) {
    if (name) draft->name = *name;
}

static const ctas_interned *read_name(file_reader *reader, const char *what) {
    ctas_json *json = reader->json;
    if (!ctas_strict_type(json, what, CTAS_JSON_STRING)) return NULL;
    return enter_name(reader, json->token.text, json->token.length);
}

static void add_namesake(file_reader *reader, namesakes *list, uint32_t position) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 1;
        uint32_t *larger =
            ctas_json_need(reader->json, ctas_arena_alloc(&reader->source->arena,
                                                          list->capacity * sizeof *larger));
        if (!larger) return;
        if (list->count > 0) memcpy(larger, list->positions, list->count * sizeof *larger);
        list->positions = larger;
    }
    list->positions[list->count++] = position;
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The entries of one kind that have any of the names in `waits`, ascending and each once. */
static namesakes merge_waits(file_reader *reader, entry_kind kind, ctas_place place) {
    const uint32_t *names = reader->waits.items;
    if (reader->waits.count == 1) return *namesakes_of(reader, names[0], kind);
    namesakes merged = {0};
    size_t total = 0;
    for (size_t i = 0; i < reader->waits.count; i++)
        total += namesakes_of(reader, names[i], kind)->count;
    if (total == 0) return merged;
    reader->merged_waits += total;
    if (reader->merged_waits > MOST_MERGED_WAITS) {
        ctas_json_fail(reader->json, place,
                       "the after lists reach more than %zu kernels in all, because a shared name "
                       "means every earlier kernel that has it; use distinct names",
                       MOST_MERGED_WAITS);
        return merged;
    }
    uint32_t *all = merged.positions =
        ctas_json_need(reader->json, ctas_arena_alloc(&reader->source->arena, total * sizeof *all));
    if (!all) return merged;
    size_t filled = 0;
    for (size_t i = 0; i < reader->waits.count; i++) {
        const namesakes *list = namesakes_of(reader, names[i], kind);
        if (list->count > 0) memcpy(all + filled, list->positions, list->count * sizeof *all);
        filled += list->count;
    }
    qsort(all, total, sizeof *all, ascending);
    for (size_t i = 0; i < total; i++) {
        if (i == 0 || all[i] != all[i - 1]) all[merged.count++] = all[i];
    }
    return merged;
}

static void read_after(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    ctas_vector *waits = &reader->waits;
    const ctas_place place = json->token.place;
    const bool is_list = json->token.type == CTAS_JSON_ARRAY;
    waits->count = 0;
    while (next_item(json, is_list, waits->count)) {
        const ctas_interned *name = read_name(reader, "a name in after");
        if (!name) return;
        if (namesakes_of(reader, name->number, OF_KERNELS)->count == 0 &&
            namesakes_of(reader, name->number, OF_COPIES)->count == 0) {
            ctas_json_fail(json, json->token.place,
                           "after names \"%.200s\", but no earlier kernel has that name",
                           name->key);
            return;
        }
        uint32_t *wait = ctas_json_need(json, ctas_vector_grow(waits, 1, sizeof *wait));
        if (!wait) return;
        *wait = name->number;
    }
    const namesakes kernels = merge_waits(reader, OF_KERNELS, place);
    const namesakes copies = merge_waits(reader, OF_COPIES, place);
    kernel->after = kernels.positions;
    kernel->after_count = kernels.count;
    kernel->after_copies = copies.positions;
    kernel->after_copy_count = copies.count;
}

static ctas_direction read_direction(ctas_json *json) {
    const bool is_text = json->token.type == CTAS_JSON_STRING;
    if (is_text && ctas_json_is(json, DIRECTIONS[CTAS_TO_HOST])) return CTAS_TO_HOST;
    if (!is_text || !ctas_json_is(json, DIRECTIONS[CTAS_TO_DEVICE]))
        ctas_strict_refuse(json, "copy", "\"to_device\" or \"to_host\"");
    return CTAS_TO_DEVICE;
}

static void read_profile(file_reader *reader, ctas_kernel *kernel) {
    ctas_json *json = reader->json;
    const ctas_gpu *gpu = reader->source->assumed;
    if (!ctas_strict_type(json, "profile", CTAS_JSON_STRING)) return;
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
    if (!draft->name.key)
        name_draft(draft, enter_name(reader, profile->name, strlen(profile->name)));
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
    case NAME: name_draft(draft, read_name(reader, "name")); break;
    case GRID: read_dimensions(json, "grid", draft->grid); break;
    case BLOCK: read_dimensions(json, "block", draft->block); break;
    case REGS: shape->regs = read_count(json, key, 0, UINT32_MAX); break;
    case SMEM: shape->smem = read_count(json, key, 0, UINT32_MAX); break;
    case BARRIERS: shape->barriers = read_count(json, key, 0, MOST_CTA_BARRIERS); break;
    case STREAM: kernel->stream_id = read_stream(json); break;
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
        draft->bytes = ctas_strict_whole(json, "bytes", 0, (uint64_t)MOST_BYTES);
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
    kernel->has_gap = ctas_strict_has(members, GAP_US);
}

static void complete_copy(ctas_json *json, const ctas_members *members, ctas_place place) {
    for (size_t key = 0; key < KERNEL_KEY_COUNT; key++) {
        const bool suits =
            key == NAME || key == STREAM || key == LAUNCH_US || key == AFTER || key >= COPY;
        if (!suits && ctas_strict_has(members, key)) {
            ctas_json_fail(json, place, "a copy cannot have \"%s\"", KERNEL_KEYS[key]);
        }
    }
    if (!ctas_strict_has(members, COPY_BYTES))
        ctas_json_fail(json, place, "the copy needs \"bytes\"");
}

static void add_entry(file_reader *reader, kernel_draft *draft, entry_kind kind) {
    ctas_source *source = reader->source;
    ctas_kernel *entry = &draft->kernel;
    if (!draft->name.key) {
        char name[32];
        snprintf(name, sizeof name, "%s%zu", kind == OF_COPIES ? "copy" : "kernel",
                 reader->counts[kind]);
        name_draft(draft, enter_name(reader, name, strlen(name)));
        if (!draft->name.key) return;
    }
    entry->name = draft->name.key;
    const size_t position = (kind == OF_COPIES ? source->copies : source->kernels)->count;
    const bool added = kind == OF_COPIES
                           ? ctas_source_add_copy(source, entry, draft->direction, draft->bytes)
                           : ctas_source_add(source, entry) != NULL;
    if (!added) return;
    reader->counts[kind]++;
    add_namesake(reader, namesakes_of(reader, draft->name.number, kind), (uint32_t)position);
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
    ctas_strict_type(json, "a kernel", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) read_field(reader, &draft);
    const entry_kind kind = ctas_strict_has(&draft.members, COPY) ? OF_COPIES : OF_KERNELS;
    if (kind == OF_COPIES)
        complete_copy(json, &draft.members, place);
    else
        complete(reader, &draft, place);
    add_entry(reader, &draft, kind);
}

bool ctas_workload_file_claims(const ctas_json *json) {
    return ctas_json_is(json, TOP_KEYS[VERSION]) || ctas_json_is(json, TOP_KEYS[KERNELS]);
}

void ctas_workload_file_refuse(ctas_json *json, const char *key, ctas_place place) {
    ctas_strict_unknown(json, &(ctas_members){TOP_KEYS, TOP_KEY_COUNT, 0}, key, place);
}

void ctas_workload_file_read(ctas_source *source) {
    ctas_json *json = &source->json;
    file_reader reader = {.source = source, .json = json};
    ctas_members members = {TOP_KEYS, TOP_KEY_COUNT, 0};
    do {
        if (ctas_strict_member(json, &members) == VERSION) {
            ctas_strict_version(json);
        } else if (ctas_strict_type(json, "kernels", CTAS_JSON_ARRAY)) {
            while (ctas_json_more(json)) read_entry(&reader);
        }
    } while (ctas_json_more(json));
    if (reader.counts[OF_KERNELS] == 0) {
        ctas_json_fail(json, json->token.place, "the workload has no kernels");
    }
    ctas_vector_free(&reader.by_name);
    ctas_vector_free(&reader.times);
    ctas_vector_free(&reader.waits);
}
