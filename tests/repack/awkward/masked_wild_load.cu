// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void masked_wild_load(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = t;
    if (in[blockIdx.x] == 12345) {
        unsigned k = in[1ull << 40] / (u - 7);
        __syncthreads();
        for (unsigned i = 0; i < in[1ull << 41]; i++) v += k + in[i];
    }
    if (g > 999) {
        for (unsigned i = 0; i < 9 / (u - 7); i++) v += in[i];
        out[g] += in[1ull << 40];
    }
    out[g] = v;
}
