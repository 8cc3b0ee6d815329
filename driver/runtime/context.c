#include "runtime/context.h"

ctas_status context_open(runtime_context *context, const ctas_gpu *gpu, ctas_error *error) {
    *context = (runtime_context){0};
    const cuda_calls *cuda = &context->cuda;
    const gpu_device *device = &context->device;
    ctas_status status = cuda_calls_load(&context->cuda, "libcuda.so.1", error);
    if (status == CTAS_OK) status = gpu_device_adopt(&context->device, cuda, error);
    if (status != CTAS_OK) return status;

    if (gpu == NULL)
        status = ctas_gpu_identify(&context->gpu, device->name, device->arch, device->sms, error);
    else if (gpu->arch != device->arch || gpu->sms != device->sms)
        status = ctas_fail(error, CTAS_BAD_INPUT,
                           "the model %s has %u SMs of sm_%u, but the device %s has %u of sm_%u",
                           gpu->name, gpu->sms, gpu->arch, device->name, device->sms, device->arch);
    else
        context->gpu = *gpu;

    cuda_result result = 0;
    for (uint32_t i = 0; i < PLAN_MOST_STREAMS && status == CTAS_OK && result == 0; i++) {
        result = cuda->stream_create(&context->streams[i], CUDA_STREAM_NON_BLOCKING, 0);
        if (result == 0) result = cuda->event_create(&context->events[i], CUDA_EVENT_NO_TIMING);
    }
    if (status == CTAS_OK) status = cuda_check(cuda, result, "create the runtime's streams", error);
    if (status != CTAS_OK) context_close(context);
    return status;
}

void context_close(runtime_context *context) {
    for (uint32_t i = 0; i < PLAN_MOST_STREAMS; i++) {
        if (context->streams[i] != NULL) context->cuda.stream_destroy(context->streams[i]);
        if (context->events[i] != NULL) context->cuda.event_destroy(context->events[i]);
    }
    gpu_device_close(&context->device);
}

ctas_status context_enter(const runtime_context *context, ctas_error *error) {
    const cuda_calls *cuda = &context->cuda;
    cuda_context current = NULL;
    cuda_result result = cuda->context_get(&current);
    if (result == 0 && current == NULL) result = cuda->context_set(context->device.context);
    if (current != NULL && current != context->device.context)
        return ctas_fail(
            error, CTAS_BAD_INPUT,
            "this thread's GPU or CUDA context is not the one that the runtime was opened on");
    return cuda_check(cuda, result, "enter the CUDA context", error);
}

cuda_stream lanes_stream(const lanes *all, uint32_t lane) {
    return lane == 0 ? all->home : all->context->streams[lane];
}

cuda_result lanes_fork(const lanes *all) {
    const runtime_context *context = all->context;
    cuda_result result =
        all->count > 1 ? context->cuda.event_record(context->events[0], all->home) : 0;
    for (uint32_t lane = 1; lane < all->count && result == 0; lane++)
        result = context->cuda.stream_wait(context->streams[lane], context->events[0], 0);
    return result;
}

cuda_result lanes_join(const lanes *all) {
    const runtime_context *context = all->context;
    cuda_result result = 0;
    for (uint32_t lane = 1; lane < all->count && result == 0; lane++) {
        result = context->cuda.event_record(context->events[lane], context->streams[lane]);
        if (result == 0) result = context->cuda.stream_wait(all->home, context->events[lane], 0);
    }
    return result;
}

ctas_status job_launch(const ctas_job *job, ctas_launch how, ctas_error *error) {
    ctas_error cause;
    how.grid_blocks = job_blocks(job);
    const ctas_status status = job->launch(job->kernel, &how, &cause);
    return status == CTAS_OK ? CTAS_OK
                             : ctas_fail(error, status, "%s: %s", job->name, cause.message);
}
