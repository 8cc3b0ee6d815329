/* A graph of one-bit gates that shares equal gates, folds constants, and prints itself as CNF. */
#ifndef CTAS_TB_FORMAL_GATES_H
#define CTAS_TB_FORMAL_GATES_H

#include <stdbool.h>
#include <stddef.h>

/* A gate's number, negated for its complement. */
typedef int literal;
enum { TRUE_LITERAL = 1, FALSE_LITERAL = -1 };

typedef struct gates gates;

/* Zeroed memory. The program ends if there is none. */
void *allocate(size_t count, size_t size);

gates *gates_open(void);
literal gates_free(gates *graph);
/* The only kind of gate: `yes` if `select`, else `no`. */
literal gates_choose(gates *graph, literal select, literal yes, literal no);

/* Adds to the problem that `bit` is true. Later gates are simplified by what that plainly implies.
 */
void gates_require(gates *graph, literal bit);

/* Prints the problem in DIMACS. Only the gates that it depends on appear. */
void gates_print(gates *graph);
/* After gates_print: the DIMACS literal, or 0 if it does not appear. */
int gates_printed(const gates *graph, literal bit);

#endif
