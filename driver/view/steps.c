#include "view/steps.h"

#include "base/intern.h"
#include "sim/host.h"
#include "view/brief.h"

#include <stdlib.h>
#include <string.h>

static bool name_step(view_steps *steps, ctas_interner *names, view_step *step, const char *name) {
    const ctas_interned *entry = ctas_intern(names, name, strlen(name));
    if (entry == NULL) return false;
    step->name = entry->number;
    if (entry->number < steps->names.count) {
        ((view_name *)steps->names.items)[entry->number].uses++;
        return true;
    }
    view_name *added = ctas_vector_grow(&steps->names, 1, sizeof *added);
    char brief[VIEW_BRIEF_BYTES];
    view_brief(name, brief);
    if (added != NULL)
        *added = (view_name){name, ctas_arena_copy(&steps->arena, brief, strlen(brief)), 1};
    return added != NULL && added->brief != NULL;
}

/* A cluster stays within one GPC, with each of its CTAs on another SM. */
uint32_t view_wave_of(const ctas_gpu *gpu, uint32_t ctas_per_sm, uint32_t cluster) {
    if (cluster <= 1) return ctas_per_sm * gpu->sms;
    uint32_t sizes[UINT8_MAX + 1] = {0}, wave = 0;
    for (uint32_t sm = 0; sm < gpu->sms; sm++) sizes[gpu->gpc[sm]]++;
    for (size_t g = 0; g < CTAS_COUNT_OF(sizes); g++)
        if (sizes[g] >= cluster) wave += sizes[g] * ctas_per_sm / cluster * cluster;
    return wave;
}

static ctas_status add_kernel(view_steps *steps, ctas_interner *names, uint32_t k,
                              ctas_error *error) {
    const ctas_kernel *kernel = ctas_workload_kernel(steps->workload, k);
    ctas_occupancy occupancy;
    const ctas_status status = ctas_host_admit(steps->gpu, kernel, &occupancy, error);
    if (status != CTAS_OK) return status;
    steps->at[k] =
        (view_step){.stream = kernel->stream,
                    .source = kernel->source,
                    .stream_id = kernel->stream_id,
                    .ctas_per_sm = occupancy.ctas_per_sm,
                    .wave = view_wave_of(steps->gpu, occupancy.ctas_per_sm, kernel->cluster),
                    .launched = ctas_host_launched(steps->gpu, kernel),
                    .warps = occupancy.warps,
                    .regs = occupancy.warps * occupancy.regs_per_warp,
                    .shared_bytes = occupancy.shared_bytes,
                    .limited_by = occupancy.limited_by};
    steps->blocks += kernel->ctas;
    steps->launched += steps->at[k].launched;
    return name_step(steps, names, &steps->at[k], kernel->name) ? CTAS_OK : view_no_memory(error);
}

static ctas_status add_copy(view_steps *steps, ctas_interner *names, uint32_t step,
                            ctas_error *error) {
    const ctas_copy *copy = ctas_workload_copy(steps->workload, step - steps->kernel_count);
    steps->at[step] =
        (view_step){.stream = copy->stream, .source = copy->source, .stream_id = copy->stream_id};
    return name_step(steps, names, &steps->at[step], copy->name) ? CTAS_OK : view_no_memory(error);
}

ctas_status view_steps_open(view_steps *steps, const ctas_workload *workload,
                            const ctas_settings *settings, ctas_error *error) {
    const size_t kernels = ctas_workload_size(workload);
    const size_t count = kernels + ctas_workload_copies(workload);
    *steps = (view_steps){.workload = workload,
                          .settings = settings,
                          .gpu = ctas_settings_gpu(settings),
                          .kernel_count = (uint32_t)kernels,
                          .count = (uint32_t)count,
                          .at = calloc(count + 1, sizeof *steps->at)};
    if (steps->at == NULL) return view_no_memory(error);
    ctas_interner names = {.arena = &steps->arena};
    ctas_status status = CTAS_OK;
    for (uint32_t step = 0; step < count && status == CTAS_OK; step++)
        status = (step < kernels ? add_kernel : add_copy)(steps, &names, step, error);
    ctas_interner_free(&names);
    return status;
}

void view_steps_close(view_steps *steps) {
    free(steps->at);
    ctas_vector_free(&steps->names);
    ctas_arena_free(&steps->arena);
}

bool view_needs_position(const view_steps *steps, uint32_t kernel) {
    const view_name *name = view_name_of(steps, kernel);
    return name->uses > 1 || strcmp(name->brief, name->whole) != 0;
}

view_times view_times_of(const ctas_result *result, uint32_t step) {
    if (step < result->kernel_count) {
        const ctas_kernel_result *kernel = &result->kernels[step];
        return (view_times){kernel->ready_us, kernel->start_us, kernel->end_us};
    }
    const ctas_copy_result *copy = &result->copies[step - result->kernel_count];
    return (view_times){copy->ready_us, copy->start_us, copy->end_us};
}
