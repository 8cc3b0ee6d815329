/* The options that show a run (docs/views.md): --advice, --trace, --html and --versus. Every call
   here takes NULL for `views`, which is what there is when none was asked for. */
#ifndef CTAS_CLI_VIEWS_H
#define CTAS_CLI_VIEWS_H

#include "cli/setup.h"

#include <ctas/recording.h>
#include <ctas/run.h>
#include <yajl/yajl_gen.h>

enum { CLI_ADVICE = 0x600, CLI_TRACE, CLI_HTML, CLI_VERSUS, CLI_MOST_VERSUS = 32 };

/* clang-format off */
#define CLI_VIEW_OPTIONS                               \
    {"advice", no_argument, NULL, CLI_ADVICE},         \
    {"trace", required_argument, NULL, CLI_TRACE},     \
    {"html", required_argument, NULL, CLI_HTML},       \
    {"versus", required_argument, NULL, CLI_VERSUS}
/* clang-format on */

#define CLI_VIEW_HELP                                                                              \
    "  --advice          say where the GPU's time went, and what held kernels back\n"              \
    "  --html FILE       write a page with that advice and a picture of every SM\n"                \
    "  --versus CHANGE   add a second run to the page: of another workload FILE, or with\n"        \
    "                    KEY=VALUE, gpu=NAME, stream=WHAT=ID or priority=WHAT=N. May be "          \
    "repeated\n"                                                                                   \
    "  --trace FILE      write a timeline for Perfetto\n"

typedef struct {
    bool advice;
    const char *trace, *html;
    const char *versus[CLI_MOST_VERSUS];
    int versus_count;
} cli_view_options;

static inline bool cli_is_view_option(int option) {
    return option >= CLI_ADVICE && option <= CLI_VERSUS;
}

ctas_status cli_view_take(cli_view_options *options, int option, const char *value,
                          ctas_error *error);

typedef struct cli_views cli_views;

/* Opens the outputs, so that a bad path fails before a long run. The views borrow the options,
   the setup and the names. Close them even after a failure. */
ctas_status cli_views_open(cli_views **opened, const cli_view_options *options,
                           const cli_setup *setup, const cli_operands *workloads,
                           ctas_error *error);
void cli_views_close(cli_views *views);

/* cli_simulate, in the sight of the views. They borrow the job and the result until they are saved
   and printed. */
ctas_status cli_views_simulate(cli_views *views, const cli_job *job, ctas_hooks hooks,
                               ctas_result **result, ctas_error *error);

/* Adds a complete recording to the page, which has room for two runs or recordings. */
ctas_status cli_views_add_recording(cli_views *views, const cli_job *job,
                                    const ctas_recording *recording, const char *path,
                                    ctas_error *error);

/* Simulates the second run, if there is one, and writes the files. */
ctas_status cli_views_save(cli_views *views, ctas_error *error);

/* The advice: as lines of the report, and as its members in JSON. */
void cli_views_print(const cli_views *views);
void cli_views_put(yajl_gen json, const cli_views *views);

#endif
