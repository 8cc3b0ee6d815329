// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void goto_loop(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    int i = 0;
again:
    s[t] = v;
    __syncthreads();
    v += s[(t + 1) % 32];
    __syncthreads();
    if (++i < 1 + blockIdx.x % 3) goto again;
    out[g] = v;
}
