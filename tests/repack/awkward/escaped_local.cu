// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void escaped_local(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned *p;
    unsigned a[2];
    a[0] = in[g];
    a[1] = t;
    p = a;
    unsigned b = g;
    unsigned *q = &b;
    __syncthreads();
    out[g] = p[0] + p[1] + *q;
}
