/* Clusters: runs of CTAs that go to different SMs of one group, with nothing in between. */
#ifndef CTAS_CORE_CLUSTERS_H
#define CTAS_CORE_CLUSTERS_H

#include "core/registers.h"
#include "core/smset.h"

typedef struct {
    uint32_t missing; /* CTAs that the part-placed cluster lacks; 0 if there is none */
    ctas_smset sms;   /* where they may go: the contract's `cluster_sms` */
    ctas_smset spare; /* of no use to the tried kernels; see backfilling() */
    ctas_smset group[CTAS_MAX_GROUPS]; /* the members of each, from SM_GROUP */
} ctas_clusters;

/* To be called when an SM_GROUP has changed. */
void ctas_clusters_regroup(ctas_clusters *clusters, const ctas_registers *registers);

/* `set`, less every group of which it holds fewer than `size` SMs. */
ctas_smset ctas_clusters_whole(const ctas_clusters *clusters, const ctas_registers *registers,
                               ctas_smset set, uint32_t size);

/* A CTA went to `sm`, one of `candidates`. If it begins a cluster, that will have `size` CTAs. */
void ctas_clusters_placed(ctas_clusters *clusters, const ctas_registers *registers,
                          const ctas_smset *candidates, uint32_t sm, uint32_t size);

#endif
