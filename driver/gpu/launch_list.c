#include "gpu/launch_list.h"

#include <ctas/run.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    SEED = 1, /* that of `ctas run` */
    WARP_THREADS = 32,
    LINE_BYTES = 128,
    /* A CTA's data is used again only after this many times the size of L2 has been read. */
    L2S_BEFORE_REUSE = 4,
    /* Beyond about this many launches the driver makes the host wait for the GPU. */
    MOST_QUEUED = 2048
};

/* Twice what a launch costs the host of an H100, and an allowance for its first one. */
static const double queueing_us_per_launch = 7;
static const double queueing_us_at_least = 100;

/* What is kept per stream while the list is made. */
typedef struct {
    const gpu_launch *last;
    uint64_t data_start;
    uint64_t data_next; /* from data_start, as is data_bytes */
    uint64_t data_bytes;
} stream_state;

static uint64_t whole_lines(uint64_t bytes) {
    return (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
}

static void wait_for(gpu_launch *launch, const gpu_launch *earlier) {
    if (earlier->due_us < launch->due_us) return;
    if (earlier->due_us > launch->due_us || earlier->depth >= launch->depth)
        launch->depth = earlier->depth + 1;
    launch->due_us = earlier->due_us;
}

static void set_timing(gpu_launch_list *list, gpu_launch *launch, const ctas_gpu *gpu) {
    const ctas_kernel *kernel = launch->kernel;
    const double gap_us = kernel->has_gap ? kernel->gap_us : 0;
    launch->due_us = kernel->launch_us;
    if (launch->previous == NULL) {
        launch->due_us = fmax(launch->due_us, gap_us);
    } else {
        wait_for(launch, launch->previous);
        /* A spacer doubles the stream's latency, so it helps only from halfway there. */
        const double latency_us = gpu->stream_ns / 1000;
        launch->spaced = gap_us > 1.5 * latency_us;
        launch->spacer_us = fmax(gap_us - 2 * latency_us, 0);
    }
    for (size_t i = 0; i < kernel->after_count; i++) {
        list->launches[kernel->after[i]].awaited = true;
        wait_for(launch, &list->launches[kernel->after[i]]);
    }
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Each dimension of a cluster has to divide the grid's. */
static void shape_cluster(gpu_launch *launch) {
    uint32_t left = launch->kernel->cluster;
    for (int d = 0; d < 3; d++) {
        launch->cluster[d] = common_divisor(left, launch->kernel->grid[d]);
        left /= launch->cluster[d];
    }
}

float gpu_launch_factor(const gpu_launch *launch, uint32_t index) {
    const ctas_kernel *kernel = launch->kernel;
    const double listed =
        kernel->cta_us_count > 1 ? kernel->cta_us[index % kernel->cta_us_count] : 1;
    return (float)(listed * ctas_cta_scale(SEED, launch->position, index, kernel->spread));
}

/* A table costs each CTA a load, so a kernel whose CTAs are all alike has none. */
static uint32_t factor_count(const ctas_kernel *kernel) {
    if (kernel->spread > 0 || kernel->cta_us_count > kernel->ctas) return kernel->ctas;
    return kernel->cta_us_count > 1 ? (uint32_t)kernel->cta_us_count : 0;
}

static double fmas_per_sm_per_us(const gpu_device *device) {
    return device->clock_mhz * (device->arch <= 80 ? 64 : 128);
}

/* A stream's kernels never overlap, so they take turns round one stretch of memory. */
static void set_work(gpu_launch *launch, stream_state *stream, const gpu_job *job) {
    const ctas_kernel *kernel = launch->kernel;
    probe_args *args = &launch->args;
    const double lanes = ceil((double)kernel->shape.threads / WARP_THREADS) * WARP_THREADS;
    args->bursts = (float)(kernel->work.compute_us * fmas_per_sm_per_us(job->device) / lanes /
                           PROBE_BURST_SLOTS);
    args->words = (float)(kernel->work.bytes / PROBE_WORD_BYTES);

    /* A CTA that reads nothing twice still does not when its spread makes it read more. */
    const double distinct = kernel->work.footprint < kernel->work.bytes
                                ? kernel->work.footprint
                                : kernel->work.bytes * (1 + kernel->spread);
    args->footprint_words = (uint32_t)fmax(ceil(distinct / PROBE_WORD_BYTES), 1);
    const uint64_t region_bytes = whole_lines((uint64_t)args->footprint_words * PROBE_WORD_BYTES);
    args->region_words = (uint32_t)(region_bytes / PROBE_WORD_BYTES);

    ctas_occupancy occupancy;
    ctas_error admitted;
    ctas_occupancy_of(job->gpu, &kernel->shape, &occupancy, &admitted);
    const uint64_t reuse_bytes = L2S_BEFORE_REUSE * job->device->l2_bytes;
    const uint64_t regions =
        reuse_bytes / region_bytes + 2 * (uint64_t)occupancy.ctas_per_sm * job->gpu->sms;
    args->regions = regions < kernel->ctas ? (uint32_t)regions : kernel->ctas;

    if (stream->data_next >= reuse_bytes) stream->data_next = 0;
    args->data = stream->data_next;
    stream->data_next += args->regions * region_bytes;
    if (stream->data_next > stream->data_bytes) stream->data_bytes = stream->data_next;
}

static void add_launch(gpu_launch_list *list, uint32_t position, stream_state *streams,
                       const gpu_job *job) {
    const ctas_kernel *kernel = ctas_workload_kernel(job->workload, position);
    stream_state *stream = &streams[kernel->stream];
    gpu_launch *launch = &list->launches[position];
    const bool works = kernel->cta_us_count == 0;
    *launch = (gpu_launch){
        .kernel = kernel,
        .position = position,
        .previous = stream->last,
        .priority = kernel->priority,
        .variant = probe_variant_for(&kernel->shape, works, kernel->cluster),
        .args = {.records = list->ctas * sizeof(probe_record),
                 .factor_count = factor_count(kernel)},
    };
    set_timing(list, launch, job->gpu);
    shape_cluster(launch);
    if (works)
        set_work(launch, stream, job);
    else
        launch->args.ns = (float)(1000 * (kernel->cta_us_count == 1 ? kernel->cta_us[0] : 1));
    stream->last = launch;
    list->order[position] = launch;
    list->ctas += kernel->ctas;
}

static void lay_out_memory(gpu_launch_list *list, stream_state *streams, const gpu_job *job) {
    uint64_t bytes = (list->ctas + 1) * sizeof(probe_record);
    for (size_t k = 0; k < list->count; k++) {
        list->launches[k].args.factors = bytes;
        bytes += list->launches[k].args.factor_count * sizeof(float);
    }
    const uint64_t data_start = bytes = whole_lines(bytes);
    for (size_t s = 0; s < ctas_workload_streams(job->workload); s++) {
        streams[s].data_start = bytes;
        bytes += streams[s].data_bytes;
    }
    for (size_t k = 0; k < list->count; k++)
        list->launches[k].args.data +=
            streams[ctas_workload_kernel(job->workload, k)->stream].data_start;
    list->bytes = bytes > data_start ? bytes + 2 * job->device->l2_bytes : bytes;
}

static int by_urgency(const void *left, const void *right) {
    const int32_t a = (*(const gpu_launch *const *)left)->kernel->priority;
    const int32_t b = (*(const gpu_launch *const *)right)->kernel->priority;
    return (a < b) - (a > b);
}

/* Priorities that the device has are kept. Otherwise only their order is, from the least urgent. */
static void map_priorities(gpu_launch_list *list, const gpu_job *job) {
    const gpu_device *device = job->device;
    const gpu_launch **order = list->order;
    qsort(order, list->count, sizeof(const gpu_launch *), by_urgency);
    if (order[0]->priority <= device->least_urgent &&
        order[list->count - 1]->priority >= device->most_urgent)
        return;
    const int levels = device->least_urgent - device->most_urgent + 1;
    int rank = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0 && by_urgency(&order[i - 1], &order[i]) != 0) rank++;
        list->launches[order[i]->position].priority =
            rank < levels ? device->least_urgent - rank : device->most_urgent;
    }
    if (rank >= levels)
        gpu_note(&job->notes,
                 "the workload has %d priorities and the GPU %d, so the %d most urgent share one",
                 rank + 1, levels, rank - levels + 2);
}

/* Among kernels due together the streams take turns, so that a long one does not delay the rest. */
static int by_submission(const void *left, const void *right) {
    const gpu_launch *a = *(const gpu_launch *const *)left;
    const gpu_launch *b = *(const gpu_launch *const *)right;
    if (a->due_us != b->due_us) return a->due_us < b->due_us ? -1 : 1;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

/* Short kernels in a row outrun the host unless it is ahead. Kernels that wait for none are better
   off without: submitted one by one, they reach the GPU in the file's order. */
static double head_start_us(const gpu_launch_list *list) {
    size_t queued = 0;
    bool chained = false;
    for (size_t i = 0; i < list->count && list->order[i]->due_us == list->order[0]->due_us; i++) {
        queued += list->order[i]->spaced || list->order[i]->depth == 0 ? 2 : 1;
        chained = chained || list->order[i]->depth > 0;
    }
    if (!chained) return 0;
    return queueing_us_at_least + queueing_us_per_launch * fmin((double)queued, MOST_QUEUED);
}

ctas_status gpu_launch_list_make(gpu_launch_list *list, const gpu_job *job, ctas_error *error) {
    *list = (gpu_launch_list){.count = ctas_workload_size(job->workload)};
    if (list->count == 0) return ctas_fail(error, CTAS_BAD_INPUT, "the workload has no kernels");
    const size_t stream_count = ctas_workload_streams(job->workload);
    list->launches = calloc(list->count, sizeof *list->launches);
    list->order = calloc(list->count, sizeof(const gpu_launch *));
    stream_state *streams = calloc(stream_count, sizeof *streams);
    if (list->launches == NULL || list->order == NULL || streams == NULL) {
        free(streams);
        return ctas_fail(error, CTAS_FAILED, "out of memory for the launches");
    }
    for (uint32_t k = 0; k < list->count; k++) add_launch(list, k, streams, job);
    lay_out_memory(list, streams, job);
    free(streams);
    map_priorities(list, job);
    qsort(list->order, list->count, sizeof(const gpu_launch *), by_submission);
    list->head_start_us = head_start_us(list);
    if (stream_count > gpu_device_queues())
        gpu_note(&job->notes,
                 "the workload has %zu streams and the driver %" PRIu32
                 " queues, so some streams will wait for others",
                 stream_count, gpu_device_queues());
    return CTAS_OK;
}

void gpu_launch_list_free(gpu_launch_list *list) {
    free(list->launches);
    free(list->order);
}
