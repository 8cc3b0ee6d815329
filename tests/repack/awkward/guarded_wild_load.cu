// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void guarded_wild_load(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = 1;
    if (g < 256) return;
    const unsigned k = in[1ull << 40];
    __syncthreads();
    out[g] = k;
}
