/* A policy as it was compiled for the first release. In place of ctas/policy.h it has the layout of
   version 1, so it fails if a member moves. It prints all that it sees of the kernel "b". */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *name;
    uint32_t position, source, stream;
    int32_t priority;
    uint32_t warps, cluster, ctas_per_sm, ctas, placed, resident;
    const uint8_t *on_sm;
    bool refused;
} kernel_1;

typedef struct {
    uint32_t group, resident, warps, limit, room, busy, memory, interconnect;
} sm_1;

typedef struct gpu_1 {
    void *state;
    uint32_t parameter, seed, sms, slots, warps, window;
    uint64_t cycle;
    const sm_1 *const *sm;
    const kernel_1 *const *kernel;
    void (*set_limit)(struct gpu_1 *gpu, uint32_t sm, uint32_t limit);
} gpu_1;

typedef struct {
    uint32_t version;
    size_t state_size;
    int (*choose_kernel)(const gpu_1 *gpu, const uint32_t *ready, uint32_t count);
    uint32_t (*narrow_sms)(const gpu_1 *gpu, uint32_t kernel, uint32_t *sms, uint32_t count);
    void (*on_launch)(gpu_1 *gpu, uint32_t kernel);
    void (*on_retire)(gpu_1 *gpu, uint32_t kernel, uint32_t sm, uint64_t cycles_run);
    void (*on_sample)(gpu_1 *gpu);
} policy_1;

typedef struct {
    bool chose, sampled;
} state;

static int choose_kernel(const gpu_1 *gpu, const uint32_t *ready, uint32_t count) {
    ((state *)gpu->state)->chose = true;
    return (int)ready[count - 1];
}

/* All of "b" goes to the last SM. */
static uint32_t narrow_sms(const gpu_1 *gpu, uint32_t kernel, uint32_t *sms, uint32_t count) {
    const kernel_1 *k = gpu->kernel[kernel];
    if (k->name[0] != 'b') return count;
    sms[0] = sms[count - 1];
    const sm_1 *sm = gpu->sm[sms[0]];
    if (k->placed == 3)
        printf("kernel %u,%u,%u,%d,%u,%u,%u,%u,%u,%u,%d; sm %u,%u,%u,%u,%u;\n", k->position,
               k->source, k->stream, k->priority, k->warps, k->cluster, k->ctas_per_sm, k->ctas,
               k->resident, k->on_sm[sms[0]], k->refused, sm->group, sm->resident, sm->warps,
               sm->limit, sm->room);
    return 1;
}

static void on_launch(gpu_1 *gpu, uint32_t kernel) {
    if (gpu->kernel[kernel]->name[0] != 'b') return;
    gpu->set_limit(gpu, gpu->sms - 1, gpu->parameter);
    printf("gpu %u,%u,%u,%u,%u,%u,%d,%d;\n", gpu->parameter, gpu->seed, gpu->sms, gpu->slots,
           gpu->warps, gpu->window, gpu->cycle > 0, ((state *)gpu->state)->chose);
}

static void on_retire(gpu_1 *gpu, uint32_t kernel, uint32_t sm, uint64_t cycles_run) {
    const kernel_1 *k = gpu->kernel[kernel];
    if (k->name[0] == 'b' && k->resident == 0) printf("retired %u,%d;\n", sm, cycles_run > 0);
}

static void on_sample(gpu_1 *gpu) {
    state *self = gpu->state;
    for (uint32_t id = 0; id < gpu->sms && !self->sampled; id++) {
        const sm_1 *sm = gpu->sm[id];
        self->sampled = sm->busy > 0 && sm->memory + sm->interconnect <= gpu->window;
        if (self->sampled) printf("sampled;\n");
    }
}

const policy_1 ctas_plugin = {1,         sizeof(state), choose_kernel, narrow_sms,
                              on_launch, on_retire,     on_sample};
