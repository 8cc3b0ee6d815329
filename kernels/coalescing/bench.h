/* Between `ctas gpu bench coalescing` and libctas_coalescing.so, which holds its kernels. */
#ifndef CTAS_COALESCING_BENCH_H
#define CTAS_COALESCING_BENCH_H

#include <ctas/coalesce.h>

enum { COALESCING_BENCH_VERSION = 1, COALESCING_SAMPLES = 9 };

/* The ways to run a problem. The first are the values of ctas_coalesce_method, of which "separate"
   is plain CUDA and "best" is the planner's choice. */
enum {
    WAY_GRAPH_CHAIN = CTAS_BEST_METHOD + 1,
    WAY_GRAPH_BRANCHES,
    WAY_COPIES_FOR_EACH, /* separate launches, each with its own copy in and out */
    WAY_COUNT
};

static inline const char *coalescing_way_name(int way) {
    static const char *const others[] = {"planned", "graph-chain", "graph-branches",
                                         "copies-for-each"};
    return way < CTAS_BEST_METHOD ? ctas_coalesce_method_name((ctas_coalesce_method)way)
                                  : others[way - CTAS_BEST_METHOD];
}

typedef struct {
    bool ran; /* and gave the outputs of separate launches */
    double us[COALESCING_SAMPLES];
    double predicted_us; /* without transfers; 0 for a way that is not the planner's */
    uint32_t turns;
} coalescing_way;

typedef struct {
    const char *problem;
    uint32_t items; /* of each kernel's input */
    bool transfers; /* timed from inputs on the host to results on the host */
    ctas_coalesce_method chosen;
    coalescing_way ways[WAY_COUNT];
} coalescing_row;

/* The library exports one, named `ctas_coalescing_bench`. */
typedef struct {
    uint32_t version;
    uint32_t rows;
    ctas_status (*measure)(uint32_t index, coalescing_row *row, ctas_error *error);
} coalescing_bench;

#endif
