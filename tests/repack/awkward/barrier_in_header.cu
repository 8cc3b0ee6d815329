// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void barrier_in_header(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (int i = 0; i < 3; __syncthreads(), i++) {
        if (i & 1)
            v += s[31 - t];
        else
            s[t] = v;
    }
    out[g] = v;
}
