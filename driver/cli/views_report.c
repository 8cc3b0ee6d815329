/* The advice in the report of `ctas run`. */
#include "cli/print.h"
#include "cli/views_state.h"

#include <string.h>
#include <unistd.h>

enum { MOST_PRINTED = 5, LABEL_WIDTH = 12, LINE_WIDTH = 100 };

static const view_run *advised_run(const cli_views *views) {
    return views != NULL && views->panels[0].run->wants.advice ? views->panels[0].run : NULL;
}

static view_words words_of(const view_run *run, const view_advice *advice) {
    view_words marked, named;
    view_advice_words(&run->ledger, run->releases, run->result, advice, &marked);
    view_advice_name(&run->steps, &advice->worst, marked.what, named.what);
    view_advice_name(&run->steps, &advice->worst, marked.remedy, named.remedy);
    return named;
}

/* Breaks lines at spaces. The names in the text have been made fit to show. */
static void print_paragraph(const char *label, const char *text) {
    const size_t room = LINE_WIDTH - LABEL_WIDTH;
    for (; *text != '\0'; label = "") {
        size_t size = strlen(text);
        if (size > room)
            for (size = room; size > 0 && text[size] != ' ';) size--;
        if (size == 0) size = strcspn(text + 1, " ") + 1;
        printf("%-*s%.*s\n", LABEL_WIDTH, label, (int)size, text);
        text += size + (text[size] == ' ');
    }
}

static void print_parts(const view_run *run) {
    const char *label = "GPU time";
    putchar('\n');
    for (view_part part = 0; part < VIEW_PARTS && run->result->makespan_us > 0; part++) {
        const view_part_name name = view_part_name_of(part);
        const double percent = 100 * run->ledger.parts[part] / run->result->makespan_us;
        if (percent < 0.05) continue;
        printf("%-*s%5.1f%% %s", LABEL_WIDTH, label, percent, name.label);
        printf(part == VIEW_USED ? "\n" : ": %s\n", name.meaning);
        label = "";
    }
}

static void print_overlap(const view_run *run) {
    for (size_t i = 0; i < run->overlap.count; i++) {
        const view_remark *remark = &run->overlap.remarks[i];
        char named[VIEW_SENTENCE];
        view_advice_name(&run->steps, &remark->example, remark->text, named);
        if (i == 0) putchar('\n');
        print_paragraph(i == 0 ? "overlap" : "", named);
    }
}

static void print_versus(const cli_views *views) {
    const double first_us = views->panels[0].run->result->makespan_us;
    const double second_us = views->versus_result->makespan_us;
    printf("\n%-*s%.1f us", LABEL_WIDTH, "versus", second_us);
    if (first_us > 0) printf(" (%+.1f%%)", 100 * (second_us / first_us - 1));
    fputs(" with ", stdout);
    cli_print_text(views->versus_title, stdout);
    putchar('\n');
}

void cli_views_print(const cli_views *views) {
    const view_run *run = advised_run(views);
    if (run == NULL && isatty(STDOUT_FILENO))
        puts("\n--advice or --html FILE says what held the kernels back.");
    if (run == NULL) return;
    print_parts(run);
    print_overlap(run);
    if (run->advice_count == 0)
        printf("\n%-*snone: no wait, gap or tail takes 1%% of the run\n", LABEL_WIDTH, "advice");
    for (size_t i = 0; i < run->advice_count && i < MOST_PRINTED; i++) {
        const view_words words = words_of(run, &run->advice[i]);
        char label[32];
        snprintf(label, sizeof label, "advice %zu", i + 1);
        putchar('\n');
        print_paragraph(label, words.what);
        print_paragraph("", words.remedy);
    }
    if (run->advice_count > MOST_PRINTED)
        printf("\n(%zu more with --json or --html)\n", run->advice_count - MOST_PRINTED);
    if (views->versus_result != NULL) print_versus(views);
}

static void put_advice(yajl_gen json, const view_run *run, const view_advice *advice) {
    const view_words words = words_of(run, advice);
    const uint32_t other = advice->worst.other, kernels = run->steps.kernel_count;
    cli_json_object(json, NULL);
    cli_json_text(json, "cause", view_cause_name_of(advice->worst.cause).key);
    cli_json_real(json, "us", advice->us);
    cli_json_whole(json, "cases", advice->launches);
    cli_json_whole(json, "kernel", advice->worst.kernel);
    if (other < kernels) cli_json_whole(json, "other_kernel", other);
    if (other >= kernels && other != VIEW_NO_STEP) cli_json_whole(json, "copy", other - kernels);
    cli_json_text(json, "text", words.what);
    cli_json_text(json, "remedy", words.remedy);
    yajl_gen_map_close(json);
}

void cli_views_put(yajl_gen json, const cli_views *views) {
    const view_run *run = advised_run(views);
    if (run == NULL) return;
    cli_json_object(json, "gpu_time");
    for (view_part part = 0; part < VIEW_PARTS; part++)
        cli_json_real(json, view_part_name_of(part).key, run->ledger.parts[part]);
    yajl_gen_map_close(json);
    cli_json_array(json, "advice");
    for (size_t i = 0; i < run->advice_count; i++) put_advice(json, run, &run->advice[i]);
    yajl_gen_array_close(json);
}
