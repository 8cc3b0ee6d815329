/* Prints one view of contract.def: `generate c|package|ports|dpi|docs`, and no behaviour. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    unsigned bits;
    bool output, per_sm;
    const char *meaning;
} port;

typedef struct {
    const char *name, *address, *index, *access, *least, *most, *reset, *meaning;
} reg;

typedef struct {
    const char *family, *name; /* a constant has no family */
    unsigned value;
    const char *meaning;
} code;

typedef struct {
    const char *name;
    unsigned mask;
    const char *meaning;
} feature;

/* One row of contract.def, of which exactly one part has a name. */
typedef struct {
    port port;
    reg reg;
    code code;
    feature feature;
} row;

#define CONSTANT(name, value, meaning) {.code = {NULL, #name, value, meaning}},
#define CODE(family, name, value, meaning) {.code = {#family, #name, value, meaning}},
#define FEATURE(name, bit, meaning) {.feature = {#name, 1U << (bit), meaning}},
#define INPUT(name, bits, meaning) {.port = {#name, bits, false, false, meaning}},
#define SM_INPUT(name, bits, meaning) {.port = {#name, bits, false, true, meaning}},
#define OUTPUT(name, bits, meaning) {.port = {#name, bits, true, false, meaning}},
#define REGISTER(name, address, index, access, least, most, reset, meaning)                        \
    {.reg = {#name, #address, #index, #access, #least, #most, #reset, meaning}},
static const row rows[] = {
#include "contract/contract.def"
};

#define EACH(part, it)                                                                             \
    for (const row *at = rows; at < rows + sizeof rows / sizeof *rows; at++)                       \
        for (const part *(it) = &at->part; (it) != NULL && (it)->name != NULL; (it) = NULL)

static const char banner[] = "Written by `make contract` from cmodel/contract/contract.def.";

static const char *c_type(const port *p) {
    if (p->bits == 1) return "bool";
    return p->bits <= 8 ? "uint8_t" : p->bits <= 16 ? "uint16_t" : "uint32_t";
}

static unsigned all_features(void) {
    unsigned all = 0;
    EACH(feature, f) all |= f->mask;
    return all;
}

static void print_c_struct(bool output, const char *name) {
    puts("typedef struct {");
    EACH(port, p) {
        if (p->output != output) continue;
        printf("    %s %s%s; /* %s */\n", c_type(p), p->name, p->per_sm ? "[CTAS_MAX_SMS]" : "",
               p->meaning);
    }
    printf("} %s;\n\n", name);
}

static void print_c_list(const char *name, bool output, bool per_sm) {
    printf("#define %s(X)", name);
    EACH(port, p) {
        if (p->output == output && p->per_sm == per_sm)
            printf(" \\\n    X(%s, %u)", p->name, p->bits);
    }
    puts("\n");
}

static void print_c_word(const char *word) {
    printf(isdigit((unsigned char)word[0]) ? ", %su" : ", %s", word);
}

static void print_c(void) {
    printf("/* %s\n   The dispatcher's ports and registers; docs/contract.md has the rules. */\n"
           "/* clang-format off */\n#ifndef CTAS_PORTS_H\n#define CTAS_PORTS_H\n\n"
           "#include <stdbool.h>\n#include <stdint.h>\n\nenum {\n",
           banner);
    EACH(code, c) {
        printf("    CTAS_%s%s%s = %u, /* %s */\n", c->family ? c->family : "", c->family ? "_" : "",
               c->name, c->value, c->meaning);
    }
    puts("};\n\nenum {");
    EACH(reg, r) printf("    CTAS_REG_%s = %s, /* %s */\n", r->name, r->address, r->meaning);
    puts("};\n\nenum {");
    EACH(feature, f) printf("    CTAS_HAS_%s = 0x%04x,\n", f->name, f->mask);
    printf("    CTAS_HAS_ALL = 0x%04x,\n", all_features());
    puts("};\n\n/* Every value must fit its port's width. */");
    print_c_struct(false, "ctas_inputs");
    print_c_struct(true, "ctas_outputs");
    puts("/* X(name, bits) for each port. */");
    print_c_list("CTAS_INPUT_PORTS", false, false);
    print_c_list("CTAS_SM_INPUT_PORTS", false, true);
    print_c_list("CTAS_OUTPUT_PORTS", true, false);
    printf("/* X(name, index, access, least, most, reset) for each register. Its user gives a "
           "meaning to\n   ONE, SM, KERNEL; READ, IDLE, ANY; and SMS, SLOTS, KERNELS, OMIT, "
           "INDEX. */\n#define CTAS_REGISTERS(X)");
    EACH(reg, r) {
        printf(" \\\n    X(%s, %s, %s", r->name, r->index, r->access);
        print_c_word(r->least);
        print_c_word(r->most);
        print_c_word(r->reset);
        putchar(')');
    }
    puts("\n\n#endif");
}

/* A bound or reset value, unless it depends on the build. */
static void print_sv_number(const reg *r, const char *suffix, const char *word) {
    if (isdigit((unsigned char)word[0]))
        printf("  localparam logic [31:0] REG_%s_%s = 32'd%s;\n", r->name, suffix, word);
}

static void print_package(void) {
    printf("// %s\n// verilator lint_off UNUSEDPARAM\npackage ctas_pkg;\n", banner);
    EACH(code, c) {
        if (c->family == NULL)
            printf("  localparam int %s = %u;  // %s\n", c->name, c->value, c->meaning);
        else
            printf("  localparam logic [2:0] %s_%s = 3'd%u;  // %s\n", c->family, c->name, c->value,
                   c->meaning);
    }
    EACH(reg, r) {
        printf("\n  localparam logic [11:0] REG_%s = 12'h%s;  // %s\n", r->name, r->address + 2,
               r->meaning);
        if (strcmp(r->access, "READ") == 0) continue;
        print_sv_number(r, "LEAST", r->least);
        print_sv_number(r, "MOST", r->most);
        print_sv_number(r, "RESET", r->reset);
    }
    puts("endpackage\n// verilator lint_on UNUSEDPARAM");
}

static void print_ports(void) {
    printf("// %s\n// The port list of ctas_dispatcher. SM 0 is in the lowest bits of a per-SM "
           "port.\n    input  logic clk_i",
           banner);
    EACH(port, p) {
        printf(",\n    // %s\n    %s logic ", p->meaning, p->output ? "output" : "input ");
        if (p->per_sm)
            printf("[NumSms*%u-1:0] ", p->bits);
        else if (p->bits > 1)
            printf("[%u:0] ", p->bits - 1);
        printf("%s_%c", p->name, p->output ? 'o' : 'i');
    }
    putchar('\n');
}

static void print_dpi_struct(bool output, const char *name) {
    puts("\ntypedef struct packed {");
    EACH(port, p) {
        if (p->output != output) continue;
        printf("  logic %s", p->per_sm ? "[MAX_SMS-1:0]" : "");
        if (p->bits > 1) printf("[%u:0] ", p->bits - 1);
        printf("%s;\n", p->name);
    }
    printf("} %s;\n", name);
}

static void print_dpi(void) {
    printf("// %s\n// The part of ctas_dpi_pkg that docs/ports.md describes.\n", banner);
    EACH(code, c) {
        if (c->family == NULL) printf("localparam int %s = %u;\n", c->name, c->value);
    }
    EACH(feature, f) printf("localparam bit [31:0] HAS_%s = 'h%04x;\n", f->name, f->mask);
    printf("localparam bit [31:0] HAS_ALL = 'h%04x;\n", all_features());
    print_dpi_struct(false, "inputs_t");
    print_dpi_struct(true, "outputs_t");
}

static void print_docs(void) {
    printf("<!-- %s -->\n# Ports and registers\n\n[The cycle contract](contract.md) has the rules. "
           "In RTL a port's name ends in `_i` or `_o`.\n\n## Ports\n\n"
           "| port | direction | bits | meaning |\n|---|---|---|---|\n",
           banner);
    EACH(port, p) {
        printf("| `%s` | %s | %u%s | %s |\n", p->name, p->output ? "out" : "in", p->bits,
               p->per_sm ? " per SM" : "", p->meaning);
    }
    puts("\n## Registers\n\nIDLE registers can be written only while no kernel is live. SMS, "
         "SLOTS, KERNELS and OMIT are\nthe build's parameters.\n\n"
         "| register | address | access | range | reset | meaning |\n|---|---|---|---|---|---|");
    EACH(reg, r) {
        const bool indexed = strcmp(r->index, "ONE") != 0;
        printf("| `%s` | %s%s%s | %s | ", r->name, r->address, indexed ? " + " : "",
               indexed ? r->index : "", r->access);
        if (strcmp(r->access, "READ") != 0) printf("%s to %s", r->least, r->most);
        printf(" | %s | %s |\n", r->reset, r->meaning);
    }
    puts("\n## Constants and codes\n\n| family | name | value | meaning |\n|---|---|---|---|");
    EACH(code, c) {
        printf("| %s | `%s` | %u | %s |\n", c->family ? c->family : "", c->name, c->value,
               c->meaning);
    }
    puts(
        "\n## Features\n\nWhat [your own dispatcher](own-dispatcher.md) may say that it has. In C, "
        "a name begins with `CTAS_`.\n\n| feature | meaning |\n|---|---|");
    EACH(feature, f) printf("| `HAS_%s` | %s |\n", f->name, f->meaning);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(void);
    } views[] = {{"c", print_c},
                 {"package", print_package},
                 {"ports", print_ports},
                 {"dpi", print_dpi},
                 {"docs", print_docs}};
    for (size_t i = 0; argc == 2 && i < sizeof views / sizeof *views; i++) {
        if (strcmp(argv[1], views[i].name) != 0) continue;
        views[i].print();
        return fflush(stdout) != 0;
    }
    fputs("usage: generate c|package|ports|dpi|docs\n", stderr);
    return 2;
}
