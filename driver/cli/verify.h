/* What `ctas verify` and `ctas replay` share: finding designs, and reporting on them. */
#ifndef CTAS_CLI_VERIFY_H
#define CTAS_CLI_VERIFY_H

#include "verify/regression.h"

/* The build of rtl/ at that size, or its twin that can trace every signal. */
ctas_status cli_find_rtl(verify_design *design, ctas_size size, bool traced, bool checker_only,
                         ctas_error *error);

/* The library given as --dut. */
ctas_status cli_find_dut(verify_design *design, const char *path, bool checker_only,
                         ctas_error *error);

/* What a design prints is no result, so standard output goes to standard error while one runs. */
int cli_divert_stdout(void);
void cli_restore_stdout(int saved);

/* The message, and every output on both sides. */
void cli_print_verdict(const verify_verdict *verdict, FILE *file);

typedef struct {
    const verify_regression *regression;
    const verify_design *designs;
    size_t design_count;
} cli_verified;

/* Only so many failures are shown in full and get a replay file. */
enum { CLI_FAILURES_IN_FULL = 8 };

void cli_verify_table(const cli_verified *verified);
ctas_status cli_verify_json(const cli_verified *verified, ctas_error *error);
void cli_verify_junit(const void *what, FILE *file); /* a cli_verified, for cli_save */

/* Of a verify_coverage: every bin, for cli_save; and the bins that nothing hit. */
void cli_cover_csv(const void *what, FILE *file);
void cli_cover_holes(const verify_coverage *coverage);

#endif
