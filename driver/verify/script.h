/* A run's inputs, cycle by cycle: all that it takes to repeat the run without its generator. */
#ifndef CTAS_VERIFY_SCRIPT_H
#define CTAS_VERIFY_SCRIPT_H

#include "base/vector.h"
#include "verify/bench.h"

#include <stddef.h>

/* It bounds a script's memory, at about 1 GB. */
enum { VERIFY_LONGEST_SCRIPT = 12000000 };

/* ctas_inputs ends with the per-SM ports, which are large and mostly 0, so steps share them. */
typedef struct {
    unsigned char ports[offsetof(ctas_inputs, sample_busy)];
    uint32_t sample; /* from 1, among the script's; 0 for all zeros */
} verify_step;

typedef struct {
    ctas_size size;
    uint32_t noise;
    bool checker_only;
    bool named;                        /* the design was the user's own */
    char failure[VERIFY_MESSAGE_SIZE]; /* that the last cycle showed, or nothing */
    ctas_vector steps;                 /* of verify_step */
    ctas_vector samples;               /* of uint16_t: each is the per-SM ports, size.sms apiece */
} verify_script;

/* Without steps, and otherwise like `other`. */
verify_script verify_script_like(const verify_script *other);
void verify_script_free(verify_script *script);

/* Appends `count` cycles with these inputs. */
ctas_status verify_script_add(verify_script *script, const ctas_inputs *in, size_t count,
                              ctas_error *error);

/* Writes the per-SM ports only below size.sms. */
void verify_script_get(const verify_script *script, size_t cycle, ctas_inputs *in);

/* Zeroes the payload of each channel that is not valid. */
void verify_clear_garbage(ctas_inputs *in, ctas_size size);
void verify_clear_sample(ctas_inputs *in, size_t sms);

/* Plays the script until it ends or fails. A hook, if given, sees the bench before each cycle and
   after the last, when `in` is NULL. */
typedef void (*verify_hook)(void *user, verify_bench *bench, const ctas_inputs *in);
ctas_status verify_script_play(const verify_script *script, const verify_design *design,
                               verify_hook hook, void *user, verify_verdict *verdict,
                               ctas_error *error);

/* The replay format, which docs/verification.md describes. */
ctas_status verify_script_save(const verify_script *script, const char *path, ctas_error *error);
ctas_status verify_script_read(verify_script *script, const char *path, ctas_error *error);

#endif
