// check: --grid 8 --block 32 f32:8x32=random i32:8=0 f32=0.01 i32=40
// time: --grid 16384 --block 128 f32:16384x128=random i32:16384=0 f32=0.01 i32=200

// Smooths each line until it stops moving, which takes each block its own number of sweeps.
__global__ void relax_until_still(float *lines, int *sweeps, float epsilon, int budget) {
    __shared__ float u[128];
    __shared__ bool moved;
    const int i = threadIdx.x, last = blockDim.x - 1;
    float &mine = lines[blockIdx.x * blockDim.x + i];
    u[i] = mine;
    do {
        __syncthreads();
        float v = i == 0 || i == last ? u[i] : 0.25f * (u[i - 1] + u[i + 1]) + 0.5f * u[i];
        if (i == 0) moved = false;
        __syncthreads();
        if (fabsf(v - u[i]) > epsilon) moved = true;
        u[i] = v;
        __syncthreads();
        if (--budget == 0) return; // leaves the line as it was
    } while (moved);
    mine = u[i];
    if (i == 0) sweeps[blockIdx.x] = budget;
}
