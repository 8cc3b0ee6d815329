// check: --grid 8,1 --block 32,8 f32:32x64=random f32:64x256=random f32:32x256=0 i32=256 i32=64
// time: --grid 64,64 --block 32,8 f32:2048x2048=random f32:2048x2048=random f32:2048x2048=0
// time: i32=2048 i32=2048

constexpr int kTile = 32, kRows = 4; // each thread keeps kRows results

__global__ void __launch_bounds__(256)
    matmul_registers(const float *__restrict__ A, const float *__restrict__ B,
                     float *__restrict__ C, int n, int k) {
    __shared__ float a[kTile][kTile], b[kTile][kTile];
    const int x = threadIdx.x, y = threadIdx.y * kRows;
    A += blockIdx.y * kTile * k;
    B += blockIdx.x * kTile;
    C += blockIdx.y * kTile * n + blockIdx.x * kTile;
    float acc[kRows] = {0.0f};

    for (int done = 0; done < k; done += kTile, A += kTile, B += kTile * n) {
        for (int r = 0; r < kRows; r++) {
            a[y + r][x] = A[(y + r) * k + x];
            b[y + r][x] = B[(y + r) * n + x];
        }
        __syncthreads();
        for (int i = 0; i < kTile; i++) {
            const float right = b[i][x];
            for (int r = 0; r < kRows; r++) acc[r] += a[y + r][i] * right;
        }
        __syncthreads();
    }
    for (int r = 0; r < kRows; r++) C[(y + r) * n + x] = acc[r];
}
