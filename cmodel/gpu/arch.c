#include "gpu/arch.h"

#include "base/vector.h"

typedef struct {
    uint32_t arch;
    uint32_t slots;
    uint32_t warps;
    uint32_t barriers;
    uint32_t least_shared_kib; /* the smallest and the largest carve-out */
    uint32_t most_shared_kib;
    uint32_t l1_kib; /* with shared memory, also where the two are separate */
    const char *nearest_preset;
} arch_limits;

/* sm_60 really has two register partitions, but each is larger than the dispatcher counts. Four
   give the same occupancy or slightly less. */
static const arch_limits ARCHS[] = {
    {20, 8, 48, 0, 48, 48, 64, "gtx480"},      {35, 16, 64, 0, 48, 48, 64, "gtx480"},
    {50, 32, 64, 0, 64, 64, 88, "t4"},         {52, 32, 64, 0, 96, 96, 144, "t4"},
    {60, 32, 64, 0, 64, 64, 88, "v100"},       {61, 32, 64, 0, 96, 96, 144, "t4"},
    {70, 32, 64, 0, 0, 96, 128, "v100"},       {72, 32, 64, 0, 0, 96, 128, "t4"},
    {75, 16, 32, 0, 32, 64, 96, "t4"},         {80, 32, 64, 0, 0, 164, 192, "a100"},
    {86, 16, 48, 0, 0, 100, 128, "rtx3090"},   {87, 16, 48, 0, 0, 164, 192, "t4"},
    {89, 24, 48, 0, 0, 100, 128, "rtx4090"},   {90, 32, 64, 64, 0, 228, 256, "h100"},
    {100, 32, 64, 64, 0, 228, 256, "b200"},    {103, 32, 64, 64, 0, 228, 256, "b200"},
    {110, 24, 48, 24, 0, 228, 256, "t4"},      {120, 24, 48, 24, 0, 100, 128, "rtx4090"},
    {121, 24, 48, 24, 0, 100, 128, "rtx4090"},
};

static const arch_limits *limits_of(uint32_t arch) {
    for (size_t i = 0; i < CTAS_COUNT_OF(ARCHS); i++) {
        if (ARCHS[i].arch == arch) return &ARCHS[i];
    }
    return NULL;
}

/* Every architecture offers the same steps below its own largest size. */
static void set_carveouts(ctas_gpu *gpu, const arch_limits *limits) {
    static const uint32_t STEPS_KIB[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
    gpu->carveout_count = 0;
    for (size_t i = 0; i < CTAS_COUNT_OF(STEPS_KIB); i++) {
        if (STEPS_KIB[i] >= limits->least_shared_kib && STEPS_KIB[i] < limits->most_shared_kib) {
            gpu->carveouts[gpu->carveout_count++] = STEPS_KIB[i] * CTAS_KIB;
        }
    }
    gpu->carveouts[gpu->carveout_count++] = limits->most_shared_kib * CTAS_KIB;
}

bool ctas_arch_apply(ctas_gpu *gpu, uint32_t arch) {
    const arch_limits *limits = limits_of(arch);
    if (!limits) return false;
    const bool fermi = arch < 30;
    const bool since_volta = arch >= 70;
    const bool since_ampere = arch >= 80;
    gpu->arch = arch;
    gpu->ctas_per_sm = limits->slots;
    gpu->warps_per_sm = limits->warps;
    gpu->barriers_per_sm = limits->barriers;
    gpu->partitions = fermi ? 2 : 4;
    gpu->regs_per_sm = fermi ? 32768 : 65536;
    gpu->reg_unit = fermi ? 64 : 256;
    /* From Volta on the occupancy calculator admits 256, though the compiler stops at 255. */
    gpu->max_regs_per_thread = fermi ? 63 : since_volta ? 256 : 255;
    gpu->max_threads_per_cta = 1024;
    gpu->shared_unit = fermi || since_ampere ? 128 : 256;
    gpu->shared_reserved = since_ampere ? CTAS_KIB : 0;
    gpu->l1_bytes = limits->l1_kib * CTAS_KIB;
    set_carveouts(gpu, limits);
    return true;
}

const char *ctas_arch_nearest_preset(uint32_t arch) {
    const arch_limits *limits = limits_of(arch);
    return limits ? limits->nearest_preset : NULL;
}
