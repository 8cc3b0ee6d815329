#include "calibrate/manifest.h"

#include "base/vector.h"
#include "io/strict.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static void read_text(ctas_json *json, const char *what, char *text, size_t size) {
    if (ctas_strict_type(json, what, CTAS_JSON_STRING))
        snprintf(text, size, "%s", json->token.text);
}

static void require_all(ctas_json *json, const ctas_members *members, ctas_place place) {
    for (size_t i = 0; i < members->count; i++)
        if (!ctas_strict_has(members, i))
            ctas_json_fail(json, place, "\"%s\" is missing", members->names[i]);
}

static void read_device(ctas_json *json, manifest *read) {
    enum { NAME, ARCH, SMS };
    static const char *const keys[] = {[NAME] = "name", [ARCH] = "arch", [SMS] = "sms"};
    ctas_members members = {keys, CTAS_COUNT_OF(keys), 0};
    const ctas_place place = json->token.place;
    ctas_strict_type(json, "device", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const size_t key = ctas_strict_member(json, &members);
        if (key == NAME) read_text(json, "name", read->device, sizeof read->device);
        if (key == ARCH) read->arch = (uint32_t)ctas_strict_whole(json, "arch", 1, 999);
        if (key == SMS) read->sms = (uint32_t)ctas_strict_whole(json, "sms", 1, UINT32_MAX);
    }
    require_all(json, &members, place);
}

static void verify(ctas_json *json, ctas_place place, const char *path, uint64_t bytes,
                   uint64_t crc) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        ctas_json_fail(json, place, "the capture is incomplete: %s: %s", path, strerror(errno));
        return;
    }
    uint64_t found_bytes = 0;
    uLong found_crc = 0;
    unsigned char buffer[4096];
    for (size_t size; found_bytes <= bytes && (size = fread(buffer, 1, sizeof buffer, file)) > 0;
         found_bytes += size)
        found_crc = crc32_z(found_crc, buffer, size);
    fclose(file);
    if (found_bytes != bytes || found_crc != crc)
        ctas_json_fail(json, place, "%s is %s, or from another capture or GPU: its %s differs",
                       path, found_bytes < bytes ? "truncated" : "changed",
                       found_bytes != bytes ? "size" : "checksum");
}

static void read_file(ctas_json *json, const char *folder) {
    enum { NAME, BYTES, CRC };
    static const char *const keys[] = {[NAME] = "name", [BYTES] = "bytes", [CRC] = "crc32"};
    ctas_members members = {keys, CTAS_COUNT_OF(keys), 0};
    const ctas_place place = json->token.place;
    char name[NAME_MAX] = "", path[PATH_MAX];
    uint64_t bytes = 0, crc = 0;
    ctas_strict_type(json, "a file", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const size_t key = ctas_strict_member(json, &members);
        if (key == NAME) read_text(json, "name", name, sizeof name);
        if (key == BYTES) bytes = ctas_strict_whole(json, "bytes", 0, UINT32_MAX);
        if (key == CRC) crc = ctas_strict_whole(json, "crc32", 0, UINT32_MAX);
    }
    require_all(json, &members, place);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    verify(json, place, path, bytes, crc);
}

static void read_top(ctas_json *json, manifest *read, const char *folder) {
    enum { VERSION, KIND, DEVICE, DRIVER, FILES };
    static const char *const keys[] = {[VERSION] = "version",
                                       [KIND] = "kind",
                                       [DEVICE] = "device",
                                       [DRIVER] = "driver",
                                       [FILES] = "files"};
    ctas_members members = {keys, CTAS_COUNT_OF(keys), 0};
    const ctas_place place = json->token.place;
    ctas_strict_type(json, "the manifest", CTAS_JSON_OBJECT);
    while (ctas_json_more(json)) {
        const size_t key = ctas_strict_member(json, &members);
        if (key == VERSION) ctas_strict_version(json);
        if (key == KIND) read_text(json, "kind", read->kind, sizeof read->kind);
        if (key == DEVICE) read_device(json, read);
        if (key == DRIVER) ctas_json_skip(json);
        if (key != FILES || !ctas_strict_type(json, "files", CTAS_JSON_ARRAY)) continue;
        while (ctas_json_more(json)) read_file(json, folder);
    }
    require_all(json, &members, place);
}

ctas_status manifest_read(manifest *read, const char *folder, ctas_error *error) {
    *read = (manifest){0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/manifest.json", folder);
    ctas_input input;
    ctas_status status = ctas_input_open(&input, path, error);
    if (status == CTAS_OK) {
        ctas_json json;
        ctas_json_open(&json, &input, error);
        read_top(&json, read, folder);
        status = ctas_json_close(&json);
    } else {
        ctas_fail(error, status, "%s; a finished `ctas gpu capture` writes it", error->message);
    }
    ctas_input_close(&input);
    return status;
}
