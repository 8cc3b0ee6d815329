// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void varying_but_agreed(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (unsigned i = t; i < 96 + 32 * (blockIdx.x & 1); i += blockDim.x) {
        s[t] = v + i;
        __syncthreads();
        v += s[31 - t];
        __syncthreads();
    }
    out[g] = v;
}
