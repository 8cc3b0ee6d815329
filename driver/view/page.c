/* page/types.js describes the JSON. */
#include "view/page.h"

#include "io/entries.h"

#include <ctas/version.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char PAGE[] = {
#include "generated/page.inc"
    0};
static const char DATA_MARK[] = "<!-- data -->";

static const char *comma(size_t index) {
    return index > 0 ? "," : "";
}

static void put_member(view_sink *json, const char *key, const char *text) {
    view_print(json, "\"%s\":", key);
    view_put_string(json, text);
    view_put(json, ",", 1);
}

/* -1 stands for none. */
static int64_t step_number(uint32_t step) {
    return step == VIEW_NO_STEP ? -1 : (int64_t)step;
}

/* The keys that differ from the GPU's defaults. */
static bool put_settings(view_sink *json, const view_steps *steps) {
    ctas_settings *defaults = ctas_settings_new(steps->gpu);
    if (defaults == NULL) return false;
    view_print(json, "\"settings\":[");
    ctas_setting it, usual;
    for (size_t i = 0, count = 0; ctas_settings_get(steps->settings, i, &it); i++) {
        if (ctas_settings_get(defaults, i, &usual) && strcmp(it.value, usual.value) == 0) continue;
        view_print(json, "%s[\"%s\",", comma(count++), it.name);
        view_put_string(json, it.value);
        view_put(json, "]", 1);
    }
    view_print(json, "],");
    ctas_settings_free(defaults);
    return true;
}

static void put_names(view_sink *json, const view_steps *steps) {
    const view_name *names = steps->names.items;
    view_print(json, "\"names\":[");
    for (size_t i = 0; i < steps->names.count; i++) {
        view_print(json, "%s{", comma(i));
        put_member(json, "brief", names[i].brief);
        view_print(json, "\"whole\":");
        view_put_string(json, names[i].whole);
        view_put(json, "}", 1);
    }
    view_print(json, "],\"notes\":[");
    const char *note = NULL;
    for (size_t i = 0; (note = ctas_workload_note(steps->workload, i)) != NULL; i++) {
        view_print(json, "%s", comma(i));
        view_put_string(json, note);
    }
    view_print(json, "],");
}

static void put_step(view_sink *json, const view_run *run, uint32_t number) {
    const view_step *step = &run->steps.at[number];
    const view_times times = view_times_of(run->result, number);
    view_print(json, "%s[%" PRIu32 ",%" PRIu32 ",\"%" PRIu64 "\",%" PRIu32 ",%.3f,%.3f,%.3f",
               comma(number), step->name, step->stream, step->stream_id, step->source,
               times.ready_us, times.start_us, times.end_us);
    const ctas_kernel *kernel = ctas_workload_kernel(run->steps.workload, number);
    if (kernel == NULL) {
        view_print(
            json, ",%" PRIu64 "]",
            ctas_workload_copy(run->steps.workload, number - run->steps.kernel_count)->bytes);
        return;
    }
    view_print(json,
               ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32
               ",\"%s\"",
               kernel->ctas, step->ctas_per_sm, step->wave, step->warps, kernel->shape.threads,
               kernel->shape.regs, kernel->shape.smem, step->limited_by);
    if (run->wants.advice)
        view_print(json, ",%.3f,%d,%" PRId64, run->ledger.accounts[number].tail_us,
                   (int)run->releases[number].cause, step_number(run->releases[number].other));
    view_put(json, "]", 1);
}

/* Those that the dispatcher made a kernel sit through, and that would show. */
static void put_waits(view_sink *json, const view_run *run) {
    const view_finding *findings = run->findings.all.items;
    view_print(json, "\"waits\":[");
    for (size_t i = 0, count = 0; i < run->findings.all.count; i++) {
        const view_finding *it = &findings[i];
        if (it->cause > VIEW_KERNEL_TABLE) continue;
        const view_times times = view_times_of(run->result, it->kernel);
        if (it->us < 0.02 * (times.end_us - times.ready_us)) continue;
        view_print(json, "%s[%" PRIu32 ",%d,%" PRId64 ",%.3f]", comma(count++), it->kernel,
                   (int)it->cause, step_number(it->other), it->us);
    }
    view_print(json, "],\"causes\":[");
    for (view_cause cause = 0; cause < VIEW_CAUSES; cause++) {
        const view_cause_name name = view_cause_name_of(cause);
        view_print(json, "%s{\"key\":\"%s\",\"phrase\":\"%s\"}", comma(cause), name.key,
                   name.phrase);
    }
    view_print(json, "],");
}

static void put_advice(view_sink *json, const view_run *run) {
    view_print(json, "\"advice\":[");
    for (size_t i = 0; i < run->advice_count; i++) {
        const view_advice *advice = &run->advice[i];
        view_words words;
        view_advice_words(&run->ledger, run->releases, run->result, advice, &words);
        view_print(json, "%s{", comma(i));
        put_member(json, "what", words.what);
        put_member(json, "remedy", words.remedy);
        view_print(json, "\"cause\":%d,\"kernel\":%" PRIu32 ",\"other\":%" PRId64 ",\"us\":%.3f}",
                   (int)advice->worst.cause, advice->worst.kernel, step_number(advice->worst.other),
                   advice->us);
    }
    view_print(json, "],\"parts\":[");
    for (view_part part = 0; run->wants.advice && part < VIEW_PARTS; part++) {
        const view_part_name name = view_part_name_of(part);
        view_print(json, "%s{\"label\":\"%s\",\"meaning\":\"%s\",\"us\":%.6f}", comma(part),
                   name.label, name.meaning, run->ledger.parts[part]);
    }
    view_print(json, "],");
}

static void put_overlap(view_sink *json, const view_run *run) {
    view_print(json, "\"busy\":%.6f,\"overlap\":[", run->ledger.busy_us);
    for (size_t i = 0; i < run->overlap.count; i++) {
        const view_remark *remark = &run->overlap.remarks[i];
        view_print(json, "%s{", comma(i));
        put_member(json, "text", remark->text);
        view_print(json, "\"kernel\":%" PRIu32 ",\"other\":%" PRIu32 "}", remark->example.kernel,
                   remark->example.other);
    }
    view_print(json, "],");
}

/* Time 0 is the first CTA's start, but the makespan may begin with a copy before it. */
static double begin_of(const view_run *run) {
    double begin_us = 0;
    for (size_t i = 0; i < run->result->copy_count; i++)
        if (ctas_copy_extends_makespan(ctas_workload_copy(run->steps.workload, i)))
            begin_us = fmin(begin_us, run->result->copies[i].start_us);
    return begin_us;
}

static bool describe(view_sink *json, const view_panel *panel) {
    const view_run *run = panel->run;
    const ctas_result *result = run->result;
    view_put(json, "{", 1);
    put_member(json, "version", CTAS_VERSION);
    put_member(json, "title", panel->title);
    put_member(json, "gpu", run->steps.gpu->name);
    if (!put_settings(json, &run->steps)) return false;
    put_names(json, &run->steps);
    put_waits(json, run);
    put_advice(json, run);
    put_overlap(json, run);
    view_print(json, "\"begin\":%.3f,", begin_of(run));
    view_print(json,
               "\"recorded\":%s,\"sms\":%" PRIu32 ",\"warpsPerSm\":%" PRIu32 ",\"makespan\":%.6f,"
               "\"ctas\":%" PRIu64 ",\"occupancy\":%.6f,\"exact\":%s,\"records\":%" PRIu64
               ",\"fillSteps\":%d,\"kernelCount\":%zu,\"rows\":[",
               result == &run->recorded ? "true" : "false", run->steps.gpu->sms,
               run->steps.gpu->warps_per_sm, result->makespan_us, result->ctas, result->occupancy,
               run->picture.exact ? "true" : "false", run->picture.count, VIEW_FILL_STEPS,
               result->kernel_count);
    for (uint32_t step = 0; step < result->kernel_count + result->copy_count; step++)
        put_step(json, run, step);
    view_print(json, "]}");
    return true;
}

static void put_packed(view_sink *sink, const char *kind, const view_sink *packed) {
    view_print(sink, "<script type=\"text/plain\" class=\"packed-%s\">", kind);
    view_put_base64(sink, packed->packed.items, packed->packed.count);
    view_print(sink, "</script>\n");
}

static ctas_status put_panel(view_sink *sink, const view_panel *panel, ctas_error *error) {
    view_sink json = {0};
    ctas_status status = view_sink_open_memory(&json, error);
    if (status == CTAS_OK)
        status = describe(&json, panel) ? view_sink_commit(&json, error) : view_no_memory(error);
    if (status == CTAS_OK) {
        put_packed(sink, "run", &json);
        put_packed(sink, "picture", &panel->run->picture.sink);
    }
    view_sink_close(&json);
    return status;
}

ctas_status view_page_write(view_sink *sink, const view_panel *panels, size_t count,
                            ctas_error *error) {
    const char *page = (const char *)PAGE, *mark = strstr(page, DATA_MARK);
    view_put(sink, page, (size_t)(mark - page));
    ctas_status status = CTAS_OK;
    for (size_t i = 0; i < count && status == CTAS_OK; i++)
        status = put_panel(sink, &panels[i], error);
    view_put(sink, mark + strlen(DATA_MARK), strlen(mark) - strlen(DATA_MARK));
    return status;
}
