/* Reads the replay format. */
#include "base/suggest.h"
#include "io/input.h"
#include "verify/ports.h"
#include "verify/script.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define BAD(...) ctas_fail(error, CTAS_BAD_INPUT, __VA_ARGS__)

typedef struct {
    verify_script *script;
    bool began, ended;
} reader;

/* Cuts the next word off the line. At its end, the word is empty. */
static char *next_word(char **line) {
    char *word = *line + strspn(*line, BLANKS);
    *line = word + strcspn(word, BLANKS);
    if (**line != '\0') *(*line)++ = '\0';
    return word;
}

/* Cuts the text at its first `mark`, and returns what follows, or NULL. */
static char *split(char *text, char mark) {
    char *rest = strchr(text, mark);
    if (rest != NULL) *rest++ = '\0';
    return rest;
}

static ctas_status read_number(const char *name, const char *text, uint32_t most, uint32_t *number,
                               ctas_error *error) {
    char *end = NULL;
    const bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    const unsigned long long value = strtoull(text, &end, hex ? 16 : 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || value > most)
        return BAD("%s is \"%.40s\", but must be a whole number from 0 to %" PRIu32, name, text,
                   most);
    *number = (uint32_t)value;
    return CTAS_OK;
}

static ctas_status read_address(char *text, ctas_size size, ctas_inputs *in, ctas_error *error) {
    const char *offset = split(text, '+');
    ctas_suggestion suggestion = {.word = text};
    for (uint32_t row = 0; row < SHADOW_ROWS; row++) {
        ctas_suggest_consider(&suggestion, ctas_shadow_name(row));
        if (strcmp(text, ctas_shadow_name(row)) != 0) continue;
        uint32_t index = 0;
        const ctas_status status =
            read_number("the index", offset != NULL ? offset : "0", UINT8_MAX, &index, error);
        in->reg_address = (uint16_t)(ctas_shadow_row(size, row).address + index);
        return status;
    }
    return BAD("unknown register \"%.40s\"%s", text, ctas_suggest_hint(&suggestion));
}

static ctas_status read_per_sm(const char *name, char *text, uint32_t sms, uint16_t *values,
                               ctas_error *error) {
    for (uint32_t sm = 0; text != NULL; sm++) {
        if (sm == sms) return BAD("%s has more values than the %" PRIu32 " SMs", name, sms);
        char *rest = split(text, ',');
        uint32_t value = 0;
        if (read_number(name, text, UINT16_MAX, &value, error) != CTAS_OK) return CTAS_BAD_INPUT;
        values[sm] = (uint16_t)value;
        text = rest;
    }
    return CTAS_OK;
}

static ctas_status read_port(char *name, ctas_size size, ctas_inputs *in, ctas_error *error) {
    char nothing[] = "";
    char *given = split(name, '=');
    char *text = given != NULL ? given : nothing;
    ctas_suggestion suggestion = {.word = name};
    for (unsigned port = 0; port < VERIFY_PORTS; port++) {
        const verify_port about = verify_input_port(port);
        if (strcmp(name, about.name) != 0) continue;
        if (port == VERIFY_PORT_reg_address && isalpha((unsigned char)text[0]))
            return read_address(text, size, in, error);
        uint32_t value = 1;
        if ((given != NULL || about.bits != 1) &&
            read_number(name, text, VERIFY_PORT_MASK(about.bits), &value, error) != CTAS_OK)
            return CTAS_BAD_INPUT;
        verify_set_input(in, port, value);
        return CTAS_OK;
    }
#define READ_PER_SM(port, bits)                                                                    \
    if (strcmp(name, #port) == 0) return read_per_sm(name, text, size.sms, in->port, error);
    CTAS_SM_INPUT_PORTS(READ_PER_SM)
#define CONSIDER(port, bits) ctas_suggest_consider(&suggestion, #port);
    CTAS_INPUT_PORTS(CONSIDER)
    CTAS_SM_INPUT_PORTS(CONSIDER)
    return BAD("unknown input \"%.40s\"%s", name, ctas_suggest_hint(&suggestion));
}

/* Cycles that no line names have no input. */
static ctas_status skip_to(verify_script *script, const char *text, ctas_error *error) {
    uint32_t cycle = 0;
    if (script->size.sms == 0) return BAD("a `size` line must come first");
    if (read_number("the cycle", text, VERIFY_LONGEST_SCRIPT, &cycle, error) != CTAS_OK)
        return CTAS_BAD_INPUT;
    if (cycle < script->steps.count)
        return BAD("cycles must rise, but %" PRIu32 " follows %zu", cycle, script->steps.count - 1);
    return verify_script_add(script, &(ctas_inputs){0}, cycle - script->steps.count, error);
}

static ctas_status read_cycles(verify_script *script, char *range, char *line, ctas_error *error) {
    const char *upper = split(range, '-');
    ctas_status status = skip_to(script, range, error);
    uint32_t last = (uint32_t)script->steps.count;
    if (status == CTAS_OK && upper != NULL)
        status = read_number("the cycle", upper, VERIFY_LONGEST_SCRIPT, &last, error);
    if (status == CTAS_OK && last < script->steps.count) return BAD("the range runs backwards");
    ctas_inputs in = {0};
    for (char *word; status == CTAS_OK && *(word = next_word(&line)) != '\0';)
        status = read_port(word, script->size, &in, error);
    if (status != CTAS_OK) return status;
    return verify_script_add(script, &in, last + 1 - script->steps.count, error);
}

static ctas_status read_choice(const char *key, const char *value, const char *no, const char *yes,
                               bool *choice, ctas_error *error) {
    *choice = strcmp(value, yes) == 0;
    if (*choice || strcmp(value, no) == 0) return CTAS_OK;
    return BAD("%s is \"%.40s\", but must be %s or %s", key, value, no, yes);
}

static ctas_status read_setting(reader *r, const char *key, const char *value, ctas_error *error) {
    verify_script *script = r->script;
    if (strcmp(key, "end") == 0) {
        r->ended = true;
        return skip_to(script, value, error);
    }
    if (strcmp(key, "size") == 0) {
        if (script->size.sms != 0) return BAD("the size is given twice");
        if (verify_parse_size(value, &script->size)) return CTAS_OK;
        return BAD("the size is \"%.40s\", but must be SMSxSLOTSxKERNELS, up to %dx%dx%d", value,
                   CTAS_MAX_SMS, CTAS_MAX_SLOTS, CTAS_MAX_KERNELS);
    }
    if (strcmp(key, "noise") == 0)
        return read_number(key, value, UINT32_MAX, &script->noise, error);
    if (strcmp(key, "check") == 0)
        return read_choice(key, value, "lockstep", "checker", &script->checker_only, error);
    if (strcmp(key, "design") == 0)
        return read_choice(key, value, "rtl", "dut", &script->named, error);
    return BAD("\"%.40s\" is no cycle, nor size, noise, check, design, failure or end", key);
}

static ctas_status read_line(reader *r, char *line, ctas_error *error) {
    split(line, '#');
    char *key = next_word(&line);
    if (*key == '\0') return CTAS_OK;
    if (r->ended) return BAD("there is more after `end`");
    if (!r->began) {
        r->began = true;
        if (strcmp(key, "ctas-replay") != 0)
            return BAD("not a replay file: it must begin with \"ctas-replay 1\"");
        const char *version = next_word(&line);
        if (strcmp(version, "1") == 0) return CTAS_OK;
        return BAD("the format's version is \"%.40s\", and this ctas reads only 1", version);
    }
    if (isdigit((unsigned char)*key)) return read_cycles(r->script, key, line, error);
    if (strcmp(key, "failure") == 0) {
        line += strspn(line, BLANKS);
        size_t length = strlen(line);
        while (length != 0 && isspace((unsigned char)line[length - 1])) line[--length] = '\0';
        snprintf(r->script->failure, sizeof r->script->failure, "%s", line);
        return CTAS_OK;
    }
    const ctas_status status = read_setting(r, key, next_word(&line), error);
    if (status != CTAS_OK || *next_word(&line) == '\0') return status;
    return BAD("%s takes one value", key);
}

/* The whole file, as a string. */
static ctas_status read_text(const char *path, ctas_vector *text, ctas_error *error) {
    ctas_input input;
    ctas_status status = ctas_input_open(&input, path, error);
    for (; status == CTAS_OK && input.size != 0; status = ctas_input_advance(&input, error)) {
        char *room = ctas_vector_grow(text, input.size + 1, 1);
        if (room == NULL || memchr(input.chunk, '\0', input.size) != NULL) {
            status = room == NULL ? ctas_fail(error, CTAS_FAILED, "%s: out of memory", path)
                                  : BAD("%s: not a replay file: it is not text", path);
            break;
        }
        memcpy(room, input.chunk, input.size);
        room[input.size] = '\0';
        text->count--;
    }
    ctas_input_close(&input);
    return status;
}

ctas_status verify_script_read(verify_script *script, const char *path, ctas_error *error) {
    *script = (verify_script){.noise = CTAS_RTL_USUAL_NOISE};
    reader r = {.script = script};
    ctas_vector text = {0};
    ctas_status status = read_text(path, &text, error);
    char *line = text.items;
    for (size_t number = 1; status == CTAS_OK && line != NULL; number++) {
        char *rest = split(line, '\n');
        ctas_error cause;
        status = read_line(&r, line, &cause);
        if (status != CTAS_OK) ctas_fail(error, status, "%s:%zu: %s", path, number, cause.message);
        line = rest;
    }
    if (status == CTAS_OK && !r.ended) status = BAD("%s: cut short: there is no `end` line", path);
    ctas_vector_free(&text);
    if (status != CTAS_OK) verify_script_free(script);
    return status;
}
