/* Slices: equally urgent kernels take turns. The fields are named as in docs/contract.md. */
#ifndef CTAS_CORE_TURNS_H
#define CTAS_CORE_TURNS_H

#include "core/kernels.h"

enum { MAX_BYPASSES = 255 };

typedef struct {
    uint32_t holder;      /* whose turn it is; this id need not be live */
    uint32_t turn_used;   /* CTAs that the holder has placed in this turn */
    ctas_kernelset tried; /* refused since the latest event */
    uint32_t bypasses;    /* turns that the head has lost since its last whole one */
} ctas_turns;

/* The first urgent kernel from the holder on that has not been tried, or NO_KERNEL. */
static inline uint32_t turns_wanted(const ctas_turns *turns, ctas_kernelset urgent) {
    ctas_kernelset open = urgent & ~turns->tried;
    if (open == 0) return NO_KERNEL;
    ctas_kernelset onward = open & -kernel_bit(turns->holder);
    return kernelset_first(onward != 0 ? onward : open);
}

/* The length of the kernel's turn so far, counting the CTA that is being placed. */
static inline uint32_t turns_used(const ctas_turns *turns, uint32_t kernel) {
    return 1 + (kernel == turns->holder ? turns->turn_used : 0);
}

/* The kernel placed a CTA. `ids` is NumKernels. */
static inline void turns_placed(ctas_turns *turns, uint32_t kernel, uint32_t head, bool ends,
                                uint32_t ids) {
    if (kernel == head) {
        if (ends) turns->bypasses = 0;
    } else if ((turns->tried & kernel_bit(head)) != 0 && turns->bypasses < MAX_BYPASSES) {
        turns->bypasses++;
    }
    uint32_t successor = kernel + 1 == ids ? 0 : kernel + 1;
    turns->turn_used = ends ? 0 : turns_used(turns, kernel);
    turns->holder = ends ? successor : kernel;
}

/* The kernel found no SM. True if it gives way to the next; a starved head does not. */
static inline bool turns_refused(ctas_turns *turns, uint32_t kernel, uint32_t head,
                                 uint32_t bypass_limit) {
    if (kernel == head && turns->bypasses >= bypass_limit) return false;
    turns->tried |= kernel_bit(kernel);
    return true;
}

#endif
