/* `ctas gpu random`: seeded random workloads of fixed-duration kernels, on which to judge the model
   against a real GPU. docs/silicon.md describes the families. */
#include "cli/gpu.h"
#include "scratch/save.h"

#include <ctas/run.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: ctas gpu random DIR [options]\n"
    "\n"
    "Writes random workloads of seven families into the folder, as FAMILY_NN.json. It needs no\n"
    "GPU. Record them with `ctas gpu run DIR`, then judge the model with `ctas compare DIR`.\n"
    "\n"
    "  --seed N         the same seed gives the same workloads (default 1)\n"
    "  --count N        how many (default 144); the families are in proportion every 18\n"
    "  --gpu NAME|FILE  the GPU for which grids are sized (default h100)\n"
    "\n"
    "example:\n"
    "  ctas gpu random workloads --count 18\n";

enum { MOST_KERNELS = 6, MOST_STREAMS = 4, MOST_WORKLOADS = 100000, LINE_BYTES = 256 };

typedef struct {
    double least, most;
} range;

typedef struct {
    const char *name;
    uint32_t share; /* of every 18 workloads */
    range kernels;
    range waves; /* a grid over what the GPU holds of it; none means any grid from half the cap */
    uint32_t grid_cap;
    range cta_us;
    bool fits_at_once; /* the kernels share the waves, and each has a stream */
    bool default_carveout, priorities, clusters;
} family;

#define SHARING .share = 3, .kernels = {2, 6}, .waves = {0.1, 1.8}, 3000, .cta_us = {40, 400}

static const family families[] = {
    {"single", 2, {1, 1}, {0.05, 3.5}, 3000, {40, 400}, .default_carveout = true},
    {"short", 1, {1, 1}, {0, 0}, 6000, {1, 6}, .default_carveout = true},
    {"room", 3, {2, 4}, {0.1, 0.6}, 400, {400, 400}, .fits_at_once = true},
    {"streams", SHARING, .default_carveout = false},
    {"priority", SHARING, .priorities = true},
    {"carveout", SHARING, .default_carveout = true},
    {"cluster", SHARING, .clusters = true},
};

/* A value that stands twice is twice as likely. */
static const int32_t blocks[] = {32,  64,  96,  128, 128, 128, 192,
                                 256, 256, 384, 512, 640, 768, 1024};
static const int32_t registers[] = {12, 12, 12, 38, 38, 58, 58, 92, 124, 158};
static const int32_t shared[] = {0,     0,     1024,  4096,   12000, 20480,
                                 32768, 49152, 70000, 100000, 160000};
static const int32_t priorities[] = {0, -2, -5};
static const int32_t clusters[] = {1, 2, 2, 4, 8};
static const range launch_gap_us = {25, 125};
static const double room_gap_us = 40;

/* Each workload has dice of its own, so a larger count keeps the workloads of a smaller one. */
typedef struct {
    uint32_t seed, workload, throws;
} dice;

static double between(dice *d, range r) {
    const double unit = ctas_cta_scale(d->seed, d->workload, d->throws++, 1) / 2;
    return r.least + unit * (r.most - r.least);
}

static uint32_t whole(dice *d, range r) {
    return (uint32_t)between(d, (range){r.least, r.most + 1});
}

static int32_t one_of(dice *d, const int32_t *values, size_t bytes) {
    const size_t count = bytes / sizeof *values;
    return values[whole(d, (range){0, (double)count - 1})];
}

/* Throws until the shape fits an SM, and gives its CTAs per SM; 0 if none seems to. */
static uint32_t draw_shape(dice *d, const family *f, const ctas_gpu *gpu, ctas_shape *shape) {
    enum { TRIES = 1000 };
    *shape =
        (ctas_shape){.barriers = 1, .carveout = f->default_carveout ? CTAS_CARVEOUT_DEFAULT : 100};
    for (int i = 0; i < TRIES; i++) {
        shape->threads = (uint32_t)one_of(d, blocks, sizeof blocks);
        shape->regs = (uint32_t)one_of(d, registers, sizeof registers);
        shape->smem = (uint32_t)one_of(d, shared, sizeof shared);
        if (f->fits_at_once && whole(d, (range){0, 1}) == 0) shape->smem = 0;
        ctas_occupancy occupancy;
        ctas_error misfit;
        if (ctas_occupancy_of(gpu, shape, &occupancy, &misfit) == CTAS_OK)
            return occupancy.ctas_per_sm;
    }
    return 0;
}

static uint32_t draw_grid(dice *d, const family *f, double wave, uint32_t cluster) {
    const double cap = f->grid_cap;
    const double ctas =
        f->waves.most > 0 ? between(d, f->waves) * wave : between(d, (range){cap / 2, cap});
    const uint32_t whole_clusters = (uint32_t)(ctas < cap ? ctas : cap) / cluster;
    return (whole_clusters > 0 ? whole_clusters : 1) * cluster;
}

static ctas_status write_workload(dice *d, const family *f, const ctas_gpu *gpu, const char *path,
                                  ctas_error *error) {
    const uint32_t kernels = whole(d, f->kernels);
    const uint32_t streams = f->fits_at_once ? kernels : whole(d, (range){2, MOST_STREAMS});
    int32_t priority[MOST_STREAMS] = {0};
    for (int s = 0; s < MOST_STREAMS && f->priorities; s++)
        priority[s] = one_of(d, priorities, sizeof priorities);

    char text[(MOST_KERNELS + 1) * LINE_BYTES];
    int length = snprintf(text, LINE_BYTES, "{\"kernels\": [\n");
    double launch_us = 0;
    for (uint32_t k = 0; k < kernels; k++) {
        ctas_shape shape;
        const double wave = (double)draw_shape(d, f, gpu, &shape) * gpu->sms;
        if (wave == 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "no random kernel fits an SM of %s", gpu->name);
        const uint32_t cluster = f->clusters ? (uint32_t)one_of(d, clusters, sizeof clusters) : 1;
        const uint32_t grid = draw_grid(d, f, f->fits_at_once ? wave / kernels : wave, cluster);
        const uint32_t stream = k < streams ? k : whole(d, (range){0, streams - 1});
        length += snprintf(
            text + length, LINE_BYTES,
            "  {\"name\": \"k%u\", \"grid\": %u, \"block\": %u, \"regs\": %u, \"smem\": %u, "
            "\"carveout\": %d, \"cluster\": %u, \"stream\": %u, \"priority\": %d, "
            "\"launch_us\": %.1f, \"cta_us\": %u}%s\n",
            k, grid, shape.threads, shape.regs, shape.smem, shape.carveout, cluster, stream,
            priority[stream], launch_us, whole(d, f->cta_us), k + 1 < kernels ? "," : "\n]}");
        launch_us += f->fits_at_once ? room_gap_us : between(d, launch_gap_us);
    }
    return ctas_file_save(path, text, (size_t)length, error);
}

typedef struct {
    uint32_t seed, count;
    const char *gpu;
} request;

static ctas_status write_folder(const request *asked, const ctas_gpu *gpu, const char *folder,
                                ctas_error *error) {
    enum { FAMILIES = sizeof families / sizeof *families };
    uint32_t made[FAMILIES] = {0};
    ctas_status status = CTAS_OK;
    for (uint32_t i = 0, at = 0; i < asked->count && status == CTAS_OK; i++) {
        const family *f = &families[at];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s_%02" PRIu32 ".json", folder, f->name, made[at]);
        /* Its recording would be taken for that of the new workload. */
        if (access(path, F_OK) == 0)
            return ctas_fail(error, CTAS_BAD_INPUT, "%s exists; use a new folder", path);
        status = write_workload(&(dice){asked->seed, i, 0}, f, gpu, path, error);
        if (++made[at] % f->share == 0) at = (at + 1) % FAMILIES;
    }
    return status;
}

static ctas_status take(void *user, int option, const char *value, ctas_error *error) {
    request *asked = user;
    if (option == 's') return cli_number("--seed", value, UINT32_MAX, &asked->seed, error);
    if (option == 'c') return cli_number("--count", value, MOST_WORKLOADS, &asked->count, error);
    asked->gpu = value;
    return CTAS_OK;
}

ctas_status cli_gpu_random(int argc, char **argv, ctas_error *error) {
    static const struct option options[] = {{"seed", required_argument, NULL, 's'},
                                            {"count", required_argument, NULL, 'c'},
                                            {"gpu", required_argument, NULL, 'g'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    request asked = {.seed = 1, .count = 144, .gpu = "h100"};
    cli_operands folders;
    ctas_status status = cli_parse(argc, argv, options, help, take, &asked, &folders, error);
    if (status != CTAS_OK || folders.helped) return status;
    if (folders.count != 1) return ctas_fail(error, CTAS_BAD_INPUT, "gpu random needs one folder");
    const char *folder = folders.words[0];
    ctas_gpu gpu;
    status = cli_load_gpu(&gpu, asked.gpu, error);
    if (status != CTAS_OK) return status;
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return ctas_fail(error, CTAS_BAD_INPUT, "cannot create %s: %s", folder, strerror(errno));
    status = write_folder(&asked, &gpu, folder, error);
    if (status == CTAS_OK) printf("%s: %" PRIu32 " workloads\n", folder, asked.count);
    return status;
}
