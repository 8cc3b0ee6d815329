/* What ctas_rtl_open expects of the shared library that holds the Verilated RTL. */
#ifndef CTAS_RTL_LIBRARY_H
#define CTAS_RTL_LIBRARY_H

#include <ctas/design.h>
#include <ctas/dispatcher.h>

/* Spells out the ports and registers, so that a library built for others is refused. Raise the
   leading number when ctas_dispatcher, ctas_rtl_library or the contract's rules change. */
#define CTAS_RTL_SPELL(...) " " #__VA_ARGS__
#define CTAS_RTL_ABI                                                                               \
    "3" CTAS_INPUT_PORTS(CTAS_RTL_SPELL) CTAS_SM_INPUT_PORTS(CTAS_RTL_SPELL)                       \
        CTAS_OUTPUT_PORTS(CTAS_RTL_SPELL) CTAS_REGISTERS(CTAS_RTL_SPELL)

typedef struct {
    const char *abi; /* CTAS_RTL_ABI as the library saw it; always first */

    /* In its reset state; NULL if memory ran out. State that reset leaves alone starts as zeros if
       `noise` is 0, as ones if it is 1, and otherwise as random bits with that seed. */
    ctas_dispatcher *(*open)(uint32_t noise);

    /* Optional. Writes every signal to an FST file until the dispatcher is closed. The coming cycle
       has the number `cycle`; cycle t begins at 10t ns and has its edge 5 ns later. */
    bool (*trace)(ctas_dispatcher *dispatcher, const char *path, uint64_t cycle);

    /* Optional. For a design that has only a part of the contract. */
    void (*describe)(const ctas_dispatcher *dispatcher, ctas_design *design);
} ctas_rtl_library;

/* The library's one export, a ctas_rtl_library. */
#define CTAS_RTL_SYMBOL "ctas_verilated"

#endif
