/* The names of the plan's points and bins. */
#include "verify/cover.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)SHADOW_ROWS <= (int)COVER_MOST_BINS, "each register has a bin");

verify_point verify_plan_point(unsigned point) {
    static const verify_point points[] = {
#define POINT(name, bins, meaning) {#name, bins, meaning},
#include "verify/plan.def"
    };
    return points[point];
}

static bool name_register(const char *which, unsigned row, char name[COVER_NAME_SIZE]) {
    if (row >= SHADOW_ROWS) return false;
    const shadow_access access =
        ctas_shadow_row((ctas_size){.sms = 1, .slots = 1, .kernels = 1}, row).access;
    snprintf(name, COVER_NAME_SIZE, "%s", ctas_shadow_name(row));
    if (strcmp(which, "writable") == 0) return access != SHADOW_READ;
    return strcmp(which, "any") != 0 || access == SHADOW_ANY;
}

/* The first list is the lowest digit of the bin's number. */
bool verify_plan_bin(unsigned point, unsigned bin, char name[COVER_NAME_SIZE]) {
    const char *list = verify_plan_point(point).bins;
    if (*list == '@') return name_register(list + 1, bin, name);
    for (size_t used = 0; *list != '\0'; list += *list == ' ') {
        const char *word = list;
        unsigned words = 1;
        for (; *list != '\0' && *list != ' '; list++) words += *list == '|';
        for (unsigned skip = bin % words; skip != 0; skip--) word = strchr(word, '|') + 1;
        used += (size_t)snprintf(name + used, COVER_NAME_SIZE - used, "%s%.*s",
                                 used != 0 ? "." : "", (int)strcspn(word, "| "), word);
        bin /= words;
    }
    return bin == 0;
}
