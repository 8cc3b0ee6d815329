// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uniform_then_varying(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned k = u;
    for (int i = 0; i < 3; i++) {
        out[g] += k;
        __syncthreads();
        k = i == 1 ? t : k + 1;
    }
    uint2 p = {u, u};
    p.x = t;
    p.y = 2;
    __syncthreads();
    out[g] += p.x;
}
