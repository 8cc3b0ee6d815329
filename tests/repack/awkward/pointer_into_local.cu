// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void pointer_into_local(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a[2] = {1, 2};
    const unsigned *p = u ? a : in;
    __syncthreads();
    unsigned v = in[g] + 1;
    a[0] = v;
    unsigned w = p[0] + 1;
    out[g] = w;
}
