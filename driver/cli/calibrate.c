/* `ctas calibrate` */
#include "calibrate/calibrate.h"
#include "cli/cli.h"

static const char help[] =
    "usage: ctas calibrate FOLDER -o FILE\n\n"
    "Fits a GPU file, with a profile of each kernel, to what `ctas gpu capture` measured. It "
    "needs\n"
    "no GPU. If any part fits poorly, the file is still written, and the status is 1.\n\n"
    "  -o, --output FILE   the GPU file, for --gpu\n\n"
    "example:\n"
    "  ctas calibrate docs/results/h100/capture -o h100.json\n";

static ctas_status take(void *output, int option, const char *value, ctas_error *error) {
    (void)option, (void)error;
    *(const char **)output = value;
    return CTAS_OK;
}

static void write_file(const void *fitted, FILE *file) {
    calibration_write(fitted, file);
}

/* Returns whether the fit is poor. */
static bool print_fit(const char *what, double error) {
    const bool poor = !(error <= CALIBRATE_POOR_FIT);
    printf("%-20s %9.1f%%%s\n", what, 100 * error, poor ? "  poor" : "");
    return poor;
}

static ctas_status report(const calibration *fitted, const char *path, ctas_error *error) {
    const ctas_gpu *gpu = &fitted->capture.gpu;
    printf("%s: DRAM %.0f GB/s, %.0f ns; L2 %.0f GB/s, %.0f ns, %.0f MiB usable\n\n", gpu->name,
           gpu->dram_gbps, gpu->dram_latency_ns, gpu->l2_gbps, gpu->l2_latency_ns,
           gpu->l2_bytes / 0x1p20);
    printf("%-20s %10s\n", "fitted to", "mean error");
    int poor = print_fit("the memory sweeps", fitted->memory_error);
    for (uint32_t k = 0; k < gpu->profile_count; k++)
        poor += print_fit(gpu->profiles[k].name, gpu->profiles[k].fit_error);
    if (fitted->capture.unseated > 0)
        cli_say("%zu runs were left out, because the SMs did not hold the CTAs that were asked for",
                fitted->capture.unseated);
    if (poor == 0) return CTAS_OK;
    return ctas_fail(error, CTAS_FAILED,
                     "%s is written, but the fit is poor: %d of its parts are over %.0f%% off. Was "
                     "the GPU busy, or "
                     "do a kernel's blocks differ much in work?",
                     path, poor, 100 * CALIBRATE_POOR_FIT);
}

ctas_status cli_calibrate(int argc, char **argv, ctas_error *error) {
    static const struct option table[] = {
        {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *output = NULL;
    cli_operands folders;
    ctas_status status = cli_parse(argc, argv, table, help, take, (void *)&output, &folders, error);
    if (status != CTAS_OK || folders.helped) return status;
    if (folders.count != 1 || output == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "calibrate needs one folder and -o FILE; see --help");

    status = cli_spare_capture((cli_outputs){{output}}, folders.words[0], error);
    if (status != CTAS_OK) return status;

    calibration fitted;
    status = calibrate(&fitted, folders.words[0], error);
    if (status == CTAS_OK) status = cli_save(output, write_file, &fitted, error);
    if (status == CTAS_OK) status = report(&fitted, output, error);
    calibration_close(&fitted);
    return status;
}
