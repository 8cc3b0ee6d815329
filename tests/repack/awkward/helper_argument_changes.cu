// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned later(unsigned v, unsigned &w, unsigned *s) {
    w += 5;
    s[threadIdx.x] = 0;
    __syncthreads();
    return v + blockIdx.x;
}
__global__ void helper_argument_changes(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned x = in[g];
    s[t] = g;
    unsigned a = later(x, x, s);
    s[t] = g;
    unsigned b = later(s[t], x, s);
    unsigned i[2] = {0, 1};
    b += later(1, i[i[0]], s);
    out[g] = a + 3 * b + x + i[0];
}
