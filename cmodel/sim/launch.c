/* Gives ready kernels to the dispatcher, and keeps their turns mixed by slice time. */
#include "sim/sim.h"

/* A kernel's turn depends on the others with which it takes turns, and those come and go. */
static void mix_turns(ctas_sim *sim) {
    if (!sim->settings->slices) return;
    for (uint32_t rest = sim->issuing_ids; rest != 0; rest &= rest - 1) {
        const int id = __builtin_ctz(rest);
        ctas_live_kernel *live = &sim->live[id];
        double slowest = 0;
        for (uint32_t others = sim->issuing_ids; others != 0; others &= others - 1) {
            const ctas_live_kernel *other = &sim->live[__builtin_ctz(others)];
            if (other->kernel->priority == live->kernel->priority && other->slice_time > slowest)
                slowest = other->slice_time;
        }
        const uint32_t turn = ctas_host_turn(sim->settings, live->slice_time, slowest);
        if (turn != live->turn) sim->stale_turns |= 1u << id;
        live->turn = turn;
    }
}

/* In cycles, and at least one. */
static double mean_cta_time(const ctas_sim *sim, const ctas_kernel *kernel, uint32_t id) {
    if (kernel->cta_us_count == 0) return ctas_memory_alone(&sim->progress.memory, id);
    double sum_us = 0;
    for (size_t i = 0; i < kernel->cta_us_count; i++) sum_us += kernel->cta_us[i];
    const double cycles = sum_us / (double)kernel->cta_us_count * sim->settings->gpu.clock_mhz;
    return cycles > 1 ? cycles : 1;
}

/* How long before a kernel's end the next in its stream may have to be launched. */
static ctas_cycle notice_for_next(const ctas_sim *sim, uint32_t position) {
    const ctas_kernel *next =
        ctas_workload_kernel(sim->workload, sim->streams.entries[position].next_in_stream);
    const double gap_us = next != NULL ? next->gap_us : 0;
    return ctas_cycles(CTAS_LAUNCH_TO_OFFER - gap_us * sim->settings->gpu.clock_mhz);
}

ctas_status ctas_sim_launch(ctas_sim *sim) {
    const ctas_gpu *gpu = &sim->settings->gpu;
    const ctas_cycle ready = ctas_streams_next(&sim->streams, &sim->streams.kernels);
    const uint32_t position = ctas_streams_take(&sim->streams, &sim->streams.kernels);
    const ctas_kernel *kernel = ctas_workload_kernel(sim->workload, position);
    ctas_occupancy occupancy;
    const ctas_status status = ctas_host_admit(gpu, kernel, &occupancy, sim->error);
    if (status != CTAS_OK) return status;

    const uint32_t id = (uint32_t)__builtin_ctz(sim->free_ids);
    sim->free_ids &= ~(1u << id);
    sim->issuing_ids |= 1u << id;
    if (kernel->cta_us_count == 0) {
        const ctas_profile profile =
            kernel->profile != NULL ? *kernel->profile
                                    : ctas_profile_of_work(gpu, &kernel->work, occupancy.warps);
        ctas_memory_launch(&sim->progress.memory, id, &profile, occupancy.carveout_bytes,
                           kernel->persistent > 0);
    }
    const uint32_t launched = ctas_host_launched(gpu, kernel);
    sim->live[id] =
        (ctas_live_kernel){.kernel = kernel,
                           .position = position,
                           .warps = occupancy.warps,
                           .launched = launched,
                           .next_block = launched,
                           .unended = kernel->ctas,
                           .slice_time = ctas_host_slice_time(sim->settings, &occupancy,
                                                              mean_cta_time(sim, kernel, id)),
                           .ready = ready};
    ctas_traced_launch(&sim->traced, id, kernel, occupancy.ctas_per_sm,
                       notice_for_next(sim, position));
    mix_turns(sim);
    sim->stale_turns &= ~(1u << id);

    if (ready < sim->no_id_until) sim->tally.result->late_launches++;

    const uint32_t priority = ctas_priorities_index(&sim->priorities, kernel->priority);
    ctas_host_describe(sim->settings, kernel, &occupancy, (uint8_t)priority, &sim->in);
    sim->in.launch_valid = true;
    sim->in.launch_kernel = (uint8_t)id;
    sim->in.launch_turn = sim->live[id].turn;
    return CTAS_OK;
}

void ctas_sim_issued_all(ctas_sim *sim, uint32_t id) {
    sim->next_issue =
        ctas_later(sim->next_issue, (sim->now << CTAS_ISSUE_BITS) + sim->switch_interval);
    sim->issuing_ids &= ~(1u << id);
    sim->stale_turns &= sim->issuing_ids;
    sim->side_event = 0;
    mix_turns(sim);
}

void ctas_sim_write_turn(ctas_sim *sim) {
    const int id = __builtin_ctz(sim->stale_turns);
    sim->stale_turns &= sim->stale_turns - 1;
    sim->in.reg_valid = true;
    sim->in.reg_address = (uint16_t)(CTAS_REG_KERNEL_TURN + id);
    sim->in.reg_data = sim->live[id].turn;
}
