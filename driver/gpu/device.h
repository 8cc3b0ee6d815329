/* An open GPU, and what its driver says about it. */
#ifndef CTAS_GPU_DEVICE_H
#define CTAS_GPU_DEVICE_H

#include "gpu/cuda_calls.h"

#include <stdbool.h>

typedef struct {
    const cuda_calls *cuda;
    int handle;
    cuda_context context;
    bool retained; /* `context` is the primary one, and closing releases it */
    char name[64];
    uint32_t arch; /* compute capability times ten */
    uint32_t sms;
    double clock_mhz; /* the highest; the GPU may run slower */
    uint64_t l2_bytes;
    int least_urgent; /* stream priorities; lower is more urgent */
    int most_urgent;
} gpu_device;

/* Opens the first visible GPU and makes its context current. Any failure is CTAS_UNAVAILABLE. Sets
   CUDA_DEVICE_MAX_CONNECTIONS to 32, unless it is set: with the default of 8, a ninth stream waits
   behind another's kernels. */
ctas_status gpu_device_open(gpu_device *device, const cuda_calls *cuda, ctas_error *error);

/* The same for the GPU of the thread's current context, which stays current, and without touching
   the environment. A thread without a context gets the first GPU's. */
ctas_status gpu_device_adopt(gpu_device *device, const cuda_calls *cuda, ctas_error *error);

/* Only for a device that opened. */
void gpu_device_close(gpu_device *device);

/* How many streams the driver keeps apart. */
uint32_t gpu_device_queues(void);

/* The host's monotonic clock. */
double host_clock_us(void);

#endif
