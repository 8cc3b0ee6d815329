// check: --grid 8,2 --block 16,16 f32:120x30=random f32:120x30=0 i32=120 i32=30
// time: --grid 256,256 --block 16,16 f32:4096x4096=random f32:4096x4096=0 i32=4096 i32=4096
#define TILE 16
#define HALO 2

__constant__ float weights[2 * HALO + 1] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

__device__ inline int clamp_to(int v, int size) {
    return min(max(v, 0), size - 1);
}

__device__ int thread_in_block() {
    return threadIdx.y * blockDim.x + threadIdx.x;
}

__global__ void convolution(const float *image, float *blurred, int width, int height) {
    const int side = TILE + 2 * HALO;
    __shared__ float patch[side][side];
    const int2 corner = make_int2(blockIdx.x * TILE, blockIdx.y * TILE);
    for (int i = thread_in_block(); i < side * side; i += blockDim.x * blockDim.y) {
        int x = clamp_to(corner.x + i % side - HALO, width);
        int y = clamp_to(corner.y + i / side - HALO, height);
        patch[i / side][i % side] = image[y * width + x];
    }
    __syncthreads();
    const int x = corner.x + threadIdx.x, y = corner.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int j = 0; j <= 2 * HALO; j++)
        for (int i = 0; i <= 2 * HALO; i++)
            sum += weights[j] * weights[i] * patch[threadIdx.y + j][threadIdx.x + i];
    blurred[y * width + x] = sum;
}
