#include "cli/setup.h"

#include "plugin/load.h"

#include <stdio.h>
#include <string.h>

static ctas_status take_change(cli_setup *setup, cli_change change, ctas_error *error) {
    if (setup->change_count == CLI_MOST_SETS)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "--stream and --priority can be given at most %d times", CLI_MOST_SETS);
    setup->changes[setup->change_count++] = change;
    return CTAS_OK;
}

ctas_status cli_setup_take(void *user, int option, const char *value, ctas_error *error) {
    cli_setup *setup = user;
    if (option == CLI_GPU) setup->gpu = value;
    if (option == CLI_POLICY) setup->policy = value;
    if (option == CLI_STREAM || option == CLI_PRIORITY)
        return take_change(setup, (cli_change){option == CLI_STREAM, value}, error);
    if (option == CLI_DEVICE) {
        setup->has_device = true;
        return cli_number("--device", value, UINT32_MAX, &setup->device, error);
    }
    if (option != CLI_SET) return CTAS_OK;
    if (strchr(value, '=') == NULL)
        return ctas_fail(error, CTAS_BAD_INPUT, "--set %s: expected KEY=VALUE", value);
    if (setup->set_count == CLI_MOST_SETS)
        return ctas_fail(error, CTAS_BAD_INPUT, "--set can be given at most %d times",
                         CLI_MOST_SETS);
    setup->sets[setup->set_count++] = value;
    return CTAS_OK;
}

static ctas_status set_key(ctas_settings *settings, const cli_setup *setup, const char *key,
                           const char *value, ctas_error *error) {
    const ctas_status status =
        plugin_is_file(key, value) ? cli_spare(setup->outputs, value, error) : CTAS_OK;
    return status == CTAS_OK ? plugin_set_key(settings, key, value, error) : status;
}

ctas_status cli_settings_open(ctas_settings **settings, const cli_setup *setup, const ctas_gpu *gpu,
                              ctas_error *error) {
    *settings = ctas_settings_new(gpu);
    if (*settings == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    ctas_status status = CTAS_OK;
    if (setup->policy != NULL) status = set_key(*settings, setup, "policy", setup->policy, error);
    for (int i = 0; i < setup->set_count && status == CTAS_OK; i++) {
        const char *pair = setup->sets[i], *equals = strchr(pair, '=');
        char key[128];
        snprintf(key, sizeof key, "%.*s", (int)(equals - pair), pair);
        status = set_key(*settings, setup, key, equals + 1, error);
        if (status != CTAS_OK) ctas_fail(error, status, "--set %s: %s", pair, error->message);
    }
    return status;
}

/* What the last of the pairs gave the key, or NULL. */
static const char *last_for(const char *key, const char *const *pairs, int count) {
    const size_t length = strlen(key);
    for (int i = count; i-- > 0;)
        if (strncmp(pairs[i], key, length) == 0 && pairs[i][length] == '=')
            return pairs[i] + length + 1;
    return NULL;
}

/* The key's value, its values if it is an axis, or NULL. */
static const char *given(const cli_setup *setup, const char *key) {
    const char *values = last_for(key, setup->axes, setup->axis_count);
    return values != NULL ? values : last_for(key, setup->sets, setup->set_count);
}

/* No value of a key is a part of another. */
static bool is_given(const cli_setup *setup, const char *key, const char *value) {
    const char *found = given(setup, key);
    return found != NULL && strstr(found, value) != NULL;
}

/* A level or size for a mechanism that was never switched on is most likely an oversight. */
static void warn_of_idle_keys(const cli_setup *setup) {
    static const char *const needs[][3] = {
        {"credits.active", "credits", "on"},      {"credits.loose", "credits", "on"},
        {"throttle.limit", "throttle", "static"}, {"backfill.bypass", "backfill", "on"},
        {"slices.size", "slices", "on"},          {"slices.bypass", "slices", "on"}};
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        if (given(setup, needs[i][0]) != NULL && !is_given(setup, needs[i][1], needs[i][2]))
            cli_say("%s has no effect without --set %s=%s", needs[i][0], needs[i][1], needs[i][2]);
    if (is_given(setup, "backfill", "on") && is_given(setup, "slices", "on"))
        cli_say("backfill has no effect with slices=on, which lets kernels pass each other anyway");
    if (is_given(setup, "throttle", "static") && given(setup, "throttle.limit") == NULL)
        cli_say("throttle=static has no effect without --set throttle.limit=N");
}

static ctas_status spare_named(const cli_setup *setup, char **paths, int count, ctas_error *error) {
    ctas_status status = cli_keep_apart(setup->outputs, error);
    if (status == CTAS_OK) status = cli_spare(setup->outputs, setup->gpu, error);
    return status == CTAS_OK ? cli_spare_each(setup->outputs, paths, count, error) : status;
}

ctas_status cli_job_open(cli_job *job, const cli_setup *setup, char **paths, int count,
                         ctas_error *error) {
    *job = (cli_job){0};
    ctas_gpu gpu;
    const cli_job *earlier = setup->earlier;
    ctas_status status = spare_named(setup, paths, count, error);
    if (status == CTAS_OK)
        status = ctas_gpu_load(&gpu, setup->gpu != NULL ? setup->gpu : "h100", error);
    if (status == CTAS_OK && (earlier == NULL || strcmp(earlier->gpu.notes, gpu.notes) != 0))
        cli_say_gpu_notes(&gpu, setup->gpu);
    for (int i = 0; i < setup->change_count; i++) job->moves |= setup->changes[i].is_stream;
    if (status == CTAS_OK)
        status =
            cli_read_workloads(paths, count, &gpu, setup->has_device ? &setup->device : NULL,
                               earlier != NULL ? earlier->workload : NULL, &job->workload, error);
    if (status == CTAS_OK) status = cli_spare_kernels(setup->outputs, job->workload, error);
    if (status == CTAS_OK && count > 0)
        status = cli_what_if(job->workload, setup->changes, setup->change_count,
                             earlier != NULL && earlier->moves, error);
    if (status != CTAS_OK) return status;
    const ctas_gpu *traced = setup->gpu == NULL ? ctas_workload_gpu(job->workload) : NULL;
    if (earlier == NULL) warn_of_idle_keys(setup);
    job->gpu = traced != NULL ? *traced : gpu;
    return cli_settings_open(&job->settings, setup, &job->gpu, error);
}

void cli_job_close(cli_job *job) {
    ctas_settings_free(job->settings);
    ctas_workload_free(job->workload);
}
