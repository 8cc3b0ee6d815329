#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_TRIALS = 3, MOST_TRIALS = 1000 };

static ctas_status set_text(char **text, const char *value, const char *none, ctas_error *error) {
    const bool clears = value[0] == '\0' || strcmp(value, none) == 0;
    char *copy = clears ? NULL : strdup(value);
    if (!clears && copy == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory");
    free(*text);
    *text = copy;
    return CTAS_OK;
}

static ctas_status set_switch(bool *flag, const char *key, const char *value, const char *no,
                              const char *yes, ctas_error *error) {
    if (strcmp(value, no) != 0 && strcmp(value, yes) != 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "%s must be %s or %s, not \"%s\"", key, no, yes,
                         value);
    *flag = strcmp(value, yes) == 0;
    return CTAS_OK;
}

static ctas_status set_trials(runtime_options *options, const char *value, ctas_error *error) {
    char *end;
    const long trials = strtol(value, &end, 10);
    if (end == value || *end != '\0' || trials < 0 || trials > MOST_TRIALS)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "trials must be a whole number from 0 to %d, not \"%s\"", MOST_TRIALS,
                         value);
    options->trials_given = true;
    options->trials = (uint32_t)trials;
    return CTAS_OK;
}

ctas_status options_set(runtime_options *options, const char *key, const char *value,
                        ctas_error *error) {
    if (strcmp(key, "plan") == 0) return set_text(&options->plan, value, "auto", error);
    if (strcmp(key, "memory") == 0) return set_text(&options->memory, value, "", error);
    if (strcmp(key, "log") == 0) return set_text(&options->log, value, "", error);
    if (strcmp(key, "ncu") == 0) return set_text(&options->ncu, value, "", error);
    if (strcmp(key, "check") == 0)
        return set_switch(&options->check, key, value, "off", "on", error);
    if (strcmp(key, "profiles") == 0)
        return set_switch(&options->measures, key, value, "known", "measured", error);
    if (strcmp(key, "trials") == 0) return set_trials(options, value, error);
    return ctas_fail(
        error, CTAS_BAD_INPUT,
        "the runtime has no key \"%s\"; it has plan, trials, memory, profiles, ncu, check and log",
        key);
}

uint32_t options_trials(const runtime_options *options) {
    return options->trials_given ? options->trials : USUAL_TRIALS;
}

void options_free(runtime_options *options) {
    free(options->plan);
    free(options->memory);
    free(options->log);
    free(options->ncu);
}
