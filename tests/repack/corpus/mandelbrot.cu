// check: --grid 8,2 --block 16,16 i32:128x32=0 i32=128 i32=32 i32=24
// time: --grid 128,128 --block 16,16 i32:2048x2048=0 i32=2048 i32=2048 i32=256

__global__ void mandelbrot(int *escape, int width, int height, int limit) {
    const int px = blockIdx.x * blockDim.x + threadIdx.x;
    const int py = blockIdx.y * blockDim.y + threadIdx.y;
    const float cx = 3.0f * px / width - 2.0f, cy = 2.0f * py / height - 1.0f;
    float x = 0, y = 0;
    int n = 0;
    while (true) {
        if (n == limit || x * x + y * y > 4.0f) break;
        float t = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = t;
        ++n;
    }
    escape[py * width + px] = n;
}
