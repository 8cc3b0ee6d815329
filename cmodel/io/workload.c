/* The workload itself, and the choice of a reader for each file. */
#include <ctas/workload.h>

#include "base/suggest.h"
#include "io/entries.h"
#include "io/kineto.h"
#include "io/moves.h"
#include "io/sniff.h"
#include "io/workload_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ctas_workload *ctas_workload_new(void) {
    return calloc(1, sizeof(ctas_workload));
}

void ctas_workload_free(ctas_workload *workload) {
    if (!workload) return;
    ctas_kept_source *sources = workload->sources.items;
    for (size_t i = 0; i < workload->sources.count; i++) ctas_arena_free(&sources[i].arena);
    ctas_vector_free(&workload->kernels);
    ctas_vector_free(&workload->copies);
    ctas_vector_free(&workload->notes);
    ctas_vector_free(&workload->sources);
    free(workload);
}

/* The first key that a format claims decides. Traces may have any keys before it; workloads not. */
static void read_object(ctas_source *source) {
    ctas_json *json = &source->json;
    const ctas_place start = json->token.place;
    char stray[96] = "";
    ctas_place stray_place = {0, 0};
    while (ctas_json_more(json)) {
        if (ctas_kineto_claims(json)) {
            ctas_kineto_read(source);
            return;
        }
        if (ctas_workload_file_claims(json)) {
            if (stray_place.line != 0) ctas_workload_file_refuse(json, stray, stray_place);
            ctas_workload_file_read(source);
            return;
        }
        if (stray_place.line == 0) {
            snprintf(stray, sizeof stray, "%s", json->token.text);
            stray_place = json->token.place;
        }
        ctas_json_skip_member(json);
    }
    ctas_suggestion suggestion = {.word = stray};
    ctas_suggest_consider(&suggestion, "kernels");
    ctas_suggest_consider(&suggestion, "traceEvents");
    ctas_json_fail(json, stray_place.line != 0 ? stray_place : start,
                   "the file has no kernels: it lacks a workload's \"kernels\" and a trace's "
                   "\"traceEvents\"%s",
                   ctas_suggest_hint(&suggestion));
}

static ctas_status read_input(ctas_source *source, ctas_input *input, ctas_error *error) {
    if (!ctas_sniff_is_json(input)) {
        ctas_sniff_read_text(source, input);
        return ctas_source_status(source);
    }
    ctas_json *json = &source->json;
    ctas_json_open(json, input, error);
    if (json->token.type == CTAS_JSON_ARRAY) {
        ctas_kineto_read(source);
    } else {
        read_object(source);
    }
    return ctas_json_close(json);
}

static ctas_status keep(ctas_workload *workload, const ctas_source *source, size_t first_kernel,
                        size_t first_copy, ctas_error *error) {
    ctas_kept_source *kept = ctas_vector_grow(&workload->sources, 1, sizeof *kept);
    if (!kept) return ctas_fail(error, CTAS_FAILED, "out of memory");
    *kept = (ctas_kept_source){source->arena, source->span_us,      first_kernel,
                               first_copy,    source->first_stream, source->streams.count};
    workload->streams += source->streams.count;
    if (!workload->gpu) workload->gpu = source->gpu;
    return CTAS_OK;
}

static ctas_status add_source(ctas_workload *workload, ctas_input *input, const ctas_gpu *assumed,
                              ctas_error *error) {
    const size_t kernels_before = workload->kernels.count;
    const size_t copies_before = workload->copies.count;
    const size_t notes_before = workload->notes.count;
    ctas_source source = {
        .assumed = assumed,
        .number = (uint32_t)workload->sources.count,
        .kernels = &workload->kernels,
        .copies = &workload->copies,
        .notes = &workload->notes,
        .names = {.arena = &source.arena},
        .streams = {.arena = &source.arena},
        .first_stream = workload->streams,
        .span_us = -1,
        .device = workload->has_device ? &workload->device : NULL,
    };
    ctas_source_begin(&source, input->path, error);
    ctas_status status = ctas_source_status(&source);
    if (status == CTAS_OK) status = read_input(&source, input, error);
    if (status == CTAS_OK) status = keep(workload, &source, kernels_before, copies_before, error);
    if (status == CTAS_FAILED) /* which here means memory */
        ctas_fail(error, status, "%s: out of memory while reading it", input->path);
    if (status != CTAS_OK) {
        workload->kernels.count = kernels_before;
        workload->copies.count = copies_before;
        workload->notes.count = notes_before;
        ctas_arena_free(&source.arena);
    }
    if (status == CTAS_OK && source.moved) status = ctas_moves_settle(workload, error);
    ctas_interner_free(&source.names);
    ctas_interner_free(&source.streams);
    return status;
}

ctas_status ctas_workload_read(ctas_workload *workload, const char *path, const ctas_gpu *assumed,
                               ctas_error *error) {
    ctas_input input;
    ctas_status status = ctas_input_open(&input, path, error);
    if (status == CTAS_OK) status = add_source(workload, &input, assumed, error);
    ctas_input_close(&input);
    return status;
}

ctas_status ctas_workload_parse(ctas_workload *workload, const char *name, const char *text,
                                const ctas_gpu *assumed, ctas_error *error) {
    ctas_input input = ctas_input_of_text(name, text);
    const ctas_status status = add_source(workload, &input, assumed, error);
    ctas_input_close(&input);
    return status;
}

size_t ctas_workload_copies(const ctas_workload *workload) {
    return workload->copies.count;
}

const ctas_copy *ctas_workload_copy(const ctas_workload *workload, size_t position) {
    if (position >= workload->copies.count) return NULL;
    return (const ctas_copy *)workload->copies.items + position;
}

size_t ctas_workload_size(const ctas_workload *workload) {
    return workload->kernels.count;
}

size_t ctas_workload_streams(const ctas_workload *workload) {
    return workload->streams;
}

const ctas_kernel *ctas_workload_kernel(const ctas_workload *workload, size_t position) {
    if (position >= workload->kernels.count) return NULL;
    return (const ctas_kernel *)workload->kernels.items + position;
}

const ctas_gpu *ctas_workload_gpu(const ctas_workload *workload) {
    return workload->gpu;
}

double ctas_workload_recorded_span_us(const ctas_workload *workload, size_t source) {
    if (source >= workload->sources.count) return -1;
    return ((const ctas_kept_source *)workload->sources.items)[source].span_us;
}

const char *ctas_workload_note(const ctas_workload *workload, size_t index) {
    if (index >= workload->notes.count) return NULL;
    return ((const char *const *)workload->notes.items)[index];
}
