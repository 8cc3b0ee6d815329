/* The CUDA driver API as a table of calls, found at run time. Nothing here needs the toolkit, and a
   test can fill the table with calls of its own. The tests hold it against cuda.h. */
#ifndef CTAS_GPU_CUDA_CALLS_H
#define CTAS_GPU_CUDA_CALLS_H

#include <ctas/error.h>
#include <stddef.h>
#include <stdint.h>

typedef int cuda_result; /* 0 is success */
typedef uint64_t cuda_address;
typedef void *cuda_context;
typedef void *cuda_module;
typedef void *cuda_function;
typedef void *cuda_stream;
typedef void *cuda_event;
typedef void *cuda_graph;
typedef void *cuda_graph_exec;

enum {
    CUDA_DEVICE_CLOCK_KHZ = 13,
    CUDA_DEVICE_SMS = 16,
    CUDA_DEVICE_L2_BYTES = 38,
    CUDA_DEVICE_COPY_ENGINES = 40,
    CUDA_DEVICE_MAJOR = 75,
    CUDA_DEVICE_MINOR = 76,

    CUDA_JIT_MAX_REGISTERS = 0,
    CUDA_JIT_ERROR_LOG = 5,
    CUDA_JIT_ERROR_LOG_BYTES = 6,

    CUDA_FUNCTION_REGISTERS = 4,
    CUDA_FUNCTION_MAX_DYNAMIC_SHARED = 8,
    CUDA_FUNCTION_CARVEOUT = 9,
    CUDA_FUNCTION_LARGE_CLUSTERS = 14,

    CUDA_LAUNCH_CLUSTER = 4,
    CUDA_LAUNCH_PRIORITY = 8,

    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_READY = 600,
    CUDA_RESOURCE_LINEAR = 2,
    CUDA_RESOURCE_PITCHED = 3,
    CUDA_TEXTURE_AS_INTEGER = 1,
    CUDA_TEXTURE_NORMALIZED_COORDINATES = 2,

    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_NO_TIMING = 2,
    CUDA_CAPTURE_THREAD_LOCAL = 1
};

typedef struct {
    int id;
    union {
        uint64_t whole[8];
        unsigned cluster[3];
        int priority;
    } value;
} cuda_launch_attribute;

typedef struct {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    cuda_stream stream;
    cuda_launch_attribute *attributes;
    unsigned attribute_count;
} cuda_launch;

/* The device memory that a texture reads. */
typedef struct {
    int type;
    union {
        int whole[32];
        struct {
            cuda_address address;
            int format;
            unsigned channels;
            size_t width; /* bytes if linear, texels if pitched */
            size_t height, pitch_bytes;
        } memory;
    } of;
    unsigned flags;
} cuda_resource;

typedef struct {
    int address_mode[3];
    int filter_mode;
    unsigned flags;
    int unused[21];
} cuda_sampling;

/* X(member, symbol, parameters...) */
#define CUDA_CALLS(X)                                                                              \
    X(init, cuInit, unsigned flags)                                                                \
    X(error_name, cuGetErrorName, cuda_result result, const char **name)                           \
    X(error_string, cuGetErrorString, cuda_result result, const char **text)                       \
    X(device_get, cuDeviceGet, int *device, int ordinal)                                           \
    X(device_name, cuDeviceGetName, char *name, int size, int device)                              \
    X(device_attribute, cuDeviceGetAttribute, int *value, int attribute, int device)               \
    X(context_retain, cuDevicePrimaryCtxRetain, cuda_context *context, int device)                 \
    X(context_release, cuDevicePrimaryCtxRelease_v2, int device)                                   \
    X(context_set, cuCtxSetCurrent, cuda_context context)                                          \
    X(context_get, cuCtxGetCurrent, cuda_context *context)                                         \
    X(context_device, cuCtxGetDevice, int *device)                                                 \
    X(synchronize, cuCtxSynchronize, void)                                                         \
    X(priority_range, cuCtxGetStreamPriorityRange, int *least, int *greatest)                      \
    X(module_load, cuModuleLoadDataEx, cuda_module *module, const void *image, unsigned count,     \
      int *options, void **values)                                                                 \
    X(module_unload, cuModuleUnload, cuda_module module)                                           \
    X(module_function, cuModuleGetFunction, cuda_function *function, cuda_module module,           \
      const char *name)                                                                            \
    X(module_global, cuModuleGetGlobal_v2, cuda_address *address, size_t *bytes,                   \
      cuda_module module, const char *name)                                                        \
    X(function_get, cuFuncGetAttribute, int *value, int attribute, cuda_function function)         \
    X(function_set, cuFuncSetAttribute, cuda_function function, int attribute, int value)          \
    X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, int *ctas, cuda_function function,   \
      int threads, size_t shared_bytes)                                                            \
    X(memory_allocate, cuMemAlloc_v2, cuda_address *address, size_t bytes)                         \
    X(memory_free, cuMemFree_v2, cuda_address address)                                             \
    X(memory_set, cuMemsetD8_v2, cuda_address address, unsigned char value, size_t bytes)          \
    X(memory_set_async, cuMemsetD8Async, cuda_address address, unsigned char value, size_t bytes,  \
      cuda_stream stream)                                                                          \
    X(copy_to_device, cuMemcpyHtoD_v2, cuda_address to, const void *from, size_t bytes)            \
    X(copy_to_host, cuMemcpyDtoH_v2, void *to, cuda_address from, size_t bytes)                    \
    X(copy_on_device, cuMemcpyDtoDAsync_v2, cuda_address to, cuda_address from, size_t bytes,      \
      cuda_stream stream)                                                                          \
    X(stream_create, cuStreamCreateWithPriority, cuda_stream *stream, unsigned flags,              \
      int priority)                                                                                \
    X(stream_destroy, cuStreamDestroy_v2, cuda_stream stream)                                      \
    X(stream_wait, cuStreamWaitEvent, cuda_stream stream, cuda_event event, unsigned flags)        \
    X(stream_synchronize, cuStreamSynchronize, cuda_stream stream)                                 \
    X(stream_is_capturing, cuStreamIsCapturing, cuda_stream stream, int *capturing)                \
    X(capture_begin, cuStreamBeginCapture_v2, cuda_stream stream, int mode)                        \
    X(capture_end, cuStreamEndCapture, cuda_stream stream, cuda_graph *graph)                      \
    X(graph_instantiate, cuGraphInstantiateWithFlags, cuda_graph_exec *exec, cuda_graph graph,     \
      unsigned long long flags)                                                                    \
    X(graph_destroy, cuGraphDestroy, cuda_graph graph)                                             \
    X(graph_upload, cuGraphUpload, cuda_graph_exec exec, cuda_stream stream)                       \
    X(graph_launch, cuGraphLaunch, cuda_graph_exec exec, cuda_stream stream)                       \
    X(graph_exec_destroy, cuGraphExecDestroy, cuda_graph_exec exec)                                \
    X(event_create, cuEventCreate, cuda_event *event, unsigned flags)                              \
    X(event_destroy, cuEventDestroy_v2, cuda_event event)                                          \
    X(event_record, cuEventRecord, cuda_event event, cuda_stream stream)                           \
    X(event_synchronize, cuEventSynchronize, cuda_event event)                                     \
    X(event_elapsed, cuEventElapsedTime, float *ms, cuda_event start, cuda_event end)              \
    X(event_query, cuEventQuery, cuda_event event)                                                 \
    X(context_push, cuCtxPushCurrent_v2, cuda_context context)                                     \
    X(context_pop, cuCtxPopCurrent_v2, cuda_context *context)                                      \
    X(pinned_allocate, cuMemAllocHost_v2, void **address, size_t bytes)                            \
    X(pinned_free, cuMemFreeHost, void *address)                                                   \
    X(copy_to_device_async, cuMemcpyHtoDAsync_v2, cuda_address to, const void *from, size_t bytes, \
      cuda_stream stream)                                                                          \
    X(copy_to_host_async, cuMemcpyDtoHAsync_v2, void *to, cuda_address from, size_t bytes,         \
      cuda_stream stream)                                                                          \
    X(texture_create, cuTexObjectCreate, uint64_t *texture, const cuda_resource *resource,         \
      const cuda_sampling *sampling, const void *view)                                             \
    X(texture_destroy, cuTexObjectDestroy, uint64_t texture)                                       \
    X(launch, cuLaunchKernelEx, const cuda_launch *launch, cuda_function function,                 \
      void **parameters, void **extra)

typedef struct {
#define CUDA_MEMBER(member, symbol, ...) cuda_result (*member)(__VA_ARGS__);
    CUDA_CALLS(CUDA_MEMBER)
#undef CUDA_MEMBER
} cuda_calls;

/* Fills the table from a library, normally "libcuda.so.1", or fails with CTAS_UNAVAILABLE. The
   library stays loaded, because the driver leaves threads running in it. */
ctas_status cuda_calls_load(cuda_calls *cuda, const char *library, ctas_error *error);

/* CTAS_OK for success; otherwise CTAS_FAILED with "cannot <doing>: <the driver's cause>". */
ctas_status cuda_check(const cuda_calls *cuda, cuda_result result, const char *doing,
                       ctas_error *error);

#endif
