// check: --grid 8 --block 16 f32:8x256=random:-1:1 i32:8x16=0
// time: --grid 32768 --block 16 f32:32768x256=random:-1:1 i32:32768x16=0
#define N 16

// Factors one small matrix in each block. Only some blocks exchange rows at a given step.
__global__ void lu_pivoted(float *matrices, int *pivots) {
    __shared__ float a[N][N + 1];
    __shared__ int pivot;
    float *m = matrices + blockIdx.x * N * N;
    const int t = threadIdx.x;
    for (int r = 0; r < N; r++) a[r][t] = m[r * N + t];
    __syncthreads();

    for (int k = 0; k < N - 1; k++) {
        if (t == 0) {
            pivot = k;
            for (int r = k + 1; r < N; r++)
                if (fabsf(a[r][k]) > fabsf(a[pivot][k])) pivot = r;
            pivots[blockIdx.x * N + k] = pivot;
        }
        __syncthreads();
        if (pivot != k) {
            float kept = a[k][t];
            a[k][t] = a[pivot][t];
            a[pivot][t] = kept;
            __syncthreads();
        }
        if (a[k][k] == 0.0f) return; // singular
        if (t > k) {
            float factor = a[t][k] /= a[k][k];
            for (int c = k + 1; c < N; c++) a[t][c] -= factor * a[k][c];
        }
        __syncthreads();
    }
    for (int r = 0; r < N; r++) m[r * N + t] = a[r][t];
}
