#include "calibrate/runs.h"

#include "calibrate/sheet.h"
#include "gpu/arch.h"
#include "gpu/profiles.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t whole(sheet *table, size_t row, const char *column, double least, double most) {
    return (uint32_t)sheet_number(table, row, column, least, most);
}

static uint32_t volume(sheet *table, size_t row, const char *stem) {
    double product = 1;
    for (const char *axis = "xyz"; *axis != '\0'; axis++) {
        char column[16];
        snprintf(column, sizeof column, "%s_%c", stem, *axis);
        product *= whole(table, row, column, 1, INT32_MAX);
    }
    if (product <= INT32_MAX) return (uint32_t)product;
    sheet_fail(table, row, "the %s is too large", stem);
    return 1;
}

static bool is_plain(const char *name) {
    while (isalnum((unsigned char)*name) || *name == '_' || *name == '-') name++;
    return *name == '\0';
}

static void read_kernel(ctas_gpu *gpu, sheet *table, size_t row) {
    const char *name = sheet_text(table, row, "kernel");
    ctas_profile profile = {.ctas = volume(table, row, "grid"),
                            .shape = {volume(table, row, "block"),
                                      whole(table, row, "regs", 0, 1e4),
                                      whole(table, row, "smem", 0, 1e9),
                                      whole(table, row, "barriers", 0, 64), CTAS_CARVEOUT_DEFAULT}};
    snprintf(profile.name, sizeof profile.name, "%s", name);
    ctas_occupancy occupancy;
    ctas_error cause;
    if (name[0] == '\0' || strlen(name) >= sizeof profile.name || !is_plain(name))
        sheet_fail(table, row, "a name must be 1 to %zu letters, digits, '_' or '-'",
                   sizeof profile.name - 1);
    else if (ctas_profile_index(gpu, name) < gpu->profile_count)
        sheet_fail(table, row, "there are two kernels named %s", name);
    else if (gpu->profile_count == CTAS_GPU_MAX_PROFILES)
        sheet_fail(table, row, "a GPU file holds at most %d kernels", CTAS_GPU_MAX_PROFILES);
    else if (ctas_occupancy_of(gpu, &profile.shape, &occupancy, &cause) != CTAS_OK)
        sheet_fail(table, row, "%s cannot have run on this GPU: %.300s", name, cause.message);
    else
        gpu->profiles[gpu->profile_count++] = profile;
}

static ctas_status read_kernels(ctas_gpu *gpu, const char *folder, ctas_error *error) {
    sheet table;
    sheet_open(&table, folder, "kernels.csv", error);
    gpu->profile_count = 0;
    for (size_t row = 0; row < table.rows; row++)
        if (sheet_number(&table, row, "size", 0, 1e9) == 1) read_kernel(gpu, &table, row);
    return sheet_close(&table);
}

static run_side read_side(const ctas_gpu *gpu, sheet *table, size_t row,
                          const char *const columns[4]) {
    const char *name = sheet_text(table, row, columns[0]);
    const uint32_t kernel = ctas_profile_index(gpu, name);
    if (kernel == gpu->profile_count) sheet_fail(table, row, "kernels.csv has no %.48s", name);
    return (run_side){kernel, whole(table, row, columns[1], 0, gpu->ctas_per_sm),
                      sheet_number(table, row, columns[2], 0, INT32_MAX),
                      sheet_number(table, row, columns[3], 1e-3, 1e9)};
}

static timed_run read_run(const ctas_gpu *gpu, sheet *table, size_t row) {
    static const char *const columns[2][4] = {
        {"kernel", "limit", "blocks", "us"},
        {"partner", "partner_limit", "partner_blocks", "partner_us"}};
    const double most_kib = gpu->carveouts[gpu->carveout_count - 1] / 1024.0;
    timed_run run = {.side_count = sheet_is(table, row, "partner", "") ? 1 : 2,
                     .sms = whole(table, row, "sms", 1, gpu->sms),
                     .size = sheet_number(table, row, "size", 0, 1e9),
                     .carveout_kib =
                         (int32_t)sheet_number(table, row, "carveout_kib", -1, most_kib)};
    for (uint32_t side = 0; side < run.side_count; side++)
        run.sides[side] = read_side(gpu, table, row, columns[side]);
    if (run.sides[0].blocks < 1) sheet_fail(table, row, "the run has no blocks");
    return run;
}

static ctas_status read_runs(captured *capture, const char *folder, ctas_error *error) {
    sheet table;
    sheet_open(&table, folder, "runs.csv", error);
    capture->runs = calloc(table.rows + 1, sizeof *capture->runs);
    if (capture->runs == NULL) table.status = ctas_fail(error, CTAS_FAILED, "out of memory");
    for (size_t row = 0; capture->runs != NULL && row < table.rows; row++) {
        capture->runs[capture->run_count] = read_run(&capture->gpu, &table, row);
        const bool seated = sheet_is(&table, row, "seated", "1");
        capture->run_count += seated;
        capture->unseated += !seated;
    }
    return sheet_close(&table);
}

ctas_status captured_open(captured *capture, const char *folder, const char *kind,
                          ctas_error *error) {
    memset(capture, 0, sizeof *capture);
    const manifest *identity = &capture->identity;
    ctas_gpu *gpu = &capture->gpu;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/device.json", folder);
    ctas_status status = manifest_read(&capture->identity, folder, error);
    if (status == CTAS_OK && strcmp(identity->kind, kind) != 0)
        return ctas_fail(
            error, CTAS_BAD_INPUT,
            "%s is of the kind \"%s\", not \"%s\": a capture is for ctas calibrate, and "
            "held-out runs are for ctas compare",
            folder, identity->kind, kind);
    if (status == CTAS_OK) status = ctas_gpu_load(gpu, path, error);
    if (status == CTAS_OK && (strncmp(identity->device, gpu->name, sizeof gpu->name - 1) != 0 ||
                              identity->sms != gpu->sms))
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "%s is of another GPU: it says %s with %" PRIu32
                         " SMs, and the manifest %s "
                         "with %" PRIu32,
                         path, gpu->name, gpu->sms, identity->device, identity->sms);
    if (status == CTAS_OK && identity->arch != gpu->arch && !ctas_arch_apply(gpu, identity->arch))
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: the limits of sm_%" PRIu32 " are not known",
                         folder, identity->arch);
    if (status == CTAS_OK) status = read_kernels(gpu, folder, error);
    return status == CTAS_OK ? read_runs(capture, folder, error) : status;
}

void captured_close(captured *capture) {
    free(capture->runs);
}
