// check: --grid 16 --block 32 i32:17=index:45 i32:720=random:0:100 f32:720=random f32:100=random
// check: f32:16=0
// time: --grid 131072 --block 32 i32:131073=index:64 i32:8388608=random:0:131072
// time: f32:8388608=random f32:131072=random f32:131072=0

// A sparse matrix in CSR form times a vector, one small block to a row.
__global__ void spmv_rows(const int *starts, const int *columns, const float *values,
                          const float *x, float *y) {
    __shared__ float partial[32];
    const int row = blockIdx.x, lane = threadIdx.x;
    float sum = 0;
    for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[columns[j]];
    partial[lane] = sum;
    for (int half = 16; half; half /= 2) {
        __syncthreads();
        if (lane < half) partial[lane] += partial[lane + half];
    }
    if (!lane) y[row] = partial[0];
}
