/* A writer locks the file, copies its other entries and renames the copy over it. So a reader needs
   no lock. */
#include "plan/memory.h"

#include "io/strict.h"
#include "plan/model.h"
#include "scratch/save.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>

enum { KEY, TEXT, PLAIN_US, MEASURED_US, FIELDS };
static const char *const field_names[FIELDS] = {"key", "plan", "plain_us", "measured_us"};

static const double most_us = 1e12;

typedef struct {
    const char *key, *text;
    double plain_us, measured_us;
} entry;

typedef void (*entry_fn)(void *user, const entry *it);

static void read_entry(ctas_json *json, entry_fn take, void *user) {
    const ctas_place place = json->token.place;
    ctas_members members = {field_names, FIELDS, 0};
    char *texts[FIELDS] = {0};
    double times[FIELDS] = {0};
    ctas_strict_type(json, "an entry", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const size_t field = ctas_strict_member(json, &members);
        if (field == PLAIN_US || field == MEASURED_US) {
            times[field] = ctas_strict_real(json, field_names[field], 0, most_us);
        } else if (field < FIELDS && ctas_strict_type(json, field_names[field], CTAS_JSON_STRING)) {
            free(texts[field]);
            texts[field] = ctas_json_need(json, strdup(json->token.text));
        }
    }
    for (size_t field = 0; field < FIELDS; field++)
        if (!ctas_strict_has(&members, field))
            ctas_json_fail(json, place, "the entry needs \"%s\"", field_names[field]);
    if (json->status == CTAS_OK && texts[KEY] != NULL && texts[TEXT] != NULL)
        take(user, &(entry){texts[KEY], texts[TEXT], times[PLAIN_US], times[MEASURED_US]});
    free(texts[KEY]);
    free(texts[TEXT]);
}

static void read_document(ctas_json *json, entry_fn take, void *user) {
    enum { VERSION, PLANS, MEMBERS };
    static const char *const names[MEMBERS] = {"version", "plans"};
    ctas_members members = {names, MEMBERS, 0};
    const ctas_place start = json->token.place;
    ctas_strict_type(json, "a file of plans", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const size_t member = ctas_strict_member(json, &members);
        if (member == VERSION) ctas_strict_version(json);
        if (member != PLANS || !ctas_strict_type(json, "plans", CTAS_JSON_ARRAY)) continue;
        while (ctas_json_more(json)) read_entry(json, take, user);
    }
    if (!ctas_strict_has(&members, VERSION) || !ctas_strict_has(&members, PLANS))
        ctas_json_fail(json, start, "a file of plans needs \"version\" and \"plans\"");
}

static ctas_status read_entries(const char *path, entry_fn take, void *user, ctas_error *error) {
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno == ENOENT) return CTAS_OK;
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, strerror(errno));
    }
    if (!S_ISREG(file.st_mode))
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: plans need an ordinary file", path);
    if (file.st_size == 0) return CTAS_OK;
    ctas_input input;
    ctas_status status = ctas_input_open(&input, path, error);
    if (status == CTAS_OK) {
        ctas_json json;
        ctas_json_open(&json, &input, error);
        read_document(&json, take, user);
        status = ctas_json_close(&json);
    }
    ctas_input_close(&input);
    return status;
}

typedef struct {
    const char *key;
    char *text;
    size_t size, length;
    double plain_us, measured_us;
} search;

static void take_if_sought(void *user, const entry *it) {
    search *sought = user;
    if (strcmp(it->key, sought->key) != 0) return;
    sought->length = strlen(it->text);
    snprintf(sought->text, sought->size, "%s", it->text);
    sought->plain_us = it->plain_us;
    sought->measured_us = it->measured_us;
}

ctas_status plan_memory_find(const char *path, const char *key, char *text, size_t size,
                             double *plain_us, double *measured_us, ctas_error *error) {
    search sought = {.key = key, .text = text, .size = size};
    ctas_status status = read_entries(path, take_if_sought, &sought, error);
    if (status == CTAS_OK && sought.length >= size)
        status =
            ctas_fail(error, CTAS_BAD_INPUT, "%s: the plan for \"%.200s\" is too long", path, key);
    const bool found = status == CTAS_OK && sought.length > 0;
    if (!found && size > 0) text[0] = '\0';
    *plain_us = found ? sought.plain_us : 0;
    *measured_us = found ? sought.measured_us : 0;
    return status;
}

typedef struct {
    yajl_gen json;
    const char *replaced; /* key */
    bool failed;
} copy;

static void put_text(copy *out, const char *text) {
    for (const char *at = text; *at != '\0'; at++) out->failed |= (unsigned char)*at < ' ';
    out->failed |=
        yajl_gen_string(out->json, (const unsigned char *)text, strlen(text)) != yajl_gen_status_ok;
}

/* Not by %f, since the program's locale may have a decimal comma. */
static void put_time(copy *out, int field, double us) {
    const uint64_t ns = us > 0 ? (uint64_t)round(fmin(us, most_us) * 1000) : 0;
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64 ".%03" PRIu64, ns / 1000, ns % 1000);
    put_text(out, field_names[field]);
    yajl_gen_number(out->json, digits, strlen(digits));
}

static void put_entry(copy *out, const entry *it) {
    yajl_gen_map_open(out->json);
    put_text(out, field_names[KEY]);
    put_text(out, it->key);
    put_text(out, field_names[TEXT]);
    put_text(out, it->text);
    put_time(out, PLAIN_US, it->plain_us);
    put_time(out, MEASURED_US, it->measured_us);
    yajl_gen_map_close(out->json);
}

static void put_unless_replaced(void *user, const entry *it) {
    copy *out = user;
    if (strcmp(it->key, out->replaced) != 0) put_entry(out, it);
}

/* Whoever held the lock before may have renamed another file over the one that was waited for. */
static ctas_status lock(const char *path, int *descriptor, ctas_error *error) {
    for (;;) {
        *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
        struct stat held, named;
        const bool locked = *descriptor >= 0 && flock(*descriptor, LOCK_EX) == 0 &&
                            fstat(*descriptor, &held) == 0 && stat(path, &named) == 0;
        if (locked && held.st_dev == named.st_dev && held.st_ino == named.st_ino) return CTAS_OK;
        const int cause = errno;
        if (*descriptor >= 0) close(*descriptor);
        if (!locked && cause != EINTR)
            return ctas_fail(error, CTAS_FAILED, "%s: cannot write: %s", path, strerror(cause));
    }
}

static ctas_status rewrite(const char *path, copy *out, ctas_error *error) {
    int descriptor = -1;
    ctas_status status = lock(path, &descriptor, error);
    if (status != CTAS_OK) return status;
    status = read_entries(path, put_unless_replaced, out, error);
    yajl_gen_array_close(out->json);
    yajl_gen_map_close(out->json);
    const unsigned char *bytes = NULL;
    size_t size = 0;
    yajl_gen_get_buf(out->json, &bytes, &size);
    if (status == CTAS_OK && out->failed)
        status = ctas_fail(error, CTAS_BAD_INPUT, "%s: it holds text that is not UTF-8", path);
    if (status == CTAS_OK) status = ctas_file_save(path, bytes, size, error);
    close(descriptor);
    return status;
}

ctas_status plan_memory_keep(const char *path, const char *key, const char *text, double plain_us,
                             double measured_us, ctas_error *error) {
    copy out = {yajl_gen_alloc(NULL), key, false};
    if (out.json == NULL) return plan_no_memory(error);
    yajl_gen_config(out.json, yajl_gen_beautify, 1);
    yajl_gen_config(out.json, yajl_gen_validate_utf8, 1);
    yajl_gen_map_open(out.json);
    put_text(&out, "version");
    yajl_gen_integer(out.json, 1);
    put_text(&out, "plans");
    yajl_gen_array_open(out.json);
    put_entry(&out, &(entry){key, text, plain_us, measured_us});
    const ctas_status status =
        out.failed ? ctas_fail(error, CTAS_BAD_INPUT,
                               "%s: a key or plan must be UTF-8 without control characters", path)
                   : rewrite(path, &out, error);
    yajl_gen_free(out.json);
    return status;
}
