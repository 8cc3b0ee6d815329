// check: --grid 8 --block 256 i32=2000 f32=1.5 f32:2000=random f32:2000=random
// time: --grid 65536 --block 256 i32=16777216 f32=1.5 f32:16777216=random f32:16777216=random
#include <cuda_runtime.h>

__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

#ifdef __CUDACC__
void launch_saxpy(int n, float a, const float *x, float *y) {
    saxpy<<<(n + 255) / 256, 256>>>(n, a, x, y);
}
#endif
