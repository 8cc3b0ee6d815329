/* Finds the libraries that verify and replay load. */
#include "cli/cli.h"
#include "cli/verify.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

ctas_status cli_find_rtl(verify_design *design, ctas_size size, bool traced, bool checker_only,
                         ctas_error *error) {
    char name[80], path[PATH_MAX];
    snprintf(name, sizeof name, "libctas_%s_%s.so", traced ? "traced" : "rtl",
             verify_name_size(size).text);
    const ctas_status status = cli_part_path(name, path, sizeof path, error);
    if (status != CTAS_OK) return status;
    if (access(path, F_OK) != 0)
        return ctas_fail(error, CTAS_UNAVAILABLE,
                         "%s is missing; install Verilator 5 and a C++ compiler (apt install "
                         "verilator g++), then run make build/%s",
                         path, name);
    return verify_design_load(design, path, checker_only, error);
}

ctas_status cli_find_dut(verify_design *design, const char *path, bool checker_only,
                         ctas_error *error) {
    if (access(path, R_OK) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s: %s", path, strerror(errno));
    const ctas_status status = verify_design_load(design, path, checker_only, error);
    design->named = true;
    return status == CTAS_UNAVAILABLE ? CTAS_BAD_INPUT : status;
}

int cli_divert_stdout(void) {
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    if (saved >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
    return saved;
}

void cli_restore_stdout(int saved) {
    if (saved < 0) return;
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
}
