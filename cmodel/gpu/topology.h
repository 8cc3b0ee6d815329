/* Which SMs form a group, and their tie order. Groups and ranks are both numbered without gaps. */
#ifndef CTAS_GPU_TOPOLOGY_H
#define CTAS_GPU_TOPOLOGY_H

#include <ctas/gpu.h>

/* A guess for `gpu->sms` SMs: neighbouring pairs dealt to the groups in turn. */
void ctas_topology_deal(ctas_gpu *gpu, uint32_t groups);

/* The 132 SMs of an H100 or H200, as measured. */
void ctas_topology_hopper(ctas_gpu *gpu);

/* Changes `gpu->sms` as ctas_gpu_set describes. New groups are as large as the largest there. */
void ctas_topology_resize(ctas_gpu *gpu, uint32_t sms);

/* Numbers each SM's GPC from 0, and returns how many there are. A GPU reports a few pairs of SMs
   outside every GPC, because they cannot join its clusters. They sit in one all the same, and are
   taken to fill up the smallest. */
uint32_t ctas_topology_ports(const ctas_gpu *gpu, uint8_t port_of[CTAS_GPU_MAX_SMS]);

/* A guess for `gpu->service`: every GPC gets as much, so an SM of a small one gets more. */
void ctas_topology_serve_evenly(ctas_gpu *gpu);

#endif
