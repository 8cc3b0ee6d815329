/* A design for `ctas verify --dut` that simulates many mutants at once, one in each bit of a word.

   Lane 0 has no mutant, and its outputs are the ones that lockstep checks. The stimulus depends on
   nothing but the outputs, so each other lane gets the very run that it would get alone, up to the
   first cycle in which its outputs differ. There lockstep would fail, and this prints
   "killed MUTANT CYCLE".

   CTAS_NETLIST names an ASCII AIGER file with symbols, and CTAS_MUTANTS lists up to 63 numbers. */
#include "base/scramble.h"
#include "check/rtl_library.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LANES = 64, MUTANT_BITS = 12, MOST_BITS = 16 * RTL_SMS > 32 ? 16 * RTL_SMS : 32 };

typedef uint64_t lanes;
typedef uint32_t literal; /* twice a node's number, plus one if it is inverted; node 0 is false */

/* The literals of each port's bits. */
#define WIRES(port, bits) literal port[MOST_BITS];
typedef struct {
    CTAS_INPUT_PORTS(WIRES)
    CTAS_SM_INPUT_PORTS(WIRES)
    CTAS_OUTPUT_PORTS(WIRES)
    WIRES(mutant, MUTANT_BITS)
} wiring;

/* Nodes are numbered: false, the inputs, the latches, and then the gates in a valid order. */
typedef struct {
    ctas_dispatcher base;
    uint32_t inputs, latches, outputs, gates;
    literal *next, *output, (*gate)[2];
    lanes *value; /* by literal */
    lanes *state;
    wiring wires;
    uint32_t mutants[LANES];
    lanes alive;
    uint64_t cycle;
} netlist;

static void need(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "lanes: %s\n", what);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    need(memory != NULL, "out of memory");
    return memory;
}

/* ---- Reading the netlist ---- */

/* The numbers on the next line, after any word. */
static void read_numbers(FILE *file, uint32_t *numbers, int count) {
    char line[256];
    need(fgets(line, sizeof line, file) != NULL, "the netlist is cut short");
    char *rest = line + strspn(line, "ag");
    for (int i = 0; i < count; i++) numbers[i] = (uint32_t)strtoul(rest, &rest, 10);
}

static literal *wires_named(wiring *wires, const char *name) {
#define INPUT(port, bits)                                                                          \
    if (strcmp(name, #port "_i") == 0) return wires->port;
#define OUTPUT(port, bits)                                                                         \
    if (strcmp(name, #port "_o") == 0) return wires->port;
    CTAS_INPUT_PORTS(INPUT)
    CTAS_SM_INPUT_PORTS(INPUT)
    CTAS_OUTPUT_PORTS(OUTPUT)
    INPUT(mutant, MUTANT_BITS)
    return NULL;
}

/* Lines such as "i7 reg_data_i[3]" and "o2 quiet_o". */
static void read_symbols(netlist *n, FILE *file) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0 && line[0] != 'c') {
        char *name = NULL;
        const uint32_t index = (uint32_t)strtoul(line + 1, &name, 10);
        name++;
        char *end = name + strcspn(name, "[\n");
        const unsigned long bit = *end == '[' ? strtoul(end + 1, NULL, 10) : 0;
        *end = '\0';
        literal *wires = line[0] != 'l' ? wires_named(&n->wires, name) : NULL;
        if (wires == NULL) continue;
        need(bit < MOST_BITS && index < (line[0] == 'i' ? n->inputs : n->outputs), "a bad symbol");
        wires[bit] = line[0] == 'i' ? 2 * (index + 1) : n->output[index];
    }
    free(line);
}

static void read_netlist(netlist *n, const char *path) {
    FILE *file = path != NULL ? fopen(path, "r") : NULL;
    need(file != NULL, "cannot open $CTAS_NETLIST");
    uint32_t row[5];
    read_numbers(file, row, 5);
    n->inputs = row[1], n->latches = row[2], n->outputs = row[3], n->gates = row[4];
    n->value = allocate(2 * ((size_t)row[0] + 1), sizeof *n->value);
    n->state = allocate(n->latches, sizeof *n->state);
    n->next = allocate(n->latches, sizeof *n->next);
    n->output = allocate(n->outputs, sizeof *n->output);
    n->gate = allocate(n->gates, sizeof *n->gate);
    for (uint32_t i = 0; i < n->inputs; i++) read_numbers(file, row, 1);
    for (uint32_t i = 0; i < n->latches; i++) {
        read_numbers(file, row, 2);
        n->next[i] = row[1];
    }
    for (uint32_t i = 0; i < n->outputs; i++) read_numbers(file, &n->output[i], 1);
    for (uint32_t i = 0; i < n->gates; i++) {
        read_numbers(file, row, 3);
        need(row[0] == 2 * (1 + n->inputs + n->latches + i) && row[1] < row[0] && row[2] < row[0],
             "the gates are out of order");
        memcpy(n->gate[i], row + 1, sizeof n->gate[i]);
    }
    read_symbols(n, file);
    fclose(file);
}

/* ---- Simulation ---- */

static void set(netlist *n, literal wire, lanes value) {
    n->value[wire] = value;
    n->value[wire + 1] = ~value;
}

static lanes everywhere(uint64_t bit) {
    return -(bit & 1);
}

static void drive(netlist *n, const literal *wires, uint32_t bits, uint32_t value) {
    for (uint32_t bit = 0; bit < bits; bit++) set(n, wires[bit], everywhere(value >> bit));
}

/* Every output comes from a latch, but a mutant on the way to its port adds gates. */
static lanes output_value(const netlist *n, literal wire) {
    const uint32_t first_gate = 1 + n->inputs + n->latches;
    if (wire / 2 < first_gate) return n->value[wire];
    const literal *gate = n->gate[wire / 2 - first_gate];
    return (output_value(n, gate[0]) & output_value(n, gate[1])) ^ everywhere(wire);
}

/* Returns lane 0's value, and adds the lanes that differ from it. */
static uint32_t sample(const netlist *n, const literal *wires, uint32_t bits, lanes *differ) {
    uint32_t value = 0;
    for (uint32_t bit = 0; bit < bits; bit++) {
        const lanes all = output_value(n, wires[bit]);
        value |= (uint32_t)(all & 1) << bit;
        *differ |= all ^ everywhere(all);
    }
    return value;
}

static void load_latches(netlist *n) {
    for (uint32_t i = 0; i < n->latches; i++) set(n, 2 * (1 + n->inputs + i), n->state[i]);
}

static void step_latches(netlist *n) {
    lanes *value = n->value, *result = value + 2 * (size_t)(1 + n->inputs + n->latches);
    for (uint32_t i = 0; i < n->gates; i++) {
        const lanes both = value[n->gate[i][0]] & value[n->gate[i][1]];
        *result++ = both;
        *result++ = ~both;
    }
    for (uint32_t i = 0; i < n->latches; i++) n->state[i] = value[n->next[i]];
    load_latches(n);
}

static ctas_status clock_lanes(ctas_dispatcher *self, const ctas_inputs *in, ctas_error *error) {
    (void)error;
    netlist *n = (netlist *)self;
#define DRIVE(port, bits) drive(n, n->wires.port, bits, in->port);
#define DRIVE_SM(port, bits) drive(n, n->wires.port + (bits)*sm, bits, in->port[sm]);
    CTAS_INPUT_PORTS(DRIVE)
    for (size_t sm = 0; sm < RTL_SMS; sm++) {
        CTAS_SM_INPUT_PORTS(DRIVE_SM)
    }
    step_latches(n);

    lanes differ = 0;
#define SAMPLE(port, bits)                                                                         \
    self->out.port = sample(n, n->wires.port, bits, &differ) & UINT32_MAX >> (32 - (bits));
    CTAS_OUTPUT_PORTS(SAMPLE)
    for (lanes killed = differ & n->alive; killed != 0; killed &= killed - 1)
        dprintf(STDOUT_FILENO, "killed %" PRIu32 " %" PRIu64 "\n",
                n->mutants[__builtin_ctzll(killed)], n->cycle);
    n->alive &= ~differ;
    n->cycle++;
    return CTAS_OK;
}

static void close_lanes(ctas_dispatcher *self) {
    netlist *n = (netlist *)self;
    free(n->next), free(n->output), free(n->gate), free(n->value), free(n->state), free(n);
}

static void choose_mutants(netlist *n, char *list) {
    for (int lane = 1; list != NULL; lane++) {
        const uint32_t mutant = (uint32_t)strtoul(list, &list, 10);
        if (mutant == 0) break;
        need(lane < LANES, "too many mutants at once");
        n->mutants[lane] = mutant;
        n->alive |= (lanes)1 << lane;
    }
    for (int bit = 0; bit < MUTANT_BITS; bit++) {
        lanes ones = 0;
        for (int lane = 0; lane < LANES; lane++)
            ones |= (lanes)(n->mutants[lane] >> bit & 1) << lane;
        set(n, n->wires.mutant[bit], ones);
    }
}

static ctas_dispatcher *open_lanes(uint32_t noise) {
    netlist *n = allocate(0, sizeof *n);
    n->base =
        (ctas_dispatcher){.size = {.sms = RTL_SMS, .slots = RTL_SLOTS, .kernels = RTL_KERNELS},
                          .clock = clock_lanes,
                          .close = close_lanes};
    read_netlist(n, getenv("CTAS_NETLIST"));
    choose_mutants(n, getenv("CTAS_MUTANTS"));
    set(n, 0, 0);
    for (uint32_t i = 0; i < n->latches; i++)
        n->state[i] = everywhere(noise < 2 ? noise : ctas_hash((uint64_t)noise << 32 | i));
    load_latches(n);
    clock_lanes(&n->base, &(ctas_inputs){.reset = true}, NULL);
    return &n->base;
}

const ctas_rtl_library ctas_verilated = {.abi = CTAS_RTL_ABI, .open = open_lanes};
