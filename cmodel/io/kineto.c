/* An event's keys come in any order, and events of other kinds put anything under the same keys.
   So fields are gathered without complaint, and judged once the kind of event is known. */
#include "io/kineto.h"

#include "base/decimal.h"
#include "io/strict.h"
#include "io/trace.h"

#include <string.h>

typedef enum {
    NAME,
    TS,
    DUR,
    TID,
    GRID,
    BLOCK,
    STREAM,
    DEVICE,
    REGS,
    SMEM,
    PRIORITY,
    CORRELATION,
    BYTES,
    WAIT_STREAM,
    WAIT_CALL,
    FIELDS
} field;
enum { FIRST_ARG = GRID };

static const struct {
    const char *key;
    const char *wanted; /* NULL if a kernel does without a good one */
} FIELD[] = {
    [NAME] = {"name", "a string"},
    [TS] = {"ts", "a time in microseconds"},
    [DUR] = {"dur", "a duration from 0 to 1e12 microseconds"},
    [GRID] = {"grid", "a list of 1 to 3 whole numbers above 0"},
    [BLOCK] = {"block", "a list of 1 to 3 whole numbers above 0"},
    [STREAM] = {"stream", "a whole number"},
    [DEVICE] = {"device", "a whole number"},
    [REGS] = {"registers per thread", "a whole number"},
    [SMEM] = {"shared memory", "a whole number"},
    [TID] = {"tid"},
    [PRIORITY] = {"priority"},
    [CORRELATION] = {"correlation"},
    [BYTES] = {"bytes"},
    [WAIT_STREAM] = {"wait_on_stream"},
    [WAIT_CALL] = {"wait_on_cuda_event_record_corr_id"},
};

typedef enum { ABSENT, GOOD, BAD } field_state;

typedef enum { UNSTATED, KERNEL, COPY, CALL, SYNC, OTHER } category;

/* Traces of 2021 have the short names. Letter case has changed too. */
static const struct {
    const char *name;
    category kind;
} CATEGORIES[] = {{"kernel", KERNEL}, {"cuda_runtime", CALL}, {"cuda_driver", CALL},
                  {"runtime", CALL},  {"gpu_memcpy", COPY},   {"gpu_memset", COPY},
                  {"memcpy", COPY},   {"memset", COPY},       {"cuda_sync", SYNC}};

typedef struct {
    ctas_traced_work work;
    const char *name; /* in the reader's buffer */
    int64_t duration_ns;
    uint64_t track; /* the stream, as its "tid" gives it */
    uint64_t wait_stream, wait_call;
    category kind;   /* the rest of an OTHER is skipped */
    bool is_opening; /* a "B" event, whose end is in another */
    field_state states[FIELDS];
    ctas_place places[FIELDS];
} event;

typedef struct {
    ctas_source *source;
    ctas_json *json;
    ctas_trace trace;
    ctas_vector name; /* of char: the name of the event being read */
    size_t without_resources, broken_copies, unstated_launches;
} trace_reader;

static inline bool is_key(const ctas_json *json, const char *key) {
    const ctas_json_token *token = &json->token;
    return ctas_text_fold(token->text[0]) == ctas_text_fold(key[0]) &&
           token->length == strlen(key) &&
           (memcmp(token->text, key, token->length) == 0 || ctas_text_is(token->text, key));
}

/* Tools that rewrite traces sometimes quote their numbers. */
static bool take_number(const ctas_json *json, ctas_decimal *number) {
    return (json->token.type == CTAS_JSON_NUMBER || json->token.type == CTAS_JSON_STRING) &&
           ctas_decimal_parse(number, json->token.text);
}

static bool take_whole(const ctas_json *json, uint64_t *value) {
    ctas_decimal number;
    return take_number(json, &number) && ctas_decimal_whole(&number, value);
}

static bool take_count(const ctas_json *json, uint32_t *count) {
    uint64_t value;
    if (!take_whole(json, &value) || value > UINT32_MAX) return false;
    *count = (uint32_t)value;
    return true;
}

/* Not through a double, which resolves only 0.25 us of a time since 1970. */
static bool take_ns(const ctas_json *json, int64_t least, int64_t most, int64_t *ns) {
    ctas_decimal number;
    return take_number(json, &number) && ctas_decimal_scaled(&number, 3, ns) && *ns >= least &&
           *ns <= most;
}

static bool take_dimensions(ctas_json *json, uint64_t dimensions[3]) {
    if (json->token.type != CTAS_JSON_ARRAY) return false;
    dimensions[1] = dimensions[2] = 1;
    size_t count = 0;
    bool good = true;
    for (; ctas_json_more(json); count++) {
        good = good && count < 3 && take_whole(json, &dimensions[count]) && dimensions[count] > 0;
        ctas_json_skip(json);
    }
    return good && count > 0;
}

static bool take_name(trace_reader *reader, event *into) {
    const ctas_json_token *token = &reader->json->token;
    if (token->type != CTAS_JSON_STRING) return false;
    reader->name.count = 0;
    char *copy =
        ctas_json_need(reader->json, ctas_vector_grow(&reader->name, token->length + 1, 1));
    if (!copy) return false;
    into->name = memcpy(copy, token->text, token->length + 1);
    return true;
}

static bool take_track(const ctas_json *json, uint64_t *stream) {
    const char *text = ctas_text_after(json->token.text, "stream ");
    ctas_decimal number;
    return text && ctas_decimal_parse(&number, text) && ctas_decimal_whole(&number, stream);
}

static bool take_priority(const ctas_json *json, int32_t *priority) {
    ctas_decimal number;
    int64_t value;
    if (!take_number(json, &number) || !ctas_decimal_scaled(&number, 0, &value) ||
        value != (int32_t)value)
        return false;
    *priority = (int32_t)value;
    return true;
}

/* None is written as -1, or as the same in 32 bits. */
static bool take_id(const ctas_json *json, uint64_t *id) {
    return take_whole(json, id) && *id != UINT32_MAX;
}

static bool take_field(trace_reader *reader, event *into, field which) {
    ctas_json *json = reader->json;
    ctas_traced_work *kernel = &into->work;
    switch (which) {
    case NAME: return take_name(reader, into);
    case TS: return take_ns(json, -CTAS_LATEST_NS, CTAS_LATEST_NS, &kernel->start_ns);
    case DUR: return take_ns(json, 0, (int64_t)(CTAS_LONGEST_US * 1000), &into->duration_ns);
    case GRID: return take_dimensions(json, kernel->grid);
    case BLOCK: return take_dimensions(json, kernel->block);
    case STREAM: return take_whole(json, &kernel->stream);
    case DEVICE: return take_whole(json, &kernel->device);
    case REGS: return take_count(json, &kernel->regs);
    case SMEM: return take_count(json, &kernel->smem);
    case TID: return take_track(json, &into->track);
    case PRIORITY: return take_priority(json, &kernel->priority);
    case CORRELATION: return take_whole(json, &kernel->correlation);
    case BYTES: return take_whole(json, &kernel->bytes);
    case WAIT_STREAM: return take_id(json, &into->wait_stream);
    default: return take_id(json, &into->wait_call);
    }
}

/* Reads the member under the cursor if it is one of fields `first` to `end` - 1, else skips it. */
static void gather(trace_reader *reader, event *into, size_t first, size_t end) {
    ctas_json *json = reader->json;
    size_t which = first;
    while (which < end && !is_key(json, FIELD[which].key)) which++;
    ctas_json_next(json);
    if (which < end) {
        into->places[which] = json->token.place;
        into->states[which] = take_field(reader, into, (field)which) ? GOOD : BAD;
    }
    ctas_json_skip(json);
}

/* Chrome's format allows a list, parted by commas. */
static category category_of(const char *names) {
    for (const char *name = names; name; name = strchr(name, ',')) {
        name += strspn(name, ", ");
        for (size_t i = 0; i < CTAS_COUNT_OF(CATEGORIES); i++) {
            const char *rest = ctas_text_after(name, CATEGORIES[i].name);
            if (rest && strchr(",", rest[strspn(rest, " ")])) /* or the end */
                return CATEGORIES[i].kind;
        }
    }
    return OTHER;
}

static void read_event_member(trace_reader *reader, event *into) {
    ctas_json *json = reader->json;
    if (is_key(json, "cat")) {
        ctas_json_next(json);
        into->kind = category_of(json->token.text);
    } else if (is_key(json, "ph")) {
        ctas_json_next(json);
        into->is_opening = ctas_json_is(json, "B");
        /* Flow arrows, which are no launches, can carry their kernel's category. */
        if (ctas_json_is(json, "s") || ctas_json_is(json, "t") || ctas_json_is(json, "f"))
            into->kind = OTHER;
    } else if (is_key(json, "args")) {
        ctas_json_next(json);
        const bool is_object = json->token.type == CTAS_JSON_OBJECT;
        while (is_object && ctas_json_more(json)) gather(reader, into, FIRST_ARG, FIELDS);
    } else {
        gather(reader, into, NAME, FIRST_ARG);
    }
    ctas_json_skip(json);
}

static bool check_kernel(ctas_json *json, const event *found, const char *name) {
    const ctas_place place = found->work.place;
    if (found->is_opening) {
        return ctas_json_fail(json, place,
                              "kernel \"%.200s\" is a begin event (\"ph\": \"B\"); only complete "
                              "events (\"X\") are read",
                              name);
    }
    for (size_t which = 0; which < FIELDS; which++) {
        if (!FIELD[which].wanted) continue;
        if (found->states[which] == BAD) {
            return ctas_json_fail(json, found->places[which],
                                  "kernel \"%.200s\": \"%s\" must be %s", name, FIELD[which].key,
                                  FIELD[which].wanted);
        }
        if (found->states[which] == ABSENT && which <= STREAM) {
            return ctas_json_fail(
                json, place, "kernel \"%.200s\" has no \"%s\"%s", name, FIELD[which].key,
                which == GRID ? ", so its CTAs are unknown; traces of AMD GPUs often lack grids"
                              : "");
        }
    }
    return true;
}

static void add_work(trace_reader *reader, event *found) {
    const ctas_interned *name = ctas_source_name(reader->source, found->name, strlen(found->name));
    if (!name) return;
    found->work.name = name->key;
    found->work.end_ns = found->work.start_ns + found->duration_ns;
    ctas_trace_add(&reader->trace, reader->source, &found->work);
}

static void add_kernel(trace_reader *reader, event *found) {
    if (!check_kernel(reader->json, found, found->name)) return;
    reader->without_resources += found->states[REGS] == ABSENT || found->states[SMEM] == ABSENT;
    add_work(reader, found);
}

static bool is_timed(const event *found) {
    return found->states[TS] == GOOD && found->states[DUR] == GOOD;
}

/* Names are like "Memcpy HtoD (Pinned -> Device)". An A is an array on the device. */
static void add_copy(trace_reader *reader, event *found) {
    if (!is_timed(found) || found->states[STREAM] != GOOD || found->states[DEVICE] == BAD) {
        reader->broken_copies++;
        return;
    }
    const bool from_host = ctas_text_find(found->name, "Hto") != NULL,
               to_host = ctas_text_find(found->name, "toH") != NULL;
    found->work.kind = from_host == to_host ? CTAS_TRACED_ON_DEVICE
                       : to_host            ? CTAS_TRACED_TO_HOST
                                            : CTAS_TRACED_TO_DEVICE;
    if (found->states[BYTES] != GOOD) found->work.bytes = 0;
    add_work(reader, found);
}

/* Only launches and waits are kept, so that polling costs no memory. */
static void add_call(trace_reader *reader, const event *found) {
    const char *name = found->name;
    const bool blocks = ctas_text_find(name, "Synchronize") != NULL;
    if (!is_timed(found) || found->states[CORRELATION] != GOOD) return;
    if (!blocks && !ctas_text_find(name, "Launch") && !ctas_text_find(name, "Memcpy") &&
        !ctas_text_find(name, "Memset"))
        return;
    const ctas_traced_work *work = &found->work;
    const ctas_traced_call call = {work->correlation, work->start_ns,
                                   work->start_ns + found->duration_ns, blocks};
    ctas_trace_add_call(&reader->trace, reader->source, &call);
}

static void add_wait(trace_reader *reader, const event *found) {
    const ctas_traced_work *work = &found->work;
    const bool has_stream = found->states[STREAM] == GOOD;
    const bool has_event = found->states[WAIT_STREAM] == GOOD && found->states[WAIT_CALL] == GOOD;
    ctas_traced_wait wait = {.correlation = work->correlation,
                             .device = work->device,
                             .by_host = !ctas_text_is(found->name, "Stream Wait Event"),
                             .stream = work->stream,
                             .on_stream = has_event ? found->wait_stream : CTAS_UNKNOWN_STREAM,
                             .on_call = found->wait_call};
    if (has_stream && ctas_text_is(found->name, "Stream Sync")) {
        wait.on_stream = work->stream;
        wait.on_call = work->correlation;
    }
    const bool is_of_use = wait.by_host ? wait.on_stream != CTAS_UNKNOWN_STREAM : has_stream;
    if (is_of_use && found->states[CORRELATION] == GOOD)
        ctas_trace_add_wait(&reader->trace, reader->source, &wait);
}

static void add_event(trace_reader *reader, event *found) {
    if (found->states[STREAM] == ABSENT && found->states[TID] == GOOD) {
        found->work.stream = found->track;
        found->states[STREAM] = GOOD;
    }
    if (found->states[CORRELATION] != GOOD) found->work.correlation = 0;
    switch (found->kind) {
    case KERNEL: add_kernel(reader, found); break;
    case COPY: add_copy(reader, found); break;
    case CALL: add_call(reader, found); break;
    case SYNC: add_wait(reader, found); break;
    default: reader->unstated_launches += found->states[GRID] != ABSENT; break;
    }
}

static void read_events(trace_reader *reader) {
    ctas_json *json = reader->json;
    const event blank = {.work = ctas_trace_blank(json->token.place), .name = ""};
    event found = blank;
    ctas_strict_type(json, "traceEvents", CTAS_JSON_ARRAY);
    while (ctas_json_more(json) && ctas_strict_type(json, "a trace event", CTAS_JSON_OBJECT)) {
        /* `places` is large, and is read only where `states` says that it was set. */
        memcpy(&found, &blank, offsetof(event, places));
        found.work.place = json->token.place;
        while (found.kind != OTHER && ctas_json_more(json)) read_event_member(reader, &found);
        if (found.kind == OTHER)
            ctas_json_leave(json);
        else
            add_event(reader, &found);
    }
}

static uint32_t read_device_count(ctas_json *json, const char *key) {
    uint32_t count = 0;
    if (!take_count(json, &count)) ctas_strict_refuse(json, key, "a whole number");
    return count;
}

static void read_device(trace_reader *reader) {
    enum { ID, MAJOR, MINOR, SMS, WARP_SIZE, NUMBERS };
    /* Each as it is called now, and in early traces. */
    static const char *const KEYS[][2] = {{"id", "id"},
                                          {"computeMajor", "major"},
                                          {"computeMinor", "minor"},
                                          {"numSms", "multiProcessorCount"},
                                          {"warpSize", "warpSize"}};
    ctas_json *json = reader->json;
    const ctas_place place = json->token.place;
    const char *name = "";
    /* Older traces give no id, and list the devices in order. */
    uint32_t numbers[NUMBERS] = {[ID] = (uint32_t)reader->trace.devices.count};
    ctas_strict_type(json, "a device", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const bool is_name = is_key(json, "name");
        size_t which = 0;
        while (which < NUMBERS && !is_key(json, KEYS[which][0]) && !is_key(json, KEYS[which][1]))
            which++;
        ctas_json_next(json);
        if (which < NUMBERS) {
            numbers[which] = read_device_count(json, KEYS[which][0]);
        } else if (is_name && ctas_strict_type(json, "a device's name", CTAS_JSON_STRING)) {
            const ctas_interned *kept =
                ctas_source_name(reader->source, json->token.text, json->token.length);
            if (kept) name = kept->key;
        }
        ctas_json_skip(json);
    }
    const ctas_traced_device device = {.name = name,
                                       .place = place,
                                       .id = numbers[ID],
                                       .arch = numbers[MAJOR] * 10 + numbers[MINOR],
                                       .sms = numbers[SMS],
                                       .warp_size = numbers[WARP_SIZE]};
    ctas_trace_add_device(&reader->trace, reader->source, &device);
}

static bool is_device_list(const ctas_json *json) {
    return is_key(json, "deviceProperties") || is_key(json, "computeProperties");
}

static void read_top_member(trace_reader *reader) {
    ctas_json *json = reader->json;
    if (is_key(json, "traceEvents")) {
        ctas_json_next(json);
        read_events(reader);
    } else if (is_device_list(json)) {
        ctas_json_next(json);
        ctas_strict_type(json, "deviceProperties", CTAS_JSON_ARRAY);
        while (ctas_json_more(json)) read_device(reader);
    } else {
        ctas_json_skip_member(json);
    }
}

bool ctas_kineto_claims(const ctas_json *json) {
    return is_key(json, "schemaVersion") || is_key(json, "traceEvents") || is_device_list(json);
}

void ctas_kineto_read(ctas_source *source) {
    ctas_json *json = &source->json;
    trace_reader reader = {.source = source, .json = json};
    const bool is_bare = json->token.type == CTAS_JSON_ARRAY;
    if (is_bare) {
        read_events(&reader);
    } else {
        do read_top_member(&reader);
        while (ctas_json_more(json));
    }
    if (reader.trace.kernels == 0) {
        ctas_json_fail(json, json->token.place, "the trace has no kernels: %s",
                       is_bare ? "a bare list is read as profiler events, and a workload is "
                                 "{\"kernels\": [...]}"
                               : "record it with ProfilerActivity.CUDA among the activities");
    }
    if (reader.without_resources > 0) {
        ctas_source_note(source,
                         "%zu kernels lack their registers or shared memory; %d registers and no "
                         "shared memory are assumed in their place",
                         reader.without_resources, CTAS_DEFAULT_REGS);
    }
    if (reader.broken_copies > 0)
        ctas_source_note(source, "%zu copies or memsets lack a time or a stream, and are left out",
                         reader.broken_copies);
    if (reader.unstated_launches > 0)
        ctas_source_note(source, "%zu events have a grid but no \"cat\", and are left out",
                         reader.unstated_launches);
    ctas_trace_convert(&reader.trace, source);
    ctas_vector_free(&reader.name);
}
