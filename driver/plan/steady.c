#include "plan/steady.h"

#include "gpu/topology.h"

#include <string.h>

uint32_t steady_gpcs(const ctas_gpu *gpu, uint32_t sms) {
    uint8_t port_of[CTAS_GPU_MAX_SMS];
    const uint32_t ports = ctas_topology_ports(gpu, port_of);
    return sms < ports ? sms : ports;
}

void steady_rates(steady_model *model, const ctas_gpu *gpu, const steady_run *run,
                  double rates[2]) {
    ctas_gpu *one = &model->one_sm;
    memcpy(one, gpu, offsetof(ctas_gpu, profile_count));
    one->sms = 1;
    one->gpc[0] = 0;
    one->service[0] = 100;
    one->gpc_gbps *= (double)run->gpcs / run->sms;
    one->l2_gbps /= run->sms;
    one->dram_gbps /= run->sms;
    one->l2_bytes /= run->sms;

    ctas_memory *memory = &model->memory;
    const uint32_t sides = run->profiles[1] != NULL ? 2 : 1;
    ctas_memory_init(memory, one, 1e-2);
    for (uint32_t k = 0; k < sides; k++) {
        ctas_memory_launch(memory, k, run->profiles[k], run->carveout_bytes, true);
        ctas_memory_change(memory, 0, k, (int)run->counts[k]);
    }
    memory->accuracy = 1e-6;
    ctas_memory_solve(memory);
    for (uint32_t k = 0; k < sides; k++)
        rates[k] = ctas_memory_mix(memory, 0)->customers[k].rate * run->counts[k] * run->sms *
                   gpu->clock_mhz;
}
