// check: --grid 8,2 --block 16,16 f32:30x40=random f32:40x125=random f32:30x125=0
// check: i32=30 i32=125 i32=40
// time: --grid 128,128 --block 16,16 f32:2048x2048=random f32:2048x2048=random f32:2048x2048=0
// time: i32=2048 i32=2048 i32=2048
#define TILE 16

// C (m by n) = A (m by k) times B (k by n)
__global__ void matmul_tiled(const float *A, const float *B, float *C, int m, int n, int k) {
    __shared__ float As[TILE][TILE];
    __shared__ float Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int col = blockIdx.x * TILE + tx;
    float sum = 0.0f;

    for (int t = 0; t < (k + TILE - 1) / TILE; ++t) {
        As[ty][tx] = row < m && t * TILE + tx < k ? A[row * k + t * TILE + tx] : 0.0f;
        Bs[ty][tx] = col < n && t * TILE + ty < k ? B[(t * TILE + ty) * n + col] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < TILE; ++i) sum += As[ty][i] * Bs[i][tx];
        __syncthreads();
    }
    if (row < m && col < n) C[row * n + col] = sum;
}
