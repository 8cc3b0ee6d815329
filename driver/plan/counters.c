#include "plan/counters.h"

#include "base/intern.h"
#include "base/vector.h"
#include "io/ncu.h"
#include "plan/model.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Of all launches with one name. */
typedef struct {
    const char *name;
    double instructions; /* of warps */
    double bytes;
} totals;

typedef struct {
    const ctas_gpu *gpu;
    ctas_arena arena;
    ctas_interner names;
    ctas_vector totals; /* by the name's number */
} tally;

/* The first of these metrics that the launch has, or else -1. */
static double first_of(const ctas_ncu_launch *launch, const char *unit, const char *const *names) {
    for (double value = 0; *names != NULL; names++)
        if (ctas_ncu_number(launch, *names, unit, &value) && value >= 0) return value;
    return -1;
}

#define FIRST_OF(launch, unit, ...) first_of(launch, unit, (const char *const[]){__VA_ARGS__, NULL})

static double bytes_of(const ctas_ncu_launch *launch, double seconds) {
    const double loads = FIRST_OF(launch, NULL, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum");
    const double stores = FIRST_OF(launch, NULL, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum");
    if (loads > 0 && stores >= 0) return (loads + stores) * PLAN_TRANSACTION_BYTES;
    const double sectors = FIRST_OF(launch, NULL, "lts__t_sectors.sum");
    if (sectors >= 0) return sectors * PLAN_TRANSACTION_BYTES;
    const double bytes = FIRST_OF(launch, "byte", "lts__t_bytes.sum", "dram__bytes.sum");
    if (bytes >= 0) return bytes;
    const double read = FIRST_OF(launch, "byte", "dram__bytes_read.sum");
    if (read >= 0) return read + fmax(FIRST_OF(launch, "byte", "dram__bytes_write.sum"), 0);
    const double rate =
        FIRST_OF(launch, "byte/s", "dram__bytes.sum.per_second", "Memory Throughput");
    return rate >= 0 && seconds > 0 ? rate * seconds : -1;
}

/* The default sections have no counts, but say what part of each peak was reached. */
static totals by_peaks(const ctas_gpu *gpu, const ctas_ncu_launch *launch, double seconds) {
    const double compute = FIRST_OF(launch, "%", "sm__throughput.avg.pct_of_peak_sustained_elapsed",
                                    "Compute (SM) Throughput", "Compute (SM) [%]", "SM [%]");
    const double memory = FIRST_OF(
        launch, "%", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
        "dram__throughput.avg.pct_of_peak_sustained_elapsed", "DRAM Throughput", "SOL DRAM");
    const double part = (seconds > 0 ? seconds : 1) / 100;
    return (totals){NULL, compute * part * gpu->sms * gpu->partitions * gpu->clock_mhz * 1e6,
                    memory * part * gpu->dram_gbps * 1e9};
}

static ctas_status count(void *user, const ctas_ncu_launch *launch, ctas_error *error) {
    tally *all = user;
    const char *name = ctas_ncu_text(launch, "Kernel Name");
    const double seconds =
        FIRST_OF(launch, "s", "gpu__time_duration.sum", "gpu__time_duration", "Duration");
    totals own = {NULL,
                  FIRST_OF(launch, NULL, "smsp__inst_executed.sum", "sm__inst_executed.sum",
                           "inst_executed", "Executed Instructions"),
                  bytes_of(launch, seconds)};
    if (own.instructions < 0 || own.bytes < 0) own = by_peaks(all->gpu, launch, seconds);
    if (own.instructions < 0 || own.bytes < 0)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "\"%.80s\" lacks counts of instructions and memory traffic; profile with "
                         "--metrics smsp__inst_executed.sum,lts__t_sectors.sum or --set full",
                         name);
    const ctas_interned *entry = ctas_intern(&all->names, name, strlen(name));
    if (entry == NULL) return plan_no_memory(error);
    if (entry->number == all->totals.count) {
        totals *fresh = ctas_vector_grow(&all->totals, 1, sizeof *fresh);
        if (fresh == NULL) return plan_no_memory(error);
        *fresh = (totals){entry->key, 0, 0};
    }
    totals *sum = (totals *)all->totals.items + entry->number;
    sum->instructions += own.instructions;
    sum->bytes += own.bytes;
    return CTAS_OK;
}

static bool in_identifier(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* As a whole word, and not among the parameters. */
static bool mentions(const char *signature, const char *name) {
    const size_t length = strlen(name);
    const char *parameters = strrchr(signature, '(');
    for (const char *at = signature; length > 0 && *at != '\0' && at != parameters; at++)
        if ((at == signature || !in_identifier(at[-1])) && strncasecmp(at, name, length) == 0 &&
            !in_identifier(at[length]))
            return true;
    return false;
}

/* One tool may give a function's bare name where the other gives its signature. */
static double intensity_of(const tally *all, const char *name) {
    totals sum = {0};
    for (size_t i = 0; i < all->totals.count; i++) {
        const totals *it = (const totals *)all->totals.items + i;
        if (strcmp(it->name, name) == 0) {
            sum = *it;
            break;
        }
        if (!mentions(it->name, name) && !mentions(name, it->name)) continue;
        sum = (totals){it->name, sum.instructions + it->instructions, sum.bytes + it->bytes};
    }
    return sum.name != NULL ? plan_mix_intensity(fmax(sum.instructions, 1), sum.bytes) : 0;
}

ctas_status plan_counted_intensities(const char *path, const char *const *names, size_t kernels,
                                     const ctas_gpu *gpu, double *intensities, ctas_error *error) {
    tally all = {.gpu = gpu, .names.arena = &all.arena};
    ctas_input input;
    ctas_status status = ctas_input_open(&input, path, error);
    if (status == CTAS_OK) status = ctas_ncu_read(&input, count, &all, error);
    ctas_input_close(&input);
    bool any = false;
    for (size_t k = 0; status == CTAS_OK && k < kernels; k++) {
        intensities[k] = intensity_of(&all, names[k]);
        any |= intensities[k] > 0;
    }
    if (status == CTAS_OK && !any && all.totals.count > 0)
        status = ctas_fail(error, CTAS_BAD_INPUT,
                           "%s: no kernel has a name of the workload's: the first is \"%.80s\" "
                           "here, and \"%.80s\" there",
                           path, ((totals *)all.totals.items)->name, names[0]);
    ctas_vector_free(&all.totals);
    ctas_interner_free(&all.names);
    ctas_arena_free(&all.arena);
    return status;
}
