// check: --grid 16 --block 32 f32:40x200=random i32:40=random:-20:200 f32:40=0 i32=40 i32=200
// time: --grid 16384 --block 128 f32:32768x512=random i32:32768=random:-50:512 f32:32768=0
// time: i32=32768 i32=512

// Rows of unequal length, so blocks take different paths round the barriers.
__global__ void segment_max(const float *rows, const int *lengths, float *out, int count,
                            int pitch) {
    __shared__ float best[128];
    for (int row = blockIdx.x; row < count; row += gridDim.x) {
        const int length = lengths[row];
        if (length <= 0) continue;
        float running = -INFINITY;
        for (int start = 0; start < length; start += blockDim.x) {
            int i = start + threadIdx.x;
            best[threadIdx.x] = i < length ? rows[row * pitch + i] : -INFINITY;
            __syncthreads();
            if (length - start > 1) {
                for (int s = blockDim.x >> 1; s >= 1; s >>= 1) {
                    if (threadIdx.x < s)
                        best[threadIdx.x] = fmaxf(best[threadIdx.x], best[threadIdx.x + s]);
                    __syncthreads();
                }
            }
            running = fmaxf(running, best[0]);
            __syncthreads();
        }
        if (threadIdx.x == 0) out[row] = running;
    }
}
