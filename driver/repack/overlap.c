#include "repack/plan.h"
void spread_for_speed(kernel *k, const nodes *excluded) {
    (void)k, (void)excluded;
}
#include "repack/rewrite.h"
void name_loads(rewrite *r) {
    (void)r;
}
