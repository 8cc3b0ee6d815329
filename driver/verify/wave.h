/* FST waves of the end of a script. Cycle t begins at 10t ns, and has its edge 5 ns later. */
#ifndef CTAS_VERIFY_WAVE_H
#define CTAS_VERIFY_WAVE_H

#include "verify/script.h"

/* A wave shows this many cycles before the verdict's, and a few more without input after it. */
enum { VERIFY_WAVE_CYCLES = 1000 };

/* The inputs, and the outputs of both sides. `writer` is the path of libctas_wave.so. */
ctas_status verify_wave_ports(const verify_script *script, const verify_design *design,
                              const char *writer, const char *path, ctas_error *error);

/* Every signal of a design whose library can trace. It must reach the same verdict. */
ctas_status verify_wave_inside(const verify_script *script, const verify_design *traced,
                               const verify_verdict *verdict, const char *path, ctas_error *error);

#endif
