// check: --grid 8 --block 256 u8:5000=random i32=5000 u32:256=0
// time: --grid 2048 --block 256 u8:33554432=random i32=33554432 u32:256=0
#define BINS 256

__global__ void histogram(const unsigned char *bytes, int size, unsigned *counts) {
    __shared__ unsigned local[BINS];
    for (int b = threadIdx.x; b < BINS; b += blockDim.x) local[b] = 0;
    __syncthreads();
    int i = threadIdx.x + blockIdx.x * blockDim.x, stride = blockDim.x * gridDim.x;
    for (; i < size; i += stride) atomicAdd(&local[bytes[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < BINS; b += blockDim.x)
        if (local[b]) atomicAdd(&counts[b], local[b]);
}
