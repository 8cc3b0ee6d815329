// check: --grid 8 --block 128 f32:8x512=random f32:512=random f32:512=random
// time: --grid 32768 --block 128 f32:32768x512=random f32:512=random f32:512=random

constexpr int THREADS = 128, ITEMS = 4;

template <int Width, typename T> __device__ T block_sum(T value, T *scratch) {
    __syncthreads(); // the last sum may still be being read
    scratch[threadIdx.x] = value;
    for (int s = Width / 2; s > 0; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s) scratch[threadIdx.x] += scratch[threadIdx.x + s];
    }
    __syncthreads();
    return scratch[0];
}

// Each row stays in registers between the passes.
__global__ void layer_norm(float *x, const float *gain, const float *bias) {
    __shared__ float scratch[THREADS];
    auto *row = x + blockIdx.x * THREADS * ITEMS;
    float item[ITEMS], sum = 0, squares = 0;
    for (int i = 0; i < ITEMS; i++) sum += item[i] = row[i * THREADS + threadIdx.x];
    const float mean = block_sum<THREADS>(sum, scratch) / (THREADS * ITEMS);
    for (float v : item) squares += (v - mean) * (v - mean);
    const float scale = rsqrtf(block_sum<THREADS>(squares, scratch) / (THREADS * ITEMS) + 1e-5f);
    for (int i = 0; i < ITEMS; i++) {
        const int c = i * THREADS + threadIdx.x;
        row[c] = (item[i] - mean) * scale * gain[c] + bias[c];
    }
}
