/* One design, with all that judges it: the C model in lockstep, the checker and a watchdog.
   Everything here depends on the ports alone, so a verdict repeats with its inputs. */
#ifndef CTAS_VERIFY_BENCH_H
#define CTAS_VERIFY_BENCH_H

#include "check/checker_design.h"
#include "verify/cover.h"
#include "verify/design.h"

#include <ctas/checker.h>

/* Cycles without input within which a dispatcher must make an offer or fall quiet. It allows for
   one that looks at a single SM for a single kernel in each cycle. */
enum { VERIFY_PATIENCE = 10000 };

enum { VERIFY_MESSAGE_SIZE = 256 };

typedef struct {
    bool failed;
    bool mismatch;                     /* between the model and the RTL */
    uint64_t cycle;                    /* from 0; the outputs are those after its edge */
    char message[VERIFY_MESSAGE_SIZE]; /* "PORT: ..." or "RULE: ..." */
    char rule[VERIFY_MESSAGE_SIZE];    /* what the checker says of a mismatch, or nothing */
    bool has_model, has_outputs;
    ctas_outputs model, rtl;
} verify_verdict;

typedef struct {
    ctas_dispatcher *rtl;
    ctas_dispatcher *model; /* NULL without lockstep */
    ctas_checker *checker;
    verify_observer *observer; /* NULL, unless the caller gives the bench one */
    ctas_design has;
    ctas_shadow shadow;
    uint64_t cycle;  /* edges so far */
    uint32_t silent; /* cycles in a row with neither input nor offer */
    verify_verdict verdict;
} verify_bench;

/* A design that is wrong from its reset opens, with a verdict that has failed. */
ctas_status verify_bench_open(verify_bench *bench, const verify_design *design, uint32_t noise,
                              ctas_error *error);
void verify_bench_close(verify_bench *bench);

/* One edge. False, with the verdict filled in, if anything is wrong. */
bool verify_bench_clock(verify_bench *bench, const ctas_inputs *in);

/* Fails the verdict if a kernel is live. For the end of a run that has retired everything. */
void verify_bench_demand_drained(verify_bench *bench);

/* Whether two messages name the same port or rule. */
bool verify_same_kind(const char *message, const char *other);

#endif
