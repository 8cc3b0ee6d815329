// check: --grid 8,2 --block 16,16 u8:120x30x4=random u8:120x30=0 i32=120 i32=30
// time: --grid 240,135 --block 16,16 u8:3840x2160x4=random u8:3840x2160=0 i32=3840 i32=2160

__device__ __forceinline__ unsigned char luma(uchar4 p) {
    return (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
}

__global__ void grayscale(const uchar4 *__restrict__ rgba, unsigned char *__restrict__ gray,
                          int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    gray[y * width + x] = luma(rgba[y * width + x]);
}
