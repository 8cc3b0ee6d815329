// check: --grid 8 --block 128 --shared 512 i32:5000=random:0:1000 i32:8=0 i32=5000
// time: --grid 1024 --block 256 --shared 1024 i32:16777216=random:0:100 i32:1024=0 i32=16777216

#define STEP(width)                                                                                \
    if (blockDim.x >= 2 * (width)) {                                                               \
        if (tid < (width)) part[tid] = sum = sum + part[tid + (width)];                            \
        __syncthreads();                                                                           \
    }

__global__ void reduce_unrolled(const int *in, int *out, int n) {
    extern __shared__ int part[];
    const int tid = threadIdx.x;
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + tid; i < n; i += blockDim.x * gridDim.x) sum += in[i];
    part[tid] = sum;
    __syncthreads();
    STEP(256)
    STEP(128)
    STEP(64)
    STEP(32)
    STEP(16)
    STEP(8)
    STEP(4)
    STEP(2)
    if (tid == 0) out[blockIdx.x] = sum + part[1];
}
