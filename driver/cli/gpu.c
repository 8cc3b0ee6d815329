/* `ctas gpu`: the commands that need a real GPU. */
#include "cli/gpu.h"

#include "gpu/admit.h"
#include "io/derived.h"

#include "cli/bench.h"
#include "cli/commands.h"
#include "gpu/probes.h"
#include "gpu/record.h"

#include <ctas/recording.h>

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MOST_SECONDS = 3600 };

static const char help[] =
    "usage: ctas gpu run WORKLOAD... --ctas FILE.csv[.gz] [options]\n"
    "       ctas gpu run FOLDER [options]\n"
    "\n"
    "Runs workloads side by side on the first visible GPU, as real kernels of the same shapes,\n"
    "records each CTA's SM, start and end, and checks the recording. In a folder, each\n"
    "NAME.json that has no recording yet runs by itself, and is recorded as NAME.csv.gz.\n"
    "\n"
    "  --ctas FILE      where the CTA table goes\n"
    "  --gpu NAME|FILE  the limits to check against (default: the preset for the device)\n"
    "  --max-seconds N  refuse a workload that could take longer (default 60)\n"
    "\n"
    "example:\n"
    "  ctas gpu run docs/examples/h100_streams.json --ctas real.csv\n";

typedef struct {
    cli_operands workloads;
    const char *table;
    const char *gpu;
    uint32_t max_seconds;
} request;

static ctas_status take_option(void *user, int option, const char *value, ctas_error *error) {
    request *asked = user;
    if (option == 'c') asked->table = value;
    if (option == 'g') asked->gpu = value;
    if (option != 'm') return CTAS_OK;
    return cli_number("--max-seconds", value, MOST_SECONDS, &asked->max_seconds, error);
}

void cli_say_note(void *user, const char *sentence) {
    (void)user;
    cli_say("%s", sentence);
}

/* Every row reaches the file, even one that the checker will not have. */
typedef struct {
    ctas_table_writer *writer;
    ctas_recording *recording;
    ctas_status verdict;
    ctas_error offence;
} row_sinks;

static ctas_status take_row(void *user, const ctas_row *row, ctas_error *error) {
    row_sinks *sinks = user;
    if (sinks->verdict == CTAS_OK)
        sinks->verdict = ctas_recording_add(sinks->recording, row, &sinks->offence);
    return ctas_table_write(sinks->writer, row, error);
}

static ctas_status write_table(const gpu_job *job, const char *path, row_sinks *sinks,
                               ctas_error *error) {
    ctas_status status = ctas_table_create(&sinks->writer, path, error);
    if (status != CTAS_OK) return status;
    status = gpu_record(job, take_row, sinks, error);
    if (status == CTAS_OK) return ctas_table_commit(sinks->writer, error);
    ctas_table_discard(sinks->writer);
    return status;
}

static ctas_status judge(const gpu_job *job, const char *path, row_sinks *sinks,
                         ctas_error *error) {
    if (sinks->verdict == CTAS_OK)
        sinks->verdict = ctas_recording_check(sinks->recording, &sinks->offence);
    if (sinks->verdict != CTAS_OK)
        return ctas_fail(error, CTAS_FAILED, "%s is written, but fails the check: %s", path,
                         sinks->offence.message);
    const size_t kernels = ctas_workload_size(job->workload);
    uint64_t ctas = 0;
    double makespan_us = 0;
    for (size_t k = 0; k < kernels; k++) {
        ctas += ctas_workload_kernel(job->workload, k)->ctas;
        makespan_us = fmax(makespan_us, ctas_recording_end_us(sinks->recording, k));
    }
    printf("%s: %zu kernel%s, %" PRIu64 " CTA%s, %.1f us measured; %s passes the check\n",
           job->device->name, kernels, kernels == 1 ? "" : "s", ctas, ctas == 1 ? "" : "s",
           makespan_us, path);
    return CTAS_OK;
}

static ctas_status record_and_judge(const gpu_job *job, const char *path, ctas_error *error) {
    row_sinks sinks = {.recording = ctas_recording_new(job->workload, job->gpu)};
    if (sinks.recording == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    ctas_status status = write_table(job, path, &sinks, error);
    if (status == CTAS_OK) status = judge(job, path, &sinks, error);
    ctas_recording_free(sinks.recording);
    return status;
}

static ctas_status run_on(const gpu_device *device, const char *ptx, const void *user,
                          ctas_error *error) {
    const request *asked = user;
    ctas_gpu gpu;
    ctas_status status = asked->gpu != NULL ? cli_load_gpu(&gpu, asked->gpu, error)
                                            : ctas_gpu_identify(&gpu, device->name, device->arch,
                                                                device->sms, error);
    ctas_workload *workload = NULL;
    if (status == CTAS_OK)
        status = cli_read_workloads(asked->workloads.words, asked->workloads.count, &gpu, NULL,
                                    NULL, &workload, error);
    if (status == CTAS_OK)
        status = cli_spare_kernels((cli_outputs){{asked->table}}, workload, error);
    ctas_workload *kernels = NULL;
    if (status == CTAS_OK)
        status = ctas_workload_fold(workload, &gpu, GPU_NO_COPIES, &kernels, error);
    const gpu_job job = {device, &gpu, kernels, ptx, asked->max_seconds, {cli_say_note, NULL}};
    if (status == CTAS_OK) status = record_and_judge(&job, asked->table, error);
    ctas_workload_free(kernels);
    ctas_workload_free(workload);
    return status;
}

static int is_workload(const struct dirent *entry) {
    const char *ending = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && ending != NULL && strcmp(ending, ".json") == 0;
}

static ctas_status run_entry(const gpu_device *device, request asked, const char *name,
                             const char *ptx, ctas_error *error) {
    const char *folder = asked.workloads.words[0];
    const int stem = (int)(strlen(name) - strlen(".json"));
    char workload[PATH_MAX], plain[PATH_MAX], table[PATH_MAX];
    snprintf(workload, sizeof workload, "%s/%s", folder, name);
    snprintf(plain, sizeof plain, "%s/%.*s.csv", folder, stem, name);
    snprintf(table, sizeof table, "%s/%.*s.csv.gz", folder, stem, name);
    if (access(plain, F_OK) == 0 || access(table, F_OK) == 0) {
        cli_say("%s is left out: it has a recording", workload);
        return CTAS_OK;
    }
    asked.workloads.words = (char *[]){workload};
    asked.table = table;
    return run_on(device, ptx, &asked, error);
}

static ctas_status run_folder(const gpu_device *device, const char *ptx, const void *user,
                              ctas_error *error) {
    const request *asked = user;
    const char *folder = asked->workloads.words[0];
    struct dirent **entries = NULL;
    const int found = scandir(folder, &entries, is_workload, alphasort);
    if (found < 0) return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", folder, strerror(errno));
    ctas_status status =
        found > 0 ? CTAS_OK : ctas_fail(error, CTAS_BAD_INPUT, "%s holds no NAME.json", folder);
    for (int i = 0; i < found; i++) {
        if (status == CTAS_OK) status = run_entry(device, *asked, entries[i]->d_name, ptx, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static bool is_one_folder(const cli_operands *operands) {
    struct stat file;
    return operands->count == 1 && stat(operands->words[0], &file) == 0 && S_ISDIR(file.st_mode);
}

ctas_status cli_on_first_gpu(cli_gpu_fn action, const void *user, ctas_error *error) {
    cuda_calls cuda;
    gpu_device device;
    ctas_status status = cuda_calls_load(&cuda, "libcuda.so.1", error);
    if (status == CTAS_OK) status = gpu_device_open(&device, &cuda, error);
    if (status != CTAS_OK) return status;

    char path[PATH_MAX];
    char *ptx = NULL;
    status = cli_part_path("ctas_probes.ptx", path, sizeof path, error);
    if (status == CTAS_OK) status = probe_ptx_read(path, &ptx, error);
    if (status == CTAS_OK) status = action(&device, ptx, user, error);
    free(ptx);
    gpu_device_close(&device);
    return status;
}

static ctas_status gpu_run(int argc, char **argv, ctas_error *error) {
    static const struct option options[] = {{"ctas", required_argument, NULL, 'c'},
                                            {"gpu", required_argument, NULL, 'g'},
                                            {"max-seconds", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    request asked = {.max_seconds = DEFAULT_SECONDS};
    cli_operands *operands = &asked.workloads;
    const ctas_status status =
        cli_parse(argc, argv, options, help, take_option, &asked, operands, error);
    if (status != CTAS_OK || operands->helped) return status;
    if (operands->count == 0) return ctas_fail(error, CTAS_BAD_INPUT, "gpu run needs a workload");
    const bool folder = is_one_folder(operands);
    if (asked.table != NULL && folder)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "a folder takes no --ctas: its recordings go in it");
    if (asked.table == NULL && !folder)
        return ctas_fail(error, CTAS_BAD_INPUT, "gpu run needs --ctas FILE, for the recording");
    const cli_outputs outputs = {{asked.table}};
    if (cli_spare_each(outputs, operands->words, operands->count, error) != CTAS_OK ||
        cli_spare(outputs, asked.gpu, error) != CTAS_OK)
        return CTAS_BAD_INPUT;
    return cli_on_first_gpu(folder ? run_folder : run_on, &asked, error);
}

ctas_status cli_gpu(int argc, char **argv, ctas_error *error) {
    static const cli_command commands[] = {
        {"run", gpu_run, "record where and when each CTA of a workload runs"},
        {"capture", cli_gpu_capture, "measure all that `ctas calibrate` needs"},
        {"check", cli_gpu_check, "check the kernels' outputs, plain and under limits"},
        {"bench", cli_bench, "time the runtime's ways to run kernels"},
        {"random", cli_gpu_random, "write random workloads to record; this needs no GPU"},
        {0}};
    static const cli_group group = {
        "ctas gpu", commands,
        "Works on the first visible GPU, which CUDA_VISIBLE_DEVICES chooses.\n",
        "\nexample:\n  ctas gpu run docs/examples/h100_streams.json --ctas real.csv\n"};
    return cli_group_run(&group, argc, argv, error);
}
