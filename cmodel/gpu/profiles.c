#include "gpu/profiles.h"

#include "base/vector.h"

#include <string.h>

#define FIGURE(name)                                                                               \
    { #name, offsetof(ctas_profile, name) }

static const struct {
    const char *name;
    size_t offset;
} figures[] = {FIGURE(latency_us), FIGURE(issue_us),     FIGURE(issue_wait_us), FIGURE(l1_us),
               FIGURE(l1_wait_us), FIGURE(l2_bytes),     FIGURE(dram_bytes),    FIGURE(trips),
               FIGURE(loaded_ns),  FIGURE(reread_bytes), FIGURE(reread_trips),  FIGURE(l1_set),
               FIGURE(l2_set),     FIGURE(cliff),        FIGURE(fit_error)};
_Static_assert(CTAS_COUNT_OF(figures) == CTAS_PROFILE_FIGURES, "it counts the rows");

const char *ctas_profile_figure_name(size_t index) {
    return figures[index].name;
}

double *ctas_profile_figure(ctas_profile *profile, size_t index) {
    return (double *)((char *)profile + figures[index].offset);
}

uint32_t ctas_profile_index(const ctas_gpu *gpu, const char *name) {
    uint32_t index = 0;
    while (index < gpu->profile_count && strcmp(gpu->profiles[index].name, name) != 0) index++;
    return index;
}
