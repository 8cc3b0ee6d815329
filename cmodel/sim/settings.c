#include "sim/settings.h"

#include "sim/traced.h"

#include "base/suggest.h"
#include "base/value.h"
#include "base/vector.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const policies[] = {"hardware", "round-robin", NULL};
static const char *const switches[] = {"off", "on", NULL};
static const char *const throttles[] = {"off", "static", "contention", "dyncta", "lcs", NULL};

typedef struct {
    const char *name;
    size_t offset;
    const char *const *words; /* NULL for a number */
    uint32_t initial, least, most;
    const char *help;
} key;

#define WORD(member, words, initial) offsetof(ctas_settings, member), words, initial, 0, 0
#define NUMBER(member, initial, least, most)                                                       \
    offsetof(ctas_settings, member), NULL, initial, least, most

static const key keys[] = {
    {"policy", WORD(policy, policies, CTAS_POLICY_HARDWARE),
     "hardware, round-robin, or your own FILE.c or FILE.so"},
    {"policy.parameter", NUMBER(policy_parameter, 0, 0, UINT32_MAX),
     "a number for your own policy to read"},
    {"credits", WORD(credits, switches, 0), "limit each SM's share of a grid"},
    {"credits.active", NUMBER(credits_active, 1, 1, 30000),
     "waves at the end of a grid that any SM may take"},
    {"credits.loose", NUMBER(credits_loose, 0, 0, 30000),
     "CTAs that an SM may take above its share"},
    {"throttle", WORD(throttle, throttles, 0),
     "CTAs per SM: off, static, contention, dyncta or lcs"},
    {"throttle.limit", NUMBER(throttle_limit, 32, 1, UINT32_MAX),
     "CTAs per SM under throttle=static"},
    {"throttle.window", NUMBER(throttle_window, 1024, 64, UINT16_MAX), "cycles per stall sample"},
    {"slices", WORD(slices, switches, 0), "equally urgent kernels take turns"},
    {"slices.size", NUMBER(slices_size, 0, 0, UINT32_MAX), "CTAs per slice; 0 is the SM count"},
    {"slices.bypass", NUMBER(slices_bypass, 8, 0, 4095),
     "CTAs that may take the oldest kernel's turn before it is waited for"},
    {"backfill", WORD(backfill, switches, 0), "later kernels take room that earlier ones cannot"},
    {"backfill.bypass", NUMBER(backfill_bypass, 1024, 0, 4095),
     "CTAs that may pass the oldest kernel before it is waited for"},
    {"traces.queueing_percent", NUMBER(queueing_percent, CTAS_QUEUEING_PERCENT, 0, 10000),
     "what a full GPU adds to the time of a CTA from another trace"},
    {"traces.max_gap_us", NUMBER(max_gap_us, 0, 0, UINT32_MAX),
     "cuts a trace's longer gaps to this; 0 keeps them"},
    {"seed", NUMBER(seed, 1, 0, UINT32_MAX), "draws the CTA sizes of kernels with a `spread`"},
    {"sim.check", WORD(check, switches, 1), "run the checker on the dispatcher's ports"},
    {"sim.skip", WORD(skip, switches, 1), "skip idle cycles; the result is the same"},
    {"sim.tolerance_ppm", NUMBER(tolerance_ppm, 20000, 0, 1000000),
     "error in a CTA's time that may build up before bandwidth is shared out again"},
};

static const char gpu_prefix[] = "gpu.";

static uint32_t *member_of(ctas_settings *settings, const key *k) {
    return (uint32_t *)((char *)settings + k->offset);
}

ctas_settings *ctas_settings_new(const ctas_gpu *gpu) {
    ctas_settings *settings = calloc(1, sizeof *settings);
    if (settings == NULL) return NULL;
    settings->gpu = *gpu;
    for (size_t i = 0; i < CTAS_COUNT_OF(keys); i++)
        *member_of(settings, &keys[i]) = keys[i].initial;
    return settings;
}

void ctas_settings_free(ctas_settings *settings) {
    free(settings);
}

const ctas_gpu *ctas_settings_gpu(const ctas_settings *settings) {
    return &settings->gpu;
}

ctas_status ctas_settings_set(ctas_settings *settings, const char *name, const char *value,
                              ctas_error *error) {
    ctas_suggestion suggestion = {.word = name};
    ctas_setting known;
    for (size_t i = 0; ctas_settings_get(settings, i, &known); i++) {
        ctas_suggest_consider(&suggestion, known.name);
        if (strcmp(name, known.name) != 0) continue;
        if (i >= CTAS_COUNT_OF(keys))
            return ctas_gpu_set(&settings->gpu, name + strlen(gpu_prefix), value, error);
        const key *k = &keys[i];
        uint32_t *member = member_of(settings, k);
        if (k->words == NULL)
            return ctas_value_whole(name, value, k->least, k->most, member, error);
        const ctas_status status = ctas_value_word(name, value, k->words, member, error);
        if (status == CTAS_OK && k->words == policies) settings->plugin = (ctas_policy){0};
        return status;
    }
    return ctas_fail(error, CTAS_BAD_INPUT, "unknown key \"%s\"%s", name,
                     ctas_suggest_hint(&suggestion));
}

ctas_status ctas_settings_set_policy(ctas_settings *settings, const char *name,
                                     const ctas_policy *policy, ctas_error *error) {
    if (policy->version == 0)
        return ctas_fail(error, CTAS_BAD_INPUT, "policy %s lacks .version = CTAS_POLICY_VERSION",
                         name);
    if (policy->version > CTAS_POLICY_VERSION)
        return ctas_fail(error, CTAS_BAD_INPUT,
                         "policy %s is of version %" PRIu32
                         ", but this ctas reads up to version %d",
                         name, policy->version, CTAS_POLICY_VERSION);
    settings->policy = CTAS_POLICY_HARDWARE;
    settings->plugin = *policy; /* once there is a version 2, copy only what version 1 had of it */

    /* The end of a long path says more than its start. */
    const size_t length = strlen(name), most = sizeof settings->plugin_name - 1;
    snprintf(settings->plugin_name, most + 1, "%s", name + (length > most ? length - most : 0));
    return CTAS_OK;
}

bool ctas_settings_get(const ctas_settings *settings, size_t index, ctas_setting *setting) {
    if (index >= CTAS_COUNT_OF(keys)) {
        double figure = 0;
        const char *name =
            ctas_gpu_key(&settings->gpu, index - CTAS_COUNT_OF(keys), &figure, &setting->help);
        if (name == NULL) return false;
        snprintf(setting->name, sizeof setting->name, "%s%s", gpu_prefix, name);
        snprintf(setting->value, sizeof setting->value, "%.15g", figure);
        char *comma = strchr(setting->value, ','); /* from the program's locale */
        if (comma != NULL) *comma = '.';
        return true;
    }
    const key *k = &keys[index];
    const uint32_t value = *(const uint32_t *)((const char *)settings + k->offset);
    snprintf(setting->name, sizeof setting->name, "%s", k->name);
    if (k->words == policies && ctas_has_plugin(settings))
        snprintf(setting->value, sizeof setting->value, "%s", settings->plugin_name);
    else if (k->words != NULL)
        snprintf(setting->value, sizeof setting->value, "%s", k->words[value]);
    else
        snprintf(setting->value, sizeof setting->value, "%" PRIu32, value);
    setting->help = k->help;
    return true;
}
