// check: --grid 8 --block 128 f32:8x512=random:-1:1
// time: --grid 32768 --block 128 f32:32768x512=random:-1:1
#define LOG_POINTS 8
#define POINTS (1 << LOG_POINTS)

__device__ __forceinline__ float2 operator*(float2 a, float2 b) {
    return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ void butterfly_stage(float2 *x, int half) {
    int k = threadIdx.x & (half - 1);
    int i = 2 * (threadIdx.x - k) + k;
    float2 w;
    __sincosf(-3.14159265f * k / half, &w.y, &w.x);
    float2 even = x[i], odd = w * x[i + half];
    x[i] = make_float2(even.x + odd.x, even.y + odd.y);
    x[i + half] = make_float2(even.x - odd.x, even.y - odd.y);
    __syncthreads();
}

// A radix-2 transform of one signal in each block.
__global__ void fft(float2 *signals) {
    __shared__ float2 x[POINTS];
    signals += blockIdx.x * POINTS;
    for (unsigned i = threadIdx.x; i < POINTS; i += blockDim.x)
        x[__brev(i) >> (32 - LOG_POINTS)] = signals[i];
    __syncthreads();
    for (int half = 1; half < POINTS; half *= 2) butterfly_stage(x, half);
    for (unsigned i = threadIdx.x; i < POINTS; i += blockDim.x) signals[i] = x[i];
}
