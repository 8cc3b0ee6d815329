#include "cli/what_if.h"

#include "base/decimal.h"
#include "cli/cli.h"
#include "io/entries.h"
#include "io/moves.h"
#include "view/brief.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    enum { BY_NAME, BY_POSITION, BY_STREAM } by;
    char *glob;
    uint64_t first, last; /* positions, or the stream twice */
    uint64_t value;       /* a negative one wraps around */
} rule;

static bool take_number(const char *text, uint64_t *value) {
    ctas_decimal number;
    const bool negative = text[0] == '-';
    if (text[negative] == '\0' ||
        strspn(text + negative, "0123456789") != strlen(text + negative) ||
        !ctas_decimal_parse(&number, text + negative) || !ctas_decimal_whole(&number, value))
        return false;
    if (negative && *value > (uint64_t)INT64_MAX + 1) return false;
    if (negative) *value = 0 - *value;
    return true;
}

static bool take_range(char *text, rule *into) {
    char *dash = strchr(text, '-');
    if (dash) *dash = '\0';
    return take_number(text, &into->first) && take_number(dash ? dash + 1 : text, &into->last) &&
           into->first <= into->last && (!dash || dash[1] != '-');
}

static ctas_status parse(const cli_change *change, rule *into, ctas_error *error) {
    static const char STREAM[] = "stream:";
    const char *equals = strrchr(change->text, '=');
    if (!equals || equals == change->text)
        return ctas_fail(error, CTAS_BAD_INPUT, "expected PATTERN=%s",
                         change->is_stream ? "ID" : "N");
    if (!take_number(equals + 1, &into->value) ||
        (!change->is_stream && into->value + ((uint64_t)INT32_MAX + 1) > UINT32_MAX))
        return ctas_fail(error, CTAS_BAD_INPUT, "\"%s\" is no whole number of %d bits", equals + 1,
                         change->is_stream ? 64 : 32);
    char *end = into->glob = calloc(2, (size_t)(equals - change->text) + 1);
    if (!end) return ctas_fail(error, CTAS_FAILED, "out of memory");
    /* Names hold brackets, so only * and ? are special. */
    for (const char *c = change->text; c < equals; c++) {
        if (*c == '[' || *c == '\\') *end++ = '\\';
        *end++ = *c;
    }
    if (into->glob[0] == '@') {
        into->by = BY_POSITION;
        if (!take_range(into->glob + 1, into))
            return ctas_fail(error, CTAS_BAD_INPUT, "a position is written @N or @FIRST-LAST");
    } else if (strncmp(into->glob, STREAM, strlen(STREAM)) == 0 &&
               take_number(into->glob + strlen(STREAM), &into->first)) {
        into->by = BY_STREAM;
    }
    return CTAS_OK;
}

static bool matches(const rule *it, size_t number, bool is_kernel, const ctas_kernel *entry) {
    if (it->by == BY_POSITION) return is_kernel && number >= it->first && number <= it->last;
    if (it->by == BY_STREAM) return entry->stream_id == it->first;
    char brief[VIEW_BRIEF_BYTES];
    return fnmatch(it->glob, entry->name, 0) == 0 ||
           fnmatch(it->glob, view_brief(entry->name, brief), 0) == 0;
}

static ctas_status apply(ctas_workload *workload, const rule *it, bool is_stream, bool *moved,
                         ctas_error *error) {
    const size_t kernels = ctas_workload_size(workload);
    const size_t count = kernels + (is_stream ? ctas_workload_copies(workload) : 0);
    if (it->by == BY_POSITION && it->last >= kernels)
        return ctas_fail(error, CTAS_BAD_INPUT, "the kernels are at positions 0 to %zu",
                         kernels - 1);
    bool found = false;
    for (size_t number = 0; number < count; number++) {
        ctas_kernel entry = ctas_entry_get(workload, number);
        if (!matches(it, number, number < kernels, &entry)) continue;
        found = true;
        *moved = *moved || (is_stream && entry.stream_id != it->value);
        if (is_stream)
            entry.stream_id = it->value;
        else
            entry.priority = (int32_t)(int64_t)it->value;
        ctas_entry_set(workload, number, &entry);
    }
    if (found) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "the pattern matches nothing%s; `ctas convert` lists names and streams",
                     it->by == BY_NAME && *it->glob != '*' ? " (for part of a name, write '*PART*')"
                                                           : "");
}

static bool was_told(const ctas_workload *workload) {
    const char *note = NULL;
    for (size_t i = 0; (note = ctas_workload_note(workload, i)) != NULL; i++)
        if (strstr(note, CTAS_MOVES_NOTE)) return true;
    return false;
}

ctas_status cli_what_if(ctas_workload *workload, const cli_change *changes, int count, bool told,
                        ctas_error *error) {
    bool moved = false;
    for (const cli_change *change = changes; change < changes + count; change++) {
        rule it = {0};
        ctas_status status = parse(change, &it, error);
        if (status == CTAS_OK) status = apply(workload, &it, change->is_stream, &moved, error);
        free(it.glob);
        if (status != CTAS_OK)
            return ctas_fail(error, status, "--%s %.200s: %s",
                             change->is_stream ? "stream" : "priority", change->text,
                             error->message);
    }
    if (!moved) return CTAS_OK;
    if (!told && !was_told(workload)) cli_say(CTAS_MOVES_NOTE);
    return ctas_moves_settle(workload, error);
}
