#include "cli/simulate.h"
#include "cli/views_state.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ctas_status cli_view_take(cli_view_options *options, int option, const char *value,
                          ctas_error *error) {
    if (option == CLI_ADVICE) options->advice = true;
    if (option == CLI_TRACE) options->trace = value;
    if (option == CLI_HTML) options->html = value;
    if (option != CLI_VERSUS) return CTAS_OK;
    if (options->versus_count == CLI_MOST_VERSUS)
        return ctas_fail(error, CTAS_BAD_INPUT, "--versus can be given at most %d times",
                         CLI_MOST_VERSUS);
    options->versus[options->versus_count++] = value;
    return CTAS_OK;
}

static void add_to_title(char title[CLI_TITLE_BYTES], const char *word) {
    const size_t used = strlen(title);
    snprintf(title + used, CLI_TITLE_BYTES - used, "%s%s", used > 0 ? ", " : "", word);
}

/* ---- Outputs ---- */

static ctas_status open_outputs(cli_views *views, ctas_error *error) {
    const cli_view_options *options = views->options;
    ctas_status status = CTAS_OK;
    if (options->trace != NULL) status = view_sink_open_file(&views->trace, options->trace, error);
    if (status == CTAS_OK && options->html != NULL)
        status = view_sink_open_file(&views->page, options->html, error);
    return status;
}

/* ---- The second run ---- */

/* NAME=VALUE stands for the option --NAME, if that is one of these, and else for a key. */
static int option_of(const char *change, const char **value) {
    static const struct option options[] = {CLI_WORKLOAD_OPTIONS,
                                            {"gpu", required_argument, NULL, CLI_GPU}};
    const size_t length = strcspn(change, "=");
    *value = change + length + 1;
    for (const struct option *it = options; it < options + CTAS_COUNT_OF(options); it++)
        if (strlen(it->name) == length && strncmp(it->name, change, length) == 0) return it->val;
    *value = change;
    return CLI_SET;
}

/* Where only keys differ, it shares the first run's workload. */
static ctas_status open_versus(cli_views *views, const cli_job *first, ctas_error *error) {
    const cli_view_options *options = views->options;
    cli_setup setup = *views->setup;
    setup.earlier = first;
    char *words[CLI_MOST_VERSUS];
    cli_operands files = {.words = words};
    bool only_keys = true;
    ctas_status status = CTAS_OK;
    for (int i = 0; i < options->versus_count && status == CTAS_OK; i++) {
        const char *change = options->versus[i], *value = NULL;
        const bool is_file = strchr(change, '=') == NULL || access(change, F_OK) == 0;
        const int option = is_file ? 0 : option_of(change, &value);
        add_to_title(views->versus_title, change);
        only_keys &= option == CLI_SET;
        if (is_file)
            words[files.count++] = (char *)change;
        else
            status = cli_setup_take(&setup, option, value, error);
    }
    if (status != CTAS_OK) return status;
    if (files.count == 0) files = views->workloads;
    status = only_keys ? cli_settings_open(&views->versus.settings, &setup, &first->gpu, error)
                       : cli_job_open(&views->versus, &setup, files.words, files.count, error);
    views->versus_workload = only_keys ? first->workload : views->versus.workload;
    return status;
}

static ctas_status of_versus(ctas_status status, ctas_error *error) {
    return status == CTAS_OK ? status : ctas_fail(error, status, "--versus: %s", error->message);
}

ctas_status cli_views_open(cli_views **opened, const cli_view_options *options,
                           const cli_setup *setup, const cli_operands *workloads,
                           ctas_error *error) {
    *opened = NULL;
    if (options->versus_count > 0 && options->html == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--versus adds a run to a page, so it needs --html");
    if (!options->advice && options->trace == NULL && options->html == NULL) return CTAS_OK;
    cli_views *views = *opened = calloc(1, sizeof *views);
    if (views == NULL) return view_no_memory(error);
    views->options = options;
    views->setup = setup;
    views->workloads = *workloads;
    for (int i = 0; i < workloads->count; i++) add_to_title(views->title, workloads->words[i]);
    return open_outputs(views, error);
}

void cli_views_close(cli_views *views) {
    if (views == NULL) return;
    for (size_t i = 0; i < views->panel_count; i++) view_run_close(views->panels[i].run);
    view_sink_close(&views->trace);
    view_sink_close(&views->page);
    ctas_result_free(views->versus_result);
    cli_job_close(&views->versus);
    free(views);
}

/* ---- Runs ---- */

static ctas_status add_panel(cli_views *views, const cli_job *job, const char *title,
                             view_wants wants, view_run **run, ctas_error *error) {
    const ctas_status status = view_run_open(run, job->workload, job->settings, wants, error);
    views->panels[views->panel_count++] = (view_panel){*run, title};
    return status;
}

static ctas_status watch(cli_views *views, const cli_job *job, const char *title, view_sink *trace,
                         ctas_hooks hooks, ctas_result **result, ctas_error *error) {
    const bool page = views->options->html != NULL;
    const view_wants wants = {page || views->options->advice, page, trace};
    view_run *run = NULL;
    ctas_status status = add_panel(views, job, title, wants, &run, error);
    if (status != CTAS_OK) return status;
    const ctas_watcher watcher = view_run_watcher(run);
    status = cli_simulate_watched(job->workload, job->settings, hooks, &watcher, result, error);
    return status == CTAS_OK ? view_run_finish(run, *result, error) : status;
}

ctas_status cli_views_simulate(cli_views *views, const cli_job *job, ctas_hooks hooks,
                               ctas_result **result, ctas_error *error) {
    if (views == NULL) return cli_simulate(job->workload, job->settings, hooks, result, error);
    const ctas_status status =
        views->options->versus_count > 0 ? open_versus(views, job, error) : CTAS_OK;
    if (status != CTAS_OK) return of_versus(status, error);
    view_sink *trace = views->options->trace != NULL ? &views->trace : NULL;
    return watch(views, job, views->title, trace, hooks, result, error);
}

ctas_status cli_views_add_recording(cli_views *views, const cli_job *job,
                                    const ctas_recording *recording, const char *path,
                                    ctas_error *error) {
    if (views == NULL) return CTAS_OK;
    view_run *run = NULL;
    const ctas_status status =
        add_panel(views, job, path, (view_wants){.picture = true}, &run, error);
    return status == CTAS_OK ? view_run_replay(run, recording, error) : status;
}

static ctas_status save_trace(cli_views *views, ctas_error *error) {
    const ctas_status status = view_sink_commit(&views->trace, error);
    char note[512];
    view_trace_note(&views->panels[0].run->trace, note, sizeof note);
    if (status == CTAS_OK && note[0] != '\0')
        cli_say("%s is thinned, to stay of a size that Perfetto opens: %s. --ctas writes every CTA",
                views->options->trace, note);
    return status;
}

ctas_status cli_views_save(cli_views *views, ctas_error *error) {
    if (views == NULL) return CTAS_OK;
    const cli_view_options *options = views->options;
    ctas_status status = CTAS_OK;
    if (options->versus_count > 0) {
        const cli_job job = {.workload = views->versus_workload,
                             .settings = views->versus.settings};
        status = watch(views, &job, views->versus_title, NULL, (ctas_hooks){0},
                       &views->versus_result, error);
        if (status != CTAS_OK) return of_versus(status, error);
    }
    if (options->html != NULL) {
        status = view_page_write(&views->page, views->panels, views->panel_count, error);
        if (status == CTAS_OK) status = view_sink_commit(&views->page, error);
    }
    return status == CTAS_OK && options->trace != NULL ? save_trace(views, error) : status;
}
