/* Checks what a kernel's CTAs decided on the GPU against the C policies. It needs no GPU. */
#ifndef CTAS_RUNTIME_AUDIT_H
#define CTAS_RUNTIME_AUDIT_H

#include <ctas/launch.h>

typedef struct audited {
    const char *name;
    uint32_t blocks;
    ctas_launch how;       /* its first launch */
    uint32_t raised_limit; /* of its helpers, or 0 */
    const ctas_launch_log *log;
    const ctas_block_record *records; /* by block */
    const struct audited *partner;    /* in a mix */
} audited;

/* CTAS_FAILED, naming the block and the rule, unless every block ran once, the reference model
   issues each to its SM under the same limit and credits, the mix held on every SM, and the
   throttle's verdicts follow from its samples. */
ctas_status audit_kernel(const audited *kernel, uint32_t sms, ctas_error *error);

#endif
