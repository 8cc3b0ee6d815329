// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void recompute_after_change(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned k = u;
    const unsigned a = k * t;
    __syncthreads();
    k++;
    u += 2;
    __syncthreads();
    const unsigned b = u + t;
    u = 0;
    __syncthreads();
    out[g] = a + b + k;
}
