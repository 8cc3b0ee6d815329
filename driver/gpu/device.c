#include "gpu/device.h"

#include <stdlib.h>
#include <time.h>

enum { DEFAULT_QUEUES = 8, MOST_QUEUES = 32 };
static const char queues_variable[] = "CUDA_DEVICE_MAX_CONNECTIONS";

static cuda_result describe(gpu_device *device) {
    const cuda_calls *cuda = device->cuda;
    enum { MAJOR, MINOR, SMS, KHZ, L2, COUNT };
    const int attributes[COUNT] = {CUDA_DEVICE_MAJOR, CUDA_DEVICE_MINOR, CUDA_DEVICE_SMS,
                                   CUDA_DEVICE_CLOCK_KHZ, CUDA_DEVICE_L2_BYTES};
    int values[COUNT] = {0};
    cuda_result result = cuda->device_name(device->name, sizeof device->name - 1, device->handle);
    for (int i = 0; i < COUNT && result == 0; i++)
        result = cuda->device_attribute(&values[i], attributes[i], device->handle);
    device->arch = (uint32_t)(values[MAJOR] * 10 + values[MINOR]);
    device->sms = (uint32_t)values[SMS];
    device->clock_mhz = values[KHZ] / 1000.0;
    device->l2_bytes = (uint64_t)values[L2];
    return result;
}

static cuda_result enter_first_gpu(gpu_device *device) {
    const cuda_calls *cuda = device->cuda;
    cuda_result result = cuda->device_get(&device->handle, 0);
    if (result == 0) result = cuda->context_retain(&device->context, device->handle);
    device->retained = result == 0;
    return result == 0 ? cuda->context_set(device->context) : result;
}

static ctas_status open_device(gpu_device *device, const cuda_calls *cuda, bool adopt,
                               ctas_error *error) {
    *device = (gpu_device){.cuda = cuda};
    cuda_result result = cuda->init(0);
    if (result == 0 && adopt) result = cuda->context_get(&device->context);
    if (result == 0)
        result = device->context != NULL ? cuda->context_device(&device->handle)
                                         : enter_first_gpu(device);
    if (result == 0) result = describe(device);
    if (result == 0) result = cuda->priority_range(&device->least_urgent, &device->most_urgent);
    if (cuda_check(cuda, result, "open a GPU", error) == CTAS_OK) return CTAS_OK;
    gpu_device_close(device);
    return CTAS_UNAVAILABLE;
}

ctas_status gpu_device_open(gpu_device *device, const cuda_calls *cuda, ctas_error *error) {
    setenv(queues_variable, "32", 0);
    return open_device(device, cuda, false, error);
}

ctas_status gpu_device_adopt(gpu_device *device, const cuda_calls *cuda, ctas_error *error) {
    return open_device(device, cuda, true, error);
}

void gpu_device_close(gpu_device *device) {
    if (device->retained) device->cuda->context_release(device->handle);
}

uint32_t gpu_device_queues(void) {
    const char *text = getenv(queues_variable);
    const long queues = text == NULL ? 0 : strtol(text, NULL, 10);
    if (queues < 1) return DEFAULT_QUEUES;
    return queues < MOST_QUEUES ? (uint32_t)queues : MOST_QUEUES;
}

double host_clock_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
