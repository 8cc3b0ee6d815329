// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void shadow_outer_later(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    {
        out[g] = v;
        unsigned v = t;
        __syncthreads();
        out[g] += v;
    }
    out[g] ^= v;
}
