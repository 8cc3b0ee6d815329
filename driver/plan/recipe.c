/* text:   METHOD GROUP... OPTION...
   group:  MEMBER[+MEMBER][@KIB]
   member: KERNEL[:LIMIT[-TAKEOVER]][xTURN] */
#include "plan/recipe.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *plan_method_name(plan_method method) {
    static const char *const names[PLAN_METHOD_COUNT] = {
        "plain", "streams", "slices", "ccuda", "scuda", "limits", "mix", "throttle", "credits"};
    return names[method];
}

uint32_t plan_group_carveout(const plan_model *model, const plan_group *group) {
    return group->carveout == PLAN_OWN_CARVEOUT
               ? model->facts[group->members[0].kernel].need.carveout_bytes
               : model->gpu->carveouts[group->carveout];
}

void plan_recipe_reset(const plan_model *model, plan_recipe *recipe, plan_method method) {
    *recipe =
        (plan_recipe){.method = method, .groups = recipe->groups, .group_count = model->count};
    for (uint32_t k = 0; k < model->count; k++) recipe->groups[k] = plan_alone(k);
}

static void write_group(FILE *out, const ctas_gpu *gpu, const plan_group *group) {
    for (uint32_t i = 0; i < group->size; i++) {
        const plan_member *member = &group->members[i];
        fprintf(out, "%c%u", i == 0 ? ' ' : '+', member->kernel);
        if (member->limit != 0) fprintf(out, ":%u", member->limit);
        if (member->takeover != 0) fprintf(out, "-%u", member->takeover);
        if (member->turn != 0) fprintf(out, "x%u", member->turn);
    }
    if (group->carveout != PLAN_OWN_CARVEOUT)
        fprintf(out, "@%u", gpu->carveouts[group->carveout] / 1024);
}

char *plan_recipe_text(const plan_model *model, const plan_recipe *recipe) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out == NULL) return NULL;
    fputs(plan_method_name(recipe->method), out);
    for (uint32_t g = 0; recipe->method != PLAN_PLAIN && g < recipe->group_count; g++)
        write_group(out, model->gpu, &recipe->groups[g]);
    if (recipe->slice != 0) fprintf(out, " size=%u", recipe->slice);
    if (recipe->parts != 0) fprintf(out, " parts=%u", recipe->parts);
    if (recipe->streams != 0) fprintf(out, " streams=%u", recipe->streams);
    if (recipe->graph) fputs(" graph", out);
    const bool failed = ferror(out) != 0;
    if (fclose(out) == 0 && !failed) return text;
    free(text);
    return NULL;
}

static const char *past_spaces(const char *text) {
    return text + strspn(text, " ");
}

static int word_length(const char *word) {
    const size_t length = strcspn(word, " ");
    return length < 80 ? (int)length : 80;
}

static bool take(const char **at, const char *word) {
    const size_t length = strlen(word);
    if (strncmp(*at, word, length) != 0) return false;
    *at += length;
    return true;
}

/* Takes `mark` and the number after it, or else nothing. */
static bool take_number(const char **at, const char *mark, uint32_t least, uint32_t *number) {
    const char *digits = *at;
    if (!take(&digits, mark) || !isdigit((unsigned char)*digits)) return false;
    char *end = NULL;
    const unsigned long long value = strtoull(digits, &end, 10);
    if (value < least || value > INT32_MAX) return false;
    *number = (uint32_t)value;
    *at = end;
    return true;
}

static bool at_word_end(const char *at) {
    return *at == ' ' || *at == '\0';
}

ctas_status plan_text_method(const char *text, plan_method *method, bool *names_kernels,
                             ctas_error *error) {
    text = past_spaces(text);
    for (plan_method m = PLAN_PLAIN; m < PLAN_METHOD_COUNT; m++) {
        const char *at = text;
        if (!take(&at, plan_method_name(m)) || !at_word_end(at)) continue;
        *method = m;
        *names_kernels = isdigit((unsigned char)*past_spaces(at));
        return CTAS_OK;
    }
    return ctas_fail(error, CTAS_BAD_INPUT,
                     "a plan starts with plain, streams, slices, ccuda, scuda, limits, mix, "
                     "throttle or credits, not \"%.*s\"",
                     word_length(text), text);
}

static ctas_status read_group(const ctas_gpu *gpu, const char **at, plan_group *group,
                              ctas_error *error) {
    *group = (plan_group){.carveout = PLAN_OWN_CARVEOUT};
    while (group->size < 2 &&
           take_number(at, group->size == 0 ? "" : "+", 0, &group->members[group->size].kernel)) {
        plan_member *member = &group->members[group->size++];
        if (take_number(at, ":", 1, &member->limit)) take_number(at, "-", 1, &member->takeover);
        take_number(at, "x", 1, &member->turn);
    }
    uint32_t kib = 0;
    if (!take_number(at, "@", 0, &kib)) return CTAS_OK;
    for (uint32_t i = 0; i < gpu->carveout_count; i++)
        if (gpu->carveouts[i] / 1024 == kib) group->carveout = (int32_t)i;
    if (group->carveout != PLAN_OWN_CARVEOUT) return CTAS_OK;
    return ctas_fail(error, CTAS_BAD_INPUT, "%s has no carve-out of %u KiB", gpu->name, kib);
}

static void read_option(const char **at, plan_recipe *recipe) {
    if (take_number(at, "size=", 1, &recipe->slice))
        recipe->parts = 0;
    else if (take_number(at, "parts=", 1, &recipe->parts))
        recipe->slice = 0;
    else if (take(at, "graph"))
        recipe->graph = true;
    else
        take_number(at, "streams=", 1, &recipe->streams);
}

ctas_status plan_recipe_read(const plan_model *model, const char *text, plan_recipe *recipe,
                             ctas_error *error) {
    const char *at = past_spaces(text) + strlen(plan_method_name(recipe->method));
    uint32_t groups = 0;
    for (at = past_spaces(at); *at != '\0'; at = past_spaces(at)) {
        const char *word = at;
        if (!isdigit((unsigned char)*at)) {
            read_option(&at, recipe);
        } else if (groups == model->count) {
            return ctas_fail(error, CTAS_BAD_INPUT, "it names more than the batch's %u kernels",
                             model->count);
        } else {
            const ctas_status status = read_group(model->gpu, &at, &recipe->groups[groups], error);
            if (status != CTAS_OK) return status;
            recipe->group_count = ++groups;
        }
        if (at == word || !at_word_end(at))
            return ctas_fail(error, CTAS_BAD_INPUT,
                             "\"%.*s\" is no group such as 0:2-8+1:3@64, nor size=N, parts=N, "
                             "streams=N or graph",
                             word_length(word), word);
    }
    return CTAS_OK;
}
