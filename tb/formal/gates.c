#include "gates.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_GATES = 1 << 23, BUCKETS = 1 << 19 };

typedef struct {
    literal select, yes, no; /* all 0 in a free bit */
    int chained;             /* the next gate in its bucket */
    literal same;            /* an earlier one that the problem requires it to equal, or 0 */
    int variable;
} gate;

struct gates {
    int count;
    literal goal;
    int buckets[BUCKETS];
    gate all[MOST_GATES]; /* a gate comes after its inputs */
};

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (memory) return memory;
    fputs("query: out of memory\n", stderr);
    exit(2);
}

gates *gates_open(void) {
    gates *graph = allocate(1, sizeof *graph);
    graph->count = graph->goal = TRUE_LITERAL;
    return graph;
}

literal gates_free(gates *graph) {
    if (++graph->count < MOST_GATES) return graph->count;
    fputs("query: too many gates\n", stderr);
    exit(2);
}

static literal shared_gate(gates *graph, literal select, literal yes, literal no) {
    unsigned hash = ((unsigned)select * 7919U + (unsigned)yes) * 104729U + (unsigned)no;
    int *bucket = &graph->buckets[hash % BUCKETS];
    for (int i = *bucket; i; i = graph->all[i].chained) {
        const gate *known = &graph->all[i];
        if (known->select == select && known->yes == yes && known->no == no) return i;
    }
    literal made = gates_free(graph);
    graph->all[made] = (gate){select, yes, no, *bucket, 0, 0};
    *bucket = made;
    return made;
}

static literal conjunction(gates *graph, literal a, literal b) {
    if (a == FALSE_LITERAL || b == FALSE_LITERAL) return FALSE_LITERAL;
    if (a == TRUE_LITERAL || b == TRUE_LITERAL) return a == TRUE_LITERAL ? b : a;
    return shared_gate(graph, a < b ? a : b, a < b ? b : a, FALSE_LITERAL);
}

/* Of two different gates. */
static literal difference(gates *graph, literal a, literal b) {
    int low = abs(a) < abs(b) ? abs(a) : abs(b);
    int high = abs(a) + abs(b) - low;
    literal made = shared_gate(graph, low, -high, high);
    return (a < 0) == (b < 0) ? made : -made;
}

static literal simplest(const gates *graph, literal bit) {
    while (graph->all[abs(bit)].same) bit = bit < 0 ? -graph->all[-bit].same : graph->all[bit].same;
    return bit;
}

static void equate(gates *graph, literal a, literal b) {
    a = simplest(graph, a);
    b = simplest(graph, b);
    if (abs(a) > abs(b)) graph->all[abs(a)].same = a < 0 ? -b : b;
    if (abs(b) > abs(a)) graph->all[abs(b)].same = b < 0 ? -a : a;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of conjunctions
static void learn(gates *graph, literal bit) {
    if (abs(simplest(graph, bit)) == TRUE_LITERAL) return;
    const gate *one = &graph->all[abs(bit)];
    equate(graph, bit, TRUE_LITERAL);
    if (one->no == FALSE_LITERAL && bit > 0) {
        learn(graph, one->select);
        learn(graph, one->yes);
    } else if (one->select && one->yes == -one->no) {
        equate(graph, one->select, bit > 0 ? one->yes : one->no);
    }
}

void gates_require(gates *graph, literal bit) {
    graph->goal = shared_gate(graph, graph->goal, bit, FALSE_LITERAL);
    learn(graph, bit);
}

literal gates_choose(gates *graph, literal select, literal yes, literal no) {
    select = simplest(graph, select);
    yes = simplest(graph, yes);
    no = simplest(graph, no);
    if (abs(select) == TRUE_LITERAL) return select > 0 ? yes : no;
    if (abs(yes) == abs(select)) yes = yes == select ? TRUE_LITERAL : FALSE_LITERAL;
    if (abs(no) == abs(select)) no = no == select ? FALSE_LITERAL : TRUE_LITERAL;
    if (yes == no) return yes;
    if (no == FALSE_LITERAL) return conjunction(graph, select, yes);
    if (no == TRUE_LITERAL) return -conjunction(graph, select, -yes);
    if (yes == FALSE_LITERAL) return conjunction(graph, -select, no);
    if (yes == TRUE_LITERAL) return -conjunction(graph, -select, -no);
    if (yes == -no) return difference(graph, select, no);
    return select > 0 ? shared_gate(graph, select, yes, no) : shared_gate(graph, -select, no, yes);
}

int gates_printed(const gates *graph, literal bit) {
    int variable = graph->all[abs(bit)].variable;
    return bit < 0 ? -variable : variable;
}

static void print_gate(const gates *graph, const gate *one) {
    int out = one->variable;
    int select = gates_printed(graph, one->select);
    int yes = gates_printed(graph, one->yes);
    int no = gates_printed(graph, one->no);
    printf("%d %d %d 0\n", -select, -yes, out);
    if (one->no == FALSE_LITERAL) {
        printf("%d %d 0\n%d %d 0\n", select, -out, yes, -out);
        return;
    }
    printf("%d %d %d 0\n", -select, yes, -out);
    printf("%d %d %d 0\n%d %d %d 0\n", select, -no, out, select, no, -out);
}

void gates_print(gates *graph) {
    literal goal = graph->goal;
    gate *all = graph->all;
    int clauses = 2;
    all[TRUE_LITERAL].variable = all[abs(goal)].variable = 1;
    for (int i = graph->count; i > 0; i--) {
        if (!all[i].variable || !all[i].select) continue;
        all[abs(all[i].select)].variable = 1;
        all[abs(all[i].yes)].variable = all[abs(all[i].no)].variable = 1;
        clauses += all[i].no == FALSE_LITERAL ? 3 : 4;
    }
    int variables = 0;
    for (int i = 1; i <= graph->count; i++)
        if (all[i].variable) all[i].variable = ++variables;

    printf("p cnf %d %d\n%d 0\n%d 0\n", variables, clauses, TRUE_LITERAL,
           gates_printed(graph, goal));
    for (int i = 1; i <= graph->count; i++)
        if (all[i].variable && all[i].select) print_gate(graph, &all[i]);
}
