// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void vote_converts(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a = __syncthreads_count(in[g] & 6);
    a += 100 * __syncthreads_and(2 + t);
    a += 1000 * __syncthreads_or(0.5f);
    a += 10000 * __syncthreads_or((1ull + t) << 32);
    out[g] = a + (__syncthreads_count(0) - 1) / 2;
}
