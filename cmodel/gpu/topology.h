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

#endif
