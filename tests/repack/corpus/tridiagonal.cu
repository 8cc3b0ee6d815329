// check: --grid 8 --block 32 --shared 512 f32:256=random f32:256=random:3:4 f32:256=random
// check: f32:256=random
// time: --grid 16384 --block 256 --shared 4096 f32:4194304=random f32:4194304=random:3:4
// time: f32:4194304=random f32:4194304=random

struct Row {
    float a, b, c, d;
};

// Parallel cyclic reduction: one system to a block. The solution replaces the right-hand side.
__global__ void tridiagonal(const float *lower, const float *diagonal, const float *upper,
                            float *rhs) {
    extern __shared__ __align__(16) unsigned char raw[];
    Row *rows = reinterpret_cast<Row *>(raw);
    const int n = blockDim.x, i = threadIdx.x;
    const size_t at = size_t(blockIdx.x) * n + i;
    Row mine = {i > 0 ? lower[at] : 0, diagonal[at], i < n - 1 ? upper[at] : 0, rhs[at]};
    for (int reach = 1; reach < n; reach <<= 1) {
        rows[i] = mine;
        __syncthreads();
        const Row none = {0, 1, 0, 0};
        const Row up = i >= reach ? rows[i - reach] : none;
        const Row down = i + reach < n ? rows[i + reach] : none;
        __syncthreads();
        const float p = -mine.a / up.b, q = -mine.c / down.b;
        mine = {p * up.a, mine.b + p * up.c + q * down.a, q * down.c,
                mine.d + p * up.d + q * down.d};
    }
    rhs[at] = mine.d / mine.b;
}
