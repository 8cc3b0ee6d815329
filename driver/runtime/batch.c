#include "runtime/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static uint32_t arguments_crc(const ctas_job *jobs, size_t count) {
    uLong crc = 0;
    for (const ctas_job *job = jobs; job < jobs + count; job++)
        crc = crc32_z(crc, job->arguments, job->argument_bytes);
    return (uint32_t)crc;
}

batch *batch_new(const runtime_context *context, const ctas_job *jobs, size_t count) {
    batch *self = malloc(sizeof *self);
    if (self == NULL) return NULL;
    *self = (batch){context,
                    0,
                    calloc(count, sizeof *self->jobs),
                    calloc(count, sizeof *self->kernels),
                    calloc(count, sizeof *self->surveys),
                    .runner = {context},
                    .arguments_crc = arguments_crc(jobs, count)};
    bool whole = self->jobs != NULL && self->kernels != NULL && self->surveys != NULL;
    for (size_t k = 0; k < count && whole; k++, self->count++) {
        self->jobs[k] = jobs[k];
        self->jobs[k].name = strdup(jobs[k].name);
        self->kernels[k] =
            (plan_kernel){self->jobs[k].name, job_blocks(&jobs[k]), .shape = jobs[k].shape};
        whole = self->jobs[k].name != NULL;
    }
    if (whole) return self;
    batch_free(self);
    return NULL;
}

void batch_free(batch *self) {
    if (self == NULL) return;
    executor_close(&self->runner);
    for (size_t k = 0; k < self->count; k++) free((char *)self->jobs[k].name);
    plan_list_free(&self->ranking);
    plan_free(&self->chosen);
    plan_free(&self->forced);
    free(self->forced_by);
    free(self->measured_us);
    free(self->surveys);
    free(self->kernels);
    free(self->jobs);
    free(self);
}

static bool is_same_job(const ctas_job *a, const ctas_job *b) {
    return a->launch == b->launch && memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 &&
           memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && strcmp(a->name, b->name) == 0;
}

bool batch_holds(const batch *self, const ctas_job *jobs, size_t count) {
    bool same = self->count == count;
    for (size_t k = 0; k < count && same; k++) same = is_same_job(&self->jobs[k], &jobs[k]);
    return same;
}

void batch_note_arguments(batch *self, const ctas_job *jobs) {
    if (self->restless) return;
    const uint32_t crc = arguments_crc(jobs, self->count);
    const bool changed = crc != self->arguments_crc;
    self->restless = changed && self->changes != 0;
    self->changes = (uint8_t)(self->changes << 1 | changed);
    self->arguments_crc = crc;
}

/* The file takes only UTF-8, which a name need not be. */
static void write_name(FILE *out, const char *name) {
    for (const unsigned char *at = (const unsigned char *)name; *at != 0; at++)
        fprintf(out, *at < ' ' || *at > '~' || *at == '%' || *at == ';' ? "%%%02x" : "%c", *at);
}

char *batch_key(const batch *self) {
    char *key = NULL;
    size_t size;
    FILE *out = open_memstream(&key, &size);
    if (out == NULL) return NULL;
    write_name(out, self->context->device.name);
    fprintf(out, " with %u SMs", self->context->device.sms);
    for (const ctas_job *job = self->jobs; job < self->jobs + self->count; job++) {
        fputs("; ", out);
        write_name(out, job->name);
        fprintf(out, " %ux%ux%u of %ux%ux%u, %u regs, %u shared", job->grid[0], job->grid[1],
                job->grid[2], job->block[0], job->block[1], job->block[2], job->shape.regs,
                job->shape.smem);
    }
    if (fclose(out) == 0) return key;
    free(key);
    return NULL;
}
