#include "cli/print.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void write_out(void *file, const char *text, size_t size) {
    fwrite(text, 1, size, file);
}

ctas_status cli_json_begin(yajl_gen *json, ctas_error *error) {
    *json = yajl_gen_alloc(NULL);
    if (*json == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    yajl_gen_config(*json, yajl_gen_print_callback, write_out, stdout);
    yajl_gen_config(*json, yajl_gen_beautify, 1);
    yajl_gen_config(*json, yajl_gen_indent_string, " ");
    yajl_gen_map_open(*json);
    return CTAS_OK;
}

void cli_json_end(yajl_gen json) {
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}

static void string(yajl_gen json, const char *text) {
    if (text != NULL) yajl_gen_string(json, (const unsigned char *)text, strlen(text));
}

void cli_json_text(yajl_gen json, const char *key, const char *text) {
    string(json, key);
    string(json, text);
}

void cli_json_whole(yajl_gen json, const char *key, uint64_t number) {
    string(json, key);
    yajl_gen_integer(json, (long long)number);
}

void cli_json_real(yajl_gen json, const char *key, double number) {
    string(json, key);
    if (!isfinite(number)) {
        yajl_gen_null(json);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", round(number * 1e6) / 1e6 + 0.0);
    yajl_gen_number(json, text, strlen(text));
}

void cli_json_object(yajl_gen json, const char *key) {
    string(json, key);
    yajl_gen_map_open(json);
}

void cli_json_array(yajl_gen json, const char *key) {
    string(json, key);
    yajl_gen_array_open(json);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

int cli_name_width(const char *name) {
    int width = 0;
    for (; *name != '\0'; name++) width += !continues_character(*name);
    return width;
}

void cli_print_name(const char *name, int width) {
    const bool cut = cli_name_width(name) > width;
    int shown = 0;
    for (; *name != '\0' && shown < (cut ? width - 3 : width); shown++) {
        const unsigned char *bytes = (const unsigned char *)name;
        size_t size = 1;
        while (continues_character(name[size])) size++;
        const bool control =
            bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
        fwrite(control ? "?" : name, 1, control ? 1 : size, stdout);
        name += size;
    }
    printf("%-*s", width - shown, cut ? "..." : "");
}

void cli_print_quoted(const char *word, FILE *file) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:";
    const char *quote = word[strspn(word, plain)] != '\0' ? "'" : "";
    fputs(quote, file);
    for (const char *c = word; *c != '\0'; c++) {
        if (*c == '\'') fputs("'\\'", file);
        fputc(*c, file);
    }
    fputs(quote, file);
}
