/* Reports functional coverage. */
#include "cli/verify.h"

#include <inttypes.h>

void cli_cover_csv(const void *what, FILE *file) {
    const verify_coverage *coverage = what;
    char name[COVER_NAME_SIZE];
    fputs("point,bin,hits\n", file);
    for (unsigned point = 0; point < COVER_POINTS; point++)
        for (unsigned bin = 0; bin < COVER_MOST_BINS; bin++)
            if (verify_plan_bin(point, bin, name))
                fprintf(file, "%s,%s,%" PRIu64 "\n", verify_plan_point(point).name, name,
                        coverage->hits[point][bin]);
}

void cli_cover_holes(const verify_coverage *coverage) {
    enum { MOST_LISTED = 4 };
    unsigned bins = 0, hit = 0;
    putchar('\n');
    for (unsigned point = 0; point < COVER_POINTS; point++) {
        const verify_point about = verify_plan_point(point);
        unsigned holes = 0;
        char name[COVER_NAME_SIZE];
        for (unsigned bin = 0; bin < COVER_MOST_BINS; bin++) {
            if (!verify_plan_bin(point, bin, name)) continue;
            bins++;
            hit += coverage->hits[point][bin] != 0;
            if (coverage->hits[point][bin] != 0) continue;
            if (++holes == 1) printf("%s (%s) lacks:", about.name, about.meaning);
            if (holes <= MOST_LISTED) printf(" %s", name);
        }
        if (holes > MOST_LISTED) printf(" and %u more", holes - MOST_LISTED);
        if (holes != 0) putchar('\n');
    }
    printf("%u of %u bins were hit, in %d cover points\n", hit, bins, COVER_POINTS);
}
