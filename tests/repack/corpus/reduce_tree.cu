// check: --grid 8 --block 256 f32:2000=random f32:8=0 u32=2000
// time: --grid 65536 --block 256 f32:16777216=random f32:65536=0 u32=16777216
#define THREADS 256

__global__ void reduce_tree(const float *in, float *out, unsigned n) {
    __shared__ float sums[THREADS];
    unsigned tid = threadIdx.x;
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[tid] = i < n ? in[i] : 0.0f;
    __syncthreads();

    // Halve the live part until one sum is left.
    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s) sums[tid] += sums[tid + s];
        __syncthreads();
    }
    if (tid == 0) out[blockIdx.x] = sums[0];
}
