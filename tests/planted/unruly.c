/* The design in $UNRULY_DESIGN, made to misbehave as $UNRULY says, in ways that RTL cannot. */
#include "check/rtl_library.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    ctas_dispatcher base;
    ctas_dispatcher *inner;
    const char *how;
    uint64_t cycle;
    bool hung;
} unruly;

static bool is(const unruly *u, const char *how) {
    return strcmp(u->how, how) == 0;
}

static ctas_status clock_unruly(ctas_dispatcher *self, const ctas_inputs *in, ctas_error *error) {
    unruly *u = (unruly *)self;
    const bool now = u->cycle++ == 100;
    if (now && is(u, "crashes")) raise(SIGKILL);
    if (now && is(u, "exits")) exit(0);
    if (now && is(u, "chatters")) puts("hello");

    /* It forgets a launch, and is busy for ever after. */
    ctas_inputs seen = *in;
    u->hung =
        !in->reset && (u->hung || (is(u, "hangs") && in->launch_valid && u->inner->out.quiet));
    seen.launch_valid &= !u->hung;
    const ctas_status status = u->inner->clock(u->inner, &seen, error);
    self->out = u->inner->out;
    self->out.quiet &= !u->hung;

    if (is(u, "reads_garbage") && !in->reset && !in->retire_valid && in->retire_sm == 77)
        self->out.why ^= 1;
    if (now && is(u, "varies")) self->out.reg_result ^= (uint32_t)getpid() << 1 | 1;
    return status;
}

static void close_unruly(ctas_dispatcher *self) {
    ((unruly *)self)->inner->close(((unruly *)self)->inner);
    free(self);
}

static ctas_dispatcher *open_unruly(uint32_t noise) {
    void *handle = dlopen(getenv("UNRULY_DESIGN"), RTLD_NOW);
    const ctas_rtl_library *library = handle != NULL ? dlsym(handle, CTAS_RTL_SYMBOL) : NULL;
    const char *how = getenv("UNRULY");
    unruly *u = library != NULL && how != NULL ? malloc(sizeof *u) : NULL;
    if (u == NULL) return NULL;
    ctas_dispatcher *inner = library->open(noise);
    *u = (unruly){.base = *inner, .inner = inner, .how = how};
    u->base.clock = clock_unruly;
    u->base.close = close_unruly;
    return &u->base;
}

const ctas_rtl_library ctas_verilated = {.abi = CTAS_RTL_ABI, .open = open_unruly};
