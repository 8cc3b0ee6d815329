/* The design under test: a shared library, and how it is to be judged. */
#ifndef CTAS_VERIFY_DESIGN_H
#define CTAS_VERIFY_DESIGN_H

#include "check/rtl.h"

#include <limits.h>

typedef struct {
    const ctas_rtl_library *library;
    ctas_size size;
    ctas_design has;
    bool checker_only; /* its latency is its own, so there is no lockstep */
    bool named;        /* by the user; otherwise it is one of the builds of rtl/ */
    char path[PATH_MAX];
} verify_design;

ctas_status verify_design_load(verify_design *design, const char *path, bool checker_only,
                               ctas_error *error);

typedef struct {
    char text[48];
} verify_size_name;

/* SMSxSLOTSxKERNELS, and then xOMIT unless that is 0. */
verify_size_name verify_name_size(ctas_size size);
bool verify_parse_size(const char *text, ctas_size *size); /* false if it is out of range, too */

static inline bool verify_same_size(ctas_size a, ctas_size b) {
    return a.sms == b.sms && a.slots == b.slots && a.kernels == b.kernels && a.omit == b.omit;
}

#endif
