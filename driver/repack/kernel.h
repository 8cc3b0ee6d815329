/* The kernel as tokens and as a tree over them, and what the passes find out about it.

   repack.c runs the passes in this order. `simplify` rewrites the tokens and parses them again
   until the kernel holds every barrier itself. `plan` decides what runs once and what runs for each
   copy. `check_hazards` refuses what merging would break, and `emit` writes the result. A *copy* is
   one of the threads of the original that a thread of the result stands for. */
#ifndef CTAS_REPACK_KERNEL_H
#define CTAS_REPACK_KERNEL_H

#include "repack/source.h"

/* What code does. */
enum {
    BARRIER = 1 << 0,
    VOTE = 1 << 1,      /* a barrier that returns a value; comes with BARRIER */
    WARP = 1 << 2,      /* the lanes of a warp work together */
    LOCKSTEP = 1 << 3,  /* depends on which lanes happen to run together */
    GROUP = 1 << 4,     /* a cooperative group other than the block or a fixed tile */
    TILE = 1 << 5,      /* makes a tile, or asks for a position in it */
    QUERY = 1 << 6,     /* asks the thread_block for a size or an index */
    INDEX = 1 << 7,     /* reads a built-in variable that merging changes */
    THREAD_ID = 1 << 8, /* reads threadIdx */
    SHARED = 1 << 9,    /* names shared memory */
    ATOMIC = 1 << 10,
    VOLATILE = 1 << 11,
    LOOP = 1 << 12,
    LOAD = 1 << 13,       /* reads memory other than a local variable */
    EFFECT = 1 << 14,     /* changes such memory, or may */
    ASSEMBLY = 1 << 15,   /* inline PTX that is not known to be harmless */
    UNKNOWN = 1 << 16,    /* calls code that cannot be seen */
    INLINE = 1 << 17,     /* calls a helper that has to be repacked with the kernel */
    DESTRUCTOR = 1 << 18, /* has a type with a destructor, or whose copies may differ from it */
    CARVES = 1 << 19,     /* calls a function that only returns the dynamic shared memory */
    DIVIDES = 1 << 20,    /* may, and so must not run where the original would not */
    RECURSES = 1 << 21
};

/* How a value may differ. */
enum {
    BY_COPY = 1,   /* among the copies, or it is computed for each of them */
    BY_THREAD = 2, /* among a block's threads, since it comes from threadIdx */
    BY_LANE = 4,   /* within a warp */
    UNSURE = 8     /* perhaps among a block's threads: its source cannot be followed */
};

typedef struct node node;
typedef struct variable variable;
typedef LIST(node *) nodes;

/* The labels of a block are children of their own, before the statement that they label. The
   statements from a goto to its label are grouped in a block without braces: a *reach*. */
struct node {
    CXCursor cursor;
    enum CXCursorKind kind;
    int first, end; /* tokens; a statement includes its semicolon */
    node *parent;
    nodes children;
    node *init, *condition, *step, *body, *otherwise; /* of a branch or loop */
    const char *op;                                   /* of an operator; else empty */
    variable *variable;                               /* that it declares or names */
    node *origin; /* of a name: the one declaration or assignment whose value it has, if known */
    node *target; /* that a jump leaves or continues; the kernel's body for `return` */
    bool reach;
    unsigned facts, holds; /* its own; with those of all below it */

    /* From the plan. */
    bool spread; /* the copies go through it together, one inner statement at a time */
    bool masked; /* a spread node that some copies may skip or leave; a jump that only some take */
    bool each;   /* a step that has to run for each copy */
    bool once;   /* a step that runs once for all copies */
    bool early;  /* and may do so before the steps around it */
    bool fence;  /* a step that all copies reach before any runs it */
    unsigned varies; /* how the taking of a jump, or the value of an origin, may differ */
    node *region;    /* of a step in a loop over the copies: the first step in that loop */
};

typedef enum { READ, WRITE, ESCAPE, UNEVALUATED } access;

typedef struct {
    node *node; /* the name, or the nearest node around it */
    access access;
    node *writer; /* the assignment */
} use;

struct variable {
    const char *name;
    CXCursor cursor;
    int at;            /* the token of its name */
    node *declaration; /* NULL for a parameter */
    node *scope;
    LIST(use) uses;
    bool in_memory; /* static or shared: one for all threads */
    bool shared, dynamic, reference, written;
    bool escapes; /* its address gets out, so anything may read or change it */
    bool pinned;  /* the same, but it is const */

    /* From the plan. */
    unsigned varies;
    bool wide;       /* used outside the loop over the copies that declares it */
    bool recomputed; /* wide, but declared again in each loop that uses it */
    const char *new_name;
};

typedef struct {
    CXCursor cursor;
    unsigned facts;
} summary;

/* A helper whose shared variables were moved to the top of the kernel, and their names there. */
typedef struct {
    const char *key;
    words from, to;
} instance;

typedef struct {
    job *job;
    source *source;
    span span;           /* of the definition in the file */
    unsigned first, end; /* the same in bytes */
    tokens code;
    words made_names;
    words wishes; /* of `fresh_name`, once for each number that it has tried */
    LIST(instance) instances;

    /* These are of the last parse. */
    program program;
    CXCursor cursor;
    unsigned *offsets; /* of each token in the text that was parsed, and of the end */
    node *body;
    nodes nodes, jumps; /* in the order of the text */
    LIST(variable *) variables;
    variable **named; /* by each token, or NULL */
    LIST(summary) summaries;
    bool needs_warps;    /* the result is right only if its blockDim.x is whole warps */
    bool divides_shared; /* the output splits the dynamic shared memory among merged blocks */

} kernel;

/* kernel.c */
kernel *find_kernel(job *j, source *s);
void reparse(kernel *k);
/* The first error in the kernel when its tokens are `code`, or NULL. */
const char *compile_error(kernel *k, const tokens *code, place *at);
/* The #define and #undef lines of the kernel, which the rest of the file may need. */
const char *kernel_macros(const kernel *k);
bool is_in_kernel(const kernel *k, CXCursor cursor);
/* Of a declaration outside the kernel. */
span source_span(const kernel *k, CXCursor declaration);
/* `wish`, or that with a number, so that it is no word of the kernel's. */
const char *fresh_name(kernel *k, const char *wish);
int token_at(const kernel *k, unsigned offset);
place place_of_node(const kernel *k, const node *n);

/* tree.c */
void build_tree(kernel *k);
bool is_loop(const node *n);
bool is_label(const node *n);
bool inside(const node *n, const node *outer); /* or the same */
node *bare(node *n);                           /* without parentheses */
node *child(const node *n, int index);         /* NULL if there is none */
/* Is it directly in a block, or the body of a branch or loop? */
bool is_statement(const node *n);
node *statement_of(node *n);
bool in_lambda(const node *n);

/* facts.c */
void find_facts(kernel *k);
/* The call of a barrier that is the whole statement or its variable's initializer; else NULL. */
node *barrier_in(const kernel *k, node *statement);
/* The definitions that a call may reach. */
cursors callees_of(kernel *k, const node *call);
/* Refuses a declaration that did not parse, or that uses one. */
void check_parsed(kernel *k, const tokens *code, int first, int end);

/* assembly.c: is the `asm` statement in [first, end) plain arithmetic, loads and stores? */
bool harmless_assembly(const tokens *code, int first, int end);

/* variables.c */
void find_variables(kernel *k);
bool is_assignment(const node *n);                    /* or increment */
bool changes_variables(const node *n);                /* holds an assignment */
bool is_written_in(const variable *v, const node *n); /* other than in the first part of a `for` */
bool is_array(const node *n);
bool is_group(job *j, CXCursor cursor); /* a thread_block, or a tile of one */
node *initializer_of(const kernel *k, const variable *v);

/* types.c */

/* The type of an expression's value, without const; NULL if a template hides it. */
const char *type_name(kernel *k, node *expression);
/* The same, of what it points at. */
const char *pointee_name(kernel *k, node *expression);
const char *unqualified_name(job *j, CXType type);
/* Where the declarator around the name at `at` ends, and its initializer begins. */
int declarator_end(const tokens *code, int at);
/* Appends the type before a name at `end`, without what would forbid assigning to it. */
void put_assignable_type(job *j, tokens *out, const tokens *code, int first, int end);
/* A parameter as a variable's declaration, with a pointer for an array. `*at` follows its name. */
tokens as_variable(job *j, const tokens *code, int first, int end, int *at);

void simplify(kernel *k);
void plan(kernel *k);
void check_hazards(kernel *k);
tokens emit(kernel *k);

#endif
