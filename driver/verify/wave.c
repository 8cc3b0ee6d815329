#include "verify/wave.h"

#include "scratch/save.h"
#include "scratch/scratch.h"
#include "verify/wave_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CYCLES_AFTER = 4, HALF_CYCLE_NS = 5 };

static uint64_t first_cycle(const verify_script *script) {
    return script->steps.count > VERIFY_WAVE_CYCLES ? script->steps.count - VERIFY_WAVE_CYCLES : 0;
}

/* ---- Saving whole or not at all, with writers that want a path to seek in ---- */

typedef struct {
    scratch_folder folder;
    char path[PATH_MAX + sizeof "/wave"];
} scratch;

/* The FST writer says nothing of a full disk, or crashes on it. So there must be room before it
   starts, and afterwards more than its own temporary files can have given back. */
static ctas_status demand_room(const scratch *file, off_t size, ctas_error *error) {
    enum { SPARE_BYTES = 8 << 20 };
    char path[sizeof file->path];
    snprintf(path, sizeof path, "%s/room", file->folder.path);
    const int probe = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const int cause = probe >= 0 ? posix_fallocate(probe, 0, size + SPARE_BYTES) : errno;
    if (probe >= 0) close(probe);
    unlink(path);
    if (cause == 0) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED, "%s: cannot write the wave: %s", file->path,
                     strerror(cause));
}

static ctas_status open_scratch(scratch *file, ctas_error *error) {
    ctas_status status = scratch_make(&file->folder, error);
    if (status != CTAS_OK) return status;
    snprintf(file->path, sizeof file->path, "%s/wave", file->folder.path);
    status = demand_room(file, 0, error);
    if (status != CTAS_OK) scratch_remove(&file->folder);
    return status;
}

/* Saves the file under `path` if all has gone well, and removes it in any case. */
static ctas_status close_scratch(scratch *file, ctas_status status, const char *path,
                                 ctas_error *error) {
    FILE *written = status == CTAS_OK ? fopen(file->path, "rb") : NULL;
    const off_t size = written != NULL ? lseek(fileno(written), 0, SEEK_END) : 0;
    void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(written), 0)
                           : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        status = demand_room(file, size, error);
        if (status == CTAS_OK) status = ctas_file_save(path, bytes, (size_t)size, error);
        munmap(bytes, (size_t)size);
    } else if (status == CTAS_OK) {
        status = ctas_fail(error, CTAS_FAILED, "%s: cannot write the wave", file->path);
    }
    if (written != NULL) fclose(written);
    scratch_remove(&file->folder);
    return status;
}

/* ---- Ports ---- */

typedef struct {
    uint64_t first;
    ctas_vector signals, values;
    ctas_inputs in; /* of the latest cycle */
    size_t moments;
    bool out_of_memory;
} port_table;

/* The first moment also declares the signals. `index` is negative for a port that is not per SM. */
static void put(port_table *table, const char *scope, const char *name, int index, uint32_t bits,
                uint32_t value) {
    verify_signal declared = {.scope = scope, .bits = bits};
    uint32_t *cell = ctas_vector_grow(&table->values, 1, sizeof *cell);
    verify_signal *signal =
        table->moments == 0 ? ctas_vector_grow(&table->signals, 1, sizeof *signal) : &declared;
    table->out_of_memory |= cell == NULL || signal == NULL;
    if (cell != NULL) *cell = value;
    if (signal == NULL || table->moments != 0) return;
    snprintf(declared.name, sizeof declared.name, index < 0 ? "%s" : "%s_%d", name, index);
    *signal = declared;
}

static void put_outputs(port_table *table, const char *scope, const ctas_outputs *out) {
#define PUT_OUTPUT(port, bits) put(table, scope, #port, -1, bits, out->port);
    CTAS_OUTPUT_PORTS(PUT_OUTPUT)
}

static void put_moment(port_table *table, const verify_bench *bench, bool clock) {
    put(table, "bench", "clk", -1, 1, clock);
    put(table, "bench", "cycle", -1, 32, (uint32_t)(table->first + table->moments / 2));
    put(table, "bench", "failed", -1, 1, bench->verdict.failed);
#define PUT_INPUT(port, bits) put(table, "inputs", #port, -1, bits, table->in.port);
    CTAS_INPUT_PORTS(PUT_INPUT)
#define PUT_PER_SM(port, bits)                                                                     \
    for (int sm = 0; sm < (int)bench->rtl->size.sms; sm++)                                         \
        put(table, "samples", #port, sm, bits, table->in.port[sm]);
    CTAS_SM_INPUT_PORTS(PUT_PER_SM)
    put_outputs(table, "rtl", &bench->rtl->out);
    if (bench->model != NULL) put_outputs(table, "model", &bench->model->out);
    table->moments++;
}

/* Past a failure the checker is of no use, so these go around the bench. */
static void clock_without_input(verify_bench *bench) {
    const ctas_inputs nothing = {0};
    ctas_error ignored;
    bench->rtl->clock(bench->rtl, &nothing, &ignored);
    if (bench->model != NULL) bench->model->clock(bench->model, &nothing, &ignored);
}

static void watch_ports(void *user, verify_bench *bench, const ctas_inputs *in) {
    port_table *table = user;
    if (bench->cycle < table->first) return;
    if (table->moments != 0) put_moment(table, bench, true);
    table->in = in != NULL ? *in : (ctas_inputs){0};
    put_moment(table, bench, false);
    for (int cycle = 0; in == NULL && cycle < CYCLES_AFTER; cycle++) {
        clock_without_input(bench);
        put_moment(table, bench, true);
        put_moment(table, bench, false);
    }
}

static ctas_status save_table(const port_table *table, const char *writer, const char *path,
                              ctas_error *error) {
    void *handle = dlopen(writer, RTLD_NOW | RTLD_LOCAL);
    verify_wave_writer *write_fst = NULL;
    if (handle != NULL) *(void **)&write_fst = dlsym(handle, VERIFY_WAVE_SYMBOL);
    if (write_fst == NULL)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "cannot load the wave writer: %s; install Verilator 5, then run make",
                         dlerror());
    const verify_wave wave = {table->signals.items,
                              table->signals.count,
                              table->values.items,
                              table->moments,
                              table->first * 2 * HALF_CYCLE_NS,
                              HALF_CYCLE_NS};
    scratch file;
    ctas_status status = open_scratch(&file, error);
    if (status == CTAS_OK) {
        if (!write_fst(&wave, file.path))
            status = ctas_fail(error, CTAS_FAILED, "%s: cannot write the wave", file.path);
        status = close_scratch(&file, status, path, error);
    }
    dlclose(handle);
    return status;
}

ctas_status verify_wave_ports(const verify_script *script, const verify_design *design,
                              const char *writer, const char *path, ctas_error *error) {
    port_table table = {.first = first_cycle(script)};
    verify_verdict verdict;
    ctas_status status = verify_script_play(script, design, watch_ports, &table, &verdict, error);
    if (status == CTAS_OK)
        status = table.out_of_memory ? ctas_fail(error, CTAS_FAILED, "out of memory")
                                     : save_table(&table, writer, path, error);
    ctas_vector_free(&table.signals);
    ctas_vector_free(&table.values);
    return status;
}

/* ---- Inside ---- */

typedef struct {
    const ctas_rtl_library *library;
    uint64_t first;
    const char *path;
    bool started;
} tracer;

static void watch_inside(void *user, verify_bench *bench, const ctas_inputs *in) {
    tracer *t = user;
    if (!t->started && bench->cycle == t->first)
        t->started = t->library->trace(bench->rtl, t->path, bench->cycle);
    for (int cycle = 0; in == NULL && cycle < CYCLES_AFTER; cycle++) clock_without_input(bench);
}

/* A traced build has more variables, so the same noise falls on them differently. If the failure
   depends on it, other noise may bring it back. */
static ctas_status find_noise(verify_script *script, const verify_design *traced,
                              const verify_verdict *verdict, ctas_error *error) {
    for (uint32_t other = 0; other < 64; script->noise = other++) {
        verify_verdict again;
        const ctas_status status = verify_script_play(script, traced, NULL, NULL, &again, error);
        if (status != CTAS_OK) return status;
        if (again.failed == verdict->failed && again.cycle == verdict->cycle &&
            verify_same_kind(verdict->message, again.message))
            return CTAS_OK;
    }
    return ctas_fail(error, CTAS_UNAVAILABLE, "%s gives another result: make it again",
                     traced->path);
}

ctas_status verify_wave_inside(const verify_script *script, const verify_design *traced,
                               const verify_verdict *verdict, const char *path, ctas_error *error) {
    verify_script same = *script;
    scratch file;
    ctas_status status = find_noise(&same, traced, verdict, error);
    if (status == CTAS_OK) status = open_scratch(&file, error);
    if (status != CTAS_OK) return status;
    tracer t = {.library = traced->library, .first = first_cycle(script), .path = file.path};
    verify_verdict again;
    status = verify_script_play(&same, traced, watch_inside, &t, &again, error);
    return close_scratch(&file, status, path, error);
}
