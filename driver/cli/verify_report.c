/* The results of `ctas verify`: as a table, as JSON and as JUnit. */
#include "cli/print.h"
#include "cli/verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void cli_print_verdict(const verify_verdict *verdict, FILE *file) {
    fprintf(file, "cycle %" PRIu64 ": %s\n", verdict->cycle, verdict->message);
    if (verdict->rule[0] != '\0') fprintf(file, "  the checker, of the rtl: %s\n", verdict->rule);
    if (!verdict->has_outputs) return;
    const bool both = verdict->has_model;
    fprintf(file, "  %-14s%s %10s\n", "output", both ? "      model" : "", "rtl");
#define PRINT_OUTPUT(port, bits)                                                                   \
    fprintf(file, "  %-14s", #port);                                                               \
    if (both) fprintf(file, " %10" PRIu32, (uint32_t)verdict->model.port);                         \
    fprintf(file, " %10" PRIu32 "%s\n", (uint32_t)verdict->rtl.port,                               \
            both && verdict->model.port != verdict->rtl.port ? "  <-" : "");
    CTAS_OUTPUT_PORTS(PRINT_OUTPUT)
}

static void print_rerun(const verify_result *result, FILE *file) {
    const verify_design *design = result->run.design;
    fprintf(file, "ctas verify --seeds %" PRIu32 " --cycles %" PRIu32, result->run.seed,
            result->run.cycles);
    if (design->named) {
        fputs(" --dut ", file);
        cli_print_quoted(design->path, file);
    } else {
        fprintf(file, " --size %s", verify_name_size(design->size).text);
    }
    if (design->checker_only) fputs(" --checker-only", file);
}

static void print_failure(const verify_result *result, FILE *file) {
    fprintf(file, "FAILED %s, seed %" PRIu32 ", ", verify_name_size(result->run.design->size).text,
            result->run.seed);
    cli_print_verdict(result->failure, file);
    fputs("  rerun:  ", file);
    print_rerun(result, file);
    if (result->replay != NULL) {
        fputs("\n  shrink: ctas replay ", file);
        cli_print_quoted(result->replay, file);
        if (result->run.design->named) {
            fputs(" --dut ", file);
            cli_print_quoted(result->run.design->path, file);
        }
    }
    fputc('\n', file);
}

/* What `print` would write, which the caller frees; NULL without memory. */
static char *text_of(void (*print)(const verify_result *, FILE *), const verify_result *result) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (file == NULL) return NULL;
    print(result, file);
    fclose(file);
    return text;
}

/* ---- Table ---- */

static void print_row(const char *name, verify_totals totals) {
    printf("%-10s %7" PRIu64 " %12" PRIu64 " %11" PRIu64 " %9" PRIu64 " %7" PRIu64 "\n", name,
           totals.runs, totals.cycles, totals.ctas, totals.kernels, totals.failures);
}

void cli_verify_table(const cli_verified *verified) {
    const verify_regression *regression = verified->regression;
    size_t failures = 0;
    for (size_t i = 0; i < regression->count; i++) {
        if (regression->results[i].failure == NULL || ++failures > CLI_FAILURES_IN_FULL) continue;
        print_failure(&regression->results[i], stdout);
        putchar('\n');
    }
    if (failures > CLI_FAILURES_IN_FULL)
        printf("%zu more failed; --json and --junit list them all.\n\n",
               failures - CLI_FAILURES_IN_FULL);
    printf("%-10s %7s %12s %11s %9s %7s\n", "size", "runs", "cycles", "CTAs", "kernels", "failed");
    for (size_t i = 0; i < verified->design_count; i++)
        print_row(verify_name_size(verified->designs[i].size).text,
                  verify_regression_sum(regression, &verified->designs[i]));
    if (verified->design_count > 1) print_row("all", verify_regression_sum(regression, NULL));
    if (regression->coverage != NULL) cli_cover_holes(regression->coverage);
}

/* ---- JSON ---- */

static void json_totals(yajl_gen json, verify_totals totals) {
    cli_json_whole(json, "runs", totals.runs);
    cli_json_whole(json, "cycles", totals.cycles);
    cli_json_whole(json, "ctas", totals.ctas);
    cli_json_whole(json, "kernels", totals.kernels);
    cli_json_whole(json, "failed", totals.failures);
    cli_json_whole(json, "mismatches", totals.mismatches);
}

static void json_outputs(yajl_gen json, const char *key, const ctas_outputs *out) {
    cli_json_object(json, key);
#define JSON_OUTPUT(port, bits) cli_json_whole(json, #port, out->port);
    CTAS_OUTPUT_PORTS(JSON_OUTPUT)
    yajl_gen_map_close(json);
}

static void json_failure(yajl_gen json, const verify_result *result) {
    const verify_verdict *verdict = result->failure;
    cli_json_object(json, NULL);
    cli_json_text(json, "size", verify_name_size(result->run.design->size).text);
    cli_json_whole(json, "seed", result->run.seed);
    cli_json_whole(json, "cycle", verdict->cycle);
    cli_json_text(json, "message", verdict->message);
    if (verdict->rule[0] != '\0') cli_json_text(json, "checker", verdict->rule);
    if (verdict->has_model) json_outputs(json, "model", &verdict->model);
    if (verdict->has_outputs) json_outputs(json, "rtl", &verdict->rtl);
    char *rerun = text_of(print_rerun, result);
    if (rerun != NULL) cli_json_text(json, "rerun", rerun);
    free(rerun);
    if (result->replay != NULL) cli_json_text(json, "replay", result->replay);
    yajl_gen_map_close(json);
}

ctas_status cli_verify_json(const cli_verified *verified, ctas_error *error) {
    const verify_regression *regression = verified->regression;
    yajl_gen json = NULL;
    const ctas_status status = cli_json_begin(&json, error);
    if (status != CTAS_OK) return status;
    cli_json_text(json, "check", verified->designs->checker_only ? "checker" : "lockstep");
    json_totals(json, verify_regression_sum(regression, NULL));
    cli_json_array(json, "sizes");
    for (size_t i = 0; i < verified->design_count; i++) {
        cli_json_object(json, NULL);
        cli_json_text(json, "size", verify_name_size(verified->designs[i].size).text);
        cli_json_whole(json, "sms", verified->designs[i].size.sms);
        json_totals(json, verify_regression_sum(regression, &verified->designs[i]));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    cli_json_array(json, "failures");
    for (size_t i = 0; i < regression->count; i++)
        if (regression->results[i].failure != NULL) json_failure(json, &regression->results[i]);
    yajl_gen_array_close(json);
    cli_json_end(json);
    return CTAS_OK;
}

/* ---- JUnit ---- */

/* Only ASCII, since a path or a design's message need not be UTF-8. */
static void xml_text(const char *text, FILE *file) {
    for (const char *c = text; c != NULL && *c != '\0'; c++) {
        if (strchr("<>&\"", *c) != NULL)
            fprintf(file, "&#%d;", *c);
        else
            fputc(*c == '\n' || (*c >= ' ' && *c <= '~') ? *c : '?', file);
    }
}

static void junit_totals(const char *element, const char *name, verify_totals totals, FILE *file) {
    fprintf(file,
            "<%s name=\"%s\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
            "\" errors=\"0\" time=\"%.3f\">\n",
            element, name, totals.runs, totals.failures, totals.seconds);
}

static void junit_case(const verify_result *result, FILE *file) {
    fprintf(file, " <testcase classname=\"verify.%s\" name=\"seed %" PRIu32 "\" time=\"%.3f\"",
            verify_name_size(result->run.design->size).text, result->run.seed, result->seconds);
    if (result->failure == NULL) {
        fputs("/>\n", file);
        return;
    }
    fputs("><failure message=\"", file);
    xml_text(result->failure->message, file);
    fputs("\">", file);
    char *details = text_of(print_failure, result);
    xml_text(details, file);
    free(details);
    fputs("</failure></testcase>\n", file);
}

void cli_verify_junit(const void *what, FILE *file) {
    const cli_verified *verified = what;
    const verify_regression *regression = verified->regression;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", file);
    junit_totals("testsuites", "ctas verify", verify_regression_sum(regression, NULL), file);
    for (size_t d = 0; d < verified->design_count; d++) {
        const verify_design *design = &verified->designs[d];
        junit_totals("testsuite", verify_name_size(design->size).text,
                     verify_regression_sum(regression, design), file);
        for (size_t i = 0; i < regression->count; i++)
            if (regression->results[i].run.design == design)
                junit_case(&regression->results[i], file);
        fputs("</testsuite>\n", file);
    }
    fputs("</testsuites>\n", file);
}
