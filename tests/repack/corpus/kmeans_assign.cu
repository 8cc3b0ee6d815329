// check: --grid 8 --block 64 --shared 160 f32:500x8=random f32:5x8=random i32:500=-1 i32=500 i32=5
// time: --grid 8192 --block 256 --shared 1024 f32:2097152x8=random f32:32x8=random i32:2097152=-1
// time: i32=2097152 i32=32
#include <float.h>

#define DIMS 8

__global__ void kmeans_assign(const float *points, const float *centres, int *owner, int n, int k) {
    extern __shared__ float cached[];
    const unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    float mine[DIMS]; // loaded early, to overlap with the centres
    for (int d = 0; d < DIMS; d++) mine[d] = id < n ? points[d * n + id] : 0;
    for (int i = threadIdx.x; i < k * DIMS; i += blockDim.x) cached[i] = centres[i];
    __syncthreads();
    if (id >= n) return;

    int best = -1;
    float least = FLT_MAX;
    for (int c = 0; c < k; c++) {
        float distance = 0;
#pragma unroll
        for (int d = 0; d < DIMS; d++) {
            float gap = mine[d] - cached[c * DIMS + d];
            distance += gap * gap;
        }
        if (distance >= least) continue;
        least = distance;
        best = c;
    }
    owner[id] = best;
}
