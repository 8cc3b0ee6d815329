#include "runtime/journal.h"

#include "runtime/audit.h"
#include "scratch/save.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    size_t bytes;
    cuda_address device;
    char *host;
    cuda_address *addresses;
    audited *kernels;
} journal;

static size_t log_bytes(const ctas_job *job) {
    return sizeof(ctas_launch_log) + job_blocks(job) * sizeof(ctas_block_record);
}

static void describe(journal *self, const errand *run, uint32_t sms) {
    for (size_t k = 0, at = 0; k < run->count; at += log_bytes(&run->jobs[k++])) {
        const ctas_launch_log *log = (const void *)(self->host + at);
        self->addresses[k] = self->device + at;
        self->kernels[k] = (audited){run->jobs[k].name, job_blocks(&run->jobs[k]), .log = log,
                                     .records = (const void *)(log + 1)};
    }
    for (const plan_step *step = run->way->steps; step < run->way->steps + run->way->step_count;
         step++) {
        audited *kernel = &self->kernels[step->kernel];
        if (step->helpers != 0)
            kernel->raised_limit = step->limit;
        else
            kernel->how = step_launch(run->way, step, sms);
        if (step->turn != 0) kernel->partner = &self->kernels[step->partner];
    }
}

static ctas_status save(const journal *self, size_t count, const char *path, ctas_error *error) {
    uint64_t origin_ns = UINT64_MAX;
    for (const audited *kernel = self->kernels; kernel < self->kernels + count; kernel++)
        for (const ctas_block_record *it = kernel->records; it < kernel->records + kernel->blocks;
             it++)
            if (it->runs != 0 && it->start_ns < origin_ns) origin_ns = it->start_ns;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out == NULL) return ctas_fail(error, CTAS_FAILED, "out of memory for the log");
    fputs("kernel,cta,sm,start_ns,end_ns,limit,overdraft\n", out);
    for (size_t k = 0; k < count; k++) {
        for (uint32_t block = 0; block < self->kernels[k].blocks; block++) {
            const ctas_block_record *it = &self->kernels[k].records[block];
            if (it->runs == 0) continue;
            fprintf(out, "%zu,%u,%u,%" PRIu64 ",%" PRIu64 ",%u,%u\n", k, block, it->sm,
                    it->start_ns - origin_ns, it->end_ns - origin_ns, it->limit, it->overdraft);
        }
    }
    const ctas_status status = fclose(out) == 0
                                   ? ctas_file_save(path, text, size, error)
                                   : ctas_fail(error, CTAS_FAILED, "out of memory for the log");
    free(text);
    return status;
}

static ctas_status record(journal *self, executor *runner, errand run, cuda_stream stream,
                          ctas_error *error) {
    const cuda_calls *cuda = &runner->context->cuda;
    cuda_result result = cuda->memory_allocate(&self->device, self->bytes);
    if (result == 0) result = cuda->memory_set_async(self->device, 0, self->bytes, stream);
    if (result != 0) return cuda_check(cuda, result, "make room for the log", error);
    describe(self, &run, runner->context->device.sms);
    run.logs = self->addresses;
    ctas_status status = executor_prepare(runner, &run, stream, error);
    if (status == CTAS_OK) status = executor_launch(runner, &run, stream, error);
    result = cuda->stream_synchronize(stream);
    if (result == 0) result = cuda->copy_to_host(self->host, self->device, self->bytes);
    return status == CTAS_OK ? cuda_check(cuda, result, "run the kernels", error) : status;
}

ctas_status journal_run(executor *runner, errand run, cuda_stream stream, const char *path,
                        ctas_error *error) {
    journal self = {log_bytes(run.jobs), .addresses = calloc(run.count, sizeof *self.addresses),
                    .kernels = calloc(run.count, sizeof *self.kernels)};
    for (size_t k = 1; k < run.count; k++) self.bytes += log_bytes(&run.jobs[k]);
    self.host = malloc(self.bytes);
    ctas_status status = CTAS_FAILED;
    if (self.host == NULL || self.addresses == NULL || self.kernels == NULL)
        ctas_fail(error, status, "out of memory for the log");
    else
        status = record(&self, runner, run, stream, error);
    /* Even a bad path is no bad input here, since that would say that nothing has run. */
    if (status == CTAS_OK && path != NULL && save(&self, run.count, path, error) != CTAS_OK)
        status = CTAS_FAILED;
    for (size_t k = 0; k < run.count && status == CTAS_OK; k++)
        status = audit_kernel(&self.kernels[k], runner->context->device.sms, error);
    if (self.device != 0) runner->context->cuda.memory_free(self.device);
    free(self.host);
    free(self.addresses);
    free(self.kernels);
    return status;
}
