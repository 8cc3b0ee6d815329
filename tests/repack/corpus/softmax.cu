// check: --grid 8 --block 64 f32:7x150=random:-4:4 f32:7x150=0 i32=7 i32=150
// time: --grid 16384 --block 256 f32:16384x1024=random:-4:4 f32:16384x1024=0 i32=16384 i32=1024

// Every thread gets the block's largest value, or its sum.
__device__ float block_reduce(float value, bool largest) {
    __shared__ float scratch[256];
    scratch[threadIdx.x] = value;
    __syncthreads();
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s) {
            float a = scratch[threadIdx.x], b = scratch[threadIdx.x + s];
            scratch[threadIdx.x] = largest ? fmaxf(a, b) : a + b;
        }
        __syncthreads();
    }
    value = scratch[0];
    __syncthreads();
    return value;
}

__global__ void softmax(const float *logits, float *out, int rows, int cols) {
    if (blockIdx.x >= rows) return;
    const float *row = logits + blockIdx.x * cols;
    out += blockIdx.x * cols;
    float top = -INFINITY, sum = 0;
    for (int c = threadIdx.x; c < cols; c += blockDim.x) top = fmaxf(top, row[c]);
    top = block_reduce(top, true);
    for (int c = threadIdx.x; c < cols; c += blockDim.x) sum += __expf(row[c] - top);
    const float scale = 1.0f / block_reduce(sum, false);
    for (int c = threadIdx.x; c < cols; c += blockDim.x) out[c] = __expf(row[c] - top) * scale;
}
