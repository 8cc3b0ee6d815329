/* Unrolls a BTOR2 model from a free state, and prints the CNF of "all these terms hold".
 *
 * usage: query MODEL NAMES TERM...
 *   CYCLE:OUTPUT        all its bits are 1        CYCLE:OUTPUT:BIT   that bit is 1
 *   CYCLE!OUTPUT        some bit is 0             CYCLE!OUTPUT:BIT   that bit is 0
 *   CYCLE=INPUT:VALUE   fixes an input; these come first
 * The file NAMES gets a line "CYCLE NAME LITERAL..." for each input, register and output in use.
 *
 * Yosys can make gates too, but takes a minute over what this does in a tenth of a second. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

enum { MOST_NODES = 1 << 19, MOST_CYCLES = 32, MOST_FIELDS = 7 };

typedef struct {
    const char *kind, *name; /* a constant's name is its digits */
    int width, low;
    int in[3]; /* of a register: its next value */
    literal **cycles;
} node;

typedef struct {
    gates *graph;
    int count;
    node nodes[MOST_NODES];
} model;

static _Noreturn void fail(const char *cause, const char *what) {
    fprintf(stderr, "query: %s: %s\n", cause, what);
    exit(2);
}

static int number(const char *text, int bound) {
    char *end = NULL;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < 0 || value >= bound) fail("a bad number", text);
    return (int)value;
}

static bool among(const char *kind, const char *list) {
    char padded[32];
    snprintf(padded, sizeof padded, " %s ", kind);
    return strstr(list, padded) != NULL;
}

static void read_node(model *design, const char *const field[MOST_FIELDS]) {
    design->count = number(field[0], MOST_NODES) + 1;
    node *made = &design->nodes[design->count - 1];
    *made = (node){.kind = field[1], .name = ""};
    if (among(made->kind, " sort ")) {
        if (!among(field[2], " bitvec ")) fail("an unknown sort", field[2]);
        made->width = number(field[3], MOST_NODES);
        return;
    }
    int second = number(field[2], design->count);
    made->width = design->nodes[second].width;
    if (among(made->kind, " output ")) {
        made->in[0] = second;
        made->name = field[3];
    } else if (among(made->kind, " input state const ")) {
        made->name = field[3];
    } else if (among(made->kind, " next ")) {
        design->nodes[number(field[3], design->count)].in[0] = number(field[4], design->count);
    } else if (among(made->kind, " init constraint bad ")) {
        fail("a model may assume and assert nothing", made->kind);
    } else {
        int operands = among(made->kind, " ite ") ? 3 : 2;
        if (among(made->kind, " not neg redor redand slice uext sext ")) operands = 1;
        for (int i = 0; i < operands; i++) made->in[i] = number(field[3 + i], design->count);
        if (among(made->kind, " slice ")) made->low = number(field[5], MOST_NODES);
    }
}

/* The nodes keep pointers into the lines. */
static void read_model(model *design, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) fail("cannot read", path);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0; line = NULL, size = 0) {
        const char *field[MOST_FIELDS];
        line[strcspn(line, ";")] = '\0';
        for (int i = 0; i < MOST_FIELDS; i++) {
            const char *text = strtok(i ? NULL : line, " \n");
            field[i] = text ? text : "";
        }
        if (*field[0]) read_node(design, field);
    }
    free(line);
    fclose(file);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logic, times the cycles
static word value_of(model *design, int id, int cycle) {
    node *at = &design->nodes[id];
    if (id == 0) return (word){0};
    if (!at->cycles) at->cycles = allocate(MOST_CYCLES, sizeof *at->cycles);
    word out = {at->width, at->cycles[cycle]};
    if (out.bits) return out;

    bool is_state = among(at->kind, " state ");
    if (among(at->kind, " output ") || (is_state && cycle > 0 && at->in[0])) {
        out = value_of(design, at->in[0], cycle - is_state);
        at->cycles[cycle] = out.bits;
        return out;
    }
    out.bits = at->cycles[cycle] = allocate((size_t)out.width, sizeof(literal));
    if (is_state || among(at->kind, " input ")) {
        for (int i = 0; i < out.width; i++) out.bits[i] = gates_free(design->graph);
    } else if (among(at->kind, " const ")) {
        for (int i = 0; i < out.width; i++)
            out.bits[i] = at->name[out.width - 1 - i] == '1' ? TRUE_LITERAL : FALSE_LITERAL;
    } else {
        word in[3];
        for (int i = 0; i < 3; i++) in[i] = value_of(design, at->in[i], cycle);
        if (!words_apply(design->graph, at->kind, in, at->low, out))
            fail("an unknown operator", at->kind);
    }
    return out;
}

static int find(const model *design, const char *kind, const char *name) {
    for (int id = 1; id < design->count; id++) {
        const node *at = &design->nodes[id];
        if (at->kind && strcmp(at->kind, kind) == 0 && strcmp(at->name, name) == 0) return id;
    }
    fail("no such port", name);
}

static void fix_input(model *design, int id, int cycle, int value) {
    const node *at = &design->nodes[id];
    if (at->cycles && at->cycles[cycle]) fail("fixed after its use", at->name);
    word input = value_of(design, id, cycle);
    for (int i = 0; i < input.width; i++, value /= 2)
        input.bits[i] = value % 2 ? TRUE_LITERAL : FALSE_LITERAL;
}

static literal term_of(model *design, char *term) {
    char *name = term + strcspn(term, ":!=");
    char sign = *name;
    if (!sign) fail("a bad term", term);
    *name++ = '\0';
    int cycle = number(term, MOST_CYCLES);
    char *detail = strchr(name, ':');
    if (detail) *detail++ = '\0';
    if (sign == '=') {
        fix_input(design, find(design, "input", name), cycle, number(detail ? detail : "", 256));
        return TRUE_LITERAL;
    }
    word output = value_of(design, find(design, "output", name), cycle);
    if (detail) output = (word){1, output.bits + number(detail, output.width)};
    literal all = TRUE_LITERAL;
    for (int i = 0; i < output.width; i++) all = both(design->graph, all, output.bits[i]);
    return sign == '!' ? -all : all;
}

static void write_names(const model *design, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) fail("cannot write", path);
    for (int cycle = 0; cycle < MOST_CYCLES; cycle++) {
        for (const node *at = design->nodes; at < design->nodes + design->count; at++) {
            if (!at->cycles || !at->cycles[cycle] || !*at->name || among(at->kind, " const "))
                continue;
            fprintf(file, "%d %s", cycle, at->name);
            for (int i = 0; i < at->width; i++)
                fprintf(file, " %d", gates_printed(design->graph, at->cycles[cycle][i]));
            fputc('\n', file);
        }
    }
    if (fclose(file) != 0) fail("cannot write", path);
}

int main(int argc, char **argv) {
    if (argc < 4) fail("usage", "query MODEL NAMES TERM...");
    model *design = allocate(1, sizeof *design);
    design->graph = gates_open();
    read_model(design, argv[1]);
    for (int i = 3; i < argc; i++) gates_require(design->graph, term_of(design, argv[i]));
    gates_print(design->graph);
    write_names(design, argv[2]);
    exit(fflush(stdout) == 0 ? 0 : 2); /* the graph lasts as long as the program */
}
