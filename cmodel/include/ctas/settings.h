/* All that decides a run besides its workload: the GPU, the policy and the mechanisms. */
#ifndef CTAS_SETTINGS_H
#define CTAS_SETTINGS_H

#include <ctas/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ctas_settings ctas_settings;

/* The defaults on a copy of `gpu`, or NULL without memory. */
ctas_settings *ctas_settings_new(const ctas_gpu *gpu);
void ctas_settings_free(ctas_settings *settings); /* NULL is safe */

/* Sets one of the keys that `ctas list keys` shows, such as "policy", "credits" or "gpu.sms". On
   failure nothing changes. */
ctas_status ctas_settings_set(ctas_settings *settings, const char *name, const char *value,
                              ctas_error *error);

/* Makes a copy of your own policy (ctas/policy.h) the value of the key "policy", which then reads
   as `name`. It runs only on the C model, and its code must stay loaded. */
struct ctas_policy;
ctas_status ctas_settings_set_policy(ctas_settings *settings, const char *name,
                                     const struct ctas_policy *policy, ctas_error *error);

typedef struct {
    char name[48];
    char value[256];
    const char *help;
} ctas_setting;

/* Key `index` with its present value; false past the last. The order may change in a release. */
bool ctas_settings_get(const ctas_settings *settings, size_t index, ctas_setting *setting);

/* The GPU, after every "gpu." key. It lasts as long as the settings. */
const ctas_gpu *ctas_settings_gpu(const ctas_settings *settings);

#ifdef __cplusplus
}
#endif
#endif
