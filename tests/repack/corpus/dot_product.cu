// check: --grid 16 --block 64 --tolerance 1e-5 f64:3000=random f64:3000=random f64:1=0 i64=3000
// time: --grid 4096 --block 256 --tolerance 1e-9 f64:8388608=random f64:8388608=random f64:1=0
// time: i64=8388608

const int most_threads = 256;

// The blocks add to the total in any order, so it may round differently.
__global__ void dot_product(const double *a, const double *b, double *total, long long n) {
    __shared__ double cache[most_threads];
    long long i = threadIdx.x + (long long)blockIdx.x * blockDim.x;
    double sum = 0;
    while (i < n) {
        sum += a[i] * b[i];
        i += blockDim.x * gridDim.x;
    }
    cache[threadIdx.x] = sum;
    __syncthreads();
    int half = blockDim.x / 2;
    while (half != 0) {
        if (threadIdx.x < half) cache[threadIdx.x] += cache[threadIdx.x + half];
        __syncthreads();
        half /= 2;
    }
    if (threadIdx.x == 0) atomicAdd(total, cache[0]);
}
