// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uniform_under_divergence(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned c = 0;
    if (t & 1) c = 5;
    __syncthreads();
    unsigned d = 0;
    for (unsigned i = 0; i < t; i++) d++;
    __syncthreads();
    unsigned e = 1;
    (t & 2) && (e = 9);
    unsigned f = 1;
    t & 4 ? f++ : f--;
    __syncthreads();
    out[g] = c + 10 * d + 1000 * e + 10000 * f;
}
