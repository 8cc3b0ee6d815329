#include "core/clusters.h"

#include <string.h>

void ctas_clusters_regroup(ctas_clusters *clusters, const ctas_registers *registers) {
    memset(clusters->group, 0, sizeof clusters->group);
    for (uint32_t sm = 0; sm < registers->at[CTAS_REG_BUILD_SMS]; sm++) {
        smset_put(&clusters->group[registers->at[CTAS_REG_SM_GROUP + sm]], sm, true);
    }
}

static ctas_smset group_of(const ctas_clusters *clusters, const ctas_registers *registers,
                           uint32_t sm) {
    return clusters->group[registers->at[CTAS_REG_SM_GROUP + sm]];
}

ctas_smset ctas_clusters_whole(const ctas_clusters *clusters, const ctas_registers *registers,
                               ctas_smset set, uint32_t size) {
    ctas_smset rest = set;
    while (!smset_empty(rest)) {
        ctas_smset members = smset_and(rest, group_of(clusters, registers, smset_first(&rest)));
        if (!smset_has_at_least(members, size)) set = smset_without(set, members);
        rest = smset_without(rest, members);
    }
    return set;
}

void ctas_clusters_placed(ctas_clusters *clusters, const ctas_registers *registers,
                          const ctas_smset *candidates, uint32_t sm, uint32_t size) {
    if (clusters->missing == 0) {
        clusters->missing = size;
        clusters->sms = smset_and(*candidates, group_of(clusters, registers, sm));
    }
    clusters->missing--;
    smset_put(&clusters->sms, sm, false);
}
